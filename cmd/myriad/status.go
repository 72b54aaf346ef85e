package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"myriad/webapp/api"
)

// endedShown keeps history from pushing the live nodes off the screen.
const endedShown = 5

// nodeStates are in the order of a node's life.
var nodeStates = []string{"pending", "staging", "starting", stateActive, "draining", "stopping", "unreachable", "releasing", stateGone}

const (
	stateActive = "active"
	stateGone   = "gone"
)

func statusCommand() *cobra.Command {
	var flags clientFlags
	return flags.bind(&cobra.Command{
		Use:   "status",
		Short: "Show the nodes, and the scheduler's contact with Mesos and YARN",
		Args:  cobra.NoArgs,
	}, func(cmd *cobra.Command, client *api.Client, _ []string) error {
		status, err := client.Status(cmd.Context(), "")
		if err != nil {
			return err
		}
		if flags.json {
			return printJSON(cmd.OutOrStdout(), status)
		}
		_, err = io.WriteString(cmd.OutOrStdout(), formatStatus(status, time.Now()))
		return err
	})
}

func formatStatus(status *api.Status, now time.Time) string {
	tables := []string{formatTable(summaryRows(status)), formatTable(profileRows(status.Profiles))}
	if len(status.Nodes) > 0 {
		tables = append(tables, formatTable(nodeRows("NODE", status.Nodes, now)))
	}
	if ended := status.Ended[:min(len(status.Ended), endedShown)]; len(ended) > 0 {
		tables = append(tables, formatTable(nodeRows("RECENTLY ENDED", ended, now)))
	}
	return strings.Join(tables, "\n")
}

func summaryRows(status *api.Status) [][]string {
	framework := status.Framework.Name + ", role " + status.Framework.Role
	if status.Framework.ID != "" {
		framework += ", ID " + status.Framework.ID
	}
	nodes := cmp.Or(countByState(status.Nodes), "none; add one with `myriad flexup PROFILE`")
	rows := [][]string{
		{"Framework", framework},
		{"Mesos", describeLink(status.Mesos)},
		{"YARN", describeLink(status.YARN)},
		{"Store", describeLink(status.Store)},
	}
	if all := status.Schedulers; len(all) > 0 {
		rows = append(rows, []string{"Leader", all[0]}, []string{"Standbys", cmp.Or(strings.Join(all[1:], ", "), "none")})
	}
	rows = append(rows, []string{"Nodes", nodes})
	rows = append(rows, elasticRows(status.Elastic)...)
	if others := status.OtherNodeManagers; others > 0 {
		rows = append(rows, []string{"Others", counted(others, "NodeManager") + " that Myriad did not start"})
	}
	return rows
}

func elasticRows(elastic api.Elastic) (rows [][]string) {
	if elastic.InUse {
		held, more := elastic.Held, elastic.Obtainable
		rows = append(rows,
			[]string{"Capacity", formatSize(held.VCores, held.MemMB) + " held; " + formatSize(more.VCores, more.MemMB) + " more obtainable"},
			[]string{"Pending", withReason(counted(elastic.Pending.Count, "container"), elastic.Reason)})
	}
	if elastic.Obstacle != "" {
		return append(rows, []string{"Elastic", "cannot be used: " + elastic.Obstacle + "; run `myriad doctor`"})
	}
	if elastic.Unanchored != "" {
		rows = append(rows, []string{"Anchors", "none: " + elastic.Unanchored})
	}
	return rows
}

func describeLink(link api.Link) string {
	text := "not connected"
	if link.Connected {
		text = "connected"
	}
	if link.Address != "" {
		text += " to " + link.Address
	}
	return withReason(text, link.Problem)
}

func withReason(text, reason string) string {
	if reason == "" {
		return text
	}
	return text + ": " + reason
}

// countByState returns, say, "2 pending, 5 active".
func countByState(nodes []api.Node) string {
	counts := map[string]int{}
	states := slices.Clone(nodeStates)
	for _, node := range nodes {
		counts[node.State]++
		// A newer scheduler may know more states.
		if !slices.Contains(states, node.State) {
			states = append(states, node.State)
		}
	}
	var parts []string
	for _, state := range states {
		if counts[state] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[state], state))
		}
	}
	return strings.Join(parts, ", ")
}

func profileRows(profiles []api.Profile) [][]string {
	rows := [][]string{{"PROFILE", "SIZE IN YARN", "COST IN MESOS", "SCALING"}}
	for _, p := range profiles {
		rows = append(rows, []string{
			p.Name, formatSize(p.VCores, p.MemMB), fmt.Sprintf("%.12g cpus, %.12g MB", p.CostCPUs, p.CostMemMB) + describeExtras(p.Extras), describeScaling(p),
		})
	}
	return rows
}

func describeExtras(extras api.Extras) (text string) {
	if extras.DiskMB > 0 {
		text += fmt.Sprintf(", %d MB of %s", extras.DiskMB, strings.TrimSpace(extras.DiskType+" disk"))
	}
	if extras.GPUs > 0 {
		text += ", " + counted(int(extras.GPUs), "GPU")
	}
	if extras.Revocable {
		text += "; revocable"
	}
	if extras.Reserve {
		text += "; reserved"
	}
	return text
}

func describeScaling(p api.Profile) string {
	text := "fixed"
	switch {
	case p.MaxMemMB > 0:
		text = "elastic up to " + formatSize(p.MaxVCores, p.MaxMemMB)
	case p.Elastic:
		text = "elastic up to " + counted(int(p.MaxVCores), "vcore")
	}
	if a := p.Autoscale; a != nil {
		if text += fmt.Sprintf("; %d to %s", a.Min, counted(a.Max, "node")); a.DryRun {
			text += " (dry run)"
		}
	}
	return text
}

func nodeRows(title string, nodes []api.Node, now time.Time) [][]string {
	rows := [][]string{{title, "PROFILE", "STATE", "SINCE", "HOST", "SIZE", "REASON"}}
	for _, n := range nodes {
		size := formatSize(n.VCores, n.MemMB)
		if n.Leases > 0 {
			size += " (" + counted(n.Leases, "lease") + ")"
		}
		rows = append(rows, []string{n.ID, n.Profile, n.State, formatAge(now.Sub(n.Since)), cmp.Or(n.Host, "-"), size, n.Reason})
	}
	return rows
}

func formatSize(vcores, memMB int64) string {
	return fmt.Sprintf("%s, %d MB", counted(int(vcores), "vcore"), memMB)
}

// formatAge uses the largest whole unit.
func formatAge(age time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case age >= day:
		return fmt.Sprintf("%dd", age/day)
	case age >= time.Hour:
		return fmt.Sprintf("%dh", age/time.Hour)
	case age >= time.Minute:
		return fmt.Sprintf("%dm", age/time.Minute)
	default:
		// The scheduler's clock may be ahead of this one.
		return fmt.Sprintf("%ds", max(age, 0)/time.Second)
	}
}

// formatTable aligns rows of printable cells.
func formatTable(rows [][]string) string {
	var aligned, trimmed strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = printable(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	table.Flush()
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintln(&trimmed, strings.TrimRight(line, " \n"))
	}
	return trimmed.String()
}
