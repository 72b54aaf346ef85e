package machine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	pb "github.com/mesos/mesos-go/api/v1/lib"

	"myriad/internal/devcluster/topology"
	"myriad/internal/mesos/wire"
	"myriad/internal/resources"
)

// What an agent has of a resource that its flags leave out. Mesos would measure the disk.
const unnamedResources = "disk:10240;ports:[31000-32000]"

// AgentConfig is an agent's flags.
type AgentConfig struct {
	topology.Agent
	Port    int
	WorkDir string
	// RegistrationTimeout is how long an executor has to subscribe; zero means a minute.
	RegistrationTimeout time.Duration
	// HasUser reports whether containers can run as that user. Nil admits everyone.
	HasUser func(name string) bool
}

type agent struct {
	config     AgentConfig
	id         pb.AgentID
	attributes []pb.Attribute
	registered time.Time

	// flagged is what it registered with. total has what is revocable too, and changes with operations.
	flagged, total resources.Resources
	taken          resources.Resources // offered or in use

	offers    []*offer
	executors []*executor
	streams   []*updateStream

	contact
	deactivated bool
	// gone means that an operator has said that a removed agent will never be back.
	removed, gone bool
	drain         *pb.DrainInfo
	drainStart    time.Time
	// draining is the agent's own view. Reactivation does not end it; the end of the last executor does.
	draining bool
}

// AddAgent registers an agent and returns its ID.
func (m *Machine) AddAgent(config AgentConfig) (string, error) {
	total, err := agentResources(config.Resources)
	if err != nil {
		return "", fmt.Errorf("agent %s: %w", config.Hostname, err)
	}
	attributes, err := parseAttributes(config.Attributes)
	if err != nil {
		return "", fmt.Errorf("agent %s: %w", config.Hostname, err)
	}
	config.RegistrationTimeout = cmp.Or(config.RegistrationTimeout, registrationTimeout)
	a := &agent{
		config: config, id: pb.AgentID{Value: fmt.Sprintf("%s-S%d", m.config.ID, len(m.agents))},
		attributes: attributes, registered: m.now, total: total,
		flagged: total.Filter(func(r resources.Resource) bool { return !r.Revocable }),
	}
	if m.down[a.machine()] {
		return "", fmt.Errorf("agent %s: its machine is down; send STOP_MAINTENANCE first", config.Hostname)
	}
	m.agents = append(m.agents, a)
	addScalars(m.capacity, total, +1)
	m.allocate(a)
	return a.id.Value, nil
}

func agentResources(flag string) (resources.Resources, error) {
	total, err := resources.Parse(flag)
	if err != nil {
		return nil, err
	}
	defaults, err := resources.Parse(unnamedResources)
	unnamed := slices.DeleteFunc(defaults, func(d resources.Resource) bool {
		return slices.ContainsFunc(total, func(r resources.Resource) bool { return r.Name == d.Name })
	})
	return total.Plus(unnamed), err
}

func parseAttributes(flag string) ([]pb.Attribute, error) {
	var attributes []pb.Attribute
	for entry := range strings.FieldsFuncSeq(flag, func(r rune) bool { return r == ';' || r == '\n' }) {
		name, value, _ := strings.Cut(entry, ":")
		if name == "" || value == "" || value[0] == '{' {
			return nil, fmt.Errorf("attribute %q is not name:text, name:number or name:[ranges]", entry)
		}
		attribute := pb.Attribute{Name: name, Type: pb.TEXT, Text: &pb.Value_Text{Value: value}}
		// Numbers and ranges are written as they are in resources. The sum drops an empty one.
		if parsed, err := resources.Parse("value:" + value); err == nil {
			entry := wire.EncodeResources(append(parsed, resources.Resource{}), "")[0]
			attribute = pb.Attribute{Name: name, Type: entry.GetType(), Scalar: entry.Scalar, Ranges: entry.Ranges}
		}
		attributes = append(attributes, attribute)
	}
	return attributes, nil
}

// everRegistered returns the agent of that ID even if it has been removed, or nil.
func (m *Machine) everRegistered(id string) *agent {
	return find(m.agents, func(a *agent) bool { return a.id.Value == id })
}

// agent returns the registered agent of that ID, or nil.
func (m *Machine) agent(id string) *agent {
	return find(m.agents, func(a *agent) bool { return a.id.Value == id && !a.removed })
}

func (a *agent) info() pb.AgentInfo {
	return pb.AgentInfo{
		Hostname: a.config.Hostname, Port: new(int32(a.config.Port)), ID: &a.id,
		Resources: wire.EncodeResources(a.flagged, ""), Attributes: a.attributes, Domain: a.config.Domain(),
	}
}

func (a *agent) endpoint() string { return fmt.Sprintf("%s:%d", IP, a.config.Port) }

func (a *agent) pid() string { return "slave(1)@" + a.endpoint() }

func (a *agent) url() *pb.URL {
	address := pb.Address{Hostname: &a.config.Hostname, IP: new(IP), Port: int32(a.config.Port)}
	return &pb.URL{Scheme: "http", Address: address, Path: new("/slave(1)")}
}

func (a *agent) executor(frameworkID, executorID string) *executor {
	return find(a.executors, func(e *executor) bool {
		return e.framework.id().Value == frameworkID && e.info.ExecutorID.Value == executorID
	})
}

func (a *agent) hasExecutors() bool {
	return slices.ContainsFunc(a.executors, func(e *executor) bool { return e.phase != neverStarted })
}

// removeAgent ends the agent's tasks in the master's books, and shuts its executors down.
func (m *Machine) removeAgent(a *agent, state pb.TaskState, reason pb.TaskStatus_Reason, message string) {
	a.removed, a.streams = true, nil
	addScalars(m.capacity, a.total, -1)
	for _, t := range m.tasksOn(a) {
		m.tell(t.framework, m.abandon(t, t.framework.orLost(state), reason, message))
	}
	for _, e := range a.executors {
		e.release()
		m.shutDown(e)
	}
	m.announceLoss(a)
}
