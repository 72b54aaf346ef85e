package standin

import (
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/gogo/protobuf/proto"
	"github.com/mesos/mesos-go/api/v1/lib/executor"
	"github.com/mesos/mesos-go/api/v1/lib/master"
	"github.com/mesos/mesos-go/api/v1/lib/recordio"
	"github.com/mesos/mesos-go/api/v1/lib/scheduler"

	"myriad/internal/devcluster/standin/codec"
	"myriad/internal/devcluster/standin/machine"
)

const (
	streamIDHeader = "Mesos-Stream-Id"
	maxCallBytes   = 64 << 20
)

func masterRoutes(d *driver, leads func() bool) http.Handler {
	routes := http.NewServeMux()
	atLeader := func(path string, handle http.HandlerFunc) {
		routes.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
			if leads() {
				handle(w, r)
				return
			}
			reply, _ := d.call(func(m *machine.Machine) machine.Reply { return m.Redirect(path) })
			(&exchange{w: w, r: r}).reply(reply)
		})
	}
	routes.HandleFunc("GET /version", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"version":%q}`, machine.Version)
	})
	atLeader("/api/v1/scheduler", func(w http.ResponseWriter, r *http.Request) {
		var call scheduler.Call
		if x := begin(w, r, &call); x != nil && x.canAnswer(call.Type == scheduler.Call_SUBSCRIBE) {
			reply, events := d.call(func(m *machine.Machine) machine.Reply { return m.SchedulerCall(r.Header.Get(streamIDHeader), &call) })
			if events != nil {
				w.Header().Set(streamIDHeader, reply.Stream)
			}
			x.finish(d, reply, events)
		}
	})
	atLeader("/api/v1", func(w http.ResponseWriter, r *http.Request) {
		var call master.Call
		if x := begin(w, r, &call); x != nil && x.canAnswer(true) {
			reply, _ := d.call(func(m *machine.Machine) machine.Reply {
				if x.format == codec.Protobuf {
					return m.ProtobufOperatorCall(&call)
				}
				return m.OperatorCall(&call)
			})
			x.reply(reply)
		}
	})
	return asActor("/master", routes)
}

func agentRoutes(d *driver, agentID string, files sandboxes) http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /api/v1/executor", func(w http.ResponseWriter, r *http.Request) {
		var call executor.Call
		if x := begin(w, r, &call); x != nil && x.canAnswer(call.Type == executor.Call_SUBSCRIBE) {
			reply, events := d.call(func(m *machine.Machine) machine.Reply { return m.ExecutorCall(agentID, &call) })
			x.finish(d, reply, events)
		}
	})
	routes.HandleFunc("POST /api/v1", files.serveCall)
	routes.HandleFunc("GET /files/read", files.serveRead)
	routes.HandleFunc("GET /files/download", files.serveDownload)
	return asActor("/slave(1)", routes)
}

// asActor adds what every Mesos process has: a health check, and its routes once more under its name.
func asActor(prefix string, routes *http.ServeMux) http.Handler {
	routes.HandleFunc("GET /health", func(http.ResponseWriter, *http.Request) {})
	routes.Handle(prefix+"/", http.StripPrefix(prefix, routes))
	return routes
}

// exchange is one decoded call and its answer.
type exchange struct {
	w http.ResponseWriter
	r *http.Request
	// format is empty if the client accepts neither.
	format codec.Format
}

// begin decodes the call, or refuses it and returns nil.
func begin(w http.ResponseWriter, r *http.Request, call proto.Message) *exchange {
	x := &exchange{w, r, acceptedFormat(r.Header.Get("Accept"))}
	format := codec.Format(r.Header.Get("Content-Type"))
	if format == "" {
		x.refuse(http.StatusBadRequest, "Expecting 'Content-Type' to be present")
		return nil
	}
	if format != codec.JSON && format != codec.Protobuf {
		x.refuse(http.StatusUnsupportedMediaType, "Expecting 'Content-Type' of %s or %s", codec.JSON, codec.Protobuf)
		return nil
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxCallBytes))
	if err == nil {
		err = format.Decode(body, call)
	}
	if err != nil {
		x.refuse(http.StatusBadRequest, "Failed to parse body into Call: %v", err)
		return nil
	}
	return x
}

// acceptedFormat prefers JSON, whatever the order or the format of the call.
func acceptedFormat(accept string) codec.Format {
	switch {
	case accept == "", strings.Contains(accept, string(codec.JSON)), strings.Contains(accept, "/*"):
		return codec.JSON
	case strings.Contains(accept, string(codec.Protobuf)):
		return codec.Protobuf
	default:
		return ""
	}
}

func (x *exchange) canAnswer(needsBody bool) bool {
	if needsBody && x.format == "" {
		x.refuse(http.StatusNotAcceptable, "Expecting 'Accept' to allow '%s' or '%s'", codec.Protobuf, codec.JSON)
		return false
	}
	return true
}

func (x *exchange) refuse(code int, format string, args ...any) {
	x.reply(machine.Reply{Code: code, Text: fmt.Sprintf(format, args...)})
}

func (x *exchange) reply(reply machine.Reply) {
	if reply.Code == 0 {
		panic(http.ErrAbortHandler) // drops the connection
	}
	if reply.Location != "" {
		x.w.Header().Set("Location", reply.Location)
	}
	body, contentType := []byte(reply.Text), "text/plain; charset=utf-8"
	if reply.Body != nil {
		var err error
		if body, err = x.format.Encode(reply.Body); err != nil {
			x.refuse(http.StatusInternalServerError, "Failed to encode the response: %v", err)
			return
		}
		contentType = string(x.format)
	}
	if len(body) > 0 {
		x.w.Header().Set("Content-Type", contentType)
	}
	x.w.WriteHeader(reply.Code)
	_, _ = x.w.Write(body) // a client that left needs no answer
}

// finish sends the reply, or the events until either side ends their stream.
func (x *exchange) finish(d *driver, reply machine.Reply, events <-chan machine.Message) {
	if events == nil {
		x.reply(reply)
		return
	}
	defer d.hangUp(reply.Stream)
	x.w.Header().Set("Content-Type", string(x.format))
	records, response := recordio.NewWriter(x.w), http.NewResponseController(x.w)
	for response.Flush() == nil {
		select {
		case <-x.r.Context().Done():
			return
		case event, open := <-events:
			if !open {
				return
			}
			if record, err := x.format.Encode(event); err != nil || records.WriteFrame(record) != nil {
				return
			}
		}
	}
}
