package simulator

import (
	"fmt"
	"maps"
	"time"

	"myriad/internal/devcluster/standin/machine"
	"myriad/internal/resources"
	"myriad/internal/yarn"
	"myriad/profiles"
	"myriad/scheduler/autoscale"
	"myriad/scheduler/core"
)

const (
	nodeManagerMemMB = 1024
	// scaledProfile is the autoscaler's, and the operator leaves it alone.
	scaledProfile = "scaled"
)

var flexedProfiles = []profiles.Profile{
	{Name: "zero", MaxVCores: 6, MaxMemMB: profiles.Unlimited},
	{Name: "growing", VCores: 1, MemMB: 1024, MaxVCores: 4, MaxMemMB: 4096},
	{Name: "fixed", VCores: 4, MemMB: 4096},
	{Name: "reserved", VCores: 4, MemMB: 4096, DiskMB: 500, Reserve: true},
}

// build draws a cluster. Its times are short, so that they run out among the faults.
func (w *world) build() {
	w.settings = core.Settings{
		FrameworkName: "myriad", Role: "yarn", ExecutorURI: "http://scheduler/executor", Anchors: w.dice.IntN(5) > 0,
		Profiles:    append([]profiles.Profile{{Name: scaledProfile, MaxVCores: 6, MaxMemMB: profiles.Unlimited}}, flexedProfiles...),
		NMInstances: map[string]int{pick(w, flexedProfiles...).Name: 1},
		Overhead: profiles.Overhead{
			NodeManager:   resources.Amount{CPUs: resources.FromFloat(0.2), MemMB: resources.Units(nodeManagerMemMB)},
			ExecutorMemMB: resources.Units(256),
		},
		Cap:    yarn.Size{MemMB: profiles.Unlimited, VCores: profiles.Unlimited},
		Linger: pick(w, 0, time.Second), Term: pick(w, 2*time.Second, time.Minute), LaunchTimeout: 15 * time.Second,
		Healing: core.Healing{UnreachableAfter: pick(w, time.Second, 10*time.Second), UnhealthyAfter: 5 * time.Second, BudgetPercent: 100},
	}
	if w.dice.IntN(4) == 0 {
		w.settings.Autoscale = []autoscale.Policy{{Profile: scaledProfile, Max: 1, Idle: 3 * time.Second, Zone: time.UTC}}
	}
	maps.Copy(w.wanted, w.settings.NMInstances)

	config := machine.Config{ID: "master0", Port: 5050, PingTimeout: 4 * time.Second}
	_, _ = w.entropy.Read(config.Seed[:]) // it never fails
	w.mesos = machine.New(config, w.now)
	for range 4 + w.dice.IntN(3) {
		w.agents = append(w.agents, w.addAgent())
	}
	w.startResourceManager()
	w.drawWeather()
	w.startScheduler()
	w.startOperator()
	w.startUsers()
}

func (w *world) addAgent() string {
	w.Counts["agents"]++
	id, err := w.mesos.AddAgent(machine.AgentConfig{
		Hostname: fmt.Sprint("host", w.Counts["agents"]), Resources: "cpus:8;mem:8192", RegistrationTimeout: 10 * time.Second,
	})
	if err != nil {
		panic(err)
	}
	return id
}
