package machine

import (
	"cmp"
	"net/http"
	"slices"

	pb "github.com/mesos/mesos-go/api/v1/lib"
	executorapi "github.com/mesos/mesos-go/api/v1/lib/executor"
	"github.com/mesos/mesos-go/api/v1/lib/scheduler"
)

// ExecutorCall answers a call to an agent's /api/v1/executor.
func (m *Machine) ExecutorCall(agentID string, call *executorapi.Call) Reply {
	// A removed agent still serves its executors while they shut down.
	a := m.everRegistered(agentID)
	if a == nil || a.stopped {
		return Reply{}
	}
	if fault := checkExecutorCall(call); fault != "" {
		return badRequest("Failed to validate Executor::Call: %s", fault)
	}
	if call.Type == executorapi.Call_HEARTBEAT {
		return replyAccepted
	}
	e := a.executor(call.FrameworkID.Value, call.ExecutorID.Value)
	switch {
	case e == nil:
		return badRequest("Executor cannot be found")
	case call.Type == executorapi.Call_SUBSCRIBE:
		return Reply{Code: http.StatusOK, Stream: m.subscribeExecutor(e, call.Subscribe)}
	case e.phase == registering:
		return Reply{Code: http.StatusForbidden, Text: "Executor is not subscribed"}
	case call.Type == executorapi.Call_UPDATE:
		m.executorUpdate(e, call.Update.Status)
	case call.Type == executorapi.Call_MESSAGE && !a.inContact():
	case call.Type == executorapi.Call_MESSAGE:
		m.send(e.framework.stream, &scheduler.Event{Type: scheduler.Event_MESSAGE, Message: &scheduler.Event_Message{
			AgentID: e.agent.id, ExecutorID: e.info.ExecutorID, Data: call.Message.Data,
		}})
	default:
		return notImplemented(call.Type)
	}
	return replyAccepted
}

func (m *Machine) subscribeExecutor(e *executor, call *executorapi.Call_Subscribe) string {
	stream := m.newUUID().String()
	if e.phase >= terminating {
		m.send(stream, &executorapi.Event{Type: executorapi.Event_SHUTDOWN})
		m.emit(Close{stream})
		return stream
	}
	m.closeStream(&e.stream)
	e.phase, e.stream = running, stream
	if !e.hadTask && !slices.ContainsFunc(e.tasks, func(t *task) bool { return !isTerminal(t.agentState) }) {
		m.shutDown(e) // all its tasks were killed while it started
		return stream
	}
	m.send(stream, &executorapi.Event{Type: executorapi.Event_SUBSCRIBED, Subscribed: &executorapi.Event_Subscribed{
		ExecutorInfo: e.info, FrameworkInfo: e.framework.info, AgentInfo: e.agent.info(), ContainerID: &pb.ContainerID{Value: e.container},
	}})
	m.catchUp(e, call)
	m.deliver(e)
	m.every(executorHeartbeat, func() bool {
		if e.stream == stream {
			m.send(stream, &executorapi.Event{Type: executorapi.Event_HEARTBEAT})
		}
		return e.stream == stream
	})
	return stream
}

// catchUp takes the updates that the agent may have missed, and drops the tasks that the executor did.
func (m *Machine) catchUp(e *executor, call *executorapi.Call_Subscribe) {
	for _, update := range call.UnacknowledgedUpdates {
		m.executorUpdate(e, update.Status)
	}
	for _, t := range e.tasks {
		received := slices.ContainsFunc(call.UnacknowledgedTasks, func(info pb.TaskInfo) bool { return info.TaskID == t.info.TaskID })
		if t.delivered && t.agentState == pb.TASK_STAGING && !received {
			m.drop(t, pb.REASON_AGENT_RESTARTED, "Task launched during agent restart")
		}
	}
}

func checkExecutorCall(call *executorapi.Call) string {
	bodyMissing := map[executorapi.Call_Type]bool{
		executorapi.Call_SUBSCRIBE: call.Subscribe == nil,
		executorapi.Call_UPDATE:    call.Update == nil,
		executorapi.Call_MESSAGE:   call.Message == nil,
	}
	if bodyMissing[call.Type] || call.Type != executorapi.Call_UPDATE {
		return expectField(bodyMissing[call.Type], call.Type.String())
	}
	status := call.Update.Status
	return cmp.Or(
		expectField(status.UUID == nil, "uuid"),
		faultIf(!isUUID(status.UUID), "Not a valid UUID"),
		faultIf(status.ExecutorID != nil && *status.ExecutorID != call.ExecutorID, "The status names another executor than the call"),
		faultIf(status.GetSource() != pb.SOURCE_EXECUTOR, "The status's source must be SOURCE_EXECUTOR"),
		faultIf(status.GetState() == pb.TASK_STAGING, "An executor cannot report TASK_STAGING"),
	)
}
