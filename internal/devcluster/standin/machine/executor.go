package machine

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"strconv"
	"time"

	pb "github.com/mesos/mesos-go/api/v1/lib"
	executorapi "github.com/mesos/mesos-go/api/v1/lib/executor"
	"github.com/mesos/mesos-go/api/v1/lib/scheduler"

	"myriad/internal/mesos/wire"
	"myriad/internal/resources"
)

// Wait statuses, as FAILURE events have them.
const (
	noExitStatus  int32 = -1
	fetcherFailed int32 = 1 << 8
)

type phase int

const (
	registering phase = iota
	running
	terminating
	terminated
	// neverStarted is an executor in the master's books that its agent has not heard of.
	neverStarted
)

// executor stays on its agent until its last task's last update is acknowledged.
type executor struct {
	holding
	info          pb.ExecutorInfo
	knownToMaster bool

	container string
	pid       int
	phase     phase
	stream    string
	tasks     []*task
	hadTask   bool

	// How it ended, and what its tasks are then told.
	exitStatus int32
	endState   pb.TaskState
	endReason  pb.TaskStatus_Reason
	endMessage string
}

func (m *Machine) startExecutor(first *task) {
	a := first.agent
	e := &executor{
		holding: first.holding, info: *first.info.Executor, knownToMaster: true, container: m.newUUID().String(),
		endState: pb.TASK_FAILED, endReason: pb.REASON_EXECUTOR_TERMINATED, endMessage: "Executor terminated",
	}
	user := cmp.Or(e.info.Command.GetUser(), e.framework.info.User)
	if a.config.HasUser != nil && !a.config.HasUser(user) {
		m.sendFailure(e.framework, a, &e.info.ExecutorID, new(noExitStatus))
		m.drop(first, pb.REASON_EXECUTOR_TERMINATED, fmt.Sprintf(
			"Failed to create executor directory '%s': Failed to chown directory to '%s': No such user '%[2]s'", e.sandbox(), user))
		return
	}
	e.hold(wire.DecodeResources(e.info.Resources))
	e.adopt(first)
	a.executors = append(a.executors, e)
	m.containers[e.container] = e
	if c := e.info.Container; c != nil && c.GetType() == pb.ContainerInfo_DOCKER { // no containerizer takes it
		e.endMessage = "Abnormal executor termination: unknown container"
		m.ContainerExited(e.container, noExitStatus)
		return
	}
	if e.info.Container.GetMesos().GetImage() != nil {
		m.launchFailed(e, noExitStatus, notImplemented("container images").Text)
		return
	}
	volumes := map[string]string{}
	for _, volume := range first.held.Plus(e.held).Filter(resources.Resource.IsVolume) {
		volumes[volume.Disk.Volume.Path] = a.volumeDir(volume)
	}
	m.emit(Launch{
		AgentID: a.id.Value, ExecutorID: e.info.ExecutorID.Value, ContainerID: e.container,
		Sandbox: e.sandbox(), User: user, Command: *e.info.Command, Env: e.environment(), Volumes: volumes,
	})
	m.after(a.config.RegistrationTimeout, func() { m.registrationTimedOut(e) })
}

func (e *executor) adopt(t *task) {
	t.executor = e
	e.tasks = append(e.tasks, t)
}

func (m *Machine) registrationTimedOut(e *executor) {
	if e.phase == registering {
		e.phase, e.endReason = terminating, pb.REASON_EXECUTOR_REGISTRATION_TIMEOUT
		e.endMessage = "Executor did not register within " + formatDuration(e.agent.config.RegistrationTimeout)
		m.emit(Destroy{e.container})
	}
}

// shutDown asks the executor to end, and destroys it after its grace period.
func (m *Machine) shutDown(e *executor) {
	if e.phase >= terminating {
		return
	}
	e.phase = terminating
	m.send(e.stream, &executorapi.Event{Type: executorapi.Event_SHUTDOWN})
	m.after(e.gracePeriod(), func() {
		if e.phase == terminating {
			m.emit(Destroy{e.container})
		}
	})
}

// ContainerStarted tells the machine the process ID of a launched executor.
func (m *Machine) ContainerStarted(container string, pid int) {
	if e := m.containers[container]; e != nil {
		e.pid = pid
	}
}

// FetchFailed tells the machine that a container's URIs could not be fetched.
func (m *Machine) FetchFailed(container string) {
	if e := m.containers[container]; e != nil {
		m.launchFailed(e, fetcherFailed, fmt.Sprintf("Failed to fetch all URIs for container '%s': exited with status 1", container))
	}
}

func (m *Machine) launchFailed(e *executor, status int32, why string) {
	e.endReason, e.endMessage = pb.REASON_CONTAINER_LAUNCH_FAILED, "Failed to launch container: "+why
	m.ContainerExited(e.container, status)
}

// ContainerExited tells the machine that an executor ended, with its raw wait status.
func (m *Machine) ContainerExited(container string, status int32) {
	e := m.containers[container]
	if e == nil {
		return
	}
	delete(m.containers, container)
	e.phase, e.exitStatus = terminated, status
	m.closeStream(&e.stream)
	m.reportExit(e)
	for _, t := range e.tasks {
		m.agentUpdate(t, e.endState, e.endReason, e.endMessage)
	}
}

func (m *Machine) reportExit(e *executor) {
	if e.phase == terminated && e.knownToMaster && e.agent.inContact() {
		e.release()
		m.sendFailure(e.framework, e.agent, &e.info.ExecutorID, &e.exitStatus)
	}
	e.forgetIfDone()
}

// release takes the executor out of the master's books.
func (e *executor) release() {
	e.knownToMaster = false
	e.free()
}

func (e *executor) forgetIfDone() {
	if a := e.agent; e.phase >= terminated && len(e.tasks) == 0 && !e.knownToMaster {
		a.executors = without(a.executors, e)
		a.draining = a.draining && a.hasExecutors()
	}
}

func (m *Machine) sendFailure(f *framework, a *agent, executorID *pb.ExecutorID, status *int32) {
	m.send(f.stream, &scheduler.Event{
		Type: scheduler.Event_FAILURE, Failure: &scheduler.Event_Failure{AgentID: &a.id, ExecutorID: executorID, Status: status},
	})
}

func (e *executor) gracePeriod() time.Duration {
	if own := e.info.ShutdownGracePeriod; own != nil {
		return time.Duration(own.Nanoseconds)
	}
	return shutdownGracePeriod
}

func (e *executor) sandbox() string {
	return path.Join(e.agent.config.WorkDir, "slaves", e.agent.id.Value, "frameworks", e.framework.id().Value,
		"executors", e.info.ExecutorID.Value, "runs", e.container)
}

func (e *executor) containerStatus() *pb.ContainerStatus {
	return &pb.ContainerStatus{
		ContainerID: &pb.ContainerID{Value: e.container}, ExecutorPID: new(uint32(e.pid)),
		NetworkInfos: []pb.NetworkInfo{{IPAddresses: []pb.NetworkInfo_IPAddress{{Protocol: pb.IPv4.Enum(), IPAddress: new(IP)}}}},
	}
}

// environment layers, from weakest to strongest: defaults, the agent's flag, Mesos's own, and the command's.
func (e *executor) environment() map[string]string {
	env := map[string]string{"PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "LIBPROCESS_IP": IP}
	maps.Copy(env, e.agent.config.ExecutorEnv)
	maps.Copy(env, map[string]string{
		"LIBPROCESS_PORT":                      "0",
		"MESOS_AGENT_ENDPOINT":                 e.agent.endpoint(),
		"MESOS_CHECKPOINT":                     "0",
		"MESOS_DIRECTORY":                      e.sandbox(),
		"MESOS_EXECUTOR_ID":                    e.info.ExecutorID.Value,
		"MESOS_EXECUTOR_SHUTDOWN_GRACE_PERIOD": formatDuration(e.gracePeriod()),
		"MESOS_FRAMEWORK_ID":                   e.framework.id().Value,
		"MESOS_HTTP_COMMAND_EXECUTOR":          "0",
		"MESOS_SANDBOX":                        e.sandbox(),
		"MESOS_SLAVE_ID":                       e.agent.id.Value,
		"MESOS_SLAVE_PID":                      e.agent.pid(),
	})
	if e.framework.info.GetCheckpoint() {
		env["MESOS_CHECKPOINT"], env["MESOS_RECOVERY_TIMEOUT"], env["MESOS_SUBSCRIPTION_BACKOFF_MAX"] = "1", "15mins", "2secs"
	}
	for _, variable := range e.info.Command.Environment.GetVariables() {
		env[variable.Name] = variable.GetValue()
	}
	return env
}

// formatDuration writes d as Mesos does: in the largest unit that it reaches,
// or in the next smaller one if only that gives a whole number.
func formatDuration(d time.Duration) string {
	const day = 24 * time.Hour
	sizes := []time.Duration{time.Nanosecond, time.Microsecond, time.Millisecond, time.Second, time.Minute, time.Hour, day, 7 * day}
	names := []string{"ns", "us", "ms", "secs", "mins", "hrs", "days", "weeks"}
	unit := 0
	for unit+1 < len(sizes) && d >= sizes[unit+1] {
		unit++
	}
	if unit > 0 && d%sizes[unit] != 0 && d%sizes[unit-1] == 0 {
		unit--
	}
	return strconv.FormatFloat(float64(d)/float64(sizes[unit]), 'f', -1, 64) + names[unit]
}
