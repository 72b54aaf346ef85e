package core

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"myriad/executor/nmtask"
	"myriad/internal/mesos"
	"myriad/internal/resources"
	"myriad/scheduler/placement"
)

// A reservation is in the record of exactly one node from before it is asked for
// until Mesos has confirmed its end. A node that fails passes it on to its
// replacement. Any other node undoes it, in the state Releasing, before it is gone.

const (
	frameworkLabel = "myriad_framework_id"
	// An operation's ID is that of its reservation, a dot, and this or a UUID for each undoing.
	reserveOperation = "reserve"

	// After so many failures in a row, the fault may well lie with the agent or the volume.
	returnsToAgent     = 3
	firstReleaseRepeat = 2 * time.Second
	// An operator may have removed the reservation, which Mesos does not report.
	releasePatience  = 24 * time.Hour
	teardownPatience = 5 * time.Minute
)

// hold puts a reservation, or none, into the node's record.
func (c *Core) hold(t *task, reservation *Reservation) {
	if t.Reservation != nil {
		delete(c.holders, t.Reservation.ID)
	}
	if t.Reservation = reservation; reservation != nil {
		c.holders[reservation.ID] = t
	}
	c.save(t)
}

// reserve has the grant reserved and its disk made a volume, as far as an earlier node has not.
func (d *deal) reserve(t *task, a *placement.Agent, grant placement.Grant) placement.Grant {
	accept := d.accept(a)
	if t.Reservation == nil {
		id, frameworkID := d.newUUID(), d.framework.ID
		mark := resources.Reservation{
			Role: d.settings.Role, Dynamic: true, Principal: d.settings.Principal,
			Labels: []resources.Label{{Key: resources.IDLabel, Value: &id}, {Key: frameworkLabel, Value: &frameworkID}},
		}
		marked := func(r resources.Resource) resources.Resource {
			if r.Name == resources.Ports {
				return r
			}
			return r.Reserved(mark)
		}
		grant.Task, grant.Executor = grant.Task.Map(marked), grant.Executor.Map(marked)
		reserved := grant.Task.Plus(grant.Executor).Filter(func(r resources.Resource) bool { return r.Name != resources.Ports })
		d.hold(t, &Reservation{ID: id, AgentID: a.AgentID, Site: a.Site, Resources: reserved})
		accept.Operations = append(accept.Operations, mesos.Operation{Kind: mesos.Reserve, ID: id + "." + reserveOperation, Resources: reserved})
	}
	for i, r := range grant.Task {
		if r.Name == resources.Disk && !r.IsVolume() {
			grant.Task[i] = r.WithVolume(resources.Volume{ID: t.Reservation.ID, Principal: d.settings.Principal, Path: nmtask.DataDir})
			accept.Operations = append(accept.Operations, mesos.Operation{Kind: mesos.Create, Resources: resources.Resources{grant.Task[i]}})
		}
	}
	return grant
}

// confirmReservation takes note that Mesos has made the node's reservation.
func (c *Core) confirmReservation(t *task) {
	if t.Reservation != nil && !t.Reservation.Made {
		made := *t.Reservation
		made.Made = true
		c.hold(t, &made)
	}
}

// restart replaces a node that has failed by one that returns to its reservation, if it has one.
func (c *Core) restart(t *task, cause string) *task {
	successor, reservation := c.replace(t, cause), t.Reservation
	if successor != nil && reservation != nil && reservation.Made && successor.Retry.Failures <= returnsToAgent {
		c.hold(t, nil)
		c.hold(successor, reservation)
	}
	return successor
}

// abandonsReservation moves on a pending node that cannot return to its reservation.
func (c *Core) abandonsReservation(t *task) bool {
	if t.Reservation == nil {
		return false
	}
	need, reserved := c.settings.needOf(t.Profile), placement.NewPool(t.Reservation.Resources)
	need.Ports, need.Reservation = nil, t.Reservation.ID
	var cause string
	switch {
	case !t.Profile.Reserve || !reserved.Holds(&need):
		cause = "its profile no longer fits its reservation"
	case c.mesos.Connected && c.reached(t, latest(t.Retry.NotBefore, c.reconciler.since).Add(c.settings.LaunchTimeout)):
		cause = fmt.Sprintf("its reservation on %s could not be used for %s", t.Reservation.Host, c.settings.LaunchTimeout)
	default:
		return false
	}
	c.recordReservation(t, "placing "+t.ID+" anew: "+cause)
	c.succeed(t, t.Retry)
	c.dismiss(t, Leave{Cause: cause, Final: true})
	return true
}

// settleReservations undoes those on offer that no node needs.
func (d *deal) settleReservations() {
	for a := range d.offering {
		reserved := a.Pool.Reserved()
		for _, id := range slices.Sorted(maps.Keys(reserved)) {
			t, offered := d.holders[id], reserved[id]
			if t == nil {
				// It has turned up after it was given up.
				if offered[0].Label(frameworkLabel) == d.framework.ID {
					d.undo(a, offered, "")
				}
				continue
			}
			d.confirmReservation(t)
			d.awaited[a] = d.awaited[a] || t.State == Pending
			// The executor's share comes free a moment after the task's.
			if t.State == Releasing && offered.Map(resources.Resource.WithoutVolume).Contains(t.Reservation.Resources) {
				if d.undo(a, offered, id+"."+d.newUUID()); t.undoRefusal == "" {
					a.Pool.Free(id)
				}
			}
		}
	}
}

func (d *deal) undo(a *placement.Agent, reserved resources.Resources, operationID string) {
	accept := d.accept(a)
	if volumes := reserved.Filter(resources.Resource.IsVolume); len(volumes) > 0 {
		accept.Operations = append(accept.Operations, mesos.Operation{Kind: mesos.Destroy, Resources: volumes})
	}
	// This fails while there is a volume, so its outcome stands for both.
	accept.Operations = append(accept.Operations, mesos.Operation{
		Kind: mesos.Unreserve, ID: operationID, Resources: reserved.Map(resources.Resource.WithoutVolume),
	})
}

func (c *Core) handleOperation(status mesos.OperationStatus) {
	if status.UUID != nil {
		c.call(mesos.AcknowledgeOperation{ID: status.ID, AgentID: status.AgentID, UUID: status.UUID})
	}
	id, operation, _ := strings.Cut(status.ID, ".")
	t := c.holders[id]
	if t == nil || status.State != mesos.OperationFinished && !status.State.Void() {
		return
	}
	reserving, refusal := operation == reserveOperation, explained(string(status.State), status.Message)
	switch {
	case status.State == mesos.OperationFinished && reserving:
		c.confirmReservation(t)
	case status.State == mesos.OperationFinished, status.State == mesos.OperationGoneByOperator:
		c.dropReservation(t)
	// Mesos forgets an operation once it is acknowledged, and by then Made is stored.
	case reserving && !t.Reservation.Made && !c.inherited(t.Reservation):
		if status.State != mesos.OperationUnknown {
			c.recordReservation(t, "Mesos did not reserve for "+t.ID+": "+refusal)
		}
		c.dropReservation(t)
	case !reserving:
		t.undoRefusal = refusal
		c.touch(t)
	}
}

// inherited reports whether it was made for a framework that Mesos has removed since,
// along with all word of its operations. Only an offer can then show that it is there.
func (c *Core) inherited(r *Reservation) bool {
	return len(r.Resources) > 0 && r.Resources[0].Label(frameworkLabel) != c.framework.ID
}

func (c *Core) dropReservation(t *task) {
	c.queue.remove(t)
	c.hold(t, nil)
}

func (c *Core) advanceRelease(t *task) {
	if t.Launch != nil {
		c.vacate(t)
		t.Launch, t.YARNNodeID, t.yarn, t.work = nil, "", nodeWatch{}, workWatch{}
		c.save(t)
	}
	switch reservation, since := t.Reservation, latest(t.Since, c.reconciler.since); {
	case reservation == nil:
		c.fire(t, unreserved)
	case !c.mesos.Connected:
	case c.reached(t, since.Add(releasePatience)), c.inherited(reservation) && c.reached(t, since.Add(teardownPatience)):
		c.giveUpReservation(t)
	case c.attempt(t, &t.releases, firstReleaseRepeat, reviveEvery):
		// The answer shows a reservation that was never made, and an agent that is gone for good.
		c.call(mesos.ReconcileOperation{ID: reservation.ID + "." + reserveOperation, AgentID: reservation.AgentID})
		c.offers.stale = true
	}
}

func (c *Core) giveUpReservation(t *task) {
	c.recordReservation(t, fmt.Sprintf("gave up waiting for the reservation on %s; if it is still there, remove what has the label %s=%s",
		t.Reservation.Host, resources.IDLabel, t.Reservation.ID))
	c.dropReservation(t)
}

func (c *Core) recordReservation(t *task, text string) {
	c.record(Event{Kind: EventReservation, Profile: t.Profile.Name, Nodes: []string{t.ID}, Text: text})
}

func releaseReason(t *task) string {
	switch {
	case t.Reservation == nil:
		return "waiting for the teardown"
	case t.undoRefusal != "":
		return "Mesos did not undo its reservation: " + t.undoRefusal
	default:
		return "waiting for Mesos to offer its reservation on " + t.Reservation.Host + ", to undo it"
	}
}
