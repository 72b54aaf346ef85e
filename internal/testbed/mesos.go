package testbed

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/gogo/protobuf/types"
	pb "github.com/mesos/mesos-go/api/v1/lib"
	"github.com/mesos/mesos-go/api/v1/lib/maintenance"
	"github.com/mesos/mesos-go/api/v1/lib/master"

	"myriad/internal/devcluster/host"
	"myriad/internal/mesos/operator"
	"myriad/internal/mesos/wire"
	"myriad/internal/resources"
)

// Mesos asks a master through its operator API.
type Mesos struct {
	t   T
	url func() string
}

// NewMesos returns a view of the master whose base URL is given by url.
func NewMesos(t T, url func() string) Mesos { return Mesos{t, url} }

// Task is a Mesos task that has not completed.
type Task struct {
	ID, FrameworkID, AgentID, ExecutorID string
	// State is spelled as in Mesos: TASK_RUNNING.
	State     string
	Resources resources.Resources
}

// Ports returns the ports that the task holds.
func (t Task) Ports() resources.Ranges {
	var ports resources.Ranges
	for _, r := range t.Resources {
		if r.Name == resources.Ports {
			ports = ports.Plus(r.Ranges)
		}
	}
	return ports
}

// Tasks returns the tasks of all frameworks.
func (m Mesos) Tasks() []Task {
	m.t.Helper()
	return decodeTasks(m.call(&master.Call{Type: master.Call_GET_TASKS}).GetGetTasks())
}

// Leases returns the tasks that are placeholders.
func (m Mesos) Leases() []Task {
	m.t.Helper()
	return slices.DeleteFunc(m.Tasks(), func(task Task) bool { return !task.IsLease() })
}

// tasksOfAll fails unless the master has so many agents. A new one knows nothing of the tasks on the others.
func (m Mesos) tasksOfAll(ctx context.Context, agents int) ([]Task, error) {
	response, err := m.try(ctx, &master.Call{Type: master.Call_GET_STATE})
	state := response.GetGetState()
	if listed := len(state.GetGetAgents().GetAgents()); err == nil && listed < agents {
		err = fmt.Errorf("%d of %d agents are registered", listed, agents)
	}
	return decodeTasks(state.GetGetTasks()), err
}

func decodeTasks(reply *master.Response_GetTasks) (tasks []Task) {
	for _, task := range append(reply.GetPendingTasks(), reply.GetTasks()...) {
		tasks = append(tasks, Task{
			ID: task.TaskID.Value, FrameworkID: task.FrameworkID.Value, AgentID: task.AgentID.Value,
			ExecutorID: task.ExecutorID.GetValue(), State: task.GetState().String(),
			Resources: wire.DecodeResources(task.Resources),
		})
	}
	return tasks
}

// Allocated returns what tasks and executors hold on all agents. Offers do not count.
func (m Mesos) Allocated() resources.Resources {
	m.t.Helper()
	return m.sumOfAgents((*master.Response_GetAgents_Agent).GetAllocatedResources)
}

// Reserved returns what is reserved under an ID on all agents, in use or not.
func (m Mesos) Reserved() resources.Resources {
	m.t.Helper()
	return m.sumOfAgents((*master.Response_GetAgents_Agent).GetTotalResources).Filter(func(r resources.Resource) bool { return r.ReservationID() != "" })
}

func (m Mesos) sumOfAgents(part func(*master.Response_GetAgents_Agent) []pb.Resource) (sum resources.Resources) {
	m.t.Helper()
	for _, agent := range m.call(&master.Call{Type: master.Call_GET_AGENTS}).GetGetAgents().GetAgents() {
		sum = sum.Plus(wire.DecodeResources(part(&agent)))
	}
	return sum
}

// DrainAgent has the agent kill its tasks, which get the given grace.
func (m Mesos) DrainAgent(agentID string, grace time.Duration) {
	m.t.Helper()
	m.call(&master.Call{Type: master.Call_DRAIN_AGENT, DrainAgent: &master.Call_DrainAgent{
		AgentID: pb.AgentID{Value: agentID}, MaxGracePeriod: types.DurationProto(grace),
	}})
}

// Frameworks returns the IDs of those that have not been removed.
func (m Mesos) Frameworks() (ids []string) {
	m.t.Helper()
	for _, framework := range m.call(&master.Call{Type: master.Call_GET_FRAMEWORKS}).GetGetFrameworks().GetFrameworks() {
		ids = append(ids, framework.FrameworkInfo.GetID().GetValue())
	}
	return ids
}

// Teardown removes a framework behind its scheduler's back.
func (m Mesos) Teardown(frameworkID string) {
	m.t.Helper()
	m.call(&master.Call{Type: master.Call_TEARDOWN, Teardown: &master.Call_Teardown{FrameworkID: pb.FrameworkID{Value: frameworkID}}})
}

// ScheduleMaintenance replaces the schedule by one window for one agent.
func (m Mesos) ScheduleMaintenance(hostname string, start time.Time) {
	m.t.Helper()
	m.call(&master.Call{Type: master.Call_UPDATE_MAINTENANCE_SCHEDULE, UpdateMaintenanceSchedule: &master.Call_UpdateMaintenanceSchedule{
		Schedule: maintenance.Schedule{Windows: []maintenance.Window{{
			MachineIDs:     []pb.MachineID{{Hostname: &hostname, IP: new("127.0.0.1")}},
			Unavailability: pb.Unavailability{Start: pb.TimeInfo{Nanoseconds: start.UnixNano()}},
		}}},
	}})
}

func (m Mesos) call(call *master.Call) *master.Response {
	m.t.Helper()
	reply, err := m.try(m.t.Context(), call)
	Check(m.t, err)
	return reply
}

func (m Mesos) try(ctx context.Context, call *master.Call) (*master.Response, error) {
	return operator.Ask(ctx, host.HTTPClient, m.url(), nil, call)
}
