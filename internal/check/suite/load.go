package suite

import (
	"slices"

	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// Load returns the cases of the suites in the given files and below the given folders, and a warning for each
// suite that it leaves out. The error lists every mistake in every suite. A folder that has no suite is an error too.
func Load(paths ...string) ([]*Case, []model.Notice, error) {
	// The reader is used only to collect the errors of all files into one.
	var errs manifest.Reader
	files, notices, err := findSuites(paths)
	errs.Fail(err)

	var cases []*Case
	for _, file := range files {
		casesOfFile, err := loadFile(file)
		errs.Fail(err)
		cases = append(cases, casesOfFile...)
	}
	return cases, notices, errs.Err()
}

// Inputs returns the paths that the cases' suites name, each once.
func Inputs(cases []*Case) []string {
	var paths []string
	for _, c := range cases {
		paths = slices.Concat(paths, c.sources.Files, c.sources.CRDs, c.sources.EnvFiles, c.sources.HelmValues)
		for _, provider := range c.sources.Providers {
			paths = append(paths, provider.Path)
		}
		for _, extension := range c.extensions {
			paths = append(paths, resolvePaths(c.File, extension.CAFile)...)
		}
		for _, update := range c.test.Steps {
			paths = append(paths, resolvePaths(c.File, update.ClassFiles...)...)
		}

		// The cases of a large matrix all name the same ones.
		slices.Sort(paths)
		paths = slices.Compact(paths)
	}
	return paths
}

// loadFile reads one suite.
func loadFile(path string) ([]*Case, error) {
	source, err := manifest.ReadOwn(path)
	if err != nil {
		return nil, err
	}

	d := &decoder{source: source}
	cases := d.decodeSuite()
	return cases, model.Reject(d.problems...)
}
