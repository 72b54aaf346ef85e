package store

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-zookeeper/zk"
	"golang.org/x/sync/errgroup"

	"myriad/internal/zookeeper"
)

// Each process in line has an ephemeral node below this one, and the oldest leads.
// A shutdown raises the version of this node itself.
const lineNode = "/schedulers"

// Election is the Keeper of a state in ZooKeeper.
type Election struct {
	root    zookeeper.Address
	timeout time.Duration
	url     string
	token   string
	// run starts the names of this process's nodes.
	run string
	// shutdowns is the version of lineNode that this process first saw.
	shutdowns *int32
}

// candidate is the content of a node in line.
type candidate struct {
	URL string `json:"url,omitempty"`
	// Proof shows that it has the API's token, which standbys will be sending it.
	Proof []byte `json:"proof,omitempty"`
}

// NewElection puts a scheduler that answers at url in line. With no url, the
// process is a tool, which is refused rather than wait.
func NewElection(root zookeeper.Address, timeout time.Duration, url, token string) *Election {
	return &Election{root: root, timeout: timeout, url: url, token: token, run: rand.Text()[:12] + "-"}
}

func (e *Election) String() string { return e.root.String() }

func (e *Election) proof(url string) []byte {
	mac := hmac.New(sha256.New, []byte(e.token))
	mac.Write([]byte("scheduler " + url))
	return mac.Sum(nil)
}

// Hold uses a session of its own, and gives up its place in line when it returns.
func (e *Election) Hold(ctx context.Context, watch func(Line), work func(context.Context, Store) error) error {
	session, err := zookeeper.Dial(ctx, e.root, e.timeout)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrInterrupted, err)
	}
	defer session.Close()
	defer watch(Line{})
	own, err := e.enter(session)
	if err != nil {
		return interrupted(err)
	}
	following, stop := context.WithCancel(ctx)
	defer stop()
	group, following := errgroup.WithContext(following)
	won := make(chan struct{})
	group.Go(func() error { return interrupted(e.follow(following, session, own, watch, won)) })
	select {
	case <-following.Done():
		return group.Wait()
	case <-won:
	}
	err = work(following, &ZooKeeper{session: session, root: e.root, fence: e.root.Path + lineNode + "/" + own})
	stop()
	if lost := group.Wait(); lost != nil && (err == nil || errors.Is(err, context.Canceled)) {
		return lost
	}
	return err
}

func interrupted(err error) error {
	if errors.Is(err, zookeeper.ErrLost) {
		return fmt.Errorf("%w: %w", ErrInterrupted, err)
	}
	return err
}

// enter returns the name of the new node. It first removes those of this process's
// lost sessions, which would keep everyone waiting until they time out.
func (e *Election) enter(session *zookeeper.Session) (string, error) {
	path := e.root.Path + lineNode
	for _, node := range []string{e.root.Path, path} {
		if err := session.MakePath(node); err != nil {
			return "", err
		}
	}
	names, _, err := session.Children(path)
	for _, name := range names {
		if err == nil && strings.HasPrefix(name, e.run) {
			if err = session.Delete(path+"/"+name, -1); errors.Is(err, zk.ErrNoNode) {
				err = nil
			}
		}
	}
	if err != nil {
		return "", zookeeper.Explain(path, err)
	}
	content, _ := json.Marshal(candidate{e.url, e.proof(e.url)}) // cannot fail for strings
	made, err := session.Create(path+"/"+e.run, content, zk.FlagEphemeralSequential, session.ACL)
	return strings.TrimPrefix(made, path+"/"), zookeeper.Explain(path, err)
}

// follow watches the line until this process is no longer in it, and closes won once it is first.
func (e *Election) follow(ctx context.Context, session *zookeeper.Session, own string, watch func(Line), won chan<- struct{}) error {
	path := e.root.Path + lineNode
	for {
		names, stat, changed, err := session.ChildrenW(path)
		if errors.Is(err, zk.ErrNoNode) || err == nil && !slices.Contains(names, own) {
			return fmt.Errorf("%w: this scheduler's node below %s was deleted", ErrInterrupted, path)
		} else if err != nil {
			return zookeeper.Explain(path, err)
		}
		if e.shutdowns == nil {
			e.shutdowns = &stat.Version
		}
		// The leader that wiped the state leaves by itself.
		if stat.Version != *e.shutdowns && won != nil {
			return ErrShutDown
		}
		line, err := e.readLine(session, zookeeper.InSequence(names), own)
		if err != nil {
			return err
		}
		if watch(line); line.Leads && won != nil {
			close(won)
			won = nil
		}
		select {
		case <-changed:
		case <-session.Life.Done():
			return zookeeper.ErrLost
		case <-ctx.Done():
			return nil
		}
	}
}

func (e *Election) readLine(session *zookeeper.Session, names []string, own string) (Line, error) {
	line, ahead := Line{Leads: names[0] == own}, true
	for _, name := range names {
		path := e.root.Path + lineNode + "/" + name
		content, _, err := session.Get(path)
		// The watch has fired for one that has left.
		if err != nil && !errors.Is(err, zk.ErrNoNode) {
			return Line{}, zookeeper.Explain(path, err)
		}
		var other candidate
		_ = json.Unmarshal(content, &other) // what cannot be read has no URL, as a tool has none
		switch ahead = ahead && name != own; {
		case ahead && e.url == "":
			return Line{}, fmt.Errorf("the state at %s is in use; stop every scheduler first, and give one that was killed %s to time out", e, e.timeout)
		case ahead && other.URL == "":
			return Line{}, nil
		case ahead && !hmac.Equal(other.Proof, e.proof(other.URL)):
			return Line{}, fmt.Errorf("the scheduler at %.200q has another token; give all schedulers the same tokenFile and requireToken, or stop them all to change those", other.URL)
		case other.URL != "" && !slices.Contains(line.URLs, other.URL):
			line.URLs = append(line.URLs, other.URL)
		}
	}
	return line, nil
}
