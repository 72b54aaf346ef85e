//go:build slow

package e2e

import (
	"slices"
	"syscall"
	"testing"

	"myriad/internal/testbed"
	"myriad/webapp/api"
)

func TestANodeManagerThatHangsIsReplacedAndDrainedWhenItWakes(t *testing.T) {
	bed := testbed.Start(t, testbed.Options{Agents: 2})
	s := bed.StartScheduler("hang", testbed.Settings{"nmInstances": testbed.Settings{"small": 1}, "healing": testbed.Settings{"unhealthyAfter": "1s"}})
	old, frozen := s.AwaitActive(1)[0], only(t, bed.NodeManagers())

	testbed.Check(t, syscall.Kill(frozen.PID, syscall.SIGSTOP))
	await(t, s, "a successor", func(status *api.Status) bool {
		return slices.ContainsFunc(status.Nodes, func(n api.Node) bool { return n.ID != old.ID && n.State == "active" })
	})
	expectText(t, s.CLI("events"), "replacing the node on "+old.Host, "does not answer its executor")

	testbed.Check(t, syscall.Kill(frozen.PID, syscall.SIGCONT))
	expectRunning(t, bed, s.AwaitActive(1, old.ID)[0], smallSize)
}
