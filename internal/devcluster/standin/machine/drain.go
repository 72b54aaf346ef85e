package machine

import (
	"slices"
	"time"

	pb "github.com/mesos/mesos-go/api/v1/lib"
	"github.com/mesos/mesos-go/api/v1/lib/master"
)

var unknownAgent = badRequest("Unknown agent")

// drainAgent has the agent kill its tasks. No scheduler is asked.
func (m *Machine) drainAgent(call *master.Call_DrainAgent) Reply {
	a := m.agent(call.AgentID.Value)
	switch {
	case a == nil:
		return unknownAgent
	case m.unavailability(a.machine()) != nil:
		return badRequest("Agent %s is part of a maintenance schedule under Machine %s", a.id.Value, a.machine())
	case call.GetMarkGone():
		return notImplemented("'mark_gone'")
	}
	config := pb.DrainConfig{MarkGone: new(false)}
	if limit := call.MaxGracePeriod; limit != nil {
		config.MaxGracePeriod = &pb.DurationInfo{Nanoseconds: limit.Seconds*int64(time.Second) + int64(limit.Nanos)}
	}
	a.drain, a.drainStart = &pb.DrainInfo{State: pb.DrainState_DRAINING, Config: config}, m.now
	a.draining = a.hasExecutors()
	m.deactivateAgent(a.id)
	m.killForDrain(a)
	return replyOK
}

func (m *Machine) killForDrain(a *agent) {
	for _, e := range a.executors {
		for _, t := range e.tasks {
			if !isTerminal(t.agentState) {
				m.kill(t, drainPolicy(t.info.KillPolicy.GetGracePeriod(), a.drain.Config.MaxGracePeriod))
			}
		}
	}
}

// drainPolicy overrides a task's own grace period only to shorten it.
func drainPolicy(own, limit *pb.DurationInfo) *pb.KillPolicy {
	if limit == nil || own != nil && own.Nanoseconds <= limit.Nanoseconds {
		return nil
	}
	return &pb.KillPolicy{GracePeriod: limit}
}

// drainInfo counts an agent as drained once the end of its last task is acknowledged.
func (m *Machine) drainInfo(a *agent) *pb.DrainInfo {
	hasTasks := slices.ContainsFunc(m.frameworks, func(f *framework) bool {
		return slices.ContainsFunc(f.tasks, func(t *task) bool { return t.agent == a })
	})
	if a.drain == nil || hasTasks {
		return a.drain
	}
	return &pb.DrainInfo{State: pb.DrainState_DRAINED, Config: a.drain.Config}
}

func (m *Machine) deactivateAgent(id pb.AgentID) Reply {
	a := m.agent(id.Value)
	if a == nil {
		return unknownAgent
	}
	a.deactivated = true
	m.rescindAll(a)
	return replyOK
}

func (m *Machine) reactivateAgent(id pb.AgentID) Reply {
	a := m.agent(id.Value)
	switch {
	case a == nil || !a.deactivated:
		return badRequest("Agent is not deactivated")
	case m.drainInfo(a).GetState() == pb.DrainState_DRAINING:
		return badRequest("Agent is still in the DRAINING state")
	}
	a.deactivated, a.drain, a.drainStart = false, nil, time.Time{}
	return replyOK
}
