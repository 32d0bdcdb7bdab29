package linter

import (
	"context"
	"crypto/sha256"
	"slices"

	"github.com/classcheck/classcheck/internal/check/lint/explore"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
)

// A History has the results of the last run, so that a class is linted again only if it has changed.
type History struct {
	// Reused is the number of classes that the last run did not lint again.
	Reused int

	results map[[sha256.Size]byte]*Result
}

// Run is the function Run for some Clusters of an input. search has to be the same in every call.
func (h *History) Run(ctx context.Context, running *engine.Engine, in *input.Input, clusters []*input.Cluster, search *explore.Options) (*Result, error) {
	earlier := h.results
	h.results = map[[sha256.Size]byte]*Result{}
	h.Reused = 0

	all := &Result{}
	classes, clustersOf := input.GroupByClass(clusters, nil)
	for _, class := range classes {
		digest := in.DigestOf(clustersOf[class])
		result, isKnown := earlier[digest]
		var err error
		if isKnown {
			h.Reused++
		} else {
			result, err = Run(ctx, running, clustersOf[class], search)
		}

		all.Runs = slices.Concat(all.Runs, result.Runs)
		all.Findings = slices.Concat(all.Findings, result.Findings)
		all.Unjudged = slices.Concat(all.Unjudged, result.Unjudged)
		all.Notices = slices.Concat(all.Notices, result.Notices)
		if err != nil {
			return all, err
		}
		if len(result.Unjudged) == 0 {
			h.results[digest] = result
		}
	}
	return all, nil
}
