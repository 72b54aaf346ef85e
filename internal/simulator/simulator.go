// Package simulator runs the scheduler's real core and the executor's real
// supervisor against the stand-in's model of Mesos and a model of YARN, on a
// clock of its own. A seed decides the cluster, the work, and every delay and fault.
//
// A run has two phases. In the first, faults come and the promises are checked
// after every step. In the second they end, and the wanted state has to follow.
package simulator

import (
	"container/heap"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime/debug"
	"time"

	"myriad/internal/devcluster/standin/machine"
	"myriad/scheduler/core"
)

const (
	// MinEvents is how many steps a run has at least before its faults end.
	MinEvents = 500

	faultsFor = 40 * time.Second
	// The slowest cure, that of a NodeManager that hangs for good, takes some five minutes.
	settleLimit = 30 * time.Minute
)

var epoch = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

// Result says what a run has covered.
type Result struct {
	// Events counts the steps among faults, and Steps all.
	Events, Steps int
	// Counts is by the name of a fault, or of something else worth reaching.
	Counts map[string]int
}

// world is everything in one run.
type world struct {
	Result
	entropy *rand.ChaCha8
	dice    *rand.Rand
	now     time.Time
	agenda  agenda
	trace   io.Writer
	broken  error

	weather  weather
	settings core.Settings

	mesos     *machine.Machine
	agents    []string
	receivers map[string]receiver // by stream
	executors []*executor
	rm        resourceManager

	disk      disk
	scheduler *process
	// wanted is the operator's own count of nodes, by profile.
	wanted map[string]int
	// commanding is set while a command is being stored, and that count is behind.
	commanding bool
}

// Run returns the first broken promise. trace, if set, gets a line for all that happens.
func Run(seed uint64, trace io.Writer) (result Result, err error) {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	w := &world{
		Counts: map[string]int{}, entropy: rand.NewChaCha8(key), now: epoch, trace: trace,
		receivers: map[string]receiver{}, disk: disk{tasks: map[string]record{}}, wanted: map[string]int{},
	}
	w.dice = rand.New(w.entropy)
	defer func() {
		if cause := recover(); cause != nil {
			w.fail("panic: %v\n%s", cause, debug.Stack())
		}
		result, err = w.Result, w.broken
	}()
	w.build()
	w.runUntil(func() bool { return w.Steps >= MinEvents && w.now.Sub(epoch) >= faultsFor })
	w.Events = w.Steps
	w.settle()
	return result, err
}

func (w *world) runUntil(done func() bool) {
	for w.broken == nil && !done() {
		if tick := w.mesos.NextTimer(); len(w.agenda.steps) == 0 || !tick.After(w.agenda.steps[0].at) {
			w.now = tick
			w.mesos.Advance(tick)
		} else {
			next := heap.Pop(&w.agenda).(step)
			w.now = next.at
			w.mesos.Advance(next.at)
			next.run()
		}
		w.performMesosEffects()
		w.Steps++
		w.checkHoldings()
	}
}

func (w *world) fail(format string, args ...any) {
	if w.broken == nil {
		w.broken = fmt.Errorf("at %s: %s", w.now.Sub(epoch), fmt.Sprintf(format, args...))
		w.logf("BROKEN: %v", w.broken)
	}
}

func (w *world) logf(format string, args ...any) {
	if w.trace != nil {
		fmt.Fprintf(w.trace, "%9.4f %s\n", w.now.Sub(epoch).Seconds(), fmt.Sprintf(format, args...))
	}
}

// note counts something that a run has covered.
func (w *world) note(name string) {
	w.Counts[name]++
	w.logf("%s", name)
}

// between draws a duration.
func (w *world) between(shortest, longest time.Duration) time.Duration {
	return shortest + time.Duration(w.dice.Int64N(int64(longest-shortest)+1))
}

// pick draws one of the items, or the zero value if there is none.
func pick[T any](w *world, items ...T) (item T) {
	if len(items) > 0 {
		item = items[w.dice.IntN(len(items))]
	}
	return item
}
