package scheduler

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"myriad/internal/mesos"
	"myriad/internal/yarn"
	"myriad/profiles"
	"myriad/scheduler/core"
	"myriad/scheduler/store"
)

// site is a store, Mesos and YARN in one. YARN has one node, at whatever size it was last given.
type site struct {
	deposed    atomic.Bool
	saveErr    atomic.Pointer[error]
	size       atomic.Pointer[yarn.Size]
	takeovers  chan struct{}
	subscribes atomic.Int32
}

var small = profiles.Profile{Name: "small", VCores: 2, MemMB: 2048}

func startOn(t *testing.T, shared bool) (*site, *Scheduler, <-chan error) {
	w := &site{takeovers: make(chan struct{})}
	w.size.Store(&yarn.Size{MemMB: 2048, VCores: 2})
	s, result := New(core.Settings{Profiles: []profiles.Profile{small}, Shared: shared}, Parts{Keeper: w, Mesos: w, YARN: w}), make(chan error, 1)
	go func() { result <- s.Run(t.Context()) }()
	synctest.Wait()
	return w, s, result
}

func (w *site) String() string { return "store" }

// Hold does not tell a deposed leader, which has been paused and has yet to notice.
func (w *site) Hold(ctx context.Context, watch func(store.Line), work func(context.Context, store.Store) error) error {
	if w.deposed.Load() {
		watch(store.Line{URLs: []string{"http://successor"}})
		<-ctx.Done()
		return nil
	}
	return work(ctx, w)
}

func (w *site) Load() (core.Stored, error) {
	node := core.Task{ID: "nm", Profile: small, State: core.Active, Launch: &core.Launch{}, YARNNodeID: "a:1"}
	return core.Stored{Framework: core.Framework{ID: "f", Seeded: true}, Tasks: []core.Task{node}}, nil
}

func (w *site) Save(core.Changes) error {
	if err := w.saveErr.Swap(nil); err != nil {
		return *err
	}
	return w.Confirm()
}

func (w *site) Confirm() error {
	if w.deposed.Load() {
		return store.ErrInterrupted
	}
	return nil
}

func (w *site) Run(ctx context.Context, id string, _ func() error, emit func(mesos.Event)) error {
	w.subscribes.Add(1)
	emit(mesos.Subscribed{FrameworkID: id})
	select {
	case <-w.takeovers:
		return mesos.ErrFailedOver
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *site) Send([]mesos.Call) {}

func (w *site) Do(_ context.Context, request yarn.Request) yarn.Answer {
	look, isLook := request.(yarn.Look)
	if look.Resize != nil {
		w.size.Store(look.Resize)
	}
	node := yarn.Node{ID: "a:1", State: "RUNNING", Measured: true, Size: *w.size.Load()}
	if isLook {
		return yarn.Seen{For: look.For, Node: node}
	}
	return yarn.Surveyed{Setup: &yarn.Setup{Version: "3.5.0"}, Nodes: []yarn.Node{node}}
}

func TestOnlyALeaderThatIsConfirmedSetsASizeRight(t *testing.T) {
	for _, deposed := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			w, s, _ := startOn(t, true)
			w.deposed.Store(deposed)
			w.size.Store(&yarn.Floor)
			time.Sleep(time.Minute)
			if size, leadership := *w.size.Load(), s.Leadership(); (size == yarn.Floor) != deposed || leadership.Here == deposed {
				t.Errorf("deposed: %v; the node has %s, and the leadership is %+v", deposed, size, leadership)
			}
		})
	}
}

func TestACommandThatMayHaveBeenStoredIsNotCalledSafeToRepeat(t *testing.T) {
	for cause, unknown := range map[error]bool{store.ErrInterrupted: false, fmt.Errorf("%w: %w", store.ErrMaybeStored, store.ErrInterrupted): true} {
		synctest.Test(t, func(t *testing.T) {
			w, s, _ := startOn(t, true)
			w.saveErr.Store(&cause)
			_, err := s.FlexUp(t.Context(), core.Flex{Profile: "small", Instances: 1})
			if errors.Is(err, ErrOutcomeUnknown) != unknown || errors.Is(err, ErrUnavailable) == unknown {
				t.Errorf("after %v: %v", cause, err)
			}
		})
	}
}

func TestOnlyAmongStandbysIsATakeoverInMesosAnsweredAndOnlyOnce(t *testing.T) {
	for shared, subscribes := range map[bool]int32{false: 1, true: 2} {
		synctest.Test(t, func(t *testing.T) {
			w, _, result := startOn(t, shared)
			close(w.takeovers)
			if err := <-result; !errors.Is(err, mesos.ErrFailedOver) || w.subscribes.Load() != subscribes {
				t.Errorf("shared: %v; ended with %v after %d subscriptions", shared, err, w.subscribes.Load())
			}
		})
	}
}
