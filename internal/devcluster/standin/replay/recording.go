package replay

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"myriad/internal/devcluster/standin/machine"
)

// line is one line of a recording: a note, or something that passed between two parties.
type line struct {
	Seconds  float64 `json:"t"`
	From, To string
	Note     string
	// Data is the node of the leading master in ZooKeeper.
	Data json.RawMessage

	Call  json.RawMessage
	Event json.RawMessage
	// Status and Body answer a call.
	Status  int
	Body    string
	Headers map[string]string
	// Stream says that one ended.
	Stream string
	// Environment is what an executor found at its start.
	Environment map[string]string
}

// What the agent had, unless a note says.
const usualResources = "cpus:8;mem:16384;disk:10240;ports:[31000-31099]"

var epoch = time.Unix(1e9, 0)

func (l line) time() time.Time { return epoch.Add(time.Duration(l.Seconds * float64(time.Second))) }

func (l line) eventType() string {
	var event struct{ Type string }
	_ = json.Unmarshal(l.Event, &event) // a line with no event has no type
	return event.Type
}

func parse(recording []byte) ([]line, error) {
	var lines []line
	for text := range bytes.Lines(recording) {
		var l line
		if err := json.Unmarshal(text, &l); err != nil {
			return nil, fmt.Errorf("line %d: %w", len(lines)+1, err)
		}
		lines = append(lines, l)
	}
	return lines, nil
}

// setup reads from a recording the flags, IDs and ports with which Mesos ran.
func setup(recording []byte) (machine.Config, machine.AgentConfig, error) {
	find := func(pattern string) string {
		if match := regexp.MustCompile(pattern).FindSubmatch(recording); match != nil {
			return string(match[1])
		}
		return ""
	}
	masterPort, masterErr := strconv.Atoi(find(`"master@[\d.]+:(\d+)"`))
	agentPort, agentErr := strconv.Atoi(find(`"port": (\d+)}, "path": "/slave`))
	timeout, timeoutErr := time.ParseDuration(cmp.Or(find(`--executor_registration_timeout=(\d+s)ecs`), "0"))
	if err := errors.Join(masterErr, agentErr, timeoutErr); err != nil {
		return machine.Config{}, machine.AgentConfig{}, fmt.Errorf("the recording does not show one master and an agent's offer: %w", err)
	}
	revocable := strings.ReplaceAll(find(`FixedResourceEstimator.*"value\\": \\"([^\\]+)`), ":", "{REV}:")
	ping, _ := strconv.Atoi(find(`--agent_ping_timeout=(\d+)secs`)) // 0 leaves the default
	pings, _ := strconv.Atoi(find(`--max_agent_ping_timeouts=(\d+)`))
	return machine.Config{ID: find(`"master_info": {"id": "([^"]+)"`), Port: masterPort, PingTimeout: time.Duration(ping*pings) * time.Second}, machine.AgentConfig{
		Hostname:   find(`"agent_id": {[^}]+}, "hostname": "([^"]+)"`),
		Resources:  cmp.Or(find(`agent resources '([^']+)'`), usualResources) + ";" + revocable,
		Attributes: find(`'--attributes=([^']+)'`),
		Port:       agentPort, WorkDir: find(`(/[\w/]+)/slaves/`), RegistrationTimeout: timeout,
		HasUser: func(name string) bool { return name == "root" },
	}, nil
}

// masterStart returns a start that puts the allocator's ticks where the
// recording has them. A tick shows as an offer that follows no call.
func masterStart(lines []line) time.Time {
	var lastCall time.Time
	for _, l := range lines {
		if l.Call != nil && l.To == "master" {
			lastCall = l.time()
		}
		if kind := l.eventType(); (kind == "OFFERS" || kind == "INVERSE_OFFERS") && l.time().Sub(lastCall) > tolerance {
			return epoch.Add(l.time().Sub(epoch)%time.Second - time.Second)
		}
	}
	return epoch
}
