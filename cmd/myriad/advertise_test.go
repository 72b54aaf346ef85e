package main

import (
	"os"
	"testing"

	"myriad/scheduler/config"
)

func TestAgentsAreGivenAnAddressThatTheyCanReachWithThePortInUse(t *testing.T) {
	masters := []string{"127.0.0.1:5050"}
	hostname, _ := os.Hostname()
	for want, cfg := range map[string]*config.Config{
		"http://" + hostname + ":4711": {APIHost: "0.0.0.0"},
		"http://[::1]:4711":            {APIHost: "::1"},
		"https://proxy.example":        {AdvertiseURL: "https://proxy.example/"},
	} {
		if got, err := advertiseURL(cfg, masters, 4711); got != want || err != nil {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}
