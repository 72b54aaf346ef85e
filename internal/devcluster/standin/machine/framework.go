package machine

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	pb "github.com/mesos/mesos-go/api/v1/lib"
	"github.com/mesos/mesos-go/api/v1/lib/scheduler"
)

type framework struct {
	info pb.FrameworkInfo
	// stream is empty while no scheduler is subscribed.
	stream        string
	subscriptions int

	registered, reregistered, unregistered time.Time

	suppressed []string
	filters    map[filterKey][]filter
	shares     map[string]*share // by role

	offers    []*offer
	tasks     []*task // until their last update is acknowledged
	completed []pb.Task
	// operations holds the statuses that are not acknowledged yet.
	operations []*pb.OperationStatus
}

func (f *framework) id() pb.FrameworkID { return *f.info.ID }

func (f *framework) isRemoved() bool { return !f.unregistered.IsZero() }

func (f *framework) can(capability pb.FrameworkInfo_Capability_Type) bool {
	return hasCapability(&f.info, capability)
}

func hasCapability(info *pb.FrameworkInfo, capability pb.FrameworkInfo_Capability_Type) bool {
	return slices.Contains(info.Capabilities, pb.FrameworkInfo_Capability{Type: capability})
}

func rolesOf(info *pb.FrameworkInfo) []string {
	if hasCapability(info, pb.FrameworkInfo_Capability_MULTI_ROLE) {
		return info.Roles
	}
	return []string{info.GetRole()}
}

// orLost returns the state, or the one that stands for it in a framework that is not partition-aware.
func (f *framework) orLost(state pb.TaskState) pb.TaskState {
	if f.can(pb.FrameworkInfo_Capability_PARTITION_AWARE) {
		return state
	}
	return pb.TASK_LOST
}

func findFramework(frameworks []*framework, id string) *framework {
	return find(frameworks, func(f *framework) bool { return f.id().Value == id })
}

// subscribe always opens a stream: a refusal is an ERROR event on it.
func (m *Machine) subscribe(call *scheduler.Call_Subscribe) Reply {
	stream, info := m.newUUID().String(), *call.FrameworkInfo
	reply := Reply{Code: http.StatusOK, Stream: stream}
	if fault := m.checkFramework(&info, call.SuppressedRoles); fault != "" {
		m.refuse(&stream, fault)
		return reply
	}
	f := findFramework(m.frameworks, info.ID.GetValue())
	if f == nil {
		f = m.addFramework(info)
	} else {
		f.reregistered = m.now
	}
	wasConnected := f.stream != ""
	m.refuse(&f.stream, "Framework failed over")
	m.discardOffers(f)
	info.ID, info.User, info.Checkpoint = f.info.ID, f.info.User, f.info.Checkpoint
	m.updateFramework(f, info, call.SuppressedRoles)
	m.connect(f, stream)
	if !wasConnected {
		m.allocate(m.agents...)
	}
	m.resendUpdates(f)
	return reply
}

// addFramework keeps an ID that the master has never seen: a predecessor may have given it out.
func (m *Machine) addFramework(info pb.FrameworkInfo) *framework {
	if info.ID.GetValue() == "" {
		info.ID = &pb.FrameworkID{Value: fmt.Sprintf("%s-%04d", m.config.ID, m.frameworkCount)}
		m.frameworkCount++
	}
	f := &framework{info: info, registered: m.now, filters: map[filterKey][]filter{}, shares: map[string]*share{}}
	m.frameworks = append(m.frameworks, f)
	return f
}

func (m *Machine) refuse(stream *string, reason string) {
	m.send(*stream, &scheduler.Event{Type: scheduler.Event_ERROR, Error: &scheduler.Event_Error{Message: reason}})
	m.closeStream(stream)
}

func (m *Machine) connect(f *framework, stream string) {
	f.stream = stream
	f.subscriptions++
	m.send(stream, &scheduler.Event{Type: scheduler.Event_SUBSCRIBED, Subscribed: &scheduler.Event_Subscribed{
		FrameworkID: f.info.ID, HeartbeatIntervalSeconds: new(schedulerHeartbeat.Seconds()), MasterInfo: m.info(),
	}})
	heartbeat := func() bool {
		if f.stream == stream {
			m.send(stream, &scheduler.Event{Type: scheduler.Event_HEARTBEAT})
		}
		return f.stream == stream
	}
	heartbeat()
	m.every(schedulerHeartbeat, heartbeat)
}

func (m *Machine) updateFramework(f *framework, info pb.FrameworkInfo, suppressed []string) {
	f.revive(slices.DeleteFunc(slices.Clone(f.suppressed), func(role string) bool { return slices.Contains(suppressed, role) }))
	f.info, f.suppressed = info, suppressed
	for _, o := range f.offers {
		if !o.inverse && !slices.Contains(rolesOf(&info), o.role) {
			m.rescind(o)
		}
	}
}

func (m *Machine) updateFrameworkCall(f *framework, call *scheduler.Call_UpdateFramework) Reply {
	info := call.FrameworkInfo
	if fault := cmp.Or(
		faultIf(!info.ID.Equal(f.info.ID), "'framework_id' differs from 'update_framework.framework_info.id'"),
		m.checkFramework(&info, call.SuppressedRoles),
		faultIf(info.User != f.info.User || info.GetCheckpoint() != f.info.GetCheckpoint(), "'user' and 'checkpoint' cannot change"),
	); fault != "" {
		return badRequest("FrameworkInfo update is not valid: %s", fault)
	}
	m.updateFramework(f, info, call.SuppressedRoles)
	return replyOK
}

func (m *Machine) disconnect(f *framework) {
	f.stream = ""
	m.discardOffers(f)
	clear(f.filters)
	subscriptions := f.subscriptions
	m.after(seconds(max(f.info.GetFailoverTimeout(), 0)), func() {
		if f.subscriptions == subscriptions && !f.isRemoved() {
			m.teardown(f)
		}
	})
}

// teardown frees the framework's resources at once, though its executors still have their grace period.
func (m *Machine) teardown(f *framework) {
	f.unregistered = m.now
	m.discardOffers(f)
	m.closeStream(&f.stream)
	for _, t := range f.tasks {
		m.abandon(t, pb.TASK_KILLED, pb.REASON_FRAMEWORK_REMOVED, fmt.Sprintf("Framework %s removed", f.id().Value))
	}
	for _, a := range m.agents {
		a.streams = slices.DeleteFunc(a.streams, func(s *updateStream) bool { return s.framework == f })
		for _, e := range a.executors {
			if e.framework == f {
				e.release()
				if a.inContact() {
					m.shutDown(e)
				}
				e.forgetIfDone()
			}
		}
	}
	m.frameworks = without(m.frameworks, f)
	m.removed = append(m.removed, f)
}

func (m *Machine) checkFramework(info *pb.FrameworkInfo, suppressed []string) string {
	id, roles := info.ID.GetValue(), rolesOf(info)
	multiRole := hasCapability(info, pb.FrameworkInfo_Capability_MULTI_ROLE)
	known := findFramework(m.frameworks, id)
	return cmp.Or(
		faultIf(multiRole && info.Role != nil, "'FrameworkInfo.role' cannot be set with MULTI_ROLE"),
		faultIf(!multiRole && len(info.Roles) > 0, "'FrameworkInfo.roles' needs MULTI_ROLE"),
		faultIf(hasDuplicates(roles), "'FrameworkInfo.roles' names a role twice"),
		firstFault(roles, checkRole),
		faultIf(id != "" && checkID(id) != "", "%s", checkID(id)),
		faultIf(!(math.Abs(info.GetFailoverTimeout()) < time.Duration(math.MaxInt64).Seconds()),
			"The failover timeout %v is out of range", info.GetFailoverTimeout()),
		faultIf(findFramework(m.removed, id) != nil, "Framework has been removed"),
		faultIf(!containsAll(roles, suppressed), "Suppressed roles %v are not all roles of the framework", suppressed),
		faultIf(known != nil && known.info.GetPrincipal() != info.GetPrincipal(), "The framework's principal cannot change"),
	)
}

func checkRole(role string) string {
	invalid := func(part string) bool {
		return slices.Contains([]string{"", ".", "..", "*"}, part) || part[0] == '-' ||
			strings.ContainsFunc(part, func(r rune) bool { return unicode.IsSpace(r) || r == '\x7f' })
	}
	return faultIf(role != "*" && slices.ContainsFunc(strings.Split(role, "/"), invalid), "Role '%s' is not valid", role)
}

func containsAll(set, items []string) bool {
	return !slices.ContainsFunc(items, func(item string) bool { return !slices.Contains(set, item) })
}

func hasDuplicates(items []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(items)))) < len(items)
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
