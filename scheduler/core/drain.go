package core

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"myriad/executor/nmtask"
	"myriad/internal/mesos"
	"myriad/internal/yarn"
)

const (
	firstWorkAsk   = 250 * time.Millisecond
	longestWorkAsk = time.Second
	// A NodeManager that has answered nobody for this long serves nobody's work.
	silenceLimit = 2 * time.Minute
	nameWait     = 10 * time.Second
	appsNamed    = 5
)

// workWatch holds what the executor says of the work on its node. YARN knows
// the containers, but only the NodeManager knows of shuffle output and logs.
type workWatch struct {
	report *nmtask.Report
	asks   retries
	// silentSince is when the NodeManager stopped answering its executor.
	silentSince time.Time
	// needed means that no node that stays can run the containers of this one's applications.
	needed bool
}

// hosts reports whether the node holds anything of the application.
func (w *workWatch) hosts(appID string) bool {
	return w.report == nil || slices.ContainsFunc(w.report.Apps, func(app nmtask.App) bool { return app.ID == appID })
}

func (c *Core) askForWork(t *task) {
	if c.mesos.Connected && c.attempt(t, &t.work.asks, firstWorkAsk, longestWorkAsk) {
		c.call(workRequest(t))
	}
}

func workRequest(t *task) mesos.Message {
	return mesos.Message{AgentID: t.Launch.AgentID, ExecutorID: t.Launch.Executor.ID, Data: []byte("{}")}
}

func (c *Core) handleReport(t *task, data []byte) {
	report := decodeReport(data)
	// What a node that stays says of its work would be out of date by its drain.
	if c.learnName(t, report.NodeID); t.Leave == nil {
		return
	}
	w := &t.work
	switch {
	case report.Problem == "":
		w.silentSince = time.Time{}
	case w.silentSince.IsZero():
		w.silentSince = c.now
	}
	w.report = &report
	c.touch(t)
}

// targetSize is the size that the node should have in YARN.
func (c *Core) targetSize(t *task) yarn.Size {
	if t.Leave == nil || c.keepsSize(t) {
		return t.sizeWith(isGranted).AtLeast(yarn.Floor)
	}
	return yarn.Floor
}

// keepsSize reports whether a leaving node's applications could not finish without its room.
func (c *Core) keepsSize(t *task) bool {
	return t.hasWork() && !c.overdue(t) && (t.work.needed || !c.anchorsStand() && !c.equalStays(t))
}

// judgeDrains finds the draining nodes that their applications still need.
func (c *Core) judgeDrains(rooms []*room) {
	var largest []yarn.Size
	var spare yarn.Size
	for _, r := range rooms {
		if r.staying() {
			largest, spare = append(largest, r.reach().Minus(r.masters)), spare.Plus(r.reach())
		}
	}
	// Without the balance, masters on a node that has shrunk use up the others' share.
	for _, masters := range c.masters() {
		spare = spare.Minus(masters.Size)
	}
	stranded := func(a *app) bool {
		task := cmp.Or(a.task, a.master)
		return !slices.ContainsFunc(largest, func(room yarn.Size) bool { return room.Holds(task) }) || !c.anchorsStand() && !spare.Holds(task)
	}
	for _, t := range c.launched {
		if t.State != Draining {
			continue
		}
		needed := slices.ContainsFunc(c.demand.apps, func(a *app) bool { return a.Containers > 0 && t.work.hosts(a.ID) && stranded(a) })
		if needed != t.work.needed {
			t.work.needed = needed
			c.touch(t)
		}
	}
}

// hasWork errs towards yes, until both YARN and the executor have said no.
func (t *task) hasWork() bool {
	report := t.work.report
	return t.yarn.containers > 0 || report == nil || len(report.Apps) > 0
}

// equalStays reports whether a node that stays is as large as t. If none is, YARN
// would lower the largest size that applications may ask for, and they would fail.
func (c *Core) equalStays(t *task) bool {
	for _, sizes := range []map[yarn.Size]int{c.staying, c.survey.otherSizes} {
		for size, nodes := range sizes {
			if nodes > 0 && size.Holds(t.baseSize()) {
				return true
			}
		}
	}
	return false
}

// overdue reports whether a leaving task may no longer wait for its work.
func (c *Core) overdue(t *task) bool {
	return !t.Leave.Deadline.IsZero() && !c.now.Before(t.Leave.Deadline)
}

func (c *Core) advanceDrain(t *task) {
	c.makeWay(t)
	// A NodeManager that has no name even now has nothing to shrink, and its executor knows best.
	nameless := t.YARNNodeID == "" && (t.work.report != nil || c.reached(t, latest(t.Since, c.reconciler.since).Add(nameWait)))
	if c.overdue(t) || nameless || c.drained(t) {
		c.fire(t, released)
		return
	}
	if !t.Leave.Deadline.IsZero() {
		c.reached(t, t.Leave.Deadline)
	}
	c.askForWork(t)
}

// drained reports whether the node has no work and can get none. The executor
// looks once more before it acts on the KILL.
func (c *Core) drained(t *task) bool {
	w := &t.yarn
	// A node that cannot be shrunk leaves when it happens to be idle.
	shrunk := w.inForce(yarn.Floor) || w.refusal != "" && w.node.Measured
	closed := w.known && !w.node.Registered() || shrunk && w.node.Containers == 0
	if !closed || t.work.report == nil {
		return false
	}
	if t.work.report.Problem != "" {
		return c.reached(t, t.work.silentSince.Add(silenceLimit))
	}
	return len(t.work.report.Apps) == 0
}

func (c *Core) drainReason(t *task) string {
	w, report := &t.yarn, t.work.report
	var waits []string
	if w.node.Containers > 0 {
		waits = append(waits, count(w.node.Containers, "container"))
	}
	if report != nil && len(report.Apps) > 0 {
		waits = append(waits, describeApps(c.awaitedApps(t)))
	}
	switch {
	case t.State == Draining && !c.survey.link.Connected:
		return "waiting for the ResourceManager: " + c.survey.link.Problem
	case len(waits) > 0 && w.refusal != "":
		return "waiting for " + strings.Join(waits, " and ") + "; may get more, as the ResourceManager refuses to shrink it: " + w.refusal
	case len(waits) > 0 && c.keepsSize(t) && t.work.needed:
		return "waiting for " + strings.Join(waits, " and ") + "; keeps its size, as no other node has room for their containers"
	case len(waits) > 0 && c.keepsSize(t):
		return "waiting for " + strings.Join(waits, " and ") + "; keeps its size, as no other node is as large"
	case len(waits) > 0:
		return "waiting for " + strings.Join(waits, " and ")
	case report != nil && report.Problem != "":
		return "waiting for the NodeManager to answer: " + report.Problem
	case t.State == Stopping:
		return "waiting for Mesos to report its end"
	case report == nil:
		return "waiting for the executor's report"
	default:
		return "waiting for YARN to stop using it"
	}
}

// AwaitedApp is an application that a leaving node waits for.
type AwaitedApp struct {
	ID, User string
	// Queue is empty once YARN counts the application as ended.
	Queue string
}

func (c *Core) awaitedApps(t *task) []AwaitedApp {
	if t.Leave == nil || t.work.report == nil || t.State == Gone {
		return nil
	}
	var apps []AwaitedApp
	for _, reported := range t.work.report.Apps {
		awaited := AwaitedApp{ID: reported.ID, User: reported.User}
		if a := c.demand.byID[reported.ID]; a != nil {
			awaited.Queue = a.Queue
		}
		apps = append(apps, awaited)
	}
	return apps
}

func describeApps(apps []AwaitedApp) string {
	var names []string
	for _, app := range apps[:min(len(apps), appsNamed)] {
		names = append(names, strings.TrimSuffix(fmt.Sprintf("%s of %s in %s", app.ID, app.User, app.Queue), " in "))
	}
	if len(apps) > appsNamed {
		names = append(names, fmt.Sprintf("%d more", len(apps)-appsNamed))
	}
	return fmt.Sprintf("%s (%s)", count(len(apps), "application"), strings.Join(names, ", "))
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
