package webapp

import (
	"context"
	"net/http"
	"time"

	"myriad/internal/yarn"
	"myriad/profiles"
	"myriad/scheduler"
	"myriad/scheduler/core"
	"myriad/webapp/api"
)

const (
	// Proxies commonly drop a request that is silent for 30 s.
	longestPoll    = 25 * time.Second
	eventsInStatus = 10
)

func (s *server) status(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), longestPoll)
	defer cancel()
	snapshot := s.scheduler.Snapshot(ctx, r.URL.Query().Get("after"))
	status := api.Status{
		Revision:  snapshot.Revision,
		Framework: api.Framework{Name: s.config.FrameworkName, Role: s.config.FrameworkRole, ID: snapshot.FrameworkID},
		Mesos:     api.Link(snapshot.Mesos), YARN: api.Link(snapshot.YARN), Elastic: elastic(snapshot.Elastic),
		Store: api.Link(snapshot.Store), Schedulers: snapshot.Schedulers,
		Nodes: nodes(snapshot, snapshot.Nodes), Ended: nodes(snapshot, snapshot.Ended),
		OtherNodeManagers: snapshot.OtherNodeManagers, Events: events(s.scheduler.Events(eventsInStatus)),
	}
	for _, p := range s.config.Profiles {
		status.Profiles = append(status.Profiles, s.profile(p, snapshot))
	}
	writeJSON(w, http.StatusOK, status)
}

// Profile describes a profile as the API does, the autoscaler aside.
func Profile(p profiles.Profile, overhead profiles.Overhead) api.Profile {
	cost := p.Cost(overhead).Total()
	profile := api.Profile{
		Name: p.Name, VCores: p.VCores, MemMB: p.MemMB, CostCPUs: cost.CPUs.Float(), CostMemMB: cost.MemMB.Float(),
		Elastic: p.Elastic(), MaxVCores: p.MaxVCores, Extras: extras(p), Constraints: p.Constraints, Strategy: p.Strategy,
	}
	if p.MaxMemMB != profiles.Unlimited {
		profile.MaxMemMB = p.MaxMemMB
	}
	return profile
}

func extras(p profiles.Profile) api.Extras {
	return api.Extras{DiskMB: p.DiskMB, DiskType: string(p.DiskType), GPUs: p.GPUs, Revocable: p.Revocable, Reserve: p.Reserve}
}

func (s *server) profile(p profiles.Profile, snapshot scheduler.Snapshot) api.Profile {
	profile := Profile(p, s.config.Overhead)
	for _, policy := range s.config.Autoscale {
		if bounds := snapshot.Bounds[p.Name]; policy.Profile == p.Name {
			profile.Autoscale = &api.Autoscale{Min: bounds.Min, Max: bounds.Max, DryRun: policy.DryRun}
		}
	}
	return profile
}

func size(s yarn.Size) api.Size { return api.Size{VCores: s.VCores, MemMB: s.MemMB} }

func containers(c core.Containers) api.Containers {
	return api.Containers{Count: c.Count, Size: size(c.Size)}
}

func elastic(view core.ElasticView) api.Elastic {
	return api.Elastic{
		InUse: view.InUse, Obstacle: view.Obstacle, Anchored: view.Anchored, Unanchored: view.Unanchored,
		Held: size(view.Held), Obtainable: size(view.Obtainable), Pending: containers(view.Pending), Reason: view.Reason,
	}
}

func nodes(snapshot scheduler.Snapshot, views []*core.NodeView) []api.Node {
	list := make([]api.Node, len(views))
	for i, view := range views {
		node := api.Node{
			ID: view.ID, Origin: view.Origin, Profile: view.Profile.Name, State: string(view.State), Since: view.Since,
			Leaving: view.Leave != nil, Reason: snapshot.Reason(view), VCores: view.Size.VCores, MemMB: view.Size.MemMB,
			Host: view.Host(), Constraints: view.Constraints, YARNNodeID: view.YARNNodeID, Leases: view.Leases, Returning: view.Returning,
		}
		if view.Retry != nil {
			node.Failures = view.Retry.Failures
		}
		if leave := view.Leave; leave != nil {
			node.Deadline, node.Cancellable = leave.Deadline, view.State == core.Draining && !leave.Final
		}
		for _, app := range view.Awaited {
			node.WaitsFor = append(node.WaitsFor, api.App(app))
		}
		if reservation := view.Reservation; reservation != nil {
			node.AgentID, node.Reservation = reservation.AgentID, reservation.ID
		}
		if launch := view.Launch; launch != nil {
			node.AgentID, node.Disk = launch.AgentID, launch.Disk().Root
			if p := launch.Ports; len(p) > 0 {
				node.Ports = &api.Ports{RPC: p[0], Localizer: p[1], Web: p[2], Shuffle: p[3], Added: launch.AddedPorts}
			}
		}
		list[i] = node
	}
	return list
}

func (s *server) events(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, api.Events{Events: events(s.scheduler.Events(scheduler.EventsKept))})
}

func events(recorded []core.Event) []api.Event {
	list := make([]api.Event, len(recorded))
	for i, event := range recorded {
		list[i] = api.Event{Time: event.Time, Kind: event.Kind, Profile: event.Profile, Nodes: event.Nodes, Text: event.Text}
		if s := event.Scaling; s != nil {
			list[i].Scaling = &api.Scaling{
				From: s.From, To: s.To, Min: s.Min, Max: s.Max, DryRun: s.DryRun, Unmet: containers(s.Unmet),
			}
		}
	}
	return list
}
