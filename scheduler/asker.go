package scheduler

import (
	"context"
	"sync"

	"myriad/internal/yarn"
	"myriad/internal/yarn/rest"
	"myriad/profiles"
)

// asker puts the core's requests to YARN, a few at a time.
type asker struct{ requests chan yarn.Request }

// startAsker makes no change in YARN unless confirm has just passed.
func startAsker(ctx context.Context, workers *sync.WaitGroup, rm YARN, confirm func() error, answered func(yarn.Answer)) *asker {
	// The core has one request in flight for each node at most, and a few of its own.
	a := &asker{requests: make(chan yarn.Request, 4*profiles.MaxNodes)}
	for range rest.MaxConcurrent {
		workers.Go(func() {
			for {
				select {
				case request := <-a.requests:
					if request.Changes() && confirm() != nil {
						return
					}
					answered(rm.Do(ctx, request))
				case <-ctx.Done():
					return
				}
			}
		})
	}
	return a
}

func (a *asker) Ask(requests []yarn.Request) {
	for _, request := range requests {
		a.requests <- request
	}
}
