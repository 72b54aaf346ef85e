// Package testbed is what end-to-end tests and benchmarks share: a local cluster,
// the built binaries, and views of Mesos, YARN and the machine that do not pass
// through Myriad. Whatever goes wrong fails the T that was given.
//
// MESOS_BIN names the folder of a real Mesos to use in place of the stand-in, and
// MYRIAD_TEST_HADOOP a Hadoop release to use in place of the default.
package testbed

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"myriad/internal/devcluster"
	"myriad/internal/devcluster/hadoop"
	"myriad/internal/devcluster/host"
)

// Options says what to start. Left unset, there are three agents in a temporary folder.
type Options = devcluster.Options

// Bed is a running cluster with no scheduler yet.
type Bed struct {
	*devcluster.Cluster
	Mesos Mesos
	YARN  YARN
	t     T
}

// Start starts a cluster that ends with t.
func Start(t T, options Options) *Bed {
	t.Helper()
	if options.Dir == "" {
		options.Dir = Folder(t)
	}
	options.Agents = cmp.Or(options.Agents, 3)
	options.MesosBin = cmp.Or(options.MesosBin, MesosBin())
	options.HadoopVersion = cmp.Or(options.HadoopVersion, HadoopVersion())
	options.Progress = cmp.Or(options.Progress, t.Output())
	cluster, err := devcluster.Start(t.Context(), options)
	Check(t, err)
	t.Cleanup(func() { Check(t, cluster.Close()) })
	return &Bed{Cluster: cluster, Mesos: NewMesos(t, cluster.Masters.URL), YARN: NewYARN(t, cluster.Hadoop.ActiveURL), t: t}
}

// MesosBin returns the folder of the real Mesos under test, or "" for the stand-in.
func MesosBin() string { return os.Getenv("MESOS_BIN") }

// HadoopVersion returns the release under test.
func HadoopVersion() string { return cmp.Or(os.Getenv("MYRIAD_TEST_HADOOP"), hadoop.DefaultVersion) }

// Folder returns a temporary folder for a cluster. If t fails, the ends of its
// logs are printed and it is kept.
func Folder(t T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "myriad-test-")
	Check(t, err)
	dir, err = filepath.EvalSymlinks(dir)
	Check(t, err)
	t.Cleanup(func() {
		Check(t, host.KillMembers(dir))
		if !t.Failed() {
			Check(t, os.RemoveAll(dir))
			return
		}
		for _, log := range devcluster.Logs(dir) {
			if info, err := os.Stat(log); err == nil && info.Size() > 0 {
				fmt.Fprintln(t.Output(), host.Tail(log, 20))
			}
		}
		fmt.Fprintln(t.Output(), "The cluster's files are kept in", dir)
	})
	return dir
}

// AwaitNothingLeft waits until Mesos holds nothing for any framework, and no
// executor, NodeManager or container runs.
func (b *Bed) AwaitNothingLeft() {
	b.t.Helper()
	Eventually(b.t, func() error {
		if tasks := b.Mesos.Tasks(); len(tasks) > 0 {
			return fmt.Errorf("tasks are left in Mesos: %+v", tasks)
		}
		if held := b.Mesos.Allocated(); len(held) > 0 {
			return fmt.Errorf("resources are still held in Mesos: %v", held)
		}
		if left := b.NodeProcesses(); len(left) > 0 {
			return fmt.Errorf("processes are left: %v", left)
		}
		return nil
	})
}
