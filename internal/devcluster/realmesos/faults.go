package realmesos

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mesos/mesos-go/api/v1/lib/master"
)

// FailOver kills the leading master, and returns once another leads and has all agents.
func (c *Cluster) FailOver(ctx context.Context) error {
	reply, err := c.ask(ctx, master.Call_GET_MASTER)
	if err != nil {
		return err
	}
	c.mu.Lock()
	i := slices.IndexFunc(c.masters, func(d *daemon) bool { return d.port == int(reply.GetGetMaster().GetMasterInfo().GetPort()) })
	if i < 0 || len(c.masters) <= quorum {
		c.mu.Unlock()
		return errors.New("the other masters would have no quorum")
	}
	dead := c.masters[i]
	c.masters = slices.Delete(c.masters, i, i+1)
	c.mu.Unlock()
	if err := dead.kill(); err != nil {
		return err
	}
	return c.awaitAgents(ctx, len(c.agents))
}

// RestartAgent kills an agent's process alone, and returns once its successor has registered.
func (c *Cluster) RestartAgent(ctx context.Context, hostname string) error {
	agent := c.agents[hostname]
	if agent == nil {
		return fmt.Errorf("there is no agent %s", hostname)
	}
	if err := agent.crash(); err != nil {
		return err
	}
	if err := c.await(ctx, func(active int) bool { return active < len(c.agents) }); err != nil {
		return err
	}
	if err := agent.start(); err != nil {
		return err
	}
	return c.awaitAgents(ctx, len(c.agents))
}
