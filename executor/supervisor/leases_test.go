package supervisor

import (
	"testing"
	"time"

	"myriad/internal/yarn"
)

func nodeWithLeases(t *testing.T, ids ...string) *rig {
	r := runningNode(t, idle)
	for _, id := range ids {
		r.launch(r.now, id, nil, oneContainer)
		r.expect(0, id+" RUNNING")
	}
	return r
}

func TestAKilledLeaseStaysUntilTheNodeFitsWithoutIt(t *testing.T) {
	r := nodeWithLeases(t, "yarn_x", "yarn_y")
	r.nm.Needs = new(oneContainer.Times(2))
	r.kill(r.now, "yarn_x", nil)
	r.expect(time.Hour, "yarn_x KILLING")

	r.nm.Needs = &yarn.Size{MemMB: 1024, VCores: 2}
	r.expect(time.Minute)

	r.nm.Needs = &oneContainer
	r.expect(time.Second, "yarn_x KILLED")

	r.kill(r.now, "yarn_y", nil)
	r.expect(time.Second, "yarn_y KILLING")
	r.nm.Needs = &yarn.Floor
	r.expect(leaseProbe, "yarn_y KILLED")
}

func TestALeaseStaysWhileTheNodeManagerMayNotHaveHeardOfIt(t *testing.T) {
	r := nodeWithLeases(t, "yarn_x")
	r.nm.Needs = &yarn.Floor
	r.kill(r.now, "yarn_x", nil)
	r.expect(time.Second, "yarn_x KILLING")
	r.nm.Needs = &oneContainer
	r.expect(time.Hour)
}

func TestASilentNodeManagerKeepsALeaseUntilItsGraceIsOver(t *testing.T) {
	r := nodeWithLeases(t, "yarn_x")
	r.nm = closed
	r.kill(r.now, "yarn_x", new(time.Minute))
	r.expect(59*time.Second, "yarn_x KILLING", "nm RUNNING", "healthy false")
	r.expect(time.Second, "yarn_x KILLED")
}

func TestALeaseWhoseGraceEndsWithItsNodesOutlastsTheContainers(t *testing.T) {
	r := nodeWithLeases(t, "yarn_x")
	r.nm = busy
	r.kill(r.now, "yarn_x", new(time.Minute))
	r.expect(time.Millisecond, "yarn_x KILLING")
	r.kill(r.now, "nm", new(time.Minute))
	r.expect(time.Minute, "nm KILLING", "terminated")
	r.Ended(false, "")
	r.expect(0, "yarn_x KILLED", "nm KILLED")
}

func TestLeasesThatAreKilledWithTheirNodeStayForAsLongAsItDoes(t *testing.T) {
	r := nodeWithLeases(t, "yarn_x")
	r.nm = busy
	r.nm.Needs = &yarn.Floor
	r.kill(r.now, "nm", nil)
	r.kill(r.now, "yarn_x", nil)
	r.expect(time.Hour, "nm KILLING", "yarn_x KILLING")
}
