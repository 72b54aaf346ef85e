package e2e

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"myriad/internal/devcluster/hadoop"
	"myriad/internal/devcluster/host"
	"myriad/internal/resources"
	"myriad/internal/testbed"
	"myriad/webapp/api"
)

var (
	smallSize      = testbed.Size{VCores: 2, MemMB: 2048}
	mediumSize     = testbed.Size{VCores: 4, MemMB: 4096}
	mastersMayFill = hadoop.Options{Properties: testbed.MastersMayFillTheCluster}
	oneSmall       = testbed.Settings{"nmInstances": testbed.Settings{"small": 1}}
)

func expectPi(t *testing.T, output, estimate string) {
	t.Helper()
	if !strings.Contains(output, "Estimated value of Pi is "+estimate) {
		t.Fatalf("want the estimate %s in:\n%s", estimate, output)
	}
}

// expectRunning checks what Myriad says of a node against Mesos and YARN.
func expectRunning(t *testing.T, bed *testbed.Bed, node api.Node, size testbed.Size) {
	t.Helper()
	if node.State != "active" {
		t.Fatalf("the node is not active: %+v", node)
	}
	task := taskOf(t, bed, node)
	ports := resources.RangesOf(node.Ports.RPC, node.Ports.Localizer, node.Ports.Web, node.Ports.Shuffle)
	if task.State != "TASK_RUNNING" || ports.Size() != 4 || !slices.Equal(task.Ports(), ports) {
		t.Errorf("want a running task with the four ports %v, have %+v", ports, task)
	}
	for _, port := range []uint64{node.Ports.RPC, node.Ports.Localizer, node.Ports.Web, node.Ports.Shuffle} {
		testbed.Eventually(t, func() error { return dial(port) })
	}

	listed, _ := bed.YARN.RunningNode(node.YARNNodeID)
	want := testbed.Node{
		ID:         fmt.Sprint(node.Host, ":", node.Ports.RPC),
		WebAddress: fmt.Sprint(node.Host, ":", node.Ports.Web),
		Containers: listed.Containers,
		Size:       size,
	}
	if listed != want {
		t.Errorf("want YARN to run %+v, have %+v", want, bed.YARN.RunningNodes())
	}
}

func expectGoneFromYARN(t *testing.T, bed *testbed.Bed, node api.Node) {
	t.Helper()
	testbed.Eventually(t, func() error {
		if _, running := bed.YARN.RunningNode(node.YARNNodeID); running {
			return fmt.Errorf("YARN still lists %s as RUNNING", node.YARNNodeID)
		}
		return nil
	})
}

func taskOf(t *testing.T, bed *testbed.Bed, node api.Node) testbed.Task {
	t.Helper()
	tasks := bed.Mesos.Tasks()
	i := slices.IndexFunc(tasks, func(task testbed.Task) bool { return task.ID == node.ID })
	if i < 0 {
		t.Fatalf("Mesos has no task %s among %+v", node.ID, tasks)
	}
	return tasks[i]
}

func parseResources(t *testing.T, text string) resources.Resources {
	t.Helper()
	parsed, err := resources.Parse(text)
	testbed.Check(t, err)
	return parsed
}

func amount(t *testing.T, text string) resources.Amount {
	t.Helper()
	return parseResources(t, text).Amount()
}

func dial(port uint64) error {
	connection, err := net.Dial("tcp", host.Loopback(int(port)))
	if err != nil {
		return err
	}
	return connection.Close()
}

func only[E any](t *testing.T, all []E) E {
	t.Helper()
	if len(all) != 1 {
		t.Fatalf("want just one, have %+v", all)
	}
	return all[0]
}

// noSpeculation keeps the count of attempts exact.
var noSpeculation = []string{"-Dmapreduce.map.speculative=false", "-Dmapreduce.reduce.speculative=false"}

// startPi starts a job whose reduce is asked for only after its maps.
func startPi(bed *testbed.Bed, maps int, gates ...testbed.Gate) testbed.Job {
	args := slices.Concat([]string{"pi", "-Dmapreduce.job.reduce.slowstart.completedmaps=1"}, noSpeculation)
	for _, gate := range gates {
		args = append(args, gate.Option)
	}
	return bed.StartExample(append(args, fmt.Sprint(maps), "100")...)
}

// awaitGatedTasks waits until so many tasks have started, and stand at a gate.
func awaitGatedTasks(t *testing.T, bed *testbed.Bed, count int) {
	t.Helper()
	testbed.Eventually(t, func() error {
		if waiting := slices.DeleteFunc(bed.Containers(), func(p host.Process) bool { return !slices.Contains(p.Args, "-XX:+PauseAtStartup") }); len(waiting) < count {
			return fmt.Errorf("%d of %d tasks have started", len(waiting), count)
		}
		return nil
	})
}

// expectNoAttemptLost waits for the cluster's latest job.
func expectNoAttemptLost(t *testing.T, bed *testbed.Bed, job testbed.Job, maps int) {
	t.Helper()
	output := job.Succeed()
	expectPi(t, output, "3.1")
	if !strings.Contains(output, fmt.Sprintf("Launched map tasks=%d\n", maps)) || !strings.Contains(output, "Launched reduce tasks=1\n") {
		t.Errorf("a task ran twice:\n%s", output)
	}
	jobs := slices.DeleteFunc(bed.YARN.Apps(), func(app testbed.App) bool { return app.Name == "sleep" })
	latest := slices.MaxFunc(jobs, func(a, b testbed.App) int { return strings.Compare(a.ID, b.ID) })
	if attempts := bed.YARN.Attempts(latest.ID); attempts != 1 {
		t.Errorf("the job had %d masters", attempts)
	}
}

func nodeWith(t *testing.T, nodes []api.Node, match func(api.Node) bool) api.Node {
	t.Helper()
	i := slices.IndexFunc(nodes, match)
	if i < 0 {
		t.Fatalf("no such node among %+v", nodes)
	}
	return nodes[i]
}

func await(t *testing.T, scheduler *testbed.Scheduler, what string, holds func(*api.Status) bool) {
	t.Helper()
	testbed.Check(t, scheduler.Await(t.Context(), func(status *api.Status) error {
		if !holds(status) {
			return fmt.Errorf("want %s, have %+v", what, *status)
		}
		return nil
	}))
}
