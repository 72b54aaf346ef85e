package core

import (
	"fmt"
	"slices"
	"time"

	"myriad/internal/mesos"
)

const (
	firstBackOff   = time.Second
	longestBackOff = 5 * time.Minute
	agentsAvoided  = 5

	firstKillRepeat   = 2 * time.Second
	longestKillRepeat = 30 * time.Second
)

// advance does what the task's state and facts call for. A change of state
// touches the task, so it is advanced until nothing more follows.
func (c *Core) advance(t *task) {
	if t.Leave != nil && c.fire(t, dismissed) {
		return
	}
	if t.Lease != nil {
		c.advanceLease(t)
		return
	}
	c.advanceMaintenance(t)
	switch t.State {
	case Pending:
		c.advancePending(t)
	case Staging, Starting:
		c.advanceStart(t)
	case Active:
		c.advanceActive(t)
	case Draining:
		c.advanceDrain(t)
	case Stopping:
		c.advanceStop(t)
	case Unreachable:
		c.advanceUnreachable(t)
	case Releasing:
		c.advanceRelease(t)
		return
	case Gone:
		c.remove(t)
		return
	}
	c.releaseLeases(t)
	c.watchNode(t)
}

func (c *Core) advanceStart(t *task) {
	if t.fit() && c.fire(t, listed) {
		return
	}
	// While either is out of sight the node may well be fine, and another would do no better.
	if !c.mesos.Connected || t.YARNNodeID != "" && !c.survey.link.Connected {
		return
	}
	since := latest(t.Since, c.reconciler.since, c.survey.since)
	if t.Served {
		c.advanceIllness(t, since)
	} else if c.reached(t, since.Add(c.settings.LaunchTimeout)) {
		c.restart(t, fmt.Sprintf("not active after %s: %s", c.settings.LaunchTimeout, c.startReason(t)))
	}
}

func (c *Core) advanceStop(t *task) {
	if !c.mesos.Connected {
		return
	}
	if t.kills.attempts > 0 && t.Lease == nil {
		c.askForWork(t)
	}
	if c.attempt(t, &t.kills, firstKillRepeat, longestKillRepeat) {
		kill := mesos.Kill{TaskID: t.ID, AgentID: t.Launch.AgentID}
		if !t.Leave.Deadline.IsZero() {
			kill.Grace = new(max(t.Leave.Deadline.Sub(c.now), 0))
		}
		c.call(kill)
	}
}

// dismiss marks a task as no longer wanted. A deadline can only come nearer.
func (c *Core) dismiss(t *task, leave Leave) {
	// A resize sets memory and vcores alone, so it could not give a node that stays its GPUs back.
	leave.Final = leave.Final || t.Profile.HasGPUs()
	if t.Leave != nil {
		before := *t.Leave
		if leave.Deadline.IsZero() || !before.Deadline.IsZero() && !leave.Deadline.Before(before.Deadline) {
			leave.Cause, leave.Deadline = before.Cause, before.Deadline
		}
		if leave.Final = leave.Final || before.Final; leave == before {
			return
		}
	} else if t.Lease == nil {
		c.wanted[t.Profile.Name]--
		// Until the next survey has judged it.
		t.work.needed, c.survey.draining = c.scales(), c.survey.draining || t.Launch != nil
	}
	t.Leave, t.kills = &leave, retries{}
	c.queue.remove(t)
	c.save(t)
}

// replace dismisses a launched task that has failed, and returns its successor. One that is leaving gets none.
func (c *Core) replace(t *task, cause string) *task {
	if t.Leave != nil {
		return nil
	}
	retry := Retry{Cause: fmt.Sprintf("on %s: %s", t.Launch.Host, cause)}
	if t.Retry != nil {
		retry.Failures, retry.Agents, retry.Healing = t.Retry.Failures, t.Retry.Agents, t.Retry.Healing
	}
	retry.NotBefore = c.now.Add(doubled(firstBackOff, retry.Failures, longestBackOff))
	retry.Failures++
	retry.Agents = slices.Concat([]string{t.Launch.AgentID}, retry.Agents[:min(len(retry.Agents), agentsAvoided-1)])

	c.dismiss(t, Leave{Cause: cause, Final: true})
	return c.succeed(t, &retry)
}

// succeed adds a node to take the place of t.
func (c *Core) succeed(t *task, retry *Retry) *task {
	successor := c.addPending(Task{
		Origin: t.Origin, Serial: t.Serial, Profile: t.Profile, Constraints: t.Constraints, Strategy: t.Strategy, Retry: retry,
	})
	successor.busyAt = t.busyAt
	return successor
}

// ended reports whether the task is over in Mesos, or will never be launched.
func (t *task) ended() bool { return t.State == Gone || t.State == Releasing }

// remove forgets a task that is gone.
func (c *Core) remove(t *task) {
	if c.tasks[t.ID] != t {
		return
	}
	delete(c.tasks, t.ID)
	if t.Launch != nil {
		c.vacate(t)
	}
	if t.Lease == nil {
		if c.nodes--; t.Profile.Elastic() {
			c.elasticNodes--
		}
	} else if node := c.nodeOf(t); node != nil {
		node.leases = without(node.leases, t)
		c.touch(node)
	}
}

// vacate takes a task that has ended off its agent.
func (c *Core) vacate(t *task) {
	c.noteFreed(t.Launch)
	// An offer from this agent may have been declined while the task was there.
	c.offers.stale = c.offers.stale || t.Lease == nil || len(c.demand.unmet) > 0 || c.queue.capped
	if t.Lease != nil {
		return
	}
	c.survey.forget(t)
	for _, lease := range t.leases {
		c.touch(lease)
	}
	agentID := t.Launch.AgentID
	t.leases, c.launched = nil, without(c.launched, t)
	if c.onAgent[agentID] = without(c.onAgent[agentID], t); len(c.onAgent[agentID]) == 0 {
		delete(c.onAgent, agentID)
	}
	if len(t.Launch.Ports) > 0 {
		c.lastRPCPort[agentID] = t.Launch.Ports[0]
	}
}

func without(tasks []*task, t *task) []*task {
	return slices.DeleteFunc(tasks, func(other *task) bool { return other == t })
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
