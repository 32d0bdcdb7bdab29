package lint

import (
	"testing"

	"github.com/classcheck/classcheck/test/builder"
)

func TestUnusedOverride(t *testing.T) {
	declared, override := schemas{"v": "{type: string, default: a}"}, []builder.Setting{builder.Override("v", "b")}
	readFor := func(target builder.Target) []builder.PatchBuilder {
		return patches(builder.Patch("p").On(target).Add(text, builder.FromVariable("v")))
	}
	check(t, "unused-override", map[string]fixture{
		"read for another class": {variables: declared, overrides: override, patches: readFor(builder.WorkerMachines("gpu")), want: says("override of v for machineDeployment/md-0")},
		"read for the Cluster":   {variables: declared, overrides: override, patches: readFor(builder.InfrastructureCluster()), want: says("has no effect")},

		"read for its bootstrap": {variables: declared, overrides: override, patches: readFor(builder.WorkerBootstrap("*"))},
		"it turns the patch off": {variables: declared, overrides: override, patches: enabledIf(`{{ eq .v "a" }}`)},
	})
}
