// Command myriad runs and controls a YARN cluster that lives on Mesos.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // a schedule must mean the same on a host that has no zone files

	"github.com/spf13/cobra"
)

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "myriad:", err)
		return 1
	}
	return 0
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "myriad",
		Short:         "Grow and shrink a Hadoop YARN cluster on Mesos",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(serveCommand(), checkCommand(), doctorCommand(), tokenCommand(), stateCommand(), devCommand(),
		statusCommand(), whyCommand(), eventsCommand(), flexUpCommand(), flexDownCommand(), drainCommand())
	return root
}
