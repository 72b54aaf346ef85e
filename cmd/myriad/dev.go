package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"text/template"
	"time"

	"github.com/spf13/cobra"

	"myriad/internal/devcluster"
	"myriad/internal/devcluster/hadoop"
	"myriad/internal/devcluster/host"
)

const devStandbys = 2

func devCommand() *cobra.Command {
	var options devcluster.Options
	var noScheduler bool
	cmd := &cobra.Command{
		Use:   "dev",
		Short: "Run a whole cluster on this machine",
		Long: "Run Mesos or a stand-in for it, a real ResourceManager, the scheduler and one NodeManager,\n" +
			"until SIGINT or SIGTERM. The first run fetches Hadoop, and needs Maven; all need Java 25 or later.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), hangups()...)
			defer stop()
			// With this a write to a closed pipe is an error, and not our sudden end.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			options.Progress = cmd.ErrOrStderr()
			return inDevFolder(options.Dir, func(dir string) error {
				options.Dir = dir
				return runDevCluster(ctx, options, !noScheduler, cmd.OutOrStdout())
			})
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&options.Agents, "agents", 3, "number of Mesos agents, each of 8 cpus and 8192 MB")
	flags.StringVar(&options.Dir, "dir", "", "keep cluster.json, logs and sandboxes in `DIR` (default: a temporary folder)")
	flags.StringVar(&options.MesosBin, "mesos-bin", "", "run the mesos-master and mesos-agent in `DIR`, and not the stand-in")
	flags.StringVar(&options.HadoopVersion, "hadoop", hadoop.DefaultVersion, "Hadoop `VERSION`: "+strings.Join(hadoop.Versions, ", "))
	flags.BoolVar(&options.HA, "ha", false, "add ZooKeeper, two more masters and two standby schedulers")
	flags.BoolVar(&noScheduler, "no-scheduler", false, "write the scheduler's configuration, and leave starting it to you")
	return cmd
}

// hangups returns the other signals that would end us and leave NodeManagers
// behind. Under nohup SIGHUP is ignored, and stays so.
func hangups() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{syscall.SIGQUIT}
	}
	return []os.Signal{syscall.SIGQUIT, syscall.SIGHUP}
}

// inDevFolder supplies a temporary folder if dir is empty. After a failure the
// folder stays if it holds logs.
func inDevFolder(dir string, run func(dir string) error) error {
	if dir != "" {
		return run(dir)
	}
	dir, err := os.MkdirTemp("", "myriad-dev-")
	if err != nil {
		return err
	}
	err = run(dir)
	if err != nil && len(devcluster.Logs(dir)) > 0 {
		return fmt.Errorf("%w\nThe cluster's logs are in %s", err, dir)
	}
	return errors.Join(err, os.RemoveAll(dir))
}

// runDevCluster returns nil if ctx ended it, and no process is left.
func runDevCluster(ctx context.Context, options devcluster.Options, withScheduler bool, out io.Writer) error {
	unlessStopped := func(err error) error {
		if ctx.Err() == nil {
			return err
		}
		return nil
	}
	started := time.Now()
	cluster, err := devcluster.Start(ctx, options)
	if err != nil {
		return unlessStopped(err)
	}
	dev := devSession{Cluster: cluster, StandIn: options.MesosBin == ""}
	if err = dev.prepare(ctx, withScheduler); err == nil {
		dev.Took = time.Since(started).Round(100 * time.Millisecond)
		err = devGuide.Execute(out, dev)
	}
	if err == nil {
		err = dev.watch(ctx, out)
	}
	return errors.Join(unlessStopped(err), cluster.Close())
}

// devSession is a local cluster, and all that its user is told of it.
type devSession struct {
	*devcluster.Cluster
	Scheduler *devcluster.Scheduler
	Standbys  []*devcluster.Scheduler
	StandIn   bool
	Binary    string
	InfoPath  string
	Took      time.Duration
}

func (d *devSession) prepare(ctx context.Context, withScheduler bool) (err error) {
	if d.Binary, err = os.Executable(); err != nil {
		return err
	}
	if d.Scheduler, err = d.NewScheduler("myriad-dev"); err != nil {
		return err
	}
	if withScheduler {
		if err := d.Scheduler.Start(ctx, d.Binary); err != nil {
			return err
		}
		if err := d.Scheduler.Await(ctx, devcluster.HasActiveNode); err != nil {
			return err
		}
	}
	for d.ZooKeeper != nil && len(d.Standbys) < devStandbys {
		standby, err := d.NewStandby(d.Scheduler)
		if err == nil && withScheduler {
			err = standby.Start(ctx, d.Binary)
		}
		if err != nil {
			return err
		}
		d.Standbys = append(d.Standbys, standby)
	}
	d.InfoPath, err = d.Publish(d.Scheduler)
	return err
}

// watch returns when ctx or the ResourceManager ends. The cluster outlives its
// scheduler, as a real one does.
func (d *devSession) watch(ctx context.Context, out io.Writer) error {
	resourceManager := d.Hadoop.ResourceManager()
	var schedulerDone <-chan struct{}
	if d.Scheduler.Process != nil {
		schedulerDone = d.Scheduler.Process.Done()
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-resourceManager.Done():
			return fmt.Errorf("the ResourceManager ended; %s", host.Tail(resourceManager.LogPath(), 15))
		case <-schedulerDone:
			schedulerDone = nil
			fmt.Fprintf(out, "\nThe scheduler ended; %s\nMesos and YARN run on. To start it again:\n\n  %s serve --config %s\n",
				host.Tail(d.Scheduler.Process.LogPath(), 5), d.Myriad(), d.Scheduler.ConfigPath)
		}
	}
}

// Myriad returns the binary's path as one word of a shell command.
func (d devSession) Myriad() string {
	if hadoop.CheckPath(d.Binary) == nil {
		return d.Binary
	}
	return "'" + strings.ReplaceAll(d.Binary, "'", `'\''`) + "'"
}

// The job names its HADOOP_CONF_DIR, lest the user's own send it to a real cluster.
var devGuide = template.Must(template.New("guide").Parse(`
The local cluster is ready after {{.Took}}, {{if .Scheduler.Process}}with one NodeManager active{{else}}with no scheduler{{end}}.

  Dashboard        {{.Scheduler.URL}}/#token={{.Scheduler.Token}}
  ResourceManager  {{.Hadoop.ActiveURL}}
  Mesos            {{.Masters.URL}}{{if .StandIn}} (a stand-in; --mesos-bin runs real Mesos){{end}}
  For scripts      {{.InfoPath}}
{{- range .Standbys}}
  Standby          {{if .Process}}{{.URL}}{{else}}{{.ConfigPath}}{{end}}
{{- end}}
{{if not .Scheduler.Process}}
Start the scheduler:

  {{.Myriad}} serve --config {{.Scheduler.ConfigPath}}
{{end}}
In another terminal, add a NodeManager and run a job:

  export MYRIAD_URL={{.Scheduler.URL}} MYRIAD_TOKEN={{.Scheduler.Token}}
  {{if gt (len .Agents) 1}}{{.Myriad}} flexup medium{{else}}{{.Myriad}} flexdown small && {{.Myriad}} flexup medium{{end}}
  HADOOP_CONF_DIR={{.Hadoop.ConfDir}} {{.Hadoop.Home}}/bin/yarn jar {{.Hadoop.ExamplesJar}} pi 4 1000
  {{.Myriad}} flexdown medium

Ctrl-C ends all of it.
`))
