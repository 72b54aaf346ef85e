// Package executor starts, watches and stops one NodeManager on a Mesos agent.
package executor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strconv"
	"syscall"
	"time"

	protocol "github.com/mesos/mesos-go/api/v1/lib/executor"
	"github.com/mesos/mesos-go/api/v1/lib/executor/calls"
	"github.com/mesos/mesos-go/api/v1/lib/executor/config"

	"myriad/executor/nmtask"
	"myriad/executor/supervisor"
	"myriad/internal/yarn"
	"myriad/internal/yarn/rest"
)

// An agent may never acknowledge an update that it has seen before.
const lastAcknowledgementWait = 5 * time.Second

// executor is the loop that feeds the supervisor and carries out its actions.
type executor struct {
	supervisor supervisor.Supervisor
	agent      *agent
	agentHost  string
	sandbox    string

	process  *process
	ended    <-chan syscall.WaitStatus
	web      *rest.NodeManager
	readings chan supervisor.Reading
}

// Run serves the agent that the environment names until the node has ended and
// the agent knows. Once ctx is done, it ends the node as on a SHUTDOWN.
func Run(ctx context.Context) error {
	cfg, err := config.FromEnv()
	if err != nil {
		return fmt.Errorf("this program is started by a Mesos agent: %w", err)
	}
	e := &executor{agent: newAgent(cfg, os.Getenv(tokenVariable)), sandbox: cfg.Sandbox, readings: make(chan supervisor.Reading, 1)}
	return e.run(context.WithoutCancel(ctx), ctx.Done())
}

func (e *executor) run(ctx context.Context, interrupted <-chan struct{}) error {
	var wake, resubscribe, giveUp <-chan time.Time
	var agentGone error
	e.agent.subscribe(ctx)
	for {
		select {
		case event := <-e.agent.events:
			e.agent.note(event)
			e.handle(event)
		case cause := <-e.agent.lost:
			giveUp = nil
			if agentGone = e.agent.noteLoss(cause, time.Now()); agentGone != nil {
				e.supervisor.Shutdown(time.Now())
			} else {
				resubscribe = time.After(resubscribePause)
			}
		case <-resubscribe:
			e.agent.subscribe(ctx)
		case <-interrupted:
			interrupted = nil
			e.supervisor.Shutdown(time.Now())
		case r := <-e.readings:
			e.supervisor.Observe(time.Now(), r)
		case exit := <-e.ended:
			e.supervisor.Ended(exit == 0, describeExit(exit))
		case <-wake:
		case <-giveUp:
			return nil
		}
		wake = e.act(ctx)
		switch {
		case !e.supervisor.Finished:
		case agentGone != nil || e.agent.ledger.Settled():
			return agentGone
		case giveUp == nil && (e.agent.subscribed || interrupted == nil):
			giveUp = time.After(lastAcknowledgementWait)
		}
	}
}

func (e *executor) handle(event *protocol.Event) {
	switch {
	case event.Subscribed != nil:
		e.agentHost = event.Subscribed.AgentInfo.Hostname
	case event.Error != nil:
		slog.Error("the agent reports an error", "message", event.Error.Message)
		e.agent.disconnect()
	default:
		if err := e.supervisor.Handle(time.Now(), event); err != nil {
			slog.Warn("ignored a framework message", "error", err)
		}
	}
}

// act carries out the supervisor's actions, and returns when to ask it again.
func (e *executor) act(ctx context.Context) <-chan time.Time {
	now := time.Now()
	todo := e.supervisor.Decide(now)
	var startErr error
	if todo.Start != nil {
		startErr = e.start(*todo.Start)
	}
	if todo.Signal != 0 {
		e.process.signal(todo.Signal)
	}
	for _, s := range todo.Statuses {
		slog.Info("task status", "task", s.TaskID, "state", s.State.String(), "message", s.Message)
	}
	e.agent.report(ctx, todo.Statuses, now)
	if startErr != nil {
		e.supervisor.Ended(false, startErr.Error())
		return e.act(ctx)
	}
	if todo.Probe {
		go func() { e.readings <- e.probe(ctx, now, todo) }()
	}
	if todo.Report != nil {
		data, _ := json.Marshal(todo.Report)   // cannot fail for strings
		e.agent.send(ctx, calls.Message(data)) // the scheduler asks again if this is lost
	}
	if todo.Wake.IsZero() {
		return nil
	}
	return time.After(time.Until(todo.Wake))
}

func (e *executor) start(task nmtask.Config) error {
	c, err := nodeManagerCommand(task, e.sandbox, os.Environ())
	if err != nil {
		return err
	}
	if err := linkDisk(task.DiskRoot, e.sandbox); err != nil {
		return err
	}
	if e.process, err = startProcess(c, e.sandbox); err != nil {
		clearDisk(e.sandbox)
		return err
	}
	e.ended = e.process.ended
	// A bind-host in the XML may keep the NodeManager off loopback.
	port := strconv.FormatUint(task.WebPort, 10)
	addresses := []string{"http://" + net.JoinHostPort("127.0.0.1", port), "http://" + net.JoinHostPort(e.agentHost, port)}
	e.web = rest.NewNodeManager(addresses, cmp.Or(os.Getenv("USER"), "yarn"))
	return nil
}

func (e *executor) probe(ctx context.Context, now time.Time, todo supervisor.Actions) supervisor.Reading {
	info, err := e.web.Info(ctx)
	r := supervisor.Reading{Began: now, NodeID: info.ID}
	if err == nil && todo.ProbeFit != nil && todo.ProbeFit.Holds(info.Size) {
		var used yarn.Size
		if used, err = e.web.Used(ctx); err == nil {
			r.Needs = new(used.AtLeast(info.Size))
		}
	}
	if err == nil && todo.ProbeWork {
		var apps []rest.App
		apps, err = e.web.UnfinishedApps(ctx)
		for _, app := range apps {
			r.Apps = append(r.Apps, nmtask.App{ID: app.ID, User: app.User})
		}
	}
	if err != nil {
		r.Problem, r.Closed = err.Error(), errors.Is(err, rest.ErrNotListening)
	}
	return r
}
