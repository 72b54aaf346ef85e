package simulator

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	pb "github.com/mesos/mesos-go/api/v1/lib"
	"github.com/mesos/mesos-go/api/v1/lib/master"

	"myriad/internal/yarn"
)

// longestDelay is for one message. It stays below the time for which the core expects a late resize.
const longestDelay = 1500 * time.Millisecond

// weather holds the chances of the faults that strike single messages and effects.
type weather struct {
	delays, losses, repeats, crashes float64
	// calm is set once the faults have ended.
	calm bool
	// sloth slows YARN's answers, so that a long wait takes few steps.
	sloth time.Duration
}

func (w *world) happens(name string, chance float64) bool {
	if chance == 0 || w.dice.Float64() >= chance {
		return false
	}
	w.note(name)
	return true
}

func (w *world) delay() time.Duration {
	if w.happens("a late message", w.weather.delays) {
		return w.between(0, longestDelay)
	}
	return w.between(localDelay, 2*time.Millisecond)
}

type incident struct {
	name   string
	strike func(*world)
}

var incidents = []incident{
	{"the scheduler is killed", func(w *world) { w.scheduler.die() }},
	{"the stream breaks", (*world).breakStream},
	{"offers are rescinded", (*world).rescind},
	{"an agent restarts", (*world).restartAgent},
	{"an agent is cut off", (*world).cutOff},
	{"an agent is drained", (*world).drainAgent},
	{"an agent is gone for good", (*world).loseAgent},
	{"the master fails over", (*world).failOver},
	{"the framework is removed", (*world).removeFramework},
	{"the ResourceManager restarts", (*world).restartResourceManager},
	{"someone shrinks a node", onNodeManager(func(w *world, nm *nodeManager) { w.shrink(nm) })},
	{"a NodeManager crashes", onNodeManager(func(_ *world, nm *nodeManager) { nm.crash() })},
	{"an executor crashes", onNodeManager(func(_ *world, nm *nodeManager) { nm.executor.exit() })},
	{"a NodeManager hangs", onNodeManager(func(w *world, nm *nodeManager) { nm.everHung = true; w.afflict(&nm.hung) })},
	{"a NodeManager is unhealthy", onNodeManager(func(w *world, nm *nodeManager) { w.afflict(&nm.unhealthy) })},
}

// drawWeather leaves most kinds of fault out of any one run, so that the others meet more often.
func (w *world) drawWeather() {
	w.weather = weather{
		delays: pick(w, 0, 0.01, 0.1), losses: pick(w, 0, 0.02, 0.1), repeats: pick(w, 0, 0.2), crashes: pick(w, 0, 0.002, 0.02),
	}
	kinds := slices.DeleteFunc(slices.Clone(incidents), func(incident) bool { return w.dice.IntN(4) > 0 })
	apart := pick(w, 3*time.Second, 10*time.Second)
	w.every(func() time.Duration { return w.between(0, apart) }, func() bool {
		if next := pick(w, kinds...); next.strike != nil && !w.weather.calm {
			w.note(next.name)
			next.strike(w)
		}
		return !w.weather.calm
	})
}

// outage draws how long something is away.
func (w *world) outage() time.Duration {
	return w.between(10*time.Millisecond, pick(w, time.Second, 6*time.Second, 20*time.Second))
}

func (w *world) breakStream() {
	if s := w.scheduler.subscription; s != nil {
		s.lose()
	}
}

func (w *world) operate(call master.Call) bool {
	return w.mesos.OperatorCall(&call).Code == http.StatusOK
}

func (w *world) rescind() {
	for _, id := range w.agents {
		if w.operate(master.Call{Type: master.Call_DEACTIVATE_AGENT, DeactivateAgent: &master.Call_DeactivateAgent{AgentID: pb.AgentID{Value: id}}}) {
			w.reactivate(id)
		}
	}
}

// reactivate keeps trying: a drain has to end first, and a master has to lead.
func (w *world) reactivate(id string) {
	w.every(eachSecond, func() bool {
		reply := w.mesos.OperatorCall(&master.Call{Type: master.Call_REACTIVATE_AGENT, ReactivateAgent: &master.Call_ReactivateAgent{AgentID: pb.AgentID{Value: id}}})
		return reply.Code != http.StatusOK && reply.Text != "Agent is not deactivated"
	})
}

func (w *world) restartAgent() {
	id := pick(w, w.agents...)
	w.logf("stopping %s", id)
	w.mesos.StopAgent(id)
	w.after(w.outage(), func() { w.mesos.StartAgent(id) })
}

func (w *world) cutOff() {
	id := pick(w, w.agents...)
	w.logf("cutting off %s", id)
	w.mesos.CutOff(id)
	w.after(w.outage(), func() { w.logf("healing %s", id); w.mesos.Heal(id) })
}

func (w *world) drainAgent() {
	id := pick(w, w.agents...)
	if w.operate(master.Call{Type: master.Call_DRAIN_AGENT, DrainAgent: &master.Call_DrainAgent{AgentID: pb.AgentID{Value: id}}}) {
		w.reactivate(id)
	}
}

func (w *world) loseAgent() {
	i := w.dice.IntN(len(w.agents))
	id := w.agents[i]
	if !w.operate(master.Call{Type: master.Call_MARK_AGENT_GONE, MarkAgentGone: &master.Call_MarkAgentGone{AgentID: pb.AgentID{Value: id}}}) {
		return
	}
	for _, e := range w.executors {
		if e.AgentID == id {
			e.exit()
		}
	}
	w.agents[i] = w.addAgent()
}

func (w *world) failOver() {
	w.mesos.KillMaster()
	w.cutOff()
	successor := fmt.Sprint("master", w.Steps)
	w.after(w.between(0, 3*time.Second), func() {
		w.mesos.KillMaster()
		w.mesos.Elect(successor, 5050)
	})
}

func (w *world) removeFramework() {
	w.operate(master.Call{Type: master.Call_TEARDOWN, Teardown: &master.Call_Teardown{FrameworkID: pb.FrameworkID{Value: w.disk.framework.ID}}})
}

func (w *world) restartResourceManager() {
	w.rm.down, w.rm.nodes = true, nil
	w.rm.epoch++
	w.after(w.between(10*time.Millisecond, 5*time.Second), func() { w.rm.down = false })
}

func onNodeManager(strike func(*world, *nodeManager)) func(*world) {
	return func(w *world) {
		if e := pick(w, w.executors...); e != nil && e.nm != nil && e.nm.listens {
			w.logf("it is %s", e.nm.id)
			strike(w, e.nm)
		}
	}
}

func (w *world) shrink(nm *nodeManager) {
	if n := w.rm.node(nm.id); n != nil {
		n.size, n.disturbedAt = yarn.Floor, w.now
	}
}

// afflict is now and then for good.
func (w *world) afflict(illness *bool) {
	if *illness = true; w.dice.IntN(8) > 0 {
		w.after(w.outage()*2, func() { *illness = false })
	}
}
