// Package store keeps the scheduler's state, in a local file or in ZooKeeper,
// and lets only one process at a time change it.
package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"myriad/scheduler/core"
)

// Format is the version of the stored layout and of the records' JSON.
const Format = 1

var (
	// ErrInterrupted ends a hold on the state that may be had again.
	ErrInterrupted = errors.New("the hold on the state is lost")
	// ErrMaybeStored marks a failed Save whose changes the next Load may have, whole.
	ErrMaybeStored = errors.New("the write may or may not have been made")
	// ErrShutDown tells a standby that the framework has been shut down since it started.
	ErrShutDown = errors.New("the framework has been shut down")

	errNewer = errors.New("a later release of Myriad wrote it; run that release")
)

// Store is the state, for the one process that holds it. Load comes first.
type Store interface {
	Load() (core.Stored, error)
	// Save makes all of the changes durable, or none.
	Save(core.Changes) error
	// Confirm returns nil if no other process has held the state since. It is safe for concurrent use.
	Confirm() error
}

// Keeper hands a Store out.
type Keeper interface {
	fmt.Stringer
	// Hold waits for this process's turn, and runs work with a context that ends
	// with that turn. watch is told who else is in line, if there can be anyone.
	Hold(ctx context.Context, watch func(Line), work func(context.Context, Store) error) error
}

// Line is the schedulers that share a store.
type Line struct {
	// URLs has the leader's first. It is empty while that is unknown.
	URLs []string
	// Leads means that this process is the leader.
	Leads bool
}

func checkFormat(text []byte) error {
	var format int
	switch err := json.Unmarshal(text, &format); {
	case err != nil || format < 1:
		return errors.New("it has no format version")
	case format > Format:
		return fmt.Errorf("its format is %d, not %d: %w", format, Format, errNewer)
	}
	return nil
}

func decodeFramework(text []byte) (framework core.Framework, err error) {
	if err := json.Unmarshal(text, &framework); err != nil {
		return framework, fmt.Errorf("framework record: %w", err)
	}
	return framework, nil
}

func decodeTask(id string, text []byte) (task core.Task, err error) {
	if err = json.Unmarshal(text, &task); err == nil {
		err = task.Check()
	}
	if err == nil && task.ID != id {
		err = fmt.Errorf("it holds the record of %.100q", task.ID)
	}
	if err != nil {
		return task, fmt.Errorf("task %.100q: %w", id, err)
	}
	return task, nil
}
