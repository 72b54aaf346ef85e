package simulator

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/mesos/mesos-go/api/v1/lib/master"

	"myriad/internal/mesos/wire"
	"myriad/internal/yarn"
	"myriad/scheduler/core"
)

// settle ends the faults, and demands the wanted state with all work done.
func (w *world) settle() {
	w.logf("the faults end")
	w.weather = weather{calm: true}
	calmSince, flexed := w.now, false
	obstacle := "the faults have not ended"
	w.every(eachSecond, func() bool {
		// The operator may have left no node that could run what is left.
		flexed = flexed || w.add("fixed")
		if w.now.Sub(calmSince) > 20*time.Second {
			w.weather.sloth = time.Second
		}
		if obstacle = w.obstacle(); obstacle != "" && w.now.Sub(calmSince) > settleLimit {
			w.fail("%s after the last fault, %s", settleLimit, obstacle)
		}
		return true
	})
	w.runUntil(func() bool { return flexed && obstacle == "" })
}

// obstacle says what keeps the cluster from being as it should.
func (w *world) obstacle() string {
	if len(w.rm.apps) > 0 {
		return fmt.Sprintf("%s has not finished", w.rm.apps[0].id)
	}
	reservations := map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(w.disk.tasks)) {
		task := w.disk.tasks[id]
		if task.State != core.Active || task.Lease != nil || task.Profile.Name == scaledProfile {
			return fmt.Sprintf("%s is %s", id, task.State)
		}
		size := yarn.Size{MemMB: task.Profile.MemMB, VCores: task.Profile.VCores}.AtLeast(yarn.Floor)
		if n := w.rm.node(task.YARNNodeID); !n.running() || n.size != size || n.nm.hung || n.nm.unhealthy || n.nm.stopping {
			return fmt.Sprintf("%s is active, but YARN has %+v", id, n)
		}
		if task.Reservation != nil {
			reservations[task.Reservation.ID] = true
		}
	}
	if len(w.executors) != len(w.disk.tasks) {
		return fmt.Sprintf("%d executors run for %d nodes", len(w.executors), len(w.disk.tasks))
	}
	if w.checkWanted(); w.scheduler.dead {
		return "no scheduler runs"
	}
	return w.obstacleInMesos(reservations)
}

func (w *world) obstacleInMesos(reservations map[string]bool) string {
	response, _ := w.mesos.OperatorCall(&master.Call{Type: master.Call_GET_STATE}).Body.(*master.Response)
	state := response.GetGetState()
	if tasks := state.GetGetTasks().GetTasks(); len(tasks) != len(w.disk.tasks) {
		return fmt.Sprintf("Mesos has %d tasks for %d nodes", len(tasks), len(w.disk.tasks))
	}
	for _, task := range state.GetGetTasks().GetTasks() {
		if _, stored := w.disk.tasks[task.TaskID.Value]; !stored {
			return "Mesos has the stray " + task.TaskID.Value
		}
	}
	agents := state.GetGetAgents().GetAgents()
	if len(agents) < len(w.agents) {
		return "an agent is away"
	}
	for _, agent := range agents {
		for _, r := range wire.DecodeResources(agent.TotalResources) {
			if id := r.ReservationID(); id != "" && !reservations[id] {
				return "Mesos keeps the reservation " + id
			}
		}
	}
	return ""
}
