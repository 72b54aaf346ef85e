package executor

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	sweepTimeout = 30 * time.Second
	sweepPause   = 5 * time.Millisecond
)

// process is a running NodeManager. YARN starts each container in a session of
// its own, so no signal to a process group reaches them. Instead the executor
// adopts orphans, and so remains an ancestor of everything that was started.
type process struct {
	nodeManager *os.Process
	// ended receives how the NodeManager ended, once no descendant is left.
	ended chan syscall.WaitStatus
}

func startProcess(c command, sandbox string) (*process, error) {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return nil, fmt.Errorf("adopt orphans: %w", err)
	}
	releaseGuard, err := startGuard(sandbox)
	if err != nil {
		return nil, fmt.Errorf("start the guard: %w", err)
	}
	nodeManager := &exec.Cmd{Path: c.argv[0], Args: c.argv, Env: c.env, Dir: sandbox, Stdout: os.Stdout, Stderr: os.Stderr}
	if err := nodeManager.Start(); err != nil {
		releaseGuard()
		return nil, fmt.Errorf("start the NodeManager: %w; check YARN_HOME in yarnEnvironment", err)
	}
	p := &process{nodeManager: nodeManager.Process, ended: make(chan syscall.WaitStatus, 1)}
	go func() {
		status := reapUntil(p.nodeManager.Pid)
		sweep(descendants)
		clearDisk(sandbox)
		releaseGuard()
		p.ended <- status
	}()
	return p, nil
}

func (p *process) signal(signal os.Signal) {
	if err := p.nodeManager.Signal(signal); err != nil && !errors.Is(err, os.ErrProcessDone) {
		slog.Error("cannot signal the NodeManager", "signal", signal, "error", err)
	}
}

// reapUntil collects adopted orphans until the given child ends.
func reapUntil(pid int) syscall.WaitStatus {
	for {
		var status syscall.WaitStatus
		if ended, err := syscall.Wait4(-1, &status, 0, nil); ended == pid || errors.Is(err, syscall.ECHILD) {
			return status
		}
	}
}

// startGuard starts a process that sweeps the sandbox if the executor is killed.
// The posix launcher of Mesos would miss containers whose parents have died. The
// guard waits in a shell, which costs a tenth of the memory of a Go process.
func startGuard(sandbox string) (release func(), err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	guard := exec.Command("/bin/sh", "-c", `read -r _; exec "$0" `+SweepArgument+` "$1"`, self, sandbox)
	guard.Env, guard.Stderr = []string{}, os.Stderr
	guard.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := guard.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, err
	}
	return func() {
		// Either may find it gone already: it is one of the descendants.
		_ = guard.Process.Kill()
		_ = lifeline.Close()
	}, nil
}

// SweepArgument asks for Sweep when it is the executor's first argument.
const SweepArgument = "sweep"

// Sweep kills the NodeManager that ran in the sandbox, and its containers, and clears its disk.
func Sweep(sandbox string) {
	marks := [][]byte{
		[]byte("\x00" + markVariable + "=" + sandbox + "\x00"),
		[]byte("\x00LOCAL_DIRS=" + sandbox + "/"), // YARN gives this to every container
	}
	defer clearDisk(sandbox)
	sweep(func() []int {
		table := processTable()
		var marked []int
		for pid := range table {
			environ, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid)) // fails for what is gone or not ours
			environ = append([]byte{0}, environ...)
			if slices.ContainsFunc(marks, func(mark []byte) bool { return bytes.Contains(environ, mark) }) {
				marked = append(marked, pid)
			}
		}
		return withDescendants(table, marked...)
	})
}

// sweep kills what find returns until it returns nothing, as processes may fork meanwhile.
func sweep(find func() []int) {
	deadline := time.Now().Add(sweepTimeout)
	for left := find(); len(left) > 0; left = find() {
		killed := 0
		for _, pid := range left {
			if !errors.Is(syscall.Kill(pid, syscall.SIGKILL), syscall.EPERM) {
				killed++
			}
		}
		if killed == 0 || time.Now().After(deadline) {
			slog.Error("processes of the node cannot be killed, and are left to Mesos", "pids", left)
			return
		}
		time.Sleep(sweepPause)
	}
}

func descendants() []int { return withDescendants(processTable(), os.Getpid())[1:] }

// withDescendants returns the roots, then all that descend from them.
func withDescendants(parents map[int]int, roots ...int) []int {
	children := map[int][]int{}
	for pid, parent := range parents {
		children[parent] = append(children[parent], pid)
	}
	for i := 0; i < len(roots); i++ {
		roots = append(roots, children[roots[i]]...)
		delete(children, roots[i])
	}
	return roots
}

// processTable maps each live process to its parent.
func processTable() map[int]int {
	parents := map[int]int{}
	entries, _ := os.ReadDir("/proc") // an error leaves the entries read so far
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat") // empty if it has just gone
		// The state and the parent follow the name, which may hold anything.
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) > 1 && fields[0] != "Z" {
			parents[pid], _ = strconv.Atoi(fields[1])
		}
	}
	return parents
}

func describeExit(status syscall.WaitStatus) string {
	if status.Signaled() {
		return fmt.Sprintf("the NodeManager was ended by signal %d (%s)", int(status.Signal()), status.Signal())
	}
	return fmt.Sprintf("the NodeManager exited with status %d", status.ExitStatus())
}
