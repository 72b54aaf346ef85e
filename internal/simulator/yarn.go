package simulator

import (
	"slices"
	"time"

	"myriad/internal/yarn"
)

const nodeExpiry = 30 * time.Second

var rmSetup = &yarn.Setup{Version: "3.5.0", Properties: map[string]string{
	"yarn.resourcemanager.resource-tracker.address":    "rm:8031",
	"yarn.scheduler.minimum-allocation-mb":             "1",
	"yarn.resource-types.memory-mb.minimum-allocation": "1024",
	"yarn.nm.liveness-monitor.expiry-interval-ms":      "30000",
}}

// resourceManager schedules asynchronously, and keeps its applications through a restart.
type resourceManager struct {
	down  bool
	epoch int64
	nodes []*rmNode
	apps  []*app
	// dispatcher takes resizes in, a moment after they are answered.
	dispatcher pipe
	submitted  int64
}

type rmNode struct {
	id, state string
	size      yarn.Size
	// nm is nil for an anchor.
	nm     *nodeManager
	beatAt time.Time
	// disturbedAt is when it last changed through no doing of the scheduler's.
	disturbedAt time.Time
}

func (n *rmNode) running() bool { return n != nil && n.state == "RUNNING" }

func (n *rmNode) registered() bool { return n.running() || n != nil && n.state == "UNHEALTHY" }

func (rm *resourceManager) node(id string) *rmNode {
	for _, n := range rm.nodes {
		if n.id == id {
			return n
		}
	}
	return nil
}

func (w *world) startResourceManager() {
	w.every(eachSecond, func() bool {
		for _, n := range w.rm.nodes {
			if n.registered() && !w.rm.down && w.now.Sub(n.beatAt) > nodeExpiry {
				w.note("a node lost in YARN")
				if n.state = "LOST"; n.nm != nil {
					n.nm.loseWork()
				}
			}
		}
		return true
	})
}

func (w *world) register(id string, size yarn.Size, nm *nodeManager) *rmNode {
	w.logf("%s registers with %s", id, size)
	n := &rmNode{id: id, state: "RUNNING", size: size, nm: nm, beatAt: w.now, disturbedAt: w.now}
	w.rm.nodes = append(slices.DeleteFunc(w.rm.nodes, func(other *rmNode) bool { return other.id == id }), n)
	return n
}

func (w *world) unregister(id string) {
	if n := w.rm.node(id); n != nil && !w.rm.down {
		n.state = "SHUTDOWN"
	}
}

func (w *world) hearFrom(nm *nodeManager) {
	n := w.rm.node(nm.id)
	if !n.registered() || n.nm != nm {
		n = w.register(nm.id, nm.heard, nm)
	}
	if n.running() == nm.unhealthy {
		n.state, n.disturbedAt = map[bool]string{false: "RUNNING", true: "UNHEALTHY"}[nm.unhealthy], w.now
		nm.loseContainers()
	}
	n.beatAt, nm.heard = w.now, n.size
	w.schedule()
}

func (w *world) resize(id string, size yarn.Size) {
	epoch := w.rm.epoch
	w.through(&w.rm.dispatcher, pick(w, 0, 0, w.between(0, 20*time.Millisecond)), func() {
		if n := w.rm.node(id); n.registered() && w.rm.epoch == epoch {
			w.logf("%s has the size %s", id, size)
			n.size = size
			w.schedule()
		}
	})
}

func (w *world) readNode(n *rmNode) yarn.Node {
	reading := yarn.Node{ID: n.id, State: n.state}
	if !n.registered() || n.running() && w.happens("a reading without figures", w.weather.losses/4) {
		return reading
	}
	if reading.Measured, reading.Size = true, n.size; n.nm != nil {
		reading.Used, reading.Containers = n.nm.used(false), len(n.nm.containers)
	}
	return reading
}

func (w *world) survey(request yarn.Survey) yarn.Surveyed {
	surveyed := yarn.Surveyed{Epoch: w.rm.epoch, Pulse: yarn.Pulse{AppsSubmitted: w.rm.submitted, AppsRunning: int64(len(w.rm.apps))}}
	pulse := &surveyed.Pulse
	for _, n := range w.rm.nodes {
		if n.running() {
			pulse.TotalMB += n.size.MemMB
		}
	}
	for _, a := range w.rm.apps {
		pulse.ContainersAllocated += int64(len(a.containers))
		pulse.ContainersPending += int64(a.ask().Count)
	}
	if request.Unless != nil && *request.Unless == *pulse {
		return yarn.Surveyed{Unchanged: true}
	}
	for _, n := range w.rm.nodes {
		if n.registered() {
			surveyed.Nodes = append(surveyed.Nodes, w.readNode(n))
		}
	}
	for i := 0; request.Apps && i < len(w.rm.apps); i++ {
		surveyed.Apps = append(surveyed.Apps, w.rm.apps[i].read(i >= activeApps))
	}
	if request.Setup {
		surveyed.Setup = rmSetup
	}
	return surveyed
}

func (w *world) answer(request yarn.Request) yarn.Answer {
	switch request := request.(type) {
	case yarn.Survey:
		return w.survey(request)
	case yarn.Look:
		if request.Resize != nil && !w.happens("a resize taken and dropped", w.weather.losses) {
			w.resize(request.NodeID, *request.Resize)
			if w.happens("a resize repeated", w.weather.repeats) {
				w.resize(request.NodeID, *request.Resize)
			}
		}
		seen := yarn.Seen{For: request.For, Node: yarn.Node{ID: request.NodeID}}
		if n := w.rm.node(request.NodeID); n != nil {
			seen.Node = w.readNode(n)
		}
		return seen
	case yarn.Beat:
		n := w.rm.node(request.NodeID)
		unknown := !n.running()
		if unknown {
			n = w.register(request.NodeID, yarn.Floor, nil)
		}
		n.beatAt = w.now
		return yarn.Tracked{NodeID: request.NodeID, Registered: unknown}
	default:
		id := request.(yarn.Unregister).NodeID
		w.unregister(id)
		return yarn.Tracked{NodeID: id}
	}
}

func unanswered(request yarn.Request) yarn.Answer {
	const problem = "connection reset"
	switch request := request.(type) {
	case yarn.Survey:
		return yarn.Surveyed{Problem: problem}
	case yarn.Look:
		return yarn.Seen{For: request.For, Problem: problem}
	case yarn.Beat:
		return yarn.Tracked{NodeID: request.NodeID, Problem: problem}
	default:
		return yarn.Tracked{NodeID: request.(yarn.Unregister).NodeID, Problem: problem}
	}
}

// ask takes a request to the ResourceManager and its answer back. Requests overtake each other.
func (p *process) ask(request yarn.Request) {
	look, isLook := request.(yarn.Look)
	if isLook && look.Resize != nil {
		p.logf("to YARN: %s to %s", look.NodeID, *look.Resize)
	}
	deliver := func(answer yarn.Answer) {
		if !p.dead {
			p.core.YARN(p.now, answer)
			p.takeEffectsSoon()
		}
	}
	if request.Changes() && p.happens("a request that outlives its sender's patience", p.weather.losses) {
		p.after(p.between(0, longestDelay), func() {
			if !p.rm.down {
				p.answer(request)
			}
		})
		p.after(localDelay, func() { deliver(unanswered(request)) })
		return
	}
	p.after(p.delay(), func() {
		if p.rm.down || p.happens("a request lost", p.weather.losses/10) {
			deliver(unanswered(request))
			return
		}
		answer, answeredAt := p.answer(request), p.now
		p.after(p.delay()+p.weather.sloth, func() {
			if seen, _ := answer.(yarn.Seen); isLook && (seen.Node.Measured || !seen.Node.Running()) {
				p.readAt[look.NodeID] = answeredAt
				p.logf("from YARN: %+v", seen.Node)
			}
			deliver(answer)
		})
	})
}
