package realmesos

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"myriad/internal/devcluster/host"
	"myriad/internal/devcluster/standin/proctree"
)

const loopback = "127.0.0.1"

// daemon is a mesos-master or mesos-agent.
type daemon struct {
	program, log string
	port         int
	env, flags   []string
	// supervised means that it is started again when it gives up, as a master does that loses ZooKeeper.
	supervised bool

	mu sync.Mutex
	// cmd is the latest run, and exited is closed at its end.
	cmd    *exec.Cmd
	exited chan struct{}
}

// start passes on next to nothing of this process's environment, where a
// MESOS_ or LIBPROCESS_ variable would be a flag, and could name another address.
func (d *daemon) start() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.run()
}

func (d *daemon) run() error {
	if err := os.MkdirAll(filepath.Dir(d.log), 0o750); err != nil {
		return err
	}
	output, err := os.OpenFile(d.log, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer output.Close()
	cmd := exec.Command(d.program, slices.Concat(d.flags, []string{"--ip=" + loopback, fmt.Sprint("--port=", d.port)})...)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")}, d.env...)
	cmd.Stdout, cmd.Stderr = output, output
	// In its own session it misses the terminal's Ctrl-C, so that Close still finds its family whole.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	d.cmd, d.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // check reports it
		close(exited)
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.supervised {
			_ = d.run() // likewise
		}
	}()
	return nil
}

func (d *daemon) supervise() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.supervised = true
}

// check returns an error, with the end of the log, if the daemon has ended for good.
func (d *daemon) check() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.ended() || d.supervised {
		return nil
	}
	return fmt.Errorf("%s ended with %v; %s", filepath.Base(d.program), d.cmd.ProcessState, host.Tail(d.log, 10))
}

func (d *daemon) ended() bool {
	select {
	case <-d.exited:
		return true
	default:
		return false
	}
}

// kill ends the daemon and its descendants, which for an agent are its containers.
func (d *daemon) kill() error { return d.end(proctree.Kill) }

// crash ends the daemon alone.
func (d *daemon) crash() error {
	return d.end(func(pid int) error { return syscall.Kill(pid, syscall.SIGKILL) })
}

func (d *daemon) end(kill func(pid int) error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	// The ID of one that has ended may be another process's by now.
	if d.supervised = false; d.ended() {
		return nil
	}
	if err := kill(d.cmd.Process.Pid); err != nil {
		return err
	}
	<-d.exited
	return nil
}
