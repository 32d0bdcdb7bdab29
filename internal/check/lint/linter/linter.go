// Package linter runs Cluster API on some Clusters and applies the lint rules to the result.
// It is the part that the commands lint and check share.
package linter

import (
	"context"
	"errors"
	"slices"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/check/lint/explore"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// A Result is what came of linting some Clusters and their classes.
type Result struct {
	Runs engine.Runs
	// Findings are neither sorted nor silenced yet.
	Findings []lint.Finding
	// Unjudged says which classes, rules and cases were left out or did not finish.
	Unjudged []model.Problem
	// Notices are those of the runs and of the searches.
	Notices []model.Notice
}

// Run lints the Clusters, and explores their classes unless search is nil. A rejection
// is among the findings, so an error means that nothing could be judged. The result has the notices even then.
func Run(ctx context.Context, running *engine.Engine, clusters []*input.Cluster, search *explore.Options) (*Result, error) {
	runs := running.Run(ctx, clusters)
	result := &Result{Runs: runs, Notices: runs.Notices()}
	err := runs.Err()
	if _, isRejection := errors.AsType[*model.Rejection](err); err != nil && !isRejection {
		return result, err
	}
	result.noteSkipped(clusters)

	for _, run := range runs {
		err := result.checkClass(ctx, running, run, search)
		if incomplete, ok := errors.AsType[*model.Incomplete](err); ok {
			result.Unjudged = append(result.Unjudged, incomplete.Problems...)
			continue
		}
		if err != nil {
			return result, err
		}
	}

	// The rules have run, and the rule unknown-field reports these as findings.
	result.Notices = slices.DeleteFunc(result.Notices, func(notice model.Notice) bool { return notice.Kind == model.UnknownField })
	return result, nil
}

// noteSkipped records the Clusters that were not run. The engine runs no further Cluster after a patch that does not end.
func (r *Result) noteSkipped(clusters []*input.Cluster) {
	wasRun := map[*input.Cluster]bool{}
	for _, step := range r.Runs.Steps() {
		wasRun[step.Cluster] = true
	}

	for _, cluster := range clusters {
		if !wasRun[cluster] {
			r.Unjudged = append(r.Unjudged, cluster.Problem("", nil, "not checked, since an earlier patch did not end"))
		}
	}
}

// checkClass applies the rules to the run of one class, and explores the class unless search is nil.
func (r *Result) checkClass(ctx context.Context, running *engine.Engine, run engine.Run, search *explore.Options) error {
	findings, err := lint.Check(ctx, running, run)
	if len(run.Clusters) > 0 && run.Clusters[0].Cluster.MadeUp.Whole {
		findings = explore.Excuse(findings, run.Clusters[0])
	}
	r.Findings = append(r.Findings, findings...)

	if err != nil {
		return err
	}
	if search == nil || run.Class == nil || run.Class.IsFlavor() {
		return nil
	}
	return r.exploreClass(ctx, running, run, findings, *search)
}

// exploreClass tries other values for the variables of a class, starting from the first of its
// Clusters that got as far as the patches. known are the findings that the class has already.
func (r *Result) exploreClass(ctx context.Context, running *engine.Engine, run engine.Run, known []lint.Finding, search explore.Options) error {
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

	result, err := explore.Run(ctx, running, run.Clusters[start].Cluster, known, search)
	r.Findings = append(r.Findings, result.Findings...)
	if result.Tried > result.Refused {
		r.Notices = append(r.Notices, model.Notef(class.Position(),
			"explored %d of %s, of which the variables' own rules refused %d", result.Tried, model.Count(result.Derived, "case"), result.Refused))
	}
	return err
}
