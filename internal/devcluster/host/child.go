package host

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Child is a process that we started, with its output in a file.
type Child struct {
	name    string
	logPath string
	process *os.Process
	done    chan struct{}
	err     error // set before done closes
}

// StartChild starts cmd and appends its output to the log. The child dies with
// us, and Ctrl-C does not reach it, so that we choose the order of stopping.
func StartChild(name string, cmd *exec.Cmd, logPath string) (*Child, error) {
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("start %s: %w", name, err)
	}
	child := &Child{name: name, logPath: logPath, process: cmd.Process, done: make(chan struct{})}
	go func() {
		child.err = cmd.Wait()
		close(child.done)
	}()
	return child, nil
}

// PID returns the child's process ID.
func (c *Child) PID() int { return c.process.Pid }

// LogPath returns the file that holds the child's output.
func (c *Child) LogPath() string { return c.logPath }

// Done is closed once the child has ended.
func (c *Child) Done() <-chan struct{} { return c.done }

// Wait returns nil if the child ends with status 0. If ctx ends first, the
// child is killed.
func (c *Child) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		c.Kill()
		return c.failure("was stopped", context.Cause(ctx))
	case <-c.done:
	}
	if c.err != nil {
		return c.failure("failed", c.err)
	}
	return nil
}

// Await polls until check passes, and fails as soon as the child ends.
func (c *Child) Await(ctx context.Context, limit time.Duration, check func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var obstacle error
	_ = Poll(limited, func() bool { // what ended the wait is worked out below
		if err := check(limited); err == nil || obstacle == nil || limited.Err() == nil {
			obstacle = err
		}
		return obstacle == nil || c.Ended()
	})
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case c.Ended() && c.err != nil:
		return c.failure("failed", c.err)
	case obstacle == nil:
		return nil
	case c.Ended():
		return c.failure("ended before it was ready", obstacle)
	}
	return c.failure(fmt.Sprintf("was not ready after %v", limit), obstacle)
}

// Stop sends a signal, and kills the child if it outlasts the grace period. It
// returns nil if the child ended with status 0.
func (c *Child) Stop(signal os.Signal, grace time.Duration) error {
	_ = c.process.Signal(signal) // fails only if the child has ended
	ctx, cancel := context.WithTimeoutCause(context.Background(), grace, fmt.Errorf("it outlasted the signal by %v", grace))
	defer cancel()
	return c.Wait(ctx)
}

// Kill ends the child at once, and returns when it is gone.
func (c *Child) Kill() {
	_ = c.process.Kill() // fails only if the child has ended
	<-c.done
}

// Pause freezes the child, and returns once it has stopped.
func (c *Child) Pause() error {
	if err := c.process.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	return unix.Waitid(unix.P_PID, c.PID(), new(unix.Siginfo), unix.WSTOPPED, nil)
}

// Resume ends a Pause.
func (c *Child) Resume() error { return c.process.Signal(syscall.SIGCONT) }

// Ended reports whether Done is closed.
func (c *Child) Ended() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

func (c *Child) failure(what string, cause error) error {
	return fmt.Errorf("%s %s: %w\n%s", c.name, what, cause, Tail(c.logPath, 15))
}

// Tail returns the last lines of a log, indented under its name.
func Tail(path string, count int) string {
	text, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return path + " ends with:\n  " + strings.Join(lines[max(0, len(lines)-count):], "\n  ")
}
