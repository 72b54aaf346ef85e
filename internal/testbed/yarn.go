package testbed

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"myriad/internal/devcluster/host"
	"myriad/internal/yarn"
)

// YARN asks a ResourceManager through its REST API.
type YARN struct {
	t    T
	base func() string
}

// NewYARN returns a view of the ResourceManager whose base URL is given by active.
func NewYARN(t T, active func() string) YARN { return YARN{t, active} }

func (y YARN) url() string { return y.base() + "/ws/v1/cluster" }

// Get decodes the answer of a path under /ws/v1/cluster.
func (y YARN) Get(path string, reply any) {
	y.t.Helper()
	Check(y.t, host.GetJSON(y.t.Context(), y.url()+path, reply))
}

// Node is a NodeManager as the ResourceManager sees it.
type Node struct {
	ID         string `json:"id"`
	WebAddress string `json:"nodeHTTPAddress"`
	Containers int    `json:"numContainers"`
	Size       Size   `json:"totalResource"`
}

// Load is what YARN's scheduler has in force for a node.
type Load struct {
	ID, Version                             string
	NumContainers                           int
	UsedMemoryMB, AvailMemoryMB             int64
	UsedVirtualCores, AvailableVirtualCores int64
}

// Used returns what the node's containers take.
func (l Load) Used() yarn.Size { return yarn.Size{MemMB: l.UsedMemoryMB, VCores: l.UsedVirtualCores} }

// Size returns the room for containers, of which an anchor has none.
func (l Load) Size() yarn.Size {
	if l.Version == "anchor" {
		return yarn.Size{}
	}
	return l.Used().Plus(yarn.Size{MemMB: l.AvailMemoryMB, VCores: l.AvailableVirtualCores})
}

// Loads returns those of the nodes whose state is RUNNING.
func (y YARN) Loads(ctx context.Context) ([]Load, error) {
	var reply struct{ Nodes struct{ Node []Load } }
	err := host.GetJSON(ctx, y.url()+"/nodes?states=RUNNING", &reply)
	return reply.Nodes.Node, err
}

// Size is an amount of YARN's resources.
type Size struct {
	VCores int64 `json:"vCores"`
	MemMB  int64 `json:"memory"`
}

// RunningNodes returns the nodes whose state is RUNNING.
func (y YARN) RunningNodes() []Node {
	y.t.Helper()
	var reply struct{ Nodes struct{ Node []Node } }
	y.Get("/nodes?states=RUNNING", &reply)
	return reply.Nodes.Node
}

// RunningNode returns the node with the given ID, if its state is RUNNING.
func (y YARN) RunningNode(id string) (Node, bool) {
	y.t.Helper()
	nodes := y.RunningNodes()
	if i := slices.IndexFunc(nodes, func(node Node) bool { return node.ID == id }); i >= 0 {
		return nodes[i], true
	}
	return Node{}, false
}

// App is a YARN application.
type App struct {
	ID                string `json:"id"`
	State             string `json:"state"`
	FinalStatus       string `json:"finalStatus"`
	RunningContainers int    `json:"runningContainers"`
	MasterNode        string `json:"masterNodeId"`
	Name              string `json:"name"`
	StartedMS         int64  `json:"startedTime"`
}

// Apps returns all applications, whether they have ended or not.
func (y YARN) Apps() []App {
	y.t.Helper()
	var reply struct{ Apps struct{ App []App } }
	y.Get("/apps", &reply)
	return reply.Apps.App
}

// Attempts returns how many masters the application has had.
func (y YARN) Attempts(id string) int {
	y.t.Helper()
	var reply struct {
		AppAttempts struct{ AppAttempt []struct{} }
	}
	y.Get("/apps/"+id+"/appattempts", &reply)
	return len(reply.AppAttempts.AppAttempt)
}

// AwaitContainers waits until an application has just so many, and returns it.
func (y YARN) AwaitContainers(count int) (app App) {
	y.t.Helper()
	Eventually(y.t, func() error {
		apps := y.Apps()
		if i := slices.IndexFunc(apps, func(app App) bool { return app.RunningContainers == count }); i >= 0 {
			app = apps[i]
			return nil
		}
		return fmt.Errorf("no application has %d containers: %+v", count, apps)
	})
	return app
}

// SubmitSleep submits the cheapest application there is: one container of 1 vcore
// and 1024 MB that sleeps, and is not tried again. It returns the application's ID.
func (y YARN) SubmitSleep(seconds int) string {
	y.t.Helper()
	fresh := y.newApplication()
	y.send(http.MethodPost, "/apps", map[string]any{
		"application-id":    fresh.ID,
		"application-name":  "sleep",
		"application-type":  "YARN",
		"max-app-attempts":  1,
		"resource":          Size{VCores: 1, MemMB: 1024},
		"am-container-spec": map[string]any{"commands": map[string]any{"command": fmt.Sprint("sleep ", seconds)}},
	})
	return fresh.ID
}

type application struct {
	ID      string `json:"application-id"`
	Largest Size   `json:"maximum-resource-capability"`
}

func (y YARN) newApplication() (fresh application) {
	y.t.Helper()
	Check(y.t, host.CallJSON(y.t.Context(), http.MethodPost, y.url()+"/apps/new-application?user.name=test", nil, &fresh))
	return fresh
}

// LargestContainer returns the most that an application may now ask for.
func (y YARN) LargestContainer() Size {
	y.t.Helper()
	return y.newApplication().Largest
}

// KillApp asks the ResourceManager to end an application.
func (y YARN) KillApp(id string) {
	y.t.Helper()
	y.send(http.MethodPut, "/apps/"+id+"/state", map[string]any{"state": "KILLED"})
}

func (y YARN) send(method, path string, body any) {
	y.t.Helper()
	text, err := json.Marshal(body)
	Check(y.t, err)
	Check(y.t, host.CallJSON(y.t.Context(), method, y.url()+path+"?user.name=test", bytes.NewReader(text), nil))
}

// MastersMayFillTheCluster lifts the CapacityScheduler's limit, so that SubmitSleep can make a backlog.
var MastersMayFillTheCluster = map[string]string{"yarn.scheduler.capacity.maximum-am-resource-percent": "1"}
