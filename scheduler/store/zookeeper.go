package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/go-zookeeper/zk"
	"golang.org/x/sync/errgroup"

	"myriad/internal/zookeeper"
	"myriad/scheduler/core"
)

// The nodes below a framework's root. stateNode holds the format.
const (
	stateNode     = "/state"
	frameworkNode = stateNode + "/framework"
	tasksNode     = stateNode + "/tasks"
	journalNode   = stateNode + "/journal"
)

const (
	// A server drops the connection at a request of 1 MiB.
	maxRequestBytes = 768 << 10
	// An operation takes at most this much beside its path and its data.
	operationBytes = 128
	readsAtOnce    = 64
)

// ZooKeeper is a store with one node for each record. Every write is a
// transaction that first checks for the writer's own node in line. That node was
// the oldest, and can never come back, so a deposed leader changes nothing.
type ZooKeeper struct {
	session *zookeeper.Session
	root    zookeeper.Address
	fence   string
	// has holds the IDs of the tasks that have a node.
	has map[string]bool
}

// damage is what is wrong with the content of a store, as opposed to a failure to read it.
type damage struct{ error }

// Load reads everything, and finishes a write that a crash cut short.
func (s *ZooKeeper) Load() (core.Stored, error) {
	stored, err := s.load()
	found, isDamage := errors.AsType[damage](err)
	switch {
	case !isDamage:
		return stored, interrupted(err)
	case errors.Is(found.error, errNewer):
		return stored, fmt.Errorf("the state at %s: %w", s.root, found.error)
	default:
		return stored, fmt.Errorf("the state at %s is damaged: %w; delete that node, and import a backup or tear the framework down in Mesos", s.root, found.error)
	}
}

func (s *ZooKeeper) load() (core.Stored, error) {
	s.has = map[string]bool{}
	if exists, _, err := s.session.Exists(s.root.Path + stateNode); err != nil {
		return core.Stored{}, zookeeper.Explain(s.root.Path+stateNode, err)
	} else if !exists {
		return core.Stored{}, s.commit(
			s.create(stateNode, []byte(strconv.Itoa(Format))), s.create(frameworkNode, []byte("{}")), s.create(tasksNode, nil), s.create(journalNode, nil))
	}
	stored, err := s.readRecords()
	if err != nil {
		return stored, err
	}
	if redone, err := s.redoJournal(); err != nil || !redone {
		return stored, err
	}
	return s.load()
}

func (s *ZooKeeper) readRecords() (stored core.Stored, err error) {
	if err := s.read(stateNode, checkFormat); err != nil {
		return stored, err
	}
	if stored.Framework, err = s.readFramework(); err != nil {
		return stored, err
	}
	names, err := s.children(tasksNode)
	stored.Tasks = make([]core.Task, len(names))
	var readers errgroup.Group
	readers.SetLimit(readsAtOnce)
	for i, name := range names {
		id, _ := url.PathUnescape(name) // a name that is no ID matches no record
		s.has[id] = true
		readers.Go(func() error {
			return s.read(tasksNode+"/"+name, func(text []byte) (err error) {
				stored.Tasks[i], err = decodeTask(id, text)
				return err
			})
		})
	}
	return stored, errors.Join(err, readers.Wait())
}

func (s *ZooKeeper) readFramework() (framework core.Framework, err error) {
	err = s.read(frameworkNode, func(text []byte) (err error) {
		framework, err = decodeFramework(text)
		return err
	})
	return framework, err
}

func (s *ZooKeeper) read(node string, decode func([]byte) error) error {
	text, _, err := s.session.Get(s.root.Path + node)
	if err != nil {
		return s.unreadable(node, err)
	}
	if err := decode(text); err != nil {
		return damage{err}
	}
	return nil
}

func (s *ZooKeeper) children(node string) ([]string, error) {
	names, _, err := s.session.Children(s.root.Path + node)
	if err != nil {
		return nil, s.unreadable(node, err)
	}
	return names, nil
}

func (s *ZooKeeper) unreadable(node string, err error) error {
	if !errors.Is(err, zk.ErrNoNode) {
		return zookeeper.Explain(s.root.Path+node, err)
	}
	// A successor may have deleted it.
	if s.fence != "" && s.Confirm() != nil {
		return zookeeper.ErrLost
	}
	return damage{fmt.Errorf("it lacks the node %s", node[1:])}
}

// Save takes one transaction, unless the changes are too large for that.
func (s *ZooKeeper) Save(changes core.Changes) error {
	operations, err := s.plan(changes)
	if err != nil {
		return err
	}
	if batches := inBatches(operations); len(batches) > 1 {
		return s.saveByJournal(changes, batches)
	}
	return maybeStored(s.commit(operations...))
}

// maybeStored is for the transaction that decides a write.
func maybeStored(err error) error {
	if errors.Is(err, zookeeper.ErrLost) {
		return fmt.Errorf("%w: %w", ErrMaybeStored, err)
	}
	return err
}

// Confirm passes through the ensemble's leader, as a mere read would not.
func (s *ZooKeeper) Confirm() error { return s.commit() }

// operation is one step of a transaction.
type operation struct {
	request any
	bytes   int
}

func (s *ZooKeeper) sized(request any, node string, data []byte) operation {
	return operation{request, operationBytes + len(s.root.Path) + len(node) + len(data)}
}

func (s *ZooKeeper) create(node string, data []byte) operation {
	return s.sized(&zk.CreateRequest{Path: s.root.Path + node, Data: data, Acl: s.session.ACL}, node, data)
}

func (s *ZooKeeper) set(node string, data []byte) operation {
	return s.sized(&zk.SetDataRequest{Path: s.root.Path + node, Data: data, Version: -1}, node, data)
}

func (s *ZooKeeper) delete(node string) operation {
	return s.sized(&zk.DeleteRequest{Path: s.root.Path + node, Version: -1}, node, nil)
}

func taskNode(id string) string { return tasksNode + "/" + url.PathEscape(id) }

// plan counts the changes as made. If they are not, the store is of no more use until its next Load.
func (s *ZooKeeper) plan(changes core.Changes) ([]operation, error) {
	var operations []operation
	if changes.Wipe {
		changes = core.Changes{Framework: &core.Framework{}, Delete: slices.Collect(maps.Keys(s.has))}
		operations = append(operations, s.set(lineNode, nil))
	}
	if changes.Framework != nil {
		text, _ := json.Marshal(changes.Framework) // cannot fail for strings and switches
		operations = append(operations, s.set(frameworkNode, text))
	}
	for _, task := range changes.Put {
		text, err := json.Marshal(task)
		if err != nil {
			return nil, err
		}
		write := s.create
		if s.has[task.ID] {
			write = s.set
		}
		put := write(taskNode(task.ID), text)
		if put.bytes > maxRequestBytes {
			return nil, fmt.Errorf("the record of %s takes %d bytes, and a node of ZooKeeper holds %d; shorten its constraints", task.ID, len(text), maxRequestBytes)
		}
		s.has[task.ID], operations = true, append(operations, put)
	}
	for _, id := range changes.Delete {
		if s.has[id] {
			delete(s.has, id)
			operations = append(operations, s.delete(taskNode(id)))
		}
	}
	return operations, nil
}

func inBatches(operations []operation) (batches [][]operation) {
	for len(operations) > 0 {
		n, bytes := 1, operations[0].bytes
		for ; n < len(operations) && bytes+operations[n].bytes <= maxRequestBytes; n++ {
			bytes += operations[n].bytes
		}
		batches, operations = append(batches, operations[:n]), operations[n:]
	}
	return batches
}

// commit makes one fenced transaction.
func (s *ZooKeeper) commit(operations ...operation) error {
	requests := []any{&zk.CheckVersionRequest{Path: s.fence, Version: -1}}
	for _, operation := range operations {
		requests = append(requests, operation.request)
	}
	results, err := s.session.Multi(requests...)
	if len(results) > 0 && errors.Is(results[0].Error, zk.ErrNoNode) {
		return fmt.Errorf("%w: this scheduler no longer leads", ErrInterrupted)
	}
	return interrupted(zookeeper.Explain(s.root.Path+stateNode, err))
}

// InZooKeeper reports whether a cluster has its state at root. It changes nothing, and joins no line.
func InZooKeeper(ctx context.Context, root zookeeper.Address, timeout time.Duration) (bool, error) {
	session, err := zookeeper.Dial(ctx, root, timeout)
	if err != nil {
		return false, err
	}
	defer session.Close()
	exists, tasks, err := session.Exists(root.Path + tasksNode)
	if !exists || err != nil {
		return false, zookeeper.Explain(root.Path, err)
	}
	framework, err := (&ZooKeeper{session: session, root: root}).readFramework()
	return framework.ID != "" || tasks.NumChildren > 0, err
}
