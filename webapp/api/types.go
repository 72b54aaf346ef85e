// Package api holds the bodies of the routes under /api/v1, and a client for them.
package api

import "time"

// Status is the answer to GET /api/v1/status.
type Status struct {
	// Revision changes whenever anything else does. Pass it as ?after= to wait
	// for the next change.
	Revision  string    `json:"revision"`
	Framework Framework `json:"framework"`
	Mesos     Link      `json:"mesos"`
	YARN      Link      `json:"yarn"`
	Store     Link      `json:"store"`
	// Schedulers holds, with haEnabled, the URL of the leader and then those of the standbys.
	Schedulers []string  `json:"schedulers,omitempty"`
	Elastic    Elastic   `json:"elastic"`
	Profiles   []Profile `json:"profiles"`
	// Nodes holds every node that is not gone, oldest first.
	Nodes []Node `json:"nodes"`
	// Ended holds the nodes that ended most recently, latest first.
	Ended []Node `json:"ended"`
	// OtherNodeManagers counts those in YARN that Myriad did not start.
	OtherNodeManagers int `json:"otherNodeManagers"`
	// Events holds the last ten, oldest first.
	Events []Event `json:"events"`
}

// Size is an amount of YARN's resources.
type Size struct {
	VCores int64 `json:"vcores"`
	MemMB  int64 `json:"memMB"`
}

// Containers is a number of containers, and their sum.
type Containers struct {
	Count int `json:"count"`
	Size
}

// Elastic is how the cluster follows YARN's demand.
type Elastic struct {
	// InUse is false while there is no elastic node and no autoscaler. The figures are then 0.
	InUse bool `json:"inUse"`
	// Obstacle says why elastic profiles cannot be used.
	Obstacle string `json:"obstacle,omitempty"`
	Anchored bool   `json:"anchored"`
	// Unanchored says why there are no anchors, and what the cluster then needs.
	Unanchored string `json:"unanchored,omitempty"`
	// Held is what Mesos holds for containers, and Obtainable what its latest offers could add.
	Held       Size `json:"held"`
	Obtainable Size `json:"obtainable"`
	// Pending is what YARN's applications wait for, and Reason why.
	Pending Containers `json:"pending"`
	Reason  string     `json:"reason,omitempty"`
}

// Autoscale is the bounds in force for a profile.
type Autoscale struct {
	Min    int  `json:"min"`
	Max    int  `json:"max"`
	DryRun bool `json:"dryRun"`
}

// Events is the answer to GET /api/v1/events, oldest first.
type Events struct {
	Events []Event `json:"events"`
}

// Event is a decision or an incident.
type Event struct {
	Time time.Time `json:"time"`
	// Kind is autoscale, drain, lease, reservation, anchors, healing or recovery.
	Kind    string   `json:"kind"`
	Profile string   `json:"profile,omitempty"`
	Nodes   []string `json:"nodes,omitempty"`
	Text    string   `json:"text"`
	Scaling *Scaling `json:"scaling,omitempty"`
}

// Scaling holds the numbers behind a decision of the autoscaler.
type Scaling struct {
	From int `json:"from"`
	To   int `json:"to"`
	Autoscale
	// Unmet is what the present nodes had no room for.
	Unmet Containers `json:"unmet"`
}

// Framework is Myriad's identity in Mesos.
type Framework struct {
	Name string `json:"name"`
	Role string `json:"role"`
	ID   string `json:"id,omitempty"`
}

// Link is the scheduler's contact with Mesos, with YARN or with its store.
type Link struct {
	Connected bool   `json:"connected"`
	Address   string `json:"address,omitempty"`
	Problem   string `json:"problem,omitempty"`
}

// Profile is a size of node: what YARN gets, and what Mesos holds for that.
type Profile struct {
	Name      string  `json:"name"`
	VCores    int64   `json:"vcores"`
	MemMB     int64   `json:"memMB"`
	CostCPUs  float64 `json:"costCpus"`
	CostMemMB float64 `json:"costMemMB"`
	// An elastic profile's nodes grow up to these. MaxMemMB is 0 for no limit.
	Elastic   bool       `json:"elastic"`
	MaxVCores int64      `json:"maxVcores,omitempty"`
	MaxMemMB  int64      `json:"maxMemMB,omitempty"`
	Autoscale *Autoscale `json:"autoscale,omitempty"`
	Extras
	// Constraints and Strategy hold where a flexup says nothing else.
	Constraints []string `json:"constraints,omitempty"`
	Strategy    string   `json:"strategy,omitempty"`
}

// Extras is what a node takes beside cpus, memory and ports, and how.
type Extras struct {
	DiskMB int64 `json:"diskMB,omitempty"`
	// DiskType is ROOT, PATH or MOUNT, or empty for any.
	DiskType  string `json:"diskType,omitempty"`
	GPUs      int64  `json:"gpus,omitempty"`
	Revocable bool   `json:"revocable,omitempty"`
	Reserve   bool   `json:"reserve,omitempty"`
}

// Node is one NodeManager.
type Node struct {
	ID string `json:"id"`
	// Origin is the ID that the flexup gave out. A replacement inherits it.
	Origin  string `json:"origin"`
	Profile string `json:"profile"`
	// State is pending, staging, starting, active, draining, stopping,
	// unreachable, releasing or gone.
	State string    `json:"state"`
	Since time.Time `json:"since"`
	// Leaving is true once the node is no longer wanted.
	Leaving bool `json:"leaving"`
	// Reason says what the node waits for, or why it ended.
	Reason string `json:"reason,omitempty"`
	// Failures counts the node's predecessors that failed in a row.
	Failures    int      `json:"failures,omitempty"`
	VCores      int64    `json:"vcores"`
	MemMB       int64    `json:"memMB"`
	Constraints []string `json:"constraints,omitempty"`
	Host        string   `json:"host,omitempty"`
	AgentID     string   `json:"agentId,omitempty"`
	YARNNodeID  string   `json:"yarnNodeId,omitempty"`
	Ports       *Ports   `json:"ports,omitempty"`
	// Disk is the root of its PATH or MOUNT disk, and Reservation the value of the label resource_id in Mesos.
	Disk        string `json:"disk,omitempty"`
	Reservation string `json:"reservation,omitempty"`
	// Leases counts those that Mesos holds, and Returning those of them that are on their way back.
	Leases    int `json:"leases,omitempty"`
	Returning int `json:"returning,omitempty"`
	// A leaving node waits for these applications, at most until its deadline.
	WaitsFor    []App     `json:"waitsFor,omitempty"`
	Deadline    time.Time `json:"deadline,omitzero"`
	Cancellable bool      `json:"cancellable,omitempty"`
}

// App is a YARN application. It has no queue once only its logs are left.
type App struct {
	ID    string `json:"id"`
	User  string `json:"user"`
	Queue string `json:"queue,omitempty"`
}

// Ports are those on which a NodeManager listens.
type Ports struct {
	RPC       uint64 `json:"rpc"`
	Localizer uint64 `json:"localizer"`
	Web       uint64 `json:"web"`
	Shuffle   uint64 `json:"shuffle"`
	// Added holds the others of nodemanager.ports, by Hadoop property.
	Added map[string]uint64 `json:"added,omitempty"`
}

// FlexRequest is the body of POST /api/v1/flexup and /api/v1/flexdown.
type FlexRequest struct {
	Profile     string   `json:"profile"`
	Instances   int      `json:"instances"`
	Constraints []string `json:"constraints,omitempty"`
	// Strategy is pack or spread, and applies to a flexup.
	Strategy string `json:"strategy,omitempty"`
	// Wait applies to a flexdown.
	Wait
}

// Wait bounds the time for which a leaving node waits for its work. By default nothing does.
type Wait struct {
	DeadlineSeconds float64 `json:"deadlineSeconds,omitempty"`
	// Force stops the node at once.
	Force bool `json:"force,omitempty"`
}

// DrainRequest is the body of POST /api/v1/drain and /api/v1/drain/cancel.
type DrainRequest struct {
	// Node is an ID, an ID in YARN, or a host.
	Node string `json:"node"`
	Wait
}

// FlexResponse names the nodes that a call added or chose to remove.
type FlexResponse struct {
	Nodes []string `json:"nodes"`
	// Warning says why a flexdown removes fewer nodes than it was asked to.
	Warning string `json:"warning,omitempty"`
}

// ErrorResponse is the body of every failure under /api/v1.
type ErrorResponse struct {
	Error string `json:"error"`
}
