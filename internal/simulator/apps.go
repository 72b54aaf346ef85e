package simulator

import (
	"fmt"
	"slices"
	"time"

	"myriad/internal/yarn"
)

// So many applications may have a master at a time.
const activeApps = 2

var containerSize = yarn.Size{MemMB: 1024, VCores: 1}

// app is a master and some tasks. What a task leaves on its node is needed until the application ends.
type app struct {
	id         string
	master     *container
	containers []*container
	// waiting counts the tasks that have no container and have not ended.
	waiting  int
	finished bool
}

type container struct {
	app     *app
	nm      *nodeManager
	size    yarn.Size
	started bool
}

func (w *world) startUsers() {
	w.every(func() time.Duration { return w.between(time.Second, 10*time.Second) }, func() bool {
		if !w.weather.calm && len(w.rm.apps) <= activeApps {
			w.rm.submitted++
			w.rm.apps = append(w.rm.apps, &app{id: fmt.Sprint("application_", w.rm.submitted), waiting: 1 + w.dice.IntN(8)})
			w.note("applications")
			w.schedule()
		}
		return !w.weather.calm
	})
}

func (a *app) ask() yarn.Ask {
	if a.master == nil {
		return yarn.Ask{Size: containerSize, Count: 1}
	}
	return yarn.Ask{Size: containerSize, Count: a.waiting}
}

func (a *app) read(inactive bool) yarn.App {
	reading := yarn.App{
		ID: a.id, User: "etl", Queue: "default", Inactive: inactive,
		Containers: len(a.containers), Allocated: containerSize.Times(len(a.containers)),
	}
	if ask := a.ask(); ask.Count > 0 {
		reading.Asks = []yarn.Ask{ask}
	}
	if a.master != nil {
		reading.MasterNode = a.master.nm.id
	}
	return reading
}

// schedule uses every bit of room at once, as YARN is free to.
func (w *world) schedule() {
	for _, a := range w.rm.apps[:min(len(w.rm.apps), activeApps)] {
		for _, n := range w.rm.nodes {
			usable := n.running() && n.nm != nil && !n.nm.stopping && !w.rm.down && w.now.Sub(n.beatAt) <= 2*time.Second
			for usable && a.ask().Count > 0 && n.size.Minus(n.nm.used(false)).Holds(containerSize) {
				w.place(a, n.nm)
			}
		}
	}
}

func (w *world) place(a *app, nm *nodeManager) {
	c := &container{app: a, nm: nm, size: containerSize}
	a.containers, nm.containers = append(a.containers, c), append(nm.containers, c)
	if a.master == nil {
		a.master = c
	} else {
		a.waiting--
	}
	w.note("containers")
	w.logf("%s gets a container on %s", a.id, nm.id)
	// Its master has to hear of it first.
	w.after(w.between(time.Millisecond, 300*time.Millisecond), func() {
		if !slices.Contains(nm.containers, c) {
			return
		}
		if c.started = true; !slices.Contains(nm.apps, a) {
			nm.apps = append(nm.apps, a)
		}
		if c != a.master {
			w.after(w.between(100*time.Millisecond, 5*time.Second), func() { w.finish(c) })
		}
	})
}

func (w *world) finish(c *container) {
	a := c.app
	if c.remove(); a.waiting == 0 && len(a.containers) == 1 && a.master != nil {
		a.master.remove()
		a.finished, w.rm.apps = true, slices.DeleteFunc(w.rm.apps, func(other *app) bool { return other == a })
		w.logf("%s has finished", a.id)
	}
	w.schedule()
}

func (c *container) remove() {
	same := func(other *container) bool { return other == c }
	c.app.containers, c.nm.containers = slices.DeleteFunc(c.app.containers, same), slices.DeleteFunc(c.nm.containers, same)
}

// loseContainers has them asked for again. A new master always has one more task to run.
func (nm *nodeManager) loseContainers() {
	for _, c := range slices.Clone(nm.containers) {
		c.remove()
		if c.app.waiting++; c == c.app.master {
			c.app.master = nil
		}
	}
}

func (nm *nodeManager) loseWork() {
	nm.loseContainers()
	nm.apps = nil
}
