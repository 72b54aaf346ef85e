package store

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"myriad/scheduler/core"
)

func TestABackupIsReadAsEditorsSaveItOrRefusedWithTheCause(t *testing.T) {
	text := string(readFile(t, "testdata/format1.json"))
	want, err := ReadBackup(strings.NewReader(text))
	check(t, err)
	if got, err := ReadBackup(strings.NewReader("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"))); err != nil || !cmp.Equal(want, got) {
		t.Errorf("with a BOM and CRLF: %v", err)
	}
	for text, cause := range map[string]string{
		"":                       "not the whole",
		text[:500]:               "not the whole",
		text + text:              "not the whole",
		`{"tasks":[]}`:           "no format version",
		`{"format":2,"new":1}`:   "a later release",
		`{"format":1,"taks":[]}`: `unknown field "taks"`,
		`{"format":1,"tasks":[{"id":"a","state":"asleep"}]}`:                               `its state "asleep" is unknown`,
		`{"format":1,"tasks":[{"id":"a","state":"stopping","launch":{}}]}`:                 "not leaving",
		`{"format":1,"tasks":[{"id":"a","state":"active","launch":{"ports":[1]}}]}`:        "it has 1 ports",
		`{"format":1,"tasks":[{"id":"a","state":"pending"},{"id":"a","state":"pending"}]}`: "twice",
	} {
		if _, err := ReadBackup(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.80s: got %v", text, err)
		}
	}
}

func TestAnImportReplacesEverythingAndTrustsNeitherAPendingIDNorALease(t *testing.T) {
	running := core.Task{ID: "running", State: core.Active, Launch: &core.Launch{}}
	backup := Backup{Tasks: []core.Task{running, {ID: "waiting", Origin: "waiting", State: core.Pending}, {ID: "yarn_", State: core.Active, Lease: &core.Lease{}}}}
	changes := backup.Replacing(core.Stored{Tasks: pending("running", "waiting", "later")})
	if renamed := changes.Put[1]; !cmp.Equal(changes.Put[0], running) || renamed.ID == "waiting" || renamed.Origin != "waiting" ||
		changes.Put[2].Leave == nil || !cmp.Equal(changes.Delete, []string{"waiting", "later"}) {
		t.Errorf("got %+v", changes)
	}
}
