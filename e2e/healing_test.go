package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"myriad/internal/devcluster/hadoop"
	"myriad/internal/testbed"
	"myriad/webapp/api"
)

func TestAFailingHealthScriptCostsOneNodeAndNoLeaseStaysBehind(t *testing.T) {
	dir := t.TempDir()
	script, verdict := filepath.Join(dir, "health"), filepath.Join(dir, "verdict")
	testbed.Check(t, os.WriteFile(script, []byte("#!/bin/sh\ncat "+verdict+" 2>/dev/null\n"), 0o755))
	bed := testbed.Start(t, testbed.Options{Hadoop: hadoop.Options{Properties: map[string]string{
		"yarn.nodemanager.health-checker.script.path": script, "yarn.nodemanager.health-checker.interval-ms": "500",
	}}})
	observer := bed.Observe()
	s, nodes := bed.StartEmptyNodes(2, testbed.Settings{"healing": testbed.Settings{"unhealthyAfter": "8s"}})
	bed.StartSleep()

	testbed.Check(t, os.WriteFile(verdict, []byte("ERROR the script is wrong\n"), 0o644))
	bed.AwaitNoLeases()
	var spared api.Node
	await(t, s, "a node that the budget spares", func(status *api.Status) bool {
		i := slices.IndexFunc(status.Nodes, func(n api.Node) bool { return strings.Contains(n.Reason, "healing.budgetPercent allows 1") })
		if i >= 0 {
			spared = status.Nodes[i]
		}
		return i >= 0
	})
	expectText(t, spared.Reason, "UNHEALTHY", "the script is wrong")

	testbed.Check(t, os.Remove(verdict))
	replaced := nodeWith(t, nodes, func(n api.Node) bool { return n.ID != spared.ID })
	nodeWith(t, s.AwaitActive(2, replaced.ID), func(n api.Node) bool { return n.ID == spared.ID })
	observer.Stop()
}

func TestAFrameworkThatMesosHasRemovedIsRegisteredAfresh(t *testing.T) {
	bed := testbed.Start(t, testbed.Options{Agents: 2})
	s := bed.StartScheduler("removed", oneSmall)
	node := s.AwaitActive(1)[0]
	for _, whileAway := range []bool{false, true} {
		removed := s.Status().Framework.ID
		if whileAway {
			s.Stop()
		}
		bed.Mesos.Teardown(removed)
		if whileAway {
			s.Start()
		}
		node = s.AwaitActive(1, node.ID)[0]
		testbed.Eventually(t, func() error {
			if tasks := bed.Mesos.Tasks(); len(tasks) != 1 || tasks[0].ID != node.ID || tasks[0].FrameworkID == removed || len(bed.NodeManagers()) != 1 {
				return fmt.Errorf("after the removal of %s, Mesos has %+v", removed, tasks)
			}
			return nil
		})
	}
}
