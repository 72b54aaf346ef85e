package machine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	pb "github.com/mesos/mesos-go/api/v1/lib"
	executorapi "github.com/mesos/mesos-go/api/v1/lib/executor"
	"github.com/mesos/mesos-go/api/v1/lib/scheduler"

	"myriad/internal/mesos/wire"
	"myriad/internal/resources"
)

// task has two states, since the master learns of the agent's only when an update is forwarded.
type task struct {
	holding
	info pb.TaskInfo

	// The agent's view. executor is nil if the agent dropped the task.
	executor   *executor
	delivered  bool
	agentState pb.TaskState

	// The master's view.
	lostOnTheWay bool
	masterState  pb.TaskState
	statuses     []pb.TaskStatus
}

func isTerminal(state pb.TaskState) bool {
	switch state {
	case pb.TASK_FINISHED, pb.TASK_FAILED, pb.TASK_KILLED, pb.TASK_ERROR,
		pb.TASK_LOST, pb.TASK_DROPPED, pb.TASK_GONE, pb.TASK_GONE_BY_OPERATOR:
		return true
	default:
		return false
	}
}

func (f *framework) task(id string) *task {
	return find(f.tasks, func(t *task) bool { return t.info.TaskID.Value == id })
}

// launch takes a valid task from the master to its executor, which it starts if need be.
func (m *Machine) launch(info pb.TaskInfo, from holding) {
	t := &task{holding: from, info: info, agentState: pb.TASK_STAGING, masterState: pb.TASK_STAGING}
	t.hold(wire.DecodeResources(info.Resources))
	t.framework.tasks = append(t.framework.tasks, t)

	e := t.agent.executor(t.framework.id().Value, info.Executor.ExecutorID.Value)
	switch {
	case !t.agent.inContact():
		t.lostOnTheWay = true
	case len(info.Limits) > 0:
		m.dropForLimits(t, e)
	case t.agent.draining:
		m.drop(t, pb.REASON_AGENT_DRAINING, "Task was received while agent was already draining")
		if e == nil || !e.knownToMaster {
			m.sendFailure(t.framework, t.agent, &info.Executor.ExecutorID, new(noExitStatus))
		}
	case e == nil:
		m.startExecutor(t)
	case e.phase == neverStarted:
		m.drop(t, pb.REASON_EXECUTOR_TERMINATED, "No executor is expected to launch and there is none running")
	case !e.knownToMaster: // it has ended, but some of its updates are unacknowledged
		m.drop(t, pb.REASON_EXECUTOR_TERMINATED, "Master wants to launch executor, but one already exists")
		m.sendFailure(t.framework, t.agent, &e.info.ExecutorID, new(noExitStatus))
	case e.phase == terminating:
		m.drop(t, pb.REASON_EXECUTOR_TERMINATED, "Executor terminating")
	default:
		e.adopt(t)
		m.deliver(e)
	}
}

func (m *Machine) drop(t *task, reason pb.TaskStatus_Reason, message string) {
	m.agentUpdate(t, t.framework.orLost(pb.TASK_DROPPED), reason, message)
}

// dropForLimits is the answer of an agent without cgroups isolators. It does not tell
// the master that a new executor never started, so that executor stays charged.
func (m *Machine) dropForLimits(t *task, e *executor) {
	if e == nil {
		e = &executor{holding: t.holding, info: *t.info.Executor, knownToMaster: true, phase: neverStarted}
		e.hold(wire.DecodeResources(e.info.Resources))
		t.agent.executors = append(t.agent.executors, e)
	}
	kind, isolator := "Memory", "cgroups/mem"
	if _, limited := t.info.Limits[resources.CPUs]; limited {
		kind, isolator = "CPU", "cgroups/cpu"
	}
	status := m.agentStatus(t, t.framework.orLost(pb.TASK_DROPPED), pb.REASON_GC_ERROR, fmt.Sprintf(
		"%s limits can only be set on tasks launched in Mesos containers when the agent has loaded the '%s' isolator", kind, isolator))
	status.ExecutorID = nil
	m.queueUpdate(t.framework, t.agent, t, status)
}

// deliver sends LAUNCH for the tasks that wait, once the executor has subscribed.
func (m *Machine) deliver(e *executor) {
	for _, t := range e.tasks {
		if e.phase == running && !t.delivered && !isTerminal(t.agentState) {
			t.delivered, e.hadTask = true, true
			m.send(e.stream, &executorapi.Event{Type: executorapi.Event_LAUNCH, Launch: &executorapi.Event_Launch{Task: t.info}})
		}
	}
}

func (m *Machine) killCall(f *framework, call *scheduler.Call_Kill) {
	switch t := f.task(call.TaskID.Value); {
	case t == nil || !t.agent.listed():
		m.reconcile(f, []scheduler.Call_Reconcile_Task{{TaskID: call.TaskID, AgentID: call.AgentID}})
	case call.AgentID == nil || *call.AgentID == t.agent.id:
		m.kill(t, call.KillPolicy)
	}
}

func (m *Machine) kill(t *task, policy *pb.KillPolicy) {
	switch e := t.executor; {
	case e == nil || !t.agent.inContact():
	case e.phase == registering:
		m.agentUpdate(t, pb.TASK_KILLED, pb.REASON_TASK_KILLED_DURING_LAUNCH, "Killed before delivery to the executor")
	case e.phase == running:
		m.send(e.stream, &executorapi.Event{
			Type: executorapi.Event_KILL, Kill: &executorapi.Event_Kill{TaskID: t.info.TaskID, KillPolicy: policy},
		})
	}
}

// reconcile answers for the given tasks, or for all if there are none.
func (m *Machine) reconcile(f *framework, asked []scheduler.Call_Reconcile_Task) {
	if len(asked) == 0 {
		for _, t := range f.tasks {
			if t.agent.listed() {
				m.tell(f, m.latestStatus(t))
			}
		}
	}
	for _, q := range asked {
		t, a := f.task(q.TaskID.Value), m.everRegistered(q.AgentID.GetValue())
		say := func(state pb.TaskState, message string) {
			m.tell(f, m.newStatus(q.TaskID, q.AgentID, f.orLost(state), pb.REASON_RECONCILIATION, "Reconciliation: "+message))
		}
		switch {
		case t != nil && t.agent.listed():
			m.tell(f, m.latestStatus(t))
		case a != nil && a.gone:
			say(pb.TASK_GONE_BY_OPERATOR, "Task is gone")
		case q.AgentID == nil && slices.ContainsFunc(m.agents, func(a *agent) bool { return a.standing == awaited }):
		case a == nil || a.removed:
			say(pb.TASK_UNKNOWN, "Task is unknown")
		case a.standing == unreachable:
			m.tell(f, m.unreachableStatus(f, q.TaskID, a, pb.REASON_RECONCILIATION, "Reconciliation: Task is unreachable"))
		case a.listed():
			say(pb.TASK_GONE, "Task is unknown to the agent")
		}
	}
}

// latestStatus repeats the last update that was forwarded, without its data and labels.
func (m *Machine) latestStatus(t *task) pb.TaskStatus {
	status := m.newStatus(t.info.TaskID, &t.agent.id, t.masterState, pb.REASON_RECONCILIATION, "Reconciliation: Latest task state")
	status.ExecutorID = &t.info.Executor.ExecutorID
	for _, earlier := range t.statuses {
		status.State, status.Healthy, status.CheckStatus = earlier.State, earlier.Healthy, earlier.CheckStatus
		status.ContainerStatus = cmp.Or(earlier.ContainerStatus, status.ContainerStatus)
	}
	return status
}

// newStatus returns a status from the master, which has no UUID.
func (m *Machine) newStatus(id pb.TaskID, agentID *pb.AgentID, state pb.TaskState, reason pb.TaskStatus_Reason, message string) pb.TaskStatus {
	return pb.TaskStatus{
		TaskID: id, AgentID: agentID, State: &state, Reason: &reason, Message: &message,
		Source: pb.SOURCE_MASTER.Enum(), Timestamp: new(float64(m.now.UnixNano()) / float64(time.Second)),
	}
}

func (m *Machine) tell(f *framework, status pb.TaskStatus) {
	m.send(f.stream, &scheduler.Event{Type: scheduler.Event_UPDATE, Update: &scheduler.Event_Update{Status: status}})
}

// record is the master's part in an update. It frees the task's resources
// as soon as the agent's state is terminal, acknowledged or not.
func (t *task) record(status pb.TaskStatus, agentState pb.TaskState) {
	if !isTerminal(t.masterState) {
		t.masterState = agentState
	}
	if isTerminal(t.masterState) {
		t.free()
	}
	if last := len(t.statuses) - 1; last >= 0 && t.statuses[last].GetState() == status.GetState() {
		t.statuses = t.statuses[:last]
	}
	status.Data = nil
	t.statuses = append(slices.Clip(t.statuses), status)
}

// abandon ends a task in the master's books without asking its agent.
func (m *Machine) abandon(t *task, state pb.TaskState, reason pb.TaskStatus_Reason, message string) pb.TaskStatus {
	status := m.newStatus(t.info.TaskID, &t.agent.id, state, reason, message)
	status.ExecutorID = &t.info.Executor.ExecutorID
	t.record(status, state)
	t.complete()
	return status
}

func (t *task) complete() {
	f := t.framework
	f.tasks = without(f.tasks, t)
	f.completed = append(f.completed, t.describe())
	f.completed = f.completed[max(len(f.completed)-completedTasksKept, 0):]
	if e := t.executor; e != nil {
		e.tasks = without(e.tasks, t)
		e.forgetIfDone()
	}
}

func (t *task) describe() pb.Task {
	info := t.info
	described := pb.Task{
		Name: info.Name, TaskID: info.TaskID, FrameworkID: t.framework.id(), ExecutorID: &info.Executor.ExecutorID,
		AgentID: info.AgentID, State: t.masterState.Enum(), Resources: info.Resources, Statuses: t.statuses,
		Labels: info.Labels, Discovery: info.Discovery, Container: info.Container, HealthCheck: info.HealthCheck,
		KillPolicy: info.KillPolicy, User: info.Executor.Command.User,
	}
	for _, status := range t.statuses {
		if status.UUID != nil {
			described.StatusUpdateState, described.StatusUpdateUUID = status.State, status.UUID
		}
	}
	return described
}
