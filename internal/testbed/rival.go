package testbed

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/user"
	"path/filepath"
	"sync"
	"time"

	"myriad/executor/nmtask"
	"myriad/internal/mesos"
	"myriad/internal/mesos/master"
	"myriad/internal/resources"
	"myriad/scheduler/placement"
)

// Framework is a subscription of the test's own, in the role "*".
type Framework struct {
	*master.Client
	ID string
}

// Subscribe returns once Mesos has taken the framework, which is new if id is
// empty. It acknowledges statuses, and passes on offers.
func (b *Bed) Subscribe(name, id string, answer func(mesos.Offer) mesos.Call) *Framework {
	b.t.Helper()
	masters, err := master.ParseMasters(b.Masters.URL(), 0)
	Check(b.t, err)
	self, err := user.Current()
	Check(b.t, err)
	f := &Framework{Client: master.NewClient(masters, master.Framework{Name: name, Role: "*", User: self.Username, FailoverTimeout: time.Hour}, "")}

	ctx, cancel := context.WithCancel(b.t.Context())
	var running sync.WaitGroup
	b.t.Cleanup(func() { cancel(); running.Wait() })
	subscribed, once := make(chan string, 1), sync.Once{}
	running.Go(func() {
		// It ends with ctx, a teardown or a failover, all of which are the test's doing.
		_ = f.Run(ctx, id, func() error { return nil }, func(event mesos.Event) {
			switch event := event.(type) {
			case mesos.Subscribed:
				once.Do(func() { subscribed <- event.FrameworkID })
			case mesos.Status:
				if event.UUID != nil {
					f.Send([]mesos.Call{mesos.Acknowledge{TaskID: event.TaskID, AgentID: event.AgentID, UUID: event.UUID}})
				}
			case mesos.Offers:
				for _, offer := range event {
					f.Send([]mesos.Call{answer(offer)})
				}
			}
		})
	})
	select {
	case f.ID = <-subscribed:
	case <-time.After(Patience):
		b.t.Fatalf("%s was not subscribed after %v", name, Patience)
	}
	return f
}

// Decline answers an offer that is of no use.
func Decline(offer mesos.Offer) mesos.Call {
	return mesos.Decline{OfferIDs: []string{offer.ID}, Refuse: time.Minute}
}

// Rival is a second framework that takes what it is offered, until it has enough.
type Rival struct {
	*Framework
	bed *Bed
}

// StartRival starts one that wants so many tasks of 1 cpu and 1024 MB, which
// sleep. It borrows Myriad's executor, with a script in place of Hadoop.
func (b *Bed) StartRival(wanted int) *Rival {
	b.t.Helper()
	home, err := os.MkdirTemp(b.Dir, "rival-")
	Check(b.t, err)
	Check(b.t, os.Mkdir(filepath.Join(home, "bin"), 0o755))
	Check(b.t, os.WriteFile(filepath.Join(home, "bin", "yarn"), []byte("#!/bin/sh\nexec sleep 3600\n"), 0o755))
	files := httptest.NewServer(http.FileServer(http.Dir(filepath.Dir(Binary(b.t)))))
	b.t.Cleanup(files.Close)
	// An executor asks less often at a web port that answers, if only with 404.
	data, err := json.Marshal(nmtask.Config{
		WebPort: uint64(files.Listener.Addr().(*net.TCPAddr).Port), Environment: map[string]string{"YARN_HOME": home},
	})
	Check(b.t, err)

	half := resources.Amount{CPUs: resources.FromFloat(0.5), MemMB: resources.Units(512)}
	need, launched := placement.Need{Amount: half.Plus(half), Executor: half}, 0
	return &Rival{bed: b, Framework: b.Subscribe("rival", "", func(offer mesos.Offer) mesos.Call {
		accept, pool := mesos.Accept{OfferIDs: []string{offer.ID}, Refuse: time.Minute}, placement.NewPool(offer.Resources)
		for ; launched < wanted && pool.Holds(&need); launched++ {
			grant, _ := pool.Take(&need, nil)
			id := fmt.Sprint("rival-", launched)
			accept.Tasks = append(accept.Tasks, mesos.Task{
				ID: id, Name: id, AgentID: offer.AgentID, Resources: grant.Task, Data: data,
				Executor: mesos.Executor{ID: id, URI: files.URL + "/myriad-executor", Resources: grant.Executor},
			})
		}
		if len(accept.Tasks) == 0 {
			return Decline(offer)
		}
		return accept
	})}
}

// Tasks returns how many Mesos holds for the rival.
func (r *Rival) Tasks() (count int) {
	r.bed.t.Helper()
	for _, task := range r.bed.Mesos.Tasks() {
		if task.FrameworkID == r.ID {
			count++
		}
	}
	return count
}

// Await waits until the rival has at least so many tasks.
func (r *Rival) Await(tasks int) {
	r.bed.t.Helper()
	Eventually(r.bed.t, func() error {
		if has := r.Tasks(); has < tasks {
			return fmt.Errorf("the rival has %d of %d tasks", has, tasks)
		}
		return nil
	})
}

// Leave ends the rival and its tasks.
func (r *Rival) Leave() { r.Send([]mesos.Call{mesos.Teardown{}}) }
