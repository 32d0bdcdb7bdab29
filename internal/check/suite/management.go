package suite

import (
	"fmt"
	"maps"
	"slices"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/capiversion"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// featureGatesPath is where a suite states the management cluster's feature gates.
var featureGatesPath = fieldpath.Keys("featureGates")

// validateManagementSettings reports the mistakes in the keys that describe the management cluster.
func (d *decoder) validateManagementSettings(file File) {
	if !slices.Contains([]string{"", ValidateWarn, ValidateStrict}, file.Validate) {
		d.fail(fieldpath.Keys("validate"), "must be "+ValidateWarn+" or "+ValidateStrict)
	}
	if err := input.FeatureGates(file.FeatureGates).Validate(); err != nil {
		d.fail(featureGatesPath, err.Error())
	}
	if _, err := capiversion.Parse(file.CAPIVersion); err != nil {
		d.fail(fieldpath.Keys("capiVersion"), err.Error())
	}
}

// FeatureGatesOf returns the feature gates for a case: the suite's, with the runner's over them.
func (r *Runner) FeatureGatesOf(c *Case) input.FeatureGates {
	gates := input.FeatureGates{}
	// An existing cluster has its own gates, so the suite's play no part.
	if r.Engine.Management == nil {
		maps.Copy(gates, c.sources.FeatureGates)
	}
	maps.Copy(gates, r.FeatureGates)
	return gates
}

// CheckFeatureGates fails if two cases need different feature gates, since a process has only one set.
// Without this check, the case that happened to start first would win.
func (r *Runner) CheckFeatureGates(cases []*Case) error {
	for _, c := range cases {
		first := cases[0]
		if name, differs := r.FeatureGatesOf(first).Difference(r.FeatureGatesOf(c)); differs {
			return model.Lack(model.Problem{
				Position: c.suite.Locate(featureGatesPath),
				Message:  fmt.Sprintf("this suite and %s differ in the feature gate %s, and a run has one set of gates", first.File, name),
				Hint:     "; run them apart, or set that gate for both with --feature-gates",
			})
		}
	}
	return nil
}
