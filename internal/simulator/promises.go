package simulator

import (
	"myriad/internal/mesos"
	"myriad/internal/yarn"
	"myriad/scheduler/core"
)

// The checks go by what executors have reported and what YARN has, never by the
// core's own books. The executor has the last word on a KILL and would hide a
// rash one, so the core's releases are judged by themselves too.

// checkHoldings is the first promise: YARN has no room, and runs nothing, beyond what Mesos holds for it.
func (w *world) checkHoldings() {
	for _, n := range w.rm.nodes {
		if nm := n.nm; n.running() && nm != nil && !nm.stopping && !nm.executor.overruled {
			if held, used := nm.executor.held, nm.used(true); !held.AtLeast(yarn.Floor).Holds(n.size) || !held.Holds(used) {
				w.fail("promise 1: %s has %s in YARN and runs %s, but Mesos holds %s", n.id, n.size, used, held)
			}
		}
	}
}

// checkStop is the second: a NodeManager gets no signal while it has containers or shuffle output.
func (nm *nodeManager) checkStop() {
	for _, a := range nm.apps {
		if !a.finished && !nm.executor.overruled && !nm.everHung {
			nm.fail("promise 2: %s is stopped while it holds work of %s", nm.id, a.id)
		}
	}
}

// checkRelease judges a task that the core has just found fit to be killed.
func (p *process) checkRelease(task core.Task) {
	node := task
	if task.Lease != nil {
		node = p.disk.tasks[task.Lease.Node].Task
	}
	n := p.rm.node(node.YARNNodeID)
	// What has happened to the node since the core last read it is for the executor to catch.
	if !n.running() || n.nm.stopping || !n.disturbedAt.Before(p.readAt[n.id]) {
		return
	}
	if task.Lease != nil {
		p.note("leases released")
		p.checkLeaseRelease(task, n)
		return
	}
	if !task.Leave.Deadline.IsZero() && !p.now.Before(task.Leave.Deadline) {
		return
	}
	p.note("drains completed")
	report, reported := p.reports[task.Launch.Executor.ID]
	if n.size != yarn.Floor || len(n.nm.containers) > 0 {
		p.fail("promise 2: %s is released while it has %s in YARN and %d containers", task.ID, n.size, len(n.nm.containers))
	} else if len(n.nm.apps) > 0 && (!reported || len(report.Apps) > 0) {
		p.fail("promise 2: %s is released while it holds shuffle output of %s", task.ID, n.nm.apps[0].id)
	}
}

func (p *process) checkLeaseRelease(lease core.Task, n *rmNode) {
	e := n.nm.executor
	var rest yarn.Size
	for id, size := range e.launched {
		if stored := p.disk.tasks[id]; e.running[id] && (stored.Lease == nil || stored.State != core.Stopping) {
			rest = rest.Plus(size)
		}
	}
	if used := n.nm.used(false); e.running[lease.ID] && !e.overruled && (!rest.AtLeast(yarn.Floor).Holds(n.size) || !rest.Holds(used)) {
		p.fail("promise 1: %s is released while %s has %s in YARN and uses %s, which leaves it %s", lease.ID, n.id, n.size, used, rest)
	}
}

// checkStoredBefore is half of the third: nothing is sent that a restart would not know of.
func (p *process) checkStoredBefore(call mesos.Call) {
	switch call := call.(type) {
	case mesos.Accept:
		for _, task := range call.Tasks {
			if p.disk.tasks[task.ID].Launch == nil || p.disk.framework.ID != p.frameworkID {
				p.fail("promise 3: %s is launched before that is stored", task.ID)
			}
		}
	case mesos.Kill:
		if p.disk.tasks[call.TaskID].Leave == nil {
			p.fail("promise 3: %s is killed before that is stored", call.TaskID)
		}
	}
}

// checkWanted is the other half: the store wants what the operator was told that it does.
func (w *world) checkWanted() {
	for _, profile := range flexedProfiles {
		if stored := w.storedCount(profile.Name); stored != w.wanted[profile.Name] && w.disk.framework.Seeded {
			w.fail("promise 3: %d nodes of %s are stored, and %d were acknowledged", stored, profile.Name, w.wanted[profile.Name])
		}
	}
}

func (w *world) storedCount(profile string) (nodes int) {
	for _, task := range w.disk.tasks {
		if task.Lease == nil && task.Leave == nil && task.Profile.Name == profile {
			nodes++
		}
	}
	return nodes
}

// checkReasons is the fourth: every wait has one.
func (p *process) checkReasons(view core.ViewChanges) {
	for _, node := range view.Nodes {
		if node.State != core.Active && node.Reason == "" && node.Wait == 0 {
			p.fail("promise 4: %s is %s for no reason", node.ID, node.State)
		}
	}
	if elastic := view.Cluster.Elastic; elastic.Pending.Count > 0 && elastic.Reason == "" {
		p.fail("promise 4: %d containers are pending for no reason", elastic.Pending.Count)
	}
	for _, event := range view.Events {
		p.Counts[event.Kind+" events"]++
		p.logf("event: %s", event.Text)
	}
	if len(view.Nodes) > 0 && !p.commanding {
		p.checkWanted()
	}
}
