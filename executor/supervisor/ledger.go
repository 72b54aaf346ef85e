package supervisor

import (
	"bytes"
	"slices"
	"time"

	"github.com/google/uuid"
	pb "github.com/mesos/mesos-go/api/v1/lib"
	protocol "github.com/mesos/mesos-go/api/v1/lib/executor"
	"github.com/mesos/mesos-go/api/v1/lib/executor/calls"
)

// Ledger keeps what the agent has not acknowledged, to hand it over again with each subscription.
type Ledger struct {
	tasks   []pb.TaskInfo
	updates []protocol.Call_Update
}

// Subscribe returns the call that starts a subscription.
func (l *Ledger) Subscribe() *protocol.Call {
	return calls.Subscribe(slices.Clone(l.tasks), slices.Clone(l.updates))
}

// Note keeps the books on an event.
func (l *Ledger) Note(event *protocol.Event) {
	switch ack := event.Acknowledged; {
	case event.Launch != nil:
		l.tasks = append(l.tasks, event.Launch.Task)
	case ack != nil:
		l.tasks = slices.DeleteFunc(l.tasks, func(task pb.TaskInfo) bool { return task.TaskID.Value == ack.TaskID.Value })
		l.updates = slices.DeleteFunc(l.updates, func(u protocol.Call_Update) bool { return bytes.Equal(u.Status.UUID, ack.UUID) })
	}
}

// Update enters a status, and returns the call that reports it.
func (l *Ledger) Update(s Status, executorID string, id uuid.UUID, now time.Time) *protocol.Call {
	status := pb.TaskStatus{
		TaskID: pb.TaskID{Value: s.TaskID}, State: s.State.Enum(), Message: &s.Message, Data: s.Data, Healthy: s.Healthy,
		Source: pb.SOURCE_EXECUTOR.Enum(), ExecutorID: &pb.ExecutorID{Value: executorID},
		UUID: id[:], Timestamp: new(float64(now.UnixMicro()) / 1e6),
	}
	l.updates = append(l.updates, protocol.Call_Update{Status: status})
	return calls.Update(status)
}

// Settled reports whether every update has been acknowledged.
func (l *Ledger) Settled() bool { return len(l.updates) == 0 }
