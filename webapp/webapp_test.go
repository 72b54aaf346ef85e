package webapp_test

import (
	"encoding/base64"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"myriad/webapp"
	"myriad/webapp/api"
)

func TestEveryRouteOfTheAPINeedsTheToken(t *testing.T) {
	f := start(t, "")
	for _, route := range []string{
		"GET /api/v1/status", "POST /api/v1/flexup", "POST /api/v1/flexdown", "PUT /api/cluster/flexup", "PUT /api/cluster/flexdown",
		"GET /api/v1/state", "GET /api/state", "GET /api/config", "GET /api/artifacts/config.tgz", "POST /api/framework/shutdown/framework",
	} {
		method, path, _ := strings.Cut(route, " ")
		for _, authorization := range []string{"", "Bearer ", "Bearer wrong", token} {
			f.expect(f.call(method, path, `{"profile":"small","instances":1}`, "Authorization", authorization), http.StatusUnauthorized, "myriad token")
		}
	}
	if nodes := f.nodes(); len(nodes) != 0 {
		t.Errorf("added %v", nodes)
	}
	f.expect(f.call("GET", "/api/state", "", "Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte("anyone:"+token))), http.StatusOK, "")
	for _, path := range []string{"/healthz", "/readyz", "/"} {
		f.expect(f.call("GET", path, "", "Authorization", ""), http.StatusOK, "")
	}
}

func TestWithTheTokenOffScriptsWorkAndOtherSitesDoNot(t *testing.T) {
	f := start(t, "requireToken: false")
	f.expect(f.call("PUT", "/api/cluster/flexup", "profile=large&instances=1", "Authorization", ""), http.StatusAccepted, "")
	f.expect(f.call("POST", "/api/framework/shutdown/framework", "", "Sec-Fetch-Site", "cross-site"), http.StatusForbidden, "")
}

func TestTheExecutorIsServedOnlyAtItsOwnPathWhichFollowsItsContent(t *testing.T) {
	f := start(t, "")
	f.expect(f.call("GET", f.executor.Path, "", "Authorization", ""), http.StatusOK, "program")
	for _, other := range []webapp.Artifact{
		webapp.NewArtifact("myriad-executor", []byte("upgraded"), token), webapp.NewArtifact("myriad-executor", []byte("program"), "guess"),
	} {
		f.expect(f.call("GET", other.Path, ""), http.StatusNotFound, "")
	}
}

func TestAPendingNodeSaysWhatItNeeds(t *testing.T) {
	f := start(t, "")
	f.expect(f.call("GET", "/api/v1/why", ""), http.StatusOK, `{"nodes":[]}`)
	f.expect(f.call("POST", "/api/v1/flexup", `{"profile":"large","instances":2,"constraints":["hostname UNIQUE","hostname unlike b"]}`), http.StatusAccepted, "")
	const reason = "needs 11.2 cpus, 14822.4 MB and 4 ports; 2 agents tried: 1 not meeting `hostname unlike b`, 1 short of cpus, " +
		"1 short of memory; nearest: a, offering 8 cpus and 8192 MB"
	nodes := f.await(func(status api.Status) bool { return status.Nodes[0].Reason == reason }).Nodes
	f.expect(f.call("GET", "/api/v1/why?name=large", ""), http.StatusOK, `{"nodes":[{"ids":["`+nodes[0].ID+`","`+nodes[1].ID+
		`"],"profile":"large","state":"pending","reason":"`+reason+`","needs":{"text":"11.2 cpus, 14822.4 MB and 4 ports",`+
		`"cpus":11.2,"memMB":14822.4,"ports":4,"constraints":["hostname UNIQUE","hostname unlike b"]},"offers":{"agents":2,"causes":[`)
	f.expect(f.call("GET", "/api/v1/why?name="+nodes[1].ID, ""), http.StatusOK, `"ids":["`+nodes[1].ID+`"]`)
	f.expect(f.call("GET", "/api/v1/why?name=small", ""), http.StatusOK, `{"nodes":[]}`)
	f.expect(f.call("GET", "/api/v1/why?name=huge", ""), http.StatusNotFound, "no such node or profile")
	f.expect(f.call("POST", "/api/v1/flexup", `{"profile":"huge","instances":1}`), http.StatusBadRequest, `{"error":"profile \"huge\" is not defined`)
	f.expect(f.call("POST", "/api/v1/flexup", `{"profile":"small","instances":1,"strategy":"tight"}`), http.StatusBadRequest, "write pack or spread")
	f.expect(f.call("PUT", "/api/cluster/flexup", "profile=small&instances=1&constraints=hostname+UNIQUE"), http.StatusBadRequest, "Invalid format for LIKE")
}

func TestAFlexupThatCannotBeStoredFailsAndLeavesNoTrace(t *testing.T) {
	f := start(t, "")
	f.store.broken.Store(true)
	f.expect(f.call("PUT", "/api/cluster/flexup", "profile=small&instances=1"), http.StatusServiceUnavailable, "no space left")
	f.store.broken.Store(false)
	f.expect(f.call("PUT", "/api/cluster/flexup", "profile=large&instances=1"), http.StatusAccepted, "")
	if nodes := f.nodes(); len(nodes) != 1 || nodes[0].Profile != "large" {
		t.Errorf("has %v", nodes)
	}
}

func TestTheTokenFileIsMadeOnceAndReadAsEditorsSaveIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "token")
	made, err := webapp.LoadOrCreateToken(path)
	again, _ := webapp.LoadOrCreateToken(path)
	if info, _ := os.Stat(path); err != nil || made != again || info.Mode().Perm() != 0o600 {
		t.Fatalf("made %q, then read %q: %v", made, again, err)
	}
	for content, want := range map[string]string{"\ufeff" + token + "\r\n": token, "": "", "short": "", token + "\n" + token: ""} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := webapp.LoadOrCreateToken(path); got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v", content, got, err)
		}
	}
}

func TestADrainCanBeGivenADeadlineOrCancelled(t *testing.T) {
	f := start(t, "nmInstances: {small: 1}")
	node := f.nodes()[0]
	f.expect(f.call("POST", "/api/v1/drain", `{"node":"nowhere"}`), 404, "no such node")
	f.expect(f.call("POST", "/api/v1/drain", `{}`), 404, "no such node")
	f.expect(f.call("POST", "/api/v1/drain", `{"node":"a","deadlineSeconds":-1}`), 400, "deadlineSeconds")
	f.expect(f.call("POST", "/api/v1/flexdown", `{"profile":"small","instances":1,"deadlineSeconds":1e30}`), 400, "deadlineSeconds")
	f.expect(f.call("POST", "/api/v1/drain/cancel", `{"node":"a"}`), 400, "not draining")

	f.expect(f.call("POST", "/api/v1/drain", `{"node":"a","deadlineSeconds":3600}`), 202, node.ID)
	if draining := f.nodes()[0]; !draining.Cancellable || draining.Deadline.Sub(draining.Since) != time.Hour {
		t.Errorf("the node is %+v", draining)
	}
	f.expect(f.call("POST", "/api/v1/drain/cancel", `{"node":"`+node.ID+`"}`), 202, node.ID)
	if kept := f.await(func(status api.Status) bool { return active(status) == 1 }).Nodes[0]; kept.Leaving || !kept.Deadline.IsZero() {
		t.Errorf("the node is %+v", kept)
	}
	f.expect(f.call("GET", "/api/v1/events", ""), 200, "cancelled the drain of "+node.ID)
}

func TestTheAutoscalersDecisionsComeWithTheirNumbersAndItsBoundsLimitFlexCalls(t *testing.T) {
	f := start(t, "autoscale: {large: {min: 1, max: 2}}")
	f.expect(f.call("GET", "/api/v1/events", ""), 200, `"scaling":{"from":0,"to":1,"min":1,"max":2,"dryRun":false`)
	f.expect(f.call("GET", "/api/v1/status", ""), 200, `"autoscale":{"min":1,"max":2,`)
	f.expect(f.call("PUT", "/api/cluster/flexup", "profile=large&instances=2"), 400, "autoscaled from 1 to 2 nodes")
	f.expect(f.call("PUT", "/api/cluster/flexup", "profile=large&instances=1"), 202, "")
}
