package devcluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"myriad/internal/devcluster/host"
	"myriad/webapp"
	"myriad/webapp/api"
)

// readyLimit is generous, since a busy machine can be ten times slower than an idle one.
const readyLimit = 2 * time.Minute

// ZKTimeout is that of schedulers with HA.
const ZKTimeout = 4 * time.Second

// Settings is a part of Myriad's YAML file.
type Settings = map[string]any

// Scheduler is one framework's configuration, and the process that runs on it.
type Scheduler struct {
	URL        string
	Token      string
	ConfigPath string
	StateDir   string
	Client     *api.Client
	// Process is the one that was started last, or nil.
	Process *host.Child

	dir      string
	settings Settings
	standbys int
}

// NewScheduler writes the configuration and the token of a framework. Each has
// its own port and state.
func (c *Cluster) NewScheduler(frameworkName string) (*Scheduler, error) {
	dir := filepath.Join(c.Dir, schedulersFolder, frameworkName)
	settings := shippedSettings()
	maps.Copy(settings, Settings{
		"frameworkName":   frameworkName,
		"mesosMaster":     cmp.Or(c.zkURL("mesos"), strings.TrimPrefix(c.Masters.URL(), "http://")),
		"resourceManager": strings.Join(c.Hadoop.URLs, ","),
		"restApiHost":     "127.0.0.1",
		"tokenFile":       filepath.Join(dir, "token"),
		"yarnEnvironment": c.Hadoop.Environment(),
	})
	if c.ZooKeeper != nil {
		maps.Copy(settings, Settings{"haEnabled": true, "zkServers": c.zkURL("local"), "zkTimeout": ZKTimeout.Milliseconds()})
	}
	return c.addScheduler(dir, settings)
}

// NewStandby writes the configuration of another scheduler for the same framework, as that now has it.
func (c *Cluster) NewStandby(first *Scheduler) (*Scheduler, error) {
	first.standbys++
	return c.addScheduler(fmt.Sprint(first.dir, "-", first.standbys+1), maps.Clone(first.settings))
}

func (c *Cluster) addScheduler(dir string, settings Settings) (*Scheduler, error) {
	ports, err := c.claimPorts()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	token, err := webapp.LoadOrCreateToken(fmt.Sprint(settings["tokenFile"]))
	if err != nil {
		return nil, err
	}
	url := "http://" + host.Loopback(ports.First)
	s := &Scheduler{
		URL: url, Token: token, ConfigPath: filepath.Join(dir, "myriad.yml"), StateDir: filepath.Join(dir, "state"),
		Client: api.NewClient(url, token), dir: dir, settings: settings,
	}
	c.undo = append(c.undo, func() error {
		if s.Process != nil {
			s.Process.Kill()
		}
		return nil
	})
	return s, s.Configure(Settings{"restApiPort": ports.First, "advertiseUrl": url, "stateDir": s.StateDir})
}

// shippedSettings has the profiles and overheads of Apache Myriad's own file.
func shippedSettings() Settings {
	return Settings{
		// Unlike a map, a struct keeps their order.
		"profiles": struct{ Zero, Small, Medium, Large Settings }{
			Zero:   Settings{"cpu": 0, "mem": 0},
			Small:  Settings{"cpu": 2, "mem": 2048},
			Medium: Settings{"cpu": 4, "mem": 4096},
			Large:  Settings{"cpu": 10, "mem": 12288},
		},
		"nmInstances": Settings{"small": 1},
		"nodemanager": Settings{"cpus": 0.2, "jvmMaxMemoryMB": 1024},
		"executor":    Settings{"jvmMaxMemoryMB": 256},
	}
}

// Configure rewrites the YAML file for the next start. Each top-level key of
// changes replaces the one in force, and nil removes it.
func (s *Scheduler) Configure(changes Settings) error {
	for key, value := range changes {
		if s.settings[key] = value; value == nil {
			delete(s.settings, key)
		}
	}
	text, err := yaml.Marshal(s.settings)
	if err != nil {
		return err
	}
	return os.WriteFile(s.ConfigPath, text, 0o600)
}

// Start runs `myriad serve` from the given binary, and returns once it is in
// touch with both Mesos and YARN.
func (s *Scheduler) Start(ctx context.Context, binary string) error {
	if err := s.Launch(binary); err != nil {
		return err
	}
	return s.Await(ctx, func(status *api.Status) error {
		if !status.Mesos.Connected || !status.YARN.Connected {
			return fmt.Errorf("its contact with Mesos is %+v, and with YARN %+v", status.Mesos, status.YARN)
		}
		return nil
	})
}

// Launch is Start without the wait.
func (s *Scheduler) Launch(binary string) error {
	process, err := host.StartChild("the scheduler", exec.Command(binary, "serve", "--config", s.ConfigPath), filepath.Join(s.dir, "scheduler.log"))
	if err == nil {
		s.Process = process
	}
	return err
}

// Await returns once the scheduler's status passes the check.
func (s *Scheduler) Await(ctx context.Context, check func(*api.Status) error) error {
	return s.Process.Await(ctx, readyLimit, func(ctx context.Context) error {
		status, err := s.Client.Status(ctx, "")
		if err != nil {
			return err
		}
		return check(status)
	})
}

// HasActiveNode is a check for Await. It passes on the scheduler's own reasons.
func HasActiveNode(status *api.Status) error {
	reasons := []error{errors.New("no node is active")}
	for _, node := range status.Nodes {
		if node.State == "active" {
			return nil
		}
		reasons = append(reasons, fmt.Errorf("%s is %s: %s", node.ID, node.State, node.Reason))
	}
	return errors.Join(reasons...)
}
