package scheduler

import (
	"net"
	"net/url"
	"strings"

	"myriad/executor/nmtask"
	"myriad/internal/yarn"
	"myriad/scheduler/config"
	"myriad/scheduler/core"
	"myriad/scheduler/placement"
)

// Settings picks what the core needs from the configuration.
func Settings(cfg *config.Config, executorURI string) core.Settings {
	ports := map[string]placement.Port{}
	for name, port := range cfg.Ports {
		ports[strings.TrimPrefix(name, nmtask.PlaceholderProperty)] = port
	}
	return core.Settings{
		FrameworkName: cfg.FrameworkName, Role: cfg.FrameworkRole, Principal: cfg.MesosPrincipal, Ports: ports,
		Profiles: cfg.Profiles, Overhead: cfg.Overhead, NMInstances: cfg.NMInstances,
		Rebalancer: cfg.Rebalancer, LaunchTimeout: cfg.LaunchTimeout, ExecutorURI: executorURI, User: cfg.FrameworkUser,
		Healing: core.Healing(cfg.Healing), Shared: cfg.HA.Enabled,
		Linger: cfg.Elastic.Linger, Term: cfg.Elastic.Term, Anchors: cfg.Elastic.Anchors,
		Cap:             yarn.Size{MemMB: cfg.Elastic.MaxMemMB, VCores: cfg.Elastic.MaxVCores},
		MaintenanceLead: cfg.MaintenanceLead, Autoscale: cfg.Autoscale,
		NodeManager: nmtask.Config{
			JVMOpts: cfg.JVMOpts, Environment: cfg.Environment, ResourceManagerHost: resourceManagerHost(cfg),
			// The JVM needs a tenth on top of its heap.
			HeapMB: (cfg.Overhead.NodeManager.MemMB * 10 / 11).Floor(),
		},
	}
}

// resourceManagerHost is empty where NodeManagers must go by their own XML: an HA
// pair has no one name, and "localhost" is another machine to them.
func resourceManagerHost(cfg *config.Config) string {
	if len(cfg.ResourceManagers) != 1 {
		return ""
	}
	address, err := url.Parse(cfg.ResourceManagers[0])
	if err != nil || isLoopback(address.Hostname()) && !isLoopback(cfg.APIHost) {
		return ""
	}
	return address.Hostname()
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }
