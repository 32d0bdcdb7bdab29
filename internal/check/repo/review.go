package repo

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/classcheck/classcheck/internal/check/diff"
	"github.com/classcheck/classcheck/internal/check/repo/guess"
	"github.com/classcheck/classcheck/internal/check/repo/layout"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/engine/extension"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// A Review says what a change does to one target, or to several in the same way.
type Review struct {
	Targets []string `redact:"-"`
	// Remark is all there is to say of a target that is new or gone, or that cannot be read on one side.
	Remark string
	// Unread is set if the target cannot be read today. Its problems are among the findings.
	Unread *diff.Outcome
	// Fresh compares new Clusters, and Update applies the change to running ones. Update has no Clusters for a plain flavor.
	Fresh, Update diff.Result

	pairs []diff.Pair
	// others are the changes to objects that go to no server, and newValues are the ${VAR}s that need a value and did not.
	others    []diff.Change
	newValues []string
	// isTemplate is set if the Clusters only stand for those that users have made from them, and that the change does not edit.
	isTemplate bool
}

// A reviewer compares the targets of a repository with those of a commit.
type reviewer struct {
	result *Result
	base   *checker
	// inWorkTree turns a path of the commit into today's, and rename into what the user calls it.
	inWorkTree, rename func(string) string
	// skipsUpdates compares only new Clusters.
	skipsUpdates bool
}

// review fills in the result's Reviews.
func (r *reviewer) review(ctx context.Context) error {
	var reviews []*Review
	isMatched := map[*layout.Target]bool{}
	for _, target := range r.result.Targets {
		if target.source == nil {
			continue
		}
		old := r.predecessorOf(target.source)
		isMatched[old] = true
		if review := r.prepare(target, old); review != nil {
			reviews = append(reviews, review)
		}
	}
	for _, old := range r.base.layout.Targets {
		for _, file := range old.Texts() {
			r.result.Texts = append(r.result.Texts, &manifest.File{Name: r.rename(file.Name), Text: file.Text})
		}
		if !isMatched[old] {
			reviews = append(reviews, &Review{Targets: []string{r.inWorkTree(old.Name)}, Remark: "is gone"})
		}
	}

	if slices.ContainsFunc(reviews, func(review *Review) bool { return len(review.pairs) > 0 }) {
		err := r.result.options.WithEngine(ctx, func(ctx context.Context, running *engine.Engine) error {
			step, finish := r.result.options.startProgress(len(reviews))
			defer finish()
			running.Each(len(reviews), func(i int) {
				r.compare(ctx, running, reviews[i])
				step()
			})
			return nil
		})
		if err != nil {
			return err
		}
	}
	for _, review := range reviews {
		r.finish(review)
	}
	r.result.Reviews = joinReviews(reviews)
	return nil
}

// predecessorOf returns the commit's target of the same name, or else the only one with its file's name that is no longer there.
func (r *reviewer) predecessorOf(target *layout.Target) *layout.Target {
	var moved []*layout.Target
	for _, old := range r.base.layout.Targets {
		name := r.inWorkTree(old.Name)
		if name == target.Name || (r.inWorkTree(old.Unit.Path) == target.Unit.Path && !r.isStillThere(name)) {
			return old
		}
		if filepath.Base(name) == filepath.Base(target.Name) && !r.isStillThere(name) {
			moved = append(moved, old)
		}
	}
	if len(moved) == 1 {
		return moved[0]
	}
	return nil
}

// isStillThere reports whether there is a target of some name today.
func (r *reviewer) isStillThere(name string) bool {
	return slices.ContainsFunc(r.result.Targets, func(target *Target) bool { return target.Name == name })
}

// prepare reads both versions of a target. It returns nil if they are the same, or if neither can be read.
func (r *reviewer) prepare(target *Target, old *layout.Target) *Review {
	review := &Review{Targets: []string{target.Name}}
	switch {
	case old == nil:
		review.Remark = "is new"
		return review
	case target.source.Err != nil && old.Err != nil:
		return nil
	case target.source.Err != nil:
		review.Remark = "can no longer be read: " + model.ProblemsIn(target.source.Err)[0].String()
		review.Unread = &diff.Outcome{Obstacles: model.ProblemsIn(target.source.Err)}
		if isFault(target.source.Err) {
			review.Unread = &diff.Outcome{Refusals: model.ProblemsIn(target.source.Err)}
		}
		return review
	case old.Err != nil:
		review.Remark = "could not be read before: " + r.rename(model.ProblemsIn(old.Err)[0].FullMessage())
		return review
	}

	for i, each := range target.source.Cases {
		if err := r.addCase(review, job{Case: each, target: target}, target.outcomes[i], old); err != nil {
			review.Remark = "could not be read before: " + r.rename(model.ProblemsIn(err)[0].FullMessage())
			return review
		}
	}
	if len(review.pairs)+len(review.others)+len(review.newValues) == 0 {
		return nil
	}
	return review
}

// addCase adds to a review what differs in one case. The error is about the commit's version of that.
func (r *reviewer) addCase(review *Review, today job, judged *outcome, old *layout.Target) error {
	// The case with the same Clusters is the one with the same last file.
	lastPath := func(c layout.Case) string { return c.Parts[len(c.Parts)-1].Unit.Path }
	index := slices.IndexFunc(old.Cases, func(c layout.Case) bool { return r.inWorkTree(lastPath(c)) == lastPath(today.Case) })
	earlier := job{Case: old.Cases[max(index, 0)], target: &Target{Type: old.Type, source: old}}

	// Each side takes the other's guesses where they fit, so that no guess shows as a difference.
	oldValues := r.base.firstValues(earlier, guess.ExampleOf(judged.guesses))
	before, err := r.base.load(earlier, oldValues)
	r.result.Secrets = r.result.Secrets.And(before.Secrets)
	if err != nil {
		return err
	}
	values := judged.values.Preferring(oldValues.Guesses())
	after, err := r.result.checker.load(today, values)
	r.result.Secrets = r.result.Secrets.And(after.Secrets)
	if err != nil {
		return nil //nolint:nilerr // That is among the findings.
	}

	sides := diff.Sides{Before: before, After: after}
	review.others = append(review.others, sides.OtherChanges()...)
	review.newValues = append(review.newValues, slices.DeleteFunc(values.Required(), func(name string) bool {
		_, wasPinned := earlier.Pins[name]
		return wasPinned || slices.Contains(oldValues.Required(), name)
	})...)
	if sides.AreEqual() {
		return nil
	}

	for _, pair := range pairsOf(sides) {
		if len(today.target.source.Cases) > 1 && pair.Case == "" {
			pair.Case = "of " + pair.After.File.Name
		}
		review.pairs = append(review.pairs, pair)
		review.isTemplate = review.isTemplate || len(judged.guesses) > 0 || pair.After.MadeUp.Whole
	}
	return nil
}

// pairsOf pairs the Clusters of two sides by their names. If a class has no Cluster, it gets a made-up one.
func pairsOf(sides diff.Sides) []diff.Pair {
	var pairs []diff.Pair
	for _, cluster := range sides.After.Clusters {
		pairs = append(pairs, sides.FreshPair(cluster))
	}
	if len(sides.Before.Clusters) > 0 || len(sides.After.Classes) == 0 {
		return append(pairs, sides.MadeUpPairs(sides.After.Classes)...)
	}

	// The class had no Cluster, so only a made-up one can show what has changed in it.
	sides.After = &input.Input{Classes: sides.After.Classes}
	return sides.MadeUpPairs(sides.After.Classes)
}

// compare runs both comparisons of a review.
func (r *reviewer) compare(ctx context.Context, running *engine.Engine, review *Review) {
	for _, pair := range review.pairs {
		if isUpdatable(pair) {
			extension.DiscoverVariables(ctx, running.Extensions, []*input.Class{pair.Before.Class, pair.After.Class})
			pair.After.Class.UpgradesCRDs = true
		}
	}
	run := func(comparison *diff.Comparison) diff.Result {
		comparison.Sides = diff.Sides{Before: &input.Input{}, After: &input.Input{}}
		comparison.Engine = running
		comparison.KeepsCRDs = r.result.options.KeepsCRDs
		comparison.Done = func() {}
		return comparison.Run(ctx)
	}

	fresh := &diff.Comparison{Pairs: review.pairs, IsFresh: true}
	review.Fresh = run(fresh)

	// Nothing runs on a base that is refused, and nothing need be said of what is refused anyway.
	worksOnBothSides := func(outcome *diff.Outcome) bool {
		return len(outcome.BaseRefusals) == 0 && outcome.Verdict() > diff.Refused
	}
	if r.skipsUpdates || !slices.ContainsFunc(review.Fresh.Clusters, worksOnBothSides) {
		return
	}

	// A Cluster that has a changed patch switched on runs somewhere too, unless the repository has all that there are.
	update := &diff.Comparison{Pairs: slices.DeleteFunc(slices.Clone(review.pairs), func(pair diff.Pair) bool { return !isUpdatable(pair) })}
	if review.isTemplate {
		update.Apply = diff.ServerSide
		update.Pairs = append(update.Pairs, fresh.Switched...)
		for i, pair := range update.Pairs {
			update.Pairs[i] = pair.WithOldManifest()
		}
	}
	review.Update = run(update)
	review.Update.ClassChanges = nil
}

// isUpdatable reports whether a pair is of a Cluster with a class, which both sides have.
func isUpdatable(pair diff.Pair) bool {
	return pair.Before != nil && pair.Before.Class != nil && pair.After.Class != nil && !pair.After.Class.IsFlavor()
}

// finish adds to a review what was found without a server, and gives the commit's files the names that the user knows.
func (r *reviewer) finish(review *Review) {
	review.pairs = nil
	review.Fresh.Others = review.others
	for _, name := range slices.Compact(slices.Sorted(slices.Values(review.newValues))) {
		problem := model.Problem{Message: "users now have to give a value for ${" + name + "}"}
		review.Fresh.Classes.Notices = append(review.Fresh.Classes.Notices, model.Notice{Kind: model.Consequence, Problem: problem})
	}
	review.Fresh = review.Fresh.Renamed(r.rename)
	review.Update = review.Update.Renamed(r.rename)
}

// joinReviews drops the reviews that have found no difference, and joins those that say the same.
func joinReviews(reviews []*Review) []*Review {
	var joined []*Review
	indexOf := map[string]int{}
	for _, review := range reviews {
		if review.Remark == "" && review.Fresh.IsEmpty() && review.Update.IsEmpty() {
			continue
		}

		signature := review.Remark + review.Fresh.Signature() + review.Update.Signature()
		if index, isRepeat := indexOf[signature]; isRepeat {
			joined[index].Targets = append(joined[index].Targets, review.Targets...)
			continue
		}
		indexOf[signature] = len(joined)
		joined = append(joined, review)
	}
	return joined
}
