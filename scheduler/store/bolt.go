package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"myriad/scheduler/core"
)

const (
	fileName = "state.db"
	// A scheduler that is being restarted may hold the file for a moment longer.
	lockWait = 2 * time.Second
)

var (
	metaBucket   = []byte("meta")
	tasksBucket  = []byte("tasks")
	formatKey    = []byte("format")
	frameworkKey = []byte("framework")
)

// Bolt is a store in one local file, which it locks.
type Bolt struct {
	db   *bolt.DB
	path string
}

// FilePath returns the name of the store in dir.
func FilePath(dir string) string { return filepath.Join(dir, fileName) }

// InFile reports whether a cluster has its state in dir. It makes no file.
func InFile(dir string) (bool, error) {
	if _, err := os.Stat(FilePath(dir)); errors.Is(err, os.ErrNotExist) {
		return false, nil
	}
	s, err := Open(dir)
	if err != nil {
		return false, err
	}
	defer s.Close()
	stored, err := s.Load()
	return err == nil && !stored.Empty(), err
}

// Open opens the store in dir, and makes it at the first start.
func Open(dir string) (*Bolt, error) {
	s := &Bolt{path: FilePath(dir)}
	info, err := os.Stat(s.path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		err = create(s.path)
	case err == nil && info.Size() == 0:
		// bbolt would take it for a new file, and we would start a second cluster.
		return nil, s.damaged(errors.New("it is empty"))
	}
	if err != nil {
		return nil, fmt.Errorf("make state file: %w", err)
	}
	err = s.guarded(func() (err error) {
		s.db, err = bolt.Open(s.path, 0o600, &bolt.Options{Timeout: lockWait})
		return err
	})
	return s, err
}

// create puts a complete file in place, or none.
func create(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft := fmt.Sprintf("%s.%d.new", path, os.Getpid())
	defer os.Remove(draft)
	db, err := bolt.Open(draft, 0o600, nil)
	if err != nil {
		return err
	}
	if err := errors.Join(db.Update(reset), db.Close()); err != nil {
		return err
	}
	// Unlike a rename, a link cannot replace the file of a rival that came first.
	if err := os.Link(draft, path); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func reset(tx *bolt.Tx) error {
	for _, name := range [][]byte{metaBucket, tasksBucket} {
		if err := tx.DeleteBucket(name); err != nil && !errors.Is(err, bolterrors.ErrBucketNotFound) {
			return err
		}
		if _, err := tx.CreateBucket(name); err != nil {
			return err
		}
	}
	meta := tx.Bucket(metaBucket)
	return errors.Join(put(meta, formatKey, Format), put(meta, frameworkKey, core.Framework{}))
}

func put(bucket *bolt.Bucket, key []byte, record any) error {
	value, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return bucket.Put(key, value)
}

// guarded runs a read of the file. bbolt maps it into memory, and so meets damage with a panic or a fault.
func (s *Bolt) guarded(read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = s.damaged(fmt.Errorf("%v", cause))
		}
	}()
	switch err = read(); {
	case err == nil:
		return nil
	case errors.Is(err, bolterrors.ErrTimeout):
		return fmt.Errorf("state file %s is in use; stop the scheduler that has it, or give this one its own stateDir", s.path)
	case errors.Is(err, os.ErrPermission), errors.Is(err, errNewer):
		return fmt.Errorf("state file %s: %w", s.path, err)
	default:
		return s.damaged(err)
	}
}

func (s *Bolt) damaged(cause error) error {
	return fmt.Errorf("state file %s is damaged: %w; move it away, and import a backup or tear the framework down in Mesos", s.path, cause)
}

// Load reads everything.
func (s *Bolt) Load() (stored core.Stored, err error) {
	err = s.guarded(func() error {
		return s.db.View(func(tx *bolt.Tx) error {
			meta, tasks := tx.Bucket(metaBucket), tx.Bucket(tasksBucket)
			if meta == nil || tasks == nil {
				return errors.New("it is not Myriad's")
			}
			if err := checkFormat(meta.Get(formatKey)); err != nil {
				return err
			}
			if stored.Framework, err = decodeFramework(meta.Get(frameworkKey)); err != nil {
				return err
			}
			return tasks.ForEach(func(id, value []byte) error {
				task, err := decodeTask(string(id), value)
				stored.Tasks = append(stored.Tasks, task)
				return err
			})
		})
	})
	return stored, err
}

// Save returns once the changes are on disk.
func (s *Bolt) Save(changes core.Changes) error {
	err := s.db.Update(func(tx *bolt.Tx) error {
		if changes.Wipe {
			return reset(tx)
		}
		var errs []error
		if changes.Framework != nil {
			errs = append(errs, put(tx.Bucket(metaBucket), frameworkKey, changes.Framework))
		}
		tasks := tx.Bucket(tasksBucket)
		// bbolt splits pages only at the commit, so keys out of order cost quadratic time.
		for _, task := range slices.SortedFunc(slices.Values(changes.Put), func(a, b core.Task) int { return strings.Compare(a.ID, b.ID) }) {
			errs = append(errs, put(tasks, []byte(task.ID), task))
		}
		for _, id := range changes.Delete {
			errs = append(errs, tasks.Delete([]byte(id)))
		}
		return errors.Join(errs...)
	})
	if err != nil {
		return fmt.Errorf("write %s: %w", s.path, err)
	}
	return nil
}

// Confirm never fails: the lock lasts as long as the process.
func (s *Bolt) Confirm() error { return nil }

// Hold runs work at once.
func (s *Bolt) Hold(ctx context.Context, _ func(Line), work func(context.Context, Store) error) error {
	return work(ctx, s)
}

func (s *Bolt) String() string { return s.path }

// Close releases the file.
func (s *Bolt) Close() error { return s.db.Close() }
