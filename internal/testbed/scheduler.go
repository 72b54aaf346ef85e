package testbed

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"myriad/internal/devcluster"
	"myriad/internal/devcluster/host"
	"myriad/webapp/api"
)

// Settings is a part of Myriad's YAML file. Each top-level key replaces the
// local cluster's own, and nil removes it.
type Settings = devcluster.Settings

// Scheduler is a framework that the built myriad serves.
type Scheduler struct {
	*devcluster.Scheduler
	t T
}

// StartScheduler starts a framework with the shipped profiles, and with no node
// unless the settings have nmInstances.
func (b *Bed) StartScheduler(frameworkName string, settings Settings) *Scheduler {
	b.t.Helper()
	s := b.ConfigureScheduler(frameworkName, settings)
	s.Start()
	return s
}

// ConfigureScheduler is StartScheduler without the start.
func (b *Bed) ConfigureScheduler(frameworkName string, settings Settings) *Scheduler {
	b.t.Helper()
	scheduler, err := b.NewScheduler(frameworkName)
	Check(b.t, err)
	Check(b.t, scheduler.Configure(Settings{"nmInstances": nil}))
	Check(b.t, scheduler.Configure(settings))
	return &Scheduler{scheduler, b.t}
}

// Start starts a scheduler that has ended again, on the same state and port.
// Process.Kill is the crash to go with it.
func (s *Scheduler) Start() {
	s.t.Helper()
	Check(s.t, s.Scheduler.Start(s.t.Context(), Binary(s.t)))
}

// FailToStart expects the scheduler to exit with a failure, and returns its last words.
func (s *Scheduler) FailToStart() string {
	s.t.Helper()
	Check(s.t, s.Launch(Binary(s.t)))
	ctx, cancel := patient(s.t)
	defer cancel()
	if err := s.Process.Wait(ctx); err == nil || ctx.Err() != nil {
		s.t.Fatalf("the scheduler did not fail: %v", err)
	}
	return host.Tail(s.Process.LogPath(), 1)
}

// Stop sends SIGTERM, and expects status 0.
func (s *Scheduler) Stop() {
	s.t.Helper()
	Check(s.t, s.Process.Stop(syscall.SIGTERM, Patience))
}

// Status returns the scheduler's own view.
func (s *Scheduler) Status() *api.Status {
	s.t.Helper()
	status, err := s.Client.Status(s.t.Context(), "")
	Check(s.t, err)
	return status
}

// FlexUp asks for nodes and returns their origins, without waiting for them.
func (s *Scheduler) FlexUp(profile string, instances int, constraints ...string) []string {
	s.t.Helper()
	reply, err := s.Client.FlexUp(s.t.Context(), api.FlexRequest{Profile: profile, Instances: instances, Constraints: constraints})
	Check(s.t, err)
	return reply.Nodes
}

// FlexDown asks for fewer nodes and returns their IDs, without waiting for their end.
func (s *Scheduler) FlexDown(profile string, instances int, constraints ...string) []string {
	s.t.Helper()
	reply, err := s.Client.FlexDown(s.t.Context(), api.FlexRequest{Profile: profile, Instances: instances, Constraints: constraints})
	Check(s.t, err)
	return reply.Nodes
}

// AwaitActive waits until there are just so many nodes, all of them active and
// none with one of the given IDs, and returns them.
func (s *Scheduler) AwaitActive(count int, except ...string) []api.Node {
	s.t.Helper()
	var nodes []api.Node
	Check(s.t, s.Await(s.t.Context(), func(status *api.Status) error {
		nodes = status.Nodes
		if len(nodes) != count || slices.ContainsFunc(nodes, func(node api.Node) bool {
			return node.State != "active" || slices.Contains(except, node.ID)
		}) {
			return fmt.Errorf("want %d active nodes other than %v; have %+v", count, except, nodes)
		}
		return nil
	}))
	return nodes
}

// CLI runs a client command against this scheduler, expects status 0, and
// returns its standard output.
func (s *Scheduler) CLI(args ...string) string {
	s.t.Helper()
	ctx, cancel := patient(s.t)
	defer cancel()
	cmd := exec.CommandContext(ctx, Binary(s.t), args...)
	cmd.Env = append(os.Environ(), "MYRIAD_URL="+s.URL, "MYRIAD_TOKEN="+s.Token)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("myriad %v: %v\n%s%s", args, err, stdout, &stderr)
	}
	return string(stdout)
}

// Call sends a request with the token and no body, and returns the status code.
func (s *Scheduler) Call(method, path string) int {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, nil)
	Check(s.t, err)
	request.Header.Set("Authorization", "Bearer "+s.Token)
	response, err := host.HTTPClient.Do(request)
	Check(s.t, err)
	defer response.Body.Close()
	return response.StatusCode
}

// StartEmptyNodes starts a framework with so many nodes of size 0, and waits until they are active.
func (b *Bed) StartEmptyNodes(count int, settings Settings) (*Scheduler, []api.Node) {
	b.t.Helper()
	s := b.StartScheduler("elastic", settings)
	s.FlexUp("zero", count)
	return s, s.AwaitActive(count)
}
