// Package core makes every decision of the scheduler. It does no I/O, reads no
// clock and starts no goroutine.
//
// The caller passes in events and commands, each with the time, and then takes
// the Effects. It carries those out before it answers a command. If they cannot
// be stored, it drops the Core and builds one from the store.
//
// Events only record facts. What follows from a task's facts is decided in one
// place, advance, so a lost message or a restart needs no path of its own.
package core

import (
	"cmp"
	"io"
	"math/rand/v2"
	"slices"
	"time"

	"myriad/executor/nmtask"
	"myriad/internal/mesos"
	"myriad/internal/yarn"
	"myriad/profiles"
	"myriad/scheduler/autoscale"
	"myriad/scheduler/placement"
)

// Settings is the part of the configuration that decisions depend on.
type Settings struct {
	FrameworkName, Role, Principal string
	Profiles                       []profiles.Profile
	Overhead                       profiles.Overhead
	NMInstances                    map[string]int
	Rebalancer                     bool
	LaunchTimeout                  time.Duration
	Healing                        Healing
	// Shared means that standbys share the store, which is then ZooKeeper.
	Shared bool

	Linger, Term time.Duration
	// Cap bounds the sum of all nodes' profiles and leases.
	Cap             yarn.Size
	Anchors         bool
	MaintenanceLead time.Duration
	Autoscale       []autoscale.Policy

	ExecutorURI, User string
	// Ports is by Hadoop property. Those of nmtask.PortProperties are drawn if it lacks them.
	Ports map[string]placement.Port
	// NodeManager holds what all NodeManagers' tasks have in common.
	NodeManager nmtask.Config
}

// Core is the state of one framework. It is not safe for concurrent use.
type Core struct {
	settings  Settings
	random    io.Reader
	dice      *rand.Rand
	now       time.Time
	framework Framework

	// tasks holds nodes and leases. launched and onAgent hold only nodes.
	tasks               map[string]*task
	launched            []*task
	onAgent             map[string][]*task
	nodes, elasticNodes int
	// holders has the nodes with a reservation, by its ID, and releasing counts those in that state.
	holders   map[string]*task
	releasing int
	// menders has the nodes that take a place in the healing budget, by origin.
	menders map[string]*task
	// lastRPCPort is by agent.
	lastRPCPort map[string]uint64
	// taken is what Mesos holds for YARN's containers.
	taken yarn.Size
	// wanted counts, by profile, the nodes that are not leaving.
	wanted map[string]int
	// staying counts, by size, the active nodes that are not leaving.
	staying map[yarn.Size]int
	serial  uint64
	timers  timers

	queue      queue
	offers     offerFlow
	reconciler reconciler
	survey     survey
	mesos      Link
	// region is the master's.
	region string

	demand demand
	// rooms is by YARN's ID, and agents by that of Mesos.
	rooms      map[string]*room
	agents     map[string]*agent
	obtainable yarn.Size
	anchors    anchors
	scalers    []*scaler
	// elasticHindrance says why no elastic node may be launched now.
	elasticHindrance string
	teardownSince    time.Time
	teardownSent     bool

	touched, changed []*task
	out              Effects
}

// task is a record, and what is known of it only since the start.
type task struct {
	Task
	touched, changed, unsaved bool
	// These are 1 while the task counts in Core.taken, Core.staying and Core.releasing.
	takes, stays, frees int
	timer               timer
	// outcome says how a task that is gone ended.
	outcome string

	// hung means that the NodeManager does not answer its executor.
	hung, overBudget bool

	queued          *queued
	yarn            nodeWatch
	work            workWatch
	kills, releases retries
	// undoRefusal says why the latest try to undo the reservation failed.
	undoRefusal string
	// surveyed is the node as the latest survey found it, and busyAt when it last had a container.
	surveyed    yarn.Node
	busyAt      time.Time
	maintenance *mesos.InverseOffer

	// leases is oldest first, and reach the size that they could bring the node to.
	leases        []*task
	reach         yarn.Size
	leaseFailures retries
	// spareSince is when a lease's room was last needed.
	spareSince time.Time
}

// New returns a Core that continues from what was stored. IDs and ports are drawn from random.
func New(settings Settings, stored Stored, random io.Reader, now time.Time) *Core {
	var seed [32]byte
	if _, err := io.ReadFull(random, seed[:]); err != nil {
		panic(err)
	}
	c := &Core{
		settings: settings, random: random, dice: rand.New(rand.NewChaCha8(seed)), now: now, framework: stored.Framework,
		tasks: map[string]*task{}, onAgent: map[string][]*task{}, wanted: map[string]int{}, staying: map[yarn.Size]int{},
		queue: newQueue(), offers: offerFlow{tried: map[string]bool{}}, survey: newSurvey(),
		reconciler: reconciler{unanswered: map[string]string{}}, holders: map[string]*task{}, menders: map[string]*task{}, lastRPCPort: map[string]uint64{},
		mesos:  Link{Problem: "not subscribed yet"},
		agents: map[string]*agent{}, anchors: newAnchors(settings.FrameworkName), scalers: newScalers(settings, now),
	}
	// A lease needs its node to be there.
	for _, record := range slices.SortedFunc(slices.Values(stored.Tasks), func(a, b Task) int {
		return cmp.Or(placement.TrueFirst(a.Lease == nil, b.Lease == nil), a.Compare(&b))
	}) {
		c.serial = max(c.serial, record.Serial)
		t := c.add(record)
		// A resize may have been under way when the process ended.
		if t.Leave != nil || t.Profile.Elastic() && t.YARNNodeID != "" {
			t.yarn.doubt()
		}
		t.work.needed = c.scales()
	}
	c.seed()
	// A store that takes no writes has to show that before a SUBSCRIBE leaves a framework behind.
	c.saveFramework()
	return c
}

func (c *Core) add(record Task) *task {
	t := &task{Task: record, busyAt: c.now}
	c.tasks[t.ID] = t
	c.touch(t)
	defer c.recount(t)
	if t.Lease != nil {
		if node := c.nodeOf(t); node != nil {
			node.leases = append(node.leases, t)
		}
		return t
	}
	// A pending node whose profile has left the configuration keeps the size that it had.
	if profile, err := profiles.Find(c.settings.Profiles, t.Profile.Name); err == nil && t.State == Pending {
		t.Profile = profile
	}
	if c.nodes++; t.Profile.Elastic() {
		c.elasticNodes++
	}
	if t.Leave == nil {
		c.wanted[t.Profile.Name]++
	}
	if t.Launch != nil {
		c.addLaunched(t)
	}
	if t.Reservation != nil {
		c.holders[t.Reservation.ID] = t
	}
	c.survey.index(t)
	return t
}

func (c *Core) addLaunched(t *task) {
	c.launched = append(c.launched, t)
	c.onAgent[t.Launch.AgentID] = append(c.onAgent[t.Launch.AgentID], t)
}

// scales reports whether anything follows YARN's demand.
func (c *Core) scales() bool { return c.elasticNodes > 0 || len(c.scalers) > 0 }

// sorted returns the tasks that pass a test, oldest first.
func (c *Core) sorted(keep func(*task) bool) []*task {
	var tasks []*task
	for _, t := range c.tasks {
		if t.State != Gone && keep(t) {
			tasks = append(tasks, t)
		}
	}
	slices.SortFunc(tasks, func(a, b *task) int { return a.Compare(&b.Task) })
	return tasks
}

func isLaunched(t *task) bool { return t.Launch != nil }

// touch has the task advanced, and its view renewed, before the next Effects.
func (c *Core) touch(t *task) {
	if !t.touched {
		t.touched, c.touched = true, append(c.touched, t)
	}
	if !t.changed {
		t.changed, c.changed = true, append(c.changed, t)
	}
}

// save has the task's record stored with the next Effects.
func (c *Core) save(t *task) {
	t.unsaved = true
	c.touch(t)
	c.recount(t)
	if node := c.nodeOf(t); node != nil {
		c.touch(node)
	}
}

// recount keeps the cluster's counts in step with the task's record.
func (c *Core) recount(t *task) {
	// What is unreachable may stay so for weeks, and must not keep its replacement under the cap.
	takes := one(t.Launch != nil && t.State != Gone && t.State != Unreachable)
	stays := one(t.Lease == nil && t.State == Active && t.Leave == nil)
	frees := one(t.State == Releasing)
	c.taken = c.taken.Plus(t.ownSize().Times(takes - t.takes))
	if stays != t.stays {
		c.staying[t.baseSize()] += stays - t.stays
	}
	c.releasing += frees - t.frees
	t.takes, t.stays, t.frees = takes, stays, frees
	if t.mends() {
		c.menders[t.Origin] = t
	} else if c.menders[t.Origin] == t {
		delete(c.menders, t.Origin)
	}
}

func one(counts bool) int {
	if counts {
		return 1
	}
	return 0
}

// Stored returns what the store holds, if no event has come since the last Effects.
func (c *Core) Stored() Stored {
	stored := Stored{Framework: c.framework, Tasks: make([]Task, 0, len(c.tasks))}
	for _, t := range c.tasks {
		stored.Tasks = append(stored.Tasks, t.Task)
	}
	return stored
}

func (c *Core) saveFramework() { c.out.Store.Framework = new(c.framework) }

// call drops what cannot be sent: a new subscription makes up for it.
func (c *Core) call(call mesos.Call) {
	if c.mesos.Connected {
		c.out.Mesos = append(c.out.Mesos, call)
	}
}

// wakeAt asks for Effects to be called again no later than when.
func (c *Core) wakeAt(when time.Time) {
	if c.out.Wake.IsZero() || when.Before(c.out.Wake) {
		c.out.Wake = when
	}
}

// due reports whether the time has come, and asks for a wake-up if not.
func (c *Core) due(when time.Time) bool {
	if c.now.Before(when) {
		c.wakeAt(when)
		return false
	}
	return true
}

// Effects decides what follows from the events so far and from the time.
func (c *Core) Effects(now time.Time) Effects {
	c.now = now
	if !c.framework.TearingDown || len(c.holders) > 0 {
		c.advanceCluster()
	}
	if c.framework.TearingDown {
		if c.limitTeardown(); len(c.holders) == 0 {
			c.advanceTeardown()
		}
	}
	c.collectChanges()
	effects := c.out
	c.out = Effects{}
	return effects
}

func (c *Core) advanceCluster() {
	for t := range c.timers.expired(c.now) {
		c.touch(t)
	}
	c.rebalance()
	c.autoscaleToBounds()
	c.advanceAnchors()
	c.noteHindrance()
	c.advanceTouched()
	c.answerOffers()
	c.advanceTouched()
	c.advanceOffers()
	c.advanceReconciliation()
	c.advanceSurvey()
	if next, found := c.timers.next(); found {
		c.wakeAt(next)
	}
}

func (c *Core) advanceTouched() {
	for len(c.touched) > 0 {
		t := c.touched[0]
		t.touched, c.touched = false, c.touched[1:]
		c.timers.clear(t)
		c.advance(t)
	}
}

func (c *Core) collectChanges() {
	for _, t := range c.changed {
		switch {
		case t.State == Gone:
			c.out.Store.Delete = append(c.out.Store.Delete, t.ID)
		case t.unsaved:
			c.out.Store.Put = append(c.out.Store.Put, t.Task)
		}
		t.changed, t.unsaved = false, false
		if t.Lease == nil {
			c.out.View.Nodes = append(c.out.View.Nodes, c.view(t))
		}
	}
	c.changed = nil
	c.out.View.Cluster = c.clusterView()
	c.out.View.Waits = c.changedWaits()
}
