package config

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// wantRemarks expects one remark for each pattern, in which … stands for any text.
func wantRemarks(t *testing.T, got []Remark, patterns ...string) {
	t.Helper()
	matches := len(got) == len(patterns)
	for i := 0; matches && i < len(got); i++ {
		start, rest, _ := strings.Cut(patterns[i], "…")
		matches = strings.HasPrefix(got[i].String(), start) && strings.Contains(got[i].String(), rest)
	}
	if !matches {
		t.Errorf("got:\n%.2000v\nwant:\n%s", Faults(got), strings.Join(patterns, "\n"))
	}
}

func faultsOf(text string) Faults {
	_, err := Parse("myriad.yml", []byte(text), Options{})
	faults, _ := errors.AsType[Faults](err)
	return faults
}

func TestAFaultNamesItsLineItsKeyAndTheWayOut(t *testing.T) {
	for text, want := range map[string]string{
		"frameworkNmae: x":                                             "4: frameworkNmae: unknown key; did you mean frameworkName?",
		"frameworkNmae:":                                               "4: frameworkNmae: unknown key",
		"rest_api_port: 1":                                             "4: rest_api_port: unknown key; did you mean restApiPort?",
		"colour: blue":                                                 "4: colour: unknown key; remove it",
		"jvmOpts: -Da=b":                                               "4: jvmOpts: …it belongs under nodemanager or under services.<name>",
		"executor:\n  rebalancer: true":                                "5: executor.rebalancer: …it belongs at the top level",
		"nodemanager.cpus: 1":                                          `4: nodemanager.cpus: …write "cpus" on an indented line under nodemanager`,
		"nodemanager:\n  cpu: 1":                                       "5: nodemanager.cpu: …did you mean cpus?",
		"nodemanager:\n  cpus:1":                                       "4: nodemanager: …a space after the colon",
		"nodemanager:\n  cpus: 0,5":                                    `5: nodemanager.cpus: "0,5" is not a number`,
		"nodemanager:\n  cpus: .nan":                                   `5: nodemanager.cpus: ".nan" is not a number`,
		"nodemanager:\n  cpus: 1e999":                                  "5: nodemanager.cpus: …from 0 to 100000",
		"executor: {jvmMaxMemoryMB: 1g}":                               "4: executor.jvmMaxMemoryMB: …write the MB in digits, with no unit",
		"executor: {jvmMaxMemoryMB: 1.024}":                            "4: executor.jvmMaxMemoryMB: …from 16 to",
		"executor: {configUri: http://a/b/}":                           "4: executor.configUri: …name the archive",
		"restApiPort: 65536":                                           "4: restApiPort: …from 0 to 65535",
		"restApiPort: [1, 2]":                                          "4: restApiPort: needs a single value, not a list",
		"restApiHost: a:8192":                                          "4: restApiHost: …with no port",
		"requireToken: maybe":                                          `4: requireToken: "maybe" is neither true nor false`,
		"elastic: {term: 0s}":                                          "4: elastic.term: …write 1s or more",
		"elastic: {maxMem: 0}":                                         "4: elastic.maxMem: …out of range",
		"autoscale: {huge: {max: 1}}":                                  `4: autoscale.huge: profile "huge" is not defined`,
		"autoscale: {small: {min: 1}}":                                 "4: autoscale.small.max: is required",
		"autoscale: {small: {min: 2, max: 1}}":                         "4: autoscale.small: has a min of 2 above its max of 1",
		"autoscale: {small: {max: 1, timeZone: Mars}}":                 "4: autoscale.small.timeZone: …IANA name",
		"autoscale: {small: {max: 1, constraints: rack}}":              "4: autoscale.small.constraints: …LIKE",
		"autoscale: {small: {max: 1}}\nrebalancer: on":                 "4: autoscale.small: …write min: 1",
		"autoscale: {small: {max: 1, schedules: [{cron: 0 8 * * *}]}}": "4: autoscale.small.schedules: …add one that ends them",
		"autoscale: {small: {max: 1, schedules: [{cron: 0 8 * * *, min: 2}, {cron: 0 9 * * *}]}}": "4: autoscale.small.schedules: has a min of 2",
		"autoscale: {small: {max: 1, schedules: [{cron: 0 8 * * *}, {cron: at nine}]}}":           "4: autoscale.small.schedules[1].cron: is no cron line",
		"launchTimeout: 300":                   "4: launchTimeout: …with the unit s, m or h",
		"launchTimeout: 5ms":                   "4: launchTimeout: …write 1s or more",
		"frameworkFailoverTimeout: -1":         "4: frameworkFailoverTimeout: …out of range",
		"frameworkFailoverTimeout: 1e12":       "4: frameworkFailoverTimeout: …out of range",
		"frameworkRole: a b":                   `4: frameworkRole: "a b" is not a Mesos role`,
		"frameworkRole: a//b":                  `4: frameworkRole: "a//b" is not a Mesos role`,
		"frameworkName: ..":                    "4: frameworkName: …no dot first",
		"stateDir: $HOME/state":                "4: stateDir: …write the path in full",
		"resourceManager: rm":                  "4: resourceManager: …write host:port",
		"resourceManager: http://rm:99999":     "4: resourceManager: …write host:port",
		"resourceManager:\n- a:1\n- ftp://b":   "6: resourceManager[1]: …write host:port",
		"zkServers: a b":                       "4: zkServers: …zk1.example:2181",
		"nmInstances:\n  huge: 1":              `5: nmInstances.huge: profile "huge" is not defined; choose small or medium`,
		"nmInstances: {small: -1}":             "4: nmInstances.small: …from 0 to 50000",
		"nmInstances: {small: 5e4, medium: 1}": "4: nmInstances: …at most 50000",
		"services: {a: {comand: x}}":           "4: services.a.comand: …did you mean command?",
		"containerInfo: {type: DOCKER}":        "4: containerInfo: …names no image",

		"containerInfo:\n type: DOCKER\n dockerInfo: {image: a, network: BRIDGE}": "6: containerInfo.dockerInfo.network: …write HOST",
		"containerInfo:\n type: MESOS\n volumes:\n - hostPath: /a":                "7: containerInfo.volumes[0].containerPath: is required",
	} {
		t.Run(text, func(t *testing.T) { wantRemarks(t, faultsOf(minimal+text), "myriad.yml:"+want) })
	}
}

func TestAFaultyProfileIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"small: {cpu: 2}":             "profiles.small.mem: is required",
		"small: {cpu: 0.5, mem: 512}": `profiles.small.cpu: "0.5" is not a whole number`,
		"small: {cpu: -1, mem: 512}":  `profiles.small.cpu: "-1" is out of range`,
		"small: 2":                    "profiles.small: needs a section of keys",
		"a/b: {cpu: 1, mem: 512}":     `profiles."a/b": …not a usable name`,
	} {
		wantRemarks(t, faultsOf(masterLine+environmentLine+"profiles:\n  "+text), "myriad.yml:4: "+want)
	}
}

func TestAFaultyMasterIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"master.example":       "…write it as master.example:5050",
		"a:5050 b:5050":        "…is not host:port",
		"https://a:5050":       "…is not host:port",
		"zk://a:2181":          "…has no path",
		"zk://a/x/../mesos":    "…has a path that ZooKeeper does not take",
		"zk:///mesos":          "…does not list ZooKeeper servers",
		"[zk://a/mesos, b:50]": "…give that URL alone",
		"[~]":                  "…fill one in",
	} {
		wantRemarks(t, faultsOf(profilesLine+environmentLine+"mesosMaster: "+text), "myriad.yml:3: mesosMaster: "+want)
	}
}

func TestRequiredKeysAreNamed(t *testing.T) {
	wantRemarks(t, faultsOf(profilesLine+environmentLine), "myriad.yml: mesosMaster: is required; add it, as in mesosMaster: master.example:5050")
	wantRemarks(t, faultsOf("# nothing\n"), "myriad.yml: mesosMaster: is required", "myriad.yml: profiles: is required", "myriad.yml: yarnEnvironment: is required")
	wantRemarks(t, faultsOf(masterLine+profilesLine+"yarnEnvironment: {yarn_home: /a}"), "myriad.yml:3: yarnEnvironment: lacks YARN_HOME")
}

func TestTheRebalancerNeedsASmallProfile(t *testing.T) {
	wantRemarks(t, faultsOf(masterLine+environmentLine+"profiles: {big: {cpu: 1, mem: 1}}\nrebalancer: true"),
		`myriad.yml:4: rebalancer: …"small", which is not defined`)
}

func TestAllFaultsAreReportedAtOnceInTheFilesOrder(t *testing.T) {
	text := "nmInstances: {huge: 1}\nrestApiPort: x\n" + minimal + "haEnabeld: true\n"
	_, err := Parse("myriad.yml", []byte(text), Options{ResourceManager: "rm"})
	faults, _ := errors.AsType[Faults](err)
	wantRemarks(t, faults, `--resource-manager: "rm" is not an address`, "myriad.yml:1: nmInstances.huge", "myriad.yml:2: restApiPort", "myriad.yml:6: haEnabeld")
}

func TestAKeyWithoutEffectIsNoted(t *testing.T) {
	const never, notYet = "has no effect: ", "has no effect in this release: "
	var got []string
	for _, note := range mustParse(t, readFile(t, "testdata/every-key.yml")).Notes {
		switch {
		case strings.HasPrefix(note.Message, never):
			got = append(got, note.Key+"!")
		case strings.Contains(note.Message, notYet):
			got = append(got, note.Key)
		}
	}
	wantEqual(t, got, strings.Fields(`frameworkSuperUser checkpoint! nativeLibrary!
		cgroupEnabled cgroupPath servedConfigPath servedBinaryPath nodemanager.cgroups
		executor.path! executor.nodeManagerUri executor.configUri executor.jvmUri containerInfo services
		services.job.history.taskName! services.job.history.jvmOpts! services.job.history.taskFactoryImplName!`))
}

func TestASettingThatIsInForceOrEmptyGetsNoNote(t *testing.T) {
	wantRemarks(t, mustParse(t, minimal+"checkpoint: true\nhaEnabled: false\nnodemanager: {cgroups: False}\nnativeLibrary:\nservices: {}").Notes)
}

func TestARiskySettingIsNoted(t *testing.T) {
	c := mustParse(t, masterLine+`profiles: {odd: {cpu: 0, mem: 512}}
yarnEnvironment: {YARN_HOME: hadoop-3}
requireToken: no
mesosAuthenticationSecretFilename: /secret
frameworkFailoverTimeout: 0
services:
  idle: {cpus: 1}
`)
	wantRemarks(t, c.Notes,
		"myriad.yml:2: profiles.odd: has one of cpu and mem at 0",
		"myriad.yml:3: yarnEnvironment.YARN_HOME: is not an absolute path",
		"myriad.yml:4: requireToken: is off",
		"myriad.yml:5: mesosAuthenticationSecretFilename: has no effect without mesosAuthenticationPrincipal",
		"myriad.yml:6: frameworkFailoverTimeout: 0s is replaced by a week",
		"myriad.yml:7: services: has no effect in this release",
		"myriad.yml:8: services.idle: has no command")
}

func TestAFileBeyondALimitIsRefused(t *testing.T) {
	laughs, merges, stairs := "x-0: &l0 [a, a]\n", "x-0: &l0 {a: 1}\n", ""
	for i := 1; i < 64; i++ {
		laughs += fmt.Sprintf("x-%d: &l%[1]d [*l%d, *l%[2]d]\n", i, i-1)
		merges += fmt.Sprintf("x-%d: &l%[1]d {<<: [*l%d, *l%[2]d]}\n", i, i-1)
		stairs += strings.Repeat(" ", i) + "a:\n"
	}
	for name, test := range map[string]struct{ text, want string }{
		"bytes":      {minimal + strings.Repeat("#", maxBytes), "limit of 256 KiB"},
		"keys":       {strings.Repeat("a:\n", 80_000), "limit of 5000 values"},
		"brackets":   {strings.Repeat("[", 200_000), "limit of 32 levels"},
		"indents":    {stairs, "limit of 32 levels"},
		"dashes":     {strings.Repeat("- ", 5000), "limit of 32 levels"},
		"aliases":    {laughs, "limit of 5000 values"},
		"merges":     {merges, "limit of 5000 values"},
		"long alias": {"x-a: &a " + strings.Repeat("a", 100_000) + "\nx-b: [" + strings.Repeat("*a, ", 99) + "*a]", "limit of 5000 values"},
		"long block": {"a: |\n " + strings.Repeat("a", 250_000) + "\nb: [" + strings.Repeat("b,", 2000) + "]", "limit of 5000 values"},
		"cycle":      {"x-a: &a [*a]", "inside its own & anchor"},
	} {
		t.Run(name, func(t *testing.T) { wantRemarks(t, faultsOf(test.text), "myriad.yml…"+test.want) })
	}
}

func TestAZooKeeperTimeoutInSecondsIsReplacedAndNoted(t *testing.T) {
	c := mustParse(t, minimal+"zkTimeout: 20\nframeworkName: a/b\nzkServers: u:hunter2@zk.example/site")
	wantRemarks(t, c.Notes, "…zkTimeout: 20 is replaced by 20000")
	wantEqual(t, c.HA.TimeoutMS, 20_000)
	wantEqual(t, c.ZooKeeperRoot().String(), "zk://zk.example:2181/site/myriad/a%2Fb")
}
