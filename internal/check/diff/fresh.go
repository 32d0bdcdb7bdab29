package diff

import (
	"context"
	"errors"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/check/lint/explore"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// The functions in this file compare what a new Cluster gets before and after the change. Each side has a server of its own.

// createAlone creates a Cluster on a server of its own, which it gives back.
func (c *Comparison) createAlone(ctx context.Context, cluster *input.Cluster) engine.Runs {
	run, lease := c.Engine.Open(ctx, cluster.Class, []*input.Cluster{resume(cluster)})
	c.release(lease)
	return engine.Runs{run}
}

// compareFresh is compare for a Cluster that is on both sides, with Comparison.IsFresh.
func (c *Comparison) compareFresh(ctx context.Context, pair Pair, outcome *Outcome) (*model.Topology, []model.Notice, error) {
	before := c.createAlone(ctx, pair.Before)
	after := c.createAlone(ctx, pair.After)

	baseRejection, isBaseRefused := errors.AsType[*model.Rejection](before.Err())
	outcome.IsBaseRefused = isBaseRefused
	if c.Observe != nil && before.Err() == nil {
		c.Observe(before.Topology())
	}

	if err := after.Err(); err != nil {
		if rejection, ok := errors.AsType[*model.Rejection](err); ok && isBaseRefused {
			markProblemsInBase(rejection.Problems, baseRejection.Problems)
		}
		return nil, after.Notices(), excuseMadeUp(after, err)
	}

	switch {
	case isBaseRefused:
		outcome.BaseRefusals = baseRejection.Problems
	case before.Err() != nil:
		return nil, after.Notices(), before.Err()
	default:
		outcome.describeFresh(before.Topology(), after.Topology())
	}
	return after.Topology(), after.Notices(), nil
}

// excuseMadeUp turns the refusal of a made-up Cluster into a *model.Incomplete, if its values may be to blame.
func excuseMadeUp(runs engine.Runs, err error) error {
	if len(runs[0].Clusters) == 0 || !runs[0].Clusters[0].Cluster.MadeUp.Whole || runs[0].Install.Err != nil {
		return err
	}

	var problems []model.Problem
	for _, finding := range explore.Excuse(lint.Rejections(err), runs[0].Clusters[0]) {
		if finding.Reason != model.ReasonMadeUpValue {
			return err
		}
		problems = append(problems, finding.Problem)
	}
	if len(problems) == 0 {
		return err
	}
	return model.Lack(problems...)
}

// describeFresh fills in how the objects of two new Clusters differ. Nothing is replaced, and no machine goes.
func (o *Outcome) describeFresh(before, after *model.Topology) {
	o.IsFresh = true
	o.objectNames = stableObjectNames(before, after)
	names := commonNames(before, after, o.objectNames)

	for _, object := range after.Objects {
		change := Change{Role: object.Role, Kind: object.GetKind(), Action: Created}
		if predecessors := before.Select(object.Role); len(predecessors) > 0 {
			change.Action = Updated
			for _, found := range differences(contentToCompare(predecessors[0], names), contentToCompare(object, names)) {
				field := newField(found)
				field.Cause = causeOf(found, before.Trace().Of(object.Role), after.Trace().Of(object.Role))
				change.Fields = append(change.Fields, field)
			}
			change.Fields = withMoves(change.Fields)
		}
		o.Changes = append(o.Changes, change)
	}
	o.Changes = WithoutClonedFrom(o.Changes)

	for _, old := range before.Objects {
		if len(after.Select(old.Role)) == 0 {
			o.Changes = append(o.Changes, Change{Role: old.Role, Kind: old.GetKind(), Action: Deleted})
		}
	}
}

// WithoutClonedFrom returns the changes without the annotations that name an object's template.
// Those change with every template's name, and tell a reviewer nothing.
func WithoutClonedFrom(changes []Change) []Change {
	return withoutFields(changes, func(_ Change, field Field) bool {
		return strings.Contains(field.Path, clusterv1.TemplateClonedFromNameAnnotation) || strings.Contains(field.Path, clusterv1.TemplateClonedFromGroupKindAnnotation)
	})
}

// withoutFields returns the changes without some fields, and without the updates that are left with none.
func withoutFields(changes []Change, isLeftOut func(Change, Field) bool) []Change {
	var kept []Change
	for _, change := range changes {
		change.Fields = slices.DeleteFunc(slices.Clone(change.Fields), func(field Field) bool { return isLeftOut(change, field) })
		if change.Action != Updated || len(change.Fields) > 0 {
			kept = append(kept, change)
		}
	}
	return kept
}

// showRefused gives the outcome of a refused update the differences that the update was meant to make, which are those of a new
// Cluster. It returns the refusal, in which each problem with an object names the patches that no longer write its fields.
func (c *Comparison) showRefused(ctx context.Context, running *model.Topology, after *input.Cluster, outcome *Outcome, refusal error) error {
	rejection, isRejection := errors.AsType[*model.Rejection](refusal)
	if !isRejection || c.abandoned.Load() {
		return refusal
	}
	created := c.createAlone(ctx, after)
	if created.Err() != nil {
		return refusal
	}
	outcome.describeFresh(running, created.Topology())

	problems := slices.Clone(rejection.Problems)
	for _, change := range outcome.Changes {
		for i, problem := range problems {
			if strings.HasSuffix(problem.Object, string(change.Role)+" ("+change.Kind+")") {
				problems[i] = problem.WithHint(ceasedHint(change))
			}
		}
	}
	return model.Reject(problems...)
}

// ceasedHint names the patches that wrote fields of an object, and no longer do.
func ceasedHint(change Change) string {
	var patches []string
	paths := map[string][]string{}
	for _, field := range change.Fields {
		if !field.Cause.Ceased {
			continue
		}
		if paths[field.Cause.Patch] == nil {
			patches = append(patches, field.Cause.Patch)
		}
		paths[field.Cause.Patch] = append(paths[field.Cause.Patch], field.Path)
	}

	var hint strings.Builder
	for _, patch := range patches {
		hint.WriteString("; patch " + model.JSON(patch) + " no longer writes " + model.List(paths[patch]))
	}
	return hint.String()
}
