package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"myriad/internal/mesos/master"
	"myriad/internal/textfile"
	"myriad/internal/yarn/rest"
	"myriad/profiles"
	"myriad/scheduler"
	"myriad/scheduler/config"
	"myriad/scheduler/store"
	"myriad/webapp"
)

const (
	executorName     = "myriad-executor"
	readTimeout      = 30 * time.Second
	idleTimeout      = 2 * time.Minute
	lastRepliesLimit = 5 * time.Second
)

func serveCommand() *cobra.Command {
	var flags configFlags
	cmd := &cobra.Command{
		Use:   "serve --config FILE",
		Short: "Run the scheduler, with its API and dashboard",
		Long: `Run the scheduler, with its API and dashboard. Agents fetch myriad-executor from
it, which has to lie beside this program.

SIGINT or SIGTERM ends the scheduler and leaves the cluster running. With haEnabled,
it stands by while another scheduler leads.`,
		Example: "  myriad serve --config myriad.yml --resource-manager rm.example:8088",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := flags.load()
			if err != nil {
				return err
			}
			if err := cfg.FindResourceManagers(); err != nil {
				return err
			}
			for _, note := range cfg.Notes {
				slog.Warn(note.String())
			}
			return serve(cmd.Context(), cfg)
		},
	}
	flags.register(cmd)
	return cmd
}

func serve(ctx context.Context, cfg *config.Config) error {
	masters, err := master.ParseMasters(cfg.MesosMaster, cfg.HA.Timeout())
	if err != nil {
		return fmt.Errorf("mesosMaster: %w", err)
	}
	var secret string
	if cfg.MesosPrincipal != "" && cfg.MesosSecretFile != "" {
		if secret, err = textfile.Secret(cfg.MesosSecretFile); err != nil {
			return fmt.Errorf("mesosAuthenticationSecretFilename: %w", err)
		}
	}
	self, err := user.Current()
	if err != nil {
		return fmt.Errorf("find the scheduler's own user: %w", err)
	}
	token, err := webapp.LoadOrCreateToken(cfg.TokenFile)
	if err != nil {
		return err
	}
	executor, err := loadExecutor(token)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(cfg.APIHost, strconv.Itoa(cfg.APIPort)))
	if err != nil {
		return fmt.Errorf("%w; check restApiHost and restApiPort", err)
	}
	defer listener.Close()
	ownURL, err := advertiseURL(cfg, masters.Hosts(), listener.Addr().(*net.TCPAddr).Port)
	if err != nil {
		return err
	}

	mesos := master.NewClient(masters, master.Framework{
		Name: cfg.FrameworkName, Role: cfg.FrameworkRole, User: self.Username, Principal: cfg.MesosPrincipal,
		WebURL: ownURL, FailoverTimeout: cfg.FailoverTimeout, GPUs: slices.ContainsFunc(cfg.Profiles, profiles.Profile.HasGPUs),
		Revocable: slices.ContainsFunc(cfg.Profiles, func(p profiles.Profile) bool { return p.Revocable }),
	}, secret)
	rm := rest.NewResourceManager(cfg.ResourceManagers, self.Username)
	defer rm.Close()
	sharedToken := token
	if !cfg.RequireToken {
		sharedToken = ""
	}
	return withKeeper(cfg, storeInForce(cfg), ownURL, sharedToken, func(keeper store.Keeper) error {
		s := scheduler.New(scheduler.Settings(cfg, ownURL+executor.Path), scheduler.Parts{
			Keeper: keeper, Mesos: mesos, YARN: rm, AdmitEmpty: func(ctx context.Context) error { return checkOtherStore(ctx, cfg) },
		})
		slog.Info("serving", "listen", listener.Addr().String(), "url", ownURL, "state", keeper.String())
		return serveWhile(ctx, s.Run, listener, webapp.Handler(s, cfg, token, executor))
	})
}

// serveWhile answers requests until run returns, and lets the last replies out.
func serveWhile(ctx context.Context, run func(context.Context) error, listener net.Listener, handler http.Handler) error {
	group, ctx := errgroup.WithContext(ctx)
	requests, endLongPolls := context.WithCancel(ctx)
	server := &http.Server{
		Handler: handler, ReadTimeout: readTimeout, IdleTimeout: idleTimeout,
		BaseContext: func(net.Listener) context.Context { return requests },
	}
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		err := run(ctx)
		endLongPolls()
		grace, cancel := context.WithTimeout(context.Background(), lastRepliesLimit)
		defer cancel()
		_ = server.Shutdown(grace) // what is still open after that ends with the process
		return err
	})
	return group.Wait()
}

func loadExecutor(token string) (webapp.Artifact, error) {
	self, err := os.Executable()
	if err != nil {
		return webapp.Artifact{}, err
	}
	content, err := os.ReadFile(filepath.Join(filepath.Dir(self), executorName))
	if err != nil {
		return webapp.Artifact{}, fmt.Errorf("%w; put %s beside this program", err, executorName)
	}
	return webapp.NewArtifact(executorName, content, token), nil
}
