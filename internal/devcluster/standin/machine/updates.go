package machine

import (
	"bytes"
	"slices"
	"time"

	pb "github.com/mesos/mesos-go/api/v1/lib"
	executorapi "github.com/mesos/mesos-go/api/v1/lib/executor"
	"github.com/mesos/mesos-go/api/v1/lib/scheduler"
)

// updateStream is an agent's queue of one task's updates. Only the first is
// sent, again and again, until the scheduler acknowledges it.
type updateStream struct {
	framework *framework
	agent     *agent
	taskID    pb.TaskID
	pending   []pb.TaskStatus
	seen      map[string]bool
	// sends tells a retry whether it is still the latest.
	sends int
}

func (a *agent) updateStream(f *framework, id pb.TaskID) *updateStream {
	return find(a.streams, func(s *updateStream) bool { return s.framework == f && s.taskID == id })
}

// task is nil if the update is about a task that the master does not have on this agent.
func (s *updateStream) task() *task {
	if t := s.framework.task(s.taskID.Value); t != nil && t.agent == s.agent {
		return t
	}
	return nil
}

// agentUpdate reports a state that the agent itself gives the task.
func (m *Machine) agentUpdate(t *task, state pb.TaskState, reason pb.TaskStatus_Reason, message string) {
	m.queueUpdate(t.framework, t.agent, t, m.agentStatus(t, state, reason, message))
}

func (m *Machine) agentStatus(t *task, state pb.TaskState, reason pb.TaskStatus_Reason, message string) pb.TaskStatus {
	id := m.newUUID()
	status := m.newStatus(t.info.TaskID, &t.agent.id, state, reason, message)
	status.Source, status.ExecutorID, status.UUID = pb.SOURCE_AGENT.Enum(), &t.info.Executor.ExecutorID, id[:]
	return status
}

// executorUpdate acknowledges without waiting for the scheduler. An update for
// a task that the agent has forgotten is passed on, and never acknowledged.
func (m *Machine) executorUpdate(e *executor, status pb.TaskStatus) {
	if e.framework.isRemoved() || e.agent.removed || status.AgentID != nil && *status.AgentID != e.agent.id {
		return
	}
	status.AgentID = &e.agent.id // the executor's ID is there only if the executor put it there
	t := find(e.tasks, func(t *task) bool { return t.info.TaskID == status.TaskID })
	if t != nil {
		status.ContainerStatus = e.containerStatus()
		m.send(e.stream, &executorapi.Event{
			Type:         executorapi.Event_ACKNOWLEDGED,
			Acknowledged: &executorapi.Event_Acknowledged{TaskID: status.TaskID, UUID: status.UUID},
		})
	}
	m.queueUpdate(e.framework, e.agent, t, status)
}

func (m *Machine) queueUpdate(f *framework, a *agent, t *task, status pb.TaskStatus) {
	state := status.GetState()
	if t != nil {
		if isTerminal(t.agentState) {
			return
		}
		t.agentState = state
	}
	if a.draining && (state == pb.TASK_KILLING || state == pb.TASK_KILLED) {
		status.Reason = pb.REASON_AGENT_DRAINING.Enum()
	}
	s := a.updateStream(f, status.TaskID)
	if s == nil {
		s = &updateStream{framework: f, agent: a, taskID: status.TaskID, seen: map[string]bool{}}
		a.streams = append(a.streams, s)
	}
	if s.seen[string(status.UUID)] {
		return
	}
	s.seen[string(status.UUID)] = true
	if s.pending = append(s.pending, status); len(s.pending) == 1 {
		m.forward(s, firstRetry)
	}
}

// forward sends the stream's first update, if it has one, and sends it again after retry.
func (m *Machine) forward(s *updateStream, retry time.Duration) {
	s.sends++
	if len(s.pending) == 0 {
		return
	}
	status, sends := s.pending[0], s.sends
	if s.agent.inContact() {
		m.tell(s.framework, status)
		if t := s.task(); t != nil {
			t.record(status, t.agentState)
		}
	}
	m.after(retry, func() {
		if s.sends == sends && slices.Contains(s.agent.streams, s) {
			m.forward(s, min(2*retry, longestRetry))
		}
	})
}

func (m *Machine) resendUpdates(f *framework) {
	for _, a := range m.agents {
		for _, s := range a.streams {
			if s.framework == f {
				m.forward(s, firstRetry)
			}
		}
	}
}

func (m *Machine) acknowledge(f *framework, call *scheduler.Call_Acknowledge) {
	a := m.agent(call.AgentID.Value)
	if a == nil || !a.inContact() {
		return
	}
	s := a.updateStream(f, call.TaskID)
	if s == nil || len(s.pending) == 0 || !bytes.Equal(s.pending[0].UUID, call.UUID) {
		return
	}
	if !isTerminal(s.pending[0].GetState()) {
		s.pending = s.pending[1:]
		m.forward(s, firstRetry)
		return
	}
	a.streams = without(a.streams, s)
	if t := s.task(); t != nil && isTerminal(t.masterState) {
		t.complete()
	}
}
