// Package yarn is what Myriad asks of YARN and learns from it, as plain values.
package yarn

import "fmt"

// Size is an amount of YARN's two resources.
type Size struct {
	MemMB  int64 `json:"memMB"`
	VCores int64 `json:"vcores"`
}

// Floor is the smallest size that a node is given. No container fits in it, and
// a smaller node is shut down when the ResourceManager restarts.
var Floor = Size{MemMB: 1, VCores: 1}

// Plus returns the sum.
func (s Size) Plus(other Size) Size { return Size{s.MemMB + other.MemMB, s.VCores + other.VCores} }

// Minus returns the difference, which may be negative.
func (s Size) Minus(other Size) Size { return Size{s.MemMB - other.MemMB, s.VCores - other.VCores} }

// AtLeast returns the larger value of each resource.
func (s Size) AtLeast(other Size) Size {
	return Size{max(s.MemMB, other.MemMB), max(s.VCores, other.VCores)}
}

// AtMost returns the smaller value of each resource.
func (s Size) AtMost(other Size) Size {
	return Size{min(s.MemMB, other.MemMB), min(s.VCores, other.VCores)}
}

// Beyond returns what s has more of than other.
func (s Size) Beyond(other Size) Size { return s.Minus(other).AtLeast(Size{}) }

// Times returns the sum of n such sizes.
func (s Size) Times(n int) Size { return Size{s.MemMB * int64(n), s.VCores * int64(n)} }

// Fits returns how many containers of the given size fit in s.
func (s Size) Fits(container Size) int {
	container = container.AtLeast(Floor)
	return int(max(min(s.MemMB/container.MemMB, s.VCores/container.VCores), 0))
}

// Holds reports whether other fits in s.
func (s Size) Holds(other Size) bool { return s.MemMB >= other.MemMB && s.VCores >= other.VCores }

func (s Size) String() string { return fmt.Sprintf("%d MB and %d vcores", s.MemMB, s.VCores) }

// Node is a NodeManager as the ResourceManager lists it.
type Node struct {
	ID string
	// State is YARN's word, such as RUNNING or UNHEALTHY; empty if it is not listed.
	State, HealthReport string
	// Measured is false for a reading that has no figures, such as one taken in
	// the middle of a resize. Its zeros mean nothing.
	Measured bool
	// Size is what the scheduler has in force, which may lag behind a resize.
	// For an unhealthy node, it is what the scheduler will have once that recovers.
	Size, Used Size
	Containers int
}

// Running reports whether YARN may place containers on the node.
func (n Node) Running() bool { return n.State == "RUNNING" }

// Unhealthy reports whether the node is in touch with YARN, but unfit for containers.
func (n Node) Unhealthy() bool { return n.State == "UNHEALTHY" }

// Registered reports whether the node has a size that YARN goes by, now or once it is healthy.
func (n Node) Registered() bool { return n.Running() || n.Unhealthy() }

// App is an application that runs, or waits for its master.
type App struct {
	ID, User string
	// Queue is a full path where the survey has queues.
	Queue string
	// MasterNode is empty until the master has been placed.
	MasterNode string
	Allocated  Size
	Containers int
	Asks       []Ask
	// Inactive means that YARN says a limit holds its master back. The
	// FairScheduler goes on saying so after the limit has lifted.
	Inactive bool
}

// Ask is a number of pending containers of one size.
type Ask struct {
	Size  Size
	Count int
}

// Queue is a queue's share of the cluster's memory.
type Queue struct {
	// Parent is empty for the root.
	Parent          string
	LimitMB, UsedMB int64
	// ClusterMB is the total of which the limit may be a share.
	ClusterMB int64
}

// Pulse is a few of the cluster's counters. They are cheap to read, and change with its work.
type Pulse struct {
	AppsSubmitted, AppsPending, AppsRunning int64
	ContainersAllocated, ContainersPending  int64
	AllocatedMB, PendingMB, TotalMB         int64
}
