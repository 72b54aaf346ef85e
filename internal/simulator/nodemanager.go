package simulator

import (
	"fmt"
	"slices"
	"syscall"
	"time"

	"myriad/executor/nmtask"
	"myriad/executor/supervisor"
	"myriad/internal/yarn"
)

// nodeManager is one run of one.
type nodeManager struct {
	executor *executor
	*world
	id string
	// heard is its size as of its last heartbeat, with which it registers again.
	heard                     yarn.Size
	listens, stopping, ended  bool
	hung, unhealthy, everHung bool
	// containers holds those that the ResourceManager has placed, some of which have yet to start.
	containers []*container
	// apps holds those that have run here, until it hears of their end.
	apps []*app
}

func (e *executor) startNodeManager(config nmtask.Config) {
	nm := &nodeManager{
		executor: e, world: e.world, id: fmt.Sprint(e.AgentID, ":", config.RPCPort), heard: yarn.Size{MemMB: config.MemMB, VCores: config.VCores},
	}
	e.nm = nm
	e.after(e.between(40*time.Millisecond, 200*time.Millisecond), func() {
		nm.listens = !nm.stopping
		e.after(e.between(0, time.Second), func() {
			nm.heartbeat()
			e.every(eachSecond, nm.heartbeat)
		})
	})
}

func (nm *nodeManager) heartbeat() (again bool) {
	if !nm.stopping && !nm.hung && !nm.rm.down {
		nm.hearFrom(nm)
		nm.apps = slices.DeleteFunc(nm.apps, func(a *app) bool { return a.finished })
	}
	return !nm.stopping
}

// used adds up its containers, or only those whose process runs.
func (nm *nodeManager) used(onlyStarted bool) (used yarn.Size) {
	for _, c := range nm.containers {
		if c.started || !onlyStarted {
			used = used.Plus(c.size)
		}
	}
	return used
}

func (nm *nodeManager) read(asked supervisor.Actions) supervisor.Reading {
	switch {
	case nm.hung && !nm.ended:
		return supervisor.Reading{Problem: "timeout"}
	case !nm.listens:
		return supervisor.Reading{Problem: "closed", Closed: true}
	}
	reading := supervisor.Reading{NodeID: nm.id}
	if asked.ProbeFit != nil && asked.ProbeFit.Holds(nm.heard) {
		reading.Needs = new(nm.used(true).AtLeast(nm.heard))
	}
	for i := 0; asked.ProbeWork && i < len(nm.apps); i++ {
		reading.Apps = append(reading.Apps, nmtask.App{ID: nm.apps[i].id, User: "etl"})
	}
	return reading
}

func (nm *nodeManager) signal(signal syscall.Signal) {
	nm.checkStop()
	if signal == syscall.SIGKILL {
		nm.crash()
		return
	}
	if !nm.hung {
		nm.unregister(nm.id)
		nm.stopping, nm.listens = true, false
		nm.loseWork()
	}
}

// crash ends the process, and tells the executor.
func (nm *nodeManager) crash() {
	if nm.ended {
		return
	}
	nm.end()
	nm.after(localDelay, func() {
		if e := nm.executor; !e.exited {
			e.supervisor.Ended(false, "killed")
			e.act()
		}
	})
}

func (nm *nodeManager) end() {
	nm.stopping, nm.listens, nm.ended = true, false, true
	nm.loseWork()
}
