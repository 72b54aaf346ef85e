package scheduler

import (
	"log/slog"
	"slices"

	"myriad/scheduler/core"
	"myriad/scheduler/store"
)

// Leadership says where the cluster's state is to be had.
type Leadership struct {
	// Here means that this process leads, and that its board is up to date.
	Here bool
	// Elsewhere is the URL of another scheduler that leads, if one is known to.
	Elsewhere string
	// Problem says why this process has lost its hold on the store.
	Problem string
	// Changed is closed once Here or Elsewhere is out of date.
	Changed <-chan struct{}
}

// Leadership returns the present one.
func (b *Board) Leadership() Leadership {
	b.mu.Lock()
	defer b.mu.Unlock()
	leadership := b.leadership
	leadership.Problem, leadership.Changed = b.store.Problem, b.leaderChanged
	return leadership
}

func (b *Board) setLeader(here bool, elsewhere string) {
	if here == b.leadership.Here && elsewhere == b.leadership.Elsewhere {
		return
	}
	b.leadership = Leadership{Here: here, Elsewhere: elsewhere}
	close(b.leaderChanged)
	b.leaderChanged = make(chan struct{})
}

func (b *Board) noteLine(line store.Line) {
	b.mu.Lock()
	defer b.mu.Unlock()
	leader := ""
	if len(line.URLs) > 0 && !line.Leads {
		leader, b.store.Problem = line.URLs[0], ""
	}
	switch {
	case line.Leads && !b.line.Leads:
		slog.Info("leading")
	case leader != "" && leader != b.leadership.Elsewhere:
		slog.Info("standing by", "leader", leader)
	}
	if !slices.Equal(line.URLs, b.line.URLs) && line.Leads {
		b.revise()
	}
	b.line = line
	b.setLeader(line.Leads && b.leadership.Here, leader)
}

// noteInterruption says why no term is running.
func (b *Board) noteInterruption(cause error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if problem := cause.Error(); problem != b.store.Problem {
		slog.Error("starting over from the stored state", "error", cause)
		b.store.Connected, b.store.Problem = false, problem
		b.cluster.Mesos = core.Link{Problem: "the scheduler is waiting for its store"}
		b.revise()
	}
}
