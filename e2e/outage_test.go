package e2e

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"myriad/internal/devcluster/hadoop"
	"myriad/internal/testbed"
)

const largeMaster = "-Dyarn.app.mapreduce.am.resource.mb=2048"

func awaitListedNodes(t *testing.T, bed *testbed.Bed, count int) {
	t.Helper()
	testbed.Eventually(t, func() error {
		if nodes := bed.YARN.RunningNodes(); len(nodes) != count {
			return fmt.Errorf("YARN lists %+v", nodes)
		}
		return nil
	})
}

func awaitLargestContainer(t *testing.T, bed *testbed.Bed, memMB int64) {
	t.Helper()
	testbed.Eventually(t, func() error {
		if largest := bed.YARN.LargestContainer(); largest.MemMB != memMB {
			return fmt.Errorf("YARN takes containers of up to %+v", largest)
		}
		return nil
	})
}

func TestWithNoSchedulerContainersGoOnAndOnlyAFixedNodeKeepsTheResourceManagerTakingLargeOnes(t *testing.T) {
	bed := testbed.Start(t, testbed.Options{Agents: 2, Hadoop: hadoop.Options{Recovery: true, Properties: map[string]string{
		"yarn.nm.liveness-monitor.expiry-interval-ms": "6000", "yarn.scheduler.maximum-allocation-mb": "4096",
		// For so long after its start, YARN takes any size.
		"yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms": "1000",
		"yarn.scheduler.capacity.maximum-am-resource-percent":              "1",
	}}})
	s, _ := bed.StartEmptyNodes(1, nil)
	_, sleeper := bed.StartSleep()
	doctor := func() string {
		report, err := exec.Command(testbed.Binary(t), "doctor", "--config", s.ConfigPath).Output()
		testbed.Check(t, err)
		return string(report)
	}
	expectText(t, doctor(), "if no scheduler runs for 6s", "haEnabled", "keep a node of at least 4096 MB and 4 vcores")
	expectTheCost := func() {
		t.Helper()
		awaitListedNodes(t, bed, 1)
		awaitLargestContainer(t, bed, 1024)
		refused := bed.StartExample("pi", largeMaster, "1", "1")
		_ = refused.Wait(t.Context()) // its output says how it ends
		expectText(t, refused.Output(), "InvalidResourceRequestException")
		if app := bed.YARN.AwaitContainers(1); !slices.Contains(pids(bed.Containers()), sleeper.PID) || len(bed.Mesos.Leases()) != 1 {
			t.Fatalf("%+v has lost its container or its lease", app)
		}
	}

	// The anchors expire.
	s.Process.Kill()
	expectTheCost()

	// They come back with the scheduler, and a restart of the ResourceManager loses them at once.
	s.Start()
	awaitLargestContainer(t, bed, 4096)
	s.Process.Kill()
	bed.Hadoop.ResourceManager().Kill()
	testbed.Check(t, bed.Hadoop.StartResourceManager(t.Context()))
	expectTheCost()

	s.Start()
	s.CLI("flexup", "medium")
	s.Process.Kill()
	awaitListedNodes(t, bed, 2)
	awaitLargestContainer(t, bed, 4096)
	expectPi(t, bed.StartExample("pi", largeMaster, "2", "100").Succeed(), "3.1")
	testbed.Check(t, s.Configure(testbed.Settings{"nmInstances": testbed.Settings{"medium": 1}}))
	if report := doctor(); strings.Contains(report, "Risks:") {
		t.Errorf("with the cure, doctor says:\n%s", report)
	}
}
