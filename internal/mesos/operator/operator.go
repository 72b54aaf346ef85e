// Package operator calls the operator API of a Mesos master.
package operator

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/mesos/mesos-go/api/v1/lib/master"

	"myriad/internal/mesos/wire"
)

// Path is where the API lies below a master's base URL.
const Path = "/api/v1"

const maxReplyBytes = 256 << 20

// Ask makes one call. A call that has no result gives an empty one.
func Ask(ctx context.Context, client *http.Client, baseURL string, header http.Header, call *master.Call) (*master.Response, error) {
	response, err := wire.Post(ctx, client, baseURL+Path, header, call)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var reply master.Response
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err == nil {
		err = reply.Unmarshal(body)
	}
	if err != nil {
		return nil, fmt.Errorf("read the answer to %s: %w", call.Type, err)
	}
	return &reply, nil
}
