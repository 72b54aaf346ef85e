package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"myriad/internal/devcluster"
	"myriad/internal/devcluster/hadoop"
	"myriad/internal/testbed"
	"myriad/webapp/api"
)

func TestDevRunsWhatItPrintsAndLeavesNothingAfterSIGTERM(t *testing.T) {
	dir := testbed.Folder(t)
	dev, info := startDev(t, dir, "--ha")
	if standbys := strings.Count(dev.Output(), "Standby          http://"); standbys != 2 {
		t.Errorf("%d standbys in:\n%s", standbys, dev.Output())
	}
	yarn := testbed.NewYARN(t, func() string { return info.ResourceManager })
	if node := only(t, yarn.RunningNodes()); node.Size != smallSize {
		t.Errorf("want one small node, have %+v", node)
	}
	if link := info.API + "/#token=" + info.Token; !strings.Contains(dev.Output(), link) {
		t.Errorf("no sign-in link in:\n%s", dev.Output())
	}

	pasted := regexp.MustCompile(`(?s)run a job:\n(.*)Ctrl-C`).FindStringSubmatch(dev.Output())
	if pasted == nil {
		t.Fatalf("no commands in:\n%s", dev.Output())
	}
	// The user's own Hadoop must not be given the job.
	shell := exec.Command("sh", "-e")
	shell.Stdin, shell.Dir = strings.NewReader(pasted[1]), t.TempDir()
	shell.Env = append(os.Environ(), "HADOOP_CONF_DIR="+t.TempDir())
	expectPi(t, testbed.StartJob(t, dir, shell).Succeed(), "3.14")
	if app := only(t, yarn.Apps()); app.FinalStatus != "SUCCEEDED" {
		t.Errorf("YARN says of the job: %+v", app)
	}

	yarn.SubmitSleep(3600)
	testbed.Eventually(t, func() error {
		for _, process := range testbed.ProcessesOf(dir) {
			if process.Args[0] == "sleep" {
				return nil
			}
		}
		return errors.New("no container sleeps")
	})
	stopDev(t, dev, dir, syscall.SIGTERM)
}

func TestDevWithNoSchedulerWritesAConfigurationThatServes(t *testing.T) {
	dir := testbed.Folder(t)
	dev, info := startDev(t, dir, "--no-scheduler", "--agents", "1")
	if tasks := testbed.NewMesos(t, func() string { return info.Mesos }).Tasks(); len(tasks) > 0 {
		t.Errorf("tasks run with no scheduler: %+v", tasks)
	}
	output, err := exec.Command(testbed.Binary(t), "dev", "--dir", dir).CombinedOutput()
	if err == nil || !strings.Contains(string(output), "already runs in "+dir) {
		t.Errorf("a second cluster in the same folder: %v\n%s", err, output)
	}

	serve := testbed.StartJob(t, dir, exec.Command(testbed.Binary(t), "serve", "--config", info.Config))
	var profiles []string
	testbed.Eventually(t, func() error {
		status, err := api.NewClient(info.API, info.Token).Status(t.Context(), "")
		if err != nil {
			return err
		}
		profiles = nil
		for _, profile := range status.Profiles {
			profiles = append(profiles, fmt.Sprint(profile.Name, " ", profile.CostCPUs, " ", profile.CostMemMB))
		}
		return devcluster.HasActiveNode(status)
	})
	if have, want := strings.Join(profiles, ", "), "zero 0.4 1280, small 2.4 3328, medium 4.4 5376, large 10.4 13568"; have != want {
		t.Errorf("the profiles cost %s, want %s", have, want)
	}
	testbed.Check(t, serve.Stop(syscall.SIGTERM, testbed.Patience))
	stopDev(t, dev, dir, syscall.SIGINT)
}

// startDev returns once cluster.json is there and the guide is printed.
func startDev(t *testing.T, dir string, flags ...string) (testbed.Job, devcluster.Info) {
	t.Helper()
	// This waits as long as a first fetch takes, which the wait below would not.
	_, err := hadoop.Resolve(t.Context(), testbed.HadoopVersion(), t.Output())
	testbed.Check(t, err)
	args := append([]string{"dev", "--dir", dir, "--hadoop", testbed.HadoopVersion(), "--mesos-bin", testbed.MesosBin()}, flags...)
	dev := testbed.StartJob(t, dir, exec.Command(testbed.Binary(t), args...))
	testbed.Check(t, dev.Await(t.Context(), testbed.Patience, func(context.Context) error {
		if !strings.Contains(dev.Output(), "Ctrl-C") {
			return errors.New("it has printed no guide")
		}
		return nil
	}))
	text, err := os.ReadFile(filepath.Join(dir, "cluster.json"))
	testbed.Check(t, err)
	var info devcluster.Info
	testbed.Check(t, json.Unmarshal(text, &info))
	for _, path := range []string{filepath.Join(info.HadoopHome, "bin", "yarn"), info.ExamplesJar} {
		_, err := os.Stat(path)
		testbed.Check(t, err)
	}
	return dev, info
}

func stopDev(t *testing.T, dev testbed.Job, dir string, signal os.Signal) {
	t.Helper()
	testbed.Check(t, dev.Stop(signal, testbed.Patience))
	if left := testbed.ProcessesOf(dir); len(left) > 0 {
		t.Errorf("processes are left: %v", left)
	}
	if _, err := os.Stat(filepath.Join(dir, "cluster.json")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("cluster.json outlives the cluster: %v", err)
	}
}
