package machine

import (
	"fmt"
	"net/http"
	"time"
)

// A new master waits this long for the agents in its registry.
const reregisterTimeout = 10 * time.Minute

var noLeader = Reply{Code: http.StatusServiceUnavailable, Text: "No leader elected"}

// KillMaster ends the leading master, and with it all that is not in its registry or on an agent.
func (m *Machine) KillMaster() {
	m.leaderless, m.removed = true, nil
	for _, f := range m.frameworks {
		m.closeStream(&f.stream)
		m.discardOffers(f)
		clear(f.filters)
		// Its successor starts no failover timer for a framework that stays away.
		f.subscriptions++
		f.completed = nil
	}
	for _, a := range m.agents {
		if a.absences++; a.listed() {
			a.standing = awaited
		}
	}
}

// Elect has another master lead. Agents that can reach it register at once.
func (m *Machine) Elect(id string, port int) {
	m.config.ID, m.config.Port = id, port
	m.leaderless, m.frameworkCount, m.offerCount = false, 0, 0
	for _, a := range m.agents {
		if a.standing == awaited {
			m.giveUpAfter(a, reregisterTimeout)
		}
		if !a.removed {
			m.rejoin(a)
		}
	}
}

// Redirect is the answer of a master that does not lead, to a call for the given path.
func (m *Machine) Redirect(path string) Reply {
	if m.leaderless {
		return noLeader
	}
	return Reply{Code: http.StatusTemporaryRedirect, Location: fmt.Sprintf("//%s:%d/master%s", IP, m.config.Port, path)}
}
