package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os/user"
	"slices"

	"github.com/spf13/cobra"

	"myriad/internal/hadoopconf"
	"myriad/internal/mesos/master"
	"myriad/internal/yarn"
	"myriad/internal/yarn/rest"
	"myriad/profiles"
	"myriad/scheduler/autoscale"
	"myriad/scheduler/config"
	"myriad/scheduler/store"
)

// diagnosis is what doctor found.
type diagnosis struct {
	Mesos           checkedPeer `json:"mesos"`
	ResourceManager checkedPeer `json:"resourceManager"`
	// ZooKeeper is the store's, with haEnabled.
	ZooKeeper *checkedPeer   `json:"zooKeeper,omitempty"`
	Findings  []yarn.Finding `json:"findings"`
	// XML is what yarn-site.xml lacks.
	XML  string `json:"xml,omitempty"`
	fair bool
}

type checkedPeer struct {
	Address string `json:"address,omitempty"`
	Version string `json:"version,omitempty"`
	Problem string `json:"problem,omitempty"`
}

func doctorCommand() *cobra.Command {
	var flags configFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor --config FILE",
		Short: "Try Mesos, the ResourceManager and ZooKeeper, and print the settings that are missing",
		Long: `Try Mesos, the ResourceManager and ZooKeeper, and print the settings that are missing.

It changes nothing. The exit status is 1 if one of them does not answer, or if elastic
profiles cannot be used.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := flags.load()
			if err != nil {
				return err
			}
			found, err := diagnose(cmd.Context(), cfg)
			if err != nil {
				return err
			}
			if asJSON {
				return errors.Join(printJSON(cmd.OutOrStdout(), found), found.verdict())
			}
			found.print(cmd.OutOrStdout())
			return found.verdict()
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func diagnose(ctx context.Context, cfg *config.Config) (*diagnosis, error) {
	self, err := user.Current()
	if err = errors.Join(err, cfg.FindResourceManagers()); err != nil {
		return nil, err
	}
	found := &diagnosis{Findings: []yarn.Finding{}}
	masters, err := master.ParseMasters(cfg.MesosMaster, cfg.HA.Timeout())
	if err == nil {
		found.Mesos.Address, found.Mesos.Version, err = masters.Version(ctx)
	}
	if err != nil {
		found.Mesos.Problem = err.Error()
	}
	if cfg.HA.Enabled {
		found.tryZooKeeper(ctx, cfg)
	}
	rm := rest.NewResourceManager(cfg.ResourceManagers, self.Username)
	defer rm.Close()
	surveyed, _ := rm.Do(ctx, yarn.Survey{Setup: true}).(yarn.Surveyed)
	if found.ResourceManager.Problem = surveyed.Problem; surveyed.Problem != "" {
		return found, nil
	}
	found.ResourceManager = checkedPeer{Address: surveyed.Address, Version: surveyed.Setup.Version}
	found.Findings, found.fair = append(found.Findings, surveyed.Setup.Findings()...), surveyed.Setup.Fair()
	found.Findings = append(found.Findings, outageRisks(cfg, surveyed.Setup)...)
	missing := map[string]string{}
	for _, finding := range found.Findings {
		maps.Copy(missing, finding.Cure)
	}
	found.XML = hadoopconf.Properties(missing)
	return found, nil
}

func (d *diagnosis) tryZooKeeper(ctx context.Context, cfg *config.Config) {
	root := cfg.ZooKeeperRoot()
	d.ZooKeeper = &checkedPeer{Address: root.String()}
	if _, err := store.InZooKeeper(ctx, root, cfg.HA.Timeout()); err != nil {
		d.ZooKeeper.Problem = err.Error()
	}
	if !root.HasCredentials() {
		d.Findings = append(d.Findings, yarn.Finding{Text: "anyone who reaches ZooKeeper can change the state; put user:password@ before zkServers"})
	}
}

func outageRisks(cfg *config.Config, setup *yarn.Setup) []yarn.Finding {
	var fixed yarn.Size
	for _, p := range cfg.Profiles {
		if cfg.NMInstances[p.Name] > 0 || slices.ContainsFunc(cfg.Autoscale, func(a autoscale.Policy) bool { return a.Profile == p.Name && a.Min > 0 && !a.DryRun }) {
			fixed = fixed.AtLeast(yarn.Size{MemMB: p.MemMB, VCores: p.VCores})
		}
	}
	return setup.OutageRisks(len(cfg.Autoscale) > 0 || slices.ContainsFunc(cfg.Profiles, profiles.Profile.Elastic), fixed)
}

func (d *diagnosis) rulesOut(feature yarn.Feature) bool {
	for _, finding := range d.Findings {
		if finding.RulesOut == feature {
			return true
		}
	}
	return false
}

func (d *diagnosis) verdict() error {
	switch {
	case d.Mesos.Problem != "" || d.ResourceManager.Problem != "" || d.ZooKeeper != nil && d.ZooKeeper.Problem != "":
		return errors.New("not everything could be checked")
	case d.rulesOut(yarn.Elasticity):
		return errors.New("elastic profiles cannot be used; fixed ones can")
	default:
		return nil
	}
}

func (d *diagnosis) print(out io.Writer) {
	describe := func(peer checkedPeer) string {
		if peer.Problem != "" {
			return "not reached: " + peer.Problem
		}
		return cmp.Or(peer.Version, "reached") + " at " + peer.Address
	}
	rows := [][]string{{"Mesos", describe(d.Mesos)}, {"ResourceManager", describe(d.ResourceManager)}}
	if d.ZooKeeper != nil {
		rows = append(rows, []string{"ZooKeeper", describe(*d.ZooKeeper)})
	}
	fmt.Fprint(out, formatTable(rows))
	if d.ResourceManager.Problem != "" {
		return
	}
	for _, part := range []struct {
		feature yarn.Feature
		title   string
	}{
		{yarn.Elasticity, "Elastic profiles cannot be used:"},
		{yarn.Anchors, "Anchors cannot be used, so " + yarn.WithoutAnchors + ":"},
		{"", "Risks:"},
	} {
		if d.rulesOut(part.feature) {
			fmt.Fprintf(out, "\n%s\n", part.title)
		}
		for _, finding := range d.Findings {
			if finding.RulesOut == part.feature {
				sayf(out, "  - %s", finding.Text)
			}
		}
	}
	switch {
	case d.XML != "":
		fmt.Fprintf(out, "\nPut this in the ResourceManager's yarn-site.xml, in place of properties of the same name, and restart it:\n\n%s", d.XML)
	case !d.rulesOut(yarn.Elasticity) && !d.rulesOut(yarn.Anchors):
		fmt.Fprintln(out, "\nNothing is missing: fixed and elastic profiles can be used.")
	}
	if !d.fair {
		fmt.Fprintf(out, "\nThe ResourceManager does not show capacity-scheduler.xml. Unless that has this, YARN overruns a node's vcores:\n\n%s",
			hadoopconf.Properties(map[string]string{
				"yarn.scheduler.capacity.resource-calculator": "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
			}))
	}
}
