package suite

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// Record turns what the user tried on the live page into a test. It returns YAML to paste into a suite's tests.
//
// The test sets the variables, and expects what came of that. If there is a rejection, it expects that.
// Otherwise it expects the values in topology that depend on the variables, and what stands where a patch
// wrote only in before. If there are neither, it expects all patched values.
//
// before is the topology without the variables, and may be nil.
func Record(cluster string, variables map[string]any, before, topology *model.Topology, rejection error, secrets redact.Redactor) ([]byte, error) {
	test := newTestThatSets(variables, secrets)
	test.Cluster = cluster

	if rejection != nil {
		// The hint is left out, because it has line numbers that the next edit changes.
		message := model.ProblemsIn(rejection)[0].Message
		test.Rejected = regexp.QuoteMeta(redact.Copy(secrets, message))
		return MarshalYAML([]Test{test})
	}

	test.Expect = expectDependentValues(topology, variables, secrets)
	if before != nil {
		test.Expect = append(test.Expect, expectNoLongerPatched(before, topology, secrets)...)
	}
	if len(test.Expect) == 0 {
		test.Expect = expectAllPatchedValues(topology, secrets)
	}
	return MarshalYAML([]Test{test})
}

// newTestThatSets returns a test that sets variables, and is named after them. The values of Secrets are hidden.
func newTestThatSets(variables map[string]any, secrets redact.Redactor) Test {
	values := map[string]Value{}
	var labels []string
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		value := redact.Copy(secrets, variables[name])
		values[name] = Value(model.JSON(value))
		labels = append(labels, name+"="+model.Brief(value))
	}

	return Test{
		Name:     cmp.Or(strings.Join(labels, ", "), "the Cluster as it is"),
		Settings: Settings{Variables: values},
	}
}

// expectDependentValues returns an expectation for each patched value that depends on one of the variables.
func expectDependentValues(topology *model.Topology, variables map[string]any, secrets redact.Redactor) []Expectation {
	var expectations []Expectation
	for _, object := range topology.Printable() {
		trace := topology.Trace().Of(object.Role)

		var paths []fieldpath.Path
		for _, field := range trace.Fields {
			if field.Operation != nil && dependsOnAny(trace, field.Operation, variables) {
				paths = append(paths, field.Path)
			}
		}
		expectations = append(expectations, expectValuesAt(object, paths, secrets)...)
	}
	return expectations
}

// dependsOnAny reports whether an operation, or the enabledIf of its patch, reads one of the variables.
func dependsOnAny(trace *model.ObjectTrace, operation *model.Operation, variables map[string]any) bool {
	reads := slices.Clone(operation.Reads)
	for _, run := range trace.Runs {
		if run.Patch == operation.Patch {
			reads = append(reads, run.Reads...)
		}
	}

	for _, read := range reads {
		name := read.Path[0].Key
		if _, isSet := variables[name]; isSet {
			return true
		}
	}
	return false
}

// expectNoLongerPatched returns an expectation for each field that was written by an operation which ran
// in before and does not run in after. It expects the field's value in after, or that the field is absent.
func expectNoLongerPatched(before, after *model.Topology, secrets redact.Redactor) []Expectation {
	var expectations []Expectation
	for _, object := range after.Printable() {
		traceBefore := before.Trace().Of(object.Role)
		if traceBefore == nil {
			continue
		}

		// Two traces share no operations, so an operation is known by its place in the class.
		stillRuns := map[model.Position]bool{}
		for _, operation := range after.Trace().Of(object.Role).Operations() {
			stillRuns[operation.Position] = true
		}

		for _, field := range traceBefore.Fields {
			if field.Operation == nil || stillRuns[field.Operation.Position] {
				continue
			}
			if _, found := field.Path.Lookup(object.Object); !found {
				expectations = append(expectations, Expectation{Object: string(object.Role), Path: field.Path.String(), Absent: true})
				continue
			}
			expectations = append(expectations, expectValuesAt(object, []fieldpath.Path{field.Path}, secrets)...)
		}
	}
	return expectations
}

// expectAllPatchedValues returns an expectation for each value that a patch wrote.
// Of an object that has none, other than the Cluster, it expects the kind, so that the object has to exist.
func expectAllPatchedValues(topology *model.Topology, secrets redact.Redactor) []Expectation {
	var expectations []Expectation
	for _, object := range topology.Printable() {
		var paths []fieldpath.Path
		for _, field := range topology.Trace().Of(object.Role).Fields {
			if field.Operation != nil {
				paths = append(paths, field.Path)
			}
		}

		ofObject := expectValuesAt(object, paths, secrets)
		if len(ofObject) == 0 && object.Role != model.RoleCluster {
			ofObject = expectValuesAt(object, []fieldpath.Path{fieldpath.Keys("kind")}, secrets)
		}
		expectations = append(expectations, ofObject...)
	}
	return expectations
}

// expectValuesAt returns expectations that a printable object keeps the values that it has at the paths.
func expectValuesAt(object model.Object, paths []fieldpath.Path, secrets redact.Redactor) []Expectation {
	var expectations []Expectation
	for _, path := range paths {
		// A path is not found if one of its keys has a generated name, which differs in every run.
		value, found := path.Lookup(object.Object)
		if !found {
			continue
		}
		// A value from a Secret stays out of the file, also if a patch has made a key of it.
		if secrets.Hides(value) || slices.ContainsFunc(path, func(step fieldpath.Step) bool { return secrets.Hides(step.Key) }) {
			continue
		}
		// A suite has no way to write text that looks like a matrix's placeholder.
		if hasPlaceholderAttempt(model.JSON(value), nil) {
			continue
		}

		expectations = append(expectations, Expectation{
			Object: string(object.Role),
			Path:   path.String(),
			Equals: Value(model.JSON(value)),
		})
	}
	return expectations
}
