package scheduler

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"myriad/internal/mesos"
	"myriad/internal/yarn"
	"myriad/scheduler/core"
	"myriad/scheduler/store"
)

// Events that arrive together share one write to the store.
const maxBatch = 256

// input is an event or a command. done, if set, learns whether its effects were stored.
type input struct {
	apply func(c *core.Core, now time.Time)
	done  chan<- error
}

// term is one life of a core and of its subscription. Nothing of it reaches the next.
type term struct {
	*Scheduler
	*asker
	store  store.Store
	core   *core.Core
	events chan input
	shown  bool
	// unsubscribed is set once Mesos.Run has returned, with failure as its result.
	unsubscribed bool
	failure      error
}

func (s *Scheduler) runTerm(ctx context.Context, state store.Store) (wiped bool, err error) {
	stored, err := state.Load()
	if err == nil && stored.Empty() && !stored.Framework.Seeded && s.parts.AdmitEmpty != nil {
		err = s.parts.AdmitEmpty(ctx)
	}
	if err != nil {
		return false, err
	}
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)

	t := &term{Scheduler: s, store: state, core: core.New(s.settings, stored, rand.Reader, time.Now()), events: make(chan input, maxBatch)}
	post := func(apply func(*core.Core, time.Time)) {
		select {
		case t.events <- input{apply: apply}:
		case <-ctx.Done():
		}
	}
	// Neither a SUBSCRIBE nor a change in YARN can be fenced, so the store is asked just before each.
	confirm := func() error {
		if err := state.Confirm(); err != nil {
			end(err)
		}
		return context.Cause(ctx)
	}
	t.asker = startAsker(ctx, &workers, s.parts.YARN, confirm, func(answer yarn.Answer) {
		post(func(c *core.Core, now time.Time) { c.YARN(now, answer) })
	})
	effects, err := t.settle(nil)
	if err != nil || effects.Store.Wipe {
		return err == nil, err
	}
	workers.Go(func() {
		err := s.parts.Mesos.Run(ctx, stored.Framework.ID, confirm, func(event mesos.Event) {
			post(func(c *core.Core, now time.Time) { c.Mesos(now, event) })
		})
		post(func(*core.Core, time.Time) { t.unsubscribed, t.failure = true, err })
	})
	for !t.unsubscribed && ctx.Err() == nil {
		if effects, err = t.settle(t.collect(ctx, effects.Wake)); err != nil || effects.Store.Wipe {
			return err == nil, err
		}
	}
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	return false, t.failure
}

// collect waits for an input or for the time, and takes what else is there. A command comes first in its batch.
func (t *term) collect(ctx context.Context, wake time.Time) []input {
	var alarm <-chan time.Time
	if !wake.IsZero() {
		alarm = time.After(time.Until(wake))
	}
	var batch []input
	select {
	case in := <-t.events:
		batch = append(batch, in)
	case in := <-t.commands:
		batch = append(batch, in)
	case <-alarm:
	case <-ctx.Done():
	}
	for len(batch) < maxBatch && len(t.events) > 0 {
		batch = append(batch, <-t.events)
	}
	return batch
}

// settle applies the inputs and carries out their effects.
func (t *term) settle(batch []input) (core.Effects, error) {
	now := time.Now()
	for _, in := range batch {
		in.apply(t.core, now)
	}
	effects := t.core.Effects(now)
	err := effects.CarryOut(t)
	for _, in := range batch {
		if in.done != nil {
			in.done <- err
		}
	}
	return effects, err
}

func (t *term) Save(changes core.Changes) error {
	if err := t.store.Save(changes); err != nil {
		return fmt.Errorf("%w: %w", errNotStored, err)
	}
	return nil
}

func (t *term) Send(calls []mesos.Call) { t.parts.Mesos.Send(calls) }

func (t *term) Show(changes core.ViewChanges) {
	t.update(changes, !t.shown)
	t.shown = true
}
