package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/classcheck/classcheck/internal/check/explain"
	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/check/lint/explore"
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
			if err := flags.files.clear(slices.Concat(flags.sourcePaths(), flags.connectionPaths())); err != nil {
				return err
			}
			if !flags.explore && (command.Flags().Changed("explore-limit") || command.Flags().Changed("seed")) {
				a.printer.Notices(model.Warningf(model.Position{}, "nothing is explored, since --explore-limit and --seed work only with --explore"))
			}
			a.startSpare(command.Context(), &flags.engineFlags)
			return a.lint(command.Context(), &flags)
		},
	}

	flags.judgesPlainClusters = true
	flags.addInputFlags(command)
	flags.addBootstrapSizeFlag(command)
	flags.addReportFlags(command, report.Formats(report.Findings{}))
	command.Flags().BoolVar(&flags.strict, "strict", false, "exit 1 on a warning too")
	command.Flags().BoolVar(&flags.explore, "explore", false, "also try other values that the class's schemas allow")
	command.Flags().IntVar(&flags.exploreOptions.Limit, "explore-limit", 200, "try at most `N` cases for each class")
	command.Flags().Uint64Var(&flags.exploreOptions.Seed, "seed", 1, "chooses the cases, if there are more than the limit; a `NUMBER`")
	return command
}

// isFailure reports whether a finding makes the command exit 1.
func (f *lintFlags) isFailure(finding lint.Finding) bool {
	return finding.Severity == lint.Error || (f.strict && finding.Severity == lint.Warning)
}

// lint checks the input, and reports the findings.
func (a *app) lint(ctx context.Context, flags *lintFlags) error {
	if flags.exploreOptions.Limit < 1 {
		return errors.New("--explore-limit must be at least 1")
	}
	if err := flags.requireTrace("lint"); err != nil {
		return err
	}

	l, err := a.runLinter(ctx, flags)

	notices := slices.Concat(l.input.Notices, l.notices)
	if err == nil {
		// The rules have run, and the rule unknown-field reports these as findings.
		notices = slices.DeleteFunc(notices, func(notice model.Notice) bool { return notice.Kind == model.UnknownField })
	}
	a.printer.Notices(notices...)

	// A rejection is reported as findings. Any other error means that the input could not be judged.
	if err != nil && !isRejection(err) {
		return err
	}

	files := input.Files(l.input.selectedClasses, l.input.selectedClusters)
	findings := lint.Finish(slices.Concat(l.findings, lint.Rejections(err)), files)
	hasFailed := slices.ContainsFunc(findings, flags.isFailure)

	// A failure stands whatever was left undone. Without one, a report would look like a pass.
	if unjudged := model.Lack(l.unjudged...); unjudged != nil {
		if !hasFailed {
			a.printer.Notices(noticesOf(findings)...)
			return unjudged
		}
		a.printer.Error(unjudged)
	}

	page := html.Page{Title: "classcheck lint", Subjects: l.subjects, Files: files}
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

// A linter gathers the results of one lint command.
type linter struct {
	input *selection
	flags *lintFlags

	findings []lint.Finding
	// unjudged says which classes, rules and cases were left out or did not finish.
	unjudged []model.Problem
	// notices are those that came after the input was loaded.
	notices []model.Notice
	// subjects are the topologies for an HTML report.
	subjects []explain.Subject
}

// runLinter loads the input and lints it. It returns the results so far even with an error.
func (a *app) runLinter(ctx context.Context, flags *lintFlags) (*linter, error) {
	// The rules run without an extension in any case. noteMissingExtensions keeps that from passing.
	skipping := flags.inputFlags
	skipping.skipExternalPatches = true

	s, err := a.load(ctx, &skipping)
	l := &linter{input: s, flags: flags}
	if err != nil {
		return l, err
	}

	l.notices, err = s.selectOrMakeUpClusters()
	if err != nil {
		return l, err
	}
	return l, a.withEngine(ctx, &flags.engineFlags, l.run)
}

// run runs Cluster API on the Clusters, and applies the rules to the run of each class.
func (l *linter) run(ctx context.Context, running *engine.Engine) error {
	runs := running.Run(ctx, l.input.clustersAndExamples())
	l.notices = append(l.notices, runs.Notices()...)
	l.subjects = subjectsOf(runs)
	if err := runs.Err(); err != nil && !isRejection(err) {
		return err
	}

	l.noteSkipped(runs)
	l.noteMissingExtensions(runs)

	for _, run := range runs {
		err := l.checkClass(ctx, running, run)
		if incomplete, ok := errors.AsType[*model.Incomplete](err); ok {
			l.unjudged = append(l.unjudged, incomplete.Problems...)
			continue
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// noteSkipped records the Clusters that were not run. The engine runs no further Cluster after a patch that does not end.
func (l *linter) noteSkipped(runs engine.Runs) {
	wasRun := map[*input.Cluster]bool{}
	for _, step := range runs.Steps() {
		wasRun[step.Cluster] = true
	}

	for _, cluster := range l.input.clustersAndExamples() {
		if !wasRun[cluster] {
			l.unjudged = append(l.unjudged, cluster.Problem("", nil, "not checked, since an earlier patch did not end"))
		}
	}
}

// noteMissingExtensions notes the external patches that were skipped although the user did not ask for that.
func (l *linter) noteMissingExtensions(runs engine.Runs) {
	if l.flags.skipExternalPatches {
		return
	}

	// These warnings would say the same again.
	l.notices = slices.DeleteFunc(l.notices, func(notice model.Notice) bool { return notice.Reason == model.ReasonPatchSkipped })
	for _, run := range runs {
		if run.Class != nil {
			l.unjudged = append(l.unjudged, run.Class.MissingExtensions()...)
		}
	}
}

// checkClass applies the rules to the run of one class, and explores the class if the flags ask for that.
func (l *linter) checkClass(ctx context.Context, running *engine.Engine, run engine.Run) error {
	findings, err := lint.Check(ctx, running, run)
	isMadeUp := len(run.Clusters) > 0 && slices.Contains(l.input.examples, run.Clusters[0].Cluster)
	if isMadeUp {
		findings = explore.Excuse(findings, run.Clusters[0])
	}
	l.findings = append(l.findings, findings...)

	if err != nil {
		return err
	}
	if !l.flags.explore || run.Class == nil || run.Class.IsFlavor() {
		return nil
	}
	return l.exploreClass(ctx, running, run, findings)
}

// exploreClass tries other values for the variables of a class, starting from the first of its
// Clusters that got as far as the patches. known are the findings that the class has already.
func (l *linter) exploreClass(ctx context.Context, running *engine.Engine, run engine.Run, known []lint.Finding) error {
	class := run.Class
	notExplored := func(reason string) error {
		return model.Lack(model.Problem{Position: class.Position(), Message: class.Title() + " is not explored, since " + reason})
	}

	if _, hasRunaway := lint.Runaway(run); hasRunaway {
		return notExplored("one of its patches does not end")
	}
	start := slices.IndexFunc(run.Clusters, func(step engine.Step) bool { return step.Topology != nil })
	if start < 0 {
		return notExplored("none of its Clusters got as far as the patches")
	}

	result, err := explore.Run(ctx, running, run.Clusters[start].Cluster, known, l.flags.exploreOptions)
	l.findings = append(l.findings, result.Findings...)
	if result.Tried > result.Refused {
		l.notices = append(l.notices, model.Notef(class.Position(),
			"explored %d of %s, of which the variables' own rules refused %d",
			result.Tried, report.Count(result.Derived, "case"), result.Refused))
	}
	return err
}
