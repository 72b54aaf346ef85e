package yarn

// Request is a question for the ResourceManager. Each gets one Answer.
type Request interface {
	// Changes reports whether it is more than a reading.
	Changes() bool
}

// Answer is the outcome of a Request.
type Answer interface{ yarnAnswer() }

// Look reads one node, after it has asked for a new size if Resize is set.
type Look struct {
	// For is the asker's name for the node, and comes back in the answer.
	For, NodeID string
	Resize      *Size
}

// Seen answers a Look. If Problem is set, a resize may or may not have happened.
type Seen struct {
	For     string
	Node    Node
	Problem string
	// Refusal says why a ResourceManager that otherwise works did not take the resize.
	Refusal string
}

// Survey reads all nodes, and whatever else it names.
type Survey struct {
	// Setup reads the settings, and Apps the applications.
	Setup, Apps bool
	// Queues reads the queues, if a container is pending.
	Queues bool
	// Unless ends the survey at once if the cluster's pulse is still this one.
	Unless *Pulse
}

// Surveyed answers a Survey. Nodes are read before applications, so a container
// that is placed in between makes demand look smaller, never larger.
type Surveyed struct {
	Problem string
	// Unchanged comes alone.
	Unchanged bool

	Address string
	// Epoch changes when the ResourceManager restarts or fails over.
	Epoch int64
	Pulse Pulse
	Setup *Setup
	Nodes []Node
	// Apps is oldest first.
	Apps []App
	// Queues is by path.
	Queues map[string]Queue
}

// Beat keeps an anchor listed, and registers it at the floor if it is not.
type Beat struct{ Tracker, NodeID string }

// Unregister takes a node that has no NodeManager off the list.
type Unregister struct{ Tracker, NodeID string }

// Tracked answers a Beat or an Unregister.
type Tracked struct {
	NodeID     string
	Registered bool
	Problem    string
}

// Changes is true with a resize.
func (l Look) Changes() bool { return l.Resize != nil }

// Changes is false.
func (Survey) Changes() bool { return false }

// Changes is true, as it may register the anchor.
func (Beat) Changes() bool { return true }

// Changes is true.
func (Unregister) Changes() bool { return true }

func (Seen) yarnAnswer()     {}
func (Surveyed) yarnAnswer() {}
func (Tracked) yarnAnswer()  {}
