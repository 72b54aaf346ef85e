package master_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	pb "github.com/mesos/mesos-go/api/v1/lib"
	operator "github.com/mesos/mesos-go/api/v1/lib/master"
	"github.com/mesos/mesos-go/api/v1/lib/scheduler"

	"myriad/internal/mesos"
	"myriad/internal/mesos/master"
)

// script is a master whose every answer comes from the test.
type script struct {
	*httptest.Server
	requests chan request
}

type request struct {
	*http.Request
	call scheduler.Call
	w    http.ResponseWriter
	done chan struct{}
}

// newScript lists the frameworks by itself, without the test seeing that call.
func newScript(t *testing.T, frameworks ...operator.Response_GetFrameworks_Framework) *script {
	s := &script{requests: make(chan request)}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/v1" {
			listing, _ := (&operator.Response{GetFrameworks: &operator.Response_GetFrameworks{Frameworks: frameworks}}).Marshal()
			_, _ = w.Write(listing)
			return
		}
		got := request{Request: r, w: w, done: make(chan struct{})}
		body, _ := io.ReadAll(r.Body)
		if err := got.call.Unmarshal(body); err != nil {
			t.Error(err)
		}
		select {
		case s.requests <- got:
			select {
			case <-got.done:
			case <-t.Context().Done():
			}
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *script) expect(t *testing.T, kind scheduler.Call_Type) request {
	t.Helper()
	r := receive(t, s.requests)
	if r.call.Type != kind {
		t.Fatalf("got %s, want %s", r.call.Type, kind)
	}
	return r
}

func (r request) answer(code int, text string) {
	http.Error(r.w, text, code)
	close(r.done)
}

func (r request) emit(event scheduler.Event) {
	r.w.Header().Set("Mesos-Stream-Id", "stream")
	frame, _ := event.Marshal()
	fmt.Fprintf(r.w, "%d\n%s", len(frame), frame)
	r.w.(http.Flusher).Flush()
}

func (r request) subscribe(heartbeat time.Duration) {
	r.emit(scheduler.Event{Type: scheduler.Event_SUBSCRIBED, Subscribed: &scheduler.Event_Subscribed{
		FrameworkID: &pb.FrameworkID{Value: "f1"}, HeartbeatIntervalSeconds: new(heartbeat.Seconds()),
	}})
}

func (r request) fail(message string) {
	r.emit(scheduler.Event{Type: scheduler.Event_ERROR, Error: &scheduler.Event_Error{Message: message}})
	close(r.done)
}

func receive[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(time.Minute):
		t.Fatalf("no %T came", *new(T))
		panic("unreachable")
	}
}

type running struct {
	*master.Client
	events  chan mesos.Event
	result  chan error
	deposed *atomic.Bool
}

var errDeposed = errors.New("deposed")

func (r running) confirm() error {
	if r.deposed.Load() {
		return errDeposed
	}
	return nil
}

func run(t *testing.T, addresses string) running {
	masters, err := master.ParseMasters(addresses, 10*time.Second)
	if err != nil {
		t.Fatal(err)
	}
	framework := master.Framework{Name: "myriad", Role: "yarn", Principal: "ops", FailoverTimeout: 60000 * time.Second}
	r := running{master.NewClient(masters, framework, "secret"), make(chan mesos.Event, 100), make(chan error, 1), new(atomic.Bool)}
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	go func() { r.result <- r.Run(ctx, "", r.confirm, func(event mesos.Event) { r.events <- event }) }()
	return r
}

func next[E mesos.Event](t *testing.T, r running) E {
	t.Helper()
	event := receive(t, r.events)
	if _, ok := event.(E); !ok {
		t.Fatalf("got %#v, want a %T", event, *new(E))
	}
	return event.(E)
}

func TestSubscribeCarriesCredentialsCheckpointAndTheTimeoutInSeconds(t *testing.T) {
	leader := newScript(t)
	run(t, leader.URL)
	r := leader.expect(t, scheduler.Call_SUBSCRIBE)
	info := r.call.Subscribe.FrameworkInfo
	if info.GetFailoverTimeout() != 60000 || !info.GetCheckpoint() || info.ID != nil || info.Roles[0] != "yarn" {
		t.Errorf("subscribed with %v", info)
	}
	if principal, secret, _ := r.BasicAuth(); principal != "ops" || secret != "secret" {
		t.Errorf("credentials are %q and %q", principal, secret)
	}
}

func TestAfterMissedHeartbeatsItResubscribesWithItsIDAndFollowsTheLeader(t *testing.T) {
	old, leader := newScript(t), newScript(t)
	client := run(t, old.URL)
	old.expect(t, scheduler.Call_SUBSCRIBE).subscribe(10 * time.Millisecond)
	next[mesos.Subscribed](t, client)
	if lost := next[mesos.Disconnected](t, client); !strings.Contains(lost.Problem, "silent") {
		t.Errorf("problem: %s", lost.Problem)
	}
	r := old.expect(t, scheduler.Call_SUBSCRIBE)
	r.w.Header().Set("Location", strings.TrimPrefix(leader.URL, "http:")+"/api/v1/scheduler")
	r.answer(http.StatusTemporaryRedirect, "")
	r = leader.expect(t, scheduler.Call_SUBSCRIBE)
	if id := r.call.Subscribe.FrameworkInfo.GetID().GetValue(); id != "f1" {
		t.Errorf("resubscribed as %q", id)
	}
	r.subscribe(time.Hour)
	next[mesos.Subscribed](t, client)
	client.Send([]mesos.Call{mesos.Revive{}})
	if r := leader.expect(t, scheduler.Call_REVIVE); r.Header.Get("Mesos-Stream-Id") != "stream" {
		t.Errorf("the call has the headers %v", r.Header)
	}
}

func TestTheNextMasterIsTriedWhenOneHasNoLeader(t *testing.T) {
	first, second := newScript(t), newScript(t)
	client := run(t, first.URL+", "+second.Listener.Addr().String())
	first.expect(t, scheduler.Call_SUBSCRIBE).answer(http.StatusServiceUnavailable, "No leader elected")
	if lost := next[mesos.Disconnected](t, client); !strings.Contains(lost.Problem, "No leader elected") {
		t.Errorf("problem: %s", lost.Problem)
	}
	second.expect(t, scheduler.Call_SUBSCRIBE)
}

func TestARefusedLaunchEndsItsTasksAndKeepsTheStreamButAStaleStreamDoesNot(t *testing.T) {
	leader := newScript(t)
	client := run(t, leader.URL)
	leader.expect(t, scheduler.Call_SUBSCRIBE).subscribe(time.Hour)
	next[mesos.Subscribed](t, client)
	client.Send([]mesos.Call{mesos.Accept{OfferIDs: []string{"o1"}, Tasks: []mesos.Task{{ID: "nm"}}}, mesos.Suppress{}})
	leader.expect(t, scheduler.Call_ACCEPT).answer(http.StatusBadRequest, "Failed to validate")
	if status := next[mesos.Status](t, client); status.TaskID != "nm" || status.State != mesos.TaskError {
		t.Errorf("got %+v", status)
	}
	leader.expect(t, scheduler.Call_DECLINE).answer(http.StatusAccepted, "")
	leader.expect(t, scheduler.Call_SUPPRESS).answer(http.StatusBadRequest, "The stream ID 'stream' is stale")
	next[mesos.Disconnected](t, client)
	leader.expect(t, scheduler.Call_SUBSCRIBE)
}

func TestOnlyRemovalAndFailoverEndTheClient(t *testing.T) {
	for message, want := range map[string]error{"Framework has been removed": nil, "Framework failed over": mesos.ErrFailedOver} {
		leader := newScript(t)
		client := run(t, leader.URL)
		leader.expect(t, scheduler.Call_SUBSCRIBE).fail("Not authorized to use role 'yarn'")
		next[mesos.Disconnected](t, client)
		leader.expect(t, scheduler.Call_SUBSCRIBE).fail(message)
		if err := receive(t, client.result); !errors.Is(err, want) {
			t.Errorf("%s: got %v", message, err)
		}
		if want == nil {
			next[mesos.Removed](t, client)
		}
	}
}

func TestADeposedSchedulerDoesNotSubscribeAgain(t *testing.T) {
	leader := newScript(t)
	client := run(t, leader.URL)
	first := leader.expect(t, scheduler.Call_SUBSCRIBE)
	client.deposed.Store(true)
	first.answer(http.StatusServiceUnavailable, "No leader elected")
	if err := receive(t, client.result); !errors.Is(err, errDeposed) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyALiveFrameworkOfTheSameNameKeepsANewOneOut(t *testing.T) {
	type framework = operator.Response_GetFrameworks_Framework
	same, held := pb.FrameworkInfo{Name: "myriad", ID: &pb.FrameworkID{Value: "f0"}}, []pb.Resource{{Name: "cpus", Type: pb.SCALAR.Enum()}}
	for _, live := range []framework{{FrameworkInfo: same, Connected: true}, {FrameworkInfo: same, AllocatedResources: held}} {
		if err := receive(t, run(t, newScript(t, live).URL).result); err == nil || !strings.Contains(err.Error(), "with the ID f0") {
			t.Errorf("got %v", err)
		}
	}
	leader := newScript(t, framework{FrameworkInfo: same}, framework{FrameworkInfo: pb.FrameworkInfo{Name: "other"}, Connected: true})
	run(t, leader.URL)
	leader.expect(t, scheduler.Call_SUBSCRIBE)
}
