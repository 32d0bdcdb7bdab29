package diff

import (
	"context"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/model"
)

// An Apply is a way in which manifests reach the management cluster.
type Apply string

// The ways. The zero value is ServerSide with a warning if ClientSide would end differently.
const (
	ServerSide Apply = "server-side"
	ClientSide Apply = "client-side"
)

// isApplied reports whether the change applies the manifest of a pair's Cluster. It does not apply a dump, or what only the base has.
func (c *Comparison) isApplied(pair Pair) bool {
	isUnedited := model.Equal(pair.Before.Object.Object, pair.After.Object.Object)
	return !isUnedited || (!pair.After.Dumped && !c.inheritedFiles[pair.After.File])
}

// otherWayNotices warns if an update would end differently, had it been applied client-side.
// That replaces the list of variables, and so loses the stored defaults. It matters only where the schemas change.
func (c *Comparison) otherWayNotices(ctx context.Context, pair Pair, outcome *Outcome) []model.Notice {
	isJudged := outcome.Verdict() != Unjudged && pair.Before != nil && pair.Before.Class != nil && pair.After.Class != nil
	if c.IsFresh || c.Apply != "" || !isJudged || !c.isApplied(pair) || model.JSON(rootOf(pair.Before.Class)) == model.JSON(rootOf(pair.After.Class)) {
		return nil
	}

	other := newOutcome(pair)
	_, _, err := c.update(ctx, pair, other, ClientSide)
	other.record(nil, err)
	if other.Verdict() == Unjudged || other.ending() == outcome.ending() {
		return nil
	}

	message := "applied client-side, as kubectl and Argo CD do by default, this ends differently: " + other.contrast(outcome) + "; choose with --apply"
	return []model.Notice{consequence(model.Problem{Message: message})}
}

// ending spells what an update leaves behind, whatever has caused it.
func (o *Outcome) ending() string {
	if len(o.Refusals) > 0 {
		return "refused"
	}

	var parts []any
	for _, change := range o.Changes {
		parts = append(parts, change.Role, change.Action)
		for _, field := range change.Fields {
			parts = append(parts, field.Path, field.After)
		}
	}
	return model.JSON(parts)
}

// contrast says in a few words what sets an outcome apart from another.
func (o *Outcome) contrast(other *Outcome) string {
	switch {
	case len(o.Refusals) > 0:
		return "it is refused (" + o.Refusals[0].Message + ")"
	case len(other.Refusals) > 0:
		return "it is accepted"
	}

	var parts []string
	for _, field := range o.clusterFields() {
		if !other.has(o.Changes[0], field) && field.After != nil {
			name := strings.TrimSuffix(strings.TrimPrefix(field.Path, "spec.topology."), ".value")
			parts = append(parts, name+" becomes "+model.Brief(*field.After))
		}
	}
	for _, rollout := range o.Rollouts {
		if !slices.ContainsFunc(other.Rollouts, func(each model.Rollout) bool { return each.Role == rollout.Role }) {
			parts = append(parts, string(rollout.Role)+" "+rollout.Verb())
		}
	}
	if len(parts) == 0 {
		return "the Cluster loses the defaults that it was stored with"
	}
	return strings.Join(parts, ", ")
}
