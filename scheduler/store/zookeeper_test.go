package store

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"myriad/internal/devcluster/zkserver"
	"myriad/internal/zookeeper"
	"myriad/scheduler/core"
)

// relay counts what clients send to ZooKeeper, and breaks the connection at a limit.
type relay struct{ sent, limit atomic.Int64 }

func startRelay(t *testing.T, root zookeeper.Address) (*relay, zookeeper.Address) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	r, server := &relay{}, root.Servers[0]
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go r.pass(client, server)
		}
	}()
	root.Servers = []string{listener.Addr().String()}
	return r, root
}

func (r *relay) pass(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() { _, _ = io.Copy(client, server) }()
	for buffer := make([]byte, 4096); ; {
		n, err := client.Read(buffer)
		if limit := r.limit.Load(); err != nil || r.sent.Add(int64(n)) > limit && limit > 0 {
			r.limit.Store(0)
			return
		}
		_, _ = server.Write(buffer[:n])
	}
}

func TestAWriteCostsWhatChanged(t *testing.T) {
	relay, root := startRelay(t, newZKPlace(t, zkserver.ForTest(t), "cost").root)
	check(t, hold(t.Context(), NewElection(root, testTimeout, "", ""), func(s Store) error {
		check(t, loadAndSave(core.Changes{Put: manyTasks()})(s))
		before := relay.sent.Load()
		check(t, s.Save(core.Changes{Put: pending("nm.small.7"), Delete: []string{"nm.small.8"}}))
		if cost := relay.sent.Load() - before; cost > 500 {
			t.Errorf("two small changes took %d bytes", cost)
		}
		huge := core.Task{ID: "huge", Constraints: []string{strings.Repeat("x", 1<<20)}}
		if err := s.Save(core.Changes{Put: []core.Task{huge}}); err == nil || !strings.Contains(err.Error(), "shorten its constraints") {
			t.Errorf("a record of 1 MiB got %v", err)
		}
		return s.Confirm()
	}))
}

func TestALargeWriteThatIsCutAnywhereIsMadeWholeOrNotAtAll(t *testing.T) {
	server, outcomes := zkserver.ForTest(t), map[bool]int{}
	before := core.Stored{Tasks: pending("old")}
	after := core.Stored{Framework: core.Framework{ID: "f"}, Tasks: manyTasks()}
	for i, cut := range []int64{100, 5000, 100_000, 900_000, 1_500_000, 2_200_000} {
		relay, root := startRelay(t, newZKPlace(t, server, strings.Repeat("c", i+1)).root)
		// The same process comes back, and so need not wait for its old session to time out.
		election := NewElection(root, testTimeout, "", "")
		failure := hold(t.Context(), election, func(s Store) error {
			check(t, loadAndSave(core.Changes{Put: before.Tasks})(s))
			relay.limit.Store(relay.sent.Load() + cut)
			return s.Save(core.Changes{Framework: &after.Framework, Put: after.Tasks, Delete: []string{"old"}})
		})
		if !errors.Is(failure, ErrInterrupted) {
			t.Fatalf("cut at %d: %v", cut, failure)
		}
		made := errors.Is(failure, ErrMaybeStored)
		outcomes[made]++
		check(t, hold(t.Context(), election, loadAndSave()))
		p := newZKPlace(t, server, strings.Repeat("c", i+1))
		expectStored(t, p, map[bool]core.Stored{false: before, true: after}[made])
		if pieces, _, err := p.session.Children(p.root.Path + journalNode); err != nil || len(pieces) > 0 {
			t.Errorf("cut at %d: the journal has %v, %v", cut, pieces, err)
		}
	}
	if len(outcomes) != 2 {
		t.Errorf("the cuts fell on one side of the decision: %v", outcomes)
	}
}

// contender is a scheduler in line.
type contender struct {
	lines  chan Line
	stores chan Store
	result chan error
	leave  func()
}

// contend goes on working after its turn has ended, as a process that was paused does.
func contend(t *testing.T, root zookeeper.Address, url, token string) contender {
	ctx, leave := context.WithCancel(t.Context())
	c := contender{make(chan Line, 100), make(chan Store, 1), make(chan error, 1), leave}
	go func() {
		c.result <- NewElection(root, testTimeout, url, token).Hold(ctx, func(line Line) { c.lines <- line }, func(_ context.Context, s Store) error {
			_, err := s.Load()
			c.stores <- s
			<-ctx.Done()
			return err
		})
	}()
	<-c.lines
	return c
}

func TestADeposedLeaderChangesNothingAndTheNextInLineGoesOn(t *testing.T) {
	p := newZKPlace(t, zkserver.ForTest(t), "fence")
	first := contend(t, p.root, "http://a", "token")
	second, third := contend(t, p.root, "http://b", "token"), contend(t, p.root, "http://c", "token")
	deposed := <-first.stores
	for line := range first.lines {
		if line.Leads && slices.Equal(line.URLs, []string{"http://a", "http://b", "http://c"}) {
			break
		}
	}
	check(t, deposed.Save(core.Changes{Put: pending("a")}))

	// That is all that the end of a session does.
	check(t, p.session.Delete(deposed.(*ZooKeeper).fence, -1))
	leader := <-second.stores
	for _, err := range []error{
		deposed.Confirm(), deposed.Save(core.Changes{Put: pending("late")}), deposed.Save(core.Changes{Put: manyTasks()}), deposed.Save(core.Changes{Wipe: true}),
	} {
		if !errors.Is(err, ErrInterrupted) || errors.Is(err, ErrMaybeStored) {
			t.Errorf("the deposed leader got %v", err)
		}
	}
	if stored, err := leader.Load(); err != nil || len(stored.Tasks) != 1 || len(third.stores) > 0 {
		t.Errorf("the next has %+v, %v", stored, err)
	}

	check(t, leader.Save(core.Changes{Wipe: true}))
	second.leave()
	if err := <-third.result; !errors.Is(err, ErrShutDown) {
		t.Errorf("after a shutdown, a standby got %v", err)
	}
}

func TestAnotherTokenOrOtherCredentialsAreRefused(t *testing.T) {
	server := zkserver.ForTest(t)
	p := newZKPlace(t, server, "guarded")
	<-contend(t, p.root, "http://a", "token").stores
	if err := <-contend(t, p.root, "http://b", "another").result; err == nil || !strings.Contains(err.Error(), "same tokenFile") {
		t.Errorf("with another token: %v", err)
	}
	for _, credentials := range []string{"", "myriad:guess@"} {
		other := zookeeper.Parse(credentials + server.Address + p.root.Path)
		_, readErr := InZooKeeper(t.Context(), other, testTimeout)
		for _, err := range []error{readErr, hold(t.Context(), NewElection(other, testTimeout, "http://b", "token"), loadAndSave())} {
			if err == nil || !strings.Contains(err.Error(), "denies access") || errors.Is(err, ErrInterrupted) {
				t.Errorf("as %q: %v", credentials, err)
			}
		}
	}
	neighbour := zookeeper.Parse("other:secret@"+server.Address).Below("myriad", "neighbour")
	check(t, hold(t.Context(), NewElection(neighbour, testTimeout, "", ""), loadAndSave()))
}
