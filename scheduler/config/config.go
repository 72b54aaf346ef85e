// Package config turns Myriad's YAML file into a checked value.
package config

import (
	"time"

	"myriad/internal/resources"
	"myriad/profiles"
	"myriad/scheduler/autoscale"
	"myriad/scheduler/placement"
)

// Config holds the settings in force, with defaults filled in.
type Config struct {
	// MesosMaster is host:port, several of those with commas between, or a zk:// URL.
	MesosMaster     string
	FrameworkName   string
	FrameworkRole   string
	FrameworkUser   string // empty: the scheduler's own user
	FailoverTimeout time.Duration
	MesosPrincipal  string
	MesosSecretFile string

	// ResourceManagers holds the base URL of each ResourceManager's web port.
	ResourceManagers []string

	APIHost      string // empty: every interface
	APIPort      int
	AdvertiseURL string // empty: this host's address towards the Mesos master
	RequireToken bool
	TokenFile    string
	StateDir     string
	HA           HA

	Profiles      []profiles.Profile // in the file's order
	NMInstances   map[string]int
	Rebalancer    bool
	Overhead      profiles.Overhead
	JVMOpts       string
	LaunchTimeout time.Duration
	Healing       Healing
	Environment   map[string]string
	// Ports is by Hadoop property, as the file spells it.
	Ports map[string]placement.Port

	// MaxCPUs is the ceiling of an elastic profile that has no maxCpu.
	MaxCPUs         resources.Scalar
	Elastic         Elastic
	Autoscale       []autoscale.Policy // in the file's order
	MaintenanceLead time.Duration

	// Inert holds what the file may say but nothing acts on.
	Inert Inert

	// Notes are what the operator should know about the file, in its order.
	Notes []Remark
}

// Elastic holds the settings of leases.
type Elastic struct {
	Linger, Term time.Duration
	// MaxVCores and MaxMemMB cap the sum of all nodes' profiles and leases.
	MaxVCores, MaxMemMB int64
	Anchors             bool
}

// Inert holds the keys of Apache Myriad that are checked and have no effect.
type Inert struct {
	NativeLibrary string
	ExecutorPath  string
	SuperUser     string

	NMCgroups     bool
	CgroupEnabled bool
	CgroupPath    string

	NodeManagerURI   string
	ConfigURI        string
	JVMURI           string
	ServedConfigPath string
	ServedBinaryPath string

	Container Container
	Services  []Service
}

// Container is the containerInfo section. Its Type is empty if there is none.
type Container struct {
	Type       string
	Image      string
	Network    string
	ForcePull  bool
	Privileged bool
	Parameters []DockerParameter
	Volumes    []Volume
}

// DockerParameter is an option of docker run.
type DockerParameter struct{ Key, Value string }

// Volume is a folder that a container mounts.
type Volume struct{ HostPath, ContainerPath, Mode string }

// Service is a command that runs beside the NodeManagers.
type Service struct {
	Name         string
	Command      string
	Resources    resources.Amount
	Ports        map[string]int
	MaxInstances int
	OptsName     string
	EnvSettings  string
	TaskName     string
	JVMOpts      string
	TaskFactory  string
}
