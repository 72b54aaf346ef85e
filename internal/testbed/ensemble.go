package testbed

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// Ensemble is three schedulers of one framework, in a cluster that has HA.
type Ensemble []*Scheduler

// StartEnsemble starts them one after the other, so the first leads.
func (b *Bed) StartEnsemble(frameworkName string, settings Settings) Ensemble {
	b.t.Helper()
	e := Ensemble{b.StartScheduler(frameworkName, settings)}
	for len(e) < 3 {
		standby, err := b.NewStandby(e[0].Scheduler)
		Check(b.t, err)
		e = append(e, &Scheduler{standby, b.t})
		e[len(e)-1].Start()
	}
	return e
}

// Without returns the others.
func (e Ensemble) Without(s *Scheduler) Ensemble {
	return slices.DeleteFunc(slices.Clone(e), func(other *Scheduler) bool { return other == s })
}

// AwaitLeader waits until just these are in line and all of them name a leader that is subscribed, and returns that.
func (e Ensemble) AwaitLeader() (leader *Scheduler) {
	t := e[0].t
	t.Helper()
	Eventually(t, func() error {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		leader = nil
		for _, s := range e {
			status, err := s.Client.Status(ctx, "")
			if err != nil {
				return err
			}
			i := slices.IndexFunc(e, func(other *Scheduler) bool { return other.URL == status.Schedulers[0] })
			if i < 0 || leader != nil && leader != e[i] || len(status.Schedulers) != len(e) || !status.Mesos.Connected {
				return fmt.Errorf("%s has the schedulers %v, and Mesos %+v", s.URL, status.Schedulers, status.Mesos)
			}
			leader = e[i]
		}
		return nil
	})
	return leader
}
