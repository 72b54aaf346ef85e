package host

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestABlockOfPortsIsRefusedWhileItIsClaimedOrInUse(t *testing.T) {
	ports, err := ClaimPorts()
	must(t, err)
	if _, err := claimBlock(ports.First - 1); err == nil {
		t.Error("a block was claimed twice")
	}
	server, err := net.Listen("tcp", Loopback(ports.Last))
	must(t, err)
	defer server.Close()
	must(t, ports.Close())
	if _, err := claimBlock(ports.First - 1); err == nil {
		t.Error("a block was claimed with a server in it")
	}
}

func TestALockWaitsForItsHolderOrForItsContext(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	held, err := TryLock(path)
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var progress strings.Builder
	if _, err := Lock(ctx, path, &progress); !errors.Is(err, context.Canceled) || !strings.Contains(progress.String(), path) {
		t.Errorf("got %v after saying %q", err, progress.String())
	}
	must(t, held.Close())
	next, err := Lock(t.Context(), path, io.Discard)
	must(t, err)
	must(t, next.Close())
}

func startScript(t *testing.T, script string, env ...string) *Child {
	t.Helper()
	cmd := exec.Command("sh", "-c", script)
	cmd.Env = append(os.Environ(), env...)
	child, err := StartChild("the script", cmd, filepath.Join(t.TempDir(), "log"))
	must(t, err)
	t.Cleanup(child.Kill)
	return child
}

func TestAChildThatDiesWhileItIsAwaitedFailsWithItsLastWords(t *testing.T) {
	err := startScript(t, "echo the port is taken >&2; exit 3").Await(t.Context(), time.Hour,
		func(context.Context) error { return errors.New("not yet") })
	if err == nil || !strings.Contains(err.Error(), "exit status 3") || !strings.Contains(err.Error(), "the port is taken") {
		t.Errorf("got %v", err)
	}
}

func TestAChildThatIgnoresItsSignalIsKilled(t *testing.T) {
	child := startScript(t, "trap '' TERM; echo deaf; exec sleep 3600")
	must(t, Poll(t.Context(), func() bool { return strings.HasSuffix(Tail(child.LogPath(), 1), "deaf") }))
	if err := child.Stop(syscall.SIGTERM, time.Millisecond); err == nil || !child.Ended() {
		t.Errorf("got %v, and ended is %v", err, child.Ended())
	}
}

func TestKillingAClusterReachesItsOrphansAndSparesItsNeighbour(t *testing.T) {
	dir := t.TempDir()
	neighbour := dir + "2"
	must(t, startScript(t, "setsid sleep 3600 &", MemberVariable+"="+dir).Wait(t.Context()))
	startScript(t, "exec sleep 3600", MemberVariable+"="+neighbour)
	asleep := func(dir string) bool {
		members := Members(dir)
		return len(members) == 1 && members[0].Args[0] == "sleep"
	}
	must(t, Poll(t.Context(), func() bool { return asleep(dir) && asleep(neighbour) }))

	must(t, KillMembers(dir))
	if left := Members(dir); len(left) > 0 || !asleep(neighbour) {
		t.Errorf("left %v, and of the neighbour %v", left, Members(neighbour))
	}
}
