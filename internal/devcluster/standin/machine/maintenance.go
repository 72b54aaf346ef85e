package machine

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	pb "github.com/mesos/mesos-go/api/v1/lib"
	"github.com/mesos/mesos-go/api/v1/lib/maintenance"
)

// machineKey is a MachineID. An agent is on a machine only if both parts match.
type machineKey struct{ hostname, ip string }

func keyOf(id pb.MachineID) machineKey {
	return machineKey{strings.ToLower(id.GetHostname()), id.GetIP()}
}

func (k machineKey) String() string { return fmt.Sprintf("%s (%s)", k.hostname, k.ip) }

func (a *agent) machine() machineKey { return machineKey{strings.ToLower(a.config.Hostname), IP} }

// unavailability is nil for a machine that is not in the schedule.
func (m *Machine) unavailability(key machineKey) *pb.Unavailability {
	for _, window := range m.schedule.Windows {
		if slices.ContainsFunc(window.MachineIDs, func(id pb.MachineID) bool { return keyOf(id) == key }) {
			return &window.Unavailability
		}
	}
	return nil
}

// updateSchedule renews the offers of every agent in the old schedule or the new.
func (m *Machine) updateSchedule(schedule maintenance.Schedule) Reply {
	if fault := m.checkSchedule(schedule); fault != "" {
		return badRequest("%s", fault)
	}
	unscheduled := func(a *agent) bool { return a.removed || m.unavailability(a.machine()) == nil }
	before := slices.DeleteFunc(slices.Clone(m.agents), unscheduled)
	m.schedule = schedule
	touched := slices.DeleteFunc(slices.Clone(m.agents), func(a *agent) bool { return unscheduled(a) && !slices.Contains(before, a) })
	for _, a := range touched {
		m.rescindAll(a)
		for _, f := range m.frameworks {
			delete(f.filters, filterKey{agent: a})
		}
	}
	m.allocate(touched...)
	return replyOK
}

func (m *Machine) checkSchedule(schedule maintenance.Schedule) string {
	var machines []pb.MachineID
	leftOut := maps.Clone(m.down)
	for _, window := range schedule.Windows {
		machines = append(machines, window.MachineIDs...)
		if fault := cmp.Or(checkMachines(window.MachineIDs), checkMachines(machines),
			checkDuration(window.Unavailability.Duration, "unavailability.duration")); fault != "" {
			return fault
		}
	}
	for _, id := range machines {
		delete(leftOut, keyOf(id))
	}
	return faultIf(len(leftOut) > 0, "A machine that is down cannot leave the schedule; send STOP_MAINTENANCE")
}

func checkMachines(ids []pb.MachineID) string {
	seen := map[machineKey]bool{}
	return cmp.Or(faultIf(len(ids) == 0, "The list of machines is empty"), firstFault(ids, func(id pb.MachineID) string {
		key := keyOf(id)
		defer func() { seen[key] = true }()
		address, err := netip.ParseAddr(key.ip)
		return cmp.Or(
			faultIf(key == machineKey{}, "A machine needs a 'hostname' or an 'ip'"),
			faultIf(key.ip != "" && (err != nil || !address.Is4()), "'%s' is not an IPv4 address", key.ip),
			faultIf(seen[key], "Machine %s is listed twice", key),
		)
	}))
}

// checkTransition admits scheduled machines that are all down, or all up.
func (m *Machine) checkTransition(ids []pb.MachineID, down bool) string {
	return cmp.Or(checkMachines(ids), firstFault(ids, func(id pb.MachineID) string {
		key := keyOf(id)
		return cmp.Or(
			faultIf(m.unavailability(key) == nil, "Machine %s is not in the maintenance schedule", key),
			faultIf(m.down[key] && !down, "Machine %s is down already", key),
			faultIf(!m.down[key] && down, "Machine %s is not down", key),
		)
	}))
}

func (m *Machine) startMaintenance(ids []pb.MachineID) Reply {
	if fault := m.checkTransition(ids, false); fault != "" {
		return badRequest("%s", fault)
	}
	for _, id := range ids {
		m.down[keyOf(id)] = true
	}
	for _, a := range m.agents {
		if !a.removed && m.down[a.machine()] {
			m.removeAgent(a, pb.TASK_LOST, pb.REASON_AGENT_REMOVED, fmt.Sprintf("Agent %s removed: Operator initiated 'Machine DOWN'", a.config.Hostname))
		}
	}
	return replyOK
}

// stopMaintenance lets agents of those machines register again. It starts none.
func (m *Machine) stopMaintenance(ids []pb.MachineID) Reply {
	if fault := m.checkTransition(ids, true); fault != "" {
		return badRequest("%s", fault)
	}
	up := map[machineKey]bool{}
	for _, id := range ids {
		up[keyOf(id)] = true
		delete(m.down, keyOf(id))
	}
	var rest maintenance.Schedule
	for _, window := range m.schedule.Windows {
		window.MachineIDs = slices.DeleteFunc(slices.Clone(window.MachineIDs), func(id pb.MachineID) bool { return up[keyOf(id)] })
		if len(window.MachineIDs) > 0 {
			rest.Windows = append(rest.Windows, window)
		}
	}
	m.schedule = rest
	return replyOK
}

// inverseOffers asks each framework that has or is offered anything on a scheduled agent to leave it.
func (m *Machine) inverseOffers(agents []*agent) []*offer {
	var made []*offer
	for _, a := range agents {
		if !a.offerable() || m.unavailability(a.machine()) == nil {
			continue
		}
		holdings := append(m.inUse(), holdingsOf(a.offers)...)
		for _, f := range m.frameworks {
			present := slices.ContainsFunc(holdings, func(h holding) bool { return h.framework == f && h.agent == a && len(h.held) > 0 })
			asked := slices.ContainsFunc(a.offers, func(o *offer) bool { return o.framework == f && o.inverse })
			if present && !asked && f.stream != "" && !f.isFiltered(filterKey{agent: a}, nil, m.now) {
				made = append(made, m.addOffer(holding{framework: f, agent: a}, true))
			}
		}
	}
	return made
}
