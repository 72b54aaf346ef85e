package core

import (
	"time"

	"myriad/internal/mesos"
	"myriad/internal/yarn"
)

// Effects is what follows from the events so far.
type Effects struct {
	Store Changes
	Mesos []mesos.Call
	YARN  []yarn.Request
	View  ViewChanges
	// Wake is when to call Effects again, if nothing happens before.
	Wake time.Time
}

// Outlet is the world as the core acts on it.
type Outlet interface {
	Save(Changes) error
	Send([]mesos.Call)
	Ask([]yarn.Request)
	Show(ViewChanges)
}

// CarryOut stores first. If that fails nothing is sent, and the Core is of no more use.
func (e Effects) CarryOut(out Outlet) error {
	if !e.Store.Empty() {
		if err := out.Save(e.Store); err != nil {
			return err
		}
	}
	out.Send(e.Mesos)
	out.Ask(e.YARN)
	out.Show(e.View)
	return nil
}
