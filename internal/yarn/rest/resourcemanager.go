package rest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"

	"myriad/internal/yarn"
	"myriad/internal/yarn/tracker"
)

const clusterPath = "/ws/v1/cluster"

var errNotActive = errors.New("it is not the active ResourceManager")

// ResourceManager talks to whichever of a cluster's ResourceManagers is active.
type ResourceManager struct {
	caller
	addresses []string
	active    atomic.Pointer[string]
}

// NewResourceManager takes the base URLs of their web ports, at least one.
func NewResourceManager(addresses []string, user string) *ResourceManager {
	rm := &ResourceManager{caller: newCaller(user), addresses: addresses}
	rm.active.Store(&addresses[0])
	return rm
}

// Do answers a request.
func (rm *ResourceManager) Do(ctx context.Context, request yarn.Request) yarn.Answer {
	switch request := request.(type) {
	case yarn.Look:
		var seen yarn.Seen
		err := rm.onActive(func(base string) (err error) {
			seen, err = rm.look(ctx, base, request)
			return err
		})
		seen.For, seen.Problem = request.For, problem(err)
		return seen
	case yarn.Survey:
		var surveyed yarn.Surveyed
		surveyed.Problem = problem(rm.onActive(func(base string) (err error) {
			surveyed, err = rm.survey(ctx, base, request)
			return err
		}))
		return surveyed
	case yarn.Beat:
		registered, err := tracker.Beat(ctx, request.Tracker, rm.user, request.NodeID)
		return yarn.Tracked{NodeID: request.NodeID, Registered: registered, Problem: problem(err)}
	case yarn.Unregister:
		return yarn.Tracked{NodeID: request.NodeID, Problem: problem(tracker.Unregister(ctx, request.Tracker, rm.user, request.NodeID))}
	default:
		panic(fmt.Sprintf("no answer to %T", request))
	}
}

func problem(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// onActive runs work on the ResourceManager that last answered, then on the
// one that it redirects to, then on the others.
func (rm *ResourceManager) onActive(work func(base string) error) error {
	candidates := slices.Concat([]string{*rm.active.Load()}, rm.addresses)
	var tried []string
	var first error
	for i := 0; i < len(candidates) && len(tried) <= len(rm.addresses); i++ {
		base := candidates[i]
		if slices.Contains(tried, base) {
			continue
		}
		tried = append(tried, base)
		err := work(base)
		if err == nil {
			rm.active.Store(&base)
			return nil
		}
		if r, refused := errors.AsType[*refusal](err); refused && r.code == http.StatusTemporaryRedirect {
			err = errNotActive
			if r.location != nil {
				candidates = slices.Insert(candidates, i+1, r.location.Scheme+"://"+r.location.Host)
			}
		}
		if failure, ok := errors.AsType[*url.Error](err); ok {
			err = failure.Err // without the URL, the text is the same for every request
		}
		if first == nil {
			first = fmt.Errorf("ResourceManager %s: %w", base, err)
		}
	}
	return first
}

func (rm *ResourceManager) look(ctx context.Context, base string, look yarn.Look) (yarn.Seen, error) {
	path := clusterPath + "/nodes/" + url.PathEscape(look.NodeID)
	var resizeErr error
	if look.Resize != nil {
		resizeErr = rm.call(ctx, base, path+"/resource", nil, resizeBody(*look.Resize), nil)
		if r, refused := errors.AsType[*refusal](resizeErr); resizeErr != nil && (!refused || r.code == http.StatusTemporaryRedirect) {
			return yarn.Seen{}, resizeErr
		}
	}
	var reply struct{ Node nodeJSON }
	err := rm.call(ctx, base, path, nil, nil, &reply)
	if r, refused := errors.AsType[*refusal](err); refused && r.code == http.StatusNotFound && r.fromHadoop {
		return yarn.Seen{Node: yarn.Node{ID: look.NodeID}}, nil
	}
	seen := yarn.Seen{Node: reply.Node.decode()}
	// For a node that has stopped, the refusal says nothing more.
	if seen.Node.Registered() {
		seen.Refusal = problem(resizeErr)
	}
	return seen, err
}

func resizeBody(size yarn.Size) any {
	return map[string]any{
		"resource": map[string]int64{"memory": size.MemMB, "vCores": size.VCores},
		// YARN kills what no longer fits once this has passed, and a timeout set
		// earlier outlasts a later -1. The largest value is 24 days.
		"overCommitTimeout": math.MaxInt32,
	}
}

type nodeJSON struct {
	ID, State, HealthReport                 string
	NumContainers                           int
	UsedMemoryMB, AvailMemoryMB             int64
	UsedVirtualCores, AvailableVirtualCores int64
	UsedResource                            *struct{}
	TotalResource                           struct{ Memory, VCores int64 }
}

func (n nodeJSON) decode() yarn.Node {
	used := yarn.Size{MemMB: n.UsedMemoryMB, VCores: n.UsedVirtualCores}
	node := yarn.Node{
		ID: n.ID, State: n.State, HealthReport: n.HealthReport,
		Measured: n.UsedResource != nil, Used: used, Containers: n.NumContainers,
		// totalResource changes before the scheduler does, so it proves nothing.
		Size: used.Plus(yarn.Size{MemMB: n.AvailMemoryMB, VCores: n.AvailableVirtualCores}),
	}
	// The scheduler has nothing of an unhealthy node, and takes totalResource when that recovers.
	if node.Unhealthy() {
		node.Measured, node.Size = true, yarn.Size{MemMB: n.TotalResource.Memory, VCores: n.TotalResource.VCores}
	}
	return node
}
