package main

import (
	"strings"
	"testing"
	"time"

	"myriad/webapp/api"
)

func TestStatusShowsLinksProfilesAndNodesWithTheirReasons(t *testing.T) {
	now := time.Date(2026, 1, 9, 12, 0, 0, 0, time.UTC)
	node := func(id, state string, age time.Duration, host, reason string) api.Node {
		return api.Node{ID: id, Profile: "small", State: state, Since: now.Add(-age), Host: host, Reason: reason, VCores: 2, MemMB: 2048}
	}
	status := &api.Status{
		Framework: api.Framework{Name: "myriad", Role: "*", ID: "f-1"},
		Mesos:     api.Link{Connected: true, Address: "m1:5050"},
		YARN:      api.Link{Address: "rm:8088", Problem: "connection refused"},
		Store:     api.Link{Connected: true, Address: "zk://zk:2181/myriad/myriad"}, Schedulers: []string{"http://a", "http://b", "http://c"},
		Profiles: []api.Profile{
			{Name: "small", VCores: 2, MemMB: 2048, CostCPUs: 2.4, CostMemMB: 3328},
			{Name: "zero", CostCPUs: 0.4, CostMemMB: 1280, Elastic: true, MaxVCores: 24, Autoscale: &api.Autoscale{Max: 5, DryRun: true}},
		},
		Elastic: api.Elastic{
			InUse: true, Held: api.Size{VCores: 4, MemMB: 4096}, Pending: api.Containers{Count: 3}, Reason: "3 waiting for Mesos", Unanchored: "no route",
		},
		Nodes: []api.Node{
			node("n1", "active", 50*time.Hour, "a1", ""),
			node("n2", "active", 90*time.Minute, "a2", ""),
			node("n3", "pending", -time.Minute, "", "no offer fits"),
		},
		Ended:             []api.Node{node("n0", "gone", 61*time.Second, "a3", "flexed down")},
		OtherNodeManagers: 1,
	}
	expectSame(t, formatStatus(status, now), `Framework  myriad, role *, ID f-1
Mesos      connected to m1:5050
YARN       not connected to rm:8088: connection refused
Store      connected to zk://zk:2181/myriad/myriad
Leader     http://a
Standbys   http://b, http://c
Nodes      1 pending, 2 active
Capacity   4 vcores, 4096 MB held; 0 vcores, 0 MB more obtainable
Pending    3 containers: 3 waiting for Mesos
Anchors    none: no route
Others     1 NodeManager that Myriad did not start

PROFILE  SIZE IN YARN       COST IN MESOS      SCALING
small    2 vcores, 2048 MB  2.4 cpus, 3328 MB  fixed
zero     0 vcores, 0 MB     0.4 cpus, 1280 MB  elastic up to 24 vcores; 0 to 5 nodes (dry run)

NODE  PROFILE  STATE    SINCE  HOST  SIZE               REASON
n1    small    active   2d     a1    2 vcores, 2048 MB
n2    small    active   1h     a2    2 vcores, 2048 MB
n3    small    pending  0s     -     2 vcores, 2048 MB  no offer fits

RECENTLY ENDED  PROFILE  STATE  SINCE  HOST  SIZE               REASON
n0              small    gone   1m     a3    2 vcores, 2048 MB  flexed down
`)
}

func TestStatusOfAnEmptyClusterSaysWhatToDoAndKeepsHistoryShort(t *testing.T) {
	var ended []api.Node
	for id := range strings.FieldsSeq("a b c d e f g") {
		ended = append(ended, api.Node{ID: id, State: "gone"})
	}
	startScripted(t, nil, answerNodes("1", ended...))
	output := runClient(t.Context(), "status")
	expectWithin(t, output.stdout, "none; add one with `myriad flexup PROFILE`")
	expectSame(t, strings.Count(output.stdout, "gone"), endedShown)
}
