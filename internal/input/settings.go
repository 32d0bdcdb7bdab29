package input

import (
	"maps"
	"slices"

	"github.com/classcheck/classcheck/internal/model"
)

// Settings are the parts of a Cluster's topology that users tune: the version, the replicas and the variables.
// They also serve to describe a change. Then they have only what differs, and nil stands for what is removed.
type Settings struct {
	Version string
	// Replicas are by the role of the control plane or of a worker.
	Replicas map[model.Role]*int
	// Variables has the overrides of each such role by name, and the Cluster's own variables under model.RoleCluster.
	Variables map[model.Role]map[string]any
}

// NewSettings returns settings that set nothing, and whose maps can be written to.
func NewSettings() Settings {
	return Settings{Replicas: map[model.Role]*int{}, Variables: map[model.Role]map[string]any{}}
}

// Settings returns what the Cluster sets.
func (c *Cluster) Settings() Settings {
	settings := NewSettings()
	settings.Version = topologyPath.Child("version").Text(c.Object.Object)
	settings.Variables[model.RoleCluster] = c.Variables()

	for _, role := range c.Owners() {
		settings.Variables[role] = c.variablesOf(role)

		owner, _ := TopologyPath(c.Unstructured, role)
		value, _ := owner.Child("replicas").Lookup(c.Object.Object)
		if replicas, isSet := value.(int64); isSet {
			settings.Replicas[role] = new(int(replicas))
		}
	}
	return settings
}

// Since returns the change that leads from older settings of the same Cluster to these.
func (s Settings) Since(older Settings) Settings {
	change := NewSettings()
	if s.Version != older.Version {
		change.Version = s.Version
	}
	change.Replicas = changedEntries(older.Replicas, s.Replicas)

	for role, values := range s.Variables {
		if changed := changedEntries(older.Variables[role], values); len(changed) > 0 {
			change.Variables[role] = changed
		}
	}
	return change
}

// changedEntries returns the new value under each key that differs. For a key that is gone, that is nil.
func changedEntries[K comparable, V any](older, newer map[K]V) map[K]V {
	changed := map[K]V{}
	for _, key := range slices.AppendSeq(slices.Collect(maps.Keys(older)), maps.Keys(newer)) {
		if !model.Equal(older[key], newer[key]) {
			changed[key] = newer[key]
		}
	}
	return changed
}

// IsEmpty reports whether a change changes nothing.
func (s Settings) IsEmpty() bool {
	return s.Version == "" && len(s.Replicas) == 0 && len(s.Variables) == 0
}

// Edits returns the edits that make a change, in a fixed order. by names who asks for it.
// The version and each role's replicas get a label of their own, so that a problem's position tells them apart.
func (s Settings) Edits(by string) []Edit {
	var edits []Edit
	if s.Version != "" {
		edits = append(edits, Version(by+"'s version", s.Version))
	}

	for _, role := range slices.Sorted(maps.Keys(s.Replicas)) {
		label := by + "'s replicas of " + string(role)
		if s.Replicas[role] == nil {
			edits = append(edits, UnsetReplicas(label, role))
			continue
		}
		edits = append(edits, Replicas(label, role, *s.Replicas[role]))
	}

	for _, role := range slices.Sorted(maps.Keys(s.Variables)) {
		values := s.Variables[role]
		for _, name := range slices.Sorted(maps.Keys(values)) {
			variable := Variable{Role: role, Name: name, Value: values[name], Unset: values[name] == nil}
			edits = append(edits, variable.By(by))
		}
	}
	return edits
}
