package core

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"myriad/internal/yarn"
	"myriad/scheduler/autoscale"
)

// ViewChanges is what has changed for those who watch the cluster.
type ViewChanges struct {
	Cluster ClusterView
	// Nodes holds those that may have changed. One that is Gone comes once.
	Nodes []NodeView
	// Waits holds new reasons by NodeView.Wait. A nil one is no longer in use.
	Waits  map[int]*OfferWait
	Events []Event
}

// ClusterView is the state of the cluster as a whole.
type ClusterView struct {
	FrameworkID       string
	Mesos, YARN       Link
	OtherNodeManagers int
	Elastic           ElasticView
	// Bounds holds those in force, by autoscaled profile.
	Bounds map[string]autoscale.Bounds
}

// ElasticView is how the cluster follows YARN's demand.
type ElasticView struct {
	// InUse is false in a cluster of fixed nodes, which has only an Obstacle to show.
	InUse bool
	// Obstacle says why elastic profiles cannot be used, and Unanchored why there are no anchors.
	Obstacle, Unanchored string
	Anchored             bool
	Held, Obtainable     yarn.Size
	// Pending is what YARN's applications wait for, and Reason why.
	Pending Containers
	Reason  string
}

// Link is the contact with Mesos or with YARN.
type Link struct {
	Connected        bool
	Address, Problem string
}

// NodeView is a node, and why it is in its state. Nothing that it points to ever changes.
type NodeView struct {
	Task
	// Size is what YARN has in force or, until that is known, the profile.
	Size yarn.Size
	// Leases counts those that Mesos holds, and Returning those of them that are on their way back.
	Leases, Returning int
	Awaited           []AwaitedApp
	Reason            string
	// Wait, if not 0, names a reason that many pending nodes share, to go before their own.
	Wait int
}

func (c *Core) view(t *task) NodeView {
	view := NodeView{Task: t.Task, Size: t.ownSize(), Awaited: c.awaitedApps(t), Reason: c.reason(t)}
	for _, lease := range t.leases {
		if view.Leases++; lease.Leave != nil {
			view.Returning++
		}
	}
	if t.yarn.node.Running() && t.yarn.node.Size.Holds(yarn.Floor) && t.State != Gone {
		view.Size = t.yarn.node.Size
	}
	if t.queued != nil {
		view.Wait = t.queued.group.id
	}
	return view
}

func (c *Core) clusterView() ClusterView {
	view := ClusterView{FrameworkID: c.framework.ID, Mesos: c.mesos, YARN: c.survey.link, OtherNodeManagers: len(c.survey.others)}
	if view.Elastic.Obstacle = c.survey.elasticObstacle; c.scales() {
		view.Elastic = ElasticView{
			InUse: true, Obstacle: c.survey.elasticObstacle, Anchored: c.anchorsStand(),
			Held: c.taken, Obtainable: c.obtainable, Pending: c.demand.pending, Reason: c.demand.reason,
		}
	}
	if problem := c.anchorsProblem(); problem != "" {
		view.Elastic.Unanchored = problem + "; without them, " + yarn.WithoutAnchors
	}
	for _, s := range c.scalers {
		if view.Bounds == nil {
			view.Bounds = map[string]autoscale.Bounds{}
		}
		view.Bounds[s.Profile] = s.bounds
	}
	return view
}

// demandReason says what the pending containers wait for.
func (c *Core) demandReason(rooms []*room) string {
	d := &c.demand
	grantable, unmet := sum(d.asks).Count, sum(d.unmet).Count
	heldBack := "for a limit in YARN, or after leaving room unused"
	if c.obtainable == (yarn.Size{}) {
		heldBack = "for a limit in YARN, with no more room to be had from Mesos"
	}
	var parts []string
	for _, part := range []struct {
		count int
		why   string
	}{
		{unmet, c.unmetReason(rooms)},
		{grantable - unmet, "with room, for YARN to place them"},
		{d.pending.Count - grantable, heldBack},
	} {
		if part.count > 0 {
			parts = append(parts, fmt.Sprintf("%d waiting %s", part.count, part.why))
		}
	}
	return strings.Join(parts, "; ")
}

func (c *Core) unmetReason(rooms []*room) string {
	smallest := sum(c.demand.unmet).smallest()
	switch {
	case !c.belowCap().Holds(smallest):
		return "as YARN has all that elastic.maxCpu and elastic.maxMem allow"
	case slices.ContainsFunc(rooms, func(r *room) bool {
		return r.node != nil && ceilingOf(r.node.Profile).Beyond(r.node.sizeWith(isHeld)).Holds(smallest)
	}):
		return "for Mesos to offer room beside an elastic node"
	default:
		return "for more nodes, as none can grow by " + smallest.String()
	}
}

func (c *Core) reason(t *task) string {
	switch t.State {
	case Pending:
		return cmp.Or(c.hindrance(t.Profile), retryReason(t))
	case Staging, Starting:
		if t.overBudget {
			return c.startReason(t) + "; " + c.budgetReason()
		}
		return c.startReason(t)
	case Draining, Stopping:
		reason := t.Leave.Cause + "; " + c.drainReason(t)
		if t.State == Draining && !t.Leave.Deadline.IsZero() {
			reason += "; stops by " + t.Leave.Deadline.UTC().Format(time.RFC3339)
		}
		return reason
	case Unreachable:
		return c.unreachableReason(t)
	case Releasing:
		return t.Leave.Cause + "; " + releaseReason(t)
	case Gone:
		if t.outcome == "" || t.outcome == t.Leave.Cause || strings.HasPrefix(t.outcome, "TASK_KILLED") {
			return t.Leave.Cause
		}
		return t.Leave.Cause + "; " + t.outcome
	default:
		return ""
	}
}

func retryReason(t *task) string {
	switch {
	case t.Retry == nil:
		return ""
	case t.queued == nil:
		return fmt.Sprintf("backing off for %s after a failure %s", t.Retry.NotBefore.Sub(t.Since).Round(time.Second), t.Retry.Cause)
	default:
		return count(t.Retry.Failures, "failure") + " so far, the last " + t.Retry.Cause
	}
}

func (c *Core) startReason(t *task) string {
	node := t.yarn.node
	switch {
	case t.State == Staging:
		return "waiting for the agent to start the executor"
	case t.YARNNodeID == "":
		return "waiting for the NodeManager to come up"
	case t.hung:
		return "the NodeManager does not answer its executor"
	case !c.survey.link.Connected:
		return "waiting for the ResourceManager: " + c.survey.link.Problem
	case node.State == "" || node.State == "NEW":
		return "waiting for the NodeManager to register with the ResourceManager"
	default:
		return strings.TrimSuffix("YARN lists it as "+node.State+": "+node.HealthReport, ": ")
	}
}
