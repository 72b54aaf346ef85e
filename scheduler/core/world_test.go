package core_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"myriad/executor/nmtask"
	"myriad/internal/mesos"
	"myriad/internal/resources"
	"myriad/internal/yarn"
	"myriad/profiles"
	"myriad/scheduler/core"
)

var epoch = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

func shippedSettings() core.Settings {
	return core.Settings{
		FrameworkName: "myriad", Role: "yarn", LaunchTimeout: 5 * time.Minute, ExecutorURI: "http://scheduler/executor",
		Healing: core.Healing{UnreachableAfter: 5 * time.Minute, UnhealthyAfter: 5 * time.Minute, BudgetPercent: 10},
		Linger:  time.Second, Term: time.Minute, Anchors: true, MaintenanceLead: time.Hour,
		Cap: yarn.Size{MemMB: profiles.Unlimited, VCores: profiles.Unlimited},
		Profiles: []profiles.Profile{
			{Name: "zero", MaxVCores: 4, MaxMemMB: profiles.Unlimited},
			{Name: "growing", VCores: 1, MemMB: 1024, MaxVCores: 3, MaxMemMB: 3072},
			{Name: "small", VCores: 2, MemMB: 2048},
			{Name: "medium", VCores: 4, MemMB: 4096},
			{Name: "large", VCores: 10, MemMB: 12288},
		},
		Overhead: profiles.Overhead{
			NodeManager:   resources.Amount{CPUs: resources.FromFloat(0.2), MemMB: resources.Units(1024)},
			ExecutorMemMB: resources.Units(256),
		},
	}
}

// world runs a core. It plays the store, the ResourceManager and the executors'
// reports, and writes down what the core does. Mesos is left to the scenario.
type world struct {
	settings core.Settings
	core     *core.Core
	random   *rand.ChaCha8
	now      time.Time
	wake     time.Time

	framework core.Framework
	records   map[string][]byte

	rm   resourceManager
	apps map[string][]nmtask.App // by task

	views map[string]core.NodeView
	waits map[int]*core.OfferWait
	// names gives tasks short names in the order of their appearance, and ids maps those back.
	names, ids map[string]string
	launches   map[string]mesos.Task
	cluster    core.ClusterView
	// reserved is by agent, as the latest launch there used it. operations has the latest ID of each kind.
	reserved   map[string]resources.Resources
	operations map[mesos.OperationKind]string

	began time.Time
	log   []string
}

func newWorld(settings core.Settings) *world {
	return &world{
		settings: settings, random: rand.NewChaCha8([32]byte{}), now: epoch, records: map[string][]byte{},
		rm: resourceManager{nodes: map[string]*yarn.Node{}}, apps: map[string][]nmtask.App{},
		names: map[string]string{}, ids: map[string]string{}, launches: map[string]mesos.Task{},
		reserved: map[string]resources.Resources{}, operations: map[mesos.OperationKind]string{},
	}
}

// boot builds a core from the store.
func (w *world) boot() {
	stored := core.Stored{Framework: w.framework}
	for _, record := range w.records {
		var task core.Task
		must(json.Unmarshal(record, &task))
		stored.Tasks = append(stored.Tasks, task)
	}
	w.views, w.waits = map[string]core.NodeView{}, map[int]*core.OfferWait{}
	w.core = core.New(w.settings, stored, w.random, w.now)
	w.settle()
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func marshal(value any) []byte {
	data, err := json.Marshal(value)
	must(err)
	return data
}

func (w *world) name(id string) string {
	if w.names[id] == "" {
		kind, n := "nm", 1
		if strings.HasPrefix(id, nmtask.PlaceholderPrefix) {
			kind = "lease"
		} else if uuid.Validate(id) == nil {
			kind = "res"
		}
		for w.ids[fmt.Sprintf("%s-%d", kind, n)] != "" {
			n++
		}
		w.names[id] = fmt.Sprintf("%s-%d", kind, n)
		w.ids[w.names[id]] = id
	}
	return w.names[id]
}

// shorten puts short names in the place of IDs.
func (w *world) shorten(text string) string {
	for id, name := range w.names {
		text = strings.ReplaceAll(text, id, name)
	}
	return text
}

func (w *world) printf(format string, args ...any) {
	line := strings.TrimSpace(fmt.Sprintf(format, args...))
	if elapsed := w.now.Sub(w.began); elapsed > 0 {
		line = fmt.Sprintf("+%s %s", elapsed, line)
	}
	w.log = append(w.log, line)
}

func (w *world) event(event mesos.Event) {
	w.core.Mesos(w.now, event)
	w.settle()
}

// settle carries out effects until the core asks nothing more.
func (w *world) settle() {
	for asked := true; asked; {
		effects := w.core.Effects(w.now)
		w.wake, asked = effects.Wake, len(effects.YARN) > 0
		w.store(effects.Store)
		w.show(effects.View)
		for _, call := range effects.Mesos {
			if message, isMessage := call.(mesos.Message); isMessage {
				asked = w.report(message) || asked
			} else {
				w.printCall(call)
			}
		}
		for _, request := range effects.YARN {
			w.core.YARN(w.now, w.answer(request))
		}
	}
}

func (w *world) pass(d time.Duration) {
	end := w.now.Add(d)
	for !w.wake.IsZero() && !w.wake.After(end) {
		if !w.wake.After(w.now) {
			panic("the core asks to be woken in the past")
		}
		w.now = w.wake
		w.settle()
	}
	w.now = end
}

func (w *world) store(changes core.Changes) {
	if changes.Wipe {
		w.framework, w.records = core.Framework{}, map[string][]byte{}
		w.printf("store wiped")
	}
	if changes.Framework != nil {
		w.framework = *changes.Framework
	}
	for _, task := range changes.Put {
		w.records[task.ID] = marshal(task)
		leaving := ""
		if task.Leave != nil {
			leaving = "leaving"
		}
		w.printf("store %s %s %s", w.name(task.ID), task.State, leaving)
	}
	for _, id := range changes.Delete {
		delete(w.records, id)
		w.printf("store %s gone", w.name(id))
	}
}

func (w *world) show(changes core.ViewChanges) {
	w.cluster = changes.Cluster
	for _, event := range changes.Events {
		w.printf("event %s", w.shorten(event.Text))
	}
	maps.Copy(w.waits, changes.Waits)
	for _, view := range changes.Nodes {
		w.views[view.ID] = view
	}
}

func (w *world) printCall(call mesos.Call) {
	switch call := call.(type) {
	case mesos.Accept:
		w.printAccept(call)
	case mesos.AcknowledgeOperation:
		w.printf("mesos ACKNOWLEDGE_OPERATION_STATUS")
	case mesos.ReconcileOperation:
		w.printf("mesos RECONCILE_OPERATIONS %s", w.shorten(call.ID))
	case mesos.Decline:
		w.printf("mesos DECLINE %s refuse=%s", strings.Join(call.OfferIDs, " "), call.Refuse)
	case mesos.AcceptInverse:
		w.printf("mesos ACCEPT_INVERSE_OFFERS %s", call.OfferID)
	case mesos.Kill:
		grace := ""
		if call.Grace != nil {
			grace = "grace=" + call.Grace.String()
		}
		w.printf("mesos KILL %s %s", w.name(call.TaskID), grace)
	case mesos.Acknowledge:
		w.printf("mesos ACKNOWLEDGE %s", w.name(call.TaskID))
	case mesos.Reconcile:
		var names []string
		for _, task := range call {
			names = append(names, w.name(task.TaskID))
		}
		slices.Sort(names)
		w.printf("mesos RECONCILE %s", strings.Join(names, " "))
	default:
		w.printf("mesos %s", strings.ToUpper(strings.TrimPrefix(fmt.Sprintf("%T", call), "mesos.")))
	}
}

// printAccept counts a task's ports, which are drawn at random.
func (w *world) printAccept(call mesos.Accept) {
	offers := strings.Join(call.OfferIDs, "+")
	for _, operation := range call.Operations {
		w.name(operation.Resources[0].ReservationID())
		w.operations[operation.Kind] = operation.ID
		w.printf("mesos ACCEPT %s %s: %s", offers, operation.Kind, w.shorten(operation.Resources.String()))
	}
	for _, task := range call.Tasks {
		w.launches[task.ID] = task
		if reserved := task.Resources.Plus(task.Executor.Resources).Filter(func(r resources.Resource) bool { return r.ReservationID() != "" }); len(reserved) > 0 {
			w.reserved[task.AgentID] = reserved
		}
		var parts []string
		for _, r := range task.Resources {
			if text := r.String(); r.Name == resources.Ports {
				parts = append(parts, strings.Replace(text, r.Ranges.String(), fmt.Sprint(r.Ranges.Size()), 1))
			} else {
				parts = append(parts, w.shorten(text))
			}
		}
		w.printf("mesos ACCEPT %s %s: %s", offers, w.name(task.ID), strings.Join(parts, "; "))
	}
}

// yarnName differs from the agent's host name, as it may in life.
func (w *world) yarnName(id string) string { return w.name(id) + ".example:8041" }

// report answers for an executor whose NodeManager has come up.
func (w *world) report(request mesos.Message) bool {
	for id, task := range w.launches {
		if apps, up := w.apps[id]; up && task.Executor.ID == request.ExecutorID {
			request.Data = marshal(nmtask.Report{NodeID: w.yarnName(id), Apps: apps})
			w.core.Mesos(w.now, request)
			return true
		}
	}
	return false
}
