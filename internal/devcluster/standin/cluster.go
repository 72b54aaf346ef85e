// Package standin runs a Mesos master and its agents on loopback, in this
// process, for trying and testing frameworks. Executors are real processes.
// Every decision is made in package machine; this one adds HTTP, a clock and containers.
//
// As on a stock agent, a task's user must exist. Its executor still runs as the current one.
package standin

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/user"
	"path/filepath"
	"sync"
	"time"

	"myriad/internal/devcluster/host"
	"myriad/internal/devcluster/standin/container"
	"myriad/internal/devcluster/standin/machine"
	"myriad/internal/devcluster/standin/proctree"
	"myriad/internal/devcluster/topology"
)

// A real agent takes about this long from its start until it listens.
const agentStartTime = 500 * time.Millisecond

// Options says what to start.
type Options struct {
	// Dir receives the agents' sandboxes.
	Dir    string
	Agents []topology.Agent
	// ZooKeeper, if set, is the zk:// URL at which three masters elect their leader.
	ZooKeeper string
}

// Cluster is a running master and its agents.
type Cluster struct {
	mu sync.Mutex
	// masters holds those that live, the leader first.
	masters  []*masterFace
	agentIDs map[string]string // by host name
	servers  []*http.Server
	// agentDirs each hold the sandboxes of one agent.
	agentDirs []string
	driver    *driver
	closeOnce sync.Once
	closeErr  error
}

// Start returns once every agent is registered. The cluster outlives ctx, and runs until Close.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	if err := errors.Join(ctx.Err(), topology.Check(options.Agents)); err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(options.Dir)
	if err != nil {
		return nil, err
	}
	c := &Cluster{agentIDs: map[string]string{}}
	if err := c.startMasters(ctx, options); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	for _, agent := range options.Agents {
		if err := c.addAgent(agent, filepath.Join(dir, agent.Hostname)); err != nil {
			return nil, errors.Join(err, c.Close())
		}
	}
	return c, nil
}

func (c *Cluster) addAgent(agent topology.Agent, workDir string) error {
	if err := os.MkdirAll(workDir, 0o750); err != nil {
		return fmt.Errorf("agent %s: %w", agent.Hostname, err)
	}
	listener, port, err := listen()
	if err != nil {
		return err
	}
	id, err := c.driver.addAgent(machine.AgentConfig{Agent: agent, Port: port, WorkDir: workDir, HasUser: hasUser})
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	dir := filepath.Join(workDir, "slaves", id)
	c.agentDirs, c.agentIDs[agent.Hostname] = append(c.agentDirs, dir), id
	c.serve(listener, agentRoutes(c.driver, id, sandboxes{dir}))
	return nil
}

func hasUser(name string) bool {
	_, err := user.Lookup(name)
	return err == nil
}

// newFetcher gives each registration of an agent an empty cache, as a restart does in Mesos.
func newFetcher(workDir, agentID string) *container.Fetcher {
	return &container.Fetcher{CacheDir: filepath.Join(workDir, "fetch", agentID)}
}

func listen() (net.Listener, int, error) {
	listener, err := net.Listen("tcp", machine.IP+":0")
	if err != nil {
		return nil, 0, fmt.Errorf("listen on loopback: %w", err)
	}
	return listener, listener.Addr().(*net.TCPAddr).Port, nil
}

func (c *Cluster) serve(listener net.Listener, routes http.Handler) *http.Server {
	server := &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}
	c.servers = append(c.servers, server)
	go server.Serve(listener) //nolint:errcheck // it ends with Close
	return server
}

// URL returns the base URL of a master.
func (c *Cluster) URL() string { return fmt.Sprintf("http://%s:%d", machine.IP, c.leader().port) }

// RestartAgent kills an agent, but not its executors, and returns once it has registered again.
func (c *Cluster) RestartAgent(ctx context.Context, hostname string) error {
	id := c.agentIDs[hostname]
	if id == "" {
		return fmt.Errorf("there is no agent %s", hostname)
	}
	c.driver.step(func(m *machine.Machine) { m.StopAgent(id) })
	time.Sleep(agentStartTime)
	c.driver.step(func(m *machine.Machine) { m.StartAgent(id) })
	return host.Poll(ctx, func() (back bool) {
		c.driver.step(func(m *machine.Machine) { back = m.InContact(id) })
		return back
	})
}

// Close ends every process of the cluster, even those that outlived their container.
func (c *Cluster) Close() error {
	c.closeOnce.Do(func() {
		for _, server := range c.servers {
			c.closeErr = errors.Join(c.closeErr, server.Close())
		}
		for _, face := range c.masters {
			face.withdraw()
		}
		if c.driver != nil {
			c.driver.stop()
		}
		for _, dir := range c.agentDirs {
			c.closeErr = errors.Join(c.closeErr, proctree.KillSandboxed(dir))
		}
	})
	return c.closeErr
}
