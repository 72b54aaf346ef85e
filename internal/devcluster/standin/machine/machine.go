// Package machine holds every decision of a Mesos master and its agents. It
// does no I/O and reads no clock: a driver moves time with Advance, hands in
// calls and news of containers, and performs the Effects that result. The same
// seed and inputs give the same output.
//
// It knows custom executors, reservations, volumes, revocable resources and
// the loss of agents and masters. A
// call that needs more of Mesos, such as a GROW_VOLUME, is answered 501 rather than half obeyed.
package machine

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sort"
	"time"

	"github.com/google/uuid"
	pb "github.com/mesos/mesos-go/api/v1/lib"
	"github.com/mesos/mesos-go/api/v1/lib/maintenance"

	"myriad/internal/resources"
)

// IP is the address of the master and of every agent.
const IP = "127.0.0.1"

// Version is the release of Mesos whose behaviour the machine follows.
const Version = "1.12.0"

// Mesos's defaults.
const (
	allocationInterval  = time.Second
	schedulerHeartbeat  = 15 * time.Second
	executorHeartbeat   = 30 * time.Minute
	registrationTimeout = time.Minute
	shutdownGracePeriod = 5 * time.Second
	firstRetry          = 10 * time.Second
	longestRetry        = 10 * time.Minute
	completedTasksKept  = 1000
)

// Config is what differs between masters.
type Config struct {
	// ID prefixes the IDs of agents, frameworks and offers.
	ID   string
	Port int
	// Domain is nil unless the agents have zones.
	Domain *pb.DomainInfo
	// PingTimeout is how long an agent may be silent; zero means 75 s.
	PingTimeout time.Duration
	// Seed decides UUIDs and the order in which agents are offered.
	Seed [32]byte
}

// Machine is a master and its agents. It is not safe for concurrent use.
type Machine struct {
	config  Config
	now     time.Time
	entropy *rand.ChaCha8
	timers  []timer // earliest first
	effects []Effect

	agents     []*agent // in order of registration, removed ones too
	capacity   map[string]resources.Scalar
	frameworks []*framework
	removed    []*framework
	offers     map[string]*offer
	containers map[string]*executor

	schedule maintenance.Schedule
	down     map[machineKey]bool

	leaderless                 bool
	frameworkCount, offerCount int
}

type timer struct {
	due  time.Time
	fire func()
}

// New returns a master with no agents, whose allocator first runs one second after now.
func New(config Config, now time.Time) *Machine {
	config.PingTimeout = cmp.Or(config.PingTimeout, pingTimeout)
	m := &Machine{
		config: config, now: now, entropy: rand.NewChaCha8(config.Seed),
		capacity: map[string]resources.Scalar{}, offers: map[string]*offer{},
		containers: map[string]*executor{}, down: map[machineKey]bool{},
	}
	m.every(allocationInterval, func() bool { m.allocate(m.agents...); return true })
	return m
}

// Advance moves the clock, and runs each timer on the way at its own time.
// Inputs take effect at the time of the latest Advance.
func (m *Machine) Advance(now time.Time) {
	for !m.NextTimer().After(now) {
		next := m.timers[0]
		m.timers = m.timers[1:]
		m.now = next.due
		next.fire()
	}
	if now.After(m.now) {
		m.now = now
	}
}

// NextTimer returns when Advance next has work. The allocator always has some ahead.
func (m *Machine) NextTimer() time.Time { return m.timers[0].due }

func (m *Machine) after(delay time.Duration, fire func()) {
	due := m.now.Add(delay)
	i := sort.Search(len(m.timers), func(i int) bool { return m.timers[i].due.After(due) })
	m.timers = slices.Insert(m.timers, i, timer{due, fire})
}

// every repeats fire until it returns false.
func (m *Machine) every(interval time.Duration, fire func() bool) {
	m.after(interval, func() {
		if fire() {
			m.every(interval, fire)
		}
	})
}

func (m *Machine) newUUID() uuid.UUID {
	return uuid.Must(uuid.NewRandomFromReader(m.entropy)) // ChaCha8 never fails to read
}

func (m *Machine) info() *pb.MasterInfo { return m.InfoOf(m.config.ID, m.config.Port) }

// InfoOf returns what a master of the cluster says of itself.
func (m *Machine) InfoOf(id string, port int) *pb.MasterInfo {
	const (
		loopbackInNetworkOrder = 0x0100007f
		quotaV2                = 3 // newer than mesos-go
	)
	return &pb.MasterInfo{
		ID: id, IP: loopbackInNetworkOrder, Port: new(uint32(port)),
		PID: new(fmt.Sprintf("master@%s:%d", IP, port)), Hostname: new(IP), Version: new(Version), Domain: m.config.Domain,
		Address: &pb.Address{Hostname: new(IP), IP: new(IP), Port: int32(port)},
		Capabilities: []pb.MasterInfo_Capability{
			{Type: pb.MasterInfo_Capability_AGENT_UPDATE}, {Type: pb.MasterInfo_Capability_AGENT_DRAINING}, {Type: quotaV2},
		},
	}
}

// Reply is the HTTP answer to a call.
type Reply struct {
	// Code is 0 if nothing listens.
	Code int
	// Location comes with a redirect.
	Location string
	// Text is the reason for a refusal.
	Text string
	// Stream names the stream that a SUBSCRIBE opened. For a scheduler it is the Mesos-Stream-Id.
	Stream string
	// Body is an operator call's result, if it has one.
	Body Message
}

var (
	replyOK       = Reply{Code: http.StatusOK}
	replyAccepted = Reply{Code: http.StatusAccepted}
)

func badRequest(format string, args ...any) Reply {
	return Reply{Code: http.StatusBadRequest, Text: fmt.Sprintf(format, args...)}
}

func notImplemented(what any) Reply {
	return Reply{Code: http.StatusNotImplemented, Text: fmt.Sprintf("The stand-in does not support %v; use real Mesos", what)}
}

// faultIf is the building block of validation, where a fault is a text for the
// client and "" means none.
func faultIf(wrong bool, format string, args ...any) string {
	if !wrong {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func firstFault[T any](items []T, check func(T) string) string {
	for _, item := range items {
		if fault := check(item); fault != "" {
			return fault
		}
	}
	return ""
}

// find returns the first match, or nil.
func find[T any](items []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return nil
}

// without leaves items as they are, so that a loop over them may remove some.
func without[T comparable](items []T, unwanted T) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return item == unwanted })
}
