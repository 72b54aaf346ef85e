package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"syscall"
	"time"

	"myriad/internal/devcluster"
	"myriad/internal/devcluster/zkserver"
	"myriad/internal/testbed"
	"myriad/profiles"
	"myriad/webapp/api"
)

const (
	// Every fifth kill has a SIGTERM beside it.
	killsPerHandover = 5
	flexPause        = 2 * time.Millisecond
	// Of so many nodes one stays, which keeps the state at a few thousand.
	keptOneIn = 10
)

// ledger holds what the schedulers have acknowledged. No node fits an agent, so all stay pending.
type ledger struct {
	mu sync.Mutex
	// wanted is by node: true after its flexup, and false after its drain.
	wanted                     map[string]bool
	accepted, unknown, refused int
}

// failover ends the leader of three schedulers again and again, while one client for each keeps flexing.
func failover(t testbed.T, kills int) results {
	bed := testbed.Start(t, testbed.Options{Agents: 2, HA: true})
	schedulers := bed.StartEnsemble("bench", testbed.Settings{"nmInstances": map[string]int{"small": 1}})
	running := schedulers[0].AwaitActive(1)[0]
	books := &ledger{wanted: map[string]bool{}}
	ctx, stop := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()
	for _, s := range schedulers {
		clients.Go(func() { books.flex(ctx, s.Client) })
	}

	var afterTerm, afterKill samples
	pause := randomPauses()
	for kill := range kills {
		if kill%killsPerHandover == 0 {
			afterTerm.add(takeOver(t, schedulers, syscall.SIGTERM, pause))
		}
		afterKill.add(takeOver(t, schedulers, syscall.SIGKILL, pause))
		fmt.Fprintf(t.Output(), "kill %d: a standby serves after %.0f ms\n", kill+1, afterKill[kill])
	}
	stop()
	clients.Wait()

	nodes := schedulers.AwaitLeader().Status().Nodes
	if tasks := bed.Mesos.Tasks(); len(tasks) != 1 || tasks[0].ID != running.ID {
		t.Fatalf("Mesos has %+v in place of %s", tasks, running.ID)
	}
	lost := books.lost(nodes)
	return results{
		"sigtermToServingMs": afterTerm, "killToServingMs": afterKill,
		"zkTimeoutMs": devcluster.ZKTimeout.Milliseconds(), "zkTickMs": zkserver.Tick.Milliseconds(),
		"callsAccepted": books.accepted, "callsRefused": books.refused, "callsOfUnknownOutcome": books.unknown, "acceptedAndLost": lost,
		"nodesAtTheEnd": len(nodes), "bySize": bySize(t, schedulers, pause),
	}
}

// takeOver returns how long after the signal a standby answers for a leader that is subscribed to Mesos.
func takeOver(t testbed.T, schedulers testbed.Ensemble, signal syscall.Signal, pause func()) time.Duration {
	leader := schedulers.AwaitLeader()
	pause()
	standby, start := schedulers.Without(leader)[0], time.Now()
	testbed.Check(t, syscall.Kill(leader.Process.PID(), signal))
	took := until(t, start, mesosPoll, func() bool {
		return leader.Process.Ended() && standby.Call(http.MethodGet, "/readyz") == http.StatusOK
	})
	leader.Start()
	return took
}

// bySize times what depends on ZooKeeper, with so many nodes pending.
func bySize(t testbed.T, schedulers testbed.Ensemble, pause func()) map[int]results {
	const tries = 5
	figures := map[int]results{}
	for _, nodes := range []int{10, 3000, 10_000, 49_000} {
		leader := schedulers.AwaitLeader()
		standby := schedulers.Without(leader)[0]
		leader.FlexDown("large", profiles.MaxNodes)
		var all, direct, passedOn, export, handover samples
		all.add(timed(func() { leader.FlexUp("large", nodes) }))
		for range tries {
			direct.add(timed(func() { leader.FlexUp("large", 1) }))
			passedOn.add(timed(func() { standby.FlexUp("large", 1) }))
			export.add(timed(func() { standby.CLI("state", "export") }))
		}
		for range tries {
			handover.add(takeOver(t, schedulers, syscall.SIGTERM, pause))
		}
		figures[nodes] = results{"flexupAllMs": all, "flexupOneMs": direct, "flexupOneAtStandbyMs": passedOn, "exportMs": export, "sigtermToServingMs": handover}
	}
	return figures
}

// flex adds nodes and removes most of them again, each by its ID, so that every call can be checked by itself.
func (l *ledger) flex(ctx context.Context, client *api.Client) {
	patient := context.WithoutCancel(ctx)
	for round := 0; ctx.Err() == nil; round++ {
		time.Sleep(flexPause)
		reply, err := client.FlexUp(patient, api.FlexRequest{Profile: "large", Instances: 1})
		if err != nil {
			l.note("", true, err)
			continue
		}
		node := reply.Nodes[0]
		if l.note(node, true, nil); round%keptOneIn != 0 {
			_, err = client.Drain(patient, api.DrainRequest{Node: node})
			l.note(node, false, err)
		}
	}
}

func (l *ledger) note(node string, wanted bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	answer, _ := errors.AsType[*api.Error](err)
	switch {
	case err == nil:
		l.accepted++
		l.wanted[node] = wanted
	// That includes a 404 for a node that should be there, which then counts as lost.
	case answer != nil && answer.StatusCode != http.StatusGatewayTimeout, errors.Is(err, syscall.ECONNREFUSED):
		l.refused++
	default:
		l.unknown++
		delete(l.wanted, node)
	}
}

// lost counts the nodes that are not as the last acknowledged call left them.
func (l *ledger) lost(nodes []api.Node) (lost int) {
	has := map[string]bool{}
	for _, node := range nodes {
		has[node.ID] = true
	}
	for node, wanted := range l.wanted {
		if has[node] != wanted {
			lost++
		}
	}
	return lost
}
