package core

// State is where a task is in its life.
type State string

// The states, in the order of a life without incident.
const (
	// Pending tasks wait for an offer.
	Pending State = "pending"
	// Staging tasks have been handed to Mesos.
	Staging State = "staging"
	// Starting nodes have a process, but YARN does not list them as RUNNING, or it hangs.
	Starting State = "starting"
	// Active nodes are RUNNING in YARN.
	Active State = "active"
	// Draining nodes wait for their work to end.
	Draining State = "draining"
	// Stopping tasks get a KILL until Mesos reports their end.
	Stopping State = "stopping"
	// Unreachable tasks are on an agent that Mesos has lost contact with.
	Unreachable State = "unreachable"
	// Releasing nodes have no task, and wait for their reservation to be undone.
	Releasing State = "releasing"
	// Gone tasks hold nothing in Mesos.
	Gone State = "gone"
)

// trigger is a fact that may move a task to another state.
type trigger string

const (
	launched   trigger = "launched"   // an offer was accepted for it
	running    trigger = "running"    // Mesos reports that it runs
	listed     trigger = "listed"     // YARN lists it as RUNNING
	unlisted   trigger = "unlisted"   // YARN no longer does, or it hangs
	dismissed  trigger = "dismissed"  // it is no longer wanted
	recalled   trigger = "recalled"   // it is wanted after all
	released   trigger = "released"   // nothing speaks against killing it
	cutOff     trigger = "cut off"    // Mesos cannot reach its agent
	over       trigger = "over"       // Mesos reports its end
	unreserved trigger = "unreserved" // it has no reservation any more
)

// transitions is the one life cycle. A trigger that a state does not list changes nothing.
// A node that has a reservation goes to Releasing in place of Gone.
var transitions = map[State]map[trigger]State{
	Pending:     {launched: Staging, dismissed: Gone},
	Staging:     {running: Starting, dismissed: Stopping, cutOff: Unreachable, over: Gone},
	Starting:    {listed: Active, dismissed: Draining, cutOff: Unreachable, over: Gone},
	Active:      {unlisted: Starting, dismissed: Draining, cutOff: Unreachable, over: Gone},
	Draining:    {released: Stopping, recalled: Starting, cutOff: Unreachable, over: Gone},
	Stopping:    {cutOff: Unreachable, over: Gone},
	Unreachable: {running: Starting, over: Gone},
	Releasing:   {unreserved: Gone},
}

// fire applies a trigger, and reports whether the state changed.
func (c *Core) fire(t *task, cause trigger) bool {
	next, moves := transitions[t.State][cause]
	if !moves {
		return false
	}
	if next == Gone && t.Reservation != nil {
		next = Releasing
	}
	t.Served = t.Served || t.State == Active && t.Lease == nil
	t.State, t.Since, t.overBudget = next, c.now, false
	c.save(t)
	return true
}
