package executor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/google/uuid"
	protocol "github.com/mesos/mesos-go/api/v1/lib/executor"
	"github.com/mesos/mesos-go/api/v1/lib/executor/config"

	"myriad/executor/supervisor"
	"myriad/internal/mesos/wire"
)

const (
	// A restarted agent waits two seconds for its executors.
	resubscribePause = 100 * time.Millisecond
	callTimeout      = 5 * time.Second
	maxEventBytes    = 4 << 20
)

// agent is the connection to the Mesos agent. All methods belong to the executor's loop.
type agent struct {
	config config.Config
	http   *http.Client
	header http.Header

	// events carries a subscription's events, and lost the reason why it ended.
	events     chan *protocol.Event
	lost       chan error
	disconnect context.CancelFunc
	subscribed bool
	lostSince  time.Time

	ledger supervisor.Ledger
	unsent []*protocol.Call
}

func newAgent(cfg config.Config, token string) *agent {
	header := http.Header{}
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	return &agent{config: cfg, http: wire.NewHTTPClient(), header: header, events: make(chan *protocol.Event), lost: make(chan error, 1)}
}

func (a *agent) post(ctx context.Context, call *protocol.Call) (*http.Response, error) {
	call.FrameworkID.Value, call.ExecutorID.Value = a.config.FrameworkID, a.config.ExecutorID
	return wire.Post(ctx, a.http, "http://"+a.config.AgentEndpoint+"/api/v1/executor", a.header, call)
}

// subscribe starts one attempt. Its end arrives on a.lost.
func (a *agent) subscribe(ctx context.Context) {
	call := a.ledger.Subscribe()
	a.unsent = nil
	ctx, disconnect := context.WithCancel(ctx)
	a.disconnect = disconnect
	go func() {
		defer disconnect()
		response, err := a.post(ctx, call)
		if err == nil {
			defer response.Body.Close()
			err = wire.ReadEvents(response.Body, maxEventBytes, func(event *protocol.Event) error {
				select {
				case a.events <- event:
					return nil
				case <-ctx.Done():
					return ctx.Err()
				}
			})
		}
		a.lost <- err
	}()
}

// noteLoss returns an error if the agent will not take the executor back.
func (a *agent) noteLoss(cause error, now time.Time) error {
	if a.subscribed || a.lostSince.IsZero() {
		a.subscribed, a.lostSince = false, now
	}
	if !a.config.Checkpoint || now.Sub(a.lostSince) > a.config.RecoveryTimeout {
		return fmt.Errorf("the Mesos agent is gone: %w", cause)
	}
	return nil
}

// note keeps the books on an event.
func (a *agent) note(event *protocol.Event) {
	a.subscribed = a.subscribed || event.Subscribed != nil
	a.ledger.Note(event)
}

// report queues the statuses, and sends all that is queued if it can.
func (a *agent) report(ctx context.Context, statuses []supervisor.Status, now time.Time) {
	for _, s := range statuses {
		a.unsent = append(a.unsent, a.ledger.Update(s, a.config.ExecutorID, uuid.New(), now))
	}
	for len(a.unsent) > 0 && a.send(ctx, a.unsent[0]) {
		a.unsent = a.unsent[1:]
	}
}

// send reports whether the agent took the call. If not, a new subscription follows.
func (a *agent) send(ctx context.Context, call *protocol.Call) bool {
	if !a.subscribed {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	response, err := a.post(ctx, call)
	if err == nil {
		err = response.Body.Close()
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		a.subscribed, a.lostSince = false, time.Time{}
		a.disconnect()
	}
	return err == nil
}
