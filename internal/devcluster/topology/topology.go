// Package topology describes the agents of a local Mesos cluster, in terms that
// real Mesos and the stand-in both take.
package topology

import (
	"fmt"
	"regexp"

	pb "github.com/mesos/mesos-go/api/v1/lib"
)

// Agent is one Mesos agent.
type Agent struct {
	// Hostname is the name in the agent's offers. It need not resolve.
	Hostname string
	// Resources is in the syntax of mesos-agent's --resources:
	// "cpus:8;mem:8192;ports:[31000-31099]". resources.Parse adds disks and revocable ones.
	Resources string
	// Attributes is in the syntax of --attributes: "rack:r1;level:3".
	Attributes string
	// Zone is optional. All zones lie in Region.
	Zone string
	// ExecutorEnv is given to every executor, as by --executor_environment_variables.
	ExecutorEnv map[string]string
}

// Region is that of the master and of every agent with a zone.
const Region = "local"

// Domain returns the agent's --domain, or nil.
func (a Agent) Domain() *pb.DomainInfo {
	if a.Zone == "" {
		return nil
	}
	return &pb.DomainInfo{FaultDomain: &pb.DomainInfo_FaultDomain{
		Region: pb.DomainInfo_FaultDomain_RegionInfo{Name: Region}, Zone: pb.DomainInfo_FaultDomain_ZoneInfo{Name: a.Zone},
	}}
}

// MasterDomain returns a domain if an agent has one, as a master without would turn that agent away.
func MasterDomain(agents []Agent) *pb.DomainInfo {
	for _, agent := range agents {
		if agent.Zone != "" {
			return agent.Domain()
		}
	}
	return nil
}

// Masters returns how many a cluster has: three if they have a ZooKeeper to elect their leader in.
func Masters(zooKeeper string) int {
	if zooKeeper == "" {
		return 1
	}
	return 3
}

var hostnameSyntax = regexp.MustCompile(`^\w[\w.-]*$`)

// Check reports a host name that cannot name its agent's directory.
func Check(agents []Agent) error {
	seen := map[string]bool{}
	for _, agent := range agents {
		if !hostnameSyntax.MatchString(agent.Hostname) {
			return fmt.Errorf("agent host name %q is not valid; use letters, digits, dots and hyphens", agent.Hostname)
		}
		if seen[agent.Hostname] {
			return fmt.Errorf("two agents are named %q; give each its own host name", agent.Hostname)
		}
		seen[agent.Hostname] = true
	}
	return nil
}
