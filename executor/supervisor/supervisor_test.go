package supervisor

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"myriad/executor/nmtask"
	"myriad/internal/yarn"
)

// rig runs a supervisor against a NodeManager that answers every probe at once.
type rig struct {
	Supervisor
	t   *testing.T
	now time.Time
	nm  Reading
}

var (
	oneContainer = yarn.Size{MemMB: 1024, VCores: 1}

	closed = Reading{Closed: true, Problem: "closed"}
	idle   = Reading{NodeID: "a:1"}
	busy   = Reading{NodeID: "a:1", Apps: []nmtask.App{{ID: "application_1"}}}
)

func newRig(t *testing.T) *rig { return &rig{t: t, now: time.Unix(1e9, 0), nm: closed} }

func runningNode(t *testing.T, nm Reading) *rig {
	r := newRig(t)
	r.launch(r.now, "nm", []byte("{}"), oneContainer)
	r.expect(time.Second, "nm RUNNING", "start")
	r.nm = nm
	r.expect(time.Second, `nm RUNNING {"nodeId":"a:1"}`)
	return r
}

// expect lets time pass, and compares what was done.
func (r *rig) expect(d time.Duration, want ...string) {
	r.t.Helper()
	var got []string
	end := r.now.Add(d)
	for {
		todo := r.Decide(r.now)
		for _, s := range todo.Statuses {
			got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s %s", s.TaskID, strings.TrimPrefix(s.State.String(), "TASK_"), s.Data)))
		}
		if len(todo.Statuses) > 0 && todo.Statuses[0].Healthy != nil {
			got = append(got, fmt.Sprint("healthy ", *todo.Statuses[0].Healthy))
		}
		if todo.Start != nil {
			got = append(got, "start")
		}
		if todo.Report != nil {
			got = append(got, fmt.Sprintf("report of %d", len(todo.Report.Apps)))
		}
		if todo.Signal != 0 {
			got = append(got, todo.Signal.String())
		}
		if todo.Probe {
			seen := r.nm
			if seen.Began = r.now; !todo.ProbeWork {
				seen.Apps = nil
			}
			if todo.ProbeFit == nil {
				seen.Needs = nil
			}
			r.Observe(r.now, seen)
			continue
		}
		if todo.Wake.IsZero() || todo.Wake.After(end) {
			break
		}
		r.now = todo.Wake
	}
	r.now = end
	if strings.Join(got, ", ") != strings.Join(want, ", ") {
		r.t.Fatalf("did %q, want %q", got, want)
	}
}

func TestAKilledNodeWaitsForItsWorkAndThenStops(t *testing.T) {
	r := runningNode(t, busy)
	r.kill(r.now, "nm", nil)
	r.expect(time.Hour, "nm KILLING")
	r.nm = idle
	r.expect(time.Second, "terminated")
	r.nm = closed
	r.expect(time.Second, "killed")
	r.Ended(false, "")
	r.expect(0, "nm KILLED")
	if !r.Finished {
		t.Error("the executor stays")
	}
}

func TestTheShortestGraceEndsTheWait(t *testing.T) {
	r := runningNode(t, busy)
	r.kill(r.now, "nm", new(time.Minute))
	r.kill(r.now, "nm", nil)
	r.kill(r.now, "nm", new(time.Hour))
	r.expect(59*time.Second, "nm KILLING")
	r.expect(time.Second, "terminated")
	r.expect(stopLimit, "killed")
}

func TestANodeManagerThatNeverListenedStopsAtOnceAndASilentOneLater(t *testing.T) {
	r := newRig(t)
	r.launch(r.now, "nm", []byte("{}"), oneContainer)
	r.kill(r.now, "nm", nil)
	r.expect(time.Second, "nm RUNNING", "nm KILLING", "start", "terminated")

	r = runningNode(t, idle)
	r.nm = Reading{Problem: "timeout"}
	r.kill(r.now, "nm", nil)
	r.expect(silenceLimit, "nm KILLING")
	r.expect(time.Second, "terminated")
}

func TestShutdownWaitsForNoWork(t *testing.T) {
	r := runningNode(t, busy)
	r.Shutdown(r.now)
	r.expect(shutdownLimit, "nm KILLING", "terminated", "killed")
}

func TestAPlaceholderStartsNothingAndEndsAlone(t *testing.T) {
	r := runningNode(t, idle)
	for _, id := range []string{"yarn_x", "yarn_y", "yarn_z"} {
		r.launch(r.now, id, nil, oneContainer)
		r.expect(time.Second, id+" RUNNING")
	}
	r.kill(r.now, "yarn_x", new(time.Duration(0)))
	r.expect(time.Minute, "yarn_x KILLING", "yarn_x KILLED")
	r.request(r.now, nmtask.Request{TaskID: "yarn_y", State: "TASK_FINISHED"})
	r.request(r.now, nmtask.Request{TaskID: "nm", State: "TASK_FINISHED"})
	r.request(r.now, nmtask.Request{TaskID: "yarn_z", State: "TASK_STAGING"})
	r.expect(time.Minute, "yarn_y FINISHED")
	r.Ended(true, "")
	r.expect(0, "yarn_z KILLED", "nm FINISHED")
}

func TestWhatCannotRunFailsAndNeverReportsRunning(t *testing.T) {
	for id, data := range map[string]string{"yarn_x": "{}", "yarnish": "", "nm": "[1]"} {
		r := newRig(t)
		r.launch(r.now, id, []byte(data), oneContainer)
		r.expect(time.Second, id+" FAILED")
		if !r.Finished {
			t.Errorf("%s: the executor stays", id)
		}
	}
	r := runningNode(t, idle)
	r.launch(r.now, "yarnish", []byte("{}"), oneContainer)
	r.expect(time.Second, "yarnish FAILED")
	if r.Finished {
		t.Error("a second NodeManager's refusal ended the first")
	}
}

func TestAReportComesFromAReadingTakenAfterTheRequest(t *testing.T) {
	r := runningNode(t, idle)
	r.nm = busy
	r.request(r.now, nmtask.Request{})
	r.expect(time.Minute, "report of 1")
}

func TestANodeManagerThatStopsAnsweringIsReportedOnceAndSoIsItsReturn(t *testing.T) {
	r := runningNode(t, idle)
	r.nm = Reading{Problem: "timeout"}
	r.expect(healthProbe)
	r.nm = idle
	r.expect(time.Hour)
	r.nm = Reading{Problem: "timeout"}
	r.expect(time.Hour, "nm RUNNING", "healthy false")
	r.nm = idle
	r.expect(healthProbe, "nm RUNNING", "healthy true")
}

func TestAProbeThatDidNotAskForWorkShowsNoneEvenAtTheMomentOfAKill(t *testing.T) {
	r := nodeWithLeases(t, "yarn_x")
	r.nm = busy
	r.kill(r.now, "yarn_x", nil)
	if todo := r.Decide(r.now); !todo.Probe || todo.ProbeWork {
		t.Fatalf("the lease's KILL leads to %+v", todo)
	}
	r.kill(r.now, "nm", nil)
	r.request(r.now, nmtask.Request{})
	r.Observe(r.now, Reading{Began: r.now, NodeID: "a:1"})
	r.expect(time.Minute, "nm KILLING", "report of 1")
}
