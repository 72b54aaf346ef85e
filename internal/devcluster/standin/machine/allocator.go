package machine

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	pb "github.com/mesos/mesos-go/api/v1/lib"

	"myriad/internal/resources"
)

// share is what a framework has been offered or uses under one role.
type share struct {
	scalars map[string]resources.Scalar
	// allocations breaks ties, so that equals take turns.
	allocations int
}

func addScalars(sum map[string]resources.Scalar, rs resources.Resources, sign resources.Scalar) {
	for _, r := range rs {
		sum[r.Name] += sign * r.Scalar
	}
}

func (f *framework) share(role string) *share {
	if f.shares[role] == nil {
		f.shares[role] = &share{scalars: map[string]resources.Scalar{}}
	}
	return f.shares[role]
}

// holding is resources of one agent that an offer, a task or an executor keeps from others.
type holding struct {
	framework *framework
	agent     *agent
	role      string
	held      resources.Resources
}

func (h *holding) hold(rs resources.Resources) {
	h.held = rs
	h.agent.taken = h.agent.taken.Plus(rs)
	addScalars(h.framework.share(h.role).scalars, rs, +1)
}

// free may be called again.
func (h *holding) free() {
	h.agent.taken = h.agent.taken.Minus(h.held)
	addScalars(h.framework.share(h.role).scalars, h.held, -1)
	h.held = nil
}

// allocate offers all that is free on the given agents, by dominant resource
// fairness: first between roles, then between the frameworks of a role.
func (m *Machine) allocate(agents ...*agent) {
	agents = slices.Clone(agents)
	rand.New(m.entropy).Shuffle(len(agents), func(i, j int) { agents[i], agents[j] = agents[j], agents[i] })
	var made []*offer
	for _, a := range agents {
		if !a.offerable() {
			continue
		}
		for _, c := range m.claimants() {
			if free := a.freeFor(c); c.framework.wants(a, c.role, free, m.now) {
				c.framework.share(c.role).allocations++
				made = append(made, m.addOffer(holding{c.framework, a, c.role, free}, false))
			}
		}
	}
	m.sendOffers(made)
	m.sendOffers(m.inverseOffers(agents))
}

type claimant struct {
	framework *framework
	role      string
}

// claimants returns who takes offers, the poorest first.
func (m *Machine) claimants() []claimant {
	var claimants []claimant
	byRole := map[string]*share{}
	for _, f := range m.frameworks {
		for _, role := range rolesOf(&f.info) {
			if f.stream != "" && !slices.Contains(f.suppressed, role) {
				claimants = append(claimants, claimant{f, role})
				byRole[role] = m.roleShare(role)
			}
		}
	}
	slices.SortFunc(claimants, func(a, b claimant) int {
		return cmp.Or(
			m.compareShares(byRole[a.role], byRole[b.role]), cmp.Compare(a.role, b.role),
			m.compareShares(a.framework.share(a.role), b.framework.share(b.role)),
			cmp.Compare(a.framework.id().Value, b.framework.id().Value),
		)
	})
	return claimants
}

func (m *Machine) roleShare(role string) *share {
	sum := &share{scalars: map[string]resources.Scalar{}}
	for _, f := range m.frameworks {
		sum.allocations += f.share(role).allocations
		for name, amount := range f.share(role).scalars {
			sum.scalars[name] += amount
		}
	}
	return sum
}

func (m *Machine) compareShares(a, b *share) int {
	return cmp.Or(cmp.Compare(m.dominant(a), m.dominant(b)), cmp.Compare(a.allocations, b.allocations))
}

func (m *Machine) dominant(s *share) float64 {
	var largest float64
	for name, amount := range s.scalars {
		if total := m.capacity[name]; total > 0 {
			largest = max(largest, float64(amount)/float64(total))
		}
	}
	return largest
}

// freeFor returns what the claimant may be offered, in Mesos's order: unreserved scalars last.
func (a *agent) freeFor(c claimant) resources.Resources {
	var first, last resources.Resources
	for _, r := range a.total.Minus(a.taken) {
		switch owner := r.Role(); {
		case r.Revocable && !c.framework.can(pb.FrameworkInfo_Capability_REVOCABLE_RESOURCES):
		case owner == "*" && r.Scalar > 0 && !r.Revocable:
			last = append(last, r)
		case owner == "*" || owner == c.role || strings.HasPrefix(c.role, owner+"/"):
			first = append(first, r)
		}
	}
	return append(first, last...)
}

func (f *framework) wants(a *agent, role string, free resources.Resources, now time.Time) bool {
	hidesGPUs := a.total.Scalar(resources.GPUs) > 0 && !f.can(pb.FrameworkInfo_Capability_GPU_RESOURCES)
	return len(free) > 0 && !hidesGPUs && f.isWorthOffering(role, free) && !f.isFiltered(filterKey{a, role}, free, now)
}

// isWorthOffering applies the framework's minimum for the role, or else the master's.
func (f *framework) isWorthOffering(role string, free resources.Resources) bool {
	free = free.Map(func(r resources.Resource) resources.Resource { r.Revocable = false; return r })
	own := f.info.OfferFilters[role].MinAllocatableResources
	if own == nil {
		return free.Scalar(resources.CPUs) >= resources.FromFloat(0.01) || free.Scalar(resources.Mem) >= resources.Units(32)
	}
	return len(own.Quantities) == 0 || slices.ContainsFunc(own.Quantities, func(q pb.OfferFilters_ResourceQuantities) bool {
		for name, least := range q.Quantities {
			if free.Scalar(name) < resources.FromFloat(least.Value) {
				return false
			}
		}
		return true
	})
}

// filterKey has no role for inverse offers.
type filterKey struct {
	agent *agent
	role  string
}

// filter hides an agent for as long as no more is free there than was refused.
type filter struct {
	refused resources.Resources
	until   time.Time
}

func (f *framework) isFiltered(key filterKey, free resources.Resources, now time.Time) bool {
	f.filters[key] = slices.DeleteFunc(f.filters[key], func(fl filter) bool { return !fl.until.After(now) })
	return slices.ContainsFunc(f.filters[key], func(fl filter) bool { return fl.refused.Contains(free) })
}

func (m *Machine) addFilter(h holding, refused resources.Resources, filters *pb.Filters) {
	const year = 365 * 24 * time.Hour
	asked := filters.GetRefuseSeconds()
	if asked == 0 {
		return
	}
	if !(asked > 0) {
		asked = pb.Default_Filters_RefuseSeconds
	}
	key, lasts := filterKey{h.agent, h.role}, max(seconds(min(asked, year.Seconds())), allocationInterval)
	h.framework.filters[key] = append(h.framework.filters[key], filter{refused, m.now.Add(lasts)})
}

func (f *framework) revive(roles []string) {
	f.suppressed = slices.DeleteFunc(slices.Clone(f.suppressed), func(role string) bool { return slices.Contains(roles, role) })
	maps.DeleteFunc(f.filters, func(key filterKey, _ []filter) bool { return key.role == "" || slices.Contains(roles, key.role) })
}
