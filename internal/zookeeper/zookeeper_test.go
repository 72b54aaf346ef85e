package zookeeper_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"myriad/internal/devcluster/zkserver"
	"myriad/internal/zookeeper"
)

func TestAnAddressIsSplitAsMesosDoesAndNeverPrintsItsPassword(t *testing.T) {
	for text, want := range map[string]string{
		"a":                               "zk://a:2181",
		"zk://a:1, b ,[::1]:3,::1,/x//y/": "zk://a:1,b:2181,[::1]:3,[::1]:2181/x/y",
		"zk://u:hunter2@%zz/@a:1/mesos":   "zk://a:1/mesos",
	} {
		address := zookeeper.Parse(text)
		if address.String() != want || address.HasCredentials() != strings.Contains(text, "@") || strings.Contains(fmt.Sprintf("%#v", address), "hunter2") {
			t.Errorf("%s: got %#v", text, address)
		}
	}
}

func TestASessionPassesOverDeadServersAndEndsForGoodWhenItsOwnFallsSilent(t *testing.T) {
	server := zkserver.ForTest(t)
	if _, err := zookeeper.Dial(t.Context(), zookeeper.Parse("127.0.0.1:1"), time.Second); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("with no server: %v", err)
	}
	session, err := zookeeper.Dial(t.Context(), zookeeper.Parse("127.0.0.1:1,"+server.Address), 3*time.Second)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	if err := errors.Join(session.MakePath("/a/b"), session.MakePath("/a/b"), server.Process.Pause()); err != nil {
		t.Fatal(err)
	}
	if err := session.MakePath("/c"); !errors.Is(err, zookeeper.ErrLost) {
		t.Errorf("a call to a silent server: %v", err)
	}
	<-session.Life.Done()
	if err := errors.Join(server.Process.Resume(), context.Cause(session.Life)); !errors.Is(err, zookeeper.ErrLost) || session.MakePath("/d") == nil {
		t.Errorf("the session goes on: %v", err)
	}
}
