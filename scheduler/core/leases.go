package core

import (
	"slices"
	"time"

	"myriad/internal/yarn"
)

// A lease is a task that runs nothing, and holds room for its node's containers.
// It has the life cycle of any task: it counts towards the node's size while it
// is active, and drains by being taken out of that size and then out of use.

const (
	leaseLaunchTimeout = 30 * time.Second
	firstLeaseRetry    = 100 * time.Millisecond
	longestLeaseRetry  = time.Minute
	// Under demand, spare room waits for this many heartbeats: some schedulers place only then.
	spareHeartbeats = 3
)

// isKept reports whether a lease is, or is about to be, part of its node's size.
func isKept(lease *task) bool { return lease.Leave == nil && lease.State != Unreachable }

func isGranted(lease *task) bool { return lease.Leave == nil && isSure(lease) }

// isSure reports whether Mesos holds the lease, and has not been asked to end it.
func isSure(lease *task) bool {
	return lease.State == Starting || lease.State == Active || lease.State == Draining
}

func isReturning(lease *task) bool { return lease.State == Draining }

func isHeld(*task) bool { return true }

// nodeOf returns nil unless the task is a lease whose node is still there.
func (c *Core) nodeOf(t *task) *task {
	if t.Lease == nil {
		return nil
	}
	if node := c.tasks[t.Lease.Node]; node != nil && node.Launch != nil {
		return node
	}
	return nil
}

// sizeWith returns the node's profile plus those of its leases that pass a test.
func (t *task) sizeWith(counts func(lease *task) bool) yarn.Size {
	size := t.ownSize()
	for _, lease := range t.leases {
		if counts(lease) {
			size = size.Plus(lease.Lease.Size)
		}
	}
	return size
}

// ownSize is what the task itself holds for YARN.
func (t *task) ownSize() yarn.Size {
	if t.Lease != nil {
		return t.Lease.Size
	}
	return baseOf(t.Profile)
}

func (c *Core) advanceLease(lease *task) {
	node := c.nodeOf(lease)
	if node == nil {
		c.giveBack(lease)
	}
	switch lease.State {
	case Staging:
		if c.mesos.Connected && c.reached(lease, latest(lease.Since, c.reconciler.since).Add(leaseLaunchTimeout)) {
			c.giveBack(lease)
		}
	case Starting:
		c.fire(lease, listed)
	case Active:
		if node != nil {
			node.leaseFailures = retries{}
		}
	case Draining:
		// Otherwise its node releases it.
		if node == nil {
			c.fire(lease, released)
		}
	case Stopping:
		c.advanceStop(lease)
	case Gone:
		c.remove(lease)
	}
}

// giveBack marks a lease as returning, for good.
func (c *Core) giveBack(lease *task) { c.dismiss(lease, Leave{Cause: "given back"}) }

// loseLease takes note of a lease that ended unasked.
func (c *Core) loseLease(lease *task, outcome string) {
	if node := c.nodeOf(lease); node != nil && lease.Leave == nil {
		node.leaseFailures.note(c.now, firstLeaseRetry, longestLeaseRetry)
		c.record(Event{Kind: EventLease, Profile: node.Profile.Name, Nodes: []string{node.ID}, Text: "lost a lease on " + node.Launch.Host + ": " + outcome})
	}
	c.giveBack(lease)
}

// releaseLeases lets go of the node's returning leases that YARN neither uses nor could use.
func (c *Core) releaseLeases(t *task) {
	if len(t.leases) == 0 {
		return
	}
	w := &t.yarn
	if t.Leave != nil && !c.keepsSize(t) || w.known && w.node.Unhealthy() {
		for _, lease := range t.leases {
			c.giveBack(lease)
		}
	}
	if !w.inForce(c.targetSize(t)) {
		return
	}
	held := t.sizeWith(isSure)
	for _, lease := range t.leases {
		if rest := held.Minus(lease.Lease.Size); isReturning(lease) && rest.Holds(w.node.Used) {
			held = rest
			c.fire(lease, released)
		}
	}
}

// returnLeases gives back the leases that have lingered unused, and those whose term is over.
func (c *Core) returnLeases(rooms []*room) {
	linger := c.settings.Linger
	if len(c.demand.asks) > 0 {
		linger = max(linger, spareHeartbeats*c.survey.setup.Heartbeat())
	}
	task := c.largestTask()
	// Masters that cannot run a task never end, so terms spare the best room for one.
	var shelter *room
	for _, r := range rooms {
		if task.MemMB > 0 && (shelter == nil || r.size.Minus(r.masters).Fits(task) > shelter.size.Minus(shelter.masters).Fits(task)) {
			shelter = r
		}
	}
	for _, r := range rooms {
		if !r.leased {
			continue
		}
		c.returnSpare(r, linger)
		switch {
		case c.demand.pending.Count == 0: // a lease then goes back anyway when its container ends
		case r == shelter:
			c.returnExpired(r, r.masters.Plus(task))
		default:
			c.returnExpired(r, yarn.Size{})
		}
	}
}

func (c *Core) largestTask() (task yarn.Size) {
	for _, a := range c.demand.apps {
		task = task.AtLeast(a.task)
	}
	return task
}

func (c *Core) returnSpare(r *room, linger time.Duration) {
	free := r.free()
	for _, lease := range r.node.leases {
		if !isGranted(lease) || !free.Holds(lease.Lease.Size) {
			lease.spareSince = time.Time{}
			continue
		}
		free = free.Minus(lease.Lease.Size)
		if lease.spareSince.IsZero() {
			lease.spareSince = c.now
		}
		if c.now.Sub(lease.spareSince) >= linger {
			r.size = r.size.Minus(lease.Lease.Size)
			c.giveBack(lease)
		}
	}
}

// returnExpired gives Mesos's fair sharing its turn, but leaves the node at least keep.
func (c *Core) returnExpired(r *room, keep yarn.Size) {
	for _, lease := range slices.Backward(r.node.leases) {
		if rest := r.size.Minus(lease.Lease.Size); isGranted(lease) && !c.now.Before(lease.Lease.Expires) && rest.Holds(keep) {
			r.size = rest
			c.giveBack(lease)
		}
	}
}
