package webapp_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"myriad/executor/nmtask"
	"myriad/internal/mesos"
	"myriad/internal/resources"
	"myriad/internal/yarn"
	"myriad/scheduler"
	"myriad/scheduler/config"
	"myriad/scheduler/core"
	"myriad/scheduler/store"
	"myriad/webapp"
	"myriad/webapp/api"
)

const (
	token    = "a-token-of-some-length"
	settings = `
mesosMaster: mesos.example:5050
resourceManager: rm.example:8088
profiles:
  small: {cpu: 2, mem: 2048}
  medium: {cpu: 4, mem: 4096}
  large: {cpu: 10, mem: 12288}
yarnEnvironment: {YARN_HOME: /opt/hadoop, AWS_SECRET_ACCESS_KEY: hunter2}
`
)

// fixture is the API on a real scheduler and store. Its Mesos has the agents a
// and b, too small for `large`, on which every node comes up at once.
type fixture struct {
	t        *testing.T
	handler  http.Handler
	executor webapp.Artifact
	store    *faultyStore
	mesos    *fakeMesos
	stopped  chan error
}

type faultyStore struct {
	*store.Bolt
	broken atomic.Bool
}

func (s *faultyStore) Hold(ctx context.Context, _ func(store.Line), work func(context.Context, store.Store) error) error {
	return work(ctx, s)
}

func (s *faultyStore) Save(changes core.Changes) error {
	if s.broken.Load() {
		return errors.New("no space left on device")
	}
	return s.Bolt.Save(changes)
}

type fakeMesos struct {
	calls    chan mesos.Call
	tornDown atomic.Bool
}

func (m *fakeMesos) Send(calls []mesos.Call) {
	for _, call := range calls {
		m.calls <- call
	}
}

func (m *fakeMesos) Run(ctx context.Context, _ string, _ func() error, emit func(mesos.Event)) error {
	emit(mesos.Subscribed{FrameworkID: "f1"})
	offered, _ := resources.Parse("cpus:8;mem:8192;ports:[31000-32000]")
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case call := <-m.calls:
			switch call := call.(type) {
			case mesos.Revive:
				emit(mesos.Offers{{ID: "a", AgentID: "a", Host: "a", Resources: offered}, {ID: "b", AgentID: "b", Host: "b", Resources: offered}})
			case mesos.Accept:
				report, _ := json.Marshal(nmtask.Report{NodeID: call.OfferIDs[0] + ":31000"})
				emit(mesos.Status{TaskID: call.Tasks[0].ID, State: mesos.TaskRunning, Data: report})
			case mesos.Teardown:
				m.tornDown.Store(true)
				emit(mesos.Removed{})
				return nil
			}
		}
	}
}

type fakeYARN struct{}

func (fakeYARN) Do(_ context.Context, request yarn.Request) yarn.Answer {
	if look, isLook := request.(yarn.Look); isLook {
		return yarn.Seen{For: look.For, Node: yarn.Node{ID: look.NodeID, State: "RUNNING", Measured: true, Size: yarn.Size{MemMB: 2048, VCores: 2}}}
	}
	return yarn.Surveyed{Setup: &yarn.Setup{Version: "3.5.0"}}
}

func start(t *testing.T, moreSettings string) *fixture {
	cfg, err := config.Parse("myriad.yml", []byte(settings+moreSettings), config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	state, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	f := &fixture{
		t: t, executor: webapp.NewArtifact("myriad-executor", []byte("program"), token),
		store: &faultyStore{Bolt: state}, mesos: &fakeMesos{calls: make(chan mesos.Call, 1000)}, stopped: make(chan error, 1),
	}
	s := scheduler.New(scheduler.Settings(cfg, "uri"), scheduler.Parts{Keeper: f.store, Mesos: f.mesos, YARN: fakeYARN{}})
	f.handler = webapp.Handler(s, cfg, token, f.executor)
	go func() {
		f.stopped <- errors.Join(s.Run(t.Context()), state.Close())
		close(f.stopped)
	}()
	t.Cleanup(func() {
		if err := <-f.stopped; err != nil {
			t.Error(err)
		}
	})
	f.await(func(status api.Status) bool {
		return status.Mesos.Connected && active(status) == cfg.NMInstances["small"]
	})
	return f
}

func active(status api.Status) (count int) {
	for _, node := range status.Nodes {
		if node.State == "active" {
			count++
		}
	}
	return count
}

// call sends the token, unless the headers, given as name and value, replace it.
func (f *fixture) call(method, path, body string, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(f.t.Context(), method, path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response := httptest.NewRecorder()
	f.handler.ServeHTTP(response, request)
	return response
}

func (f *fixture) expect(response *httptest.ResponseRecorder, code int, text string) {
	f.t.Helper()
	if response.Code != code || !strings.Contains(response.Body.String(), text) {
		f.t.Errorf("got %d %.300s, want %d with %q", response.Code, response.Body, code, text)
	}
}

// await follows the status until it passes the test, or a long poll ends with no change.
func (f *fixture) await(holds func(api.Status) bool) api.Status {
	f.t.Helper()
	for revision := ""; ; {
		var status api.Status
		if err := json.Unmarshal(f.call("GET", "/api/v1/status?after="+revision, "").Body.Bytes(), &status); err != nil {
			f.t.Fatal(err)
		}
		if holds(status) {
			return status
		}
		if status.Revision == revision {
			f.t.Fatalf("the status stays at %+v", status)
		}
		revision = status.Revision
	}
}

func (f *fixture) nodes() []api.Node { return f.await(func(api.Status) bool { return true }).Nodes }
