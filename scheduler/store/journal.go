package store

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"myriad/scheduler/core"
)

// Changes that fit in no transaction are first written whole, in pieces below
// journalNode. Putting the number of pieces into that node decides the write:
// from then on, whoever loads the state next finishes it.

const pieceBytes = 512 << 10

func pieceNode(i int) string { return journalNode + "/" + strconv.Itoa(i) }

func (s *ZooKeeper) saveByJournal(changes core.Changes, batches [][]operation) error {
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid
	if err := errors.Join(json.NewEncoder(packer).Encode(changes), packer.Close()); err != nil {
		return err
	}
	pieces := slices.Collect(slices.Chunk(packed.Bytes(), pieceBytes))
	for i, piece := range pieces {
		if err := s.commit(s.create(pieceNode(i), piece)); err != nil {
			return err
		}
	}
	if err := s.commit(s.set(journalNode, []byte(strconv.Itoa(len(pieces))))); err != nil {
		return maybeStored(err)
	}
	if err := s.finishJournal(batches); err != nil {
		return fmt.Errorf("%w: %w", ErrMaybeStored, err)
	}
	return nil
}

// finishJournal makes the changes, and then empties the journal.
func (s *ZooKeeper) finishJournal(batches [][]operation) error {
	pieces, err := s.children(journalNode)
	if err != nil || len(pieces) == 0 {
		return interrupted(err)
	}
	emptying := []operation{s.set(journalNode, nil)}
	for _, name := range pieces {
		emptying = append(emptying, s.delete(journalNode+"/"+name))
	}
	for _, batch := range append(batches, emptying) {
		if err := s.commit(batch...); err != nil {
			return err
		}
	}
	return nil
}

// redoJournal finishes a write that was decided, and drops the pieces of one that was not.
func (s *ZooKeeper) redoJournal() (redone bool, err error) {
	var pieces int
	if err := s.read(journalNode, func(text []byte) (err error) {
		if len(text) > 0 {
			pieces, err = strconv.Atoi(string(text))
		}
		return err
	}); err != nil {
		return false, err
	}
	var changes core.Changes
	if pieces > 0 {
		if changes, err = s.readJournal(pieces); err != nil {
			return false, err
		}
	}
	operations, err := s.plan(changes)
	if err != nil {
		return false, err
	}
	return pieces > 0, s.finishJournal(inBatches(operations))
}

func (s *ZooKeeper) readJournal(pieces int) (changes core.Changes, err error) {
	var packed []byte
	for i := range pieces {
		if err := s.read(pieceNode(i), func(piece []byte) error { packed = append(packed, piece...); return nil }); err != nil {
			return changes, err
		}
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		err = json.NewDecoder(unpacked).Decode(&changes)
	}
	if err != nil {
		return changes, damage{fmt.Errorf("journal: %w", err)}
	}
	return changes, nil
}
