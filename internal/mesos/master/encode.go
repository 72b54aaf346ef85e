package master

import (
	"fmt"
	"time"

	pb "github.com/mesos/mesos-go/api/v1/lib"
	"github.com/mesos/mesos-go/api/v1/lib/scheduler"
	"github.com/mesos/mesos-go/api/v1/lib/scheduler/calls"

	"myriad/internal/mesos"
	"myriad/internal/mesos/wire"
)

const executorFile = "myriad-executor"

// Framework is how Myriad presents itself to Mesos.
type Framework struct {
	Name, Role, User, Principal, WebURL string
	FailoverTimeout                     time.Duration
	// Without GPUs, Mesos offers nothing of an agent that has one. Revocable asks for that tier.
	GPUs, Revocable bool
}

// SubscribeCall asks for a new ID if the given one is empty.
func (f Framework) SubscribeCall(frameworkID string) *scheduler.Call {
	info := &pb.FrameworkInfo{
		Name:            f.Name,
		User:            f.User,
		Roles:           []string{f.Role},
		Principal:       wire.Optional(f.Principal),
		WebUiURL:        wire.Optional(f.WebURL),
		FailoverTimeout: new(f.FailoverTimeout.Seconds()),
		// Without checkpoints, every restart of an agent would end its node.
		Checkpoint: new(true),
		Capabilities: []pb.FrameworkInfo_Capability{
			{Type: pb.FrameworkInfo_Capability_PARTITION_AWARE},
			{Type: pb.FrameworkInfo_Capability_MULTI_ROLE},
			{Type: pb.FrameworkInfo_Capability_RESERVATION_REFINEMENT},
			{Type: pb.FrameworkInfo_Capability_TASK_KILLING_STATE},
			{Type: pb.FrameworkInfo_Capability_REGION_AWARE},
		},
	}
	if f.GPUs {
		info.Capabilities = append(info.Capabilities, pb.FrameworkInfo_Capability{Type: pb.FrameworkInfo_Capability_GPU_RESOURCES})
	}
	if f.Revocable {
		info.Capabilities = append(info.Capabilities, pb.FrameworkInfo_Capability{Type: pb.FrameworkInfo_Capability_REVOCABLE_RESOURCES})
	}
	if frameworkID != "" {
		info.ID = &pb.FrameworkID{Value: frameworkID}
	}
	return calls.Subscribe(info)
}

// Encode returns a call as Mesos takes it.
func (f Framework) Encode(frameworkID string, call mesos.Call) *scheduler.Call {
	var encoded *scheduler.Call
	switch call := call.(type) {
	case mesos.Accept:
		encoded = calls.Accept(f.operations(frameworkID, call).WithOffers(offerIDs(call.OfferIDs)...))
		encoded.Accept.Filters = filters(call.Refuse)
	case mesos.AcknowledgeOperation:
		encoded = calls.AcknowledgeOperationStatus(call.AgentID, "", call.UUID, call.ID)
	case mesos.ReconcileOperation:
		encoded = calls.ReconcileOperations([]calls.ReconcileOperationRequest{{OperationID: call.ID, AgentID: call.AgentID}})
	case mesos.Decline:
		encoded = calls.Decline(offerIDs(call.OfferIDs)...)
		encoded.Decline.Filters = filters(call.Refuse)
	case mesos.AcceptInverse:
		encoded = calls.AcceptInverseOffers(pb.OfferID{Value: call.OfferID})
		encoded.AcceptInverseOffers.Filters = filters(call.Refuse)
	case mesos.Revive:
		encoded = calls.Revive()
	case mesos.Suppress:
		encoded = calls.Suppress()
	case mesos.Kill:
		encoded = calls.Kill(call.TaskID, call.AgentID)
		if call.Grace != nil {
			encoded.Kill.KillPolicy = &pb.KillPolicy{GracePeriod: &pb.DurationInfo{Nanoseconds: call.Grace.Nanoseconds()}}
		}
	case mesos.Acknowledge:
		encoded = calls.Acknowledge(call.AgentID, call.TaskID, call.UUID)
	case mesos.Reconcile:
		encoded = calls.Reconcile()
		for _, task := range call {
			encoded.Reconcile.Tasks = append(encoded.Reconcile.Tasks, scheduler.Call_Reconcile_Task{
				TaskID: pb.TaskID{Value: task.TaskID}, AgentID: &pb.AgentID{Value: task.AgentID},
			})
		}
	case mesos.Message:
		encoded = calls.Message(call.AgentID, call.ExecutorID, call.Data)
	case mesos.Teardown:
		encoded = &scheduler.Call{Type: scheduler.Call_TEARDOWN}
	default:
		panic(fmt.Sprintf("no encoding for %T", call))
	}
	encoded.FrameworkID = &pb.FrameworkID{Value: frameworkID}
	return encoded
}

func (f Framework) operations(frameworkID string, call mesos.Accept) calls.OfferOperations {
	builders := map[mesos.OperationKind]func(...pb.Resource) pb.Offer_Operation{
		mesos.Reserve: calls.OpReserve, mesos.Unreserve: calls.OpUnreserve, mesos.Create: calls.OpCreate, mesos.Destroy: calls.OpDestroy,
	}
	var operations calls.OfferOperations
	for _, operation := range call.Operations {
		encoded := builders[operation.Kind](wire.EncodeResources(operation.Resources, f.Role)...)
		if operation.ID != "" {
			encoded.ID = &pb.OperationID{Value: operation.ID}
		}
		operations = append(operations, encoded)
	}
	if len(call.Tasks) == 0 {
		return operations
	}
	tasks := make([]pb.TaskInfo, len(call.Tasks))
	for i, task := range call.Tasks {
		tasks[i] = f.taskInfo(frameworkID, task)
	}
	return append(operations, calls.OpLaunch(tasks...))
}

// taskInfo must give a stored executor the same description in every release, or Mesos refuses its leases.
func (f Framework) taskInfo(frameworkID string, task mesos.Task) pb.TaskInfo {
	return pb.TaskInfo{
		TaskID:    pb.TaskID{Value: task.ID},
		Name:      task.Name,
		AgentID:   pb.AgentID{Value: task.AgentID},
		Resources: wire.EncodeResources(task.Resources, f.Role),
		Data:      task.Data,
		Executor: &pb.ExecutorInfo{
			Type:        pb.ExecutorInfo_CUSTOM,
			ExecutorID:  pb.ExecutorID{Value: task.Executor.ID},
			FrameworkID: &pb.FrameworkID{Value: frameworkID},
			Name:        new("myriad_task"),
			Resources:   wire.EncodeResources(task.Executor.Resources, f.Role),
			Command: &pb.CommandInfo{
				Shell:     new(false),
				Value:     new("./" + executorFile),
				Arguments: []string{executorFile},
				User:      wire.Optional(task.Executor.User),
				URIs: []pb.CommandInfo_URI{{
					Value: task.Executor.URI, OutputFile: new(executorFile),
					Executable: new(true), Extract: new(false), Cache: new(true),
				}},
			},
		},
	}
}

func offerIDs(ids []string) []pb.OfferID {
	encoded := make([]pb.OfferID, len(ids))
	for i, id := range ids {
		encoded[i].Value = id
	}
	return encoded
}

func filters(refuse time.Duration) *pb.Filters {
	return &pb.Filters{RefuseSeconds: new(refuse.Seconds())}
}
