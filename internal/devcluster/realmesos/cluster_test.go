package realmesos

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"myriad/internal/devcluster/standin/proctree"
)

// fakeMaster returns a directory whose mesos-master is the given script.
func fakeMaster(t *testing.T, script string) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "mesos-master"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestAFailedStartNamesTheProgramAndQuotesItsLog(t *testing.T) {
	t.Setenv("MESOS_IP", "inherited")
	for want, binDir := range map[string]string{
		"mesos-master: no such file": t.TempDir(),
		"ip=unset, told":             fakeMaster(t, `echo "ip=${MESOS_IP-unset}, told $*"; exit 1`),
		"--ip=127.0.0.1":             fakeMaster(t, `echo "$*"; exit 1`),
	} {
		if _, err := Start(t.Context(), Options{BinDir: binDir, Dir: t.TempDir()}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestACancelledStartLeavesNoProcess(t *testing.T) {
	dir, child := t.TempDir(), 0
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for ; child == 0 && ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			log, _ := os.ReadFile(filepath.Join(dir, "master.log"))
			child, _ = strconv.Atoi(strings.TrimSpace(string(log)))
		}
	}()
	_, err := Start(ctx, Options{BinDir: fakeMaster(t, "sleep 600 & echo $!; wait"), Dir: dir})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want a cancellation", err)
	}
	if proctree.Alive(child) {
		t.Errorf("the master's child %d still runs", child)
	}
}
