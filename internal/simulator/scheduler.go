package simulator

import (
	"encoding/json"
	"errors"
	"time"

	"myriad/executor/nmtask"
	"myriad/internal/mesos"
	"myriad/internal/yarn"
	"myriad/scheduler/core"
)

var errDead = errors.New("the process has ended")

// disk is the store.
type disk struct {
	framework core.Framework
	tasks     map[string]record
}

// record has the task as JSON too, so that a restart gets only what was written.
type record struct {
	core.Task
	text []byte
}

// process is one term of one scheduler. A restart and a standby's takeover are the same to the core.
type process struct {
	*world
	core         *core.Core
	frameworkID  string
	subscription *subscription
	alarm        alarm
	dead         bool

	// What it has been told, for judging what it does: by executor, and by ID in YARN.
	reports map[string]nmtask.Report
	readAt  map[string]time.Time
}

func (w *world) startScheduler() {
	stored := core.Stored{Framework: w.disk.framework}
	for _, record := range w.disk.tasks {
		var task core.Task
		if err := json.Unmarshal(record.text, &task); err != nil {
			panic(err)
		}
		stored.Tasks = append(stored.Tasks, task)
	}
	p := &process{
		world: w, core: core.New(w.settings, stored, w.entropy, w.now), frameworkID: stored.Framework.ID,
		reports: map[string]nmtask.Report{}, readAt: map[string]time.Time{},
	}
	w.scheduler = p
	w.logf("the scheduler starts")
	if p.takeEffects(); !p.dead {
		p.subscribe()
	}
}

func (p *process) die() {
	if p.dead {
		return
	}
	if p.dead = true; p.subscription != nil {
		p.subscription.hangUp()
	}
	longest := pick(p.world, 100*time.Millisecond, time.Second, 6*time.Second)
	if p.happens("no scheduler for long", p.weather.crashes) {
		longest = 2 * nodeExpiry
	}
	p.after(p.between(0, longest), p.startScheduler)
}

// survives stands between any two effects.
func (p *process) survives() bool {
	if !p.dead && p.happens("a crash between two effects", p.weather.crashes) {
		p.die()
	}
	return !p.dead
}

func (p *process) hear(event mesos.Event) {
	if message, isMessage := event.(mesos.Message); isMessage {
		var report nmtask.Report
		_ = json.Unmarshal(message.Data, &report) // the executor has just encoded it
		p.reports[message.ExecutorID] = report
		p.logf("from %s: %s", message.ExecutorID, message.Data)
	} else if p.trace != nil {
		p.logf("from Mesos: %T %+v", event, event)
	}
	p.core.Mesos(p.now, event)
	p.takeEffectsSoon()
}

// takeEffectsSoon lets events that arrive together share a batch.
func (p *process) takeEffectsSoon() {
	p.set(&p.alarm, p.now.Add(p.between(0, time.Millisecond)), p.takeEffects)
}

func (p *process) takeEffects() {
	if p.dead {
		return
	}
	effects := p.core.Effects(p.now)
	if err := effects.CarryOut(p); err != nil {
		p.die()
	}
	if !effects.Wake.IsZero() && !effects.Wake.After(p.now) {
		p.fail("the core asks to be woken in the past")
	}
	p.set(&p.alarm, effects.Wake, p.takeEffects)
}

func (p *process) Save(changes core.Changes) error {
	if !p.survives() {
		return errDead
	}
	if changes.Framework != nil {
		p.disk.framework = *changes.Framework
	}
	var released []core.Task
	for _, task := range changes.Put {
		text, err := json.Marshal(task)
		if err = errors.Join(err, task.Check()); err != nil {
			p.fail("the record of %s would not load: %v", task.ID, err)
		}
		p.logf("store %s %s %+v", task.ID, task.State, task.Leave)
		if before, known := p.disk.tasks[task.ID]; known && task.State == core.Stopping && before.State != core.Stopping && before.State != core.Staging {
			released = append(released, task)
		}
		p.disk.tasks[task.ID] = record{task, text}
	}
	for _, id := range changes.Delete {
		p.logf("store %s gone", id)
		delete(p.disk.tasks, id)
	}
	for _, task := range released {
		p.checkRelease(task)
	}
	if !p.survives() {
		return errDead
	}
	return nil
}

func (p *process) Send(calls []mesos.Call) {
	for _, call := range calls {
		if p.survives() && p.subscription != nil {
			if p.trace != nil {
				p.logf("to Mesos: %T %+v", call, call)
			}
			p.checkStoredBefore(call)
			p.subscription.send(call)
		}
	}
}

func (p *process) Ask(requests []yarn.Request) {
	for _, request := range requests {
		// Nothing depends on whether a reading was asked for, and there are very many.
		if !p.dead && (!request.Changes() || p.survives()) {
			p.ask(request)
		}
	}
}

func (p *process) Show(view core.ViewChanges) {
	if !p.dead {
		p.checkReasons(view)
	}
}
