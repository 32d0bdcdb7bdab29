package suite

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/classcheck/classcheck/internal/check/boot/userdata"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// A Case is a test, or one combination of a test's matrix, that is ready to run.
type Case struct {
	// Name is the test's name. For a matrix, the combination follows in brackets.
	Name string `redact:"-"`
	// Position is that of the test in its suite.
	model.Position

	// test has its matrix filled in.
	test Test
	// suite is the document that the test is in, and path leads to the test. They give each failure its line.
	suite *manifest.Object
	path  fieldpath.Path
	// sources say where the class and the Cluster are.
	sources input.Sources
	// extensions are the Runtime Extensions that the suite declares.
	extensions map[string]Extension
	// fleet is set for a test for many Clusters, until it has been expanded.
	fleet labels.Selector
	// fleetWorkers has the kinds of worker that any Cluster of the case's fleet has.
	fleetWorkers map[string]bool
	// creation is the step that creates the Cluster. The updates follow it in order.
	creation step
	updates  []step
}

// expectsRejection reports whether any step of the case has to be refused.
func (c *Case) expectsRejection() bool {
	isRejected := func(s step) bool { return s.rejected != nil }
	return isRejected(c.creation) || slices.ContainsFunc(c.updates, isRejected)
}

// decodeSuite returns the cases of the suite. They can be run only if the decoder found no problems.
func (d *decoder) decodeSuite() []*Case {
	if d.source.GetAPIVersion() != APIVersion || d.source.GetKind() != suiteKind {
		d.fail(fieldpath.Keys("apiVersion"), "a suite has apiVersion: "+APIVersion+" and kind: "+suiteKind)
		return nil
	}

	document := d.markRespelledFields(nil, d.source.Node(), d.source.Object)
	if len(d.problems) > 0 {
		// A key or a value is not the one that was typed, so further messages would mislead.
		return nil
	}

	// The header is all but the tests. A test can be decoded only after its matrix is filled in.
	header := maps.Clone(document)
	delete(header, "tests")
	d.refusePlaceholders(nil, header, nil)
	var file File
	headerIsValid := d.decode(nil, header, &file)
	d.validateProviders(file.Providers)
	d.validateExtensions(file.Extensions)
	d.validateManagementSettings(file)
	if headerIsValid {
		d.validateMaxBootstrapSize(header, file)
	}

	testPaths := fieldpath.Keys("tests").Items(document)
	if len(testPaths) == 0 {
		d.fail(fieldpath.Keys("tests"), "a suite needs a list with at least one test")
	}

	var cases []*Case
	for _, path := range testPaths {
		content, _ := path.Lookup(document)
		d.validateRejectedIsSet(path, content)
		for _, variant := range d.expandMatrix(path, content) {
			var test Test
			if !d.decode(path, variant.content, &test) {
				continue
			}

			c := d.newCase(file, path, test, test.Name+variant.nameSuffix)
			// A header with a mistake was not decoded, so its files are not known.
			if headerIsValid && len(c.sources.Files) == 0 {
				d.fail(path, "neither the suite nor the test has files")
			}
			d.validateTest(c)
			cases = append(cases, c)
		}
	}

	if len(d.problems) == 0 {
		cases = d.expandFleets(cases)
	}
	d.validateUniqueNames(cases)
	return cases
}

// newCase builds the case for the test at path, and reports the mistakes in its settings, expectations and steps.
func (d *decoder) newCase(file File, path fieldpath.Path, test Test, name string) *Case {
	c := &Case{
		Name:       name,
		Position:   d.source.Locate(path),
		test:       test,
		suite:      d.source,
		path:       path,
		sources:    sourcesOf(d.source.File.Name, file, test),
		extensions: file.Extensions,
		fleet:      d.parseFleet(path, test),
	}

	c.creation = d.newStep(path, "", Outcome{Expect: test.Expect})
	c.creation.edits = d.newEdits(path, test.Settings)
	for i, update := range test.Steps {
		c.updates = append(c.updates, d.newUpdate(path.Child("steps").Item(i), i+1, update, c.sources))
	}
	return c
}

// validateTest reports the mistakes in a test as a whole that can be seen without the class.
// If the test expects a rejection and may do so, it also compiles that pattern into the case.
func (d *decoder) validateTest(c *Case) {
	test := c.test
	checksObjects := len(test.Expect) > 0 || len(test.Snapshot) > 0
	expectsSomething := checksObjects || test.Rejected != "" || slices.ContainsFunc(c.updates, step.expectsSomething)

	switch {
	case test.Name == "":
		d.fail(c.path, "the test needs a name")
	case test.Cluster != "" && test.NewCluster != "":
		d.fail(c.path.Child("newCluster"), "a test starts from a Cluster of the files or from a new one, so it cannot have cluster too")
	case !expectsSomething:
		d.fail(c.path, "the test expects nothing; give it expect, snapshot or rejected, or a step that expects something")
	case test.Rejected != "" && (checksObjects || len(test.Steps) > 0):
		d.fail(c.path.Child("rejected"), "what is rejected has no objects, so the test can have no expect, snapshot or steps")
	case test.Rejected != "":
		c.creation.rejected = d.compileRejected(c.path.Child("rejected"), test.Rejected)
	}

	d.validateKnownFailures(c.path, test)
	for i, role := range test.Snapshot {
		if role != allRoles {
			d.parseRole(c.path.Child("snapshot").Item(i), role, model.ParseRole)
		}
	}
}

// validateRejectedIsSet reports each `rejected: ""` in the test at path, which would be taken for no such key.
// It looks at the test as it was typed, because a matrix may fill in "" for the cases that are to be accepted.
func (d *decoder) validateRejectedIsSet(path fieldpath.Path, test any) {
	holders := append(fieldpath.Keys("steps").Items(test), nil)
	for _, holder := range holders {
		rejected := holder.Child("rejected")
		if pattern, _ := rejected.Lookup(test); pattern == "" {
			d.fail(path.Join(rejected), "the pattern is empty; give words of the refusal that you expect")
		}
	}
}

// validateUniqueNames reports each case that has the name of an earlier one. Two names that differ only in
// case or punctuation are reported too if both tests have a snapshot, because they would share its file.
func (d *decoder) validateUniqueNames(cases []*Case) {
	byKey := map[string]*Case{}
	for _, c := range cases {
		for _, key := range []string{c.Name, c.snapshotFile()} {
			if key == "" {
				continue
			}
			if earlier, taken := byKey[key]; taken {
				d.fail(c.path.Child("name"), fmt.Sprintf("%q cannot be told from the test on line %d", c.Name, earlier.Line))
			}
			byKey[key] = c
		}
	}
}

// sourcesOf returns what a test has to load. The test's files replace the suite's, and its env wins over the suite's.
func sourcesOf(suiteFile string, file File, test Test) input.Sources {
	files := file.Files
	if test.Files != nil {
		files = test.Files
	}

	env := map[string]string{}
	addTexts(env, file.Env)
	addTexts(env, test.Env)

	// This gives 0 if there is no limit, or one that is reported as a mistake.
	maxBootstrapSize, _ := userdata.ParseSize(string(file.MaxBootstrapSize))

	return input.Sources{
		Files:               resolvePaths(suiteFile, files...),
		CRDs:                resolvePaths(suiteFile, file.CRDs...),
		CRDsFrom:            file.CRDsFrom,
		HelmValues:          resolvePaths(suiteFile, file.Values...),
		HelmSet:             file.Set,
		EnvFiles:            resolvePaths(suiteFile, file.EnvFile),
		NoSubstitute:        file.NoSubstitute,
		Env:                 env,
		Namespace:           file.Namespace,
		AllowMissingCRDs:    file.AllowMissingCRDs,
		SkipExternalPatches: file.SkipExternalPatches,
		Strict:              file.Validate == ValidateStrict,
		FeatureGates:        file.FeatureGates,
		CAPIVersion:         file.CAPIVersion,
		MaxBootstrapSize:    maxBootstrapSize,
		Providers:           providerSources(suiteFile, file.Providers),
	}
}

// resolvePaths applies resolvePath to each path, and leaves out those that are empty.
func resolvePaths(suiteFile string, paths ...string) []string {
	var resolved []string
	for _, path := range paths {
		if path != "" {
			resolved = append(resolved, resolvePath(suiteFile, path))
		}
	}
	return resolved
}

// resolvePath turns a path that is relative to a suite into one that can be opened.
func resolvePath(suiteFile, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	folder := filepath.Dir(suiteFile)
	joined := filepath.Join(folder, path)
	if filepath.IsLocal(path) {
		return joined
	}

	// If the suite's folder is behind a link, .. leads above the link's target, as it does for other programs.
	// If there is no such file, the suite is taken to mean the one above the link itself.
	behindLink := filepath.Join(realPath(folder), path)
	if _, err := os.Stat(behindLink); err != nil || realPath(behindLink) == realPath(joined) {
		return joined
	}
	if relative, err := filepath.Rel(realPath("."), behindLink); err == nil && !filepath.IsAbs(suiteFile) {
		return relative
	}
	return behindLink
}

// Strings converts texts to plain strings.
func Strings(texts []Text) []string {
	var converted []string
	for _, text := range texts {
		converted = append(converted, string(text))
	}
	return converted
}

// addTexts copies texts into a map of strings, over the entries of the same keys.
func addTexts(into map[string]string, texts map[string]Text) {
	for key, text := range texts {
		into[key] = string(text)
	}
}
