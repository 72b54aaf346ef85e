package machine

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"time"

	pb "github.com/mesos/mesos-go/api/v1/lib"
	"github.com/mesos/mesos-go/api/v1/lib/master"

	"myriad/internal/mesos/wire"
	"myriad/internal/resources"
)

// OperatorCall answers a call to the master's /api/v1.
func (m *Machine) OperatorCall(call *master.Call) Reply {
	if m.leaderless {
		return noLeader
	}
	if response := m.query(call.Type); response != nil {
		return Reply{Code: http.StatusOK, Body: response}
	}
	bodyMissing := map[master.Call_Type]bool{
		master.Call_UPDATE_MAINTENANCE_SCHEDULE: call.UpdateMaintenanceSchedule == nil,
		master.Call_START_MAINTENANCE:           call.StartMaintenance == nil,
		master.Call_STOP_MAINTENANCE:            call.StopMaintenance == nil,
		master.Call_DRAIN_AGENT:                 call.DrainAgent == nil,
		master.Call_DEACTIVATE_AGENT:            call.DeactivateAgent == nil,
		master.Call_REACTIVATE_AGENT:            call.ReactivateAgent == nil,
		master.Call_MARK_AGENT_GONE:             call.MarkAgentGone == nil,
		master.Call_TEARDOWN:                    call.Teardown == nil,
	}
	if fault := expectField(bodyMissing[call.Type], call.Type.String()); fault != "" {
		return badRequest("Failed to validate master::Call: %s", fault)
	}
	switch call.Type {
	case master.Call_UPDATE_MAINTENANCE_SCHEDULE:
		return m.updateSchedule(call.UpdateMaintenanceSchedule.Schedule)
	case master.Call_START_MAINTENANCE:
		return m.startMaintenance(call.StartMaintenance.Machines)
	case master.Call_STOP_MAINTENANCE:
		return m.stopMaintenance(call.StopMaintenance.Machines)
	case master.Call_DRAIN_AGENT:
		return m.drainAgent(call.DrainAgent)
	case master.Call_DEACTIVATE_AGENT:
		return m.deactivateAgent(call.DeactivateAgent.AgentID)
	case master.Call_REACTIVATE_AGENT:
		return m.reactivateAgent(call.ReactivateAgent.AgentID)
	case master.Call_MARK_AGENT_GONE:
		return m.markGone(call.MarkAgentGone.AgentID)
	case master.Call_TEARDOWN:
		f := findFramework(m.frameworks, call.Teardown.FrameworkID.Value)
		if f == nil {
			return badRequest("No framework has the ID %s", call.Teardown.FrameworkID.Value)
		}
		m.teardown(f)
		return replyOK
	default:
		return notImplemented(call.Type)
	}
}

// ProtobufOperatorCall is OperatorCall for a client that takes its answer in protobuf.
// There, and not in JSON, Mesos leaves out the tasks of removed frameworks.
func (m *Machine) ProtobufOperatorCall(call *master.Call) Reply {
	reply := m.OperatorCall(call)
	response, _ := reply.Body.(*master.Response)
	if tasks := cmp.Or(response.GetGetTasks(), response.GetGetState().GetGetTasks()); tasks != nil {
		tasks.CompletedTasks = slices.DeleteFunc(tasks.CompletedTasks, func(t pb.Task) bool {
			return findFramework(m.removed, t.FrameworkID.Value) != nil
		})
	}
	return reply
}

// query returns nil for a call that is not a known question.
func (m *Machine) query(kind master.Call_Type) *master.Response {
	switch kind {
	case master.Call_GET_HEALTH:
		return &master.Response{Type: master.Response_GET_HEALTH, GetHealth: &master.Response_GetHealth{Healthy: true}}
	case master.Call_GET_VERSION:
		return &master.Response{
			Type: master.Response_GET_VERSION, GetVersion: &master.Response_GetVersion{VersionInfo: pb.VersionInfo{Version: Version}},
		}
	case master.Call_GET_MASTER:
		return &master.Response{Type: master.Response_GET_MASTER, GetMaster: &master.Response_GetMaster{MasterInfo: m.info()}}
	case master.Call_GET_TASKS:
		return &master.Response{Type: master.Response_GET_TASKS, GetTasks: m.getTasks()}
	case master.Call_GET_AGENTS:
		return &master.Response{Type: master.Response_GET_AGENTS, GetAgents: m.getAgents()}
	case master.Call_GET_EXECUTORS:
		return &master.Response{Type: master.Response_GET_EXECUTORS, GetExecutors: m.getExecutors()}
	case master.Call_GET_FRAMEWORKS:
		return &master.Response{Type: master.Response_GET_FRAMEWORKS, GetFrameworks: m.getFrameworks()}
	case master.Call_GET_STATE:
		return &master.Response{Type: master.Response_GET_STATE, GetState: &master.Response_GetState{
			GetTasks: m.getTasks(), GetAgents: m.getAgents(), GetExecutors: m.getExecutors(), GetFrameworks: m.getFrameworks(),
		}}
	case master.Call_GET_MAINTENANCE_SCHEDULE:
		return &master.Response{
			Type: master.Response_GET_MAINTENANCE_SCHEDULE, GetMaintenanceSchedule: &master.Response_GetMaintenanceSchedule{Schedule: m.schedule},
		}
	default:
		return nil
	}
}

func (m *Machine) getTasks() *master.Response_GetTasks {
	response := &master.Response_GetTasks{}
	for _, f := range slices.Concat(m.frameworks, m.removed) {
		for _, t := range f.tasks {
			if described := t.describe(); t.agent.listed() {
				response.Tasks = append(response.Tasks, described)
			} else if t.agent.standing == unreachable {
				described.State = pb.TASK_UNREACHABLE.Enum()
				response.UnreachableTasks = append(response.UnreachableTasks, described)
			}
		}
		response.CompletedTasks = append(response.CompletedTasks, f.completed...)
	}
	return response
}

func (m *Machine) getExecutors() *master.Response_GetExecutors {
	response := &master.Response_GetExecutors{}
	for _, a := range m.agents {
		for _, e := range a.executors {
			if e.knownToMaster && a.listed() {
				response.Executors = append(response.Executors, master.Response_GetExecutors_Executor{ExecutorInfo: e.info, AgentID: a.id})
			}
		}
	}
	return response
}

func (m *Machine) getAgents() *master.Response_GetAgents {
	response := &master.Response_GetAgents{}
	used := m.inUse()
	for _, a := range m.agents {
		if a.removed || !a.listed() {
			continue
		}
		here := func(h holding) bool { return h.agent == a }
		response.Agents = append(response.Agents, master.Response_GetAgents_Agent{
			AgentInfo: a.info(), Active: a.offerable(), Deactivated: new(a.deactivated), Version: Version, PID: new(a.pid()),
			RegisteredTime: timeInfo(a.registered), TotalResources: wire.EncodeResources(a.total, ""),
			AllocatedResources: sumByRole(used, here), OfferedResources: sumByRole(holdingsOf(a.offers), here),
			DrainInfo: m.drainInfo(a), EstimatedDrainStartTime: timeInfo(a.drainStart),
		})
	}
	return response
}

func (m *Machine) getFrameworks() *master.Response_GetFrameworks {
	used := m.inUse()
	describeAll := func(frameworks []*framework) (described []master.Response_GetFrameworks_Framework) {
		for _, f := range frameworks {
			own := func(h holding) bool { return h.framework == f }
			offers, inverse := m.describeOffers(f, f.offers)
			described = append(described, master.Response_GetFrameworks_Framework{
				FrameworkInfo: f.info, Active: f.stream != "", Connected: f.stream != "", Offers: offers, InverseOffers: inverse,
				RegisteredTime: timeInfo(f.registered), ReregisteredTime: timeInfo(f.reregistered), UnregisteredTime: timeInfo(f.unregistered),
				AllocatedResources: sumByRole(used, own), OfferedResources: sumByRole(holdingsOf(f.offers), own),
			})
		}
		return described
	}
	return &master.Response_GetFrameworks{Frameworks: describeAll(m.frameworks), CompletedFrameworks: describeAll(m.removed)}
}

// inUse returns what tasks and executors hold.
func (m *Machine) inUse() []holding {
	var used []holding
	for _, f := range m.frameworks {
		for _, t := range f.tasks {
			used = append(used, t.holding)
		}
	}
	for _, a := range m.agents {
		for _, e := range a.executors {
			used = append(used, e.holding)
		}
	}
	return used
}

func holdingsOf(offers []*offer) []holding {
	holdings := make([]holding, len(offers))
	for i, o := range offers {
		holdings[i] = o.holding
	}
	return holdings
}

func sumByRole(holdings []holding, counts func(holding) bool) []pb.Resource {
	sums := map[string]resources.Resources{}
	for _, h := range holdings {
		if counts(h) {
			sums[h.role] = sums[h.role].Plus(h.held)
		}
	}
	var entries []pb.Resource
	for _, role := range slices.Sorted(maps.Keys(sums)) {
		entries = append(entries, wire.EncodeResources(sums[role], role)...)
	}
	return entries
}

func timeInfo(t time.Time) *pb.TimeInfo {
	if t.IsZero() {
		return nil
	}
	return &pb.TimeInfo{Nanoseconds: t.UnixNano()}
}
