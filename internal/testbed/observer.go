package testbed

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"myriad/executor/nmtask"
	"myriad/internal/resources"
	"myriad/internal/yarn"
)

const observeEvery = 100 * time.Millisecond

// nodeManagerMemMB is what the local cluster's settings hold for a NodeManager's own JVM.
const nodeManagerMemMB = 1024

// Observer checks again and again that YARN has no more than Mesos holds for it.
// It asks only those two, and passes over the moments when either does not answer.
type Observer struct {
	bed  *Bed
	stop func()

	mu   sync.Mutex
	seen Observed
}

// Observed is what an Observer has seen so far.
type Observed struct {
	Rounds int
	// Fault is the first that was found.
	Fault  error
	Leases map[string]bool
	// UnusedMBSeconds adds up the memory that Mesos held for containers and none used.
	UnusedMBSeconds float64
	// FirstTask is when more than one container first ran.
	FirstTask time.Time
}

// Observe starts an observer, which ends with the test unless it is stopped.
func (b *Bed) Observe() *Observer {
	ctx, cancel := context.WithCancel(b.t.Context())
	var running sync.WaitGroup
	o := &Observer{bed: b, stop: func() { cancel(); running.Wait() }, seen: Observed{Leases: map[string]bool{}}}
	b.t.Cleanup(o.stop)
	running.Go(func() {
		for last := time.Now(); ctx.Err() == nil; {
			began := time.Now()
			o.round(ctx, began.Sub(last))
			last = began
			time.Sleep(observeEvery)
		}
	})
	return o
}

// Fault returns the first fault so far, or nil.
func (o *Observer) Fault() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.seen.Fault
}

// Stop ends the observer, and fails the test if it found a fault or saw nothing.
func (o *Observer) Stop() Observed {
	o.bed.t.Helper()
	o.stop()
	if o.seen.Rounds == 0 {
		o.bed.t.Fatalf("the observer got no answers")
	}
	Check(o.bed.t, o.seen.Fault)
	return o.seen
}

// round asks Mesos before and after YARN, and a task counts if it ran at either time.
func (o *Observer) round(ctx context.Context, sinceLast time.Duration) {
	before, beforeErr := o.bed.Mesos.tasksOfAll(ctx, len(o.bed.Agents))
	nodes, yarnErr := o.bed.YARN.Loads(ctx)
	after, afterErr := o.bed.Mesos.tasksOfAll(ctx, len(o.bed.Agents))
	if errors.Join(beforeErr, yarnErr, afterErr) != nil {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.seen.Rounds++
	tasks := map[string]Task{}
	for _, task := range slices.Concat(before, after) {
		if task.IsLease() {
			o.seen.Leases[task.ID] = true
		}
		if task.State == "TASK_RUNNING" || task.State == "TASK_KILLING" {
			tasks[task.ID] = task
		}
	}
	containers := 0
	for _, node := range nodes {
		used, size, held := node.Used(), node.Size(), heldFor(node.ID, tasks)
		if o.seen.Fault == nil && (!held.Holds(used) || !held.AtLeast(yarn.Floor).Holds(size)) {
			o.seen.Fault = fmt.Errorf("%s: node %s has %s and uses %s, but Mesos holds %s", time.Now().Format(time.StampMilli), node.ID, size, used, held)
		}
		o.seen.UnusedMBSeconds += float64(held.Beyond(used).MemMB) * sinceLast.Seconds()
		containers += node.NumContainers
	}
	if containers > 1 && o.seen.FirstTask.IsZero() {
		o.seen.FirstTask = time.Now()
	}
}

// heldFor adds up the tasks of the executor that holds the node's port.
func heldFor(nodeID string, tasks map[string]Task) (held yarn.Size) {
	_, portText, _ := net.SplitHostPort(nodeID)
	port, _ := strconv.ParseUint(portText, 10, 16)
	for _, node := range tasks {
		if !node.Ports().Contains(resources.RangesOf(port)) {
			continue
		}
		for _, task := range tasks {
			if amount := task.Resources.Amount(); task.ExecutorID == node.ExecutorID {
				held = held.Plus(yarn.Size{MemMB: amount.MemMB.Floor(), VCores: amount.CPUs.Floor()})
			}
		}
		held.MemMB -= nodeManagerMemMB
	}
	return held
}

// IsLease reports whether the task is a placeholder.
func (t Task) IsLease() bool { return strings.HasPrefix(t.ID, nmtask.PlaceholderPrefix) }
