package simulator

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/google/uuid"
	pb "github.com/mesos/mesos-go/api/v1/lib"
	protocol "github.com/mesos/mesos-go/api/v1/lib/executor"
	"github.com/mesos/mesos-go/api/v1/lib/executor/calls"

	"myriad/executor/nmtask"
	"myriad/executor/supervisor"
	"myriad/internal/devcluster/standin/machine"
	"myriad/internal/mesos"
	"myriad/internal/mesos/wire"
	"myriad/internal/yarn"
)

const (
	localDelay   = 100 * time.Microsecond
	probeTimeout = 10 * time.Second
)

// executor does for a supervisor what the executor's loop does.
type executor struct {
	*world
	machine.Launch
	supervisor supervisor.Supervisor
	ledger     supervisor.Ledger
	alarm      alarm
	link       *agentLink
	exited     bool
	nm         *nodeManager

	// launched has what each task holds for YARN, and held adds up those that have reported RUNNING and not ended.
	launched map[string]yarn.Size
	running  map[string]bool
	held     yarn.Size
	// overruled means that an operator's deadline or teardown has reached it, and work may be lost.
	overruled bool
}

// agentLink is one subscription of an executor.
type agentLink struct{ *executor }

func (w *world) launchExecutor(launch machine.Launch) {
	e := &executor{world: w, Launch: launch, launched: map[string]yarn.Size{}, running: map[string]bool{}}
	w.executors = append(w.executors, e)
	w.after(w.between(10*time.Millisecond, 300*time.Millisecond), func() {
		if w.happens("a failed fetch", w.weather.losses) {
			w.mesos.FetchFailed(launch.ContainerID)
			e.exit()
			return
		}
		e.subscribe()
	})
}

func (e *executor) call(call *protocol.Call) machine.Reply {
	call.FrameworkID.Value, call.ExecutorID.Value = e.Env["MESOS_FRAMEWORK_ID"], e.ExecutorID
	return e.mesos.ExecutorCall(e.AgentID, call)
}

func (e *executor) subscribe() {
	if e.exited {
		return
	}
	if stream := e.call(e.ledger.Subscribe()).Stream; stream != "" {
		e.link = &agentLink{e}
		e.receivers[stream] = e.link
		return
	}
	e.after(400*time.Millisecond, e.subscribe)
}

func (l *agentLink) closed() {
	l.after(localDelay, func() {
		if l.link == l {
			l.link = nil
			l.after(100*time.Millisecond, l.subscribe)
		}
	})
}

func (l *agentLink) receive(message machine.Message) {
	event := message.(*protocol.Event)
	l.after(localDelay, func() {
		if l.link != l || l.exited {
			return
		}
		if launch := event.Launch; launch != nil {
			amount := wire.DecodeResources(launch.Task.Resources).Amount()
			size := yarn.Size{MemMB: amount.MemMB.Floor(), VCores: amount.CPUs.Floor()}
			if !strings.HasPrefix(launch.Task.TaskID.Value, nmtask.PlaceholderPrefix) {
				size.MemMB -= nodeManagerMemMB
			}
			l.launched[launch.Task.TaskID.Value] = size
		}
		l.overruled = l.overruled || event.Type == protocol.Event_SHUTDOWN || event.Kill.GetKillPolicy() != nil
		l.ledger.Note(event)
		if err := l.supervisor.Handle(l.now, event); err != nil {
			l.fail("%s cannot read a message: %v", l.ExecutorID, err)
		}
		l.act()
	})
}

func (e *executor) act() {
	if e.exited {
		return
	}
	todo := e.supervisor.Decide(e.now)
	if todo.Start != nil {
		e.startNodeManager(*todo.Start)
	}
	if todo.Signal != 0 {
		e.nm.signal(todo.Signal)
	}
	for _, status := range todo.Statuses {
		e.report(status)
	}
	if todo.Probe {
		e.probe(todo)
	}
	if todo.Report != nil && e.link != nil {
		data, _ := json.Marshal(todo.Report) // cannot fail for strings
		e.call(calls.Message(data))
	}
	switch {
	case !e.supervisor.Finished:
		e.set(&e.alarm, todo.Wake, e.act)
	case e.ledger.Settled():
		e.exit()
	case e.link != nil:
		e.after(5*time.Second, e.exit)
	}
}

func (e *executor) report(status supervisor.Status) {
	e.logf("%s reports %s %s", e.ExecutorID, status.TaskID, status.State)
	switch id := status.TaskID; {
	case status.State == pb.TASK_RUNNING && !e.running[id]:
		e.running[id], e.held = true, e.held.Plus(e.launched[id])
	case mesos.TaskState(status.State.String()).Over() && e.running[id]:
		e.running[id], e.held = false, e.held.Minus(e.launched[id])
	}
	update := e.ledger.Update(status, e.ExecutorID, uuid.Must(uuid.NewRandomFromReader(e.entropy)), e.now)
	if e.link != nil && e.call(update).Code != http.StatusAccepted {
		e.link.closed()
	}
}

func (e *executor) probe(todo supervisor.Actions) {
	began, takes := e.now, time.Millisecond
	if e.nm.hung {
		takes = probeTimeout
	}
	e.after(takes, func() {
		reading := e.nm.read(todo)
		reading.Began = began
		e.supervisor.Observe(e.now, reading)
		e.act()
	})
}

// exit ends the container, with all that runs in it.
func (e *executor) exit() {
	if e.exited {
		return
	}
	if e.exited = true; e.nm != nil {
		e.nm.end()
	}
	e.executors = slices.DeleteFunc(slices.Clone(e.executors), func(other *executor) bool { return other == e })
	e.mesos.ContainerExited(e.ContainerID, int32(syscall.SIGKILL))
}
