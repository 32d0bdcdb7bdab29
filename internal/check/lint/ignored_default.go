package lint

import (
	"fmt"
	"slices"

	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// IgnoredDefault is the id of the rule for a default that clusterctl never applies.
const IgnoredDefault = "ignored-default"

// ignoredDefault reports each default in a Cluster or a flavor for a ${VAR} that `clusterctl generate cluster` always sets,
// unless it is clusterctl's own value. A class may be installed in ways that do apply its defaults, so it is left out.
func ignoredDefault(c *class) []Finding {
	var findings []Finding
	for _, step := range c.run.Clusters {
		findings = append(findings, ignoredDefaultsIn(step.Cluster.Object)...)
	}
	if c.IsFlavor() {
		for _, object := range c.Templates {
			findings = append(findings, ignoredDefaultsIn(object)...)
		}
	}
	return findings
}

// ignoredDefaultsIn returns the findings of ignoredDefault for one object.
func ignoredDefaultsIn(object *manifest.Object) []Finding {
	var findings []Finding
	for _, use := range object.UsesWithPatches() {
		supplied, isSupplied := manifest.SuppliedByClusterctl(use.Name)
		if !isSupplied || use.Default == "" || use.Default == supplied.Value || !isWrittenIn(object, use.Position) {
			continue
		}

		problem := model.Problem{
			Position: use.Position,
			Object:   object.Title(),
			Message: fmt.Sprintf("`clusterctl generate cluster` ignores this default for ${%s}, and uses %q unless it is given another value; "+
				"remove the default, and tell users of %s", use.Name, supplied.Value, supplied.Flag),
		}
		findings = append(findings, Finding{Problem: problem, Severity: Warning})
	}
	return findings
}

// isWrittenIn reports whether a position is on a line that holds one of an object's values.
func isWrittenIn(object *manifest.Object, at model.Position) bool {
	leaves := fieldpath.Path{}.Leaves(object.Object)
	return slices.ContainsFunc(leaves, func(leaf fieldpath.Leaf) bool { return object.Holds(leaf.Path, at) })
}
