package store

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	bolt "go.etcd.io/bbolt"

	"myriad/internal/devcluster/zkserver"
	"myriad/internal/zookeeper"
	"myriad/scheduler/core"
)

const testTimeout = 10 * time.Second

// place is where one store lies, and a way to it that bypasses the store.
type place interface {
	// use opens it as another process would.
	use(work func(Store) error) error
	// overwrite puts text in place of "format", "framework" or a task's record.
	overwrite(name, text string)
	// restore puts this format's fixture there.
	restore(format int)
	contents() any
}

func inBothStores(t *testing.T, test func(t *testing.T, fresh func() place)) {
	t.Run("file", func(t *testing.T) { test(t, func() place { return filePlace{t, filepath.Join(t.TempDir(), "new")} }) })
	t.Run("ZooKeeper", func(t *testing.T) {
		server, made := zkserver.ForTest(t), 0
		test(t, func() place { made++; return newZKPlace(t, server, fmt.Sprint("cluster", made)) })
	})
}

func hold(ctx context.Context, keeper Keeper, work func(Store) error) error {
	return keeper.Hold(ctx, func(Line) {}, func(_ context.Context, s Store) error { return work(s) })
}

type filePlace struct {
	t   *testing.T
	dir string
}

func (p filePlace) use(work func(Store) error) error {
	s, err := Open(p.dir)
	if err != nil {
		return err
	}
	defer s.Close()
	return hold(p.t.Context(), s, work)
}

func (p filePlace) overwrite(name, text string) {
	check(p.t, p.use(func(s Store) error {
		return s.(*Bolt).db.Update(func(tx *bolt.Tx) error {
			bucket := tx.Bucket(metaBucket)
			if bucket.Get([]byte(name)) == nil {
				bucket = tx.Bucket(tasksBucket)
			}
			return bucket.Put([]byte(name), []byte(text))
		})
	}))
}

func (p filePlace) restore(format int) {
	file, err := os.Open(fmt.Sprintf("testdata/format%d.db.gz", format))
	check(p.t, err)
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	check(p.t, err)
	content, err := io.ReadAll(unpacked)
	check(p.t, err)
	check(p.t, os.MkdirAll(p.dir, 0o700))
	check(p.t, os.WriteFile(FilePath(p.dir), content, 0o600))
}

func (p filePlace) contents() any { return readFile(p.t, FilePath(p.dir)) }

type zkPlace struct {
	t       *testing.T
	root    zookeeper.Address
	session *zookeeper.Session
}

func newZKPlace(t *testing.T, server *zkserver.Server, name string) zkPlace {
	root := zookeeper.Parse("myriad:hunter2@"+server.Address).Below("myriad", name)
	session, err := zookeeper.Dial(t.Context(), root, testTimeout)
	check(t, err)
	t.Cleanup(session.Close)
	return zkPlace{t, root, session}
}

func (p zkPlace) use(work func(Store) error) error {
	return hold(p.t.Context(), NewElection(p.root, testTimeout, "", ""), work)
}

func (p zkPlace) overwrite(name, text string) {
	node, special := map[string]string{"format": stateNode, "framework": frameworkNode}[name]
	if !special {
		node = taskNode(name)
	}
	_, err := p.session.Set(p.root.Path+node, []byte(text), -1)
	check(p.t, err)
}

func (p zkPlace) restore(format int) {
	var dump map[string]string
	check(p.t, json.Unmarshal(readFile(p.t, fmt.Sprintf("testdata/format%d.zookeeper.json", format)), &dump))
	check(p.t, p.session.MakePath(p.root.Path))
	for _, node := range slices.Sorted(maps.Keys(dump)) {
		_, err := p.session.Create(p.root.Path+node, []byte(dump[node]), zk.FlagPersistent, p.session.ACL)
		check(p.t, err)
	}
}

func (p zkPlace) contents() any {
	dump := map[string]string{}
	for nodes := []string{stateNode}; len(nodes) > 0; nodes = nodes[1:] {
		text, _, err := p.session.Get(p.root.Path + nodes[0])
		check(p.t, err)
		dump[nodes[0]] = string(text)
		children, _, err := p.session.Children(p.root.Path + nodes[0])
		check(p.t, err)
		for _, child := range children {
			nodes = append(nodes, nodes[0]+"/"+child)
		}
	}
	return dump
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path string) []byte {
	content, err := os.ReadFile(path)
	check(t, err)
	return content
}

func load(p place) (stored core.Stored, err error) {
	err = p.use(func(s Store) (err error) {
		stored, err = s.Load()
		return err
	})
	return stored, err
}

func loadAndSave(all ...core.Changes) func(Store) error {
	return func(s Store) error {
		_, err := s.Load()
		for _, changes := range all {
			if err == nil {
				err = s.Save(changes)
			}
		}
		return err
	}
}

func expectStored(t *testing.T, p place, want core.Stored) {
	t.Helper()
	got, err := load(p)
	check(t, err)
	if diff := cmp.Diff(NewBackup("", want), NewBackup("", got), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%.2000s", diff)
	}
}

func pending(ids ...string) (tasks []core.Task) {
	for _, id := range ids {
		tasks = append(tasks, core.Task{ID: id, State: core.Pending})
	}
	return tasks
}

// manyTasks returns more than one transaction of ZooKeeper holds.
func manyTasks() (tasks []core.Task) {
	for i := range 2000 {
		tasks = append(tasks, core.Task{ID: fmt.Sprint("nm.small.", i), State: core.Pending, Constraints: []string{strings.Repeat("x", 1000)}})
	}
	return tasks
}

func TestChangesOfAnySizeOutliveTheProcessUntilAWipe(t *testing.T) {
	inBothStores(t, func(t *testing.T, fresh func() place) {
		p, framework := fresh(), core.Framework{ID: "f"}
		expectStored(t, p, core.Stored{})
		changed := core.Task{ID: "b/ü%\x01", State: core.Staging, Launch: &core.Launch{AgentID: "s1"}}
		check(t, p.use(loadAndSave(
			core.Changes{Framework: &framework, Put: pending(changed.ID, "a")},
			core.Changes{Put: []core.Task{changed}, Delete: []string{"a", "never stored"}},
		)))
		expectStored(t, p, core.Stored{Framework: framework, Tasks: []core.Task{changed}})

		many := manyTasks()
		check(t, p.use(loadAndSave(core.Changes{Put: many, Delete: []string{changed.ID}}, core.Changes{Put: many})))
		expectStored(t, p, core.Stored{Framework: framework, Tasks: many})
		check(t, p.use(loadAndSave(core.Changes{Wipe: true})))
		expectStored(t, p, core.Stored{})
	})
}

func TestOnlyOneProcessHoldsAStore(t *testing.T) {
	inBothStores(t, func(t *testing.T, fresh func() place) {
		p := fresh()
		check(t, p.use(func(s Store) error {
			if _, err := load(p); err == nil || !strings.Contains(err.Error(), "is in use") {
				t.Errorf("a second process got %v", err)
			}
			return s.Confirm()
		}))
	})
}

// The fixtures of a format hold the backup of the same name, which has every field. None of them ever changes.
func TestTheFixturesOfEveryFormatOpenWhole(t *testing.T) {
	inBothStores(t, func(t *testing.T, fresh func() place) {
		for format := 1; format <= Format; format++ {
			p := fresh()
			p.restore(format)
			stored, err := load(p)
			check(t, err)
			again, err := json.Marshal(NewBackup("sample", stored))
			check(t, err)
			var want, got any
			check(t, json.Unmarshal(readFile(t, fmt.Sprintf("testdata/format%d.json", format)), &want))
			check(t, json.Unmarshal(again, &got))
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
		}
	})
}

func TestADamagedOrNewerStateIsNamedAndLeftUntouched(t *testing.T) {
	inBothStores(t, func(t *testing.T, fresh func() place) {
		for _, test := range []struct{ name, text, want string }{
			{"format", "2", "a later release"},
			{"format", "x", "is damaged: it has no format version"},
			{"framework", `{"id":`, "is damaged: framework record"},
			{"a", "", `is damaged: task "a"`},
			{"a", `{"id":"b","state":"pending"}`, `holds the record of "b"`},
			{"a", `{"id":"a","state":"active"}`, "its launch does not go with the state active"},
		} {
			p := fresh()
			check(t, p.use(loadAndSave(core.Changes{Put: pending("a")})))
			p.overwrite(test.name, test.text)
			before := p.contents()
			if _, err := load(p); err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%v: got %v", test, err)
			}
			if !cmp.Equal(before, p.contents()) {
				t.Errorf("%v: the store has changed", test)
			}
		}
	})
}
