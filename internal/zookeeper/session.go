package zookeeper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-zookeeper/zk"
)

// A server that takes a connection and then says nothing would hold the library for minutes.
const dialLimit = 5 * time.Second

// ErrLost means that a session has ended. What it was writing may or may not have been written.
var ErrLost = errors.New("contact with ZooKeeper is lost")

// Session is one session. The library would reconnect, and quietly open another
// if this one has expired, so it is closed when its connection first breaks.
type Session struct {
	*zk.Conn
	// ACL is for new nodes.
	ACL []zk.ACL
	// Life ends with the session, and every call then returns.
	Life context.Context
	end  context.CancelCauseFunc
}

// Dial tries each server once. The session outlives ctx.
func Dial(ctx context.Context, address Address, timeout time.Duration) (*Session, error) {
	s := &Session{ACL: zk.WorldACL(zk.PermAll)}
	s.Life, s.end = context.WithCancelCause(context.Background())
	defer context.AfterFunc(ctx, func() { s.end(context.Cause(ctx)) })()
	servers := &serverList{exhausted: s.end}
	established := make(chan struct{})
	var hadSession atomic.Bool
	onEvent := func(event zk.Event) {
		switch {
		case event.Type != zk.EventSession:
		case event.State == zk.StateHasSession && !hadSession.Swap(true):
			close(established)
		case event.State == zk.StateDisconnected && hadSession.Load():
			s.end(ErrLost)
		}
	}
	patience := time.AfterFunc(dialLimit, func() { s.end(fmt.Errorf("no answer in %s", dialLimit)) })
	defer patience.Stop()
	conn, _, err := zk.Connect(address.Servers, timeout,
		zk.WithHostProvider(servers), zk.WithDialer(servers.dial), zk.WithEventCallback(onEvent), zk.WithLogger(silence{}))
	if err != nil {
		s.end(err)
		return nil, err
	}
	s.Conn = conn
	context.AfterFunc(s.Life, func() {
		conn.Close()
		servers.hangUp()
	})
	select {
	case <-s.Life.Done():
	case <-established:
		if address.HasCredentials() {
			s.ACL, err = zk.AuthACL(zk.PermAll), conn.AddAuth("digest", []byte(*address.credentials))
		}
	}
	if err = cmp.Or(context.Cause(s.Life), err); err != nil {
		s.end(err)
		return nil, fmt.Errorf("ZooKeeper %s: %w", strings.Join(address.Servers, ","), err)
	}
	return s, nil
}

// Close returns once ZooKeeper has removed the session's ephemeral nodes, or has had a second to.
func (s *Session) Close() {
	if !errors.Is(context.Cause(s.Life), ErrLost) {
		s.Conn.Close()
	}
	s.end(ErrLost)
}

// Explain gives an error of a call its cause, which is ErrLost if the call may succeed in another session.
func Explain(path string, err error) error {
	_, failedToSend := errors.AsType[net.Error](err)
	passing := []error{zk.ErrConnectionClosed, zk.ErrClosing, zk.ErrNoServer, zk.ErrSessionExpired, zk.ErrSessionMoved}
	switch {
	case err == nil:
		return nil
	case failedToSend || slices.Contains(passing, err):
		return ErrLost
	case errors.Is(err, zk.ErrNoAuth):
		return fmt.Errorf("ZooKeeper denies access to %s (%w); put the user and password that own it before the servers, as in user:password@host:2181", path, err)
	default:
		return fmt.Errorf("ZooKeeper node %s: %w", path, err)
	}
}

// MakePath makes a node unless it is there. Ancestors that it makes let others add nodes of their own.
func (s *Session) MakePath(path string) error {
	return Explain(path, s.makePath(path, s.ACL))
}

func (s *Session) makePath(path string, acl []zk.ACL) error {
	// An ancestor may forbid creating, even of what is there.
	if exists, _, err := s.Exists(cmp.Or(path, "/")); exists || err != nil {
		return err
	}
	if err := s.makePath(path[:strings.LastIndexByte(path, '/')], append(zk.WorldACL(zk.PermRead|zk.PermCreate), s.ACL...)); err != nil {
		return err
	}
	if _, err := s.Create(path, nil, zk.FlagPersistent, acl); !errors.Is(err, zk.ErrNodeExists) {
		return err
	}
	return nil
}

// InSequence sorts the names of sequential nodes, oldest first.
func InSequence(names []string) []string {
	const digits = 10
	number := func(name string) string { return name[max(len(name)-digits, 0):] }
	return slices.SortedFunc(slices.Values(names), func(a, b string) int { return strings.Compare(number(a), number(b)) })
}

// serverList hands names to the dialer unresolved. The library's own list
// resolves them once, and fails if any one of them is unknown.
type serverList struct {
	servers   []string
	tried     int
	failure   error
	exhausted func(error)
	conn      atomic.Pointer[net.Conn]
}

func (l *serverList) Init(servers []string) error {
	l.servers = servers
	return nil
}

func (l *serverList) Len() int { return len(l.servers) }

func (l *serverList) Connected() { l.tried = len(l.servers) }

func (l *serverList) Next() (server string, pause bool) {
	if l.tried == len(l.servers) {
		l.exhausted(cmp.Or(l.failure, errors.New("it opens no session, as when it has no quorum")))
		return "", true
	}
	l.tried++
	return l.servers[l.tried-1], false
}

func (l *serverList) dial(network, address string, limit time.Duration) (net.Conn, error) {
	conn, err := net.DialTimeout(network, address, limit)
	if l.failure = err; err == nil {
		l.conn.Store(&conn)
	}
	return conn, err
}

func (l *serverList) hangUp() {
	if conn := l.conn.Load(); conn != nil {
		(*conn).Close()
	}
}

// silence drops the library's log, whose failures all come back as errors.
type silence struct{}

func (silence) Printf(string, ...any) {}
