package master

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"

	"myriad/internal/mesos/wire"
)

const maxVersionBytes = 64 << 10

// Version asks the masters for theirs, until one answers. It needs no credentials.
func (m Masters) Version(ctx context.Context) (address, version string, err error) {
	var watching sync.WaitGroup
	ctx, stop := context.WithCancel(ctx)
	defer watching.Wait()
	defer stop()
	seen := m.watch(ctx, &watching).latest()
	err = seen.problem
	for _, master := range seen.masters {
		if version, err = versionAt(ctx, master); err == nil {
			return master.Host, version, nil
		}
	}
	return "", "", err
}

func versionAt(ctx context.Context, master *url.URL) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, master.Scheme+"://"+master.Host+"/version", nil)
	if err != nil {
		return "", err
	}
	request.Close = true
	response, err := wire.NewHTTPClient().Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var reply struct{ Version string }
	if json.NewDecoder(io.LimitReader(response.Body, maxVersionBytes)).Decode(&reply) != nil || reply.Version == "" {
		return "", fmt.Errorf("%s answers %s, and not as a Mesos master does", master.Host, response.Status)
	}
	return reply.Version, nil
}
