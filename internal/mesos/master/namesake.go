package master

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/mesos/mesos-go/api/v1/lib/master"

	"myriad/internal/mesos/operator"
	"myriad/internal/mesos/wire"
)

// checkNoNamesake keeps a scheduler that lacks its state from starting a second
// cluster. A framework that is away and holds nothing does not count: a crash
// between a first SUBSCRIBE and the storing of its ID leaves one.
func (c *Client) checkNoNamesake(ctx context.Context, base *url.URL) error {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	listing, err := operator.Ask(ctx, c.http, strings.TrimSuffix(base.String(), "/"), c.credentials(), &master.Call{Type: master.Call_GET_FRAMEWORKS})
	if refusal, refused := errors.AsType[*wire.Refusal](err); refused && refusal.Code >= http.StatusBadRequest && refusal.Code < http.StatusInternalServerError {
		slog.Warn("Mesos does not list its frameworks, so one of the same name would go unnoticed", "error", err)
		return nil
	} else if err != nil {
		return err
	}
	for _, other := range listing.GetGetFrameworks().GetFrameworks() {
		if other.FrameworkInfo.Name == c.framework.Name && (other.Connected || len(other.AllocatedResources) > 0) {
			return final{fmt.Errorf("the framework %q is live in Mesos with the ID %s, and this scheduler has no state of it; "+
				"point stateDir or zkServers at that state, restore it with `myriad state import`, "+
				"tear that framework down in Mesos, or choose another frameworkName", c.framework.Name, other.FrameworkInfo.GetID().GetValue())}
		}
	}
	return nil
}
