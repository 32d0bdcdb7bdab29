package suite

import (
	"slices"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// The configuration file is read by the rules of suites, and has some of their keys. These functions are for it, and for check and diff.

// Decode fills the struct that target points to from a document. It returns every unknown key and wrong type, each with its line.
func Decode(source *manifest.Object, target any) []model.Problem {
	d := &decoder{source: source}
	document := d.markRespelledFields(nil, source.Node(), source.Object)
	if len(d.problems) == 0 {
		d.decode(nil, document, target)
	}
	return d.problems
}

// ValidateSettings returns the mistakes in the providers, the extensions and the management cluster's settings of a document.
func ValidateSettings(source *manifest.Object, settings File) []model.Problem {
	d := &decoder{source: source}
	d.validateProviders(settings.Providers)
	d.validateExtensions(settings.Extensions)
	d.validateManagementSettings(settings)
	return d.problems
}

// BadInputs returns the files that only tests which expect a refusal read. Those may be wrong on purpose.
func BadInputs(cases []*Case) []string {
	var refused, accepted []string
	for _, c := range cases {
		if c.creation.rejected != nil && c.test.Files != nil {
			refused = append(refused, c.sources.Files...)
		} else {
			accepted = append(accepted, c.sources.Files...)
		}

		for _, update := range c.test.Steps {
			files := resolvePaths(c.File, update.ClassFiles...)
			if update.Rejected != "" {
				refused = append(refused, files...)
			} else {
				accepted = append(accepted, files...)
			}
		}
	}
	return slices.DeleteFunc(refused, func(path string) bool { return slices.Contains(accepted, path) })
}

// Start returns where a case's input is, the name of its Cluster if it gives one, and the edits with which it creates that.
// It returns false for a case that expects to be refused.
func (c *Case) Start() (sources input.Sources, cluster string, edits []input.Edit, isAccepted bool) {
	return c.sources, c.test.Cluster, c.creation.edits, c.creation.rejected == nil
}

// FeatureGates returns the gates that a case's suite states.
func (c *Case) FeatureGates() map[string]bool { return c.sources.FeatureGates }
