package suite

import (
	"maps"
	"regexp"
	"slices"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// A Trial is what a user has tried on the live page.
type Trial struct {
	// Original is the Cluster as the files have it or, if they have none, as it was made up. Edited has the user's changes.
	Original, Edited *input.Cluster
	// HasOthers is set if the files have further Clusters, so that a test has to name its own.
	HasOthers bool
	// Env has the values for ${VAR} that the user gave on the command line.
	Env map[string]string

	// Before is the topology of Original, and may be nil. After is that of Edited, unless there is a Rejection.
	Before, After *model.Topology
	Rejection     error
}

// Record turns a trial into a test. It returns YAML to paste into a suite's tests.
//
// The test makes the same changes, and expects what came of them. If there is a rejection, it expects that.
// Otherwise it expects the values that depend on the changes. If there are none, it expects all patched values.
//
// The text is empty if a value looks like a matrix's placeholder, which a suite has no way to write.
func Record(trial Trial, secrets redact.Redactor) ([]byte, error) {
	change := trial.Edited.Settings().Since(trial.Original.Settings())
	test := trial.newTest(change, secrets)
	if hasPlaceholderAttempt(model.JSON(test), nil) {
		return nil, nil
	}

	if trial.Rejection != nil {
		// The hint is left out, because it has line numbers that the next edit changes.
		message := model.ProblemsIn(trial.Rejection)[0].Message
		test.Rejected = regexp.QuoteMeta(redact.Copy(secrets, message))
		return MarshalYAML([]Test{test})
	}

	expectations := expectDependentValues(trial.After, trial.Edited.Settings(), change, secrets)
	if trial.Before != nil {
		expectations = slices.Concat(
			expectations,
			expectNoLongerPatched(trial.Before, trial.After, secrets),
			expectChangedValues(trial.Before, trial.After, secrets),
		)
	}
	if len(expectations) == 0 {
		expectations = expectAllPatchedValues(trial.After, secrets)
	}
	test.Expect = withoutRepeats(expectations)
	return MarshalYAML([]Test{test})
}

// withoutRepeats keeps the first expectation for each field.
func withoutRepeats(expectations []Expectation) []Expectation {
	var kept []Expectation
	isExpected := map[[2]string]bool{}
	for _, expectation := range expectations {
		field := [2]string{expectation.Object, expectation.Path}
		if !isExpected[field] {
			kept = append(kept, expectation)
		}
		isExpected[field] = true
	}
	return kept
}

// expectDependentValues returns an expectation for each patched value that depends on a changed variable or override.
// current has all of the Cluster's settings.
func expectDependentValues(topology *model.Topology, current, change input.Settings, secrets redact.Redactor) []Expectation {
	var expectations []Expectation
	for _, object := range topology.Printable() {
		trace := topology.Trace().Of(object.Role)

		variables := map[string]any{}
		maps.Copy(variables, change.Variables[model.RoleCluster])
		// An override hides the Cluster's own value, changed or not.
		for name := range current.Variables[object.Role.Owner()] {
			delete(variables, name)
		}
		maps.Copy(variables, change.Variables[object.Role.Owner()])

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

// expectChangedValues returns an expectation for each field that has another value in after than in before, such as
// a version or a number of replicas. The Cluster itself is left out, since it only repeats the test's settings.
func expectChangedValues(before, after *model.Topology, secrets redact.Redactor) []Expectation {
	printedBefore := &model.Topology{Objects: before.Printable()}

	var expectations []Expectation
	for _, object := range after.Printable()[1:] {
		var paths []fieldpath.Path
		for _, old := range printedBefore.Select(object.Role) {
			for _, field := range after.Trace().Of(object.Role).Fields {
				oldValue, _ := field.Path.Lookup(old.Object)
				newValue, _ := field.Path.Lookup(object.Object)
				if !model.Equal(oldValue, newValue) {
					paths = append(paths, field.Path)
				}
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
