// Package realmesos runs a Mesos master and its agents on loopback, with the
// posix launcher and no need for root.
package realmesos

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mesos/mesos-go/api/v1/lib/master"

	"myriad/internal/devcluster/host"
	"myriad/internal/devcluster/standin/proctree"
	"myriad/internal/devcluster/topology"
	"myriad/internal/mesos/operator"
)

const (
	startTimeout  = time.Minute
	quorum        = 2
	zkTimeoutFlag = "--zk_session_timeout=4secs"
)

// Options says what to start.
type Options struct {
	// BinDir holds mesos-master and mesos-agent.
	BinDir string
	// Dir receives the logs and the agents' sandboxes.
	Dir    string
	Agents []topology.Agent
	// ZooKeeper, if set, is the zk:// URL at which three masters elect their leader.
	ZooKeeper string
}

// Cluster is a running master and its agents.
type Cluster struct {
	mu        sync.Mutex
	masters   []*daemon
	agents    map[string]*daemon // by host name
	ports     *host.Ports
	workDirs  []string
	closeOnce sync.Once
	closeErr  error
}

// Start returns once every agent is registered. The cluster outlives ctx, and runs until Close.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	dir, err := filepath.Abs(options.Dir)
	if err = errors.Join(err, topology.Check(options.Agents)); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("no answer in %v", startTimeout))
	defer cancel()
	c := &Cluster{agents: map[string]*daemon{}}
	if c.ports, err = host.ClaimPorts(); err != nil {
		return nil, err
	}
	if err := c.start(ctx, options, dir); err != nil {
		return nil, errors.Join(fmt.Errorf("start Mesos from %s, with logs in %s: %w", options.BinDir, dir, err), c.Close())
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context, options Options, dir string) error {
	for i := range topology.Masters(options.ZooKeeper) {
		name := strings.TrimSuffix(fmt.Sprint("master", i+1), "1")
		d := &daemon{
			program: filepath.Join(options.BinDir, "mesos-master"), log: filepath.Join(dir, name+".log"), port: c.ports.First + i,
			flags: append(domainFlags(topology.MasterDomain(options.Agents)), "--hostname="+loopback, "--work_dir="+filepath.Join(dir, name)),
		}
		if options.ZooKeeper == "" {
			d.flags = append(d.flags, "--registry=in_memory")
		} else {
			d.env, d.flags = []string{"MESOS_ZK=" + options.ZooKeeper}, append(d.flags, fmt.Sprint("--quorum=", quorum), zkTimeoutFlag)
		}
		if err := d.start(); err != nil {
			return err
		}
		c.masters = append(c.masters, d)
	}
	// An agent that finds no master would wait out a back-off.
	if err := c.awaitAgents(ctx, 0); err != nil {
		return err
	}
	for i, agent := range options.Agents {
		if err := c.startAgent(options, filepath.Join(dir, agent.Hostname), c.ports.Last-i, agent); err != nil {
			return err
		}
	}
	if options.ZooKeeper != "" {
		for _, d := range c.masters {
			d.supervise()
		}
	}
	return c.awaitAgents(ctx, len(options.Agents))
}

func (c *Cluster) startAgent(options Options, workDir string, port int, agent topology.Agent) error {
	// The agent of an earlier run would try to rejoin a master that is gone.
	if err := errors.Join(os.RemoveAll(filepath.Join(workDir, "meta")), os.RemoveAll(filepath.Join(workDir, "run"))); err != nil {
		return err
	}
	c.workDirs = append(c.workDirs, workDir)
	sizing, err := resourceFlags(options.BinDir, agent.Resources)
	if err != nil {
		return fmt.Errorf("agent %s: %w", agent.Hostname, err)
	}
	flags := []string{
		zkTimeoutFlag, "--hostname=" + agent.Hostname, "--attributes=" + agent.Attributes,
		"--containerizers=mesos", "--launcher=posix", "--isolation=posix/cpu,posix/mem",
		"--no-switch_user", "--no-systemd_enable_support", "--registration_backoff_factor=10ms",
		"--work_dir=" + workDir, "--runtime_dir=" + filepath.Join(workDir, "run"), "--fetcher_cache_dir=" + filepath.Join(workDir, "fetch"),
	}
	// Mesos reads any flag from its environment too, which keeps these values off the command line.
	env := []string{"MESOS_MASTER=" + cmp.Or(options.ZooKeeper, host.Loopback(c.masters[0].port))}
	if len(agent.ExecutorEnv) > 0 {
		variables, err := json.Marshal(agent.ExecutorEnv)
		if err != nil {
			return err
		}
		env = append(env, "MESOS_EXECUTOR_ENVIRONMENT_VARIABLES="+string(variables))
	}
	d := &daemon{
		program: filepath.Join(options.BinDir, "mesos-agent"), log: workDir + ".log", port: port,
		env: env, flags: slices.Concat(flags, sizing, domainFlags(agent.Domain())),
	}
	if err := d.start(); err != nil {
		return err
	}
	c.agents[agent.Hostname] = d
	return nil
}

func (c *Cluster) awaitAgents(ctx context.Context, want int) error {
	return c.await(ctx, func(active int) bool { return active >= want }, slices.Collect(maps.Values(c.agents))...)
}

// await returns when a master leads and its number of active agents will do, or when one of the daemons has ended.
func (c *Cluster) await(ctx context.Context, enough func(active int) bool, needed ...*daemon) error {
	var obstacle, death error
	if err := host.Poll(ctx, func() bool {
		for _, d := range slices.Concat(c.masters, needed) {
			death = cmp.Or(death, d.check())
		}
		reply, err := c.ask(ctx, master.Call_GET_AGENTS)
		active := slices.DeleteFunc(reply.GetGetAgents().GetAgents(), func(a master.Response_GetAgents_Agent) bool { return !a.Active })
		obstacle = cmp.Or(err, fmt.Errorf("%d agents are active", len(active)))
		return death != nil || err == nil && enough(len(active))
	}); err != nil {
		return fmt.Errorf("%w: %w", err, obstacle)
	}
	return death
}

func (c *Cluster) ask(ctx context.Context, question master.Call_Type) (*master.Response, error) {
	return operator.Ask(ctx, host.HTTPClient, c.URL(), nil, &master.Call{Type: question})
}

// URL returns the base URL of a master.
func (c *Cluster) URL() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return "http://" + host.Loopback(c.masters[0].port)
}

// Close ends every process of the cluster, even those that outlived their container or their agent.
func (c *Cluster) Close() error {
	c.closeOnce.Do(func() {
		defer c.ports.Close()
		for _, d := range slices.AppendSeq(slices.Clone(c.masters), maps.Values(c.agents)) {
			c.closeErr = errors.Join(c.closeErr, d.kill())
		}
		for _, dir := range c.workDirs {
			c.closeErr = errors.Join(c.closeErr, proctree.KillSandboxed(dir))
		}
	})
	return c.closeErr
}
