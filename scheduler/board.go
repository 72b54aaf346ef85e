package scheduler

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"sync"

	"myriad/scheduler/core"
	"myriad/scheduler/store"
)

const (
	endedKept = 100
	// EventsKept is how many events the board remembers.
	EventsKept = 1000
)

// Board shows the stored state to any number of readers. They hold its lock
// only to copy pointers, so they never keep the loop waiting for long.
type Board struct {
	mu      sync.Mutex
	cluster core.ClusterView
	nodes   map[string]*core.NodeView
	ended   []*core.NodeView
	waits   map[int]*core.OfferWait
	events  []core.Event

	store         core.Link
	line          store.Line
	leadership    Leadership
	leaderChanged chan struct{}

	// The run's name keeps a revision from meaning something else after a restart.
	run      string
	revision uint64
	changed  chan struct{}
}

// Snapshot is the board at one moment.
type Snapshot struct {
	Revision string
	core.ClusterView
	Store core.Link
	// Schedulers holds the URLs of those that share the store, this one's first.
	Schedulers []string
	// Nodes is oldest first, and Ended latest first.
	Nodes, Ended []*core.NodeView
	// Waits is by NodeView.Wait, and so is reasons, which has each in words.
	Waits   map[int]*core.OfferWait
	reasons map[int]string
}

func newBoard(storeName string) *Board {
	return &Board{
		run: rand.Text()[:8], nodes: map[string]*core.NodeView{}, waits: map[int]*core.OfferWait{}, changed: make(chan struct{}),
		store: core.Link{Address: storeName}, leaderChanged: make(chan struct{}),
	}
}

// update takes the core's changes. The first of a term replace what the board had.
func (b *Board) update(changes core.ViewChanges, first bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if first {
		clear(b.nodes)
		clear(b.waits)
		b.store.Connected, b.store.Problem = true, ""
		b.setLeader(true, "")
	}
	changed := first || len(changes.Events) > 0 || !reflect.DeepEqual(b.cluster, changes.Cluster)
	logLink("Mesos", b.cluster.Mesos, changes.Cluster.Mesos, first)
	logLink("YARN", b.cluster.YARN, changes.Cluster.YARN, first)
	if problem := changes.Cluster.Elastic.Unanchored; problem != "" && problem != b.cluster.Elastic.Unanchored {
		slog.Warn("there are no anchors", "problem", problem)
	}
	b.cluster = changes.Cluster
	for _, event := range changes.Events {
		slog.Info(event.Text, "event", event.Kind)
		b.events = append(b.events[max(len(b.events)-EventsKept+1, 0):], event)
	}
	for id, wait := range changes.Waits {
		changed = changed || !reflect.DeepEqual(b.waits[id], wait)
		if b.waits[id] = wait; wait == nil {
			delete(b.waits, id)
		}
	}
	for _, node := range changes.Nodes {
		changed = b.put(&node) || changed
	}
	if changed {
		b.revise()
	}
}

func (b *Board) revise() {
	b.revision++
	close(b.changed)
	b.changed = make(chan struct{})
}

func (b *Board) put(node *core.NodeView) (changed bool) {
	before := b.nodes[node.ID]
	if reflect.DeepEqual(before, node) {
		return false
	}
	if placed := node.Launch != nil || node.Reservation != nil; placed && (before == nil || before.State != node.State) {
		slog.Info("node is "+string(node.State), "node", node.ID, "host", node.Host(), "reason", node.Reason)
	}
	b.nodes[node.ID] = node
	if node.State == core.Gone {
		delete(b.nodes, node.ID)
		b.ended = append(b.ended[max(len(b.ended)-endedKept+1, 0):], node)
	}
	return true
}

func logLink(peer string, before, now core.Link, first bool) {
	switch {
	case first || before == now:
	case now.Connected:
		slog.Info("connected to "+peer, "address", now.Address)
	default:
		slog.Warn("not connected to "+peer, "problem", now.Problem)
	}
}

func (b *Board) revisionText() string { return fmt.Sprintf("%s-%d", b.run, b.revision) }

// Cluster returns the state of the cluster as a whole.
func (b *Board) Cluster() core.ClusterView {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.cluster
}

// Events returns up to so many of the latest events, oldest first.
func (b *Board) Events(limit int) []core.Event {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.events[max(len(b.events)-limit, 0):])
}

// Snapshot waits until the revision is another than after, or ctx is done, and returns the board.
func (b *Board) Snapshot(ctx context.Context, after string) Snapshot {
	b.mu.Lock()
	if changed := b.changed; b.revisionText() == after {
		b.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		b.mu.Lock()
	}
	snapshot := Snapshot{
		Revision: b.revisionText(), ClusterView: b.cluster, Store: b.store, Schedulers: b.line.URLs,
		Ended: slices.Clone(b.ended), Waits: maps.Clone(b.waits),
		Nodes: slices.AppendSeq(make([]*core.NodeView, 0, len(b.nodes)), maps.Values(b.nodes)),
	}
	b.mu.Unlock()
	slices.SortFunc(snapshot.Nodes, func(a, b *core.NodeView) int { return a.Compare(&b.Task) })
	slices.Reverse(snapshot.Ended)
	snapshot.reasons = make(map[int]string, len(snapshot.Waits))
	for id, wait := range snapshot.Waits {
		snapshot.reasons[id] = wait.String()
	}
	return snapshot
}

// Reason says what a node waits for, or why it ended.
func (s Snapshot) Reason(node *core.NodeView) string {
	shared := s.reasons[node.Wait]
	if node.Wait != 0 && !s.Mesos.Connected {
		shared = "waiting for Mesos: " + s.Mesos.Problem
	}
	if shared == "" || node.Reason == "" {
		return shared + node.Reason
	}
	return shared + "; " + node.Reason
}
