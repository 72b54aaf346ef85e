package webapp_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"myriad/scheduler"
	"myriad/scheduler/config"
	"myriad/webapp"
)

// standing is a scheduler that never leads. Each look at the leadership shows the next of the URLs, up to the last.
type standing struct {
	webapp.Scheduler
	leaders []string
	looks   atomic.Int32
}

func (s *standing) Leadership() scheduler.Leadership {
	i, changed := min(int(s.looks.Add(1)), len(s.leaders))-1, make(chan struct{})
	if i < len(s.leaders)-1 {
		close(changed)
	}
	return scheduler.Leadership{Elsewhere: s.leaders[i], Changed: changed}
}

func standbyOf(t *testing.T, leaders ...string) *fixture {
	return &fixture{t: t, handler: webapp.Handler(&standing{leaders: leaders}, &config.Config{RequireToken: true}, token, webapp.Artifact{})}
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestAStandbyCarriesACallOutOnceAtWhoeverComesToLead(t *testing.T) {
	leader := start(t, "")
	const dead = "http://127.0.0.1:1"
	leaderURL := serve(t, leader.handler)
	deposed := serve(t, standbyOf(t, leaderURL).handler)
	standby := standbyOf(t, "", dead, deposed, leaderURL)

	standby.expect(standby.call("PUT", "/api/cluster/flexup", "profile=large&instances=1", "Origin", "http://example.com"), http.StatusAccepted, "")
	standby.expect(standby.call("PUT", "/api/cluster/flexup", "profile=large&instances=1", "Authorization", ""), http.StatusUnauthorized, "")
	standby.expect(standby.call("POST", "/api/v1/flexup", "{}", "Origin", "http://elsewhere.example"), http.StatusForbidden, "")
	if nodes := leader.nodes(); len(nodes) != 1 {
		t.Errorf("the leader has %+v", nodes)
	}
	standby.expect(standby.call("GET", "/api/v1/state", ""), http.StatusOK, `"format":1,"frameworkName":"myriad-scheduler"`)
}

func TestAStandbyRepeatsOnlyReadingsThatALeaderLeftUnanswered(t *testing.T) {
	leader := start(t, "")
	leaderURL := serve(t, leader.handler)
	crashing := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	frozen := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-t.Context().Done() }))
	for _, lost := range []string{crashing, frozen} {
		standby := standbyOf(t, lost, leaderURL)
		standby.expect(standby.call("POST", "/api/v1/flexup", `{"profile":"large","instances":1}`), http.StatusGatewayTimeout, "may have been carried out")
		standby = standbyOf(t, lost, leaderURL)
		standby.expect(standby.call("GET", "/api/v1/status", ""), http.StatusOK, `"nodes":[]`)
	}
}
