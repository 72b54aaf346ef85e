package master

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-zookeeper/zk"

	"myriad/internal/zookeeper"
)

const (
	defaultPort = "5050"
	// Beside the masters' nodes lie others, such as log_replicas.
	infoPrefix  = "json.info_"
	redialPause = 250 * time.Millisecond
)

// Masters is a list of masters, or the place in ZooKeeper where they elect their leader.
type Masters struct {
	listed    []*url.URL
	election  zookeeper.Address
	zkTimeout time.Duration
}

// ParseMasters reads a zk:// URL, or a comma-separated list of host, host:port or base URLs.
func ParseMasters(list string, zkTimeout time.Duration) (Masters, error) {
	if strings.HasPrefix(list, zookeeper.Scheme) {
		return Masters{election: zookeeper.Parse(list), zkTimeout: zkTimeout}, nil
	}
	var masters Masters
	for address := range strings.SplitSeq(list, ",") {
		address = strings.TrimSpace(address)
		if !strings.Contains(address, "://") {
			address = "http://" + address
		}
		master, err := url.Parse(address)
		if err != nil || master.Hostname() == "" {
			return Masters{}, errors.New("a master's address is not host:port")
		}
		if master.Port() == "" && master.Scheme == "http" {
			master.Host += ":" + defaultPort
		}
		masters.listed = append(masters.listed, master)
	}
	return masters, nil
}

// Hosts returns host:port of the masters, or else of their ZooKeeper servers.
func (m Masters) Hosts() []string {
	hosts := slices.Clone(m.election.Servers)
	for _, master := range m.listed {
		hosts = append(hosts, master.Host)
	}
	return hosts
}

// sighting is what is known of the masters at one time.
type sighting struct {
	// masters holds base URLs, the likeliest leader first. problem says why it is empty.
	masters []*url.URL
	problem error
	// outdated ends once another master is known to lead.
	outdated context.Context
}

// lookout keeps the latest sighting.
type lookout struct {
	mu      sync.Mutex
	current sighting
	leader  string
	outdate context.CancelCauseFunc
}

var errNewLeader = errors.New("ZooKeeper names another master as the leader")

func (l *lookout) latest() sighting {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.current
}

// note keeps the masters that it has if there are no new ones: they may well lead while ZooKeeper is away.
func (l *lookout) note(leader string, masters []*url.URL, problem error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current.problem = problem; len(masters) > 0 {
		l.current.masters = masters
	}
	if l.outdate == nil || leader != "" && leader != l.leader {
		if l.outdate != nil {
			l.outdate(errNewLeader)
		}
		l.current.outdated, l.outdate = context.WithCancelCause(context.Background())
		l.leader = leader
	}
}

// watch returns once it has had a first look, and goes on until ctx ends.
func (m Masters) watch(ctx context.Context, running *sync.WaitGroup) *lookout {
	l := &lookout{}
	if m.listed != nil {
		l.note("", m.listed, nil)
		return l
	}
	looked := make(chan struct{})
	first := sync.OnceFunc(func() { close(looked) })
	running.Go(func() {
		defer first()
		for ctx.Err() == nil {
			l.note("", nil, m.followElection(ctx, func(leader string, masters []*url.URL, problem error) {
				l.note(leader, masters, problem)
				first()
			}))
			first()
			select {
			case <-ctx.Done():
			case <-time.After(redialPause):
			}
		}
	})
	<-looked
	return l
}

// followElection returns why its session is of no more use.
func (m Masters) followElection(ctx context.Context, note func(leader string, masters []*url.URL, problem error)) error {
	session, err := zookeeper.Dial(ctx, m.election, m.zkTimeout)
	if err != nil {
		return err
	}
	defer session.Close()
	defer context.AfterFunc(ctx, session.Close)()
	for path := m.election.Path; ; {
		names, _, changed, err := session.ChildrenW(path)
		if errors.Is(err, zk.ErrNoNode) {
			return fmt.Errorf("there is no %s; give the path of the masters' --zk", m.election)
		} else if err != nil {
			return zookeeper.Explain(path, err)
		}
		names = zookeeper.InSequence(slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, infoPrefix) }))
		var leader string
		var masters []*url.URL
		for _, name := range names {
			master, err := readMaster(session, path+"/"+name)
			if errors.Is(err, zk.ErrNoNode) {
				continue // it has just left
			} else if err != nil {
				return err
			}
			leader, masters = cmp.Or(leader, name+" "+master.Host), append(masters, master)
		}
		note(leader, masters, fmt.Errorf("no master is registered at %s", m.election))
		select {
		case <-changed:
		case <-session.Life.Done():
			return zookeeper.ErrLost
		}
	}
}

// readMaster decodes only the address: the rest has names that mesos-go does not know.
func readMaster(session *zookeeper.Session, path string) (*url.URL, error) {
	text, _, err := session.Get(path)
	if err != nil {
		return nil, zookeeper.Explain(path, err)
	}
	var info struct {
		Address struct {
			IP, Hostname string
			Port         int
		}
	}
	if address := &info.Address; json.Unmarshal(text, &info) == nil && address.Port > 0 {
		return &url.URL{Scheme: "http", Host: net.JoinHostPort(cmp.Or(address.IP, address.Hostname), strconv.Itoa(address.Port))}, nil
	}
	return nil, fmt.Errorf("ZooKeeper node %s holds no master's address", path)
}
