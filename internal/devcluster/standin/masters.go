package standin

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/google/uuid"

	"myriad/internal/devcluster/standin/codec"
	"myriad/internal/devcluster/standin/machine"
	"myriad/internal/devcluster/topology"
	"myriad/internal/zookeeper"
)

const (
	zkTimeout   = 3 * time.Second
	redialPause = 100 * time.Millisecond
)

// masterFace is one master's address. All share the machine, as real ones share a registry.
type masterFace struct {
	id     string
	port   int
	server *http.Server
	// withdraw returns once its node in ZooKeeper is gone.
	withdraw func()
}

func (c *Cluster) leader() *masterFace {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.masters[0]
}

func (c *Cluster) startMasters(ctx context.Context, options Options) error {
	for range topology.Masters(options.ZooKeeper) {
		listener, port, err := listen()
		if err != nil {
			return err
		}
		face := &masterFace{id: uuid.NewString(), port: port, withdraw: func() {}}
		if c.driver == nil {
			config := machine.Config{ID: face.id, Port: port, Domain: topology.MasterDomain(options.Agents)}
			_, _ = rand.Read(config.Seed[:]) // it never fails
			c.driver = newDriver(config)
		}
		c.mu.Lock()
		c.masters = append(c.masters, face)
		c.mu.Unlock()
		face.server = c.serve(listener, masterRoutes(c.driver, func() bool { return c.leader() == face }))
		if options.ZooKeeper != "" {
			if err := c.announce(ctx, face, zookeeper.Parse(options.ZooKeeper)); err != nil {
				return err
			}
		}
	}
	return nil
}

// announce keeps the master's node in ZooKeeper, and returns once that is first there.
// After a restart of ZooKeeper another may be listed before the leader, which it redirects to.
func (c *Cluster) announce(ctx context.Context, face *masterFace, election zookeeper.Address) error {
	var info []byte
	var err error
	c.driver.step(func(m *machine.Machine) { info, err = codec.JSON.Encode(m.InfoOf(face.id, face.port)) })
	if err != nil {
		return err
	}
	session, err := register(ctx, election, info)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	face.withdraw = func() { stop(); running.Wait() }
	running.Go(func() {
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-session.Life.Done():
				time.Sleep(redialPause)
				if next, err := register(ctx, election, info); err == nil {
					session = next
				}
			}
		}
		session.Close()
	})
	return nil
}

func register(ctx context.Context, election zookeeper.Address, info []byte) (*zookeeper.Session, error) {
	session, err := zookeeper.Dial(ctx, election, zkTimeout)
	if err != nil {
		return nil, err
	}
	if err = session.MakePath(election.Path); err == nil {
		_, err = session.Create(election.Path+"/json.info_", info, zk.FlagEphemeralSequential, session.ACL)
	}
	if err != nil {
		session.Close()
		return nil, err
	}
	return session, nil
}

// FailOver kills the leading master, and returns once the next one leads.
func (c *Cluster) FailOver(context.Context) error {
	c.mu.Lock()
	if len(c.masters) < 2 {
		c.mu.Unlock()
		return errors.New("no other master is left")
	}
	dead, next := c.masters[0], c.masters[1]
	c.driver.step((*machine.Machine).KillMaster)
	c.masters = c.masters[1:]
	c.mu.Unlock()
	err := dead.server.Close()
	dead.withdraw()
	c.driver.step(func(m *machine.Machine) { m.Elect(next.id, next.port) })
	return err
}
