package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/classcheck/classcheck/internal/check/diff"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/engine/backend"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/report"
	"github.com/classcheck/classcheck/internal/report/html"
)

// The values of --fail-on. Each fails on all that the one before it fails on, and on more.
const (
	failOnRefusal = "refusal"
	failOnRollout = "rollout"
	failOnChange  = "change"
)

// failOnNever is the value of --fail-on with which diff only reports.
const failOnNever = "never"

// diffFlags are the flags of `classcheck diff`. The input flags describe the new input, and
// those that start with "base" the old one.
type diffFlags struct {
	inputFlags
	reportFlags
	baseFiles []string
	baseRef   string
	// baseEnv has the values of --base-env, as KEY=VALUE.
	baseEnv []string
	// baseVars has the values of --base-var, as NAME=VALUE.
	baseVars []string
	failOn   string
	isFresh  bool
	// suites are the paths of the suites whose cases are compared.
	suites []string
	// apply is empty unless the user has chosen.
	apply string
}

// diffCommand returns the command `classcheck diff`.
func (a *app) diffCommand() *cobra.Command {
	var flags diffFlags
	command := &cobra.Command{
		Use:   "diff -f PATH (--base PATH | --base-ref GITREF) [--crds PATH]",
		Short: "Show what a change does to running Clusters, or to new ones",
		Long: `Apply the base, let it settle, apply the input over it, and report what Cluster API did:
which objects change, which machines roll out, and what is refused.

As with kubectl apply, what only the base has stays. Clusters may come from
"kubectl get clusters -A -o yaml", on either side. A refusal exits 1.

With --fresh, compare what a new Cluster gets before and after. Without -f, that finds
the classes and flavors of the current folder, as check does.`,
		Example: `  classcheck diff --base-ref origin/main -f manifests --crds config -o markdown
  classcheck diff --fresh --base-ref HEAD~1
  classcheck diff --base released/class.yaml -f class.yaml -f fleet.yaml --crds config --fail-on rollout
  classcheck diff --base manifests -f manifests --crds config --var workerNumCores=8`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := flags.files.clear(slices.Concat(flags.sourcePaths(), flags.baseFiles, flags.suites, flags.connectionPaths())); err != nil {
				return err
			}
			// A variable that is not set would otherwise make the work tree its own base.
			if command.Flags().Changed("base-ref") && flags.baseRef == "" {
				return errors.New("--base-ref is empty; it takes a branch, a tag or a commit")
			}
			if err := flags.checkCombination(command); err != nil {
				return err
			}

			if flags.isForRepository(command) {
				return a.diffRepository(command.Context(), &flags)
			}
			return a.diff(command.Context(), &flags)
		},
	}

	a.addInputFlags(command, &flags.inputFlags)
	command.PreRunE = func(command *cobra.Command, _ []string) error {
		if flags.isForRepository(command) || len(flags.suites) > 0 {
			return a.configureSettings(command, &flags.inputFlags, ".")
		}
		return a.configureInput(command, &flags.inputFlags)
	}

	set := command.Flags()
	set.StringArrayVar(&flags.baseFiles, "base", nil, "the old input at `PATH`, read like -f; repeatable")
	set.StringVar(&flags.baseRef, "base-ref", "", "take the old input, CRDs and env files from the commit `GITREF`, at the paths of --base or else of -f")
	set.StringArrayVar(&flags.baseEnv, "base-env", nil, "another value for ${VAR} in the base, as `KEY=VALUE`; repeatable")
	set.StringArrayVar(&flags.baseVars, "base-var", nil, "set a variable in the base as `NAME=VALUE`; --var is for the new input only; repeatable")
	addChoice(command, &flags.failOn, "fail-on", "", "the least that exits 1", failOnRefusal, failOnRollout, failOnChange, failOnNever)
	set.BoolVar(&flags.isFresh, "fresh", false, "compare two new Clusters, in place of updating a running one")
	set.StringArrayVar(&flags.suites, "suite", nil, "with --fresh, compare the cases of the suites at or below `PATH`, in place of -f; repeatable")
	addChoice(command, &flags.apply, "apply", "", "how the Clusters' manifests are applied", string(diff.ServerSide), string(diff.ClientSide))
	flags.addReportFlags(command, report.Formats(report.Diff{}))
	return command
}

// checkCombination refuses flags that do not go together, and settles those that depend on others.
func (f *diffFlags) checkCombination(command *cobra.Command) error {
	isSet := command.Flags().Changed
	switch {
	case f.isFresh && (isSet("apply") || f.failOn == failOnRollout):
		return errors.New("--apply and --fail-on rollout are about running Clusters, so they do not go with --fresh")
	case len(f.suites) > 0 && !f.isFresh:
		return errors.New("--suite needs --fresh; a suite's own steps test updates")
	case len(f.suites) > 0 && slices.ContainsFunc([]string{"filename", "target", "cluster", "var", "unset-var", "base-var", "crds", "env", "env-file"}, isSet):
		return errors.New("a suite names its own input, so --suite does not go with -f, --crds or flags that set values")
	}

	if !isSet("apply") {
		f.apply = ""
	}
	f.judgesPlainClusters = f.isFresh
	return nil
}

// diff applies the new input over the base, and reports what that does to each Cluster.
func (a *app) diff(ctx context.Context, flags *diffFlags) error {
	comparison, err := a.loadComparison(ctx, flags)
	if err != nil {
		a.printer.Notices(comparison.After.Notices...)
		return err
	}

	var result report.Diff
	page := html.Page{
		Title: "classcheck diff",
		Files: input.Files(comparison.After.Classes, comparison.After.Clusters),
		Texts: comparison.After.Texts,
	}
	err = a.withEngine(ctx, &flags.engineFlags, func(ctx context.Context, running *engine.Engine) error {
		progress := a.startProgress("Clusters", len(comparison.Pairs))
		defer progress.finish()

		comparison.Engine = running
		comparison.IsFresh = flags.isFresh
		comparison.Apply = diff.Apply(flags.apply)
		comparison.Unset = flags.unsetVars
		comparison.KeepsCRDs = flags.backend != backend.Embedded
		comparison.Done = progress.step
		result.Result = comparison.Run(ctx)

		// The topologies on a page need the trace, which an existing cluster does not give.
		if flags.wantsHTML() && running.Management == nil {
			drawGroups(ctx, &page, comparison, result.Groups())
		}
		return nil
	})
	if err != nil {
		return err
	}

	a.printer.Notices(result.Notices...)
	if err := a.writeReports(&flags.reportFlags, result, page); err != nil {
		return err
	}
	return flags.exitCodeOf(result.Result)
}

// exitCodeOf returns the exit code for a result that has been reported, as an error.
func (f *diffFlags) exitCodeOf(result diff.Result) error {
	switch {
	case f.failOn == failOnNever:
		return nil
	case result.Is(diff.Unjudged):
		return exitCode(exitUnjudged)
	case f.isFailure(result):
		return exitCode(exitAtFault)
	default:
		return nil
	}
}

// isFailure reports whether a result reaches the level of --fail-on.
func (f *diffFlags) isFailure(result diff.Result) bool {
	switch {
	case result.Is(diff.Refused):
		return true
	case result.Is(diff.RollsOut):
		return f.failOn != failOnRefusal
	case result.Is(diff.New), result.Is(diff.Changed):
		return f.failOn == failOnChange
	default:
		return false
	}
}

// loadComparison loads both sides, and selects the Clusters and classes to compare. It returns
// a comparison even with an error, so that its notices can be shown.
func (a *app) loadComparison(ctx context.Context, flags *diffFlags) (*diff.Comparison, error) {
	if len(flags.baseFiles) == 0 && flags.baseRef == "" {
		return &diff.Comparison{Sides: diff.Sides{After: &input.Input{}}}, errors.New("nothing to compare with; give the old input with --base or --base-ref")
	}
	if len(flags.suites) > 0 {
		return a.loadSuiteComparison(ctx, flags)
	}

	sides, err := a.loadBothSides(ctx, flags)
	comparison := &diff.Comparison{Sides: sides}
	a.printer.Hide(comparison.After.Secrets)
	if err != nil {
		return comparison, err
	}

	if flags.cluster == "" {
		comparison.Classes = comparison.After.Classes
	}
	comparison.Pairs, err = pairClusters(comparison, flags)
	return comparison, err
}

// pairClusters pairs each selected Cluster of the new input with the one of its name in the base,
// if there is one. It applies --var to the new Cluster, and --base-var to the old.
func pairClusters(comparison *diff.Comparison, flags *diffFlags) ([]diff.Pair, error) {
	baseEdits, baseErr := parseVariables("--base-var", flags.baseVars)
	edits, err := flags.setEdits()
	if err := errors.Join(baseErr, err); err != nil {
		return nil, err
	}

	pairs, err := selectPairs(comparison, flags)
	if err != nil {
		return nil, err
	}

	for i, pair := range pairs {
		pairs[i].After, err = pair.After.Edited(slices.Concat(edits, unsetEdits(pair, flags.unsetVars))...)
		if err != nil {
			return nil, err
		}

		if pair.Before == nil {
			continue
		}
		pairs[i].Before, err = pair.Before.Edited(baseEdits...)
		if err != nil {
			return nil, err
		}
	}
	return pairs, nil
}

// selectPairs returns the pairs as they were read. With --fresh, a class that no Cluster uses gets a made-up one.
func selectPairs(comparison *diff.Comparison, flags *diffFlags) ([]diff.Pair, error) {
	var madeUp []diff.Pair
	if flags.isFresh {
		madeUp = comparison.MadeUpPairs(comparison.Classes)
	}
	if len(madeUp) > 0 && len(comparison.After.Clusters) == 0 {
		return madeUp, nil
	}

	clusters, err := comparison.After.Select(flags.cluster)
	var pairs []diff.Pair
	for _, cluster := range clusters {
		pair := diff.Pair{Before: comparison.Before.Cluster(cluster.FullName()), After: cluster}
		if flags.isFresh {
			pair = comparison.FreshPair(cluster)
		}
		pairs = append(pairs, pair)
	}
	return append(pairs, madeUp...), err
}

// unsetEdits returns the edits of --unset-var for the new Cluster of a pair. A variable that only the old class has need not be in its manifest.
func unsetEdits(pair diff.Pair, names []string) []input.Edit {
	var edits []input.Edit
	for _, name := range names {
		_, isSet := pair.After.Variables()[name]
		if !isSet && pair.Before != nil && pair.Before.Class != nil {
			if _, wasDeclared := pair.Before.Class.VariablePath(name); wasDeclared {
				continue
			}
		}
		edits = append(edits, unsetEdit(name))
	}
	return edits
}
