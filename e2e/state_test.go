package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"myriad/internal/testbed"
	"myriad/scheduler/store"
	"myriad/webapp/api"
)

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("want %q in:\n%s", part, text)
		}
	}
}

// importState returns all that the command prints.
func importState(t *testing.T, s *testbed.Scheduler, backup string, flags ...string) string {
	cmd := exec.Command(testbed.Binary(t), append([]string{"state", "import", "--config", s.ConfigPath}, flags...)...)
	cmd.Stdin = strings.NewReader(backup)
	output, _ := cmd.CombinedOutput()
	return string(output)
}

func TestTheStateMovesBetweenStoresAndAnEmptyOneStartsNoSecondCluster(t *testing.T) {
	bed := testbed.Start(t, testbed.Options{Agents: 2, HA: true})
	s := bed.StartScheduler("moving", testbed.Settings{"haEnabled": false, "nmInstances": testbed.Settings{"small": 1}})
	node, nodeManager := s.AwaitActive(1)[0], only(t, bed.NodeManagers())
	expectText(t, importState(t, s, s.CLI("state", "export")), "is in use")
	expectSameCluster := func() {
		t.Helper()
		s.Start()
		if now := s.AwaitActive(1)[0]; now.ID != node.ID || only(t, bed.NodeManagers()).PID != nodeManager.PID {
			t.Fatalf("the node was %+v and is %+v", node, now)
		}
		s.Stop()
	}
	s.Stop()

	testbed.Check(t, s.Configure(testbed.Settings{"haEnabled": true}))
	expectText(t, s.FailToStart(), store.FilePath(s.StateDir), "--from file | myriad state import")
	backup := s.CLI("state", "export", "--config", s.ConfigPath, "--from", "file")
	expectText(t, importState(t, s, backup), "Imported 1 task into zk://", "holds a state too")
	expectText(t, importState(t, s, backup), "pass --replace")
	expectSameCluster()

	testbed.Check(t, os.RemoveAll(s.StateDir))
	testbed.Check(t, s.Configure(testbed.Settings{"haEnabled": false}))
	expectText(t, s.FailToStart(), "/myriad/moving holds this framework's state", "--from zookeeper")
	backup = s.CLI("state", "export", "--config", s.ConfigPath, "--from", "zookeeper")

	// With no other store to look at, Mesos still knows.
	testbed.Check(t, s.Configure(testbed.Settings{"zkServers": nil}))
	for range 2 {
		expectText(t, s.FailToStart(), `the framework "moving" is live in Mesos`, "myriad state import")
	}
	expectText(t, importState(t, s, backup), "Imported 1 task into "+store.FilePath(s.StateDir))
	expectSameCluster()

	testbed.Check(t, os.Truncate(store.FilePath(s.StateDir), 5000))
	expectText(t, s.FailToStart(), store.FilePath(s.StateDir)+" is damaged")
	if task := only(t, bed.Mesos.Tasks()); task.ID != node.ID {
		t.Errorf("Mesos runs %+v", task)
	}
}

func TestANodeThatAnOldBackupLacksIsDrainedWithoutLosingItsWork(t *testing.T) {
	bed := testbed.Start(t, testbed.Options{Agents: 2})
	s := bed.StartScheduler("restored", nil)
	backup := s.CLI("state", "export")
	s.FlexUp("small", 1)
	stray := s.AwaitActive(1)[0]
	app, sleeper := bed.StartSleep()
	s.Stop()

	expectText(t, importState(t, s, backup, "--replace"), "Imported 0 tasks")
	s.Start()
	await(t, s, "a stray that waits for its application", func(status *api.Status) bool {
		return len(status.Nodes) == 1 && status.Nodes[0].ID == stray.ID && len(status.Nodes[0].WaitsFor) == 1
	})
	testbed.Eventually(t, func() error {
		if listed, _ := bed.YARN.RunningNode(stray.YARNNodeID); listed.Size.MemMB != 1 || listed.Containers != 1 {
			return fmt.Errorf("YARN has %+v", listed)
		}
		return nil
	})
	if !slices.Contains(pids(bed.Containers()), sleeper.PID) {
		t.Errorf("the container %v is gone", sleeper)
	}
	bed.YARN.KillApp(app)
	bed.AwaitNothingLeft()
}

func TestAFullDiskFailsTheCallAndLosesNothing(t *testing.T) {
	bed := testbed.Start(t, testbed.Options{Agents: 1})
	s := bed.StartScheduler("full", oneSmall)
	node := s.AwaitActive(1)[0]
	file, err := os.Stat(store.FilePath(s.StateDir))
	testbed.Check(t, err)

	// To the process, a limit on the size of its files is a disk that is full.
	testbed.Check(t, unix.Prlimit(s.Process.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: uint64(file.Size()), Max: unix.RLIM_INFINITY}, nil))
	_, err = s.Client.FlexUp(t.Context(), api.FlexRequest{Profile: "large", Instances: 5000})
	if refusal, _ := errors.AsType[*api.Error](err); refusal == nil || refusal.StatusCode != http.StatusServiceUnavailable {
		t.Fatalf("the flexup got %v", err)
	}
	expectText(t, err.Error(), store.FilePath(s.StateDir), "file too large")
	s.FlexDown("small", 1)
	bed.AwaitNothingLeft()

	s.Process.Kill()
	s.Start()
	if nodes := s.Status().Nodes; slices.ContainsFunc(nodes, func(n api.Node) bool { return n.ID != node.ID || !n.Leaving }) {
		t.Errorf("the store has %d nodes, the first %+v", len(nodes), nodes[0])
	}
}

func TestExecutorsOutliveAnUpgradeOfTheSchedulerAndTakeItsLeases(t *testing.T) {
	bed := testbed.Start(t, testbed.Options{Agents: 2})
	s, nodes := bed.StartEmptyNodes(1, nil)
	old := only(t, bed.Executors())
	s.Stop()

	upgraded := filepath.Join(t.TempDir(), "myriad")
	for _, suffix := range []string{"", "-executor"} {
		testbed.Check(t, os.WriteFile(upgraded+suffix, []byte(readFile(t, testbed.Binary(t)+suffix)+"a later release"), 0o755))
	}
	testbed.Check(t, s.Configure(testbed.Settings{"executor": testbed.Settings{"jvmMaxMemoryMB": 300}}))
	testbed.Check(t, s.Scheduler.Start(t.Context(), upgraded))

	bed.StartSleep()
	if lease := only(t, bed.Mesos.Leases()); lease.AgentID != nodes[0].AgentID || only(t, bed.Executors()).PID != old.PID {
		t.Errorf("the lease %+v has not joined the executor %v", lease, old)
	}
	s.FlexUp("small", 1)
	s.AwaitActive(2)
}
