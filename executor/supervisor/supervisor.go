// Package supervisor makes the executor's decisions. It does no I/O and reads no clock.
package supervisor

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"syscall"
	"time"

	pb "github.com/mesos/mesos-go/api/v1/lib"

	"myriad/executor/nmtask"
	"myriad/internal/yarn"
)

const (
	quickProbe = 20 * time.Millisecond
	slowProbe  = 500 * time.Millisecond
	// A NodeManager that is silent for this long serves nobody's work.
	silenceLimit = 2 * time.Minute
	// stopLimit is how long a NodeManager may take to tell the ResourceManager that it leaves.
	stopLimit = 10 * time.Second
	// Mesos destroys the container five seconds after SHUTDOWN.
	shutdownLimit = 3 * time.Second
)

// Status is a task's new state, for the agent.
type Status struct {
	TaskID  string
	State   pb.TaskState
	Message string
	Data    []byte
	Healthy *bool
}

// Reading is the outcome of one probe of the NodeManager.
type Reading struct {
	Began time.Time
	nmtask.Report
	// Needs, if it was read, is the larger of the NodeManager's size and its containers' sum.
	Needs *yarn.Size
	// Closed means that nothing listens on the web port.
	Closed bool
}

// Actions is what the executor's loop is to do.
type Actions struct {
	Statuses []Status
	Start    *nmtask.Config
	Signal   syscall.Signal
	Report   *nmtask.Report
	// Probe asks for a Reading; ProbeWork for one that includes the work on the node.
	Probe, ProbeWork bool
	// ProbeFit asks for the NodeManager's needs, unless its size alone is more than this.
	ProbeFit *yarn.Size
	Wake     time.Time
}

// task is a Mesos task on this executor.
type task struct {
	id string
	// size is what the task gives to YARN.
	size       yarn.Size
	launchedAt time.Time
	// killedAt is when the first KILL came, and deadline when the shortest grace is over.
	killedAt, deadline time.Time
}

func (t *task) overdue(now time.Time) bool { return !t.deadline.IsZero() && !now.Before(t.deadline) }

// Supervisor is the state of one executor.
type Supervisor struct {
	node         *task // nil before the launch and after the end
	placeholders []*task
	// Finished means that the executor has only its last updates left to deliver.
	Finished bool

	nodeID        string
	last          Reading
	probing, hung bool
	// askedWork is of the latest probe, and sawWork of the latest reading.
	askedWork, sawWork bool
	probedAt           time.Time
	answeredAt         time.Time
	reportAsked        time.Time

	// killBy is set once the NodeManager has had SIGTERM, and killed once it has had SIGKILL.
	killBy time.Time
	killed bool
	todo   Actions
}

func (s *Supervisor) say(t *task, state pb.TaskState, message string) {
	s.todo.Statuses = append(s.todo.Statuses, Status{TaskID: t.id, State: state, Message: message})
}

func (s *Supervisor) launch(now time.Time, id string, data []byte, held yarn.Size) {
	t := &task{id: id, size: held, launchedAt: now}
	var config nmtask.Config
	refusal := ""
	switch placeholder := strings.HasPrefix(id, nmtask.PlaceholderPrefix); {
	case placeholder && (s.node == nil || !s.killBy.IsZero()):
		refusal = "this executor has no NodeManager"
	case placeholder:
		s.placeholders = append(s.placeholders, t)
	case s.node != nil || s.Finished:
		refusal = "this executor has had its NodeManager"
	default:
		if err := json.Unmarshal(data, &config); err != nil {
			refusal = "the task's data is no NMTaskConfig: " + err.Error()
			break
		}
		s.node, s.todo.Start = t, &config
		t.size = yarn.Size{MemMB: config.MemMB, VCores: config.VCores}
	}
	if refusal != "" {
		s.say(t, pb.TASK_FAILED, refusal)
		s.Finished = s.node == nil
		return
	}
	s.say(t, pb.TASK_RUNNING, "")
}

// kill starts a task's end. Without a grace it waits for as long as the work takes.
func (s *Supervisor) kill(now time.Time, id string, grace *time.Duration) {
	t := cmp.Or(s.placeholder(id), s.node)
	if t == nil || t.id != id {
		return
	}
	if t.killedAt.IsZero() {
		t.killedAt = now
		s.say(t, pb.TASK_KILLING, "")
	}
	if grace != nil && (t.deadline.IsZero() || now.Add(*grace).Before(t.deadline)) {
		t.deadline = now.Add(*grace)
	}
}

// Shutdown ends everything, whatever runs.
func (s *Supervisor) Shutdown(now time.Time) {
	if s.node == nil {
		s.Finished = true
		return
	}
	s.kill(now, s.node.id, new(time.Duration(0)))
	s.stop(now, shutdownLimit)
}

func (s *Supervisor) stop(now time.Time, limit time.Duration) {
	if s.killBy.IsZero() {
		s.todo.Signal = syscall.SIGTERM
	}
	if s.killBy.IsZero() || now.Add(limit).Before(s.killBy) {
		s.killBy = now.Add(limit)
	}
}

func (s *Supervisor) request(now time.Time, request nmtask.Request) {
	if request.TaskID == "" {
		s.reportAsked = cmp.Or(s.reportAsked, now)
		return
	}
	state := pb.TaskState(pb.TaskState_value[request.State])
	if t := s.placeholder(request.TaskID); t != nil && slices.Contains([]pb.TaskState{pb.TASK_FINISHED, pb.TASK_FAILED, pb.TASK_KILLED}, state) {
		s.endPlaceholder(t, state, "")
	}
}

// Observe takes the answer to a probe.
func (s *Supervisor) Observe(now time.Time, r Reading) {
	s.probing, s.last, s.sawWork = false, r, s.askedWork
	if s.node == nil {
		return
	}
	if r.Problem == "" {
		s.answeredAt = now
	}
	if r.NodeID != "" && s.nodeID == "" {
		s.nodeID = r.NodeID
		if s.node.killedAt.IsZero() {
			data, _ := json.Marshal(nmtask.Report{NodeID: r.NodeID}) // cannot fail for strings
			s.todo.Statuses = append(s.todo.Statuses, Status{TaskID: s.node.id, State: pb.TASK_RUNNING, Data: data})
		}
	}
	s.judgeHealth(now)
	if !s.reportAsked.IsZero() && s.sawWork && !r.Began.Before(s.reportAsked) {
		s.reportAsked, s.todo.Report = time.Time{}, &r.Report
	}
}

// Ended takes note that the NodeManager and all its containers are gone.
func (s *Supervisor) Ended(clean bool, how string) {
	state := pb.TASK_FAILED
	switch {
	case !s.node.killedAt.IsZero():
		state = pb.TASK_KILLED
	case clean:
		state = pb.TASK_FINISHED
	}
	for len(s.placeholders) > 0 {
		s.endPlaceholder(s.placeholders[0], pb.TASK_KILLED, "the NodeManager has ended")
	}
	s.say(s.node, state, how)
	s.node, s.Finished = nil, true
}

// Decide returns what follows from all that has happened.
func (s *Supervisor) Decide(now time.Time) Actions {
	if s.node != nil {
		s.decideLeases(now)
		s.decideStop(now)
		s.decideProbe(now)
	}
	todo := s.todo
	s.todo = Actions{}
	return todo
}

func (s *Supervisor) decideStop(now time.Time) {
	switch {
	case s.node.killedAt.IsZero() || s.killed:
	case s.killBy.IsZero():
		if s.node.overdue(now) || s.losesNothing(now) {
			s.stop(now, stopLimit)
		}
		s.wakeAt(now, s.node.deadline)
	// The web port closes after the ResourceManager has been told. What follows
	// is a wait of many seconds for applications that will not end.
	case s.last.Closed && s.nodeID != "" || !now.Before(s.killBy):
		s.todo.Signal, s.killed = syscall.SIGKILL, true
	}
	s.wakeAt(now, s.killBy)
}

// losesNothing reports whether the NodeManager has been seen without work since the KILL.
func (s *Supervisor) losesNothing(now time.Time) bool {
	if !s.sawWork || s.last.Began.Before(s.node.killedAt) {
		return false
	}
	if s.last.Problem == "" {
		return len(s.last.Apps) == 0
	}
	// A NodeManager opens its web port before it registers.
	neverRegistered := s.last.Closed && s.nodeID == ""
	return neverRegistered || now.Sub(s.node.killedAt) > silenceLimit && now.Sub(s.answeredAt) > silenceLimit
}

func (s *Supervisor) decideProbe(now time.Time) {
	askedAt := latest(s.reportAsked, s.node.killedAt)
	var due time.Time
	leaseDue, returning := s.leaseProbeDue()
	switch {
	case s.probing:
		return
	case askedAt.After(s.probedAt):
		due = now
	case !s.killBy.IsZero() || s.nodeID == "" && s.last.Closed || s.probedAt.IsZero():
		due = s.probedAt.Add(quickProbe)
	case returning:
		due = leaseDue
	case s.nodeID == "" || !askedAt.IsZero():
		due = s.probedAt.Add(slowProbe)
	default:
		due = s.probedAt.Add(healthProbe)
	}
	if now.Before(due) {
		s.wakeAt(now, due)
		return
	}
	s.probing, s.probedAt, s.askedWork = true, now, !askedAt.IsZero()
	s.todo.Probe, s.todo.ProbeWork = true, s.askedWork && s.killBy.IsZero()
	if returning {
		s.todo.ProbeFit = new(s.kept())
	}
}

func (s *Supervisor) wakeAt(now, when time.Time) {
	if when.After(now) && (s.todo.Wake.IsZero() || when.Before(s.todo.Wake)) {
		s.todo.Wake = when
	}
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
