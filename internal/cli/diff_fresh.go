package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/classcheck/classcheck/internal/check/diff"
	"github.com/classcheck/classcheck/internal/check/repo"
	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/report"
	"github.com/classcheck/classcheck/internal/report/html"
)

// The functions in this file are the two further inputs of diff --fresh: the cases of suites, and a whole repository.

// isForRepository reports whether the flags name no input, so that diff finds the targets as check does.
func (f *diffFlags) isForRepository(command *cobra.Command) bool {
	hasInput := slices.ContainsFunc([]string{"filename", "target", "base", "suite"}, command.Flags().Changed)
	return f.isFresh && f.baseRef != "" && !hasInput
}

// diffRepository compares each target of the current folder with its version in a commit.
func (a *app) diffRepository(ctx context.Context, flags *diffFlags) error {
	if len(flags.vars)+len(flags.unsetVars)+len(flags.baseVars)+len(flags.baseEnv) > 0 || flags.cluster != "" {
		return errors.New("--var, --unset-var, --base-var, --base-env and --cluster are for one input; name it with -f")
	}

	options, err := a.repositoryOptions(&flags.inputFlags, ".")
	if err != nil {
		return err
	}
	options.TestData = flags.config.TestData

	result, err := repo.Compare(ctx, options, flags.baseRef)
	if result != nil {
		a.printer.Hide(result.Secrets)
	}
	if err != nil {
		a.printer.Error(err)
		return exitCode(exitUnjudged)
	}

	page := html.Page{Title: "classcheck diff", Texts: result.Texts}
	if err := a.writeReports(&flags.reportFlags, report.Reviews{List: result.Reviews, BaseRef: flags.baseRef}, page); err != nil {
		return err
	}

	var all diff.Result
	for _, review := range result.Reviews {
		all.Clusters = append(all.Clusters, review.Fresh.Clusters...)
		if review.Unread != nil {
			all.Clusters = append(all.Clusters, review.Unread)
		}
	}
	if err := flags.exitCodeOf(all); err != nil {
		return err
	}
	if flags.failOn == failOnChange && len(result.Reviews) > 0 {
		return exitCode(exitAtFault)
	}
	return nil
}

// loadSuiteComparison returns a comparison with a pair for each case of the suites that is meant to be accepted.
func (a *app) loadSuiteComparison(ctx context.Context, flags *diffFlags) (*diff.Comparison, error) {
	comparison := &diff.Comparison{Sides: diff.Sides{Before: &input.Input{}, After: &input.Input{}}}
	cases, notices, err := suite.Load(flags.suites...)
	comparison.After.Notices = notices
	if err != nil {
		return comparison, err
	}

	sidesOf := map[string]diff.Sides{}
	for _, c := range cases {
		sources, name, edits, isAccepted := c.Start()
		if !isAccepted {
			continue
		}

		key := model.JSON(sources)
		if _, isLoaded := sidesOf[key]; !isLoaded {
			sidesOf[key], err = a.loadSuiteSides(ctx, flags, sources)
			comparison.After.Secrets = comparison.After.Secrets.And(sidesOf[key].After.Secrets)
			comparison.After.Notices = append(comparison.After.Notices, sidesOf[key].After.Notices...)
			comparison.After.Texts = append(comparison.After.Texts, sidesOf[key].After.Texts...)
			a.printer.Hide(comparison.After.Secrets)
			if err != nil {
				return comparison, err
			}
		}

		pair, err := pairOfCase(sidesOf[key], name, edits)
		if err != nil {
			return comparison, fmt.Errorf("%s: %w", c.Position, err)
		}
		pair.Case = "in the test " + model.JSON(c.Name)
		comparison.Pairs = append(comparison.Pairs, pair)
	}

	if len(comparison.Pairs) == 0 {
		return comparison, errors.New("--suite: every test expects a refusal, so there is no Cluster to compare")
	}
	return comparison, nil
}

// loadSuiteSides reads both sides for a suite's input. Its managers and extensions are those of the flags, since a suite's own are not started.
func (a *app) loadSuiteSides(ctx context.Context, flags *diffFlags, next input.Sources) (diff.Sides, error) {
	settings, err := flags.settings()
	if err != nil {
		return diff.Sides{After: &input.Input{}}, err
	}

	for _, provider := range next.Providers {
		next.CRDs = append(slices.Clip(next.CRDs), provider.Path)
	}
	next.Providers = settings.Providers
	next.Extensions = settings.Extensions
	next.SkipExternalPatches = next.SkipExternalPatches || settings.SkipExternalPatches
	return a.loadSides(ctx, flags, next)
}

// pairOfCase returns the Cluster of a suite's case on both sides.
func pairOfCase(sides diff.Sides, name string, edits []input.Edit) (diff.Pair, error) {
	cluster, err := sides.After.SelectOne(name, "the test's key cluster")
	if err != nil {
		return diff.Pair{}, err
	}
	return diff.Pair{Before: sides.Before.Cluster(cluster.FullName()), After: cluster}.Edited(edits...)
}
