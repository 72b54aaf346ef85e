package replay

import (
	"encoding/json"
	"fmt"
	"strings"

	pb "github.com/mesos/mesos-go/api/v1/lib"

	"myriad/internal/devcluster/standin/codec"
)

// How the recorder describes a connection that nothing took.
const connectionRefused = "broken: ConnectionRefusedError"

// obey does to the machine what a note says was done to Mesos.
func (p *player) obey(note string) error {
	says := func(words string) bool { return strings.Contains(note, words) }
	p.toFollower = says("a master that does not lead")
	switch {
	case says("the agent is killed"):
		p.machine.StopAgent(p.agentID)
		p.say("executor", "closed")
	case says("the agent stops answering"):
		p.machine.CutOff(p.agentID)
	case says("the agent answers again"), says("the agent resumes"):
		p.machine.Heal(p.agentID)
	case says("the leading master is killed, and the agent is paused"):
		p.machine.CutOff(p.agentID)
		p.machine.KillMaster()
		p.leaderless = true
	}
	return p.collect()
}

// revive brings back what was killed, at the first call that the recording shows to be answered.
func (p *player) revive(call line, later []line) {
	if len(later) == 0 || later[0].Status == 0 {
		return
	}
	if call.From == "executor" {
		p.machine.StartAgent(p.agentID)
		return
	}
	for _, l := range later {
		var event struct {
			Subscribed struct {
				MasterInfo struct {
					ID   string
					Port int
				} `json:"master_info"`
			}
		}
		if info := &event.Subscribed.MasterInfo; p.leaderless && json.Unmarshal(l.Event, &event) == nil && info.ID != "" {
			p.leaderless, p.aliases[info.ID] = false, info.ID
			p.machine.Elect(info.ID, info.Port)
		}
	}
}

// compareAnnouncement checks what a master writes to ZooKeeper.
func compareAnnouncement(recorded json.RawMessage, own *pb.MasterInfo) error {
	encoded, err := codec.JSON.Encode(own)
	if err != nil {
		return err
	}
	want, _ := canonical(recorded) // it has been parsed before
	if got, err := canonical(encoded); err != nil || got != want {
		return fmt.Errorf("real Mesos told ZooKeeper\n\t%s\nand the stand-in\n\t%s", want, got)
	}
	return nil
}
