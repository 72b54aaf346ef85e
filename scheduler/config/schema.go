package config

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"myriad/internal/resources"
	"myriad/profiles"
)

// defaults are Apache Myriad's, for the keys that it had. Its JVM sizes include
// a tenth for overhead.
func defaults() *Config {
	return &Config{
		FrameworkName:   "myriad-scheduler",
		FrameworkRole:   "*",
		FailoverTimeout: 86_400_000 * time.Second,
		APIPort:         8192,
		RequireToken:    true,
		LaunchTimeout:   5 * time.Minute,
		Healing:         Healing{UnreachableAfter: 5 * time.Minute, BudgetPercent: 10},
		HA:              HA{Servers: "localhost:2181", TimeoutMS: defaultZKTimeoutMS},
		NMInstances:     map[string]int{},
		Overhead: profiles.Overhead{
			NodeManager:   resources.Amount{CPUs: resources.Units(1), MemMB: resources.FromFloat(2048 * 1.1)},
			ExecutorMemMB: resources.FromFloat(256 * 1.1),
		},
		MaxCPUs:         resources.Units(24),
		Elastic:         Elastic{Linger: time.Second, Term: time.Minute, MaxVCores: profiles.Unlimited, MaxMemMB: profiles.Unlimited, Anchors: true},
		MaintenanceLead: time.Hour,
		Inert:           inertDefaults(),
	}
}

// Bounds that no machine reaches and that keep every sum exact.
const (
	maxCPUs  = 100_000
	maxMemMB = 1 << 30
)

var (
	cpus   = quantity("cpus", 0, maxCPUs)
	jvmMem = quantity("MB", 16, maxMemMB)
)

// schema lists every key, bound to the fields of c. To add one, add its field,
// a row here, any default above, and a row in docs/configuration.md.
func (c *Config) schema() []key {
	return slices.Concat([]key{
		several("mesosMaster", func(all []string) { c.MesosMaster = strings.Join(all, ",") }, masters).
			shownAs(func() any { return maskURIs(c.MesosMaster) }).required("master.example:5050"),
		several("resourceManager", func(all []string) { c.ResourceManagers = all }, resourceManagers).
			shownAs(func() any { return c.ResourceManagers }).unsetMeans("from Hadoop's yarn-site.xml"),
		scalar("frameworkName", &c.FrameworkName, frameworkName),
		scalar("frameworkRole", &c.FrameworkRole, role),
		scalar("frameworkUser", &c.FrameworkUser, userName).unsetMeans("the scheduler's own user"),
		scalar("frameworkFailoverTimeout", &c.FailoverTimeout, secondsOrDuration),
		checkpointKey(),
		scalar("mesosAuthenticationPrincipal", &c.MesosPrincipal, oneLine),
		scalar("mesosAuthenticationSecretFilename", &c.MesosSecretFile, oneLine),

		scalar("restApiHost", &c.APIHost, host).unsetMeans("every interface"),
		scalar("restApiPort", &c.APIPort, port).or("httpPort"),
		scalar("advertiseUrl", &c.AdvertiseURL, baseURL).unsetMeans("this host's address towards the Mesos master"),
		scalar("requireToken", &c.RequireToken, boolean),
		scalar("tokenFile", &c.TokenFile, oneLine),
		scalar("stateDir", &c.StateDir, oneLine),

		c.profilesKey().required("{small: {cpu: 2, mem: 2048}}"),
		table("nmInstances", &c.NMInstances, anyText, nodeCount),
		scalar("rebalancer", &c.Rebalancer, boolean),
		scalar("rebalancerEnabled", &c.Rebalancer, boolean).notListed(), // its name in the API of 0.3 and later
		scalar("launchTimeout", &c.LaunchTimeout, duration(time.Second)),
		scalar("maintenanceLead", &c.MaintenanceLead, duration(0)),
		c.Healing.key(),
		c.Elastic.key(),
		c.autoscaleKey(),
		section("nodemanager", append([]key{
			scalar("maxCpus", &c.MaxCPUs, cpus),
			scalar("cpus", &c.Overhead.NodeManager.CPUs, cpus),
			scalar("jvmMaxMemoryMB", &c.Overhead.NodeManager.MemMB, jvmMem),
			scalar("jvmOpts", &c.JVMOpts, anyText).masked(maskOptions),
			c.portsKey(),
			scalar("user", &c.FrameworkUser, userName).shownAs(nil),
		}, c.Inert.nodeManagerKeys()...)...).publicAs("nodeManagerConfiguration"),
		section("executor", append([]key{
			scalar("jvmMaxMemoryMB", &c.Overhead.ExecutorMemMB, jvmMem),
		}, c.Inert.executorKeys()...)...).publicAs("myriadExecutorConfiguration"),
		table("yarnEnvironment", &c.Environment, variableName, anyText).
			shownAs(func() any { return maskEnvironment(c.Environment) }).required("{YARN_HOME: /opt/hadoop}"),
	}, c.HA.keys(), c.Inert.keys())
}

func profileKeys(p *profiles.Profile) []key {
	// Apache Myriad's API gives two strings, and nothing else.
	asText := func(n *int64) func() any { return func() any { return strconv.FormatInt(*n, 10) } }
	return append([]key{
		scalar("cpu", &p.VCores, whole[int64]("vcores", 0, maxCPUs)).shownAs(asText(&p.VCores)).required("2"),
		scalar("mem", &p.MemMB, whole[int64]("MB", 0, maxMemMB)).shownAs(asText(&p.MemMB)).required("2048"),
		limit("maxCpu", &p.MaxVCores, "vcores", maxCPUs).shownAs(nil),
		limit("maxMem", &p.MaxMemMB, "MB", maxMemMB).shownAs(nil),
	}, neverShown(placementKeys(p))...)
}

func (c *Config) profilesKey() key {
	// Distributions added keys of their own, such as MapR's spindles.
	ignore := func(v value, hint string) { v.note("has no effect: a profile has no such key; %s", hint) }
	return key{
		name:     "profiles",
		keys:     anyName(profileKeys(new(profiles.Profile))),
		unlisted: true,
		read: func(v value) {
			for _, child := range v.named(taskName) {
				profile := profiles.Profile{Name: child.name}
				child.readKeys(profileKeys(&profile), ignore)
				c.Profiles = append(c.Profiles, profile)
			}
		},
		show: func() any {
			shown := map[string]any{}
			for _, profile := range c.Profiles {
				shown[profile.Name] = public(profileKeys(&profile))
			}
			return shown
		},
	}
}

func checkpointKey() key {
	asked := true
	return scalar("checkpoint", &asked, boolean).shownAs(func() any { return true }).then(func(v value) {
		if !asked {
			v.note("has no effect: checkpointing is always on, or restarting an agent would end its NodeManager")
		}
	})
}
