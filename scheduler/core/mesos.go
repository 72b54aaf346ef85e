package core

import (
	"encoding/json"
	"strings"
	"time"

	"myriad/executor/nmtask"
	"myriad/internal/mesos"
	"myriad/internal/yarn"
)

// Mesos records an event from Mesos.
func (c *Core) Mesos(now time.Time, event mesos.Event) {
	c.now = now
	switch event := event.(type) {
	case mesos.Subscribed:
		c.handleSubscribed(event)
	case mesos.Disconnected:
		c.mesos, c.offers.unanswered = Link{Problem: event.Problem}, nil
	case mesos.Removed:
		c.handleRemoved()
	case mesos.Offers:
		c.offers.unanswered, c.offers.offered = append(c.offers.unanswered, event...), c.offers.offered+len(event)
	case mesos.InverseOffers:
		c.handleInverseOffers(event)
	case mesos.InverseOfferRescinded:
		c.handleRescinded(event.ID)
	case mesos.Status:
		c.handleStatus(event)
	case mesos.OperationStatus:
		c.handleOperation(event)
	case mesos.Message:
		for _, t := range c.onAgent[event.AgentID] {
			if t.Launch.Executor.ID == event.ExecutorID {
				c.handleReport(t, event.Data)
			}
		}
	}
}

func (c *Core) handleSubscribed(event mesos.Subscribed) {
	c.mesos, c.region = Link{Connected: true, Address: event.Master}, event.Region
	if c.framework.ID != event.FrameworkID {
		c.framework.ID = event.FrameworkID
		c.saveFramework()
	}
	c.offers.suppressed, c.offers.stale = false, true
	launched := c.sorted(isLaunched)
	c.reconciler.begin(c.now, launched)
	for _, t := range launched {
		t.kills, t.work.asks, t.maintenance = retries{}, retries{}, nil
		c.touch(t)
	}
	for _, t := range c.sorted(func(t *task) bool { return t.Reservation != nil }) {
		t.releases = retries{}
		c.touch(t)
	}
	c.teardownSent = false
}

// handleRemoved starts over under a new ID, unless the removal was asked for.
func (c *Core) handleRemoved() {
	c.mesos, c.offers.unanswered = Link{Problem: "Mesos has removed the framework"}, nil
	if !c.framework.TearingDown {
		c.record(Event{Kind: EventRecovery, Text: "Mesos has removed the framework " + c.framework.ID + "; registering afresh"})
	}
	c.framework.ID = ""
	c.saveFramework()
	for _, t := range c.sorted(isLaunched) {
		c.end(t, c.mesos.Problem)
	}
}

func (c *Core) handleStatus(status mesos.Status) {
	if status.UUID != nil {
		c.call(mesos.Acknowledge{TaskID: status.TaskID, AgentID: status.AgentID, UUID: status.UUID})
	}
	delete(c.reconciler.unanswered, status.TaskID)
	t := c.tasks[status.TaskID]
	if t == nil && !status.State.Over() {
		t = c.adopt(status)
	}
	if t == nil || t.Launch == nil {
		return
	}
	switch {
	case status.State.Over():
		c.unlist(t, status.State)
		if status.State == mesos.TaskGoneByOperator {
			c.dropReservation(t)
		} else if t.Reservation != nil && status.State.AgentMissing() {
			c.replace(t, describe(status))
		}
		c.end(t, describe(status))
	case status.State == mesos.TaskUnreachable:
		// An agent that returns says nothing of a task that never reached it.
		c.reconciler.unanswered[t.ID] = t.Launch.AgentID
		if c.fire(t, cutOff) {
			t.yarn.forget()
		}
	case status.State == mesos.TaskKilling:
		c.handleKilling(t, status)
		c.fire(t, running)
	case status.State == mesos.TaskRunning:
		c.confirmReservation(t)
		c.fire(t, running)
		c.noteRunning(t, status)
	}
}

// noteRunning takes what the executor says of its NodeManager.
func (c *Core) noteRunning(t *task, status mesos.Status) {
	if t.Lease != nil {
		return
	}
	if t.hung != status.Unhealthy {
		t.hung = status.Unhealthy
		c.touch(t)
	}
	c.learnName(t, decodeReport(status.Data).NodeID)
	// Mesos repeats no data, and a state that was restored may be older than the name.
	if t.YARNNodeID == "" && status.Reason == mesos.ReasonReconciliation {
		c.call(workRequest(t))
	}
}

// handleKilling follows a KILL that may not be ours. The executor then waits for
// the work, and only a shrink or a drain stops more from coming.
func (c *Core) handleKilling(t *task, status mesos.Status) {
	if t.Lease == nil {
		c.relocate(t, Leave{Cause: describe(status), Final: true})
		return
	}
	// When the whole node goes, its drain decides which leases it still needs.
	if node := c.nodeOf(t); node == nil || node.Leave == nil && status.Reason != mesos.ReasonAgentDraining {
		c.giveBack(t)
	}
}

// unlist tells YARN of a NodeManager that died without a word. For ten minutes
// it would count the node's size, and jobs would wait for its containers.
func (c *Core) unlist(t *task, end mesos.TaskState) {
	if tracker := c.survey.setup.Tracker(); tracker != "" && t.YARNNodeID != "" && t.State != Stopping && !t.ended() && !end.AgentMissing() {
		c.out.YARN = append(c.out.YARN, yarn.Unregister{Tracker: tracker, NodeID: t.YARNNodeID})
	}
}

func (c *Core) end(t *task, outcome string) {
	switch {
	case t.ended():
		return
	case c.framework.TearingDown:
		c.dismiss(t, Leave{Cause: outcome})
	case t.Lease != nil:
		c.loseLease(t, outcome)
	default:
		c.restart(t, outcome)
	}
	t.outcome = outcome
	c.fire(t, over)
}

// adopt takes on a task that runs although it was given up, so that it leaves
// as any node does: without losing work.
func (c *Core) adopt(status mesos.Status) *task {
	if status.AgentID == "" {
		return nil
	}
	// What Mesos holds for it is not known, so it counts as having no size.
	record := Task{
		ID: status.TaskID, State: Draining, Since: c.now, Launch: &Launch{AgentID: status.AgentID},
		Leave: &Leave{Cause: "it runs, but the state has no record of it", Final: true},
	}
	if strings.HasPrefix(record.ID, nmtask.PlaceholderPrefix) {
		record.Lease = &Lease{}
	} else {
		c.serial++
		record.Origin, record.Serial, record.Launch.Executor.ID = record.ID, c.serial, executorID(record.ID)
		record.Profile.Name = strings.TrimPrefix(record.ID[:max(strings.LastIndexByte(record.ID, '.'), 0)], nodePrefix)
		c.record(Event{Kind: EventRecovery, Profile: record.Profile.Name, Nodes: []string{record.ID}, Text: "draining " + record.ID + ": " + record.Leave.Cause})
	}
	t := c.add(record)
	c.save(t)
	return t
}

func describe(status mesos.Status) string {
	text := string(status.State)
	if status.Reason != "" {
		text += " (" + status.Reason + ")"
	}
	return explained(text, status.Message)
}

func explained(text, message string) string {
	if message != "" {
		text += ": " + message[:min(len(message), maxMessageBytes)]
	}
	return strings.ToValidUTF8(text, "")
}

// A failed fetch can put a whole log into a status.
const maxMessageBytes = 1000

func decodeReport(data []byte) nmtask.Report {
	var report nmtask.Report
	if err := json.Unmarshal(data, &report); err != nil {
		return nmtask.Report{Problem: "the executor's report cannot be read: " + err.Error()}
	}
	return report
}
