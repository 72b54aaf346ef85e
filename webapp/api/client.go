package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"
)

const (
	// requestTimeout outlasts the 25 s for which the scheduler holds a long poll.
	requestTimeout = 40 * time.Second
	maxErrorBytes  = 64 << 10
)

// ErrUnavailable matches a failure that may pass by itself: the scheduler, or
// a proxy before it, is down, restarting or cut off.
var ErrUnavailable = errors.New("the scheduler is unavailable")

// Error is an answer whose HTTP status reports a failure.
type Error struct {
	StatusCode int
	Message    string
	// Explained means that the answer is the scheduler's own, and not that of a proxy.
	Explained bool
}

func (e *Error) Error() string { return e.Message }

// Is makes the statuses of a scheduler that is away match ErrUnavailable.
func (e *Error) Is(target error) bool {
	away := e.StatusCode == http.StatusBadGateway ||
		e.StatusCode == http.StatusServiceUnavailable ||
		e.StatusCode == http.StatusGatewayTimeout
	return away && target == ErrUnavailable
}

// Client calls one scheduler. It is safe for concurrent use, and never repeats
// a call: a second flexup would add the nodes twice.
type Client struct {
	baseURL string
	token   string
	http    *http.Client
}

// NewClient returns a client for the scheduler at baseURL, such as
// http://127.0.0.1:8192. The token is empty for a scheduler that needs none.
func NewClient(baseURL, token string) *Client {
	return &Client{
		baseURL: baseURL,
		token:   strings.TrimSpace(token),
		http:    &http.Client{Timeout: requestTimeout},
	}
}

// Status returns the state of the cluster. Given the revision of an earlier
// answer, it waits up to 25 s for a different one.
func (c *Client) Status(ctx context.Context, afterRevision string) (*Status, error) {
	query := url.Values{}
	if afterRevision != "" {
		query.Set("after", afterRevision)
	}
	return call[Status](ctx, c, http.MethodGet, "status", query, nil)
}

// FlexUp asks for more nodes, and returns their origins once the wish is stored.
func (c *Client) FlexUp(ctx context.Context, request FlexRequest) (*FlexResponse, error) {
	return call[FlexResponse](ctx, c, http.MethodPost, "flexup", nil, request)
}

// FlexDown asks for fewer nodes, and returns the IDs of those that will leave.
func (c *Client) FlexDown(ctx context.Context, request FlexRequest) (*FlexResponse, error) {
	return call[FlexResponse](ctx, c, http.MethodPost, "flexdown", nil, request)
}

// Drain asks for one node to leave, and returns its ID.
func (c *Client) Drain(ctx context.Context, request DrainRequest) (*FlexResponse, error) {
	return call[FlexResponse](ctx, c, http.MethodPost, "drain", nil, request)
}

// CancelDrain keeps a draining node, and returns its ID.
func (c *Client) CancelDrain(ctx context.Context, request DrainRequest) (*FlexResponse, error) {
	return call[FlexResponse](ctx, c, http.MethodPost, "drain/cancel", nil, request)
}

// Events returns those that the scheduler remembers.
func (c *Client) Events(ctx context.Context) (*Events, error) {
	return call[Events](ctx, c, http.MethodGet, "events", nil, nil)
}

// State returns a backup for `myriad state import`.
func (c *Client) State(ctx context.Context) (*json.RawMessage, error) {
	return call[json.RawMessage](ctx, c, http.MethodGet, "state", nil, nil)
}

// Why says what waits, and for what. A name limits that to a node's ID or host, or to a profile.
func (c *Client) Why(ctx context.Context, name string) (*Why, error) {
	return call[Why](ctx, c, http.MethodGet, "why", url.Values{"name": {name}}, nil)
}

func call[Reply any](ctx context.Context, c *Client, method, route string, query url.Values, body any) (*Reply, error) {
	request, err := c.newRequest(ctx, method, route, query, body)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, unavailable(request, err)
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, c.refusal(response)
	}
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, unavailable(request, err)
	}
	var reply Reply
	if err := json.Unmarshal(answer, &reply); err != nil {
		return nil, fmt.Errorf("the answer from %s is not Myriad's (%w); check that this is the scheduler's address", request.URL.Host, err)
	}
	return &reply, nil
}

func (c *Client) newRequest(ctx context.Context, method, route string, query url.Values, body any) (*http.Request, error) {
	target, err := c.routeURL(route, query)
	if err != nil {
		return nil, err
	}
	if strings.ContainsFunc(c.token, unicode.IsControl) {
		return nil, errors.New("the token holds a line break or another control character; use just the line that `myriad token` prints")
	}
	var payload bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&payload).Encode(body); err != nil {
			return nil, fmt.Errorf("encode the %s request: %w", route, err)
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, target, &payload)
	if err != nil {
		return nil, fmt.Errorf("make the %s request: %w", route, err)
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	return request, nil
}

func (c *Client) routeURL(route string, query url.Values) (string, error) {
	// Checked first, so that the error below cannot repeat a password.
	if strings.Contains(c.baseURL, "@") {
		return "", errors.New("the scheduler's address holds a user or password; remove that, and give the token in MYRIAD_TOKEN")
	}
	base, err := url.Parse(c.baseURL)
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		// A pasted sign-in link has the token in its fragment.
		shown, _, _ := strings.Cut(c.baseURL, "#")
		return "", fmt.Errorf("the scheduler's address %q is not an HTTP URL; write it as http://HOST:8192", shown)
	}
	target := base.JoinPath("api/v1", route)
	target.RawQuery = query.Encode()
	return target.String(), nil
}

// unavailable explains a request that got no whole answer.
func unavailable(request *http.Request, cause error) error {
	if err := request.Context().Err(); err != nil {
		return err
	}
	if withURL, ok := errors.AsType[*url.Error](cause); ok {
		cause = withURL.Err
	}
	return fmt.Errorf("%w at %s://%s (%w); check the address, and that `myriad serve` runs there",
		ErrUnavailable, request.URL.Scheme, request.URL.Host, cause)
}

// refusal prefers the scheduler's own words, except that only the client knows
// where its token comes from.
func (c *Client) refusal(response *http.Response) *Error {
	const getToken = "set MYRIAD_TOKEN to what `myriad token --config FILE` prints on the scheduler's host"
	host := response.Request.URL.Host

	var body ErrorResponse
	err := json.NewDecoder(io.LimitReader(response.Body, maxErrorBytes)).Decode(&body)
	message := body.Error
	switch {
	case response.StatusCode == http.StatusUnauthorized && c.token == "":
		message = fmt.Sprintf("the scheduler at %s needs a token; %s", host, getToken)
	case response.StatusCode == http.StatusUnauthorized:
		message = fmt.Sprintf("the scheduler at %s refused the token; %s", host, getToken)
	case err != nil || message == "":
		message = fmt.Sprintf("%s answered %s; check that this is the scheduler's address, and that it runs", host, response.Status)
	}
	return &Error{StatusCode: response.StatusCode, Message: message, Explained: body.Error != ""}
}
