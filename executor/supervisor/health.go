package supervisor

import (
	"time"

	pb "github.com/mesos/mesos-go/api/v1/lib"
)

const (
	healthProbe = 10 * time.Second
	// YARN takes ten minutes to give up on a NodeManager that hangs.
	hungAfter = 20 * time.Second
)

// judgeHealth tells the scheduler when the NodeManager stops answering, and when it answers again.
func (s *Supervisor) judgeHealth(now time.Time) {
	hung := s.last.Problem != "" && now.Sub(s.answeredAt) >= hungAfter
	if hung == s.hung || s.nodeID == "" || !s.node.killedAt.IsZero() {
		return
	}
	s.hung = hung
	s.todo.Statuses = append(s.todo.Statuses, Status{TaskID: s.node.id, State: pb.TASK_RUNNING, Message: s.last.Problem, Healthy: new(!hung)})
}
