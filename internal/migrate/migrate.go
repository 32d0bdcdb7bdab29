// Package migrate moves the user's files from Cluster API's v1beta1 to v1beta2, and proves that nothing changes.
//
// Package convert works out the new content of each document, and package yamledit its text. [Run] then reads a
// copy of the input that has the new texts, and has Cluster API make the same Clusters from both.
package migrate

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/lint/explore"
	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/migrate/convert"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
	"github.com/classcheck/classcheck/internal/safefile"
)

const classKind = "ClusterClass"

// Options say what to migrate, and how to prove it.
type Options struct {
	Sources input.Sources
	// Suites are cases of the proof, as far as they read the same files.
	Suites  []*suite.Case
	Explore explore.Options
	Engine  *engine.Engine
	// Progress, if set, is told how many cases there are. The functions that it returns are called after each case, and at the end.
	Progress func(total int) (step, finish func())

	// sabotage lets a test spoil each conversion.
	sabotage func(*convert.Result)
}

// A Result is a migration that has not been written yet.
type Result struct {
	// Files are those that change.
	Files []*File
	// IsRendered is set if the files are the output of a Helm chart, and so cannot be written.
	IsRendered bool
	// Problems are what could not be converted or proved.
	Problems []model.Problem
	Notices  []model.Notice
	Proof    Proof
	Secrets  redact.Redactor `redact:"-"`
}

// A migration is the state of one run.
type migration struct {
	Options
	// values are those of the ${VAR}s, unless isLiteral is set.
	values    map[string]string
	isLiteral bool
	files     []*File
	problems  []model.Problem
	notices   []model.Notice
}

// Run converts the input and proves the result. An error is about the input as it is today. The result has the Secrets even then.
func Run(ctx context.Context, options Options) (*Result, error) {
	result := &Result{}
	if slices.ContainsFunc(options.Sources.Files, manifest.IsStream) {
		return result, errors.New("migrate edits files, so its input cannot be standard input or a pipe")
	}
	scratch, err := os.MkdirTemp("", "classcheck-migrate-")
	if err != nil {
		return result, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // At worst a temporary folder stays.

	options.Sources.PlainClusters = input.AllPlainClusters
	options.Sources.Streams = &manifest.Streams{}
	old, objects, err := input.Read(options.Sources)
	result.Secrets = old.Secrets
	if err != nil {
		return result, err
	}
	if slices.ContainsFunc(options.Sources.Files, manifest.IsChart) {
		return runOnChart(ctx, options, objects, scratch)
	}

	m := &migration{Options: options, values: old.Substituted, isLiteral: options.Sources.NoSubstitute}
	if err := m.convertFiles(pathsOf(old, objects)); err != nil {
		return result, err
	}
	result.Files = slices.DeleteFunc(slices.Clone(m.files), func(f *File) bool { return f.New == f.Old })
	if len(result.Files)+len(m.problems) == 0 {
		return result, nil
	}

	result.Proof, err = m.prove(ctx, scratch)
	result.Problems = model.SortProblems(m.problems)
	result.Notices = model.SortNotices(m.notices)
	return result, err
}

// runOnChart migrates what a chart renders, since its templates cannot be edited.
func runOnChart(ctx context.Context, options Options, objects *input.ObjectSet, scratch string) (*Result, error) {
	texts := map[string]string{}
	for _, object := range slices.Concat(objects.All(), objects.CRDs()) {
		data, err := model.YAML(object.Object)
		if err != nil {
			return &Result{}, err
		}
		texts[object.File.Name] += "---\n" + string(data)
	}

	options.Sources.Files = nil
	options.Sources.HelmValues = nil
	options.Sources.HelmSet = nil
	options.Sources.NoSubstitute = true
	var names []string
	for name, text := range texts {
		path := filepath.Join(scratch, manifest.CanonicalPath(name)) + ".rendered.yaml"
		if err := safefile.Write(path, []byte(text), 0o600); err != nil {
			return &Result{}, err
		}
		options.Sources.Files = append(options.Sources.Files, path)
		names = append(names, path, name+" (rendered)")
	}
	slices.Sort(options.Sources.Files)

	result, err := Run(ctx, options)
	result.IsRendered = true
	result.rename(strings.NewReplacer(names...).Replace)
	if len(result.Files) > 0 {
		result.Problems = append(result.Problems, model.Problem{Message: "a chart's templates cannot be edited; make the changes above in them by hand"})
	}
	return result, err
}

// rename gives the files of a result other names.
func (r *Result) rename(rename func(string) string) {
	for _, f := range r.Files {
		f.Path = rename(f.Path)
	}
	for _, problems := range [][]model.Problem{r.Problems, r.Proof.Unreached} {
		for i := range problems {
			problems[i].File = rename(problems[i].File)
		}
	}
	for i := range r.Notices {
		r.Notices[i].File = rename(r.Notices[i].File)
	}
}

// pathsOf returns the files that an input was read from, each once.
func pathsOf(read *input.Input, objects *input.ObjectSet) []string {
	var paths []string
	for _, object := range objects.All() {
		paths = append(paths, object.File.Name)
	}
	for _, path := range read.Included {
		if relative, err := filepath.Rel(manifest.CanonicalPath("."), path); err == nil {
			path = relative
		}
		paths = append(paths, path)
	}

	isListed := map[string]bool{}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		isRepeat := isListed[manifest.CanonicalPath(path)]
		isListed[manifest.CanonicalPath(path)] = true
		return isRepeat || err != nil || info.IsDir()
	})
	return slices.Sorted(slices.Values(paths))
}

// convertFiles works out the new text of each file.
func (m *migration) convertFiles(paths []string) error {
	for _, path := range paths {
		f, err := m.readFile(path)
		if err != nil {
			return err
		}
		m.files = append(m.files, f)
	}

	for _, wantsClass := range []bool{false, true} {
		for _, d := range m.documents() {
			if (d.kind() == classKind) == wantsClass {
				m.convertDocument(d)
			}
		}
	}
	for _, f := range m.files {
		f.join()
	}
	return nil
}

// documents returns the documents of all files that may have something to convert.
func (m *migration) documents() []*document {
	var documents []*document
	for _, f := range m.files {
		for _, d := range f.documents {
			if d.object != nil {
				documents = append(documents, d)
			}
		}
	}
	return documents
}

// Write replaces all files or, if one cannot be written, none.
func (r *Result) Write() error {
	if r.IsRendered {
		return errors.New("a chart's templates cannot be written")
	}
	for _, f := range r.Files {
		if current, err := os.ReadFile(f.Path); err != nil || string(current) != f.Old {
			return errors.Join(errors.New(f.Path+" has changed meanwhile, so nothing is written"), err)
		}
	}

	for i, f := range r.Files {
		err := safefile.Write(manifest.CanonicalPath(f.Path), []byte(f.New), 0o644)
		if err == nil {
			continue
		}
		for _, written := range r.Files[:i] {
			err = errors.Join(err, safefile.Write(manifest.CanonicalPath(written.Path), []byte(written.Old), 0o644))
		}
		return err
	}
	return nil
}
