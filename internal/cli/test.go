package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/filewatch"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/report"
	"github.com/classcheck/classcheck/internal/report/html"
)

// testFlags are the flags of `classcheck test`. It has no input flags, because a suite names its own input.
type testFlags struct {
	engineFlags
	reportFlags
	// run is a regular expression for the names of the tests to run.
	run string
	// shard is I/N, or empty for all tests.
	shard string
	// capiVersion wins over that of each suite.
	capiVersion string
	watch       bool
	failFast    bool
	update      bool
	coverage    bool
	minCoverage int
	mutate      bool
}

// testCommand returns the command `classcheck test`.
func (a *app) testCommand() *cobra.Command {
	var flags testFlags
	command := &cobra.Command{
		Use:   "test [PATH...]",
		Short: "Run suites of expectations",
		Long: `Run the *.test.yaml files at or below each PATH, by default the current folder.
A suite names its own input, and sees nothing of the environment.`,
		Example: `  classcheck test
  classcheck test templates --min-coverage 100 --mutate --report junit=out/junit.xml`,
		RunE: func(command *cobra.Command, paths []string) error {
			if err := a.configureEngine(&flags.engineFlags, "."); err != nil {
				return err
			}
			flags.capiVersion = cmp.Or(flags.capiVersion, flags.config.CAPIVersion)
			if err := flags.validate(); err != nil {
				return err
			}
			if len(paths) == 0 {
				paths = []string{"."}
			}

			test := func(ctx context.Context) error { return a.test(ctx, &flags, paths) }
			if flags.watch {
				return a.watch(command.Context(), &flags.engineFlags, flags.files, suitesBelow(paths), test)
			}
			return test(command.Context())
		},
	}

	set := command.Flags()
	set.SortFlags = false
	set.StringVar(&flags.run, "run", "", "only the tests whose names match `REGEXP`")
	set.StringVar(&flags.shard, "shard", "", "only part `I/N` of the tests, counted from 1")
	set.BoolVar(&flags.failFast, "fail-fast", false, "start no test after one has failed")
	set.BoolVar(&flags.update, "update", false, "write snapshots, and delete stale ones")
	set.BoolVar(&flags.coverage, "coverage", false, "list what is not covered")
	set.IntVar(&flags.minCoverage, "min-coverage", 0, "exit 1 if the coverage is below `PERCENT`")
	set.BoolVar(&flags.mutate, "mutate", false, "drop each patch operation in turn, and exit 1 if no test misses one")
	addWatchFlag(command, &flags.watch)
	addCAPIVersionFlag(command, &flags.capiVersion)
	flags.addEngineFlags(command)
	flags.addReportFlags(command, report.Formats(report.Tests{}))
	return command
}

// suitesBelow returns the paths that --watch needs to notice a new suite. Other files there may be output, which must not start a round.
func suitesBelow(paths []string) []string {
	var patterns []string
	for _, path := range paths {
		patterns = append(patterns, filewatch.Matching(path, "*test.y*ml"))
	}
	return patterns
}

// test runs the suites at or below the paths, and reports the results.
func (a *app) test(ctx context.Context, flags *testFlags, paths []string) error {
	extensions, err := flags.parseExtensions()
	if err != nil {
		return err
	}
	if flags.needsCoverage() {
		if err := flags.requireTrace("coverage, and so --mutate,"); err != nil {
			return err
		}
	}

	all, passedOver, err := suite.Load(paths...)
	a.printer.Notices(passedOver...)
	if a.watching != nil {
		a.watching.files.Add(suite.Inputs(all)...)
	}
	clearErr := flags.files.clear(slices.Concat(paths, suite.Inputs(all), flags.providers.paths(), flags.connectionPaths()))
	if err := cmp.Or(clearErr, err); err != nil {
		return err
	}
	cases, err := flags.selectCases(all)
	if err != nil {
		return err
	}

	tests := report.Tests{ListGaps: flags.coverage, MinCoverage: flags.minCoverage}
	page := html.Page{Title: "classcheck test"}
	err = a.withEngine(ctx, &flags.engineFlags, func(ctx context.Context, running *engine.Engine) error {
		tests.Untraced = running.Management != nil
		runner := &suite.Runner{
			Engine:              running,
			Extensions:          extensions,
			SkipExternalPatches: flags.skipExternalPatches,
			Providers:           flags.providers,
			FeatureGates:        input.FeatureGates(flags.featureGates),
			CAPIVersion:         flags.capiVersion,
			EnableExec:          flags.enableExec,
			Update:              flags.update,
			FailFast:            flags.failFast,
		}
		if err := runner.CheckFeatureGates(cases); err != nil {
			return err
		}

		if a.watching != nil {
			if err := a.watching.useGates(runner.FeatureGatesOf(cases[0])); err != nil {
				return err
			}
			runner.History = a.watching.tests
			defer func() { a.noteReused(runner.History.Reused(), "tests") }()
		}
		err := a.runCases(ctx, runner, cases, flags, &tests)
		if flags.wantsHTML() && !tests.Untraced {
			drawTests(ctx, &page, runner, tests.Results)
		}
		page.Texts = runner.Texts()
		return err
	})
	if err != nil {
		return err
	}

	tests.StaleSnapshots = suite.StaleSnapshots(all)
	if flags.update {
		if err := a.finishUpdate(&tests, len(all)); err != nil {
			return err
		}
	}

	if err := a.writeReports(&flags.reportFlags, tests, page); err != nil {
		return err
	}
	return testsExitCode(tests)
}

// testsExitCode returns the exit code for the results as an error, or nil if all is well.
func testsExitCode(tests report.Tests) error {
	if tests.Count(suite.Unjudged) > 0 {
		return exitCode(exitUnjudged)
	}

	hasSurvivors := tests.Mutation != nil && len(tests.Mutation.Survivors) > 0
	if tests.Count(suite.Failed) > 0 || tests.LacksCoverage() || hasSurvivors {
		return exitCode(exitAtFault)
	}
	return nil
}

// validate fails for flags that are out of range, or that do not go together.
func (f *testFlags) validate() error {
	if f.watch && f.update {
		return errors.New("--update does not go with --watch, since it would accept every change as it is saved")
	}
	if f.minCoverage < 0 || f.minCoverage > 100 {
		return errors.New("--min-coverage takes a percentage from 0 to 100")
	}
	if f.shard != "" && (f.minCoverage > 0 || f.mutate) {
		return errors.New("--min-coverage and --mutate need all tests, so they do not go with --shard")
	}
	return nil
}

// needsCoverage reports whether a flag asks for the coverage, or for something that rests on it.
func (f *testFlags) needsCoverage() bool {
	return f.coverage || f.minCoverage > 0 || f.mutate
}

// selectCases applies --run, and then --shard. It is an error if no case is left.
func (f *testFlags) selectCases(all []*suite.Case) ([]*suite.Case, error) {
	pattern, err := regexp.Compile(f.run)
	if err != nil {
		return nil, fmt.Errorf("--run: %w", err)
	}

	var cases []*suite.Case
	for _, c := range all {
		if pattern.MatchString(c.Name) {
			cases = append(cases, c)
		}
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("--run %q matches none of the %s", f.run, model.Count(len(all), "test"))
	}

	if f.shard == "" {
		return cases, nil
	}
	return selectShard(cases, f.shard)
}

// selectShard returns the cases of the shard I/N: every Nth case, starting with the Ith.
func selectShard(cases []*suite.Case, shard string) ([]*suite.Case, error) {
	// Text that is not a number counts as 0, which the check below refuses.
	indexText, countText, _ := strings.Cut(shard, "/")
	index, _ := strconv.Atoi(indexText)
	count, _ := strconv.Atoi(countText)
	if index < 1 || index > count {
		return nil, errors.New("--shard takes I/N, with I from 1 to N")
	}
	if index > len(cases) {
		return nil, fmt.Errorf("shard %s is empty, with only %s", shard, model.Count(len(cases), "test"))
	}

	var selected []*suite.Case
	for i := index - 1; i < len(cases); i += count {
		selected = append(selected, cases[i])
	}
	return selected, nil
}

// runCases runs the cases and, if the flags ask for it and they all pass, the mutants. It puts the
// results, the coverage and the outcome of the mutation into tests, and prints the notices.
func (a *app) runCases(ctx context.Context, runner *suite.Runner, cases []*suite.Case, flags *testFlags, tests *report.Tests) error {
	progress := a.startProgress("tests", len(cases))
	runner.Done = progress.step
	tests.Results = runner.RunAll(ctx, cases)
	progress.finish()

	if !tests.Untraced {
		tests.Coverage = suite.Cover(tests.Results)
	}

	var notices []model.Notice
	for _, result := range tests.Results {
		notices = append(notices, result.Notices...)
	}

	allPassed := tests.Count(suite.Passed) == len(cases)
	judgesCoverage := flags.minCoverage > 0 || flags.mutate

	var err error
	switch {
	case judgesCoverage && allPassed && tests.Coverage.Operations.Total == 0:
		err = errors.New("the tests pass, but reach no class that has a patch, so --min-coverage and --mutate have nothing to judge")
	case flags.mutate && !allPassed:
		tests.MutationSkipped = true
		notices = append(notices, model.Warningf(model.Position{}, "--mutate is not run while tests fail"))
	case flags.mutate:
		progress := a.startProgress("mutants", tests.Coverage.Operations.Total)
		runner.Done = progress.step
		tests.Mutation, err = runner.Mutate(ctx, tests.Results)
		progress.finish()
	}

	a.printer.Hide(runner.Secrets())
	a.printer.Notices(notices...)
	return err
}

// finishUpdate does the rest of --update: it says which snapshots the cases wrote, and deletes the stale ones.
// caseCount is the number of cases that the suites have.
func (a *app) finishUpdate(tests *report.Tests, caseCount int) error {
	for _, result := range tests.Results {
		if result.Wrote != "" {
			a.printer.Status("wrote %s", result.Wrote)
		}
	}

	// A stale snapshot may be the only one of a renamed test that has not written its new one.
	if len(tests.StaleSnapshots) > 0 && tests.Count(suite.Passed) < caseCount {
		a.printer.Status("no snapshot is deleted unless all tests run and pass")
		return nil
	}

	for _, file := range tests.StaleSnapshots {
		if err := os.Remove(file); err != nil {
			return err
		}
		a.printer.Status("deleted %s", file)
	}
	tests.StaleSnapshots = nil
	return nil
}
