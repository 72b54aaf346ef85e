package config

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"myriad/internal/zookeeper"
	"myriad/profiles"
)

// RebalancerProfile is the profile of the node that rebalancer: true keeps.
const RebalancerProfile = "small"

const (
	shortestFailover = time.Minute
	safeFailover     = 7 * 24 * time.Hour
)

// settle checks what spans several keys, and fills in the defaults that do.
func (c *Config) settle(r *reader) {
	c.checkMesos(r)
	c.checkNodes(r)
	c.settleCeilings(r)
	c.checkPlacement(r)
	c.settleAutoscale(r)
	c.checkYARNHome(r)
	c.settlePaths(r)
	c.Healing.UnhealthyAfter = cmp.Or(c.Healing.UnhealthyAfter, c.LaunchTimeout)
	if c.FailoverTimeout < shortestFailover {
		r.at("frameworkFailoverTimeout").note("%s is replaced by a week: under a minute, restarting the scheduler would end every NodeManager",
			shortDuration(c.FailoverTimeout))
		c.FailoverTimeout = safeFailover
	}
	if !c.RequireToken {
		r.at("requireToken").note("is off: anyone who reaches the API can resize the cluster or shut it down")
	}
}

func (c *Config) checkMesos(r *reader) {
	if master := r.at("mesosMaster"); strings.Contains(c.MesosMaster, zookeeper.Scheme) && len(master.entries) > 1 {
		master.fault("has a zk:// URL in a list; give that URL alone, or only host:port addresses")
	}
	if c.MesosSecretFile != "" && c.MesosPrincipal == "" {
		r.at("mesosAuthenticationSecretFilename").note("has no effect without mesosAuthenticationPrincipal")
	}
}

func (c *Config) checkNodes(r *reader) {
	if len(c.Profiles) == 0 {
		return // already a fault, and the cause of any other here
	}
	for _, p := range c.Profiles {
		if (p.VCores == 0) != (p.MemMB == 0) {
			r.at("profiles").within(p.Name).note("has one of cpu and mem at 0, though every container needs both")
		}
	}
	total := 0
	for _, name := range slices.Sorted(maps.Keys(c.NMInstances)) {
		if _, err := profiles.Find(c.Profiles, name); err != nil {
			r.at("nmInstances").within(name).fault("%v", err)
		}
		total += c.NMInstances[name]
	}
	if total > profiles.MaxNodes {
		r.at("nmInstances").fault("adds up to %d nodes; ask for at most %d", total, profiles.MaxNodes)
	}
	if _, err := profiles.Find(c.Profiles, RebalancerProfile); err != nil && c.Rebalancer {
		r.owners[&c.Rebalancer].fault("keeps one node of the profile %q, which is not defined; define it, or write false", RebalancerProfile)
	}
}

func (c *Config) checkYARNHome(r *reader) {
	environment, home := r.at("yarnEnvironment"), r.at("yarnEnvironment.YARN_HOME")
	switch path := c.Environment["YARN_HOME"]; {
	case environment.kind != kindMap: // already a fault
	case home.unset():
		environment.fault("lacks YARN_HOME; add Hadoop's folder on the agents, as in YARN_HOME: /opt/hadoop")
	case !filepath.IsAbs(path):
		home.note("is not an absolute path, and this release unpacks no Hadoop into the sandbox; name Hadoop's folder on the agents")
	}
}

// settlePaths makes the scheduler's own paths absolute, from the file's folder:
// started from elsewhere it would find no state, and start a second cluster.
func (c *Config) settlePaths(r *reader) {
	home, _ := os.UserHomeDir()
	settle := func(key string, path *string) {
		if *path == "" {
			return
		}
		if rest, ok := strings.CutPrefix(*path, "~/"); ok && home != "" {
			*path = filepath.Join(home, rest)
		} else if strings.ContainsAny((*path)[:1], "~$") {
			r.at(key).fault("%s is not expanded; write the path in full", quote(*path))
		} else if !filepath.IsAbs(*path) {
			*path = filepath.Join(filepath.Dir(r.file), *path)
		}
		absolute, err := filepath.Abs(*path)
		if err != nil {
			r.at(key).fault("%v; write the path in full", err)
		}
		*path = absolute
	}
	settle("stateDir", &c.StateDir)
	settle("tokenFile", &c.TokenFile)
	settle("mesosAuthenticationSecretFilename", &c.MesosSecretFile)
	folder := strings.ReplaceAll(norm.NFC.String(c.FrameworkName), "/", "%2F")
	c.StateDir = cmp.Or(c.StateDir, filepath.Join(stateHome(home), "myriad", folder))
	c.TokenFile = cmp.Or(c.TokenFile, filepath.Join(c.StateDir, "token"))
}

func stateHome(home string) string {
	switch xdg := os.Getenv("XDG_STATE_HOME"); {
	case filepath.IsAbs(xdg):
		return xdg
	case home != "":
		return filepath.Join(home, ".local", "state")
	default: // a system service
		return "/var/lib"
	}
}
