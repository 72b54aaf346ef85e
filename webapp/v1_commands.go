package webapp

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"time"

	"myriad/scheduler/core"
	"myriad/scheduler/placement"
	"myriad/webapp/api"
)

// A drain that may take longer than this has no deadline.
const longestDeadline = 366 * 24 * time.Hour

func readWait(wait api.Wait) (core.Wait, error) {
	if seconds := wait.DeadlineSeconds; seconds < 0 || seconds > longestDeadline.Seconds() {
		return core.Wait{}, fmt.Errorf("'deadlineSeconds' must be from 0, for none, to %.0f, not %g", longestDeadline.Seconds(), seconds)
	}
	return core.Wait{Deadline: time.Duration(math.Ceil(wait.DeadlineSeconds * float64(time.Second))), Force: wait.Force}, nil
}

func (s *server) drain(command func(context.Context, string, core.Wait) (string, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request api.DrainRequest
		err := readJSON(r, &request)
		wait, waitErr := readWait(request.Wait)
		var id string
		if err = cmp.Or(err, waitErr); err == nil {
			id, err = command(r.Context(), request.Node, wait)
		}
		if err != nil {
			fail(w, r, err)
			return
		}
		writeJSON(w, http.StatusAccepted, api.FlexResponse{Nodes: []string{id}})
	}
}

func (s *server) cancelDrain(ctx context.Context, node string, _ core.Wait) (string, error) {
	return s.scheduler.CancelDrain(ctx, node)
}

func (s *server) flex(command func(context.Context, core.Flex) (core.Flexed, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request api.FlexRequest
		err := readJSON(r, &request)
		wait, waitErr := readWait(request.Wait)
		strategy, strategyErr := placement.ParseStrategy(request.Strategy)
		flex := core.Flex{Profile: request.Profile, Instances: request.Instances, Constraints: request.Constraints, Strategy: strategy, Wait: wait}
		var flexed core.Flexed
		if err = cmp.Or(err, waitErr, strategyErr); err == nil {
			flexed, err = command(r.Context(), flex)
		}
		if err != nil {
			fail(w, r, err)
			return
		}
		response := api.FlexResponse{Nodes: append([]string{}, flexed.Nodes...)}
		if len(flexed.Nodes) < request.Instances {
			response.Warning = shortfall(flex, flexed)
		}
		writeJSON(w, http.StatusAccepted, response)
	}
}

func (s *server) export(w http.ResponseWriter, r *http.Request) {
	backup, err := s.scheduler.Export(r.Context())
	if err != nil {
		fail(w, r, err)
		return
	}
	writeJSON(w, http.StatusOK, backup)
}

// shortfall says why a flexdown removes fewer nodes than it was asked to.
func shortfall(flex core.Flex, flexed core.Flexed) string {
	cause := fmt.Sprintf("profile %q has %d", flex.Profile, flexed.Wanted)
	if len(flexed.Nodes) < flexed.Wanted {
		cause += fmt.Sprintf(", and the constraint holds for %d", len(flexed.Nodes))
	}
	return fmt.Sprintf("%d of the %d nodes asked for will be removed: %s", len(flexed.Nodes), flex.Instances, cause)
}
