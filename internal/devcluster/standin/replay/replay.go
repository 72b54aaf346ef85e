// Package replay checks the stand-in's machine against a recording of real
// Mesos. It makes the recorded calls at their times, in virtual time, and
// expects every recorded answer and event, field for field, and nothing more.
//
// A recording has one JSON object per line; testdata/README.md describes them.
package replay

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/mesos/mesos-go/api/v1/lib/executor"
	"github.com/mesos/mesos-go/api/v1/lib/master"
	"github.com/mesos/mesos-go/api/v1/lib/scheduler"

	"myriad/internal/devcluster/standin/codec"
	"myriad/internal/devcluster/standin/machine"
)

// tolerance is how long real Mesos may have taken over what the machine does at once.
const tolerance = 150 * time.Millisecond

const heartbeat = `{"type":"HEARTBEAT"}`

// output is something that the machine said and the recording has yet to show.
type output struct {
	to, text string
	time     time.Time
	// cause numbers the input or timer. Outputs of different causes may overtake each other.
	cause int
}

type player struct {
	machine *machine.Machine
	agentID string
	now     time.Time
	causes  int
	aliases aliases
	outputs []output

	parties map[string]string // by stream
	streams map[string]string // by party, the latest
	// containers are launched and have not ended.
	containers []*container

	toFollower, leaderless bool
}

type container struct {
	machine.Launch
	started bool
}

// Run returns the first difference between the machine and the recording.
func Run(recording []byte) error {
	lines, err := parse(recording)
	if err != nil {
		return err
	}
	config, agent, err := setup(recording)
	if err != nil {
		return err
	}
	p := &player{
		machine: machine.New(config, masterStart(lines)),
		aliases: aliases{config.ID: config.ID}, parties: map[string]string{}, streams: map[string]string{},
	}
	if p.agentID, err = p.machine.AddAgent(agent); err != nil {
		return err
	}
	for i, l := range lines {
		if l.Data != nil {
			err = compareAnnouncement(l.Data, p.machine.InfoOf(config.ID, config.Port))
		} else {
			err = p.play(l, lines[i+1:])
		}
		if err != nil {
			return fmt.Errorf("line %d, at %.3f s: %w", i+1, l.Seconds, err)
		}
	}
	return p.checkNothingSaidBefore(p.now.Add(tolerance))
}

func (p *player) play(l line, later []line) error {
	if err := errors.Join(p.advance(l.time()), p.checkNothingSaidBefore(l.time().Add(-tolerance))); err != nil {
		return err
	}
	switch {
	case l.Note != "":
		return p.obey(l.Note)
	case l.Call != nil:
		p.revive(l, later)
		return p.call(l)
	case l.Status != 0:
		return p.expect(l, describeReply(l.Status, l.Body, l.Headers["Mesos-Stream-Id"]+l.Headers["Location"]))
	case l.Stream != "":
		return p.expect(l, l.Stream)
	case l.Environment != nil:
		return p.startExecutor(l.Environment)
	case l.Event != nil:
		event, err := canonical(l.Event)
		if err = errors.Join(err, p.endExecutor(l)); err != nil {
			return err
		}
		return p.expect(l, event)
	default:
		return nil
	}
}

// advance runs the timers up to the given time, each as a cause of its own.
func (p *player) advance(until time.Time) error {
	for !p.machine.NextTimer().After(until) {
		p.now = p.machine.NextTimer()
		p.machine.Advance(p.now)
		if err := p.collect(); err != nil {
			return err
		}
	}
	if until.After(p.now) {
		p.now = until
		p.machine.Advance(until)
	}
	return nil
}

func (p *player) call(l line) error {
	p.aliases.keep(string(l.Call))
	reply, err := p.dispatch(l.From, []byte(p.aliases.translate(string(l.Call))))
	if err != nil {
		return err
	}
	header := reply.Location
	if reply.Stream != "" {
		p.parties[reply.Stream], p.streams[l.From] = l.From, reply.Stream
		if l.From != "executor" {
			header = reply.Stream
		}
	}
	p.causes++
	p.say(l.From, describeReply(reply.Code, reply.Text, header))
	return p.collect()
}

func (p *player) dispatch(party string, body []byte) (machine.Reply, error) {
	switch party {
	case "operator":
		var call master.Call
		err := codec.JSON.Decode(body, &call)
		return p.machine.OperatorCall(&call), err
	case "executor":
		var call executor.Call
		err := codec.JSON.Decode(body, &call)
		return p.machine.ExecutorCall(p.agentID, &call), err
	default:
		if p.toFollower {
			return p.machine.Redirect("/api/v1/scheduler"), nil
		}
		var call scheduler.Call
		err := codec.JSON.Decode(body, &call)
		return p.machine.SchedulerCall(p.streams[party], &call), err
	}
}

func describeReply(status int, body, header string) string {
	if status == 0 {
		return connectionRefused
	}
	return fmt.Sprintf("status %d, body %q, header %q", status, body, header)
}

func (p *player) say(to, text string) {
	p.outputs = append(p.outputs, output{to, text, p.now, p.causes})
}

// collect performs the effects of one cause.
func (p *player) collect() error {
	p.causes++
	for effects := p.machine.Effects(); len(effects) > 0; effects = p.machine.Effects() {
		for _, effect := range effects {
			if err := p.perform(effect); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *player) perform(effect machine.Effect) error {
	switch effect := effect.(type) {
	case machine.Send:
		encoded, encodeErr := codec.JSON.Encode(effect.Event)
		event, err := canonical(encoded)
		p.say(p.parties[effect.Stream], event)
		return errors.Join(encodeErr, err)
	case machine.Close:
		if party := p.parties[effect.Stream]; party != "executor" { // which was gone, and could not record it
			p.say(party, "closed")
			if p.leaderless {
				delete(p.streams, party)
			}
		}
	case machine.Launch:
		p.containers = append(p.containers, &container{Launch: effect})
	case machine.Destroy:
		p.containers = slices.DeleteFunc(p.containers, func(c *container) bool { return c.ContainerID == effect.ContainerID })
		p.machine.ContainerExited(effect.ContainerID, int32(syscall.SIGKILL))
	}
	return nil
}

// expect finds the text among the outputs, and waits for timers that are nearly due.
func (p *player) expect(l line, text string) error {
	for !p.take(l.To, text) {
		next := p.machine.NextTimer()
		if next.After(l.time().Add(tolerance)) {
			return fmt.Errorf("real Mesos told %s\n\t%s\nand the stand-in said%s", l.To, p.aliases.translate(text), listOutputs(p.outputs))
		}
		if err := p.advance(next); err != nil {
			return err
		}
	}
	return nil
}

// take removes a matching output that is the first of its cause for its party.
func (p *player) take(to, text string) bool {
	passed := map[int]bool{}
	for i, o := range p.outputs {
		if o.to != to || passed[o.cause] {
			continue
		}
		if p.aliases.match(text, o.text) {
			p.outputs = slices.Delete(p.outputs, i, i+1)
			return true
		}
		// Heartbeats have a timer of their own, and the master goes through an agent's tasks in the order of a hash table.
		passed[o.cause] = o.text != heartbeat && (!aboutWholeAgent(o.text) || !aboutWholeAgent(text))
	}
	return false
}

func aboutWholeAgent(text string) bool {
	return strings.Contains(text, `"REASON_AGENT_RE`) && strings.Contains(text, "SOURCE_MASTER")
}

func (p *player) checkNothingSaidBefore(limit time.Time) error {
	if len(p.outputs) > 0 && p.outputs[0].time.Before(limit) {
		return fmt.Errorf("real Mesos had not said what the stand-in did:%s", listOutputs(p.outputs[:1]))
	}
	return nil
}

func listOutputs(outputs []output) string {
	if len(outputs) == 0 {
		return " nothing"
	}
	var list []byte
	for _, o := range outputs {
		list = fmt.Appendf(list, "\n\t%s (to %s, at %.3f s)", o.text, o.to, o.time.Sub(epoch).Seconds())
	}
	return string(list)
}

func (p *player) container(executorID string) int {
	return slices.IndexFunc(p.containers, func(c *container) bool { return c.ExecutorID == executorID })
}

// startExecutor compares the variables that Mesos added to the command's own.
func (p *player) startExecutor(recorded map[string]string) error {
	i := p.container(recorded["MESOS_EXECUTOR_ID"])
	if i < 0 {
		return fmt.Errorf("the stand-in did not launch executor %q", recorded["MESOS_EXECUTOR_ID"])
	}
	c := p.containers[i]
	c.started = true
	p.machine.ContainerStarted(c.ContainerID, 1)
	for _, variable := range c.Command.Environment.GetVariables() {
		recorded[variable.Name] = variable.GetValue()
	}
	if want, got := fmt.Sprint(recorded), fmt.Sprint(c.Env); !p.aliases.match(want, got) {
		return fmt.Errorf("real Mesos gave the executor\n\t%s\nand the stand-in\n\t%s", want, got)
	}
	return nil
}

// endExecutor plays the host, whose doings show only in FAILURE events: an
// executor that ran exited with that status, and one that never did was not
// fetched. A kill is the agent's doing, so the machine must have asked for it.
func (p *player) endExecutor(l line) error {
	var event scheduler.Event
	if l.eventType() != "FAILURE" {
		return nil
	}
	if err := json.Unmarshal(l.Event, &event); err != nil {
		return err
	}
	i, status := p.container(event.Failure.GetExecutorID().GetValue()), event.Failure.GetStatus()
	if i < 0 || status == int32(syscall.SIGKILL) {
		return nil
	}
	if c := p.containers[i]; c.started {
		p.machine.ContainerExited(c.ContainerID, status)
		// It may exit before it has read the acknowledgement of its last update.
		p.outputs = slices.DeleteFunc(p.outputs, func(o output) bool { return o.to == "executor" && strings.Contains(o.text, `"ACKNOWLEDGED"`) })
	} else {
		p.machine.FetchFailed(c.ContainerID)
	}
	p.containers = slices.Delete(p.containers, i, i+1)
	return p.collect()
}
