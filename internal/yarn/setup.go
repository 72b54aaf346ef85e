package yarn

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	nodeMinimumKey      = "yarn.scheduler.minimum-allocation-mb"
	vcoreMinimumKey     = "yarn.scheduler.minimum-allocation-vcores"
	containerMinimumKey = "yarn.resource-types.memory-mb.minimum-allocation"
	continuousKey       = "yarn.scheduler.fair.continuous-scheduling-enabled"
	placementKey        = "yarn.resourcemanager.placement-constraints.handler"
	recoveryKey         = "yarn.resourcemanager.recovery.enabled"
	adminsKey           = "yarn.admin.acl"
)

// Setup is a ResourceManager's version and settings.
type Setup struct {
	Version string
	// Host is where it was asked, and User in whose name.
	Host, User string
	// Properties may hold secrets. Unreadable says why there are none.
	Properties map[string]string
	Unreadable string
}

func (s *Setup) text(key string) string { return strings.TrimSpace(s.Properties[key]) }

func (s *Setup) is(key, value string) bool { return strings.EqualFold(s.text(key), value) }

func (s *Setup) number(key string, otherwise int64) int64 {
	if n, err := strconv.ParseInt(s.text(key), 10, 64); err == nil {
		return n
	}
	return otherwise
}

// Resizes reports whether a release of Hadoop can resize nodes over REST.
func Resizes(version string) bool {
	var major, minor int
	_, _ = fmt.Sscanf(version, "%d.%d", &major, &minor) // what cannot be read counts as old
	return major > 3 || major == 3 && minor >= 3
}

// Fair reports whether the FairScheduler is in use.
func (s *Setup) Fair() bool {
	return strings.HasSuffix(s.text("yarn.resourcemanager.scheduler.class"), "FairScheduler")
}

// Heartbeat is how often NodeManagers report.
func (s *Setup) Heartbeat() time.Duration {
	return time.Duration(s.number("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", 1000)) * time.Millisecond
}

// Expiry is how long a silent node stays listed.
func (s *Setup) Expiry() time.Duration {
	return time.Duration(s.number("yarn.nm.liveness-monitor.expiry-interval-ms", 600_000)) * time.Millisecond
}

// LargestContainer is the configured maximum allocation.
func (s *Setup) LargestContainer() Size {
	return Size{
		MemMB:  s.number("yarn.resource-types.memory-mb.maximum-allocation", s.number("yarn.scheduler.maximum-allocation-mb", 8192)),
		VCores: s.number("yarn.resource-types.vcores.maximum-allocation", s.number("yarn.scheduler.maximum-allocation-vcores", 4)),
	}
}

// Tracker is the address at which nodes register, or empty if it is closed to us.
func (s *Setup) Tracker() string {
	address := s.text("yarn.resourcemanager.resource-tracker.address")
	if address == "" || s.is("hadoop.security.authentication", "kerberos") {
		return ""
	}
	if port, anyHost := strings.CutPrefix(address, "0.0.0.0:"); anyHost {
		return s.Host + ":" + port
	}
	return address
}

// Feature is something that a setup may rule out.
type Feature string

// The features. Anchors need all that elasticity does.
const (
	Elasticity Feature = "elasticity"
	Anchors    Feature = "anchors"
)

// Finding is something that stands in Myriad's way.
type Finding struct {
	// RulesOut is empty for a mere risk.
	RulesOut Feature `json:"rulesOut,omitempty"`
	Text     string  `json:"text"`
	// Cure holds the properties for yarn-site.xml, if any would help.
	Cure map[string]string `json:"cure,omitempty"`
}

// Findings returns what is amiss, the gravest first.
func (s *Setup) Findings() []Finding {
	var findings []Finding
	add := func(applies bool, rulesOut Feature, text string, cure map[string]string) {
		if applies {
			findings = append(findings, Finding{rulesOut, text, cure})
		}
	}
	add(!Resizes(s.Version), Elasticity, fmt.Sprintf("Hadoop %s cannot resize nodes; that needs 3.3 or later", s.Version), nil)
	add(!Resizes(s.Version), "", "a draining node keeps getting containers, and leaves only when it happens to be idle", nil)
	add(s.Unreadable != "", Elasticity, "the ResourceManager's settings cannot be read: "+s.Unreadable, nil)
	if len(findings) > 0 {
		return findings
	}

	nodeMinimum, vcoreMinimum := s.number(nodeMinimumKey, 1024), s.number(vcoreMinimumKey, 1)
	add(nodeMinimum > Floor.MemMB, Elasticity, fmt.Sprintf("%s is %d, so YARN refuses a node that has no room", nodeMinimumKey, nodeMinimum),
		map[string]string{nodeMinimumKey: "1"})
	add(vcoreMinimum > Floor.VCores, Elasticity, fmt.Sprintf("%s is %d, so YARN refuses a node that has no room", vcoreMinimumKey, vcoreMinimum),
		map[string]string{vcoreMinimumKey: "1"})
	containerMinimum := nodeMinimum // the cure keeps containers as they are
	if containerMinimum <= Floor.MemMB {
		containerMinimum = 1024
	}
	add(s.number(containerMinimumKey, 0) <= Floor.MemMB, Elasticity,
		containerMinimumKey+" is not set above 1, so a container could fit on a node that has no room",
		map[string]string{containerMinimumKey: fmt.Sprint(containerMinimum)})

	add(s.Tracker() == "", Anchors, "the resource tracker needs Kerberos", nil)
	add(s.Fair() && s.is(continuousKey, "true"), Anchors, "continuous scheduling would place containers on anchors",
		map[string]string{continuousKey: "false"})
	add(s.is(placementKey, "placement-processor"), Anchors, "the placement processor would place containers on anchors",
		map[string]string{placementKey: "scheduler"})

	add(nodeMinimum > Floor.MemMB || vcoreMinimum > Floor.VCores, "",
		"a draining node is shrunk below the minimum, so if the ResourceManager restarts meanwhile, it shuts that node down and its work is lost", nil)
	users, groups, _ := strings.Cut(cmp.Or(s.Properties[adminsKey], "*"), " ")
	add(s.is("yarn.acl.enable", "true") && users != "*" && !slices.Contains(strings.Split(users, ","), s.User), "",
		fmt.Sprintf("%s does not name the user %s, and unless one of its groups does, pending containers are hidden and no node grows", adminsKey, s.User),
		map[string]string{adminsKey: strings.TrimSpace(strings.TrimPrefix(users+","+s.User, ",") + " " + groups)})
	return findings
}

// OutageRisks returns what an absence of the ResourceManager, or of every scheduler, would cost
// beyond a pause in scaling. fixed is the largest node that an elastic cluster always has.
func (s *Setup) OutageRisks(elastic bool, fixed Size) (risks []Finding) {
	if s.Unreadable != "" {
		return nil
	}
	if !s.is(recoveryKey, "true") {
		risks = append(risks, Finding{Text: "a restart of the ResourceManager ends every application", Cure: map[string]string{recoveryKey: "true"}})
	}
	if largest := s.LargestContainer(); elastic && !fixed.Holds(largest) {
		risks = append(risks, Finding{Text: fmt.Sprintf("if no scheduler runs for %s, or while the ResourceManager restarts, YARN loses the anchors "+
			"and refuses containers that are larger than its largest node; run standbys with haEnabled, "+
			"and keep a node of at least %s through nmInstances or an autoscale min", s.Expiry(), largest)})
	}
	return risks
}

// Obstacle says what rules a feature out, or is empty if nothing does.
func (s *Setup) Obstacle(feature Feature) string {
	for _, finding := range s.Findings() {
		if finding.RulesOut == feature || finding.RulesOut == Elasticity {
			return finding.Text
		}
	}
	return ""
}

// WithoutAnchors says what an elastic cluster needs where anchors cannot be used.
const WithoutAnchors = "keep one fixed node as large as the largest container, and lift the limits that are shares of the cluster"
