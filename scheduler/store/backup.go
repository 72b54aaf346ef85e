package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/google/uuid"

	"myriad/internal/textfile"
	"myriad/scheduler/core"
)

// A cluster at the limit of nodes, each with ten leases, takes a third of this.
const maxBackupBytes = 1 << 30

// Backup is the whole state as one JSON document, whichever store it came from.
type Backup struct {
	Format        int            `json:"format"`
	FrameworkName string         `json:"frameworkName"`
	Framework     core.Framework `json:"framework"`
	Tasks         []core.Task    `json:"tasks"`
}

// NewBackup puts the tasks in order, so that equal states give equal documents.
func NewBackup(frameworkName string, stored core.Stored) Backup {
	tasks := append([]core.Task{}, stored.Tasks...)
	slices.SortFunc(tasks, func(a, b core.Task) int { return a.Compare(&b) })
	return Backup{Format, frameworkName, stored.Framework, tasks}
}

// ReadBackup refuses a document that has anything wrong with it.
func ReadBackup(r io.Reader) (backup Backup, err error) {
	text, err := io.ReadAll(io.LimitReader(textfile.Decoded(r), maxBackupBytes+1))
	if err != nil {
		return backup, err
	}
	if len(text) > maxBackupBytes {
		return backup, errors.New("it is over the limit of 1 GiB")
	}
	// The format comes first: a later one may have any fields.
	var head struct{ Format json.RawMessage }
	if err := json.Unmarshal(text, &head); err != nil {
		return backup, fmt.Errorf("it is not the whole of what `myriad state export` wrote: %w", err)
	}
	if err := checkFormat(head.Format); err != nil {
		return backup, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&backup); err != nil {
		return backup, err
	}
	seen := make(map[string]bool, len(backup.Tasks))
	for _, task := range backup.Tasks {
		if err := task.Check(); err != nil {
			return backup, fmt.Errorf("task %.100q: %w", task.ID, err)
		}
		if seen[task.ID] {
			return backup, fmt.Errorf("task %.100q is there twice", task.ID)
		}
		seen[task.ID] = true
	}
	return backup, nil
}

// Replacing returns the changes that turn a stored state into the backup's, which may be old.
func (b Backup) Replacing(stored core.Stored) core.Changes {
	changes, kept := core.Changes{Framework: &b.Framework}, map[string]bool{}
	for _, task := range b.Tasks {
		switch {
		// It may have been launched since, and an ID is used only once.
		case task.State == core.Pending:
			task.ID = core.NodeID(task.Profile.Name, uuid.NewString())
		// It may have ended since, so YARN must not be given its room.
		case task.Lease != nil && task.Leave == nil:
			task.Leave = &core.Leave{Cause: "restored from a backup"}
		}
		changes.Put, kept[task.ID] = append(changes.Put, task), true
	}
	for _, task := range stored.Tasks {
		if !kept[task.ID] {
			changes.Delete = append(changes.Delete, task.ID)
		}
	}
	return changes
}
