package core

import (
	"maps"
	"slices"
	"time"

	"myriad/internal/resources"
	"myriad/internal/yarn"
	"myriad/profiles"
	"myriad/scheduler/placement"
)

// An agent that is left out of this many rounds of offers has nothing for us.
const silentRounds = 3

// agent is what the latest offer showed free there.
type agent struct {
	free, revocable resources.Amount
	offeredAt       time.Time
	// suits has the autoscaled profiles whose nodes it could take, room aside.
	suits []*scaler
}

func baseOf(p profiles.Profile) yarn.Size { return yarn.Size{MemMB: p.MemMB, VCores: p.VCores} }

func ceilingOf(p profiles.Profile) yarn.Size {
	return yarn.Size{MemMB: max(p.MemMB, p.MaxMemMB), VCores: max(p.VCores, p.MaxVCores)}
}

func (a *agent) add(pool *placement.Pool) {
	a.free, a.revocable = a.free.Plus(pool.Amount(placement.Tier{})), a.revocable.Plus(pool.Amount(placement.Tier{Revocable: true}))
}

func (a *agent) freeFor(p profiles.Profile) resources.Amount {
	if p.Revocable {
		return a.revocable
	}
	return a.free
}

func (c *Core) noteSupply(o *placement.Agent) {
	if !c.scales() {
		return
	}
	a := &agent{offeredAt: c.now}
	a.add(&o.Pool)
	for _, s := range c.scalers {
		if s.constraints.Admit(&o.Site) && s.constraints.Reach(&o.Site, c.region) && !c.nearMaintenance(o.Maintenance) && o.Pool.Holds(&s.extras) {
			a.suits = append(a.suits, s)
		}
	}
	c.agents[o.AgentID] = a
}

// noteFreed assumes that what a task gave back can be had again, until offers say otherwise.
func (c *Core) noteFreed(launch *Launch) {
	if !c.scales() {
		return
	}
	a := c.agents[launch.AgentID]
	if a == nil {
		a = &agent{offeredAt: c.now}
		c.agents[launch.AgentID] = a
	}
	a.add(new(placement.NewPool(launch.Resources.Plus(launch.Executor.Resources))))
}

func (c *Core) forgetSilentAgents() {
	if since := c.offers.seekingSince; !since.IsZero() {
		maps.DeleteFunc(c.agents, func(_ string, a *agent) bool {
			return c.now.Sub(latest(a.offeredAt, since)) > silentRounds*c.offers.seekPause()
		})
	}
}

// growth returns what the node could still lease. Memory without a cpu beside it counts for nothing.
func (c *Core) growth(t *task, smallest yarn.Size) yarn.Size {
	if a := c.agents[t.Launch.AgentID]; a != nil {
		if growth := c.mayGrow(t, a.freeFor(t.Profile)); growth.Holds(smallest) {
			return growth
		}
	}
	return yarn.Size{}
}

// measureReach finds how large each node could be, and what Mesos could still give in all.
func (c *Core) measureReach() {
	smallest := c.demand.pending.smallest()
	var obtainable yarn.Size
	for _, t := range c.launched {
		t.reach = yarn.Size{}
		if c.takesWork(t) || t.coming() {
			growth := c.growth(t, smallest)
			t.reach, obtainable = t.sizeWith(isHeld).Plus(growth), obtainable.Plus(growth)
		}
	}
	claimed := map[string]bool{}
	for _, s := range c.scalers {
		if s.DryRun || c.hindrance(s.profile) != "" {
			continue
		}
		slots := s.bounds.Max - c.launchedStaying(s.Profile)
		for _, v := range c.vacancies(s) {
			if slots > 0 && !claimed[v.agentID] && v.reach.Holds(smallest) {
				slots, claimed[v.agentID], obtainable = slots-1, true, obtainable.Plus(v.reach)
			}
		}
	}
	c.obtainable = obtainable.AtMost(c.belowCap())
}

// coming reports whether the node is on its way into YARN.
func (t *task) coming() bool {
	return t.Leave == nil && (t.State == Staging || t.State == Starting && !t.yarn.node.Unhealthy() && !t.hung && (!t.Served || !t.yarn.known))
}

func (c *Core) launchedStaying(profile string) (nodes int) {
	for range c.sitesOf(profile) {
		nodes++
	}
	return nodes
}

// vacancy is an agent that could take a node, and how large that could get.
type vacancy struct {
	agentID string
	reach   yarn.Size
}

func (c *Core) vacancies(s *scaler) []vacancy {
	var vacancies []vacancy
	own, cost := baseOf(s.profile), s.profile.Cost(c.settings.Overhead).Total()
	for _, id := range slices.Sorted(maps.Keys(c.agents)) {
		if a := c.agents[id]; len(c.onAgent[id]) == 0 && slices.Contains(a.suits, s) && a.freeFor(s.profile).Holds(cost) && c.belowCap().Holds(own) {
			vacancies = append(vacancies, vacancy{id, own.Plus(sizeOf(a.freeFor(s.profile).Minus(cost))).AtMost(ceilingOf(s.profile)).AtMost(c.belowCap())})
		}
	}
	return vacancies
}
