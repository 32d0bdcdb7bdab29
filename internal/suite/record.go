package suite

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// Record returns an item for a suite's tests that sets some variables and expects what came of that: the
// rejection, if there was one, and otherwise the values that the variables feed, or all patched values if they feed none.
func Record(cluster string, variables map[string]any, topology *model.Topology, rejection error, secrets manifest.Redactor) ([]byte, error) {
	test := Test{Cluster: cluster, Settings: Settings{Variables: map[string]Value{}}}
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		value := secrets.Value(variables[name])
		test.Variables[name], settings = Value(model.JSON(value)), append(settings, name+"="+model.Brief(value))
	}
	test.Name = cmp.Or(strings.Join(settings, ", "), "the Cluster as it is")
	if rejection != nil {
		cause, _, _ := strings.Cut(model.ProblemsIn(rejection)[0].Message, "; the patch reads") // What follows has lines.
		test.Rejected = regexp.QuoteMeta(cause)
		return inYAML([]Test{test})
	}
	test.Expect = expectationsFor(topology, secrets, func(object *model.ObjectTrace, operation *model.Operation) bool {
		reads := slices.Clone(operation.Reads)
		for _, run := range object.Runs {
			if run.Patch == operation.Patch {
				reads = append(reads, run.Reads...)
			}
		}
		return slices.ContainsFunc(reads, func(read model.Read) bool {
			_, set := variables[read.Path[0].Key]
			return set
		})
	})
	if len(test.Expect) == 0 {
		test.Expect = expectationsFor(topology, secrets, nil)
	}
	return inYAML([]Test{test})
}
