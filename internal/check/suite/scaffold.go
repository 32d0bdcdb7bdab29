package suite

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// Scaffold writes a first suite for `classcheck init`. It gives each test an expectation for every value
// that a patch writes, and returns the YAML. path is where the suite will be saved.
//
// The values come from running each test in the same way as it will be run later, so the new suite passes.
// The suite may have stand-ins for the values of Secrets, so secrets has the real ones, which stay out of it too.
func (r *Runner) Scaffold(ctx context.Context, path string, file File, secrets redact.Redactor) ([]byte, error) {
	file.APIVersion = APIVersion
	file.Kind = suiteKind
	if hasPlaceholderAttempt(model.JSON(file), nil) {
		return nil, errors.New("a value looks like ${{ matrix.NAME }}, which a suite would take for a placeholder; give it in the Cluster")
	}

	// The suite has no text yet. An empty document gives it its path, to which its files are relative.
	d := &decoder{source: manifest.Built(&unstructured.Unstructured{}, path)}
	for i, test := range file.Tests {
		c := &Case{
			Name:       test.Name,
			suite:      d.source,
			sources:    sourcesOf(path, file, test),
			extensions: file.Extensions,
			creation:   step{edits: d.newEdits(nil, test.Settings)},
		}

		e := &execution{runner: r, result: Result{Case: c}}
		err := e.create(ctx)
		e.close()
		if err != nil {
			return nil, err
		}
		file.Tests[i].Expect = expectAllPatchedValues(e.topology, e.secrets.And(secrets))
	}
	return MarshalYAML(file)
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
