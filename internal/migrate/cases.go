package migrate

import (
	"context"
	"errors"
	"slices"

	"github.com/classcheck/classcheck/internal/check/diff"
	"github.com/classcheck/classcheck/internal/check/lint/explore"
	"github.com/classcheck/classcheck/internal/check/patchcase"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/safefile"
)

// startingClusters returns the input's Clusters, and a made-up one for each class that has none. All have to be accepted.
func (m *migration) startingClusters(ctx context.Context, old *input.Input) ([]*input.Cluster, error) {
	if err := m.Engine.Run(ctx, old.Clusters).Err(); err != nil {
		return nil, withHint(err, " (this is so today, and has to be mended before a migration)")
	}

	var madeUp []*input.Cluster
	for _, class := range old.Classes {
		if !slices.ContainsFunc(old.Clusters, func(cluster *input.Cluster) bool { return cluster.Class == class }) {
			madeUp = append(madeUp, explore.Example(class))
		}
	}
	err := m.Engine.Run(ctx, madeUp).Err()
	return slices.Concat(old.Clusters, madeUp), withHint(err, " (this is so today, with a made-up Cluster; if its values are the cause, give one of your own with -f)")
}

// cases returns the pairs of the proof. The main ones are the Clusters, the suites' cases, and a case for
// each side of each patch's condition. The further ones are those of a search through the variables.
func (m *migration) cases(ctx context.Context, old, migrated *input.Input, starts []*input.Cluster) (main, further []diff.Pair, err error) {
	isSearched := map[*input.Class]bool{}
	for _, cluster := range starts {
		start := diff.Pair{Before: cluster, After: migrated.Cluster(cluster.FullName())}
		if cluster.MadeUp.Whole {
			after := *cluster
			after.Class = migrated.Class(cluster.Class.GetNamespace(), cluster.Class.GetName())
			start.After = &after
		}
		if start.After == nil || start.After.Class == nil {
			m.problems = append(m.problems, cluster.Problem("", nil, "the migrated input has lost it, or its class; convert it by hand"))
			continue
		}

		main = append(main, start)
		if cluster.Class.IsFlavor() {
			continue
		}
		main = append(main, m.suiteCases(old, start)...)
		if isSearched[cluster.Class] {
			continue
		}
		isSearched[cluster.Class] = true

		switched, err := m.patchCases(ctx, start)
		if err != nil {
			return nil, nil, err
		}
		main = append(main, switched...)

		explored, err := explore.Cases(ctx, m.Engine, cluster, m.Explore)
		if err != nil {
			return nil, nil, err
		}
		for _, c := range explored {
			further = append(further, diff.Pair{Before: c.ApplyTo(start.Before), After: c.ApplyTo(start.After), Case: "with " + c.String()})
		}
	}
	return withoutRepeats(main), withoutRepeats(further), nil
}

// withoutRepeats drops each pair whose old Cluster an earlier one has.
func withoutRepeats(pairs []diff.Pair) []diff.Pair {
	isListed := map[string]bool{}
	return slices.DeleteFunc(pairs, func(pair diff.Pair) bool {
		key := model.JSON(pair.Before.Object.Object)
		defer func() { isListed[key] = true }()
		return isListed[key]
	})
}

// edited returns a pair with the same edits on both sides. It returns none if they cannot be made.
func edited(start diff.Pair, name string, edits []input.Edit) []diff.Pair {
	before, beforeErr := start.Before.Edited(edits...)
	after, afterErr := start.After.Edited(edits...)
	if beforeErr != nil || afterErr != nil {
		return nil
	}
	return []diff.Pair{{Before: before, After: after, Case: name}}
}

// suiteCases returns a pair for each case of the suites that is about a Cluster and reads one of the input's paths.
func (m *migration) suiteCases(old *input.Input, start diff.Pair) []diff.Pair {
	isInput := func(path string) bool {
		isSame := func(other string) bool { return safefile.Same(path, other) }
		return slices.ContainsFunc(m.Sources.Files, isSame) || isSame(start.Before.Class.File.Name)
	}

	var pairs []diff.Pair
	for _, c := range m.Suites {
		sources, name, edits, isAccepted := c.Start()
		selected, _ := old.Select(name) // A Cluster that the input lacks is none of ours.
		isAboutStart := slices.Contains(selected, start.Before) || start.Before.MadeUp.Whole
		if isAccepted && isAboutStart && slices.ContainsFunc(sources.Files, isInput) {
			pairs = append(pairs, edited(start, "in the test "+model.JSON(c.Name), edits)...)
		}
	}
	return pairs
}

// patchCases returns a pair in which each patch runs, and one in which it does not.
func (m *migration) patchCases(ctx context.Context, start diff.Pair) ([]diff.Pair, error) {
	finder := patchcase.NewFinder(ctx, m.Engine, start.Before, patchcase.Options{Varies: true})
	patches := finder.Patches()

	// Each patch has two places: one for on, and one for off.
	pairs := make([][]diff.Pair, 2*len(patches))
	errs := make([]error, len(pairs))
	m.Engine.Each(len(pairs), func(i int) {
		var found *patchcase.Case
		found, errs[i] = finder.Find(ctx, patches[i/2], i%2 == 0)
		if found != nil {
			pairs[i] = edited(start, "with "+model.Brief(found.Variables), found.Edits(start.Before.Class.File.Name))
		}
	})
	return slices.Concat(pairs...), errors.Join(errs...)
}
