// Package master keeps a framework subscribed to the leading Mesos master.
package master

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v7"

	"myriad/internal/mesos"
	"myriad/internal/mesos/operator"
	"myriad/internal/mesos/wire"
)

const (
	schedulerPath = "/api/v1/scheduler"
	maxRedirects  = 3
)

var errRemoved = errors.New("the framework has been removed")

// final marks an error after which there is to be no other attempt.
type final struct{ error }

// Client talks to whichever of its masters leads.
type Client struct {
	masters   Masters
	framework Framework
	secret    string
	http      *http.Client
	current   atomic.Pointer[subscription]
}

// NewClient returns a client. The secret goes with the framework's principal.
func NewClient(masters Masters, framework Framework, secret string) *Client {
	return &Client{masters: masters, framework: framework, secret: secret, http: wire.NewHTTPClient()}
}

func (c *Client) credentials() http.Header {
	request := http.Request{Header: http.Header{}}
	if c.framework.Principal != "" {
		request.SetBasicAuth(c.framework.Principal, c.secret)
	}
	return request.Header
}

// run is the attempts of one call of Run.
type run struct {
	*Client
	frameworkID string
	confirm     func() error
	emit        func(mesos.Event)
}

// Run subscribes, again whenever the subscription is lost, and passes on every
// event. It returns nil after it has passed on mesos.Removed. Mesos lets the
// latest SUBSCRIBE win, so confirm may veto each, and its error is then returned.
func (c *Client) Run(ctx context.Context, frameworkID string, confirm func() error, emit func(mesos.Event)) error {
	defer c.http.CloseIdleConnections()
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	lookout, r := c.masters.watch(ctx, &watching), &run{c, frameworkID, confirm, emit}
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.MaxInterval = 50*time.Millisecond, 5*time.Second
	for attempt := 0; ; attempt++ {
		began, seen := time.Now(), lookout.latest()
		err := r.attempt(ctx, seen, attempt)
		last, isFinal := errors.AsType[final](err)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, errRemoved):
			emit(mesos.Removed{})
			return nil
		case isFinal:
			return last.error
		}
		emit(mesos.Disconnected{Problem: err.Error()})
		if time.Since(began) > pause.MaxInterval {
			pause.Reset()
		}
		select {
		case <-ctx.Done():
		case <-seen.outdated.Done():
			attempt = -1
			pause.Reset()
		case <-time.After(pause.NextBackOff()):
		}
	}
}

// attempt runs one subscription, and returns why it ended. A master that is cut
// off leaves its stream open, so that ends as soon as another is known to lead.
func (r *run) attempt(ctx context.Context, seen sighting, number int) error {
	if len(seen.masters) == 0 {
		return seen.problem
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	defer context.AfterFunc(seen.outdated, func() { end(errNewLeader) })()
	base := seen.masters[number%len(seen.masters)]
	for redirects := 0; ; redirects++ {
		err := r.subscribeAt(ctx, base)
		refusal, refused := errors.AsType[*wire.Refusal](err)
		if !refused || refusal.Location == "" || redirects == maxRedirects {
			return fmt.Errorf("master %s: %w", base.Host, err)
		}
		// Mesos leaves the scheme out, and Parse fills it in.
		if base, err = base.Parse(refusal.Location); err != nil {
			return fmt.Errorf("follow redirect to the leader: %w", err)
		}
		base.Path = strings.TrimSuffix(strings.TrimSuffix(base.Path, schedulerPath), operator.Path)
	}
}

func (r *run) subscribeAt(ctx context.Context, base *url.URL) error {
	if r.frameworkID == "" {
		if err := r.checkNoNamesake(ctx, base); err != nil {
			return err
		}
	}
	if err := r.confirm(); err != nil {
		return final{err}
	}
	s := &subscription{client: r.Client, endpoint: base.JoinPath(schedulerPath), frameworkID: r.frameworkID, emit: r.emit}
	err := s.run(ctx)
	r.frameworkID = s.frameworkID
	return err
}

// Send queues calls, which go out in order. Without a subscription they are
// dropped: mesos.Subscribed tells the caller to find out what was lost.
func (c *Client) Send(calls []mesos.Call) {
	if s := c.current.Load(); s != nil && len(calls) > 0 {
		s.enqueue(calls)
	}
}
