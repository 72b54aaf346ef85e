package webapp

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"time"

	"myriad/scheduler"
)

const (
	// A call waits this long for a leader, which covers a handover.
	leaderWait = 5 * time.Second
	// A leader that steps down still sends the answers that it has.
	lastAnswerWait = time.Second
	// passedOnHeader keeps a call from going round between standbys.
	passedOnHeader = "Myriad-Passed-On"
)

var errNotTheLeader = errors.New("it does not lead")

// With a new connection for each call, only a failure to dial leaves no doubt that nothing was sent.
var toLeader = &http.Transport{DisableKeepAlives: true, DisableCompression: true, DialContext: (&net.Dialer{Timeout: 2 * time.Second}).DialContext}

// atLeader has a call answered here if this scheduler leads, and else by the one that does.
func (s *server) atLeader(here http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		patience, refusal := time.After(leaderWait), http.StatusServiceUnavailable
		if r.Header.Get(passedOnHeader) != "" {
			refusal = http.StatusMisdirectedRequest
		}
		for {
			leadership := s.scheduler.Leadership()
			switch {
			case leadership.Here:
				ctx, cancel := untilChange(r.Context(), leadership, 0)
				defer cancel()
				here.ServeHTTP(w, r.WithContext(ctx))
				return
			case leadership.Elsewhere == "":
			case refusal == http.StatusMisdirectedRequest:
				refuse(w, r, refusal, errNotTheLeader.Error())
				return
			case passOn(w, r, leadership):
				return
			}
			select {
			case <-leadership.Changed:
				continue
			case <-patience:
			case <-r.Context().Done():
			}
			refuse(w, r, refusal, noLeader(leadership, r.URL.Path != readyPath))
			return
		}
	})
}

// noLeader gives no detail to /readyz, which needs no token.
func noLeader(leadership scheduler.Leadership, inDetail bool) string {
	switch {
	case !inDetail:
		return "no scheduler leads"
	case leadership.Elsewhere != "":
		return "the scheduler that leads does not answer at " + leadership.Elsewhere + "; if it has died, another takes over after zkTimeout"
	case leadership.Problem != "":
		return "no scheduler leads: " + leadership.Problem
	default:
		return "no scheduler leads yet"
	}
}

// untilChange returns a context that ends some time after the leadership has changed.
func untilChange(parent context.Context, leadership scheduler.Leadership, grace time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	go func() {
		select {
		case <-leadership.Changed:
			time.AfterFunc(grace, cancel)
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}

// passOn reports whether it has answered. If not, the call has changed nothing and may be tried again.
func passOn(w http.ResponseWriter, r *http.Request, leadership scheduler.Leadership) (answered bool) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		fail(w, r, err)
		return true
	}
	defer func() { r.Body = io.NopCloser(bytes.NewReader(body)) }()
	target, err := url.Parse(leadership.Elsewhere)
	if err != nil {
		return false
	}
	ctx, cancel := untilChange(r.Context(), leadership, lastAnswerWait)
	defer cancel()
	answered = true
	(&httputil.ReverseProxy{
		Transport: toLeader,
		Rewrite: func(p *httputil.ProxyRequest) {
			p.SetURL(target)
			p.Out.Body, p.Out.ContentLength, p.Out.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
			if len(body) == 0 {
				p.Out.Body = nil
			}
			p.Out.Header.Set(passedOnHeader, "1")
			p.Out.Header.Del("Origin") // checked here, and never the leader's own
		},
		ModifyResponse: func(response *http.Response) error {
			if response.StatusCode == http.StatusMisdirectedRequest {
				return errNotTheLeader
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			failure, _ := errors.AsType[*net.OpError](err)
			unsent := failure != nil && failure.Op == "dial" || errors.Is(err, errNotTheLeader)
			if answered = !unsent && r.Method != http.MethodGet && r.URL.Path != readyPath; answered {
				slog.Warn("a call got no answer from the leader", "path", r.URL.Path, "error", err)
				refuse(w, r, http.StatusGatewayTimeout, "the scheduler that led gave no answer; "+scheduler.ErrOutcomeUnknown.Error())
			}
		},
	}).ServeHTTP(w, r.WithContext(ctx))
	return answered
}
