package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"myriad/internal/devcluster/hadoop"
	"myriad/internal/devcluster/host"
	"myriad/internal/testbed"
)

func TestTheClusterOutlivesItsSchedulerUntilItIsShutDown(t *testing.T) {
	bed := testbed.Start(t, testbed.Options{Agents: 2})
	scheduler := bed.StartScheduler("restart", oneSmall)
	node := scheduler.AwaitActive(1)[0]
	framework := scheduler.Status().Framework.ID
	nodeManager := only(t, bed.NodeManagers())

	crash := func() { scheduler.Process.Kill() }
	for _, end := range []func(){scheduler.Stop, crash, crash} {
		end()
		expectRunning(t, bed, node, smallSize)
		scheduler.Start()
		adopted := scheduler.AwaitActive(1)[0]
		if id := scheduler.Status().Framework.ID; id != framework || adopted.ID != node.ID {
			t.Fatalf("want node %s of framework %s, have %s of %s", node.ID, framework, adopted.ID, id)
		}
		if now := only(t, bed.NodeManagers()); now.PID != nodeManager.PID {
			t.Fatalf("the NodeManager was %v and is now %v", nodeManager, now)
		}
	}

	// nmInstances counts once.
	scheduler.CLI("flexdown", "small")
	crash()
	scheduler.Start()
	if nodes, frameworks := scheduler.Status().Nodes, bed.Mesos.Frameworks(); len(nodes) > 0 || !slices.Equal(frameworks, []string{framework}) {
		t.Fatalf("after a flexdown to 0 there are the nodes %+v and the frameworks %v", nodes, frameworks)
	}
	scheduler.CLI("flexup", "small")

	if code := scheduler.Call(http.MethodPost, "/api/framework/shutdown/framework"); code != http.StatusOK {
		t.Fatalf("the shutdown was answered with %d", code)
	}
	testbed.Check(t, scheduler.Process.Wait(t.Context()))
	bed.AwaitNothingLeft()

	scheduler.Start()
	fresh := scheduler.AwaitActive(1, node.ID)[0]
	if id := taskOf(t, bed, fresh).FrameworkID; id == framework {
		t.Errorf("the framework %s came back after its teardown", id)
	}
}

func TestANodeAndItsWorkOutliveTheResourceManager(t *testing.T) {
	bed := testbed.Start(t, testbed.Options{Agents: 2, Hadoop: hadoop.Options{Recovery: true}})
	scheduler := bed.StartScheduler("recovery", oneSmall)
	node := scheduler.AwaitActive(1)[0]
	_, sleeper := bed.StartSleep()

	bed.Hadoop.ResourceManager().Kill()
	testbed.Check(t, bed.Hadoop.StartResourceManager(t.Context()))

	// A node that joins now shows that the scheduler has found the new one.
	scheduler.FlexUp("medium", 1)
	nodes := scheduler.AwaitActive(2)
	if nodes[0].ID != node.ID {
		t.Errorf("%s was replaced by %s", node.ID, nodes[0].ID)
	}
	testbed.Eventually(t, func() error {
		if listed, _ := bed.YARN.RunningNode(node.YARNNodeID); listed.Containers != 1 {
			return fmt.Errorf("YARN has not got the container back: %+v", listed)
		}
		return nil
	})
	if !slices.ContainsFunc(bed.Containers(), func(p host.Process) bool { return p.PID == sleeper.PID }) {
		t.Errorf("the container %v is gone", sleeper)
	}
}

func TestAJobOnElasticNodesSurvivesTheLossOfItsResourceManager(t *testing.T) {
	for name, standby := range map[string]bool{"restart": false, "failover": true} {
		t.Run(name, func(t *testing.T) {
			bed := testbed.Start(t, testbed.Options{Agents: 2, Hadoop: hadoop.Options{Recovery: true, Standby: standby}})
			observer := bed.Observe()
			scheduler, nodes := bed.StartEmptyNodes(2, nil)
			maps := bed.NewGate("map")
			job := startPi(bed, 3, maps)
			bed.YARN.AwaitContainers(4)
			awaitGatedTasks(t, bed, 3)

			if standby {
				testbed.Check(t, bed.Hadoop.FailOver(t.Context()))
			} else {
				// The scheduler too has to find its leases again.
				bed.Hadoop.ResourceManager().Kill()
				scheduler.Process.Kill()
				testbed.Check(t, bed.Hadoop.StartResourceManager(t.Context()))
				scheduler.Start()
			}
			maps.Open()

			expectNoAttemptLost(t, bed, job, 3)
			bed.AwaitNoLeases()
			observer.Stop()
			if now := scheduler.AwaitActive(2); now[0].ID != nodes[0].ID || now[1].ID != nodes[1].ID {
				t.Errorf("the nodes were %+v and are %+v", nodes, now)
			}
		})
	}
}
