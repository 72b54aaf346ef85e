package config

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func publicJSON(t *testing.T, c *Config) map[string]any {
	t.Helper()
	text, err := json.Marshal(c.Public())
	if err != nil {
		t.Fatal(err)
	}
	return decode(t, string(text))
}

func decode(t *testing.T, text string) (decoded map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &decoded); err != nil {
		t.Fatal(err)
	}
	return decoded
}

func TestPublicHasApacheMyriadsNamesAndPlainValues(t *testing.T) {
	c := mustParse(t, minimal+"stateDir: /state\nnmInstances: {small: 1}\nservices: {sleeper: {command: sleep 3600, maxInstances: 2}}")
	wantEqual(t, publicJSON(t, c), decode(t, `{
		"mesosMaster": "master.example:5050", "checkpoint": true, "containerInfo": null,
		"frameworkFailoverTimeout": 86400000, "frameworkName": "myriad-scheduler", "frameworkRole": "*",
		"frameworkUser": null, "frameworkSuperUser": null,
		"profiles": {"small": {"cpu": "2", "mem": "2048"}, "medium": {"cpu": "4", "mem": "4096"}},
		"nmInstances": {"small": 1}, "rebalancer": false, "rebalancerEnabled": false,
		"nativeLibrary": "/usr/local/lib/libmesos.so", "zkServers": "localhost:2181", "zkTimeout": 20000,
		"restApiPort": 8192, "yarnEnvironment": {"YARN_HOME": "/opt/hadoop"},
		"mesosAuthenticationPrincipal": null, "mesosAuthenticationSecretFilename": null,
		"servedConfigPath": null, "servedBinaryPath": null,
		"cgroupEnabled": false, "cgroupPath": "/sys/fs/cgroup", "haenabled": false,
		"healing": {"unreachableAfter": 300, "unhealthyAfter": 300, "budgetPercent": 10},
		"serviceConfigurations": {"sleeper": {
			"jvmMaxMemoryMB": 281.6, "cpus": 0.1, "jvmOpts": null, "ports": {}, "taskFactoryImplName": null,
			"envSettings": null, "taskName": null, "maxInstances": 2, "command": "sleep 3600", "serviceOpts": null}},
		"nodeManagerConfiguration": {"jvmMaxMemoryMB": 2252.8, "cpus": 1, "jvmOpts": null, "cgroups": false, "ports": {}, "maxCpus": 24},
		"myriadExecutorConfiguration": {"jvmMaxMemoryMB": 281.6, "path": null, "nodeManagerUri": null, "configUri": null, "jvmUri": null},
		"resourceManager": null, "restApiHost": null, "advertiseUrl": null, "requireToken": true,
		"tokenFile": "/state/token", "stateDir": "/state", "launchTimeout": 300, "maintenanceLead": 3600,
		"elastic": {"linger": 1, "term": 60, "maxCpu": null, "maxMem": null, "anchors": true}, "autoscale": {}
	}`))
}

func TestNothingThatIsShownHoldsASecret(t *testing.T) {
	c := mustParse(t, readFile(t, "testdata/every-key.yml"))
	shown := publicJSON(t, c)
	if all := fmt.Sprint(shown, c.Settings(), c.Notes); strings.Contains(all, "hunter2") {
		t.Errorf("a secret is in %s", all)
	}
	wantEqual(t, shown["mesosMaster"], "zk://***@zk1.example:2181,zk2.example:2181/mesos")
	wantEqual[any](t, shown["yarnEnvironment"], map[string]any{"YARN_HOME": "/opt/hadoop", "S3_ACCESS": "***"})
}

func TestNoFaultRepeatsASecret(t *testing.T) {
	for _, line := range []string{
		"mesosMaster: zk://a:hunter2@zk.example",
		"mesosMaster: zk://a:hunter2" + strings.Repeat("x", 100) + "@zk.example",
		"mesosMaster: a:hunter2,x@master.example:5050",
		"mesosMaster:zk://a:hunter2@zk.example/mesos\na: b",
		"resourceManager: http://a:hunter2,x@rm.example",
		"advertiseUrl: http://a.example/?token=hunter2",
		"executor: {jvmUri: 'http://a:hunter2@files.example/'}",
		"yarnEnvironment: {PASSWORD: \"hunter2\n",
		"yarnEnvironment:\n  PASSWORD: *hunter2",
		"yarnEnvironment:\n  PASSWORD: !hunter2 x",
		"yarnEnvironment:\n  PASSWORD: |hunter2\n",
		"yarnEnvironment:\n  PASSWORD: hunter2: x",
		"yarnEnvironment: {PASSWORD=hunter2}",
		"yarnEnvironment: {PASSWORD:hunter2}",
	} {
		if message := faultsOf(line).Error(); strings.Contains(message, "hunter2") {
			t.Errorf("%q gives %s", line, message)
		}
	}
}

func TestOptionsKeepAllButTheirSecrets(t *testing.T) {
	for line, want := range map[string]string{
		"-Xmx1g  -Da=b -XX:+UseG1GC":         "-Xmx1g  -Da=b -XX:+UseG1GC",
		"-Dssl.trustStorePassword=a -Db=c":   "-Dssl.trustStorePassword=*** -Db=c",
		`-Dfs.s3a.secret.key="a \" b" -Db=c`: "-Dfs.s3a.secret.key=*** -Db=c",
		`'-DTOKEN=a b' -Db=c`:                "'-DTOKEN=*** -Db=c",
		"-javaagent:a.jar=port=1,apiKey=a":   "-javaagent:a.jar=port=1,apiKey=***",
		"-Dproxy=http://a:p@ss/w@b:80/ -Db=": "-Dproxy=http://***@b:80/ -Db=",
		"-Ddb=jdbc:x://h/d?user=a&p=b":       "-Ddb=jdbc:x://h/d?***",
		"run --api-key a --auth --name b":    "run --api-key *** --auth --name b",
	} {
		wantEqual(t, maskOptions(line), want)
	}
}

func TestSettingsShowDurationsAsDurations(t *testing.T) {
	for text, want := range map[string]string{"60000": "16h40m", "168h": "168h (7 days)", "43200000": "12000h (500 days)", "90": "1m30s", "600": "10m"} {
		shown := map[string]string{}
		for _, setting := range mustParse(t, minimal+"frameworkFailoverTimeout: "+text).Settings() {
			shown[setting.Key] = setting.String()
		}
		wantEqual(t, shown["frameworkFailoverTimeout"], want)
	}
}
