// Package webapp serves the REST API and the dashboard.
package webapp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/gorilla/mux"

	"myriad/scheduler"
	"myriad/scheduler/config"
	"myriad/scheduler/core"
	"myriad/scheduler/store"
	"myriad/webapp/api"
	"myriad/webapp/dashboard"
)

const (
	maxBodyBytes = 1 << 20
	readyPath    = "/readyz"
)

// Scheduler is what the API controls.
type Scheduler interface {
	FlexUp(context.Context, core.Flex) (core.Flexed, error)
	FlexDown(context.Context, core.Flex) (core.Flexed, error)
	Drain(ctx context.Context, node string, wait core.Wait) (string, error)
	CancelDrain(ctx context.Context, node string) (string, error)
	Teardown(context.Context) error
	Events(limit int) []core.Event
	Snapshot(ctx context.Context, after string) scheduler.Snapshot
	Cluster() core.ClusterView
	Leadership() scheduler.Leadership
	Export(context.Context) (store.Backup, error)
}

type server struct {
	scheduler Scheduler
	config    *config.Config
}

// Handler returns all routes.
func Handler(s Scheduler, cfg *config.Config, token string, executor Artifact) http.Handler {
	app := &server{scheduler: s, config: cfg}
	routes := mux.NewRouter()
	routes.NotFoundHandler = refusal(http.StatusNotFound, "there is no such route")
	routes.MethodNotAllowedHandler = refusal(http.StatusMethodNotAllowed, "the route does not take this method")
	route := func(method, path string, handle http.HandlerFunc) {
		handler := http.MaxBytesHandler(app.atLeader(handle), maxBodyBytes)
		if cfg.RequireToken {
			handler = requireToken(token, handler)
		}
		routes.Handle(path, handler).Methods(method)
	}

	route(http.MethodGet, "/api/v1/status", app.status)
	route(http.MethodGet, "/api/v1/why", app.why)
	route(http.MethodPost, "/api/v1/flexup", app.flex(s.FlexUp))
	route(http.MethodPost, "/api/v1/flexdown", app.flex(s.FlexDown))
	route(http.MethodPost, "/api/v1/drain", app.drain(s.Drain))
	route(http.MethodPost, "/api/v1/drain/cancel", app.drain(app.cancelDrain))
	route(http.MethodGet, "/api/v1/events", app.events)
	route(http.MethodGet, "/api/v1/state", app.export)

	route(http.MethodPut, "/api/cluster/flexup", app.myriadFlexUp)
	route(http.MethodPut, "/api/cluster/flexdown", app.myriadFlexDown)
	route(http.MethodGet, "/api/state", app.myriadState)
	route(http.MethodGet, "/api/config", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, cfg.Public()) })
	route(http.MethodGet, "/api/artifacts/{name:config|binary}.tgz", refusal(http.StatusBadRequest, "Path does not exist"))
	route(http.MethodPost, "/api/framework/shutdown/framework", app.myriadShutdown)

	routes.HandleFunc("/healthz", func(w http.ResponseWriter, _ *http.Request) { writeText(w, http.StatusOK, "ok") })
	routes.Handle(readyPath, http.MaxBytesHandler(app.atLeader(http.HandlerFunc(app.ready)), 0))
	routes.MatcherFunc(func(r *http.Request, _ *mux.RouteMatch) bool { return executor.matches(r) }).Handler(executor)
	routes.MatcherFunc(func(r *http.Request, _ *mux.RouteMatch) bool { return !strings.HasPrefix(r.URL.Path, "/api/") }).
		Handler(dashboard.Handler())

	// With the token turned off, this is all that keeps another site's page from posting a shutdown.
	return http.NewCrossOriginProtection().Handler(routes)
}

// ready needs no token, so it gives no address away.
func (s *server) ready(w http.ResponseWriter, _ *http.Request) {
	if !s.scheduler.Cluster().Mesos.Connected {
		writeText(w, http.StatusServiceUnavailable, "not subscribed to Mesos")
		return
	}
	writeText(w, http.StatusOK, "ok")
}

func writeJSON(w http.ResponseWriter, code int, body any) {
	writeHeader(w, code, "application/json")
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}

func writeText(w http.ResponseWriter, code int, text string) {
	writeHeader(w, code, "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, text) // fails only if the client has gone
}

func writeHeader(w http.ResponseWriter, code int, contentType string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(code)
}

// refuse answers in JSON under /api/v1, and elsewhere in Apache Myriad's plain text.
func refuse(w http.ResponseWriter, r *http.Request, code int, reason string) {
	if strings.HasPrefix(r.URL.Path, "/api/v1/") {
		writeJSON(w, code, api.ErrorResponse{Error: reason})
		return
	}
	writeText(w, code, reason)
}

func refusal(code int, reason string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { refuse(w, r, code, reason) }
}

// fail answers for a command that was not carried out.
func fail(w http.ResponseWriter, r *http.Request, err error) {
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case tooLarge:
		refuse(w, r, http.StatusRequestEntityTooLarge, "the body is over the limit of 1 MiB")
	case errors.Is(err, core.ErrNoSuchNode):
		refuse(w, r, http.StatusNotFound, err.Error())
	case errors.Is(err, scheduler.ErrOutcomeUnknown):
		refuse(w, r, http.StatusGatewayTimeout, err.Error())
	case errors.Is(err, scheduler.ErrUnavailable):
		refuse(w, r, http.StatusServiceUnavailable, err.Error())
	default:
		refuse(w, r, http.StatusBadRequest, err.Error())
	}
}
