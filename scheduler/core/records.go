package core

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"myriad/executor/nmtask"
	"myriad/internal/mesos"
	"myriad/internal/resources"
	"myriad/internal/yarn"
	"myriad/profiles"
	"myriad/scheduler/placement"
)

// Stored is all that outlives the process. The JSON names of the types in this
// file are the store's format.
type Stored struct {
	Framework Framework
	Tasks     []Task
}

// Empty reports whether there is nothing that a cluster could go on from.
func (s Stored) Empty() bool { return s.Framework.ID == "" && len(s.Tasks) == 0 }

// Changes is an update of Stored, to be made whole or not at all.
type Changes struct {
	// Wipe drops everything, and comes alone.
	Wipe      bool       `json:"wipe,omitempty"`
	Framework *Framework `json:"framework,omitempty"`
	Put       []Task     `json:"put,omitempty"`
	Delete    []string   `json:"delete,omitempty"`
}

// Empty reports whether there is nothing to store.
func (c Changes) Empty() bool {
	return !c.Wipe && c.Framework == nil && len(c.Put) == 0 && len(c.Delete) == 0
}

// Framework is the record of the cluster as a whole.
type Framework struct {
	ID string `json:"id,omitempty"`
	// Seeded is set once the configuration's nmInstances have been added.
	Seeded      bool `json:"seeded,omitempty"`
	TearingDown bool `json:"tearingDown,omitempty"`
	// Tracker is where the anchors are registered, once they may be.
	Tracker string `json:"tracker,omitempty"`
}

// Task is the record of one Mesos task. Its ID is never used again.
type Task struct {
	ID string `json:"id"`
	// Origin is the ID that the flexup gave out, and Serial its place among all
	// that were. Replacements inherit both.
	Origin string `json:"origin,omitempty"`
	Serial uint64 `json:"serial,omitempty"`
	// Profile is as configured while the task is pending, and then as launched.
	Profile     profiles.Profile   `json:"profile,omitzero"`
	Constraints []string           `json:"constraints,omitempty"`
	Strategy    placement.Strategy `json:"strategy,omitempty"`
	Reservation *Reservation       `json:"reservation,omitempty"`

	// Lease is set if the task is one, and is then all that it has in place of the above.
	Lease *Lease `json:"lease,omitempty"`

	State State     `json:"state"`
	Since time.Time `json:"since"`
	// Served is set once the node has been active, and then something else.
	Served bool `json:"served,omitempty"`
	// Retry is set on a replacement, until it has proved to work.
	Retry *Retry `json:"retry,omitempty"`
	// Launch is set once the task has left Pending.
	Launch     *Launch `json:"launch,omitempty"`
	YARNNodeID string  `json:"yarnNodeId,omitempty"`
	// Leave is set once the task is no longer wanted.
	Leave *Leave `json:"leave,omitempty"`
}

// Check says what is wrong with a record that the core could not have written.
func (t *Task) Check() error {
	launched := t.State != Pending && t.State != Releasing
	switch {
	case t.ID == "":
		return errors.New("it has no ID")
	case transitions[t.State] == nil:
		return fmt.Errorf("its state %.100q is unknown", t.State)
	case launched && t.Launch == nil, !launched && t.Lease != nil, t.State == Pending && t.Launch != nil:
		return fmt.Errorf("its launch does not go with the state %s", t.State)
	case t.Leave == nil && (t.State == Draining || t.State == Stopping || t.State == Releasing):
		return fmt.Errorf("it is %s, but not leaving", t.State)
	case t.State == Pending && t.Reservation != nil && t.Retry == nil:
		return errors.New("it has a reservation, but no predecessor")
	case t.Launch != nil && len(t.Launch.Ports) != 0 && len(t.Launch.Ports) != len(nmtask.PortProperties):
		return fmt.Errorf("it has %d ports", len(t.Launch.Ports))
	}
	return nil
}

// Compare orders tasks by age, a replacement taking its predecessor's place.
func (t *Task) Compare(other *Task) int {
	if t.Serial != other.Serial {
		return cmp.Compare(t.Serial, other.Serial)
	}
	return strings.Compare(t.ID, other.ID)
}

// Host returns where the task runs, or else where its reservation is.
func (t *Task) Host() string {
	switch {
	case t.Launch != nil:
		return t.Launch.Host
	case t.Reservation != nil:
		return t.Reservation.Host
	default:
		return ""
	}
}

// Lease is room for containers on an elastic node.
type Lease struct {
	Node string    `json:"node"`
	Size yarn.Size `json:"size"`
	// Expires is the end of its term.
	Expires time.Time `json:"expires"`
}

// Retry is what a replacement knows of its predecessors.
type Retry struct {
	// Failures counts those that failed in a row, and Agents holds where the last few ran.
	Failures  int       `json:"failures"`
	Agents    []string  `json:"agents,omitempty"`
	Cause     string    `json:"cause"`
	NotBefore time.Time `json:"notBefore"`
	// Healing means that one of them fell ill, and that this one has its place in the budget.
	Healing bool `json:"healing,omitempty"`
}

// Launch is what Mesos was asked for.
type Launch struct {
	AgentID string `json:"agentId"`
	mesos.Site
	Resources resources.Resources `json:"resources,omitempty"`
	Executor  mesos.Executor      `json:"executor,omitzero"`
	// Ports holds the RPC, localizer, web and shuffle ports.
	Ports []uint64 `json:"ports,omitempty"`
	// AddedPorts holds any others, by Hadoop property.
	AddedPorts map[string]uint64 `json:"addedPorts,omitempty"`
}

// Disk returns where the task's disk space lies.
func (l *Launch) Disk() resources.DiskInfo {
	for _, r := range l.Resources {
		if r.Disk != nil {
			return *r.Disk
		}
	}
	return resources.DiskInfo{}
}

// Reservation is what Mesos keeps on one agent for a node and for its replacements.
type Reservation struct {
	ID      string `json:"id"`
	AgentID string `json:"agentId"`
	mesos.Site
	// Resources has the disk without its volume.
	Resources resources.Resources `json:"resources"`
	// Made is false until Mesos is known to have it.
	Made bool `json:"made,omitempty"`
}

// Leave says why a task goes, and until when it may wait for its work.
type Leave struct {
	Cause    string    `json:"cause"`
	Deadline time.Time `json:"deadline,omitzero"`
	// Final means that the drain cannot be cancelled: the node has failed, has had a KILL, or has GPUs.
	Final bool `json:"final,omitempty"`
}
