package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/classcheck/classcheck/internal/check/diff"
	"github.com/classcheck/classcheck/internal/check/explain"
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
}

// diffCommand returns the command `classcheck diff`.
func (a *app) diffCommand() *cobra.Command {
	var flags diffFlags
	command := &cobra.Command{
		Use:   "diff -f PATH (--base PATH | --base-ref GITREF) [--crds PATH]",
		Short: "Show what a change does to running Clusters",
		Long: `Apply the base, let it settle, apply the input over it, and report what Cluster API did:
which objects change, which machines roll out, and what is refused.

As with kubectl apply, what only the base has stays. Clusters may come from
"kubectl get clusters -A -o yaml", on either side. A refusal exits 1.`,
		Example: `  classcheck diff --base-ref origin/main -f manifests --crds config -o markdown
  classcheck diff --base released/class.yaml -f class.yaml -f fleet.yaml --crds config --fail-on rollout
  classcheck diff --base manifests -f manifests --crds config --var workerNumCores=8`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := flags.files.clear(slices.Concat(flags.sourcePaths(), flags.baseFiles, flags.connectionPaths())); err != nil {
				return err
			}
			// A variable that is not set would otherwise make the work tree its own base.
			if command.Flags().Changed("base-ref") && flags.baseRef == "" {
				return errors.New("--base-ref is empty; it takes a branch, a tag or a commit")
			}
			a.startSpare(command.Context(), &flags.engineFlags)
			return a.diff(command.Context(), &flags)
		},
	}

	a.addInputFlags(command, &flags.inputFlags)
	set := command.Flags()
	set.StringArrayVar(&flags.baseFiles, "base", nil, "the old input at `PATH`, read like -f; repeatable")
	set.StringVar(&flags.baseRef, "base-ref", "", "take the old input, CRDs and env files from the commit `GITREF`, at the paths of --base or else of -f")
	set.StringArrayVar(&flags.baseEnv, "base-env", nil, "another value for ${VAR} in the base, as `KEY=VALUE`; repeatable")
	set.StringArrayVar(&flags.baseVars, "base-var", nil, "set a variable in the base as `NAME=VALUE`; --var is for the new input only; repeatable")
	addChoice(command, &flags.failOn, "fail-on", "", "the least that exits 1", failOnRefusal, failOnRollout, failOnChange)
	flags.addReportFlags(command, report.Formats(report.Diff{}))
	return command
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
	}
	err = a.withEngine(ctx, &flags.engineFlags, func(ctx context.Context, running *engine.Engine) error {
		progress := a.startProgress("Clusters", len(comparison.Pairs))
		defer progress.finish()

		comparison.Engine = running
		comparison.KeepsCRDs = flags.backend != backend.Embedded
		comparison.Done = progress.step
		result.Result = comparison.Run(ctx)

		// The topologies on a page need the trace, which an existing cluster does not give.
		if flags.wantsHTML() && running.Management == nil {
			page.Subjects = diffSubjects(ctx, comparison, result.Groups())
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

	if result.Is(diff.Unjudged) {
		return exitCode(exitUnjudged)
	}
	if flags.isFailure(result) {
		return exitCode(exitAtFault)
	}
	return nil
}

// isFailure reports whether a result reaches the level of --fail-on.
func (f *diffFlags) isFailure(result report.Diff) bool {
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
	edits, err := parseVariables("--var", flags.vars)
	if err := errors.Join(baseErr, err); err != nil {
		return nil, err
	}

	clusters, err := comparison.After.Select(flags.cluster)
	if err != nil {
		return nil, err
	}

	pairs := make([]diff.Pair, len(clusters))
	for i, cluster := range clusters {
		pairs[i].After, err = cluster.Edited(edits...)
		if err != nil {
			return nil, err
		}

		old := comparison.Before.Cluster(cluster.FullName())
		if old == nil {
			continue
		}
		pairs[i].Before, err = old.Edited(baseEdits...)
		if err != nil {
			return nil, err
		}
	}
	return pairs, nil
}

// diffSubjects returns the topologies for an HTML page. The Clusters of a group change in the
// same way, so it takes one from each of the first groups.
func diffSubjects(ctx context.Context, comparison *diff.Comparison, groups []diff.Group) []explain.Subject {
	var subjects []explain.Subject
	for _, group := range groups[:min(len(groups), maxSubjects)] {
		if subject, ok := comparison.Show(ctx, group[0]); ok {
			subjects = append(subjects, subject)
		}
	}
	return subjects
}
