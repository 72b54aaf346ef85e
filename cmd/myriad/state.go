package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"myriad/scheduler/config"
	"myriad/scheduler/core"
	"myriad/scheduler/store"
	"myriad/webapp/api"
)

func stateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "state", Short: "Back the scheduler's state up, restore it, or move it between stores", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(exportCommand(), importCommand())
	return cmd
}

func exportCommand() *cobra.Command {
	var flags clientFlags
	var file configFlags
	var from string
	cmd := flags.bind(&cobra.Command{
		Use:   "export",
		Short: "Print the state as JSON",
		Long: `Print the state as JSON. It is asked of the running scheduler, or with --config
read from the store, which no scheduler may then be using.`,
		Example: "  myriad state export > backup.json\n" +
			"  myriad state export --config myriad.yml --from file | myriad state import --config myriad.yml",
		Args: cobra.NoArgs,
	}, func(cmd *cobra.Command, client *api.Client, _ []string) error {
		var backup any
		var err error
		if file.path == "" && from == "" {
			backup, err = client.State(cmd.Context())
		} else {
			backup, err = exportStore(cmd.Context(), file, storeKind(strings.ToLower(from)))
		}
		if err != nil {
			return err
		}
		return printJSON(cmd.OutOrStdout(), backup)
	})
	cmd.Flags().StringVar(&file.path, "config", "", "read the store that this YAML `file` names")
	cmd.Flags().StringVar(&from, "from", "", "with --config, the `STORE` to read whatever haEnabled says: file or zookeeper")
	cmd.MarkFlagsMutuallyExclusive("config", "url")
	return cmd
}

func exportStore(ctx context.Context, file configFlags, kind storeKind) (backup store.Backup, err error) {
	cfg, err := file.load()
	if err != nil {
		return backup, err
	}
	if kind = cmp.Or(kind, storeInForce(cfg)); kind != fileStore && kind != zooKeeperStore {
		return backup, fmt.Errorf("there is no store %q; write %s or %s", kind, fileStore, zooKeeperStore)
	}
	err = withState(ctx, cfg, kind, func(name string, _ store.Store, stored core.Stored) error {
		if stored.Empty() {
			return fmt.Errorf("%s holds no state; check frameworkName, stateDir, zkServers and --from", name)
		}
		backup = store.NewBackup(cfg.FrameworkName, stored)
		return nil
	})
	return backup, err
}

func importCommand() *cobra.Command {
	var file configFlags
	var replace bool
	cmd := &cobra.Command{
		Use:   "import --config FILE [BACKUP]",
		Short: "Put an exported state into the store, from a file or from standard input",
		Long: `Put an exported state into the store, from a file or from standard input.
No scheduler may be using the store.

At the next start, nodes that the backup lacks are drained, and those that have
ended since are replaced.`,
		Example: "  myriad state import --config myriad.yml backup.json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := file.load()
			if err != nil {
				return err
			}
			backup, err := readBackup(cmd.InOrStdin(), args)
			if err == nil {
				err = importBackup(cmd.Context(), cfg, backup, replace, cmd.OutOrStdout())
			}
			if err != nil {
				return printableError{err}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&file.path, "config", "", "the YAML `file` that names the store (required)")
	cmd.Flags().BoolVar(&replace, "replace", false, "overwrite the state of a framework that has registered with Mesos")
	return cmd
}

func readBackup(input io.Reader, args []string) (store.Backup, error) {
	name := "standard input"
	if len(args) == 1 && args[0] != "-" {
		file, err := os.Open(args[0])
		if err != nil {
			return store.Backup{}, err
		}
		defer file.Close()
		name, input = args[0], file
	}
	backup, err := store.ReadBackup(input)
	if err != nil {
		return backup, fmt.Errorf("the backup in %s cannot be imported: %w", name, err)
	}
	return backup, nil
}

func importBackup(ctx context.Context, cfg *config.Config, backup store.Backup, replace bool, out io.Writer) error {
	if backup.FrameworkName != cfg.FrameworkName {
		return fmt.Errorf("the backup is of the framework %.100q, not of %q; change frameworkName in one of the two", backup.FrameworkName, cfg.FrameworkName)
	}
	err := withState(ctx, cfg, storeInForce(cfg), func(name string, state store.Store, stored core.Stored) error {
		if stored.Framework.ID != "" && !replace {
			return fmt.Errorf("%s already holds the state of framework %s; pass --replace to overwrite it", name, stored.Framework.ID)
		}
		if err := state.Save(backup.Replacing(stored)); err != nil {
			return err
		}
		sayf(out, "Imported %s into %s.", counted(len(backup.Tasks), "task"), name)
		return nil
	})
	if err != nil {
		return err
	}
	// What is wrong with the store that is not in force does not matter here.
	if kind, where, _ := otherState(ctx, cfg); kind != "" {
		sayf(out, "%s holds a state too. Delete it once the scheduler runs, or a change of haEnabled would bring it back.", where)
	}
	return nil
}

// withState holds a store that no scheduler is using.
func withState(ctx context.Context, cfg *config.Config, kind storeKind, use func(name string, state store.Store, stored core.Stored) error) error {
	return withKeeper(cfg, kind, "", "", func(keeper store.Keeper) error {
		err := keeper.Hold(ctx, func(store.Line) {}, func(_ context.Context, state store.Store) error {
			stored, err := state.Load()
			if err != nil {
				return err
			}
			return use(keeper.String(), state, stored)
		})
		return errors.Join(err, ctx.Err())
	})
}
