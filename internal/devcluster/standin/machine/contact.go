package machine

import (
	"fmt"
	"net/http"
	"time"

	pb "github.com/mesos/mesos-go/api/v1/lib"
)

// What passes between the master and an agent that is stopped or cut off is
// lost. When they are in contact again, the master takes the agent's word.

const (
	// A restarted agent waits this long for its executors.
	reconnectWindow = 2 * time.Second
	pingTimeout     = 75 * time.Second
)

// standing is the master's view of an agent.
type standing int

const (
	present standing = iota
	// disconnected agents get no offers made, and keep their tasks.
	disconnected
	// awaited agents are in a new master's registry, and have yet to tell it of their tasks.
	awaited
	unreachable
)

// contact is how an agent and the master stand with each other.
type contact struct {
	stopped, recovering, cutOff bool
	standing                    standing
	unreachableSince            time.Time
	// absences and starts tell a timer whether its own is still the latest.
	absences, starts int
}

func (c *contact) answers() bool { return !c.stopped && !c.recovering && !c.cutOff }

func (c *contact) inContact() bool { return c.answers() && c.standing == present }

// listed reports whether the master knows what runs on the agent.
func (c *contact) listed() bool { return c.standing <= disconnected }

func (a *agent) offerable() bool { return !a.removed && !a.deactivated && a.standing == present }

// InContact reports whether an agent and the master hear each other.
func (m *Machine) InContact(agentID string) bool {
	a := m.agent(agentID)
	return a != nil && a.inContact()
}

// CutOff parts an agent from the master, and from nothing else.
func (m *Machine) CutOff(agentID string) {
	if a := m.agent(agentID); a != nil {
		m.fallSilent(a)
		a.cutOff = true
	}
}

// Heal ends a CutOff.
func (m *Machine) Heal(agentID string) {
	if a := m.agent(agentID); a != nil && a.cutOff {
		a.cutOff = false
		m.rejoin(a)
	}
}

// StopAgent kills an agent's process. Its executors run on.
func (m *Machine) StopAgent(agentID string) {
	a := m.agent(agentID)
	if a == nil {
		return
	}
	m.fallSilent(a)
	a.stopped, a.starts = true, a.starts+1
	for _, e := range a.executors {
		m.closeStream(&e.stream)
	}
	if a.standing == present && !a.cutOff {
		a.standing = disconnected
		m.rescindAll(a)
	}
}

// StartAgent starts a stopped agent again, which destroys the executors that do not subscribe in time.
func (m *Machine) StartAgent(agentID string) {
	a := m.agent(agentID)
	if a == nil || !a.stopped {
		return
	}
	a.stopped, a.recovering = false, true
	start := a.starts
	m.after(reconnectWindow, func() {
		if a.starts != start {
			return
		}
		for _, e := range a.executors {
			if e.phase <= running && e.stream == "" {
				e.phase, e.endState, e.endReason = terminating, e.framework.orLost(pb.TASK_GONE), pb.REASON_EXECUTOR_REREGISTRATION_TIMEOUT
				e.endMessage = "Executor did not reregister within " + formatDuration(reconnectWindow)
				m.emit(Destroy{e.container})
			}
		}
		a.recovering = false
		m.rejoin(a)
	})
}

func (m *Machine) fallSilent(a *agent) {
	if a.inContact() {
		m.giveUpAfter(a, m.config.PingTimeout)
	}
}

func (m *Machine) giveUpAfter(a *agent, limit time.Duration) {
	a.absences++
	absence := a.absences
	m.after(limit, func() {
		if a.absences == absence && !a.removed {
			m.markUnreachable(a)
		}
	})
}

func (m *Machine) markUnreachable(a *agent) {
	wasListed := a.listed()
	a.standing, a.unreachableSince = unreachable, m.now
	for _, t := range m.tasksOn(a) {
		if wasListed && !isTerminal(t.masterState) {
			status := m.unreachableStatus(t.framework, t.info.TaskID, a, pb.REASON_AGENT_REMOVED, "health check timed out")
			status.ExecutorID = &t.info.Executor.ExecutorID
			m.tell(t.framework, status)
		}
	}
	m.announceLoss(a)
}

func (m *Machine) unreachableStatus(f *framework, id pb.TaskID, a *agent, reason pb.TaskStatus_Reason, message string) pb.TaskStatus {
	status := m.newStatus(id, &a.id, f.orLost(pb.TASK_UNREACHABLE), reason, message)
	status.UnreachableTime = timeInfo(a.unreachableSince)
	return status
}

func (m *Machine) announceLoss(a *agent) {
	m.rescindAll(a)
	for _, f := range m.frameworks {
		m.sendFailure(f, a, nil, nil)
	}
}

func (m *Machine) tasksOn(a *agent) (tasks []*task) {
	for _, f := range m.frameworks {
		for _, t := range f.tasks {
			if t.agent == a {
				tasks = append(tasks, t)
			}
		}
	}
	return tasks
}

// rejoin makes up for all that was lost, if the two can reach each other.
func (m *Machine) rejoin(a *agent) {
	if !a.answers() || m.leaderless {
		return
	}
	before := a.contact
	a.standing, a.absences = present, a.absences+1
	for _, t := range m.tasksOn(a) {
		m.rejoinTask(t, before)
	}
	for _, e := range a.executors {
		if e.framework.isRemoved() {
			m.shutDown(e)
		}
		m.reportExit(e)
	}
	for _, s := range a.streams {
		m.forward(s, firstRetry)
	}
	if a.drain != nil {
		m.killForDrain(a)
	}
	if !before.listed() {
		m.allocate(a)
	}
}

func (m *Machine) rejoinTask(t *task, before contact) {
	switch lost := t.lostOnTheWay; {
	case lost && before.listed():
		m.drop(t, pb.REASON_RECONCILIATION, "Reconciliation: task unknown to the agent")
	case lost:
		t.free()
		t.complete()
	case before.standing == unreachable:
		status := m.latestStatus(t)
		status.Reason, status.Message = pb.REASON_AGENT_REREGISTERED.Enum(), new("Unreachable agent re-reregistered")
		m.tell(t.framework, status)
	}
	t.lostOnTheWay = false
}

// markGone is for an agent that will never be back. If it is still there, it is shut down.
func (m *Machine) markGone(id pb.AgentID) Reply {
	a := m.agent(id.Value)
	if a == nil {
		return Reply{Code: http.StatusNotFound, Text: fmt.Sprintf("Agent '%s' not found", id.Value)}
	}
	a.gone = true
	m.removeAgent(a, pb.TASK_GONE_BY_OPERATOR, pb.REASON_AGENT_REMOVED_BY_OPERATOR, "Agent has been marked gone")
	return replyOK
}
