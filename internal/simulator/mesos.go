package simulator

import (
	"net/http"
	"strings"
	"time"

	"github.com/mesos/mesos-go/api/v1/lib/scheduler"

	"myriad/internal/devcluster/standin/machine"
	"myriad/internal/mesos"
	"myriad/internal/mesos/master"
)

// receiver is the far end of one of Mesos's streams.
type receiver interface {
	receive(machine.Message)
	closed()
}

func (w *world) performMesosEffects() {
	for _, effect := range w.mesos.Effects() {
		switch effect := effect.(type) {
		case machine.Send:
			w.receivers[effect.Stream].receive(effect.Event)
		case machine.Close:
			w.receivers[effect.Stream].closed()
		case machine.Launch:
			w.launchExecutor(effect)
		case machine.Destroy:
			for _, e := range w.executors {
				if e.ContainerID == effect.ContainerID {
					w.after(0, e.exit)
				}
			}
		}
	}
}

var framework = master.Framework{Name: "myriad", Role: "yarn", User: "yarn", FailoverTimeout: 24 * time.Hour}

// subscription does for a process what the Mesos client does. Calls that are
// on their way when it ends still arrive, and events do not.
type subscription struct {
	*process
	stream       string
	up, down     pipe
	begun, ended bool
}

func (p *process) subscribe() {
	s, call := &subscription{process: p}, framework.SubscribeCall(p.frameworkID)
	p.subscription = s
	p.through(&s.up, p.delay(), func() {
		if s.stream = p.mesos.SchedulerCall("", call).Stream; s.stream == "" {
			s.closed()
		}
		p.receivers[s.stream] = s
	})
}

func (s *subscription) receive(message machine.Message) {
	event := message.(*scheduler.Event)
	s.through(&s.down, s.delay(), func() { s.handle(event) })
	if event.Update != nil && s.happens("a status repeated", s.weather.repeats) {
		s.through(&s.down, s.delay(), func() { s.handle(event) })
	}
}

func (s *subscription) handle(event *scheduler.Event) {
	switch {
	case s.ended:
	case event.Subscribed != nil:
		s.begun, s.frameworkID = true, event.Subscribed.FrameworkID.Value
		s.hear(mesos.Subscribed{FrameworkID: s.frameworkID})
	case strings.Contains(event.Error.GetMessage(), "has been removed"):
		s.hear(mesos.Removed{})
		s.takeEffects()
		s.die()
	case strings.Contains(event.Error.GetMessage(), "failed over"):
		s.note("a dead leader's SUBSCRIBE wins")
		s.die()
	case event.Error != nil:
		s.fail("Mesos refuses the framework: %s", event.Error.Message)
	default:
		if decoded := master.Decode(event); decoded != nil {
			s.hear(decoded)
		}
	}
}

func (s *subscription) closed() { s.through(&s.down, s.delay(), s.lose) }

func (s *subscription) lose() {
	if s.ended {
		return
	}
	s.hangUp()
	s.hear(mesos.Disconnected{Problem: "the stream broke"})
	s.after(s.between(50*time.Millisecond, time.Second), func() {
		if !s.dead {
			s.subscribe()
		}
	})
}

func (s *subscription) hangUp() {
	s.ended = true
	s.through(&s.up, s.delay(), func() {
		if s.stream != "" {
			s.mesos.StreamClosed(s.stream)
		}
	})
}

func (s *subscription) send(call mesos.Call) {
	if !s.begun || s.ended {
		return
	}
	switch call.(type) {
	// Mesos takes these with a 202, and may lose them on the way to the agent.
	case mesos.Kill, mesos.Acknowledge, mesos.Message, mesos.Reconcile:
		if s.happens("a call lost in Mesos", s.weather.losses) {
			return
		}
	}
	// The client ends a subscription whose call fails.
	if s.happens("a call that fails", s.weather.losses/4) {
		s.begun = false
		s.closed()
		return
	}
	encoded := framework.Encode(s.frameworkID, call)
	s.through(&s.up, s.delay(), func() {
		reply := s.mesos.SchedulerCall(s.stream, encoded)
		if strings.HasPrefix(reply.Text, "Failed to validate") || reply.Code == http.StatusNotImplemented {
			s.fail("Mesos refuses a %s: %s", encoded.Type, reply.Text)
		}
		if reply.Code != http.StatusAccepted {
			s.closed()
		}
	})
}
