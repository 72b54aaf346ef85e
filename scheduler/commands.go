package scheduler

import (
	"context"
	"errors"
	"fmt"
	"time"

	"myriad/internal/yarn"
	"myriad/scheduler/core"
	"myriad/scheduler/store"
)

const (
	// A flexdown waits this long for fresh figures by which to choose its nodes.
	freshSurveyWait = time.Second
	// The loop takes a command at once, unless it is waiting for its store.
	commandWait = 5 * time.Second
)

var (
	// ErrUnavailable means that a command was not carried out, through no fault of its own.
	ErrUnavailable = errors.New("the scheduler cannot take this now")
	// ErrOutcomeUnknown means that a command was cut off while it was being stored.
	ErrOutcomeUnknown = errors.New("the call may have been carried out, so look at the status before you repeat it")
)

// FlexUp returns once the new nodes are stored.
func (s *Scheduler) FlexUp(ctx context.Context, flex core.Flex) (flexed core.Flexed, err error) {
	err = s.command(ctx, func(c *core.Core, now time.Time) (err error) {
		flexed, err = c.FlexUp(now, flex)
		return err
	})
	return flexed, err
}

// FlexDown returns once the choice of nodes is stored.
func (s *Scheduler) FlexDown(ctx context.Context, flex core.Flex) (flexed core.Flexed, err error) {
	surveyCtx, cancel := context.WithTimeout(ctx, freshSurveyWait)
	defer cancel()
	surveyed, _ := s.parts.YARN.Do(surveyCtx, yarn.Survey{Apps: true}).(yarn.Surveyed)
	err = s.command(ctx, func(c *core.Core, now time.Time) (err error) {
		flexed, err = c.FlexDown(now, flex, surveyed)
		return err
	})
	return flexed, err
}

// Drain returns the node's ID once its dismissal is stored.
func (s *Scheduler) Drain(ctx context.Context, node string, wait core.Wait) (id string, err error) {
	err = s.command(ctx, func(c *core.Core, now time.Time) (err error) {
		id, err = c.Drain(now, node, wait)
		return err
	})
	return id, err
}

// CancelDrain returns the node's ID once it is stored as wanted again.
func (s *Scheduler) CancelDrain(ctx context.Context, node string) (id string, err error) {
	err = s.command(ctx, func(c *core.Core, now time.Time) (err error) {
		id, err = c.CancelDrain(now, node)
		return err
	})
	return id, err
}

// Teardown returns once the decision is stored. Run returns when it has been carried out.
func (s *Scheduler) Teardown(ctx context.Context) error {
	return s.command(ctx, func(c *core.Core, now time.Time) error {
		s.tearingDown = true
		c.Teardown(now)
		return nil
	})
}

// Export returns the stored state at one moment.
func (s *Scheduler) Export(ctx context.Context) (store.Backup, error) {
	var stored core.Stored
	err := s.command(ctx, func(c *core.Core, _ time.Time) error {
		stored = c.Stored()
		return nil
	})
	return store.NewBackup(s.settings.FrameworkName, stored), err
}

func (s *Scheduler) command(ctx context.Context, run func(*core.Core, time.Time) error) error {
	var refusal error
	stored := make(chan error, 1)
	select {
	case s.commands <- input{apply: func(c *core.Core, now time.Time) { refusal = run(c, now) }, done: stored}:
	case <-ctx.Done():
		return fmt.Errorf("%w: %w", ErrUnavailable, ctx.Err())
	case <-s.stopped:
		return fmt.Errorf("%w: it is stopping", ErrUnavailable)
	case <-time.After(commandWait):
		return fmt.Errorf("%w: it is waiting for its store", ErrUnavailable)
	}
	err := <-stored
	if errors.Is(err, store.ErrMaybeStored) {
		return fmt.Errorf("%w; %w", err, ErrOutcomeUnknown)
	}
	if err == nil && errors.Is(refusal, core.ErrTearingDown) {
		err = refusal
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return refusal
}
