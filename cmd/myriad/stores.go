package main

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"myriad/scheduler/config"
	"myriad/scheduler/store"
)

// Apache Myriad's files name a ZooKeeper that it never used, and that may be long gone.
const otherStoreWait = 2 * time.Second

// storeKind names one of the two places that a configuration has for its state.
type storeKind string

const (
	fileStore      storeKind = "file"
	zooKeeperStore storeKind = "zookeeper"
)

func storeInForce(cfg *config.Config) storeKind {
	if cfg.HA.Enabled {
		return zooKeeperStore
	}
	return fileStore
}

// withKeeper opens a store for as long as use runs. A tool gives no URL and no token.
func withKeeper(cfg *config.Config, kind storeKind, ownURL, token string, use func(store.Keeper) error) error {
	if kind == zooKeeperStore {
		return use(store.NewElection(cfg.ZooKeeperRoot(), cfg.HA.Timeout(), ownURL, token))
	}
	file, err := store.Open(cfg.StateDir)
	if err != nil {
		return err
	}
	defer file.Close()
	return use(file)
}

// otherState says where the store that is not in force holds a cluster. It returns no kind if that has none.
func otherState(ctx context.Context, cfg *config.Config) (kind storeKind, where string, err error) {
	var found bool
	switch {
	case cfg.HA.Enabled:
		kind, where = fileStore, store.FilePath(cfg.StateDir)
		found, err = store.InFile(cfg.StateDir)
	case cfg.HA.Named:
		ctx, cancel := context.WithTimeout(ctx, otherStoreWait)
		defer cancel()
		kind, where = zooKeeperStore, cfg.ZooKeeperRoot().String()
		var unseen error
		if found, unseen = store.InZooKeeper(ctx, cfg.ZooKeeperRoot(), cfg.HA.Timeout()); unseen != nil {
			slog.Warn("cannot tell whether zkServers holds a state of this framework", "error", unseen)
		}
	}
	if !found {
		return "", "", err
	}
	return kind, where, err
}

// checkOtherStore keeps a change of haEnabled from starting a second cluster.
func checkOtherStore(ctx context.Context, cfg *config.Config) error {
	kind, where, err := otherState(ctx, cfg)
	if kind == "" {
		return err
	}
	return fmt.Errorf("with haEnabled: %t the store is empty, but %s holds this framework's state; "+
		"move it with `myriad state export --config FILE --from %s | myriad state import --config FILE`, "+
		"change haEnabled back, or delete that state if its cluster is gone", cfg.HA.Enabled, where, kind)
}
