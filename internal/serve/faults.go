package serve

import (
	"fmt"
	"slices"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// maxFaultsAtField is how many messages stand at one field. One missing value can fail every patch of a class.
const maxFaultsAtField = 3

// faults are the messages to show beside the form's fields, by the fields' keys.
type faults map[string][]string

// add puts a message at a field, unless it is there already.
func (all faults) add(at *field, message string) {
	key := at.key()
	if !slices.Contains(all[key], message) {
		all[key] = append(all[key], message)
	}
}

// faultsOf puts each refusal among the findings at the fields that it is about. cluster is the one that was rendered.
func (f *form) faultsOf(findings []lint.Finding, cluster *input.Cluster) faults {
	found := faults{}
	for _, finding := range findings {
		for _, at := range slices.Concat(f.variablesIn(finding.Problem), f.settingsIn(finding, cluster)) {
			found.add(at, faultMessage(finding))
		}
	}

	for key, messages := range found {
		if further := len(messages) - maxFaultsAtField; further > 0 {
			found[key] = append(messages[:maxFaultsAtField], fmt.Sprintf("The list of errors has %d more for this field.", further))
		}
	}
	return found
}

// variablesIn returns the fields of the variables and overrides that a problem names. For a part
// that has no field, such as an item that a list lacks, that is the field or the group around it.
func (f *form) variablesIn(problem model.Problem) []*field {
	var fields []*field
	for _, owner := range f.owners {
		for _, override := range problem.Overrides {
			if override.Role == owner.role {
				fields = append(fields, owner.overrides.nearest(override.Path))
			}
		}
	}

	for _, path := range problem.Variables {
		// A property that an override lacks is also reported as an unset variable, but the Cluster's own value cannot mend it.
		isOverridden := slices.ContainsFunc(problem.Overrides, func(override model.Override) bool { return override.Path.Equal(path) })
		if !isOverridden {
			fields = append(fields, f.variables.nearest(path))
		}
	}
	return slices.DeleteFunc(fields, func(at *field) bool { return at.parent == nil })
}

// settingsIn returns the field for the version or the replicas, if an error is about that value in the Cluster.
func (f *form) settingsIn(finding lint.Finding, cluster *input.Cluster) []*field {
	isAt := func(path fieldpath.Path) bool {
		return finding.Severity == lint.Error && finding.Path.Last() == path.Last() && finding.Position == cluster.Locate(path)
	}

	if isAt(fieldpath.Keys("spec", "topology", "version")) {
		return []*field{f.version}
	}
	for _, owner := range f.owners {
		if path, _ := input.TopologyPath(cluster.Unstructured, owner.role); isAt(path.Child("replicas")) {
			return []*field{owner.replicas}
		}
	}
	return nil
}

// faultMessage returns a finding's message for the place beside a field. It says where the
// finding is only if that is in a patch.
func faultMessage(finding lint.Finding) string {
	if finding.Patch == "" {
		return finding.FullMessage()
	}
	return model.Problem{Patch: finding.Patch, Field: finding.Field, Message: finding.FullMessage()}.Text()
}
