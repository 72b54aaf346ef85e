package core

import (
	"time"

	"myriad/scheduler/autoscale"
)

// The kinds of event.
const (
	EventAutoscale   = "autoscale"
	EventDrain       = "drain"
	EventLease       = "lease"
	EventReservation = "reservation"
	EventAnchors     = "anchors"
	EventHealing     = "healing"
	EventRecovery    = "recovery"
)

// Event is a decision or an incident that operators may want to look up later.
type Event struct {
	Time          time.Time
	Kind, Profile string
	Nodes         []string
	Text          string
	// Scaling is set on the autoscaler's decisions.
	Scaling *Scaling
}

// Scaling holds the numbers behind a decision of the autoscaler.
type Scaling struct {
	From, To int
	autoscale.Bounds
	Unmet  Containers
	DryRun bool
}

func (c *Core) record(event Event) {
	event.Time = c.now
	c.out.View.Events = append(c.out.View.Events, event)
}
