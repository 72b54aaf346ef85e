// Package hadoop fetches real Hadoop with Maven, lays it out as a Hadoop home,
// and runs its ResourceManager on loopback.
package hadoop

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"myriad/internal/devcluster/host"
)

// DefaultVersion is the release that the local cluster runs unless told otherwise.
const DefaultVersion = "3.5.0"

// Versions lists the releases that Myriad is tested on.
var Versions = []string{"3.3.6", "3.4.3", DefaultVersion}

// Release is one version of Hadoop in the user's cache folder.
type Release struct {
	jdk  jdk
	jars string
	// classOption makes a JVM use the class archive, or gather classes for it.
	classOption string
}

// Resolve returns a release, which it first fetches and prepares if the cache
// lacks it. Any number of processes may call it at once, or be killed in it.
func Resolve(ctx context.Context, version string, progress io.Writer) (*Release, error) {
	if !slices.Contains(Versions, version) {
		return nil, fmt.Errorf("the local cluster has no Hadoop %q; choose one of %s", version, strings.Join(Versions, ", "))
	}
	java, err := findJDK(ctx, version)
	if err != nil {
		return nil, err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, fmt.Errorf("find a folder for Hadoop: %w", err)
	}
	if err := CheckPath(cache); err != nil {
		return nil, fmt.Errorf("%w; set XDG_CACHE_HOME to another folder", err)
	}
	dir := filepath.Join(cache, "myriad", "hadoop-"+version+"-"+digest(pom))
	release := &Release{jdk: java, jars: filepath.Join(dir, "lib")}
	if err := ensure(ctx, release.jars, progress, func(scratch string) (string, error) {
		return fetchJars(ctx, java, version, scratch, progress)
	}); err != nil {
		return nil, err
	}
	archive := filepath.Join(dir, "classes-"+digest(java.home, java.build, strings.Join(jvmOptions, " "))+".jsa")
	if err := ensure(ctx, archive, progress, func(scratch string) (string, error) {
		return release.buildArchive(ctx, scratch, progress)
	}); err != nil {
		return nil, err
	}
	release.classOption = "-XX:SharedArchiveFile=" + archive
	return release, nil
}

// ClassPath names all of the release's jars.
func (r Release) ClassPath() string { return filepath.Join(r.jars, "*") }

// ensure makes path exist. build works in an empty folder and returns what to
// rename to path, so path is complete whenever it exists. After a failure the
// folder stays, with its logs, until the next try.
func ensure(ctx context.Context, path string, progress io.Writer, build func(scratch string) (string, error)) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	lock, err := host.Lock(ctx, path+".lock", progress)
	if err != nil {
		return err
	}
	defer lock.Close()
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	scratch := path + ".partial"
	if err := errors.Join(host.KillMembers(scratch), os.RemoveAll(scratch), os.Mkdir(scratch, 0o700)); err != nil {
		return err
	}
	built, err := build(scratch)
	if err != nil {
		return err
	}
	if err := os.Rename(built, path); err != nil {
		return err
	}
	return os.RemoveAll(scratch)
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.4x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

var unsafeInPath = regexp.MustCompile(`[^A-Za-z0-9_./+@~-]`)

// CheckPath refuses a path that Hadoop would misread: it pastes its paths into
// shell commands, URIs and comma-separated lists.
func CheckPath(path string) error {
	if character := unsafeInPath.FindString(path); character != "" {
		return fmt.Errorf("the path %q holds %q, which Hadoop cannot take", path, character)
	}
	return nil
}
