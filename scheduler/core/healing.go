package core

import (
	"fmt"
	"time"
)

// A node that has served and then falls ill is replaced, but only so many at a
// time. Its successor keeps that place in the budget until it has proved to
// work, so a setting that makes every node ill costs only those few.

const (
	// A node that was active for this long has proved that its kind works.
	provenAfter      = 10 * time.Minute
	budgetCheckEvery = 5 * time.Second
)

// Healing says when nodes that have not ended are replaced.
type Healing struct {
	UnreachableAfter, UnhealthyAfter time.Duration
	// BudgetPercent is a share of the wanted nodes, rounded up.
	BudgetPercent int
}

// fit reports whether YARN lists the node as RUNNING, and its executor has nothing against it.
func (t *task) fit() bool { return t.yarn.node.Running() && !t.hung }

// mends reports whether the node takes a place in the budget.
func (t *task) mends() bool { return t.Retry != nil && t.Retry.Healing && t.Leave == nil }

func (c *Core) healingBudget() int {
	wanted := 0
	for _, nodes := range c.wanted {
		wanted += nodes
	}
	return (wanted*c.settings.Healing.BudgetPercent + 99) / 100
}

func (c *Core) advanceActive(t *task) {
	switch {
	case t.hung || t.yarn.known && !t.yarn.node.Running():
		c.fire(t, unlisted)
	case t.Retry != nil && c.reached(t, t.Since.Add(provenAfter)):
		t.Retry = nil
		c.save(t)
	}
}

// advanceIllness deals with a node that has been active, and is no longer.
func (c *Core) advanceIllness(t *task, since time.Time) {
	limit := c.settings.Healing.UnhealthyAfter
	if !c.reached(t, since.Add(limit)) {
		return
	}
	if t.overBudget = !t.mends() && len(c.menders) >= c.healingBudget(); t.overBudget {
		c.reached(t, c.now.Add(budgetCheckEvery))
		return
	}
	cause := fmt.Sprintf("not active for %s: %s", limit, c.startReason(t))
	c.recordHealing(t, cause)
	successor := c.restart(t, cause)
	successor.Retry.Healing = true
	c.save(successor)
}

// makeWay ends the drain of a node that is still of no use to YARN, if its successor finds no agent.
// The applications that it waits for could otherwise wait for that successor for ever.
func (c *Core) makeWay(t *task) {
	since := t.yarn.unusableSince
	if since.IsZero() || !c.reached(t, latest(since, t.Since).Add(c.settings.Healing.UnhealthyAfter)) {
		return
	}
	if successor := c.menders[t.Origin]; successor != nil && successor.queued != nil {
		c.dismiss(t, Leave{Cause: t.Leave.Cause + "; its successor needs its agent", Deadline: c.now})
	}
}

func (c *Core) advanceUnreachable(t *task) {
	// Without Mesos, its return would go unnoticed.
	limit := c.settings.Healing.UnreachableAfter
	if t.Leave == nil && c.mesos.Connected && c.reached(t, latest(t.Since.Add(limit), c.reconciler.since.Add(firstReconcileRepeat))) {
		cause := fmt.Sprintf("its agent was unreachable for %s", limit)
		c.recordHealing(t, cause)
		c.replace(t, cause)
	}
}

func (c *Core) recordHealing(t *task, cause string) {
	c.record(Event{Kind: EventHealing, Profile: t.Profile.Name, Nodes: []string{t.ID}, Text: "replacing the node on " + t.Launch.Host + ": " + cause})
}

func (c *Core) unreachableReason(t *task) string {
	const lost = "Mesos has lost contact with its agent"
	if t.Leave != nil {
		return lost + "; it leaves if that returns: " + t.Leave.Cause
	}
	return lost + "; it is replaced at " + t.Since.Add(c.settings.Healing.UnreachableAfter).UTC().Format(time.RFC3339)
}

func (c *Core) budgetReason() string {
	if c.settings.Healing.BudgetPercent == 0 {
		return "not replaced, as healing.budgetPercent is 0"
	}
	return fmt.Sprintf("not replaced yet, as healing.budgetPercent allows %d at a time, each until its replacement has been active for %s",
		c.healingBudget(), provenAfter)
}
