package simulator

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Each mistake is put into the core's source for one build, by an overlay.
func TestMistakesThatArePutInOnPurposeAreCaught(t *testing.T) {
	for _, mistake := range []struct{ name, file, right, wrong, verdict string }{
		{
			"resizing before RUNNING", "drain.go",
			"t.sizeWith(isGranted).AtLeast", "t.sizeWith(isKept).AtLeast", "in YARN and runs",
		},
		{
			"releasing before confirmation", "leases.go",
			"if !w.inForce(c.targetSize(t)) {", "if !w.known {", "promise 1: yarn_",
		},
		{
			"sending before storing", "effects.go",
			"if !e.Store.Empty() {", "out.Send(e.Mesos)\ne.Mesos = nil\nif !e.Store.Empty() {", "before that is stored",
		},
		{
			"stopping a node that holds shuffle output", "drain.go",
			"return len(t.work.report.Apps) == 0", "return true", "holds shuffle output",
		},
	} {
		t.Run(mistake.name, func(t *testing.T) {
			path, err := filepath.Abs(filepath.Join("../../scheduler/core", mistake.file))
			source, readErr := os.ReadFile(path)
			if err = errors.Join(err, readErr); err != nil || strings.Count(string(source), mistake.right) != 1 {
				t.Fatalf("%s no longer has %q just once: %v", path, mistake.right, err)
			}
			mutant, overlay := filepath.Join(t.TempDir(), mistake.file), filepath.Join(t.TempDir(), "overlay.json")
			replacing, _ := json.Marshal(map[string]any{"Replace": map[string]string{path: mutant}})
			mutated := strings.Replace(string(source), mistake.right, mistake.wrong, 1)
			if err := errors.Join(os.WriteFile(mutant, []byte(mutated), 0o600), os.WriteFile(overlay, replacing, 0o600)); err != nil {
				t.Fatal(err)
			}
			output, err := exec.Command("go", "test", "-overlay", overlay, "-vet=off", "-run", "Promises", ".", "-seeds", "100").CombinedOutput()
			if err == nil || !strings.Contains(string(output), mistake.verdict) || !strings.Contains(string(output), "-seed ") {
				t.Errorf("want %q and a seed; the simulator ends with %v after:\n%s", mistake.verdict, err, output)
			}
			t.Logf("%.400s", output)
		})
	}
}
