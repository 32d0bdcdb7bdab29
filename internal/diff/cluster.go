package diff

import (
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/diagnose"
	"github.com/classcheck/classcheck/internal/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// clusterFields are the differences in the Cluster itself, which is the first object of a topology.
func (o *Outcome) clusterFields() []Field {
	if len(o.Changes) == 0 || o.Changes[0].Role != model.RoleCluster {
		return nil
	}
	return o.Changes[0].Fields
}

// addPause tells of a pause that begins or ends, which the server never saw.
func (o *Outcome) addPause(pair Pair, secrets manifest.Redactor) {
	for _, found := range differences(pair.Before.Resumed.Object, pair.After.Resumed.Object) {
		if len(o.clusterFields()) == 0 {
			o.Changes = slices.Insert(o.Changes, 0, Change{Role: model.RoleCluster, Kind: pair.After.GetKind(), Action: Updated})
		}
		field := newField(found, secrets)
		if field.Cause = (Cause{Source: model.SourceTopology, Position: pair.After.Locate(found.after.path)}); !found.after.present {
			field.Cause.Position = pair.Before.Locate(found.before.path)
		}
		o.Changes[0].Fields = append(o.Changes[0].Fields, field)
	}
}

// onlyInDump warns of the changes that rest on a guess, since a dump does not tell who set a value.
func (o *Outcome) onlyInDump(pair Pair) []model.Notice {
	if !pair.Before.Dumped || pair.After.Dumped {
		return nil
	}
	var paths []string
	var first model.Position
	for _, found := range differences(pair.Before.Object.Object, pair.After.Object.Object) {
		changes := slices.ContainsFunc(o.clusterFields(), func(field Field) bool {
			return field.Path == found.label || strings.HasPrefix(field.Path, found.label+".")
		})
		if changes && !found.after.present && strings.HasPrefix(found.label, "spec.") {
			if paths = append(paths, found.label); len(paths) == 1 {
				first = pair.Before.Locate(found.before.path)
			}
		}
	}
	if len(paths) == 0 {
		return nil
	}
	return []model.Notice{{Kind: model.Consequence, Problem: model.Problem{Position: first, Message: "only the dump has " + diagnose.List(paths) +
		"; that is taken for an earlier manifest's, and goes; if it is another client's or an older default, server-side apply leaves it, and all that it feeds"}}}
}
