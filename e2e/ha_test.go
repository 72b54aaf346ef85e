package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"myriad/internal/devcluster/host"
	"myriad/internal/testbed"
	"myriad/webapp/api"
)

// haCluster is three schedulers with two elastic nodes.
type haCluster struct {
	*testbed.Bed
	t          *testing.T
	schedulers testbed.Ensemble
	nodes      []api.Node
}

func (c *haCluster) killLeader() {
	dead := c.schedulers.AwaitLeader()
	dead.Process.Kill()
	c.schedulers.Without(dead).AwaitLeader()
	dead.Start()
}

// pauseLeader wakes it once its successor has changed the node sizes that it remembers.
func (c *haCluster) pauseLeader() {
	deposed := c.schedulers.AwaitLeader()
	testbed.Check(c.t, deposed.Process.Pause())
	successor := c.schedulers.Without(deposed).AwaitLeader()
	app, _ := c.StartSleep()
	logged := len(readFile(c.t, successor.Process.LogPath()))
	testbed.Check(c.t, deposed.Process.Resume())
	if leader := c.schedulers.AwaitLeader(); leader != successor {
		c.t.Errorf("%s leads, not %s", leader.URL, successor.URL)
	}
	c.YARN.KillApp(app)
	if since := readFile(c.t, successor.Process.LogPath())[logged:]; strings.Contains(since, "Mesos") {
		c.t.Errorf("the successor was disturbed:\n%s", since)
	}
}

func (c *haCluster) restartZooKeeper() {
	c.ZooKeeper.Process.Kill()
	testbed.Eventually(c.t, func() error {
		if _, err := c.schedulers[0].Client.Status(c.t.Context(), ""); err == nil || !strings.Contains(err.Error(), "no scheduler leads: ") {
			return fmt.Errorf("without ZooKeeper the answer is %w", err)
		}
		return nil
	})
	testbed.Check(c.t, c.ZooKeeper.Resume(c.t.Context()))
}

func (c *haCluster) failOverMaster() {
	dead := c.schedulers.AwaitLeader().Status().Mesos.Address
	testbed.Check(c.t, c.Masters.FailOver(c.t.Context()))
	await(c.t, c.schedulers[0], "another master", func(status *api.Status) bool { return status.Mesos.Connected && status.Mesos.Address != dead })
}

func (c *haCluster) restartAgents() {
	for _, node := range c.nodes {
		testbed.Check(c.t, c.Masters.RestartAgent(c.t.Context(), node.Host))
	}
}

// Each fault strikes while the job's maps run on leases. Its reduce needs a new lease afterwards.
func TestAJobOnElasticNodesIsUnharmedByEachFault(t *testing.T) {
	bed := testbed.Start(t, testbed.Options{HA: true, Hadoop: mastersMayFill})
	observer := bed.Observe()
	schedulers := bed.StartEnsemble("ha", nil)
	schedulers[2].FlexUp("zero", 2)
	nodes, framework := schedulers[1].AwaitActive(2), schedulers[0].Status().Framework.ID
	processes := pids(slices.Concat(bed.Executors(), bed.NodeManagers()))

	for _, fault := range []struct {
		name   string
		strike func(*haCluster)
	}{
		{"kill -9 of the leader", (*haCluster).killLeader},
		{"a pause of the leader", (*haCluster).pauseLeader},
		{"a restart of ZooKeeper", (*haCluster).restartZooKeeper},
		{"a master failover", (*haCluster).failOverMaster},
		{"a restart of the agents", (*haCluster).restartAgents},
	} {
		t.Log(fault.name)
		maps := bed.NewGate("map")
		job := startPi(bed, 2, maps)
		awaitGatedTasks(t, bed, 2)

		fault.strike(&haCluster{bed, t, schedulers, nodes})
		maps.Open()

		expectNoAttemptLost(t, bed, job, 2)
		leader := schedulers.AwaitLeader()
		bed.AwaitNoLeases()
		now := leader.AwaitActive(2)
		if id := leader.Status().Framework.ID; id != framework || now[0].ID != nodes[0].ID || now[1].ID != nodes[1].ID {
			t.Fatalf("after %s, framework %s has the nodes %+v", fault.name, id, now)
		}
		if tasks, running := bed.Mesos.Tasks(), pids(slices.Concat(bed.Executors(), bed.NodeManagers())); len(tasks) != 2 || !slices.Equal(running, processes) {
			t.Fatalf("after %s, Mesos has %+v, and %v run in place of %v", fault.name, tasks, running, processes)
		}
	}
	observer.Stop()

	leader := schedulers.AwaitLeader()
	if code := schedulers.Without(leader)[0].Call(http.MethodPost, "/api/framework/shutdown/framework"); code != http.StatusOK {
		t.Fatalf("the shutdown was answered with %d", code)
	}
	for _, s := range schedulers {
		testbed.Check(t, s.Process.Wait(t.Context()))
	}
	bed.AwaitNothingLeft()
}

func TestStandbysServeEverythingAndNoPasswordShows(t *testing.T) {
	bed := testbed.Start(t, testbed.Options{Agents: 1, HA: true})
	schedulers := bed.StartEnsemble("standby", nil)
	leader, standby := schedulers[0], schedulers[2]
	standby.CLI("flexup", "small")

	backup := standby.CLI("state", "export")
	_, executorPath, _ := strings.Cut(backup, `"uri": "`+leader.URL)
	executorPath, _, _ = strings.Cut(executorPath, `"`)
	for _, path := range []string{"/healthz", "/readyz", "/", "/api/state", executorPath} {
		if code := standby.Call(http.MethodGet, path); code != http.StatusOK || path == "" {
			t.Errorf("a standby answers %d to %q", code, path)
		}
	}
	if code := standby.Call(http.MethodPut, "/api/cluster/flexup"); code != http.StatusBadRequest {
		t.Errorf("a standby answers %d to a call with no body", code)
	}
	status := standby.CLI("status")
	report, err := exec.Command(testbed.Binary(t), "doctor", "--config", standby.ConfigPath).Output()
	if err != nil || !strings.Contains(string(report), "ZooKeeper        reached at zk://") || !strings.Contains(status, "Leader     "+leader.URL) {
		t.Errorf("doctor ends with %v after\n%s\nand the status is\n%s", err, report, status)
	}

	schedulers[1].Stop()
	testbed.Check(t, schedulers[1].Configure(testbed.Settings{"tokenFile": nil}))
	refusal := schedulers[1].FailToStart()
	if !strings.Contains(refusal, "has another token") {
		t.Error(refusal)
	}

	_, password, _ := strings.Cut(readFile(t, leader.ConfigPath), "zk://local:")
	password, _, _ = strings.Cut(password, "@")
	shown := fmt.Sprint(backup, status, string(report), refusal, testbed.ProcessesOf(bed.Dir), readFile(t, leader.Process.LogPath()), readFile(t, standby.Process.LogPath()))
	if strings.Contains(shown, password) {
		t.Errorf("the password %q shows in:\n%s", password, shown)
	}
}

func pids(processes []host.Process) (ids []int) {
	for _, p := range processes {
		ids = append(ids, p.PID)
	}
	slices.Sort(ids)
	return ids
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	testbed.Check(t, err)
	return string(text)
}
