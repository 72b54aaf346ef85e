package machine

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	pb "github.com/mesos/mesos-go/api/v1/lib"
	"github.com/mesos/mesos-go/api/v1/lib/scheduler"

	"myriad/internal/mesos/wire"
	"myriad/internal/resources"
)

// conversion is what an operation on reservations or volumes does to each of its entries.
type conversion struct {
	entries       func(*pb.Offer_Operation) []pb.Resource
	before, after func(resources.Resource) resources.Resource
	check         func(resources.Resource, *holding) string
}

func asGiven(r resources.Resource) resources.Resource { return r }

var conversions = map[pb.Offer_Operation_Type]conversion{
	pb.Offer_Operation_RESERVE: {
		func(op *pb.Offer_Operation) []pb.Resource { return op.Reserve.GetResources() },
		resources.Resource.Unreserved, asGiven, checkReserve,
	},
	pb.Offer_Operation_UNRESERVE: {
		func(op *pb.Offer_Operation) []pb.Resource { return op.Unreserve.GetResources() },
		asGiven, resources.Resource.Unreserved, checkDynamic,
	},
	pb.Offer_Operation_CREATE: {
		func(op *pb.Offer_Operation) []pb.Resource { return op.Create.GetVolumes() },
		resources.Resource.WithoutVolume, asGiven, checkCreate,
	},
	pb.Offer_Operation_DESTROY: {
		func(op *pb.Offer_Operation) []pb.Resource { return op.Destroy.GetVolumes() },
		asGiven, resources.Resource.WithoutVolume, checkVolume,
	},
}

func checkDynamic(r resources.Resource, _ *holding) string {
	return cmp.Or(
		faultIf(len(r.Reservations) == 0 || !r.Reservations[len(r.Reservations)-1].Dynamic, "Resource %s is not dynamically reserved", r),
		faultIf(r.IsVolume(), "The reservation of the persistent volume %s cannot change", r),
	)
}

func checkReserve(r resources.Resource, pool *holding) string {
	return cmp.Or(
		checkDynamic(r, pool),
		faultIf(r.Role() != pool.role || r.Role() == "*", "Resource %s was allocated to role '%s'", r, pool.role),
		faultIf(!new(r.Unreserved()).Reservable(r.Role()), "Resource %s is revocable, or its reservation is no refinement", r),
	)
}

func checkVolume(r resources.Resource, _ *holding) string {
	return faultIf(!r.IsVolume() || len(r.Reservations) == 0 || r.Revocable, "Resource %s is not a persistent volume on reserved disk", r)
}

func checkCreate(r resources.Resource, pool *holding) string {
	volume := r.DiskInfo().Volume
	taken := slices.ContainsFunc(pool.agent.total, func(other resources.Resource) bool {
		return other.Role() == r.Role() && other.DiskInfo().Volume.ID == volume.ID
	})
	return cmp.Or(
		checkVolume(r, pool), checkID(volume.ID), faultIf(taken, "Persistence ID '%s' is not unique", volume.ID),
		faultIf(checkID(volume.Path) != "", "%s", notImplemented("a container path that is not a plain name").Text),
	)
}

// convert changes the agent's resources, and the pool with them.
func (m *Machine) convert(pool *holding, op *pb.Offer_Operation) {
	how, a := conversions[op.Type], pool.agent
	entries := completeResources(how.entries(op), pool.role)
	given := wire.DecodeResources(entries)
	before, after := given.Map(how.before), given.Map(how.after)
	if fault := cmp.Or(
		firstFault(entries, checkResource),
		firstFault(given, func(r resources.Resource) string { return how.check(r, pool) }),
		faultIf(!pool.held.Contains(before), "%s does not contain %s", describeAll(pool.held, pool.role), describeAll(before, pool.role)),
	); fault != "" {
		m.refuseOperation(pool.framework, op, pb.OPERATION_ERROR, fault)
		return
	}
	pool.held, a.total = pool.held.Minus(before).Plus(after), a.total.Minus(before).Plus(after)
	if op.Type == pb.Offer_Operation_DESTROY {
		for _, volume := range given {
			m.emit(EmptyVolume{a.volumeDir(volume)})
		}
	}
	if op.ID != nil {
		status := &pb.OperationStatus{
			OperationID: op.ID, State: pb.OPERATION_FINISHED, ConvertedResources: wire.EncodeResources(after, pool.role),
			UUID: &pb.UUID{Value: new(m.newUUID())[:]}, AgentID: &a.id,
		}
		pool.framework.operations = append(pool.framework.operations, status)
		m.repeatOperationStatus(pool.framework, status, firstRetry)
	}
}

func (a *agent) volumeDir(volume resources.Resource) string {
	disk := volume.DiskInfo()
	if disk.Source == resources.Mount {
		return disk.Root
	}
	return path.Join(cmp.Or(disk.Root, a.config.WorkDir), "volumes", "roles", strings.ReplaceAll(volume.Role(), "/", " "), disk.Volume.ID)
}

func (m *Machine) tellOperation(f *framework, status pb.OperationStatus) {
	m.send(f.stream, &scheduler.Event{
		Type: scheduler.Event_UPDATE_OPERATION_STATUS, UpdateOperationStatus: &scheduler.Event_UpdateOperationStatus{Status: status},
	})
}

// refuseOperation is silent unless the operation has an ID.
func (m *Machine) refuseOperation(f *framework, op *pb.Offer_Operation, state pb.OperationState, message string) {
	if op.ID != nil {
		m.tellOperation(f, pb.OperationStatus{OperationID: op.ID, State: state, Message: &message})
	}
}

func (m *Machine) repeatOperationStatus(f *framework, status *pb.OperationStatus, retry time.Duration) {
	if slices.Contains(f.operations, status) && !f.isRemoved() {
		m.tellOperation(f, *status)
		m.after(retry, func() { m.repeatOperationStatus(f, status, min(2*retry, longestRetry)) })
	}
}

func (f *framework) operation(id pb.OperationID) *pb.OperationStatus {
	return find(f.operations, func(status *pb.OperationStatus) bool { return *status.OperationID == id })
}

func (f *framework) acknowledgeOperation(call *scheduler.Call_AcknowledgeOperationStatus) {
	if status := f.operation(call.OperationID); status != nil && slices.Equal(status.UUID.Value, call.UUID) {
		f.operations = without(f.operations, status)
	}
}

// reconcileOperations answers for the given operations, or for all if there are none.
func (m *Machine) reconcileOperations(f *framework, asked []scheduler.Call_ReconcileOperations_Operation) {
	if len(asked) == 0 {
		for _, status := range f.operations {
			asked = append(asked, scheduler.Call_ReconcileOperations_Operation{OperationID: *status.OperationID})
		}
	}
	for _, q := range asked {
		status := *cmp.Or(f.operation(q.OperationID), &pb.OperationStatus{OperationID: &q.OperationID, State: pb.OPERATION_UNKNOWN, AgentID: q.AgentID})
		if a := m.everRegistered(q.AgentID.GetValue()); a != nil && a.gone {
			status.State = pb.OPERATION_GONE_BY_OPERATOR
		} else if a != nil && !a.listed() {
			status.State = map[standing]pb.OperationState{awaited: pb.OPERATION_RECOVERING, unreachable: pb.OPERATION_UNREACHABLE}[a.standing]
		}
		status.UUID = nil
		m.tellOperation(f, status)
	}
}
