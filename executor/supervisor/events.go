package supervisor

import (
	"encoding/json"
	"time"

	protocol "github.com/mesos/mesos-go/api/v1/lib/executor"

	"myriad/executor/nmtask"
	"myriad/internal/mesos/wire"
	"myriad/internal/yarn"
)

// Handle records an event from the agent. Its error is about a message that cannot be read.
func (s *Supervisor) Handle(now time.Time, event *protocol.Event) error {
	switch {
	case event.Launch != nil:
		task := event.Launch.Task
		held := wire.DecodeResources(task.Resources).Amount()
		s.launch(now, task.TaskID.Value, task.Data, yarn.Size{MemMB: held.MemMB.Floor(), VCores: held.CPUs.Floor()})
	case event.Kill != nil:
		var grace *time.Duration
		if period := event.Kill.KillPolicy.GetGracePeriod(); period != nil {
			grace = new(time.Duration(period.Nanoseconds))
		}
		s.kill(now, event.Kill.TaskID.Value, grace)
	case event.Message != nil:
		var request nmtask.Request
		if err := json.Unmarshal(event.Message.Data, &request); err != nil {
			return err
		}
		s.request(now, request)
	case event.Type == protocol.Event_SHUTDOWN:
		s.Shutdown(now)
	}
	return nil
}
