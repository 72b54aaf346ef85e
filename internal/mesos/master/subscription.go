package master

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/mesos/mesos-go/api/v1/lib/scheduler"

	"myriad/internal/mesos"
	"myriad/internal/mesos/wire"
)

const (
	streamIDHeader   = "Mesos-Stream-Id"
	answerTimeout    = 15 * time.Second
	missedHeartbeats = 5
	// One event holds an offer from every agent.
	maxEventBytes    = 64 << 20
	maxQueuedBatches = 1 << 16
)

// subscription is one event stream and the calls that belong to it.
type subscription struct {
	client      *Client
	endpoint    *url.URL
	frameworkID string
	emit        func(mesos.Event)

	header http.Header
	queue  chan []mesos.Call
	end    context.CancelCauseFunc
}

// run returns why the subscription ended, or why it never began.
func (s *subscription) run(ctx context.Context) error {
	var sender sync.WaitGroup
	defer sender.Wait()
	ctx, s.end = context.WithCancelCause(ctx)
	defer s.end(nil)
	defer s.client.current.Store(nil)

	patience := answerTimeout
	watchdog := time.AfterFunc(patience, func() { s.end(errors.New("it has gone silent")) })
	defer watchdog.Stop()

	response, err := s.subscribe(ctx)
	if err == nil {
		defer response.Body.Close()
		err = wire.ReadEvents(response.Body, maxEventBytes, func(event *scheduler.Event) error {
			// The time that the receiver takes is not the master's silence.
			watchdog.Stop()
			defer func() { watchdog.Reset(patience) }()
			if event.Subscribed != nil && s.queue == nil {
				patience = heartbeatPatience(event.Subscribed)
				s.begin(event.Subscribed)
				sender.Go(func() { s.sendQueued(ctx) })
			}
			return s.handle(event)
		})
	}
	s.end(err)
	return context.Cause(ctx)
}

func (s *subscription) subscribe(ctx context.Context) (*http.Response, error) {
	s.header = s.client.credentials()
	response, err := wire.Post(ctx, s.client.http, s.endpoint.String(), s.header, s.client.framework.SubscribeCall(s.frameworkID))
	if err == nil {
		s.header.Set(streamIDHeader, response.Header.Get(streamIDHeader))
	}
	return response, err
}

func heartbeatPatience(subscribed *scheduler.Event_Subscribed) time.Duration {
	interval := time.Duration(subscribed.GetHeartbeatIntervalSeconds() * float64(time.Second))
	if interval <= 0 {
		interval = answerTimeout
	}
	return missedHeartbeats * interval
}

func (s *subscription) begin(subscribed *scheduler.Event_Subscribed) {
	s.frameworkID = subscribed.GetFrameworkID().GetValue()
	s.queue = make(chan []mesos.Call, maxQueuedBatches)
	s.client.current.Store(s)
	region, _ := decodeDomain(subscribed.GetMasterInfo().GetDomain())
	s.emit(mesos.Subscribed{FrameworkID: s.frameworkID, Master: s.endpoint.Host, Region: region})
}

func (s *subscription) handle(event *scheduler.Event) error {
	if event.Error != nil {
		// Mesos tells these cases apart by text alone.
		switch message := event.Error.Message; {
		case strings.Contains(message, "Framework has been removed"):
			return errRemoved
		case strings.Contains(message, "Framework failed over"):
			return final{mesos.ErrFailedOver}
		default:
			return errors.New(message)
		}
	}
	if decoded := Decode(event); decoded != nil {
		s.emit(decoded)
	}
	return nil
}

func (s *subscription) enqueue(calls []mesos.Call) {
	select {
	case s.queue <- calls:
	default:
		s.end(errors.New("it takes calls too slowly"))
	}
}

func (s *subscription) sendQueued(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case calls := <-s.queue:
			for _, call := range calls {
				if err := s.send(ctx, call); err != nil {
					s.end(err)
					return
				}
			}
		}
	}
}

// send returns an error if the subscription is no longer of use.
func (s *subscription) send(ctx context.Context, call mesos.Call) error {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	encoded := s.client.framework.Encode(s.frameworkID, call)
	response, err := wire.Post(ctx, s.client.http, s.endpoint.String(), s.header, encoded)
	if err == nil {
		if _, tornDown := call.(mesos.Teardown); tornDown {
			err = errRemoved
		}
		return errors.Join(err, response.Body.Close())
	}
	if !faultOfCall(err) {
		return fmt.Errorf("%s: %w", encoded.Type, err)
	}
	slog.Error("Mesos refused a call", "call", encoded.Type.String(), "error", err)
	accept, isAccept := call.(mesos.Accept)
	if !isAccept {
		return nil
	}
	// Mesos never saw the launch, so it will neither report on it nor take the offer back.
	for _, task := range accept.Tasks {
		s.emit(mesos.Status{TaskID: task.ID, AgentID: task.AgentID, State: mesos.TaskError, Message: err.Error()})
	}
	return s.send(ctx, mesos.Decline{OfferIDs: accept.OfferIDs, Refuse: accept.Refuse})
}

// faultOfCall reports whether Mesos refused this one call, and not its sender.
func faultOfCall(err error) bool {
	refusal, refused := errors.AsType[*wire.Refusal](err)
	return refused && refusal.Code == http.StatusBadRequest &&
		!strings.Contains(refusal.Text, "stream ID") && !strings.Contains(refusal.Text, "Framework cannot be found")
}
