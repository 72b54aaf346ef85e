package simulator

import (
	"bytes"
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
)

var (
	seeds = flag.Uint64("seeds", 2000, "how many seeds to run")
	first = flag.Uint64("first", 1, "the first of them")
	seed  = flag.Uint64("seed", 0, "run this seed alone, and print all that happens")
)

const failuresShown = 5

func TestThePromisesHoldThroughFaultsAndTheClusterThenSettles(t *testing.T) {
	if *seed != 0 {
		if _, err := Run(*seed, t.Output()); err != nil {
			t.Fatal(err)
		}
		return
	}
	defer debug.SetGCPercent(debug.SetGCPercent(2000)) // a run leaves nothing behind
	var taken, failures atomic.Uint64
	var mu sync.Mutex
	var workers sync.WaitGroup
	total := Result{Counts: map[string]int{}}
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for n := taken.Add(1); n <= *seeds && failures.Load() < failuresShown; n = taken.Add(1) {
				result, err := Run(*first+n-1, nil)
				if err != nil {
					failures.Add(1)
					t.Errorf("%v\n\treplay: go test ./internal/simulator -run Promises -v -seed %d", err, *first+n-1)
				}
				mu.Lock()
				total.Events, total.Steps = total.Events+result.Events, total.Steps+result.Steps
				for name, count := range result.Counts {
					total.Counts[name] += count
				}
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	t.Logf("%d seeds, %d events among faults, %d in all: %v", *seeds, total.Events, total.Steps, total.Counts)

	covered := []string{
		"a crash between two effects", "no scheduler for long", "a late message", "a status repeated", "a call lost in Mesos", "a call that fails",
		"a resize taken and dropped", "a resize repeated", "a request that outlives its sender's patience", "a node lost in YARN",
		"leases released", "drains completed", "cancelled drains", "autoscale events", "healing events", "recovery events",
	}
	for _, incident := range incidents {
		covered = append(covered, incident.name)
	}
	for _, name := range covered {
		if total.Counts[name] == 0 && !t.Failed() && *seeds >= 100 {
			t.Errorf("no seed had %q", name)
		}
	}
}

func TestASeedAlwaysGivesTheSameRun(t *testing.T) {
	for seed := range uint64(40) {
		var once, again bytes.Buffer
		traced, _ := Run(seed, &once)
		_, _ = Run(seed, &again)
		if quiet, _ := Run(seed, nil); !bytes.Equal(once.Bytes(), again.Bytes()) || fmt.Sprint(quiet) != fmt.Sprint(traced) {
			t.Errorf("seed %d differs from itself", seed)
		}
	}
}
