package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/check/lint/explore"
	"github.com/classcheck/classcheck/internal/check/lint/linter"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/report"
	"github.com/classcheck/classcheck/internal/report/html"
)

// lintFlags are the flags of `classcheck lint`.
type lintFlags struct {
	inputFlags
	reportFlags
	watch          bool
	strict         bool
	explore        bool
	exploreOptions explore.Options
}

// lintCommand returns the command `classcheck lint`.
func (a *app) lintCommand() *cobra.Command {
	var flags lintFlags
	command := &cobra.Command{
		Use:   "lint -f PATH [--crds PATH]",
		Short: "Find the mistakes that Cluster API refuses, and those that it accepts",
		Long: `Report everything that Cluster API refuses, and then the mistakes that it accepts without
a word. For a class that has no Cluster, one is made up from its schemas.

The exit code is 1 if there is an error or, with --strict, a warning. A comment
"# classcheck:ignore RULE" silences a rule for the line below it and what is nested there.`,
		Example: `  classcheck lint -f clusterclass.yaml --crds config/crd
  classcheck lint -f manifests --crds config/crd --strict --explore`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if !flags.explore && (command.Flags().Changed("explore-limit") || command.Flags().Changed("seed")) {
				a.printer.Notices(model.Warningf(model.Position{}, "nothing is explored, since --explore-limit and --seed work only with --explore"))
			}
			lint := func(ctx context.Context) error { return a.lint(ctx, &flags) }
			if flags.watch && len(flags.sources.Files) > 0 {
				return a.watch(command.Context(), &flags.engineFlags, flags.files, flags.sourcePaths(), lint)
			}
			return lint(command.Context())
		},
	}

	flags.judgesPlainClusters = true
	a.addInputFlags(command, &flags.inputFlags)
	flags.addBootstrapSizeFlag(command)
	flags.addReportFlags(command, report.Formats(report.Findings{}))
	flags.addLintFlags(command)
	addWatchFlag(command, &flags.watch)
	return command
}

// addLintFlags adds the flags that lint and check share.
func (f *lintFlags) addLintFlags(command *cobra.Command) {
	command.Flags().BoolVar(&f.strict, "strict", false, "exit 1 on a warning too")
	command.Flags().BoolVar(&f.explore, "explore", false, "also try other values that the class's schemas allow")
	command.Flags().IntVar(&f.exploreOptions.Limit, "explore-limit", 200, "try at most `N` cases for each class")
	command.Flags().Uint64Var(&f.exploreOptions.Seed, "seed", 1, "chooses the cases, if there are more than the limit; a `NUMBER`")
}

// search checks the flags of a command that lints. It returns how to explore the classes, or nil not to.
func (f *lintFlags) search(command string) (*explore.Options, error) {
	if f.exploreOptions.Limit < 1 {
		return nil, errors.New("--explore-limit must be at least 1")
	}
	if err := f.requireTrace(command); err != nil || !f.explore {
		return nil, err
	}
	return &f.exploreOptions, nil
}

// isFailure reports whether a finding makes the command exit 1.
func (f *lintFlags) isFailure(finding lint.Finding) bool {
	return finding.Severity == lint.Error || (f.strict && finding.Severity == lint.Warning)
}

// lint checks the input, and reports the findings.
func (a *app) lint(ctx context.Context, flags *lintFlags) error {
	if err := flags.files.clear(slices.Concat(flags.sourcePaths(), flags.connectionPaths())); err != nil {
		return err
	}
	search, err := flags.search("lint")
	if err != nil {
		return err
	}

	page := html.Page{Title: "classcheck lint"}
	s, result, err := a.runLinter(ctx, flags, search, &page)
	a.printer.Notices(slices.Concat(s.Notices, result.Notices)...)

	// A rejection is reported as findings. Any other error means that the input could not be judged.
	if err != nil && !isRejection(err) {
		return err
	}

	files := input.Files(s.selectedClasses, s.selectedClusters)
	findings := flags.config.WithSeverities(lint.Finish(slices.Concat(result.Findings, lint.Rejections(err)), files))
	hasFailed := slices.ContainsFunc(findings, flags.isFailure)

	// A failure stands whatever was left undone. Without one, a report would look like a pass.
	if unjudged := model.Lack(result.Unjudged...); unjudged != nil {
		if !hasFailed {
			a.printer.Notices(noticesOf(findings)...)
			return unjudged
		}
		a.printer.Error(unjudged)
	}

	page.Files = files
	page.Texts = s.Texts
	if err := a.writeReports(&flags.reportFlags, report.Findings(findings), page); err != nil {
		return err
	}

	if hasFailed {
		return exitCode(exitAtFault)
	}
	return nil
}

// noticesOf returns the warnings among the findings as notices, for a command that writes no report.
func noticesOf(findings []lint.Finding) []model.Notice {
	var notices []model.Notice
	for _, finding := range findings {
		if finding.Severity == lint.Warning {
			problem := finding.WithHint(" [" + finding.Rule + "]")
			notices = append(notices, model.Notice{Problem: problem, Kind: model.Warning})
		}
	}
	return notices
}

// runLinter loads the input and lints it. It returns the input and the result so far even with an error.
// If a report is in HTML, it draws the Clusters on page.
func (a *app) runLinter(ctx context.Context, flags *lintFlags, search *explore.Options, page *html.Page) (*selection, *linter.Result, error) {
	// The rules run without an extension in any case. noteMissingExtensions keeps that from passing.
	skipping := flags.inputFlags
	skipping.skipExternalPatches = true

	result := &linter.Result{}
	s, err := a.load(ctx, &skipping)
	if err != nil {
		return s, result, err
	}

	notes, err := s.selectOrMakeUpClusters()
	s.Notices = append(s.Notices, notes...)
	if err != nil {
		return s, result, err
	}

	err = a.withEngine(ctx, &flags.engineFlags, func(ctx context.Context, running *engine.Engine) (err error) {
		if a.watching == nil {
			result, err = linter.Run(ctx, running, s.clustersAndExamples(), search)
		} else {
			result, err = a.watching.lints.Run(ctx, running, s.Input, s.clustersAndExamples(), search)
			a.noteReused(a.watching.lints.Reused, "classes")
		}
		if flags.wantsHTML() {
			drawClusters(ctx, page, running, result.Runs)
		}
		return err
	})
	if err == nil && !flags.skipExternalPatches {
		noteMissingExtensions(result)
	}
	return s, result, err
}

// noteMissingExtensions notes the external patches that were skipped although the user did not ask for that.
func noteMissingExtensions(result *linter.Result) {
	// These warnings would say the same again.
	result.Notices = slices.DeleteFunc(result.Notices, func(notice model.Notice) bool { return notice.Reason == model.ReasonPatchSkipped })
	for _, run := range result.Runs {
		if run.Class != nil {
			result.Unjudged = append(result.Unjudged, run.Class.MissingExtensions()...)
		}
	}
}
