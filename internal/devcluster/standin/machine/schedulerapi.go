package machine

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"
	pb "github.com/mesos/mesos-go/api/v1/lib"
	executorapi "github.com/mesos/mesos-go/api/v1/lib/executor"
	"github.com/mesos/mesos-go/api/v1/lib/scheduler"
)

// SchedulerCall answers a call to /api/v1/scheduler that came with the given
// Mesos-Stream-Id. The machine keeps parts of the call, so the caller must not change it.
func (m *Machine) SchedulerCall(stream string, call *scheduler.Call) Reply {
	if m.leaderless {
		return noLeader
	}
	if fault := checkSchedulerCall(call); fault != "" {
		return badRequest("Failed to validate scheduler::Call: %s", fault)
	}
	if call.Type == scheduler.Call_SUBSCRIBE {
		if stream != "" {
			return badRequest("SUBSCRIBE cannot have the 'Mesos-Stream-Id' header")
		}
		return m.subscribe(call.Subscribe)
	}
	f := findFramework(m.frameworks, call.FrameworkID.Value)
	switch {
	case f == nil:
		return badRequest("Framework cannot be found")
	case f.stream == "":
		return Reply{Code: http.StatusForbidden, Text: "Framework is not subscribed"}
	case stream == "":
		return badRequest("All non-subscribe calls should include the 'Mesos-Stream-Id' header")
	case stream != f.stream:
		return badRequest("The stream ID '%s' included in this request didn't match the stream ID "+
			"currently associated with framework ID %s", stream, f.id().Value)
	}
	return m.obeyScheduler(f, call)
}

func (m *Machine) obeyScheduler(f *framework, call *scheduler.Call) Reply {
	switch call.Type {
	case scheduler.Call_TEARDOWN:
		m.teardown(f)
	case scheduler.Call_ACCEPT:
		return m.accept(f, call.Accept)
	case scheduler.Call_DECLINE:
		m.decline(f, call.Decline.OfferIDs, call.Decline.Filters, false)
	case scheduler.Call_ACCEPT_INVERSE_OFFERS: // either answer is only advice to the operator
		m.decline(f, call.AcceptInverseOffers.InverseOfferIDs, call.AcceptInverseOffers.Filters, true)
	case scheduler.Call_DECLINE_INVERSE_OFFERS:
		m.decline(f, call.DeclineInverseOffers.InverseOfferIDs, call.DeclineInverseOffers.Filters, true)
	case scheduler.Call_REVIVE:
		if roles := f.chosenRoles(call.Revive.GetRoles()); roles != nil {
			f.revive(roles)
			m.allocate(m.agents...)
		}
	case scheduler.Call_SUPPRESS:
		roles := slices.Concat(f.suppressed, f.chosenRoles(call.Suppress.GetRoles()))
		f.suppressed = slices.Compact(slices.Sorted(slices.Values(roles)))
	case scheduler.Call_KILL:
		m.killCall(f, call.Kill)
	case scheduler.Call_SHUTDOWN:
		if e := m.executorOf(f, call.Shutdown.AgentID, call.Shutdown.ExecutorID); e != nil {
			m.shutDown(e)
		}
	case scheduler.Call_ACKNOWLEDGE:
		m.acknowledge(f, call.Acknowledge)
	case scheduler.Call_RECONCILE:
		m.reconcile(f, call.Reconcile.Tasks)
	case scheduler.Call_ACKNOWLEDGE_OPERATION_STATUS:
		f.acknowledgeOperation(call.AcknowledgeOperationStatus)
	case scheduler.Call_RECONCILE_OPERATIONS:
		m.reconcileOperations(f, call.ReconcileOperations.Operations)
	case scheduler.Call_MESSAGE:
		if e := m.executorOf(f, call.Message.AgentID, call.Message.ExecutorID); e != nil && e.phase == running {
			m.send(e.stream, &executorapi.Event{Type: executorapi.Event_MESSAGE, Message: &executorapi.Event_Message{Data: call.Message.Data}})
		}
	case scheduler.Call_UPDATE_FRAMEWORK:
		return m.updateFrameworkCall(f, call.UpdateFramework)
	case scheduler.Call_REQUEST: // Mesos's allocator ignores it
	default:
		return notImplemented(call.Type)
	}
	return replyAccepted
}

// chosenRoles returns the roles that a REVIVE or SUPPRESS means: all if it names
// none, and none if it names one that is not the framework's.
func (f *framework) chosenRoles(named []string) []string {
	switch {
	case len(named) == 0:
		return rolesOf(&f.info)
	case containsAll(rolesOf(&f.info), named):
		return named
	default:
		return nil
	}
}

func (m *Machine) executorOf(f *framework, agentID pb.AgentID, id pb.ExecutorID) *executor {
	if a := m.agent(agentID.Value); a != nil && a.inContact() {
		return a.executor(f.id().Value, id.Value)
	}
	return nil
}

func checkSchedulerCall(call *scheduler.Call) string {
	bodyMissing := map[scheduler.Call_Type]bool{
		scheduler.Call_SUBSCRIBE:              call.Subscribe.GetFrameworkInfo() == nil,
		scheduler.Call_ACCEPT:                 call.Accept == nil,
		scheduler.Call_DECLINE:                call.Decline == nil,
		scheduler.Call_ACCEPT_INVERSE_OFFERS:  call.AcceptInverseOffers == nil,
		scheduler.Call_DECLINE_INVERSE_OFFERS: call.DeclineInverseOffers == nil,
		scheduler.Call_KILL:                   call.Kill == nil,
		scheduler.Call_SHUTDOWN:               call.Shutdown == nil,
		scheduler.Call_ACKNOWLEDGE:            call.Acknowledge == nil,
		scheduler.Call_RECONCILE:              call.Reconcile == nil,
		scheduler.Call_MESSAGE:                call.Message == nil,
		scheduler.Call_REQUEST:                call.Request == nil,
		scheduler.Call_UPDATE_FRAMEWORK:       call.UpdateFramework == nil,

		scheduler.Call_ACKNOWLEDGE_OPERATION_STATUS: call.AcknowledgeOperationStatus == nil,
		scheduler.Call_RECONCILE_OPERATIONS:         call.ReconcileOperations == nil,
	}
	subscribing := call.Type == scheduler.Call_SUBSCRIBE
	return cmp.Or(
		expectField(!subscribing && call.FrameworkID == nil, "framework_id"),
		expectField(bodyMissing[call.Type], call.Type.String()),
		faultIf(subscribing && call.Subscribe.GetFrameworkInfo().GetID().GetValue() != call.FrameworkID.GetValue(),
			"'framework_id' differs from 'subscribe.framework_info.id'"),
		faultIf(call.Type == scheduler.Call_ACKNOWLEDGE && !isUUID(call.Acknowledge.GetUUID()), "Not a valid UUID"),
		expectField(call.Type == scheduler.Call_ACKNOWLEDGE_OPERATION_STATUS && call.AcknowledgeOperationStatus.GetAgentID() == nil, "agent_id"),
	)
}

func expectField(missing bool, name string) string {
	return faultIf(missing, "Expecting '%s' to be present", strings.ToLower(name))
}

// isUUID is as strict as Mesos: 16 bytes, with a version that it knows.
func isUUID(raw []byte) bool {
	id, err := uuid.FromBytes(raw)
	return err == nil && id.Version() >= 1 && id.Version() <= 5
}
