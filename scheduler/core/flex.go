package core

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"myriad/internal/yarn"
	"myriad/profiles"
	"myriad/scheduler/placement"
)

const (
	nodePrefix        = "nm."
	rebalancerProfile = "small"
)

// ErrTearingDown refuses a command to a framework that is being removed.
var ErrTearingDown = errors.New("the framework is shutting down")

// Flex asks for more or fewer nodes.
type Flex struct {
	Profile     string
	Instances   int
	Constraints []string
	// Strategy applies to a flexup.
	Strategy placement.Strategy
	// Wait applies to a flexdown.
	Wait
}

// Flexed is the outcome of a Flex.
type Flexed struct {
	Nodes []string
	// Wanted is how many nodes the profile had before, whatever their constraints.
	Wanted int
}

// FlexUp adds pending nodes.
func (c *Core) FlexUp(now time.Time, flex Flex) (Flexed, error) {
	c.now = now
	if _, err := c.check(flex); err != nil {
		return Flexed{}, err
	}
	profile, err := profiles.Find(c.settings.Profiles, flex.Profile)
	if err != nil {
		return Flexed{}, err
	}
	if obstacle := c.survey.elasticObstacle; obstacle != "" && profile.Elastic() {
		return Flexed{}, fmt.Errorf("profile %q is elastic, and %s; run `myriad doctor`, or use a fixed profile", profile.Name, obstacle)
	}
	if flex.Instances > profiles.MaxNodes-c.nodes {
		return Flexed{}, fmt.Errorf("%d more nodes would pass the limit of %d; the cluster has %d", flex.Instances, profiles.MaxNodes, c.nodes)
	}
	if err := c.checkBounds(profile.Name, flex.Instances); err != nil {
		return Flexed{}, err
	}
	if size := len(fmt.Sprint(flex.Constraints, profile.Constraints)) * flex.Instances; size > maxConstraintBytesPerCall {
		return Flexed{}, fmt.Errorf("the constraints of %d nodes would take %d bytes, over the limit of %d; shorten them", flex.Instances, size, maxConstraintBytesPerCall)
	}
	if size := len(fmt.Sprint(flex.Constraints)); c.settings.Shared && size > maxSharedConstraintBytes {
		return Flexed{}, fmt.Errorf("the constraints take %d bytes, over the limit of %d with haEnabled; shorten them", size, maxSharedConstraintBytes)
	}
	flexed := Flexed{Wanted: c.wanted[profile.Name]}
	for range flex.Instances {
		flexed.Nodes = append(flexed.Nodes, c.addPending(Task{Profile: profile, Constraints: flex.Constraints, Strategy: flex.Strategy}).ID)
	}
	return flexed, nil
}

// Every node's record holds its constraints, and in ZooKeeper a record has under 1 MiB.
const maxConstraintBytesPerCall, maxSharedConstraintBytes = 64 << 20, 64 << 10

// FlexDown dismisses up to the given number of nodes, those first whose loss
// costs least by the given survey or else the latest.
func (c *Core) FlexDown(now time.Time, flex Flex, fresh yarn.Surveyed) (Flexed, error) {
	c.now = now
	c.noteLoad(fresh)
	constraints, err := c.check(flex)
	if err != nil {
		return Flexed{}, err
	}
	// With force, nodes that already drain count too: it is how to end that wait.
	candidates := c.sorted(func(t *task) bool {
		return t.Lease == nil && t.Profile.Name == flex.Profile && (t.Leave == nil || flex.Force && !c.overdue(t) && t.State != Unreachable && !t.ended())
	})
	// A profile that has left the configuration may still have nodes.
	if _, err := profiles.Find(c.settings.Profiles, flex.Profile); err != nil && len(candidates) == 0 {
		return Flexed{}, err
	}
	candidates = slices.DeleteFunc(candidates, func(t *task) bool { return !t.meets(constraints) })
	if err := constraints.Fault(); err != nil {
		return Flexed{}, err
	}
	chosen := c.chooseToLeave(candidates, flex.Instances, constraints)
	change := 0
	for _, t := range chosen {
		if t.Leave == nil {
			change--
		}
	}
	if err := c.checkBounds(flex.Profile, change); err != nil {
		return Flexed{}, err
	}
	flexed := Flexed{Wanted: c.wanted[flex.Profile]}
	for _, t := range chosen {
		c.dismiss(t, flex.leave(now, "flexed down"))
		flexed.Nodes = append(flexed.Nodes, t.ID)
	}
	return flexed, nil
}

func (c *Core) check(flex Flex) (placement.Constraints, error) {
	switch {
	case c.framework.TearingDown:
		return nil, ErrTearingDown
	case flex.Instances < 1:
		return nil, fmt.Errorf("instances is %d; ask for 1 or more", flex.Instances)
	}
	return placement.ParseConstraints(flex.Constraints)
}

// addPending completes the record of a new node.
func (c *Core) addPending(record Task) *task {
	record.ID = NodeID(record.Profile.Name, c.newUUID())
	record.State, record.Since = Pending, c.now
	if record.Origin == "" {
		c.serial++
		record.Origin, record.Serial = record.ID, c.serial
	}
	t := c.add(record)
	c.save(t)
	return t
}

// NodeID returns the ID of a node's task.
func NodeID(profile, uuid string) string { return nodePrefix + profile + "." + uuid }

func (c *Core) newUUID() string { return uuid.Must(uuid.NewRandomFromReader(c.random)).String() }

// seed adds nmInstances, once in a framework's life: later, flex calls say what is wanted.
func (c *Core) seed() {
	if c.framework.Seeded {
		return
	}
	for _, profile := range c.settings.Profiles {
		for range c.settings.NMInstances[profile.Name] {
			c.addPending(Task{Profile: profile})
		}
	}
	c.framework.Seeded = true
}

func (c *Core) rebalance() {
	if !c.settings.Rebalancer || c.framework.TearingDown || c.wanted[rebalancerProfile] > 0 {
		return
	}
	if profile, err := profiles.Find(c.settings.Profiles, rebalancerProfile); err == nil {
		c.addPending(Task{Profile: profile})
	}
}
