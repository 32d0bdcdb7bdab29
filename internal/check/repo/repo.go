// Package repo judges a whole repository, as the command check does.
//
// Package layout finds the targets, and package guess gives values to their ${VAR}s. [Check] then lints each
// case of each class and flavor, runs each suite, and returns one [Result] with a status for each target.
package repo

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/classcheck/classcheck/internal/check/config"
	"github.com/classcheck/classcheck/internal/check/lint/explore"
	"github.com/classcheck/classcheck/internal/check/repo/layout"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/gitref"
	"github.com/classcheck/classcheck/internal/input/manifest"
)

// Options say what to check, and how.
type Options struct {
	// Root is the repository's folder.
	Root string
	// Config gives the targets, the exclusions and the severities. It is not nil.
	Config *config.Config
	// Settings are those of the flags and of Config together. They have no Files. Their Environment has the values of Config.
	Settings input.Sources
	// TestData has the data of tests judged too.
	TestData bool
	// Strict has a warning fail its target.
	Strict bool
	// Explore, if set, has the classes explored.
	Explore *explore.Options
	// EnableExec allows the commands that suites name to be run.
	EnableExec bool
	// KeepsCRDs is set if the engine's servers cannot replace a CRD that has objects.
	KeepsCRDs bool

	// WithEngine calls work with a new engine, and stops that afterwards.
	WithEngine func(ctx context.Context, work func(context.Context, *engine.Engine) error) error
	// Progress, if set, is told how many cases there are. The functions that it returns are called after each case, and at the end.
	Progress func(total int) (step, finish func())

	// wants, if set, picks the targets to judge by their names.
	wants func(name string) bool
}

// A checker holds what all targets of one repository share.
type checker struct {
	Options
	layout *layout.Layout
	crds   *layout.CRDs
	shared *input.Shared
}

// Check judges every target of a repository. An error means that none could be judged.
func Check(ctx context.Context, options Options) (*Result, error) {
	c, err := newChecker(ctx, options)
	if err != nil {
		return nil, err
	}
	return c.check(ctx)
}

// check judges the targets that are wanted.
func (c *checker) check(ctx context.Context) (*Result, error) {
	result := &Result{LeftOut: c.layout.LeftOut, CRDPaths: c.crds.Paths, Notes: c.crds.Notices, options: c.Options, checker: c}
	targets := slices.DeleteFunc(slices.Clone(c.layout.Targets), func(target *layout.Target) bool { return !c.isWanted(target.Name) })
	suites := loadSuites(slices.DeleteFunc(slices.Clone(c.layout.Suites), func(path string) bool { return !c.isWanted(path) }))

	var jobs []job
	for _, target := range targets {
		judged := &Target{Name: target.Name, Type: target.Type, Files: target.Files(), source: target}
		result.Targets = append(result.Targets, judged)
		result.Texts = append(result.Texts, target.Texts()...)
		for _, each := range target.Cases {
			jobs = append(jobs, job{target: judged, Case: each})
		}
	}

	step, finish := c.startProgress(len(jobs) + countCases(suites))
	defer finish()

	outcomes := make([]*outcome, len(jobs))
	judgeJobs := func(ctx context.Context, running *engine.Engine) {
		running.Each(len(jobs), func(i int) {
			outcomes[i] = c.judgeCase(ctx, running, jobs[i])
			step()
		})
	}
	if err := c.runAll(ctx, judgeJobs, suites, step); err != nil {
		return nil, err
	}

	for i, each := range outcomes {
		jobs[i].target.outcomes = append(jobs[i].target.outcomes, each)
	}
	for _, each := range suites {
		result.Targets = append(result.Targets, each.target())
		result.Texts = append(result.Texts, each.texts...)
	}
	result.finish(c)
	return result, nil
}

// A job is one case of a target.
type job struct {
	layout.Case
	target *Target
}

// newChecker finds what the repository holds, and reads its CRDs.
func newChecker(ctx context.Context, options Options) (*checker, error) {
	layoutOptions, err := options.layoutOptions()
	if err != nil {
		return nil, err
	}
	found, err := layout.Find(ctx, layoutOptions)
	if err != nil {
		return nil, err
	}

	reader := manifest.NewReader(nil, nil)
	releases := input.ReadReleases(reader, options.Settings.CRDsFrom)
	if err := reader.Err(); err != nil {
		return nil, err
	}
	crds, err := found.ReadCRDs(options.Settings.CRDs, releases)
	if err != nil {
		return nil, err
	}

	// What is missing makes a target partly judged, and an unknown field is raised to an error afterwards, so that the rest is judged too.
	settings := options.Settings
	settings.CRDs = nil
	settings.CRDsFrom = nil
	settings.HelmValues = nil
	settings.HelmSet = nil
	settings.ParsedCRDs = crds.Objects
	settings.AllowMissingCRDs = true
	settings.SkipExternalPatches = true
	settings.Strict = false
	settings.PlainClusters = input.AllPlainClusters

	shared, err := input.NewShared(settings)
	return &checker{Options: options, layout: found, crds: crds, shared: shared}, err
}

// layoutOptions returns what the search needs of the options.
func (o Options) layoutOptions() (layout.Options, error) {
	fromFlags := map[string]string{}
	for _, path := range o.Settings.EnvFiles {
		values, err := o.Settings.Streams.ReadEnvFile(path)
		if err != nil {
			return layout.Options{}, err
		}
		maps.Copy(fromFlags, values)
	}
	if o.Settings.Namespace != "" {
		fromFlags[manifest.NamespaceVariable] = o.Settings.Namespace
	}
	maps.Copy(fromFlags, o.Settings.Env)

	// valuesOf puts a target's own values between those that the configuration has for all, and the flags.
	valuesOf := func(own config.Values) (layout.Values, error) {
		env, err := o.Config.EnvOf(own)
		values := layout.Values{
			Env:          map[string]string{},
			NoSubstitute: o.Settings.NoSubstitute || own.NoSubstitute,
			Helm: manifest.HelmOptions{
				Values:    slices.Concat(o.Config.Resolve(o.Config.HelmValues...), o.Config.Resolve(own.HelmValues...), o.Settings.HelmValues),
				Set:       slices.Concat(o.Config.HelmSet, own.HelmSet, o.Settings.HelmSet),
				Namespace: o.Settings.Namespace,
			},
		}
		for _, layer := range []map[string]string{o.Settings.Environment, env, fromFlags} {
			maps.Copy(values.Env, layer)
		}
		return values, err
	}

	options := layout.Options{Root: o.Root, TestData: o.TestData, Excludes: o.Config.Excludes}
	options.Values, _ = valuesOf(config.Values{}) // There is no file to read.
	for _, target := range o.Config.Targets {
		paths := o.Config.Resolve(target.Files...)
		if !slices.ContainsFunc(paths, o.holds) {
			continue
		}
		values, err := valuesOf(target.Values)
		if err != nil {
			return layout.Options{}, err
		}
		options.Declared = append(options.Declared, layout.Declared{Name: cmp.Or(target.Name, paths[0]), Paths: paths, Values: values})
	}
	return options, nil
}

// holds reports whether a path that the configuration lists is for this check. A configuration above the root has others too.
func (o Options) holds(path string) bool {
	root := manifest.CanonicalPath(o.Root)
	isAtRoot := gitref.IsBelow(manifest.CanonicalPath(o.Config.Dir), root)
	return !o.Config.Excludes(path) && (isAtRoot || gitref.IsBelow(manifest.CanonicalPath(path), root))
}

// isWanted reports whether the target of that name is to be judged.
func (o Options) isWanted(name string) bool {
	return o.wants == nil || o.wants(name)
}

// startProgress is Options.Progress, or does nothing.
func (o Options) startProgress(total int) (step, finish func()) {
	if o.Progress == nil {
		return func() {}, func() {}
	}
	return o.Progress(total)
}
