package core

import (
	"cmp"
	"slices"
	"time"

	"myriad/executor/nmtask"
	"myriad/internal/resources"
	"myriad/internal/yarn"
	"myriad/scheduler/placement"
)

// lender is an offer from the agent of an elastic node.
type lender struct {
	*room
	agent *placement.Agent
}

// lenders returns the offers on which a node may grow, those first that need the least to fit a container.
func (d *deal) lenders() []lender {
	var lenders []lender
	for a := range d.offering {
		for _, t := range d.onAgent[a.AgentID] {
			// The survey may be from before the node had its name. A lease for an executor that has ended would start a new one.
			r := d.rooms[t.YARNNodeID]
			if r != nil && r.node == t && t.Profile.Elastic() && d.takesWork(t) && !d.now.Before(t.leaseFailures.next) &&
				slices.Contains(a.ExecutorIDs, t.Launch.Executor.ID) {
				lenders = append(lenders, lender{r, a})
			}
		}
	}
	slices.SortStableFunc(lenders, func(a, b lender) int { return cmp.Compare(b.free().MemMB, a.free().MemMB) })
	return lenders
}

// borrow takes leases for the unmet asks. It deals them out in turn, as some
// schedulers place only one container per node and heartbeat.
func (d *deal) borrow() (borrowed bool) {
	unmet := d.demand.unmet
	if len(unmet) == 0 {
		return false
	}
	lenders := d.lenders()
	turn := 0
	for i := range unmet {
		a := &unmet[i]
		for refusals := 0; a.Count > 0 && refusals < len(lenders); turn++ {
			l := lenders[turn%len(lenders)]
			if refusals++; l.serves(a.app) && d.lease(l, a.Size) {
				// On a node that runs more than its size, a lease only replaces a returning one.
				a.Count, refusals, borrowed = a.Count-l.promise(*a), 0, true
			}
		}
	}
	d.demand.unmet = slices.DeleteFunc(unmet, func(a ask) bool { return a.Count == 0 })
	return borrowed
}

// lease adds one lease to the agent's tasks, if it fits.
func (d *deal) lease(l lender, size yarn.Size) bool {
	node, pool := l.node, &l.agent.Pool
	need := placement.Need{Amount: amountOf(size), Tier: tierOf(node.Profile)}
	if !d.mayGrow(node, pool.Amount(need.Tier)).Holds(size) {
		return false
	}
	grant, _ := pool.Take(&need, d.dice)
	lease := d.add(Task{
		ID: nmtask.PlaceholderPrefix + d.newUUID(), State: Pending,
		Lease:  &Lease{Node: node.ID, Size: size, Expires: d.now.Add(d.jittered(d.settings.Term))},
		Launch: &Launch{AgentID: node.Launch.AgentID, Resources: grant.Task},
	})
	d.fire(lease, launched)
	l.size, l.leased, l.unusedSince = l.size.Plus(size), true, time.Time{}
	accept := d.accept(l.agent)
	accept.Tasks = append(accept.Tasks, d.mesosTask(lease, node.Launch.Executor, nil))
	return true
}

// mayGrow returns how much of what its agent has free a node may take, within its ceiling and the cap.
func (c *Core) mayGrow(node *task, free resources.Amount) yarn.Size {
	return sizeOf(free).AtMost(ceilingOf(node.Profile).Beyond(node.sizeWith(isHeld))).AtMost(c.belowCap())
}

// belowCap is what leases and new nodes may still take.
func (c *Core) belowCap() yarn.Size { return c.belowCapFor(nil) }

func (c *Core) belowCapFor(g *group) yarn.Size {
	taken := c.taken
	if claimant := c.queue.claimant; claimant != nil && claimant != g {
		taken = taken.Plus(baseOf(claimant.profile))
	}
	return c.settings.Cap.Beyond(taken)
}

// takenForGood is the part of the cap that only a flexdown frees, or the end of an application.
func (c *Core) takenForGood() (taken yarn.Size) {
	for _, t := range c.launched {
		if t.Leave != nil || t.State == Unreachable {
			continue
		}
		size := t.ownSize()
		if r := c.rooms[t.YARNNodeID]; r != nil {
			size = size.AtLeast(r.masters)
		}
		taken = taken.Plus(size)
	}
	// Masters that cannot run a task never end.
	return taken.Plus(c.largestTask())
}

// jittered returns between half of d and all of it, so that leases taken together do not end together.
func (c *Core) jittered(d time.Duration) time.Duration {
	return d - time.Duration(c.dice.Int64N(int64(d/2+1)))
}

func amountOf(size yarn.Size) resources.Amount {
	return resources.Amount{CPUs: resources.Units(size.VCores), MemMB: resources.Units(size.MemMB)}
}

func sizeOf(amount resources.Amount) yarn.Size {
	return yarn.Size{MemMB: amount.MemMB.Floor(), VCores: amount.CPUs.Floor()}
}
