// Package devcluster runs a whole cluster on one machine: real Hadoop, real
// Mesos or a stand-in for it, and Myriad's scheduler.
package devcluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"myriad/internal/devcluster/hadoop"
	"myriad/internal/devcluster/host"
	"myriad/internal/devcluster/realmesos"
	"myriad/internal/devcluster/standin"
	"myriad/internal/devcluster/topology"
	"myriad/internal/devcluster/zkserver"
)

// MaxAgents leaves ports for other clusters on the same machine.
const MaxAgents = 50

// Options says what to start.
type Options struct {
	// Dir receives every file. What an earlier cluster left there is deleted.
	Dir    string
	Agents int
	// AgentResources is each agent's --resources without the ports; by default
	// 8 cpus and 8192 MB.
	AgentResources string
	// MesosBin holds mesos-master and mesos-agent. Without it the stand-in runs.
	MesosBin string
	// HA adds a ZooKeeper, in which three masters elect their leader and schedulers keep their state.
	HA bool
	// HadoopVersion is hadoop.DefaultVersion unless set.
	HadoopVersion string
	Hadoop        hadoop.Options
	// Progress, if set, is told of each step that takes long.
	Progress io.Writer
}

// Cluster is a running Mesos beside a running ResourceManager.
type Cluster struct {
	Dir     string
	Masters Mesos
	// ZooKeeper is nil without HA.
	ZooKeeper *zkserver.Server
	Agents    []topology.Agent
	Hadoop    *hadoop.Cluster

	zkPassword string
	// undo holds a step for each thing that was started or claimed, oldest first.
	undo []func() error
}

// Start returns once every agent is registered and the ResourceManager is active.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	if options.Agents < 1 || options.Agents > MaxAgents {
		return nil, fmt.Errorf("the local cluster cannot have %d agents; choose from 1 to %d", options.Agents, MaxAgents)
	}
	c := &Cluster{}
	if err := c.start(ctx, options); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context, options Options) error {
	progress := cmp.Or(options.Progress, io.Discard)
	version := cmp.Or(options.HadoopVersion, hadoop.DefaultVersion)
	if err := c.claimFolder(options.Dir); err != nil {
		return err
	}
	release, err := hadoop.Resolve(ctx, version, progress)
	if err != nil {
		return err
	}
	var names []string
	for i := range options.Agents {
		agent, err := c.newAgent(i+1, cmp.Or(options.AgentResources, "cpus:8;mem:8192"))
		if err != nil {
			return err
		}
		c.Agents, names = append(c.Agents, agent), append(names, agent.Hostname)
	}

	fmt.Fprintf(progress, "Starting Mesos and the ResourceManager of Hadoop %s in %s\n", version, c.Dir)
	var both sync.WaitGroup
	var hadoopErr error
	both.Go(func() { c.Hadoop, hadoopErr = release.Start(ctx, c.Dir, names, options.Hadoop) })
	mesosErr := c.startMesos(ctx, options, progress)
	both.Wait()
	if hadoopErr == nil {
		c.undo = append(c.undo, c.Hadoop.Close)
	}
	return cmp.Or(mesosErr, hadoopErr)
}

func (c *Cluster) newAgent(number int, resources string) (topology.Agent, error) {
	ports, err := c.claimPorts()
	if err != nil {
		return topology.Agent{}, err
	}
	// Browsers take any name under .localhost for loopback, so YARN's links work.
	name := fmt.Sprintf("agent%d.localhost", number)
	env := hadoop.AgentEnvironment(c.Dir, name)
	env["PATH"], env[host.MemberVariable] = os.Getenv("PATH"), c.Dir
	return topology.Agent{
		Hostname:    name,
		Resources:   fmt.Sprintf("%s;ports:[%d-%d]", resources, ports.First, ports.Last),
		Attributes:  fmt.Sprintf("rack:r%d", 2-number%2),
		Zone:        fmt.Sprintf("z%d", 1+(number-1)%3),
		ExecutorEnv: env,
	}, nil
}

func (c *Cluster) claimPorts() (*host.Ports, error) {
	ports, err := host.ClaimPorts()
	if err == nil {
		c.undo = append(c.undo, ports.Close)
	}
	return ports, err
}

// Mesos is real Mesos, or the stand-in.
type Mesos interface {
	// URL returns the base URL of a master that lives.
	URL() string
	// FailOver kills the leading master, once, and returns when another leads.
	FailOver(context.Context) error
	// RestartAgent kills an agent, but not its executors, and returns once it is back.
	RestartAgent(ctx context.Context, hostname string) error
	Close() error
}

func (c *Cluster) startMesos(ctx context.Context, options Options, progress io.Writer) (err error) {
	dir := filepath.Join(c.Dir, mesosFolder)
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	if options.HA {
		if err := c.startZooKeeper(ctx, progress); err != nil {
			return err
		}
	}
	if options.MesosBin == "" {
		c.Masters, err = standin.Start(ctx, standin.Options{Dir: dir, Agents: c.Agents, ZooKeeper: c.zkURL("mesos")})
	} else {
		c.Masters, err = realmesos.Start(ctx, realmesos.Options{BinDir: options.MesosBin, Dir: dir, Agents: c.Agents, ZooKeeper: c.zkURL("mesos")})
	}
	if err == nil {
		c.undo = append(c.undo, c.Masters.Close)
	}
	return err
}

func (c *Cluster) startZooKeeper(ctx context.Context, progress io.Writer) error {
	classPath, err := zkserver.ClassPath(ctx, progress)
	if err != nil {
		return err
	}
	if c.ZooKeeper, err = zkserver.Start(ctx, classPath, filepath.Join(c.Dir, zooKeeperFolder)); err == nil {
		c.undo, c.zkPassword = append(c.undo, c.ZooKeeper.Close), rand.Text()
	}
	return err
}

// zkURL returns a node of the user's own, or nothing if there is no ZooKeeper.
func (c *Cluster) zkURL(user string) string {
	if c.ZooKeeper == nil {
		return ""
	}
	return fmt.Sprintf("zk://%s:%s@%s/%[1]s", user, c.zkPassword, c.ZooKeeper.Address)
}

func (c *Cluster) killMembers() error { return host.KillMembers(c.Dir) }

// Close ends every process of the cluster, and leaves its logs.
func (c *Cluster) Close() error {
	var errs []error
	for _, step := range slices.Backward(c.undo) {
		errs = append(errs, step())
	}
	c.undo = nil
	return errors.Join(errs...)
}
