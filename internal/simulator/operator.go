package simulator

import (
	"maps"
	"slices"
	"time"

	"myriad/internal/yarn"
	"myriad/scheduler/core"
)

// The operator leaves agents free for the autoscaler, and for the node that ends a run's work.
const spareAgents = 2

func (w *world) startOperator() {
	commands := []func(){w.flexUp, w.flexUp, w.flexDown, w.drain, w.cancelDrain}
	w.every(func() time.Duration { return w.between(100*time.Millisecond, 5*time.Second) }, func() bool {
		if !w.weather.calm {
			pick(w, commands...)()
		}
		return !w.weather.calm
	})
}

func (w *world) wantedInAll() (nodes int) {
	for _, count := range w.wanted {
		nodes += count
	}
	return nodes
}

// storedNodes returns those that pass a test, but for the autoscaler's, in a fixed order.
func (w *world) storedNodes(keep func(core.Task) bool) (nodes []core.Task) {
	for _, id := range slices.Sorted(maps.Keys(w.disk.tasks)) {
		if task := w.disk.tasks[id].Task; task.Lease == nil && task.Profile.Name != scaledProfile && keep(task) {
			nodes = append(nodes, task)
		}
	}
	return nodes
}

// command reports whether it was acknowledged. run returns by how many nodes it changes what is wanted.
func (w *world) command(name, profile string, run func(*core.Core) (change int, err error)) bool {
	p := w.scheduler
	if p.takeEffects(); p.dead {
		return false
	}
	change, err := run(p.core)
	if err != nil {
		change = 0
	}
	w.logf("%s %s: %+d, %v", name, profile, change, err)
	w.commanding = true
	p.takeEffects()
	w.commanding = false
	// One that got no answer may have been stored or not.
	if !p.dead || w.storedCount(profile) != w.wanted[profile] {
		w.wanted[profile] += change
	}
	w.checkWanted()
	if err == nil && !p.dead {
		w.Counts[name]++
	}
	return err == nil && !p.dead
}

func (w *world) flexUp() {
	if w.wantedInAll() < len(w.agents)-spareAgents {
		w.add(pick(w, flexedProfiles...).Name)
	}
}

func (w *world) add(profile string) bool {
	return w.command("flexups", profile, func(c *core.Core) (int, error) {
		flexed, err := c.FlexUp(w.now, core.Flex{Profile: profile, Instances: 1})
		return len(flexed.Nodes), err
	})
}

func (w *world) flexDown() {
	profile := pick(w, flexedProfiles...).Name
	w.command("flexdowns", profile, func(c *core.Core) (int, error) {
		flexed, err := c.FlexDown(w.now, core.Flex{Profile: profile, Instances: 1}, yarn.Surveyed{})
		return -len(flexed.Nodes), err
	})
}

func (w *world) drain() {
	node := pick(w, w.storedNodes(func(core.Task) bool { return true })...)
	wait := pick(w, core.Wait{}, core.Wait{}, core.Wait{}, core.Wait{Deadline: 3 * time.Second}, core.Wait{Force: true})
	w.command("drains", node.Profile.Name, func(c *core.Core) (change int, err error) {
		if w.disk.tasks[node.ID].Leave == nil {
			change = -1
		}
		_, err = c.Drain(w.now, node.ID, wait)
		return change, err
	})
}

func (w *world) cancelDrain() {
	node := pick(w, w.storedNodes(func(t core.Task) bool { return t.State == core.Draining })...)
	if node.ID != "" && w.wantedInAll() < len(w.agents)-spareAgents {
		w.command("cancelled drains", node.Profile.Name, func(c *core.Core) (int, error) {
			successors := w.storedNodes(func(t core.Task) bool { return t.Origin == node.Origin && t.Leave == nil })
			_, err := c.CancelDrain(w.now, node.ID)
			return 1 - len(successors), err
		})
	}
}
