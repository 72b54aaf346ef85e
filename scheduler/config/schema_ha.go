package config

import (
	"math"
	"net/url"
	"time"

	"golang.org/x/text/unicode/norm"

	"myriad/internal/zookeeper"
)

const (
	defaultZKTimeoutMS  = 20_000
	shortestZKTimeoutMS = 1000
)

// HA holds the settings of standby schedulers.
type HA struct {
	Enabled bool
	// Servers may have credentials and a path. Named means that the file gives it.
	Servers   string
	Named     bool
	TimeoutMS int
}

// Healing says when nodes that have not ended are replaced.
type Healing struct {
	UnreachableAfter, UnhealthyAfter time.Duration
	BudgetPercent                    int
}

func (h *HA) keys() []key {
	return []key{
		scalar("haEnabled", &h.Enabled, boolean).publicAs("haenabled"),
		scalar("zkServers", &h.Servers, zooKeepers).masked(maskURIs).then(func(value) { h.Named = true }),
		scalar("zkTimeout", &h.TimeoutMS, whole[int]("milliseconds", 0, math.MaxInt32)).then(func(v value) {
			if h.TimeoutMS < shortestZKTimeoutMS {
				v.note("%d is replaced by %d: it counts milliseconds, and no session lasts on less than a second", h.TimeoutMS, defaultZKTimeoutMS)
				h.TimeoutMS = defaultZKTimeoutMS
			}
		}),
	}
}

// Timeout is that of every ZooKeeper session.
func (h HA) Timeout() time.Duration { return time.Duration(h.TimeoutMS) * time.Millisecond }

// ZooKeeperRoot is the node below which the framework's state lies with haEnabled.
func (c *Config) ZooKeeperRoot() zookeeper.Address {
	return zookeeper.Parse(c.HA.Servers).Below("myriad", url.PathEscape(norm.NFC.String(c.FrameworkName)))
}

func (h *Healing) key() key {
	return section("healing",
		scalar("unreachableAfter", &h.UnreachableAfter, duration(time.Second)),
		scalar("unhealthyAfter", &h.UnhealthyAfter, duration(time.Second)),
		scalar("budgetPercent", &h.BudgetPercent, whole[int]("percentage", 0, 100)),
	)
}
