package e2e

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"myriad/internal/devcluster/hadoop"
	"myriad/internal/mesos"
	"myriad/internal/testbed"
	"myriad/webapp/api"
)

func TestAJobRunsOnEmptyNodesWhichThenHoldNothing(t *testing.T) {
	bed := testbed.Start(t, testbed.Options{Agents: 2})
	observer := bed.Observe()
	scheduler, _ := bed.StartEmptyNodes(2, nil)

	expectNoAttemptLost(t, bed, startPi(bed, 4), 4)
	bed.AwaitNoLeases()
	if held := bed.Mesos.Allocated().Amount(); held != amount(t, "cpus:0.8;mem:2560") {
		t.Errorf("Mesos holds %v for two empty nodes", held)
	}
	if leases := len(observer.Stop().Leases); leases < 5 {
		t.Errorf("a master and four maps at once took only %d leases", leases)
	}

	scheduler.Call("POST", "/api/framework/shutdown/framework")
	testbed.Eventually(t, func() error {
		if nodes := bed.YARN.RunningNodes(); len(nodes) > 0 {
			return fmt.Errorf("YARN lists %+v after the teardown", nodes)
		}
		return nil
	})
}

func TestTheExecutorKeepsALeaseInUseAndTheObserverCatchesAnEarlyRelease(t *testing.T) {
	bed := testbed.Start(t, testbed.Options{Agents: 1})
	observer := bed.Observe()
	scheduler, _ := bed.StartEmptyNodes(1, nil)
	bed.StartSleep()
	lease := only(t, bed.Mesos.Leases())

	scheduler.Stop()
	usurper := bed.Subscribe("elastic", lease.FrameworkID, testbed.Decline)
	usurper.Send([]mesos.Call{mesos.Kill{TaskID: lease.ID, AgentID: lease.AgentID}})
	testbed.Eventually(t, func() error {
		if state := only(t, bed.Mesos.Leases()).State; state != "TASK_KILLING" {
			return errors.New("the lease is " + state)
		}
		return nil
	})
	testbed.Check(t, observer.Fault())

	usurper.Send([]mesos.Call{mesos.Kill{TaskID: lease.ID, AgentID: lease.AgentID, Grace: new(time.Duration(0))}})
	testbed.Eventually(t, func() error {
		if fault := observer.Fault(); fault == nil || !strings.Contains(fault.Error(), "but Mesos holds 0 MB") {
			return fmt.Errorf("the observer says %w", fault)
		}
		return nil
	})
}

func TestWithNoNodeAtAllTheAutoscalerRunsAJobAndThenHoldsNothing(t *testing.T) {
	bed := testbed.Start(t, testbed.Options{Agents: 2})
	observer := bed.Observe()
	scheduler := bed.StartScheduler("autoscaled", testbed.Settings{
		"autoscale": testbed.Settings{"zero": testbed.Settings{"min": 0, "max": 2, "idle": "2s"}},
	})
	expectNoAttemptLost(t, bed, startPi(bed, 2), 2)
	bed.AwaitNothingLeft()
	if events := scheduler.CLI("events"); !strings.Contains(events, "zero goes from 0 to 1 node") || !strings.Contains(events, "to 0 nodes: idle for 2s") {
		t.Errorf("the events are:\n%s", events)
	}

	rival := bed.StartRival(16)
	rival.Await(16)
	app := bed.YARN.SubmitSleep(3600)
	await(t, scheduler, "a container that waits with nothing obtainable", func(status *api.Status) bool {
		return status.Elastic.Pending.Count == 1 && status.Elastic.Obtainable == api.Size{}
	})
	rival.Leave()
	bed.AwaitSleeper(app)
	observer.Stop()
}

func TestARivalGetsItsShareOutOfABacklog(t *testing.T) {
	bed := testbed.Start(t, testbed.Options{Agents: 2, Hadoop: mastersMayFill})
	observer := bed.Observe()
	bed.StartEmptyNodes(2, testbed.Settings{"elastic": testbed.Settings{"term": "4s"}})
	for range 150 {
		bed.YARN.SubmitSleep(4)
	}
	testbed.Eventually(t, func() error {
		if leases := len(bed.Mesos.Leases()); leases < 12 {
			return fmt.Errorf("the backlog has %d of 12 leases", leases)
		}
		return nil
	})
	bed.StartRival(16).Await(7)
	if !slices.ContainsFunc(bed.YARN.Apps(), func(app testbed.App) bool { return app.State == "ACCEPTED" && app.RunningContainers < 1 }) {
		t.Error("the rival had to wait until the backlog was gone")
	}
	observer.Stop()
}

func TestOnAStockResourceManagerOnlyFixedProfilesWorkAndDoctorSaysWhy(t *testing.T) {
	bed := testbed.Start(t, testbed.Options{Agents: 1, Hadoop: hadoop.Options{Properties: map[string]string{
		"yarn.scheduler.minimum-allocation-mb": "1024", "yarn.resource-types.memory-mb.minimum-allocation": "",
	}}})
	scheduler := bed.StartScheduler("stock", nil)
	_, err := scheduler.Client.FlexUp(t.Context(), api.FlexRequest{Profile: "zero", Instances: 1})
	if err == nil || !strings.Contains(err.Error(), "yarn.scheduler.minimum-allocation-mb is 1024") {
		t.Errorf("the flexup of an elastic profile gave %v", err)
	}

	report, err := exec.Command(testbed.Binary(t), "doctor", "--config", scheduler.ConfigPath).Output()
	for _, want := range []string{
		"<property><name>yarn.scheduler.minimum-allocation-mb</name><value>1</value></property>",
		"<property><name>yarn.resource-types.memory-mb.minimum-allocation</name><value>1024</value></property>",
		testbed.HadoopVersion() + " at ", "if the ResourceManager restarts meanwhile",
	} {
		if err == nil || !strings.Contains(string(report), want) || strings.Contains(string(report), "not reached") {
			t.Errorf("want a failure, and %q in the report; have %v and:\n%s", want, err, report)
		}
	}

	scheduler.CLI("flexup", "small")
	app, _ := bed.StartSleep()
	bed.YARN.KillApp(app)
	scheduler.CLI("flexdown", "small")
	bed.AwaitNothingLeft()
}
