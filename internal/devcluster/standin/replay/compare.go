package replay

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// randomID matches a UUID as text or in base64.
var randomID = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[A-Za-z0-9+/]{22}==`)

// aliases maps the recording's random IDs to the machine's, one to one.
type aliases map[string]string

// translate rewrites a recorded text with the IDs paired so far.
func (a aliases) translate(recorded string) string {
	return randomID.ReplaceAllStringFunc(recorded, func(id string) string {
		if own, known := a[id]; known {
			return own
		}
		return id
	})
}

// match reports whether the texts are equal but for random IDs that are new in both, and if so pairs those.
func (a aliases) match(recorded, own string) bool {
	recordedIDs, ownIDs := randomID.FindAllString(recorded, -1), randomID.FindAllString(own, -1)
	if len(recordedIDs) != len(ownIDs) {
		return false
	}
	trial := maps.Clone(a)
	for i, id := range recordedIDs {
		if _, known := trial[id]; !known {
			if slices.Contains(slices.Collect(maps.Values(trial)), ownIDs[i]) {
				return false
			}
			trial[id] = ownIDs[i]
		}
	}
	if trial.translate(recorded) != own {
		return false
	}
	maps.Copy(a, trial)
	return true
}

// keep pins the IDs that a client chose, which must come back unchanged.
func (a aliases) keep(call string) {
	for _, id := range randomID.FindAllString(call, -1) {
		a[id] = a.translate(id)
	}
}

// canonical returns an event's JSON without what differs between two runs of Mesos.
func canonical(event []byte) (string, error) {
	decoder := json.NewDecoder(bytes.NewReader(event))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return "", err
	}
	text, err := json.Marshal(normalize("", value))
	return string(text), err
}

func normalize(key string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		if value["type"] == "CUSTOM" { // the same as an ExecutorInfo with no type
			delete(value, "type")
		}
		if value["unreachable_time"] != nil {
			value["unreachable_time"] = "any"
		}
		for name, field := range value {
			value[name] = normalize(name, field)
		}
	case []any:
		for i, item := range value {
			value[i] = normalize("", item)
		}
		if key == "executor_ids" || key == "resources" { // their order means nothing
			slices.SortFunc(value, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		}
	case json.Number:
		if key == "timestamp" || key == "executor_pid" {
			return "any"
		}
		return json.Number(strings.TrimSuffix(value.String(), ".0"))
	case string:
		firstLine, _, _ := strings.Cut(value, "\n") // further lines dump a protobuf, in its library's format
		return firstLine
	}
	return value
}
