package master_test

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/mesos/mesos-go/api/v1/lib/scheduler"

	"myriad/internal/devcluster/zkserver"
	"myriad/internal/mesos"
	"myriad/internal/zookeeper"
)

func TestTheLeaderInZooKeeperIsFollowedAndItsStreamOutlastsZooKeeper(t *testing.T) {
	server := zkserver.ForTest(t)
	address := "zk://mesos:hunter2@" + server.Address + "/mesos"
	var session *zookeeper.Session
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dial := func() (err error) {
		if session, err = zookeeper.Dial(t.Context(), zookeeper.Parse(address), 10*time.Second); err == nil {
			t.Cleanup(session.Close)
		}
		return err
	}
	register := func(s *script) string {
		info := fmt.Sprintf(`{"address":{"ip":"127.0.0.1","port":%d},"capabilities":[{"type":"QUOTA_V2"}]}`, s.Listener.Addr().(*net.TCPAddr).Port)
		node, err := session.Create("/mesos/json.info_", []byte(info), zk.FlagSequence, session.ACL)
		check(err)
		return node
	}
	check(dial())
	check(session.MakePath("/mesos"))
	check(session.MakePath("/mesos/log_replicas"))
	first, second := newScript(t), newScript(t)
	leading := register(first)
	register(second)

	for wrong, want := range map[string]string{strings.Replace(address, "mesos:", "other:", 1): "denies access", address + "2": "there is no zk://"} {
		if lost := next[mesos.Disconnected](t, run(t, wrong)); !strings.Contains(lost.Problem, want) || strings.Contains(lost.Problem, "hunter2") {
			t.Errorf("problem: %s", lost.Problem)
		}
	}

	client := run(t, address)
	first.expect(t, scheduler.Call_SUBSCRIBE).subscribe(time.Hour)
	next[mesos.Subscribed](t, client)
	server.Process.Kill()
	check(server.Resume(t.Context()))
	client.Send([]mesos.Call{mesos.Revive{}})
	first.expect(t, scheduler.Call_REVIVE).answer(202, "")

	// The old leader is cut off, and leaves its stream open.
	check(dial())
	check(session.Delete(leading, -1))
	if lost := next[mesos.Disconnected](t, client); !strings.Contains(lost.Problem, "another master") {
		t.Errorf("problem: %s", lost.Problem)
	}
	if id := second.expect(t, scheduler.Call_SUBSCRIBE).call.FrameworkID.GetValue(); id != "f1" {
		t.Errorf("resubscribed as %q", id)
	}
}
