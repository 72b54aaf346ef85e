package store

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"myriad/scheduler/core"
)

func TestAFileThatIsCutShortStopsTheStartWithItsName(t *testing.T) {
	sound := filePlace{t, t.TempDir()}
	check(t, sound.use(loadAndSave(core.Changes{Put: manyTasks()})))
	if info, _ := os.Stat(FilePath(sound.dir)); info.Mode().Perm() != 0o600 {
		t.Errorf("the file's mode is %s", info.Mode())
	}
	whole := readFile(t, FilePath(sound.dir))
	for name, content := range map[string][]byte{
		"empty": {}, "cut in its header": whole[:100], "cut in its data": whole[:40_000], "text": []byte(strings.Repeat("no database\n", 2000)),
	} {
		p := filePlace{t, t.TempDir()}
		path := FilePath(p.dir)
		check(t, os.WriteFile(path, content, 0o600))
		if _, err := load(p); err == nil || !strings.Contains(err.Error(), path+" is damaged") {
			t.Errorf("%s: got %v", name, err)
		}
		if !bytes.Equal(content, readFile(t, path)) {
			t.Errorf("%s: the file has changed", name)
		}
	}
}
