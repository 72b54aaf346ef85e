package devcluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"myriad/internal/devcluster/hadoop"
	"myriad/internal/devcluster/host"
)

// What a cluster keeps in its folder.
const (
	lockFile         = ".myriad-dev.lock"
	infoFile         = "cluster.json"
	mesosFolder      = "mesos"
	zooKeeperFolder  = "zookeeper"
	schedulersFolder = "schedulers"
)

var ownEntries = []string{infoFile, mesosFolder, zooKeeperFolder, schedulersFolder, hadoop.HomeFolder}

// claimFolder takes dir for this cluster alone, and clears away an earlier one.
// It deletes nothing in a folder that no cluster has used.
func (c *Cluster) claimFolder(dir string) error {
	dir, err := makeFolder(dir)
	if err != nil {
		return err
	}
	if !exists(filepath.Join(dir, lockFile)) {
		for _, name := range ownEntries {
			if exists(filepath.Join(dir, name)) {
				return fmt.Errorf("%s holds %q, which the local cluster would overwrite; choose another folder", dir, name)
			}
		}
	}
	lock, err := host.TryLock(filepath.Join(dir, lockFile))
	if errors.Is(err, host.ErrLocked) {
		return fmt.Errorf("a local cluster already runs in %s; stop it, or choose another folder", dir)
	} else if err != nil {
		return err
	}
	c.Dir = dir
	c.undo = append(c.undo, lock.Close, c.killMembers)
	errs := []error{c.killMembers()}
	for _, name := range ownEntries {
		errs = append(errs, os.RemoveAll(filepath.Join(dir, name)))
	}
	return errors.Join(errs...)
}

// makeFolder returns the one name that dir has without links, by which its
// processes are known.
func makeFolder(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("make the cluster's folder: %w", err)
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return "", err
	}
	if err := hadoop.CheckPath(dir); err != nil {
		return "", fmt.Errorf("%w; choose another folder", err)
	}
	return dir, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// Info is the content of cluster.json: what a script needs to use the cluster.
type Info struct {
	API             string `json:"api"`
	Mesos           string `json:"mesos"`
	ResourceManager string `json:"resourceManager"`
	Token           string `json:"token"`
	HadoopHome      string `json:"hadoopHome"`
	ExamplesJar     string `json:"examplesJar"`
	Config          string `json:"config"`
}

// Publish writes cluster.json, which is whole whenever it exists, and which
// Close removes before anything stops. It returns the file's path.
func (c *Cluster) Publish(s *Scheduler) (string, error) {
	text, err := json.MarshalIndent(Info{
		API: s.URL, Mesos: c.Masters.URL(), ResourceManager: c.Hadoop.ActiveURL(), Token: s.Token,
		HadoopHome: c.Hadoop.Home, ExamplesJar: c.Hadoop.ExamplesJar(), Config: s.ConfigPath,
	}, "", "  ")
	if err != nil {
		return "", err
	}
	draft, path := filepath.Join(s.dir, infoFile), filepath.Join(c.Dir, infoFile)
	if err := os.WriteFile(draft, append(text, '\n'), 0o600); err != nil {
		return "", err
	}
	c.undo = append(c.undo, func() error { return os.RemoveAll(path) })
	return path, os.Rename(draft, path)
}

// Logs returns the log files in a cluster's folder: the daemons', the
// sandboxes' and the containers'.
func Logs(dir string) []string {
	var logs []string
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error { // files come and go meanwhile
		if err == nil && (entry.Name() == "recovery" || entry.Name() == "replicated_log") { // its .log files are a database's
			return fs.SkipDir
		}
		if err == nil && entry.Type().IsRegular() &&
			(filepath.Ext(path) == ".log" || entry.Name() == "stderr" || entry.Name() == "syslog") {
			logs = append(logs, path)
		}
		return nil
	})
	return logs
}
