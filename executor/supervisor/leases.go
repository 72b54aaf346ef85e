package supervisor

import (
	"slices"
	"time"

	pb "github.com/mesos/mesos-go/api/v1/lib"

	"myriad/internal/yarn"
)

const (
	// A NodeManager hears its size with its next heartbeat. Until a lease is
	// this old, a size that fits without it may be from before YARN was given it.
	leaseHeardAfter = 2 * time.Second
	// After a KILL the NodeManager is asked often, for as long as a heartbeat may take.
	leaseProbe, leaseProbeFor = 100 * time.Millisecond, 5 * time.Second
)

func (s *Supervisor) placeholder(id string) *task {
	if i := slices.IndexFunc(s.placeholders, func(t *task) bool { return t.id == id }); i >= 0 {
		return s.placeholders[i]
	}
	return nil
}

func (s *Supervisor) endPlaceholder(t *task, state pb.TaskState, message string) {
	s.say(t, state, message)
	s.placeholders = slices.DeleteFunc(s.placeholders, func(other *task) bool { return other == t })
}

// kept is what YARN may have once every lease that has been killed is gone.
func (s *Supervisor) kept() yarn.Size {
	// A node of size 0 is started at the floor, which Mesos does not hold.
	var size yarn.Size
	if s.node.size != yarn.Floor {
		size = s.node.size
	}
	for _, t := range s.placeholders {
		if t.killedAt.IsZero() {
			size = size.Plus(t.size)
		}
	}
	return size.AtLeast(yarn.Floor)
}

// decideLeases ends the leases that have been killed, once YARN can do without them.
func (s *Supervisor) decideLeases(now time.Time) {
	// DRAIN_AGENT kills all tasks, and the scheduler may still count on leases that look unused. Nobody else could have them anyway.
	fits := s.node.killedAt.IsZero() && s.last.Needs != nil && s.kept().Holds(*s.last.Needs)
	// Leases that are killed along with their node outlast its containers.
	nodeEnds := s.node.overdue(now.Add(time.Second))
	for _, t := range slices.Clone(s.placeholders) {
		switch {
		case t.killedAt.IsZero() || nodeEnds:
		case t.overdue(now), fits && !s.last.Began.Before(latest(t.killedAt, t.launchedAt.Add(leaseHeardAfter))):
			s.endPlaceholder(t, pb.TASK_KILLED, "")
		default:
			s.wakeAt(now, t.deadline)
		}
	}
}

// leaseProbeDue returns when to ask the NodeManager next, if a lease waits for that.
func (s *Supervisor) leaseProbeDue() (due time.Time, waiting bool) {
	var killedAt time.Time
	for _, t := range s.placeholders {
		killedAt = latest(killedAt, t.killedAt)
	}
	if s.probedAt.Sub(killedAt) < leaseProbeFor {
		return s.probedAt.Add(leaseProbe), true
	}
	return s.probedAt.Add(slowProbe), !killedAt.IsZero()
}
