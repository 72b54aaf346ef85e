package simulator

import (
	"container/heap"
	"time"
)

type step struct {
	at     time.Time
	serial int
	run    func()
}

// agenda is a heap of the steps to come. Those of one moment keep their order.
type agenda struct {
	steps []step
	added int
}

func (a *agenda) Len() int { return len(a.steps) }

func (a *agenda) Less(i, j int) bool {
	order := a.steps[i].at.Compare(a.steps[j].at)
	return order < 0 || order == 0 && a.steps[i].serial < a.steps[j].serial
}

func (a *agenda) Swap(i, j int) { a.steps[i], a.steps[j] = a.steps[j], a.steps[i] }

func (a *agenda) Push(s any) { a.steps = append(a.steps, s.(step)) }

func (a *agenda) Pop() any {
	last := a.steps[len(a.steps)-1]
	a.steps = a.steps[:len(a.steps)-1]
	return last
}

func (w *world) at(when time.Time, run func()) {
	w.agenda.added++
	heap.Push(&w.agenda, step{latest(when, w.now), w.agenda.added, run})
}

func (w *world) after(delay time.Duration, run func()) { w.at(w.now.Add(delay), run) }

// every repeats run until it returns false.
func (w *world) every(pause func() time.Duration, run func() bool) {
	w.after(pause(), func() {
		if run() {
			w.every(pause, run)
		}
	})
}

func eachSecond() time.Duration { return time.Second }

// pipe delivers in order, so one late message holds back those behind it.
type pipe struct{ last time.Time }

func (w *world) through(p *pipe, delay time.Duration, arrive func()) {
	p.last = latest(p.last, w.now.Add(delay))
	w.at(p.last, arrive)
}

// alarm is a timer that is set again and again. A wake-up too many does no harm.
type alarm struct{ due time.Time }

func (w *world) set(a *alarm, when time.Time, ring func()) {
	if when.IsZero() || !a.due.IsZero() && !when.Before(a.due) {
		return
	}
	a.due = when
	w.at(when, func() {
		if a.due.Equal(when) {
			a.due = time.Time{}
			ring()
		}
	})
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
