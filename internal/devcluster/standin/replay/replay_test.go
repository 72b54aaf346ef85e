package replay

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func read(t *testing.T, name string) []byte {
	t.Helper()
	recording, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return recording
}

func TestTheStandInAnswersAsRealMesosDid(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.jsonl")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no recordings: %v", err)
	}
	for _, path := range paths {
		name := filepath.Base(path)
		t.Run(name, func(t *testing.T) {
			if err := Run(read(t, name)); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestADoctoredRecordingFails(t *testing.T) {
	const missing, surplus = "real Mesos told", "real Mesos had not said"
	for _, test := range []struct{ change, recording, pattern, replacement, want string }{
		{"an amount", "launch-placeholder-kill", `"value": 13280.0`, `"value": 13281.0`, missing},
		{"a variable", "launch-placeholder-kill", `"15mins"`, `"16mins"`, "gave the executor"},
		{"an acknowledged UUID", "launch-placeholder-kill", `("acknowledged": .*"uuid": ")uO0F`, "${1}AAAA", missing},
		{"a reason", "invalid-launches", `REASON_INVALID_OFFERS`, `REASON_TASK_INVALID`, missing},
		{"a message", "invalid-launches", `Task uses no resources`, `Task is empty`, missing},
		{"a status code", "scheduler-failover", `"status": 400`, `"status": 403`, missing},
		{"an event left out", "offer-shapes", `.*"t": 15.005.*\n`, "", surplus},
		{"the last event left out", "offer-shapes", `.*"t": 30.015.*\n`, "", surplus},
		{"an event twice", "offer-shapes", `.*"t": 15.005.*\n`, "$0$0", missing},
		{"an early event", "scheduler-failover", `"t": 10.771`, `"t": 9.771`, missing},
		{"a late event", "suppress-revive-filters", `"t": 20.668`, `"t": 21.668`, surplus},
		{"a shorter filter", "suppress-revive-filters", `"refuse_seconds": 3600`, `"refuse_seconds": 1`, surplus},
		{"the order of events", "executor-faults", `(.*"t": 0.865.*\n)(.*\n)`, "$2$1", missing},
		{"a longer timeout", "executor-faults", `timeout=8secs`, `timeout=9secs`, missing},
		{"a volume", "dynamic-reservation", `("t": [\d.]+, "from": "scheduler".*"DESTROY".*)"v1"`, `${1}"v2"`, missing},
		{"a revocable amount", "revocable", `"value": 2.9`, `"value": 3.0`, missing},
		{"a later return of the agent", "agent-restart", `"t": 4.892`, `"t": 3.892`, missing},
		{"more pings", "agent-partition", `timeouts=3`, `timeouts=4`, missing},
		{"a redirect", "master-failover", `51861/master/api`, `51861/api`, missing},
		{"a node in ZooKeeper", "master-failover", `("data": .*)QUOTA_V2`, "${1}QUOTA_V3", "told ZooKeeper"},
		{"a grace period", "maintenance-and-drain", `30000000000}`, `30000000001}`, missing},
	} {
		t.Run(test.change, func(t *testing.T) {
			doctored := regexp.MustCompile(test.pattern).ReplaceAll(read(t, test.recording+".jsonl"), []byte(test.replacement))
			if err := Run(doctored); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want an error with %q", err, test.want)
			}
		})
	}
}
