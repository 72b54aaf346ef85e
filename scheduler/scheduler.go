// Package scheduler is the running scheduler: one loop that feeds the core,
// stores what it decides, and only then sends and answers.
package scheduler

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"myriad/internal/mesos"
	"myriad/internal/yarn"
	"myriad/scheduler/core"
	"myriad/scheduler/store"
)

const (
	storeRetryPause = time.Second
	rejoinPause     = 200 * time.Millisecond
	// A deposed leader's last SUBSCRIBE comes once. Another cluster with our ID would come again and again.
	takeoversApart = time.Minute
)

var errNotStored = errors.New("the state cannot be stored")

// Mesos is the connection to the Mesos master.
type Mesos interface {
	// Run passes on events. It returns nil once the framework has been removed,
	// and the error of confirm, which it calls before each SUBSCRIBE.
	Run(ctx context.Context, frameworkID string, confirm func() error, emit func(mesos.Event)) error
	Send([]mesos.Call)
}

// YARN is the connection to the ResourceManager.
type YARN interface {
	Do(context.Context, yarn.Request) yarn.Answer
}

// Parts is what a scheduler works with.
type Parts struct {
	Keeper store.Keeper
	Mesos  Mesos
	YARN   YARN
	// AdmitEmpty, if set, may refuse to start a cluster on a store that has none.
	AdmitEmpty func(context.Context) error
}

// Scheduler runs one framework, or stands by to.
type Scheduler struct {
	*Board
	settings core.Settings
	parts    Parts
	commands chan input
	stopped  chan struct{}
	// tearingDown is set by a command to this process, which then ends with the framework.
	tearingDown bool
	takenOverAt time.Time
}

// New returns a scheduler that has yet to Run.
func New(settings core.Settings, parts Parts) *Scheduler {
	return &Scheduler{
		Board: newBoard(parts.Keeper.String()), settings: settings, parts: parts,
		commands: make(chan input), stopped: make(chan struct{}),
	}
}

// Run returns nil after a teardown, or once ctx is done, which leaves the cluster running.
func (s *Scheduler) Run(ctx context.Context) error {
	defer close(s.stopped)
	for {
		var wiped bool
		err := s.parts.Keeper.Hold(ctx, s.noteLine, func(ctx context.Context, state store.Store) (err error) {
			wiped, err = s.runTerm(ctx, state)
			return err
		})
		var pause time.Duration
		switch {
		case wiped && s.tearingDown, errors.Is(err, store.ErrShutDown):
			slog.Info(store.ErrShutDown.Error())
			return nil
		case ctx.Err() != nil:
			return nil
		case err == nil:
			continue
		case errors.Is(err, store.ErrInterrupted):
			pause = rejoinPause
		case errors.Is(err, errNotStored):
			pause = storeRetryPause
		case errors.Is(err, mesos.ErrFailedOver) && s.settings.Shared && time.Since(s.takenOverAt) > takeoversApart:
			s.takenOverAt = time.Now()
		default:
			return err
		}
		s.noteInterruption(err)
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
	}
}
