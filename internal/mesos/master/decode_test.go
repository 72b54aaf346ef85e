package master

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	pb "github.com/mesos/mesos-go/api/v1/lib"

	"myriad/internal/mesos"
	"myriad/internal/resources"
)

func TestAnOfferKeepsEveryTypeOfAttributeAndOnlyTheDisksThatCanBeUsed(t *testing.T) {
	var offer pb.Offer
	if err := offer.UnmarshalJSON([]byte(`{"hostname": "a",
		"domain": {"fault_domain": {"region": {"name": "eu"}, "zone": {"name": "eu-1"}}},
		"attributes": [
			{"name": "t", "text": {"value": "x"}}, {"name": "n", "scalar": {"value": 2}}, {"name": "s", "set": {"item": ["b", "a"]}},
			{"name": "r", "ranges": {"range": [{"begin": 7, "end": 7}, {"begin": 1, "end": 3}]}}],
		"resources": [
			{"name": "disk", "scalar": {"value": 1}, "disk": {"source": {"type": "MOUNT", "mount": {"root": "/m"}}}},
			{"name": "disk", "scalar": {"value": 2}, "disk": {"source": {"type": "PATH", "path": {"root": "/p"}}, "persistence": {"id": "v"}}},
			{"name": "disk", "scalar": {"value": 3}, "disk": {"source": {"type": "RAW"}}},
			{"name": "disk", "scalar": {"value": 4}, "provider_id": {"value": "p"}}]}`)); err != nil {
		t.Fatal(err)
	}
	got := decodeOffer(&offer)
	if diff := cmp.Diff(mesos.Site{Host: "a", Region: "eu", Zone: "eu-1", Attributes: []mesos.Attribute{
		{Name: "t", Value: "x"},
		{Name: "n", Value: "2", Scalar: true},
		{Name: "s", Value: "{a,b}", Set: []string{"a", "b"}},
		{Name: "r", Value: "[1-3,7-7]", Ranges: resources.Ranges{{Begin: 1, End: 3}, {Begin: 7, End: 7}}},
	}}, got.Site); diff != "" {
		t.Error(diff)
	}
	if text := got.Resources.String(); text != "disk[MOUNT:/m]:1; disk[PATH:/p,v]:2" {
		t.Errorf("decoded %s", text)
	}
}

func TestGPUsAndRevocableResourcesAreOnlyAskedForWhenNeeded(t *testing.T) {
	for _, f := range []Framework{{}, {GPUs: true}, {Revocable: true}} {
		declares := func(kind pb.FrameworkInfo_Capability_Type) bool {
			return slices.Contains(f.SubscribeCall("").Subscribe.FrameworkInfo.Capabilities, pb.FrameworkInfo_Capability{Type: kind})
		}
		if declares(pb.FrameworkInfo_Capability_GPU_RESOURCES) != f.GPUs || declares(pb.FrameworkInfo_Capability_REVOCABLE_RESOURCES) != f.Revocable {
			t.Errorf("%+v subscribes with %v", f, f.SubscribeCall(""))
		}
	}
}

// Running executors were launched with this, and Mesos refuses them a lease that describes them otherwise.
func TestAStoredExecutorIsDescribedAsInEveryEarlierRelease(t *testing.T) {
	held, _ := resources.Parse("cpus:0.2;mem:256")
	executor := mesos.Executor{ID: "e", URI: "http://scheduler/executor", User: "yarn", Resources: held}
	got, err := json.Marshal(Framework{Role: "r"}.taskInfo("f", mesos.Task{Executor: executor}).Executor)
	const want = `{"type":"CUSTOM","executor_id":{"value":"e"},"framework_id":{"value":"f"},` +
		`"command":{"uris":[{"value":"http://scheduler/executor","executable":true,"extract":false,"cache":true,"output_file":"myriad-executor"}],` +
		`"shell":false,"value":"./myriad-executor","arguments":["myriad-executor"],"user":"yarn"},` +
		`"resources":[{"name":"cpus","type":"SCALAR","scalar":{"value":0.2},"allocation_info":{"role":"r"},"reservations":null},` +
		`{"name":"mem","type":"SCALAR","scalar":{"value":256},"allocation_info":{"role":"r"},"reservations":null}],"name":"myriad_task"}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
