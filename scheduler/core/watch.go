package core

import (
	"cmp"
	"time"

	"myriad/internal/yarn"
)

const (
	// Readings follow each other quickly after a change, and ever more slowly while nothing moves.
	shortestLookPause = 5 * time.Millisecond
	longestLookPause  = time.Second
	// A ResourceManager that is starting takes a resize and drops it.
	resizeRepeat = 2 * time.Second
	// A resize whose sender has given up on it, or died, may still take effect for about this long.
	lateResizeLimit = 2 * time.Second
	// YARN kills what a node runs beyond its size 24 days after that size last changed.
	overfullRenewal = 24 * time.Hour
)

// nodeWatch keeps one node at the size that it should have in YARN. A node has
// one request in flight at most, so its readings and resizes keep their order.
type nodeWatch struct {
	// node is the latest reading, if known.
	node  yarn.Node
	known bool
	// unusableSince is zero unless every reading since then has shown it other than RUNNING.
	unusableSince time.Time
	// These are the latest counts from any source, for choosing among nodes.
	containers, masters int

	busy bool
	// lookedAt is when the latest request left, and readAt when the one did that brought the reading.
	lookedAt, readAt time.Time
	changedAt        time.Time

	// sent is the size that was sent last, until it is seen in force.
	sent   *yarn.Size
	sentAt time.Time
	// resizedAt is when one was last sent that differed from the size in force.
	resizedAt time.Time
	// doubted means that a resize of unknown outcome may still take effect.
	doubted bool
	// Only a reading from after calmAt shows that none has.
	calmAt time.Time
	// refusal says why the latest resize was not taken.
	refusal string
}

// forget drops a reading that can no longer be trusted.
func (w *nodeWatch) forget() { w.node, w.known, w.unusableSince = yarn.Node{}, false, time.Time{} }

func (w *nodeWatch) doubt() { w.doubted, w.sent = true, nil }

// inForce reports whether YARN is known to schedule by this size.
func (w *nodeWatch) inForce(size yarn.Size) bool { return w.shows(size) && !w.readAt.Before(w.calmAt) }

func (w *nodeWatch) shows(size yarn.Size) bool {
	return w.node.Registered() && w.node.Measured && w.node.Size == size && w.sent == nil && !w.doubted
}

// learnName takes the node's ID in YARN from the NodeManager itself. Mesos and
// YARN may well have different names for its host.
func (c *Core) learnName(t *task, nodeID string) {
	if nodeID == "" || t.YARNNodeID != "" {
		return
	}
	t.YARNNodeID, t.yarn.changedAt = nodeID, c.now
	c.survey.index(t)
	c.save(t)
}

// watchNode reads or resizes the node if there is a reason to.
func (c *Core) watchNode(t *task) {
	w := &t.yarn
	if t.YARNNodeID == "" || w.busy || !c.survey.link.Connected || t.State == Unreachable || t.State == Gone {
		return
	}
	target := c.targetSize(t)
	look := yarn.Look{For: t.ID, NodeID: t.YARNNodeID}
	resize := func(size yarn.Size) {
		if w.refusal = ""; size != w.node.Size {
			w.resizedAt = c.now
		}
		if w.doubted {
			w.calmAt = c.now.Add(lateResizeLimit)
		}
		look.Resize, w.sent = &size, &size
		w.sentAt, w.changedAt, w.doubted = c.now, c.now, false
	}
	switch {
	case w.mustResize(target, c.now):
		resize(target)
	case (t.Leave != nil || len(t.leases) > 0) && w.overfull(target) && c.reached(t, w.resizedAt.Add(overfullRenewal)):
		resize(nudged(target, w.node.Used))
	case !w.known:
	case t.State == Active && w.inForce(target), w.shows(target) && !c.reached(t, w.calmAt):
		return
	case !c.reached(t, w.lookedAt.Add(min(max(w.lookedAt.Sub(w.changedAt)/8, shortestLookPause), longestLookPause))):
		return
	}
	w.busy, w.lookedAt = true, c.now
	c.out.YARN = append(c.out.YARN, look)
}

func (w *nodeWatch) overfull(size yarn.Size) bool { return w.inForce(size) && !size.Holds(w.node.Used) }

// nudged returns another size that Mesos holds too, and that has no room either.
func nudged(size, used yarn.Size) yarn.Size {
	if used.MemMB > size.MemMB {
		return size.Plus(yarn.Size{MemMB: 1})
	}
	return size.Minus(yarn.Size{MemMB: 1})
}

func (w *nodeWatch) mustResize(target yarn.Size, now time.Time) bool {
	if w.sent != nil {
		return w.node.Registered() && now.Sub(w.sentAt) > resizeRepeat
	}
	return w.node.Registered() && (w.doubted || w.node.Measured && w.node.Size != target)
}

// YARN records an answer from the ResourceManager.
func (c *Core) YARN(now time.Time, answer yarn.Answer) {
	c.now = now
	switch answer := answer.(type) {
	case yarn.Seen:
		c.handleSeen(answer)
	case yarn.Surveyed:
		c.handleSurveyed(answer)
	case yarn.Tracked:
		c.handleTracked(answer)
	}
}

func (c *Core) handleSeen(seen yarn.Seen) {
	if a := c.anchors.named(seen.For); a != nil {
		c.handleAnchorSeen(a, seen)
		return
	}
	t := c.tasks[seen.For]
	if t == nil || !t.yarn.busy {
		return
	}
	w := &t.yarn
	w.busy = false
	c.touch(t)
	if seen.Problem != "" {
		w.forget()
		if w.sent != nil {
			w.doubt()
		}
		c.loseYARN(seen.Problem)
		return
	}
	w.refusal = cmp.Or(seen.Refusal, w.refusal)
	if seen.Node.Running() && !seen.Node.Measured && w.node.Running() {
		w.node.Measured = false
		return
	}
	w.node, w.known, w.containers, w.readAt = seen.Node, true, seen.Node.Containers, w.lookedAt
	if w.unusableSince = cmp.Or(w.unusableSince, c.now); w.node.Running() {
		w.unusableSince = time.Time{}
	}
	if w.sent != nil && w.node.Measured && w.node.Size == *w.sent {
		w.sent = nil
	}
}
