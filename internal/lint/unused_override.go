package lint

import (
	"fmt"
	"slices"

	"github.com/classcheck/classcheck/internal/gotemplate"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

func unusedOverride(c *class) []Finding {
	var findings []Finding
	for _, step := range c.run.Clusters {
		if step.Topology == nil || !c.readable {
			continue
		}
		cluster := step.Cluster
		for _, owner := range append(cluster.Workers(), model.RoleControlPlane) {
			list, _ := input.VariablesPath(cluster.Unstructured, owner)
			for _, override := range list.Items(cluster.Object.Object) {
				name := override.Child("name").Text(cluster.Object.Object)
				if !c.isReadFor(step.Topology.Trace(), owner, name) {
					findings = append(findings, Finding{Severity: Warning, Problem: model.Problem{
						Position: cluster.Locate(override), Object: cluster.Title(),
						Message: fmt.Sprintf("the override of %s for %s has no effect: no patch that reads the variable selects its templates", name, owner),
					}})
				}
			}
		}
	}
	return findings
}

// isReadFor counts a patch that is disabled, since another value may enable it.
func (c *class) isReadFor(trace *model.Trace, owner model.Role, variable string) bool {
	for s, reference := range c.references() {
		if !overlap(reference.Name, gotemplate.Name{variable}) {
			continue
		}
		selects := func(run *model.Run) bool {
			return run.Outcome != model.NotSelected && run.Patch == s.patch.Name && (s.isCondition || run.Definition == s.definition)
		}
		for _, object := range trace.Objects {
			if object.Role.Owner() == owner && slices.ContainsFunc(object.Runs, selects) {
				return true
			}
		}
	}
	return false
}
