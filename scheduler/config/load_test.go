package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"myriad/internal/resources"
	"myriad/profiles"
	"myriad/scheduler/placement"
)

// Each is one line, so what a test appends to minimal starts on line 4.
const (
	masterLine      = "mesosMaster: master.example:5050\n"
	profilesLine    = "profiles: {small: {cpu: 2, mem: 2048}, medium: {cpu: 4, mem: 4096}}\n"
	environmentLine = "yarnEnvironment: {YARN_HOME: /opt/hadoop}\n"
	minimal         = masterLine + profilesLine + environmentLine
)

func mustParse(t *testing.T, text string) *Config {
	t.Helper()
	c, err := Parse("myriad.yml", []byte(text), Options{})
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, text)
	}
	return c
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func amount(cpus, memMB float64) resources.Amount {
	return resources.Amount{CPUs: resources.FromFloat(cpus), MemMB: resources.FromFloat(memMB)}
}

func TestThreeKeysAreEnoughAndStartNoNode(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", "/state")
	got, err := Parse("myriad.yml", []byte(minimal), Options{ResourceManager: "rm.example:8088"})
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, got, &Config{
		MesosMaster:      "master.example:5050",
		FrameworkName:    "myriad-scheduler",
		FrameworkRole:    "*",
		FailoverTimeout:  1000 * 24 * time.Hour,
		ResourceManagers: []string{"http://rm.example:8088"},
		APIPort:          8192,
		RequireToken:     true,
		TokenFile:        "/state/myriad/myriad-scheduler/token",
		StateDir:         "/state/myriad/myriad-scheduler",
		Profiles:         []profiles.Profile{{Name: "small", VCores: 2, MemMB: 2048}, {Name: "medium", VCores: 4, MemMB: 4096}},
		NMInstances:      map[string]int{},
		Overhead:         profiles.Overhead{NodeManager: amount(1, 2252.8), ExecutorMemMB: resources.FromFloat(281.6)},
		HA:               HA{Servers: "localhost:2181", TimeoutMS: 20_000},
		Healing:          Healing{UnreachableAfter: 5 * time.Minute, UnhealthyAfter: 5 * time.Minute, BudgetPercent: 10},
		LaunchTimeout:    5 * time.Minute,
		Environment:      map[string]string{"YARN_HOME": "/opt/hadoop"},
		MaxCPUs:          resources.Units(24), MaintenanceLead: time.Hour,
		Elastic: Elastic{Linger: time.Second, Term: time.Minute, MaxVCores: profiles.Unlimited, MaxMemMB: profiles.Unlimited, Anchors: true},
		Inert:   inertDefaults(),
	})
}

func TestEveryKeyReachesItsField(t *testing.T) {
	got := mustParse(t, readFile(t, "testdata/every-key.yml"))
	got.Notes = nil
	wantEqual(t, got, &Config{
		HA:            HA{Enabled: true, Servers: "myriad:hunter2@zk1.example:2181", Named: true, TimeoutMS: 15000},
		Healing:       Healing{UnreachableAfter: 2 * time.Minute, UnhealthyAfter: 3 * time.Minute, BudgetPercent: 25},
		MesosMaster:   "zk://mesos:hunter2@zk1.example:2181,zk2.example:2181/mesos",
		FrameworkName: "analytics", FrameworkRole: "eng/yarn", FrameworkUser: "yarn", FailoverTimeout: 2 * time.Hour,
		MesosPrincipal: "analytics", MesosSecretFile: "/etc/myriad/secret",
		ResourceManagers: []string{"http://rm1.example:8088", "https://rm2.example:8090"},
		APIHost:          "192.0.2.1", APIPort: 9192, AdvertiseURL: "https://myriad.example",
		TokenFile: "/etc/myriad/token", StateDir: "/srv/myriad",
		Ports: map[string]placement.Port{"myriad.yarn.nodemanager.address": {Number: 31020}, "spark.shuffle.service.port": {Number: 7337, Unmanaged: true}},
		Profiles: []profiles.Profile{
			{
				Name: "small", VCores: 3, MemMB: 3072, DiskMB: 5000, DiskType: profiles.MountDisk, GPUs: 2, Reserve: true,
				Constraints: []string{"rack LIKE r[1,2]", "@zone GROUP_BY 3"}, Strategy: "spread",
			},
			{Name: "elastic", MaxVCores: 12, MaxMemMB: profiles.Unlimited, Revocable: true},
		},
		MaxCPUs: resources.Units(12), MaintenanceLead: 5 * time.Minute,
		Elastic:     Elastic{Term: 30 * time.Second, MaxVCores: 100, MaxMemMB: 200000},
		NMInstances: map[string]int{"small": 2}, Rebalancer: true, LaunchTimeout: 90 * time.Second,
		Overhead:    profiles.Overhead{NodeManager: amount(0.25, 768), ExecutorMemMB: resources.Units(48)},
		JVMOpts:     "-Xss1m -Djavax.net.ssl.keyStorePassword=hunter2",
		Environment: map[string]string{"YARN_HOME": "/opt/hadoop", "S3_ACCESS": "hunter2"},
		Inert: Inert{
			NativeLibrary: "/opt/lib/libmesos.so", ExecutorPath: "ftp://deploy:hunter2@files.example/executor.jar", SuperUser: "root",
			NMCgroups: true, CgroupEnabled: true, CgroupPath: "/cgroup",
			NodeManagerURI:   "https://deploy:hunter2@files.example/hadoop.tgz",
			ConfigURI:        "https://files.example/config.tgz?signature=hunter2",
			JVMURI:           "hdfs://namenode.example:8020/jre.tgz",
			ServedConfigPath: "/srv/config.tgz", ServedBinaryPath: "/srv/hadoop.tgz",
			Container: Container{
				Type: "DOCKER", Image: "example/hadoop:3", Network: "HOST", ForcePull: true, Privileged: true,
				Parameters: []DockerParameter{{"env", "DB=hunter2"}},
				Volumes:    []Volume{{"/mnt/a", "/a", "RW"}, {"", "/b", "RO"}},
			},
			Services: []Service{{
				Name: "job.history", Command: "bin/history --password hunter2 --verbose", Resources: amount(0.5, 512),
				Ports: map[string]int{"myriad.mapreduce.jobhistory.address": 0}, MaxInstances: 1, OptsName: "HISTORY_OPTS",
				EnvSettings: "-Dsecret=hunter2", TaskName: "history", JVMOpts: "-Dtoken=hunter2", TaskFactory: "org.example.Factory",
			}},
		},
	})
}

func TestTheSpellingsOfApacheMyriadsDocsLoad(t *testing.T) {
	got := mustParse(t, minimal+`
nodemanager: {cgroupPath: /cgroup}
containerInfo:
  type: docker
  dockerInfo: {image: example/hadoop, privileged: true}
  volume: [{hostPath: /mnt, containerPath: /data}]
`).Inert
	wantEqual(t, got.CgroupPath, "/cgroup")
	wantEqual(t, got.Container.Privileged, true)
	wantEqual(t, got.Container.Volumes, []Volume{{"/mnt", "/data", "RO"}})
}

func TestTheOldestKeysLoadAsTheirSuccessors(t *testing.T) {
	got := mustParse(t, minimal+"httpPort: 8080\nnodemanager: {user: hadoop}\n")
	wantEqual(t, got.APIPort, 8080)
	wantEqual(t, got.FrameworkUser, "hadoop")
}

func TestAProfileMayQuoteItsNumbersAndHaveOtherKeys(t *testing.T) {
	got := mustParse(t, masterLine+environmentLine+`profiles: {small: {cpu: "2", mem: "2048", spindles: 1}}`)
	wantEqual(t, got.Profiles, []profiles.Profile{{Name: "small", VCores: 2, MemMB: 2048}})
	wantRemarks(t, got.Notes, "myriad.yml:3: profiles.small.spindles: has no effect")
}

func TestABareFailoverTimeoutIsSecondsAndAShortOneBecomesAWeek(t *testing.T) {
	const week = 168 * time.Hour
	for text, want := range map[string]struct {
		timeout time.Duration
		notes   int
	}{
		"60000": {60000 * time.Second, 0}, "4.32E7": {12000 * time.Hour, 0}, "168h": {week, 0}, "60": {time.Minute, 0},
		"1h 30m": {90 * time.Minute, 0}, "0": {week, 1}, "59.9": {week, 1}, "30s": {week, 1},
	} {
		got := mustParse(t, minimal+"frameworkFailoverTimeout: "+text)
		if got.FailoverTimeout != want.timeout || len(got.Notes) != want.notes {
			t.Errorf("%s gives %s and the notes %v; want %v", text, got.FailoverTimeout, got.Notes, want)
		}
	}
}

func TestTheRebalancerIsOffUnlessAskedFor(t *testing.T) {
	for text, want := range map[string]bool{"": false, "rebalancer:": false, "rebalancer: True": true, "rebalancerEnabled: yes": true} {
		if got := mustParse(t, minimal+text).Rebalancer; got != want {
			t.Errorf("%q gives %t", text, got)
		}
	}
}

func TestMastersAreWrittenInSeveralWays(t *testing.T) {
	for _, text := range []string{`a:5050,[::1]:5051`, `a:5050, [::1]:5051,`, `["http://a:5050/", "[::1]:5051"]`} {
		wantEqual(t, mustParse(t, profilesLine+environmentLine+"mesosMaster: "+text).MesosMaster, "a:5050,[::1]:5051")
	}
}

func TestResourceManagersBecomeBaseURLs(t *testing.T) {
	for text, want := range map[string][]string{
		"rm:8088":                      {"http://rm:8088"},
		"HTTPS://rm.example/":          {"https://rm.example"},
		"http://rm:8088/cluster":       {"http://rm:8088"},
		"http://cluster":               {"http://cluster"},
		"https://gateway.example/yarn": {"https://gateway.example/yarn"},
		"a:8088, b:8088":               {"http://a:8088", "http://b:8088"},
	} {
		wantEqual(t, mustParse(t, minimal+"resourceManager: "+text).ResourceManagers, want)
	}
}

func TestTheFlagOverridesTheFilesResourceManager(t *testing.T) {
	got, err := Parse("myriad.yml", []byte(minimal+"resourceManager: a:1"), Options{ResourceManager: "b:2,c:3"})
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, got.ResourceManagers, []string{"http://b:2", "http://c:3"})
	wantRemarks(t, got.Notes, "myriad.yml:4: resourceManager: has no effect: --resource-manager overrides it")
}

func TestPathsDoNotDependOnTheWorkingDirectory(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", "relative-and-so-ignored")
	for _, test := range []struct{ home, text, stateDir, tokenFile string }{
		{"/home/ops", "stateDir: state\ntokenFile: ../token", "/etc/myriad/state", "/etc/token"},
		{"/home/ops", "stateDir: ~/state", "/home/ops/state", "/home/ops/state/token"},
		{"/home/ops", "frameworkName: a/../b", "/home/ops/.local/state/myriad/a%2F..%2Fb", "/home/ops/.local/state/myriad/a%2F..%2Fb/token"},
		{"", "frameworkName: e\u0301 b", "/var/lib/myriad/é b", "/var/lib/myriad/é b/token"},
		{"", "frameworkName: a", "/var/lib/myriad/a", "/var/lib/myriad/a/token"},
	} {
		t.Setenv("HOME", test.home)
		got, err := Parse("/etc/myriad/myriad.yml", []byte(minimal+test.text), Options{})
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, []string{got.StateDir, got.TokenFile}, []string{test.stateDir, test.tokenFile})
	}
}

func TestAnUnknownProfileIsAnsweredWithTheChoices(t *testing.T) {
	c := mustParse(t, minimal)
	if got, err := profiles.Find(c.Profiles, "medium"); err != nil || got.MemMB != 4096 {
		t.Errorf("medium is %v, %v", got, err)
	}
	const want = `profile "huge" is not defined; choose small or medium`
	if _, err := profiles.Find(c.Profiles, "huge"); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestOnlyAMissingFileIsReportedAsMissing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "myriad.yml")
	if _, err := Load(path, Options{}); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path) {
		t.Errorf("a missing file gives %v", err)
	}
	if err := os.WriteFile(path, []byte(minimal+"frameworkNmae: x\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Load(path, Options{})
	faults, _ := errors.AsType[Faults](err)
	wantEqual(t, faults, Faults{{File: path, Line: 4, Key: "frameworkNmae", Message: "unknown key; did you mean frameworkName?"}})
}

func TestRealApacheMyriadFilesLoad(t *testing.T) {
	const folder = "../../../shared/data/myriad-configs"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("other projects' files are not part of this repository")
	}
	paths, _ := filepath.Glob(folder + "/*.yml")
	if len(paths) == 0 {
		t.Fatalf("%s holds no YAML file", folder)
	}
	for _, path := range paths {
		c, err := Load(path, Options{})
		if err != nil {
			t.Error(err)
		} else if medium, _ := profiles.Find(c.Profiles, "medium"); medium.MemMB != 1024*medium.VCores || medium.VCores == 0 {
			t.Errorf("%s: medium is %v", path, medium)
		}
	}
}

func TestTheExamplesLoadWithoutANote(t *testing.T) {
	inManual := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(readFile(t, "../../docs/configuration.md"))
	for _, text := range []string{readFile(t, "../../examples/myriad.yml"), inManual[1]} {
		wantRemarks(t, mustParse(t, text).Notes)
	}
}

func TestTheManualNamesEveryKey(t *testing.T) {
	manual := readFile(t, "../../docs/configuration.md")
	for keys := defaults().schema(); len(keys) > 0; keys = slices.Concat(keys[1:], keys[0].keys) {
		for _, name := range []string{keys[0].name, keys[0].alias} {
			if name != "" && !regexp.MustCompile("[`.]"+name+"[`.]").MatchString(manual) {
				t.Errorf("docs/configuration.md lacks %s", name)
			}
		}
	}
}
