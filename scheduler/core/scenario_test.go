package core_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"myriad/executor/nmtask"
	"myriad/internal/mesos"
	"myriad/internal/resources"
	"myriad/internal/yarn"
	"myriad/profiles"
	"myriad/scheduler/autoscale"
	"myriad/scheduler/core"
	"myriad/scheduler/placement"
)

// TestScenarios runs the files of testdata. After `go test -rewrite`, read what changed.
func TestScenarios(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		var w *world
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			s := step{d}
			if d.Cmd == "start" {
				w = newWorld(s.settings())
			}
			run := commands[d.Cmd]
			if run == nil {
				d.Fatalf(t, "unknown command %q", d.Cmd)
			}
			w.began, w.log = w.now, nil
			run(w, s)
			if d.HasArg("quiet") {
				return ""
			}
			return strings.Join(s.filtered(w.log), "\n")
		})
	})
}

var commands = map[string]func(*world, step){
	"start":   func(w *world, s step) { w.restart(s) },
	"restart": (*world).restart,
	"subscribe": func(w *world, s step) {
		w.event(mesos.Subscribed{FrameworkID: s.text("id", "f1")})
	},
	"disconnect": func(w *world, _ step) { w.event(mesos.Disconnected{Problem: "connection reset"}) },
	"removed":    func(w *world, _ step) { w.event(mesos.Removed{}) },
	"teardown":   func(w *world, _ step) { w.core.Teardown(w.now); w.settle() },
	"flexup":     func(w *world, s step) { w.flexed(w.core.FlexUp(w.now, s.flex())) },
	"flexdown": func(w *world, s step) {
		w.flexed(w.core.FlexDown(w.now, s.flex(), w.answer(yarn.Survey{Apps: true}).(yarn.Surveyed)))
	},
	"offer":     func(w *world, s step) { w.event(w.offers(s.lines())) },
	"status":    (*world).status,
	"operation": (*world).operation,
	"up":        func(w *world, s step) { w.up(w.ids[s.text("task", "")], !s.HasArg("unheard")) },
	"node":      (*world).node,
	"yarn":      (*world).changeYARN,
	"work":      (*world).work,
	"wait":      func(w *world, s step) { w.pass(s.duration("for", 0)) },
	"show":      (*world).list,
	"launch":    (*world).describeLaunch,

	"app":     (*world).app,
	"queue":   (*world).queue,
	"leases":  (*world).answerForLeases,
	"elastic": (*world).describeElastic,
	"drain": func(w *world, s step) {
		w.commanded(w.core.Drain(w.now, cmp.Or(w.ids[s.text("node", "")], s.text("node", "")), s.flex().Wait))
	},
	"cancel": func(w *world, s step) { w.commanded(w.core.CancelDrain(w.now, w.ids[s.text("node", "")])) },
	"inverse": func(w *world, s step) {
		window := mesos.Window{Start: w.now.Add(s.duration("in", 0))}
		w.event(mesos.InverseOffers{{ID: "inverse-" + s.text("agent", ""), AgentID: s.text("agent", ""), Maintenance: window}})
	},
	"rescind": func(w *world, s step) { w.event(mesos.InverseOfferRescinded{ID: "inverse-" + s.text("agent", "")}) },
}

type step struct{ *datadriven.TestData }

func (s step) text(key, otherwise string) string {
	if arg, found := s.Arg(key); found && len(arg.Vals) > 0 {
		return strings.Join(arg.Vals, ",")
	}
	return otherwise
}

func (s step) number(key string, otherwise int) int {
	n, err := strconv.Atoi(s.text(key, strconv.Itoa(otherwise)))
	must(err)
	return n
}

func (s step) duration(key string, otherwise time.Duration) time.Duration {
	d, err := time.ParseDuration(s.text(key, otherwise.String()))
	must(err)
	return d
}

// size reads MB/vcores.
func (s step) size(key string, otherwise yarn.Size) yarn.Size {
	if s.HasArg(key) {
		_, err := fmt.Sscanf(s.text(key, ""), "%d/%d", &otherwise.MemMB, &otherwise.VCores)
		must(err)
	}
	return otherwise
}

// filtered keeps the lines that have one of the words in only=(...), if that is given.
func (s step) filtered(log []string) []string {
	only, given := s.Arg("only")
	return slices.DeleteFunc(log, func(line string) bool {
		return given && !slices.ContainsFunc(only.Vals, func(word string) bool { return strings.Contains(line, word) })
	})
}

func (s step) lines() []string {
	return strings.FieldsFunc(s.Input, func(r rune) bool { return r == '\n' })
}

var specialProfiles = []profiles.Profile{
	{Name: "kept", VCores: 1, MemMB: 1024, DiskMB: 500, Reserve: true},
	{Name: "spare", VCores: 1, MemMB: 1024, MaxVCores: 4, MaxMemMB: 4096, Revocable: true},
	{Name: "heavy", VCores: 1, MemMB: 1024, DiskMB: 500, DiskType: profiles.MountDisk, GPUs: 1},
	{Name: "racked", VCores: 1, MemMB: 1024, Constraints: []string{"rack GROUP_BY", "hostname UNLIKE master"}, Strategy: "spread"},
}

func (s step) settings() core.Settings {
	settings := shippedSettings()
	settings.Ports = map[string]placement.Port{}
	settings.Rebalancer = s.HasArg("rebalancer")
	settings.NMInstances = map[string]int{"small": s.number("small", 0)}
	settings.Anchors, settings.Cap = !s.HasArg("unanchored"), s.size("cap", settings.Cap)
	for _, entry := range strings.FieldsFunc(s.text("ports", ""), func(r rune) bool { return r == ',' }) {
		property, number, _ := strings.Cut(entry, ":")
		port := placement.Port{Unmanaged: strings.HasSuffix(number, "u")}
		_, err := fmt.Sscan(strings.TrimSuffix(number, "u"), &port.Number)
		must(err)
		settings.Ports[property] = port
	}
	if s.HasArg("special") {
		settings.Profiles = append(settings.Profiles, specialProfiles...)
	}
	if s.HasArg("autoscale") {
		policy := autoscale.Policy{
			Profile: s.text("autoscale", ""), Min: s.number("min", 0), Max: s.number("max", 0),
			Idle: s.duration("idle", time.Minute), DryRun: s.HasArg("dry"), Zone: time.UTC,
		}
		// Each line is a schedule: its min, its max and its cron line.
		for _, line := range s.lines() {
			var schedule autoscale.Schedule
			_, err := fmt.Sscan(line, &schedule.Min, &schedule.Max)
			must(err)
			schedule.Cron, err = autoscale.ParseCron(strings.SplitN(line, " ", 3)[2])
			must(err)
			policy.Schedules = append(policy.Schedules, schedule)
		}
		settings.Autoscale = []autoscale.Policy{policy}
	}
	return settings
}

// flex takes its constraints from the step's lines.
func (s step) flex() core.Flex {
	return core.Flex{
		Profile: s.text("profile", "small"), Instances: s.number("instances", 1), Constraints: s.lines(), Strategy: placement.Strategy(s.text("strategy", "")),
		Force: s.HasArg("force"), Deadline: s.duration("deadline", 0),
	}
}

func (w *world) restart(s step) {
	if without := s.text("without", ""); without != "" {
		w.settings.Profiles = slices.DeleteFunc(w.settings.Profiles, func(p profiles.Profile) bool { return p.Name == without })
	}
	w.rm.stock, w.rm.fair, w.rm.secretive = s.HasArg("stock"), s.HasArg("fair"), s.HasArg("secretive")
	w.boot()
	if !s.HasArg("offline") {
		w.event(mesos.Subscribed{FrameworkID: cmp.Or(w.framework.ID, s.text("id", "f1")), Region: "home"})
	}
}

func (w *world) flexed(flexed core.Flexed, err error) {
	switch {
	case err != nil:
		w.printf("error: %v", err)
	case len(flexed.Nodes) == 0:
		w.printf("none of %d", flexed.Wanted)
	}
	w.settle()
}

func (w *world) commanded(_ string, err error) {
	if err != nil {
		w.printf("error: %s", w.shorten(err.Error()))
	}
	w.settle()
}

// offers reads lines of `host [resources] [attribute=value ...]`. An offer and its agent are named after the host.
// `reserved` adds what has been reserved there, and `reserved=NAME` one resource of it.
func (w *world) offers(lines []string) mesos.Offers {
	var offers mesos.Offers
	for _, line := range lines {
		fields := strings.Fields(line)
		offer, offered := mesos.Offer{ID: fields[0], AgentID: fields[0], Host: fields[0]}, "cpus:8;mem:16384;ports:[31000-32000]"
		var reserved resources.Resources
		for _, field := range fields[1:] {
			switch name, value, isAttribute := strings.Cut(field, "="); {
			case name == "maintenance":
				offset, err := time.ParseDuration(value)
				must(err)
				offer.Maintenance = &mesos.Window{Start: w.now.Add(offset)}
			case name == "reserved":
				reserved = w.reserved[offer.AgentID].Filter(func(r resources.Resource) bool { return !isAttribute || r.Name == value })
			case name == "region":
				offer.Region = value
			case isAttribute:
				offer.Attributes = append(offer.Attributes, mesos.Attribute{Name: name, Value: value})
			default:
				offered = field
			}
		}
		for id := range w.apps {
			if task := w.launches[id]; task.AgentID == offer.AgentID {
				offer.ExecutorIDs = append(offer.ExecutorIDs, task.Executor.ID)
			}
		}
		parsed, err := resources.Parse(offered)
		must(err)
		offer.Resources = parsed.Plus(reserved)
		offers = append(offers, offer)
	}
	return offers
}

func (w *world) status(s step) {
	id := cmp.Or(w.ids[s.text("task", "")], s.text("task", ""))
	status := mesos.Status{
		TaskID: id, AgentID: s.text("agent", w.launches[id].AgentID), State: mesos.TaskState("TASK_" + s.text("state", "")),
		Reason: s.text("reason", ""), Message: s.Input, Unhealthy: s.HasArg("unhealthy"),
	}
	if s.HasArg("uuid") {
		status.UUID = []byte("uuid")
	}
	if s.HasArg("named") {
		status.Data = marshal(nmtask.Report{NodeID: w.yarnName(id)})
		w.apps[id] = nil
	}
	if status.State.Over() {
		delete(w.apps, id)
	}
	w.event(status)
}

// operation has Mesos report on the latest of a kind.
func (w *world) operation(s step) {
	status := mesos.OperationStatus{
		ID: w.operations[mesos.OperationKind(s.text("kind", ""))], State: mesos.OperationState("OPERATION_" + s.text("state", "")), Message: s.Input,
	}
	if status.State == mesos.OperationFinished {
		status.UUID = []byte("uuid")
	}
	w.event(status)
}

// up has a launched node's NodeManager start and register.
func (w *world) up(id string, heard bool) {
	var config nmtask.Config
	must(json.Unmarshal(w.launches[id].Data, &config))
	name := w.yarnName(id)
	w.rm.nodes[name] = &yarn.Node{ID: name, State: "RUNNING", Measured: true, Size: yarn.Size{MemMB: config.MemMB, VCores: config.VCores}}
	if w.apps[id] = nil; !heard {
		return
	}
	w.event(mesos.Status{TaskID: id, AgentID: w.launches[id].AgentID, State: mesos.TaskRunning, Data: marshal(nmtask.Report{NodeID: name})})
}

// node takes a new node all the way to active.
func (w *world) node(s step) {
	flexed, err := w.core.FlexUp(w.now, core.Flex{Profile: s.text("profile", "small"), Instances: 1})
	must(err)
	w.settle()
	id := flexed.Nodes[0]
	elastic := w.views[id].Profile.Elastic()
	if elastic {
		w.pass(3 * time.Second) // for the anchors
	}
	w.event(w.offers([]string{s.text("host", "a") + " disk:9000;cpus{REV}:4;cpus:16;mem:16384;ports:[31000-32000] " + s.Input}))
	if w.up(id, true); elastic {
		w.pass(time.Second)
	}
	w.began = w.now
	w.log = nil
	w.printf("%s %s", w.name(id), w.views[id].State)
}

// work sets the applications that a NodeManager lists, one to a line.
func (w *world) work(s step) {
	var apps []nmtask.App
	for _, id := range s.lines() {
		apps = append(apps, nmtask.App{ID: id, User: "etl"})
	}
	w.apps[w.ids[s.text("task", "")]] = apps
}

func (w *world) list(s step) {
	views := slices.SortedFunc(maps.Values(w.views), func(a, b core.NodeView) int { return strings.Compare(w.name(a.ID), w.name(b.ID)) })
	for _, view := range views {
		if view.State != core.Gone || s.HasArg("all") {
			reason := view.Reason
			if wait := w.waits[view.Wait]; wait != nil {
				reason = strings.TrimSuffix(wait.String()+"; "+reason, "; ")
			}
			w.printf("%s", strings.TrimSuffix(fmt.Sprintf("%s %s %s: %s", w.name(view.ID), view.Profile.Name, view.State, reason), ": "))
		}
	}
	if w.cluster.OtherNodeManagers > 0 {
		w.printf("others: %d", w.cluster.OtherNodeManagers)
	}
}

func (w *world) describeLaunch(s step) {
	task := w.launches[w.ids[s.text("task", "")]]
	uuid := task.ID[strings.LastIndexByte(task.ID, '.')+1:]
	hide := strings.NewReplacer(uuid, "<uuid>").Replace
	w.printf("task %s named %s", hide(task.ID), hide(task.Name))
	w.printf("executor %s from %s: %s", hide(task.Executor.ID), task.Executor.URI, w.shorten(task.Executor.Resources.String()))
	w.printf("data %s", task.Data)
}

// answerForLeases has Mesos report a state for every lease that was last stored in another.
func (w *world) answerForLeases(s step) {
	for _, name := range slices.Sorted(maps.Keys(w.ids)) {
		var lease core.Task
		if json.Unmarshal(w.records[w.ids[name]], &lease) == nil && lease.Lease != nil && string(lease.State) == s.text("from", "") {
			w.core.Mesos(w.now, mesos.Status{TaskID: lease.ID, State: mesos.TaskState("TASK_" + s.text("state", "")), Reason: s.text("reason", "")})
		}
	}
	w.settle()
}

func (w *world) describeElastic(step) {
	view := w.cluster.Elastic
	var total yarn.Size
	for _, node := range w.rm.nodes {
		total = total.Plus(node.Size)
	}
	w.printf("held %s, obtainable %s, total in YARN %s", short(view.Held), short(view.Obtainable), short(total))
	for _, text := range []string{view.Reason, view.Obstacle, view.Unanchored} {
		if text != "" {
			w.printf("%s", text)
		}
	}
}
