// Command bench measures the built binaries in the local cluster, and placement by itself.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"myriad/internal/testbed"
)

// results maps the name of each figure to its value.
type results map[string]any

var benchmarks = map[string]struct {
	tries int
	run   func(t testbed.T, tries int) results
}{
	"flex":     {20, flex},
	"api":      {5, restAPI},
	"elastic":  {10, elastic},
	"failover": {100, failover},
	"share":    {1, share},
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	var figures results
	var err error
	switch {
	case len(args) > 0 && args[0] == "placement":
		figures, err = placementBenchmark(args[1:])
	case len(args) > 0 && benchmarks[args[0]].run != nil:
		figures, err = inCluster(args)
	default:
		err = errors.New("usage: scripts/bench " + strings.Join(slices.Sorted(maps.Keys(benchmarks)), "|") + " [-tries N], or placement WORKLOAD.json")
	}
	if err != nil {
		return err
	}
	figures["benchmark"], figures["cores"] = args[0], runtime.NumCPU()
	return json.NewEncoder(os.Stdout).Encode(figures)
}

func inCluster(args []string) (results, error) {
	benchmark := benchmarks[args[0]]
	flags := flag.NewFlagSet(args[0], flag.ExitOnError)
	tries := flags.Int("tries", benchmark.tries, "how often to measure")
	if err := flags.Parse(args[1:]); err != nil || *tries < 1 {
		return nil, errors.New("-tries must be 1 or more")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var figures results
	if err := testbed.Run(ctx, os.Stderr, func(t testbed.T) { figures = benchmark.run(t, *tries) }); err != nil {
		return nil, err
	}
	figures["tries"], figures["hadoop"], figures["mesos"] = *tries, testbed.HadoopVersion(), "stand-in"
	if testbed.MesosBin() != "" {
		figures["mesos"] = "real"
	}
	return figures, nil
}
