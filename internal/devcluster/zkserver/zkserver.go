// Package zkserver runs a real ZooKeeper server on loopback.
package zkserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"myriad/internal/devcluster/hadoop"
	"myriad/internal/devcluster/host"
	"myriad/internal/zookeeper"
)

const (
	// Tick is the server's unit of time. It grants timeouts of two ticks and more, and ends sessions only on a tick.
	Tick = 500 * time.Millisecond

	debianJar  = "/usr/share/java/zookeeper.jar"
	debianLog  = "/usr/share/java/slf4j-simple.jar"
	startLimit = 2 * time.Minute
)

// Server is one server and its data.
type Server struct {
	// Address is host:port.
	Address string
	// Process is the one that was started last.
	Process *host.Child

	dir, classPath string
	ports          *host.Ports
}

// ClassPath returns Debian's ZooKeeper if that is installed, and else BundledClassPath.
func ClassPath(ctx context.Context, progress io.Writer) (string, error) {
	if _, err := os.Stat(debianJar); err == nil {
		return debianJar + ":" + debianLog, nil
	}
	return BundledClassPath(ctx, progress)
}

// BundledClassPath returns the ZooKeeper that Maven fetches among Hadoop's jars.
func BundledClassPath(ctx context.Context, progress io.Writer) (string, error) {
	release, err := hadoop.Resolve(ctx, hadoop.DefaultVersion, progress)
	if err != nil {
		return "", err
	}
	return release.ClassPath(), nil
}

// Start returns once a server with its files in dir opens sessions.
func Start(ctx context.Context, classPath, dir string) (*Server, error) {
	ports, err := host.ClaimPorts()
	if err != nil {
		return nil, err
	}
	s := &Server{Address: host.Loopback(ports.First), dir: dir, classPath: classPath, ports: ports}
	// By default it listens on every interface, and has a web server there too.
	settings := fmt.Sprintf("tickTime=%d\nmaxSessionTimeout=60000\ndataDir=data\nclientPortAddress=127.0.0.1\nclientPort=%d\n"+
		"admin.enableServer=false\nmaxClientCnxns=0\npreAllocSize=1024\n", Tick.Milliseconds(), ports.First)
	err = errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "zoo.cfg"), []byte(settings), 0o600))
	if err == nil {
		err = s.Resume(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Resume starts a server that was killed again, on the same data and port.
func (s *Server) Resume(ctx context.Context) error {
	cmd, err := hadoop.Java(ctx, "-Xmx512m", "-cp", s.classPath, "org.apache.zookeeper.server.ZooKeeperServerMain", "./zoo.cfg")
	if err != nil {
		return err
	}
	cmd.Dir = s.dir
	process, err := host.StartChild("ZooKeeper", cmd, filepath.Join(s.dir, "zookeeper.log"))
	if err != nil {
		return err
	}
	s.Process = process
	return process.Await(ctx, startLimit, func(ctx context.Context) error {
		session, err := zookeeper.Dial(ctx, zookeeper.Parse(s.Address), 20*Tick)
		if err == nil {
			session.Close()
		}
		return err
	})
}

// Close kills the server.
func (s *Server) Close() error {
	if s.Process != nil {
		s.Process.Kill()
	}
	return s.ports.Close()
}
