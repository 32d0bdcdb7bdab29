package suite

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/check/patchcase"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/engine/extension"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// Try creates the Cluster of each test of a suite that has not been saved yet, and returns the first error. path is where it will be.
func (r *Runner) Try(ctx context.Context, path string, file File) error {
	_, err := r.createAll(ctx, path, file)
	return err
}

// newDraftDecoder returns a decoder for a suite that has no text yet. An empty document gives it its path, to which its files are relative.
func newDraftDecoder(path string) *decoder {
	return &decoder{source: manifest.Built(&unstructured.Unstructured{}, path)}
}

// createAll is Try, and also returns what came of each test.
func (r *Runner) createAll(ctx context.Context, path string, file File) ([]*execution, error) {
	if hasPlaceholderAttempt(model.JSON(file), nil) {
		return nil, errors.New("a value looks like ${{ matrix.NAME }}, which a suite would take for a placeholder; give it in the Cluster")
	}

	d := newDraftDecoder(path)
	var executions []*execution
	for _, test := range file.Tests {
		c := &Case{
			Name:       test.Name,
			test:       test,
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
		executions = append(executions, e)
	}
	return executions, nil
}

// Scaffold writes a first suite for `classcheck init`, and returns its YAML and some warnings. The file has a test for each Cluster.
// Scaffold gives those their expectations, and adds a test for each patch of their classes and each side of its condition.
//
// The values come from running each test in the same way as it will be run later, so the new suite passes once it has its snapshots.
// The suite may have stand-ins for the values of Secrets, so secrets has the real ones, which stay out of it too.
func (r *Runner) Scaffold(ctx context.Context, path string, file File, secrets redact.Redactor) ([]byte, []model.Notice, error) {
	file.APIVersion = APIVersion
	file.Kind = suiteKind
	executions, err := r.createAll(ctx, path, file)
	if err != nil {
		return nil, nil, err
	}

	classes := map[classKey]bool{}
	for _, e := range executions {
		classes[classKeyOf(e.cluster.Class)] = true
	}

	var notices []model.Notice
	isDone := map[classKey]bool{}
	for i, e := range executions {
		file.Tests[i].Expect = expectKinds(e.topology)
		if isDone[classKeyOf(e.cluster.Class)] {
			continue
		}
		isDone[classKeyOf(e.cluster.Class)] = true

		s := &scaffolder{engine: r.Engine, cluster: e.cluster, base: file.Tests[i], secrets: e.secrets.And(secrets)}
		if len(classes) > 1 {
			s.namePrefix = e.cluster.Class.GetNamespace() + "/" + e.cluster.Class.GetName() + ": "
		}
		tests, warnings, err := s.testsOfPatches(ctx)
		if err != nil {
			return nil, nil, err
		}
		file.Tests = append(file.Tests, tests...)
		notices = append(notices, warnings...)
	}

	text, err := MarshalYAML(file)
	return text, model.SortNotices(notices), err
}

// CheckSnapshotsAreFree returns an error if a new suite at a path would find snapshots that are not its own.
func CheckSnapshotsAreFree(path string) error {
	if entries, _ := os.ReadDir(snapshotFolder(path)); len(entries) > 0 {
		return fmt.Errorf("%s exists; remove it, or give the suite another name", snapshotFolder(path))
	}
	return nil
}

// WriteSnapshots writes the snapshots of the suite at a path, and returns their paths.
func (r *Runner) WriteSnapshots(ctx context.Context, path string) ([]string, error) {
	cases, err := loadFile(path)
	if err != nil {
		return nil, err
	}

	r.Update = true
	defer func() { r.Update = false }()

	var written []string
	for _, result := range r.RunAll(ctx, slices.DeleteFunc(cases, func(c *Case) bool { return c.snapshotFile() == "" })) {
		if result.Wrote == "" {
			return written, fmt.Errorf("the snapshot of the test %q could not be written; run `classcheck test --update %s`", result.Name, path)
		}
		written = append(written, result.Wrote)
	}
	return written, nil
}

// A scaffolder writes the tests for the patches of one class.
type scaffolder struct {
	engine  *engine.Engine
	cluster *input.Cluster
	// base is the Cluster's own test. The others start from its settings.
	base       Test
	namePrefix string
	secrets    redact.Redactor
	finder     *patchcase.Finder
}

// testsOfPatches returns the tests in the order of the class's patches.
func (s *scaffolder) testsOfPatches(ctx context.Context) ([]Test, []model.Notice, error) {
	extension.DiscoverVariables(ctx, s.engine.Extensions, []*input.Class{s.cluster.Class})
	objections, err := patchcase.Objections(ctx, s.engine, s.engine.Run(ctx, []*input.Cluster{s.cluster})[0])
	if err != nil {
		return nil, nil, err
	}

	s.finder = patchcase.NewFinder(ctx, s.engine, s.cluster, patchcase.Options{Varies: true, IsSecret: s.secrets.Hides})
	patches := s.finder.Patches()
	tests := make([][]Test, len(patches))
	notices := make([][]model.Notice, len(patches))
	errs := make([]error, len(patches))
	s.engine.Each(len(patches), func(i int) {
		tests[i], notices[i], errs[i] = s.testsOf(ctx, patches[i], objections)
	})
	return slices.Concat(tests...), slices.Concat(notices...), errors.Join(errs...)
}

// testsOf returns a test in which a patch runs and, if it has a condition, one in which it does not.
// objections are those to the Cluster as it is.
func (s *scaffolder) testsOf(ctx context.Context, patch clusterv1.ClusterClassPatch, objections []lint.Finding) ([]Test, []model.Notice, error) {
	on, err := s.finder.Find(ctx, patch, true)
	switch {
	case err != nil:
		return nil, nil, err
	case on == nil:
		return nil, []model.Notice{s.warning(patch, "no Cluster was found in which it runs, so it has no test")}, nil
	case on.Failure() != "":
		return nil, []model.Notice{s.warning(patch, "it has no test, since it fails: "+on.Failure())}, nil
	}

	notices := notRecorded(patch.Name, objections, on.Objections)
	recorded := recordPatch(on, patch.Name, s.secrets)
	onTest := s.testOf(patch.Name, on, recorded.expectations)
	onTest.Snapshot = recorded.snapshots
	if len(withExpectations(onTest))+len(notices) == 0 {
		notices = append(notices, s.warning(patch, "nothing that it writes is in the objects, so it has no test"))
	}
	if patch.EnabledIf == "" {
		return withExpectations(onTest), notices, nil
	}
	onTest.Name += " is on"

	off, err := s.finder.Find(ctx, patch, false)
	if off == nil {
		return withExpectations(onTest), append(notices, s.warning(patch, "no Cluster was found for which its enabledIf is false")), err
	}
	offTest := s.testOf(patch.Name+" is off", off, recorded.expectOtherwise(off, s.secrets))
	if len(offTest.Expect) == 0 {
		offTest.Expect = expectKinds(off.Step.Topology)
	}
	return withExpectations(onTest, offTest), notices, nil
}

// withExpectations returns those of the tests that expect something.
func withExpectations(tests ...Test) []Test {
	return slices.DeleteFunc(tests, func(test Test) bool { return len(test.Expect)+len(test.Snapshot) == 0 })
}

// notRecorded returns a warning for each rule that objects to what a patch writes.
func notRecorded(patch string, objections ...[]lint.Finding) []model.Notice {
	var notices []model.Notice
	isReported := map[string]bool{}
	for _, finding := range slices.Concat(objections...) {
		key := finding.Rule + finding.Position.String()
		if finding.Patch == patch && !isReported[key] {
			isReported[key] = true
			problem := finding.WithHint(" [" + finding.Rule + "]; the suite does not record this")
			notices = append(notices, model.Notice{Kind: model.Warning, Problem: problem})
		}
	}
	return notices
}

// warning returns a warning about a patch.
func (s *scaffolder) warning(patch clusterv1.ClusterClassPatch, message string) model.Notice {
	return model.Notice{Kind: model.Warning, Problem: model.Problem{Position: s.cluster.Class.LocatePatch(patch.Name), Patch: patch.Name, Message: message}}
}

// testOf returns the test that has the settings of a case.
func (s *scaffolder) testOf(name string, c *patchcase.Case, expectations []Expectation) Test {
	test := Test{Name: s.namePrefix + name, Cluster: s.base.Cluster, Expect: expectations}
	test.Version = c.Version
	test.Variables = map[string]Value{}
	maps.Copy(test.Variables, s.base.Variables)
	for variable, value := range c.Variables {
		test.Variables[variable] = Value(model.JSON(value))
	}

	test.AddWorkers = map[string]Worker{}
	for role, class := range c.Workers {
		test.AddWorkers[string(role)] = Worker{Class: class, Replicas: new(Number(1))}
	}
	return test
}

// expectKinds expects the kinds of a topology's infrastructure and control plane. That holds as long as the Cluster is accepted.
func expectKinds(topology *model.Topology) []Expectation {
	var expectations []Expectation
	for _, object := range slices.Concat(topology.Select(model.RoleInfrastructure), topology.Select(model.RoleControlPlane)) {
		expectations = append(expectations, Expectation{Object: string(object.Role), Path: "kind", Equals: Value(model.JSON(object.GetKind()))})
	}
	return expectations
}
