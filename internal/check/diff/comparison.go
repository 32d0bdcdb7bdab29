// Package diff tells what a change of the input does to running Clusters.
//
// Load works out what a management cluster holds before and after the change. A Comparison
// then creates each old Cluster on a server, applies the new one over it, and describes
// what Cluster API did as an Outcome. A fresh comparison creates both, and describes how they differ.
package diff

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/classcheck/classcheck/internal/check/explain"
	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// inBaseTooHint follows a problem that the change did not bring.
const inBaseTooHint = " (this is so in the base too)"

// A Pair is a Cluster before and after the change. Before is nil if the change creates it.
type Pair struct {
	Before, After *input.Cluster
	// Case tells the pair from others with the same Cluster. It is empty for the Cluster as it is.
	Case string
	// isSwitched is set if the Clusters have values that switch a patch on or off.
	isSwitched bool
}

// WithOldManifest returns the pair for a change that edits only the class. It returns the pair itself if the class has another name.
func (p Pair) WithOldManifest() Pair {
	// A made-up Cluster has been fitted to the new class.
	if p.Before.MadeUp.Whole && !p.isSwitched {
		p.Before = madeUpCluster(p.Before.Class)
	}
	if p.Before.ClassKey() == p.After.ClassKey() {
		p.After = p.After.WithSource(p.Before.Object)
	}
	return p
}

// A Comparison says which Clusters and classes to compare. Call its Run once.
type Comparison struct {
	Sides
	Engine *engine.Engine
	Pairs  []Pair
	// Classes are classes of After that are to be judged even if no Cluster uses them.
	Classes []*input.Class
	// IsFresh compares two new Clusters, in place of updating a running one.
	IsFresh bool
	Apply   Apply
	// Unset names the variables that an update removes, even if a Cluster was stored with their defaults.
	Unset []string
	// KeepsCRDs is set if the engine's servers cannot replace a CRD that has objects.
	KeepsCRDs bool
	// Done is called after each pair.
	Done func()

	// OnlyPairs keeps a fresh comparison from adding cases of its own.
	OnlyPairs bool
	// Observe, if set, is called with the old topology of each fresh pair that has one.
	Observe func(before *model.Topology)
	// Switched is filled in by a fresh comparison, which also tries Clusters with a patch turned on or off.
	// It has those of them that showed a further difference.
	Switched []Pair

	// abandoned is set once the work on a Cluster was given up, as when a template does not end.
	// That work keeps a core busy, and the next Cluster would meet the same template.
	abandoned atomic.Bool
}

// Run compares all pairs, and then the classes that none of them uses.
// Each Cluster has a server to itself, so the time grows with their number and no faster.
func (c *Comparison) Run(ctx context.Context) Result {
	result := Result{Clusters: make([]*Outcome, len(c.Pairs)), ClassChanges: c.classChanges(), IsFresh: c.IsFresh}

	inputNotices := make([][]model.Notice, len(c.Pairs))
	c.Engine.Each(len(c.Pairs), func(i int) {
		pair := c.Pairs[i]
		outcome := newOutcome(pair)
		_, notices, err := c.compare(ctx, pair, outcome)

		result.Clusters[i] = outcome
		inputNotices[i] = outcome.record(notices, err)
		outcome.Notices = append(outcome.Notices, c.otherWayNotices(ctx, pair, outcome)...)
		c.Done()
	})
	result.dropTemplateDiffs()

	if c.IsFresh && !c.OnlyPairs {
		cases, notices := c.patchCases(ctx, result.Clusters)
		result.Clusters = slices.Concat(result.Clusters, cases, c.goneClusters())
		result.Others = c.OtherChanges()
		result.Classes.Notices = model.SortNotices(append(notices, c.reportNotices...))
		result.Notices = slices.Concat(c.After.Notices, slices.Concat(inputNotices...))
		return result
	}

	for _, class := range c.Classes {
		isUsed := slices.ContainsFunc(c.Pairs, func(pair Pair) bool { return pair.After.Class == class })
		if isUsed {
			continue
		}
		notices, err := c.compareClass(ctx, class)
		inputNotices = append(inputNotices, result.Classes.record(notices, err))
	}

	classNotices := slices.Concat(result.Classes.Notices, c.blockedClassNotices(result.Clusters), c.reportNotices)
	result.Classes.Notices = model.SortNotices(classNotices)
	result.Notices = slices.Concat(c.After.Notices, slices.Concat(inputNotices...))
	return result
}

// Show returns the topology of an outcome's Cluster after the change, or false if there is none.
// It compares the Cluster again, since outcomes hold no objects.
func (c *Comparison) Show(ctx context.Context, outcome *Outcome) (explain.Subject, bool) {
	index := slices.IndexFunc(c.Pairs, func(pair Pair) bool { return pair.After.FullName() == outcome.FullName() && pair.Case == outcome.Case })
	if index < 0 {
		return explain.Subject{}, false
	}
	pair := c.Pairs[index]

	topology, _, err := c.compare(ctx, pair, &Outcome{})
	if err != nil {
		return explain.Subject{}, false
	}

	subject := explain.NewSubject(resume(pair.After), topology)
	subject.ID = outcome.FullCaseName()
	subject.Title = "Cluster " + outcome.FullCaseName() + ", after the change"
	for _, change := range outcome.Changes {
		subject.Marks[change.Role] = cmp.Or(subject.Marks[change.Role], string(change.Action))
	}
	return subject, true
}

// compare runs one pair, fills in the outcome's changes, and returns the topology after the change.
func (c *Comparison) compare(ctx context.Context, pair Pair, outcome *Outcome) (*model.Topology, []model.Notice, error) {
	if c.abandoned.Load() {
		return nil, nil, errors.New("not compared, because the work on another Cluster did not end")
	}
	if pair.Before == nil {
		return c.create(ctx, resume(pair.After), outcome)
	}
	if c.IsFresh {
		return c.compareFresh(ctx, pair, outcome)
	}
	return c.update(ctx, pair, outcome, c.Apply)
}

// create is compare for a Cluster that is not in the base.
func (c *Comparison) create(ctx context.Context, cluster *input.Cluster, outcome *Outcome) (*model.Topology, []model.Notice, error) {
	run, lease := c.Engine.Open(ctx, cluster.Class, []*input.Cluster{cluster})
	defer c.release(lease)

	created := engine.Runs{run}
	err := created.Err()
	if err == nil {
		outcome.describe(&model.Topology{}, created.Topology())
	}
	return created.Topology(), created.Notices(), excuseMadeUp(created, err)
}

// update is compare for a Cluster that is on both sides. It creates the old one and applies the new one over it.
func (c *Comparison) update(ctx context.Context, pair Pair, outcome *Outcome, apply Apply) (*model.Topology, []model.Notice, error) {
	before := resume(pair.Before)
	after := resume(pair.After)
	before.Class = c.startingClass(before.Class, after.Class)

	run, lease := c.Engine.Open(ctx, before.Class, []*input.Cluster{before})
	defer c.release(lease)

	created := engine.Runs{run}
	if err := created.Err(); err != nil {
		_, outcome.IsBaseRefused = errors.AsType[*model.Rejection](err)
		return nil, created.Notices(), c.errorForFailedBase(ctx, after, lease, err)
	}

	change := input.Change{Manifest: after, IsClientSide: apply == ClientSide && c.isApplied(pair), Unset: c.Unset}
	step := lease.Update(ctx, before, created.Topology(), change)
	notices := slices.Concat(step.Notices, before.Notices, after.Notices, droppedFromBase(created.Notices()))
	if step.Err != nil {
		c.release(lease) // The next run needs a server, and there may be no other.
		return step.Topology, notices, c.showRefused(ctx, created.Topology(), after, outcome, step.Err)
	}

	if mayKeepUnknownFields(after.Class, created.Notices()) {
		lease.Close() // The next run needs a server, and there may be no other.
		if err := c.checkUnknownFields(ctx, after.Class, after); err != nil {
			return nil, nil, err
		}
	}
	if upgradesCRDs(before.Class, after.Class) {
		lease.Close() // The next run needs a server, and there may be no other.
		if err := c.checkWithNewCRDs(ctx, after); err != nil {
			return nil, notices, err
		}
	}

	outcome.describe(created.Topology(), step.Topology)
	outcome.addPauseChanges(pair)
	outcome.addReleasedUpgrades(created.Topology(), step.Topology, after.Class.FeatureGates)
	notices = append(notices, droppedByNewCRDs(before.Class, after.Class, created.Topology())...)
	notices = append(notices, keptCRDDefaults(before.Class, after.Class, step.Topology)...)
	notices = append(notices, keptDefaultNotices(run.Install.Class, step)...)
	notices = append(notices, outcome.onlyInDumpNotices(Pair{Before: before, After: after})...)
	notices = append(notices, unreachedBounds(created.Topology(), step.Topology, after)...)
	notices = append(notices, outcome.unrolledPools(created.Topology(), step.Topology)...)
	notices = append(notices, lint.UncheckedUpgrade(created.Topology(), step)...)

	// An upgrade whose machines do not boot does not go through either.
	bootProblems, err := lint.Upgrade(created.Topology(), step)
	outcome.Refusals = append(outcome.Refusals, bootProblems...)
	return step.Topology, notices, err
}

// release closes a lease, which may be nil, and remembers if its work was given up.
func (c *Comparison) release(lease *engine.Lease) {
	if lease == nil {
		return
	}
	if lease.Abandoned() {
		c.abandoned.Store(true)
	}
	lease.Close()
}

// errorForFailedBase returns the error for a pair whose old Cluster could not be created. It tries the new
// Cluster on its own, and prefers what is wrong with that, since that is what the user can fix.
func (c *Comparison) errorForFailedBase(ctx context.Context, after *input.Cluster, lease *engine.Lease, baseErr error) error {
	if lease != nil {
		if lease.Abandoned() {
			return asLackInBase(baseErr)
		}
		lease.Close() // The next run needs a server, and there may be no other.
	}

	err := c.Engine.Run(ctx, []*input.Cluster{after}).Err()
	if err == nil {
		return asLackInBase(baseErr)
	}
	if rejection, ok := errors.AsType[*model.Rejection](err); ok {
		markProblemsInBase(rejection.Problems, model.ProblemsIn(baseErr))
	}
	return err
}

// markProblemsInBase adds a hint, in place, to each problem that the base has too.
func markProblemsInBase(problems, baseProblems []model.Problem) {
	for i, problem := range problems {
		isSame := func(old model.Problem) bool {
			// A hint may have a line, or the name of a file.
			old.Hint = problem.Hint
			return old.Text() == problem.Text()
		}
		if slices.ContainsFunc(baseProblems, isSame) {
			problems[i] = problem.WithHint(inBaseTooHint)
		}
	}
}

// asLackInBase turns a refusal of the base into a *model.Incomplete, and returns any other error as it is.
// Nothing can be running on such a base, and the change is not to blame.
func asLackInBase(err error) error {
	rejection, ok := errors.AsType[*model.Rejection](err)
	if !ok {
		return err
	}

	var problems []model.Problem
	for _, problem := range rejection.Problems {
		problems = append(problems, problem.WithHint(" (this is in the base, so there is nothing to compare with)"))
	}
	return model.Lack(problems...)
}

// compareClass judges a class that no Cluster uses, by installing it over its old version, if it has one.
// An unchanged class is skipped.
func (c *Comparison) compareClass(ctx context.Context, class *input.Class) ([]model.Notice, error) {
	old := c.Before.Class(class.GetNamespace(), class.GetName())
	if old != nil && isUnchanged(old, class) {
		return nil, nil
	}

	message := "no Cluster uses it in namespace " + class.GetNamespace() + ", so only the class itself is checked"
	notices := []model.Notice{consequence(class.Problem("", nil, message))}

	old = c.startingClass(old, class)
	run, lease := c.Engine.Open(ctx, cmp.Or(old, class), nil)
	if lease != nil {
		defer lease.Close()
	}
	if old == nil {
		return append(notices, run.Install.Notices...), run.Install.Err
	}
	if run.Install.Err != nil {
		return notices, asLackInBase(run.Install.Err)
	}

	step := lease.Install(ctx, class)
	if step.Err == nil && mayKeepUnknownFields(class, run.Install.Notices) {
		lease.Close() // The next run needs a server, and there may be no other.
		if err := c.checkUnknownFields(ctx, class); err != nil {
			return notices, err
		}
	}
	return slices.Concat(notices, step.Notices, droppedFromBase(run.Install.Notices), droppedFromTemplates(old, class)), step.Err
}

// isUnchanged reports whether a class has the content, the CRDs and no more problems than it had.
func isUnchanged(old, class *input.Class) bool {
	return old.Equal(class) && !upgradesCRDs(old, class) && len(class.Problems) <= len(old.Problems)
}

// blockedClassNotices warns of each class whose update is refused because of some of its Clusters, but not all.
// The others were compared on servers of their own; on a real one, the refusal keeps the change from them too.
func (c *Comparison) blockedClassNotices(outcomes []*Outcome) []model.Notice {
	firstBlocker := map[*input.Class]string{}
	hasOtherClusters := map[*input.Class]bool{}
	for i, outcome := range outcomes {
		class := c.Pairs[i].After.Class
		if class == nil {
			continue
		}

		refusesClass := slices.ContainsFunc(outcome.Refusals, func(problem model.Problem) bool { return problem.Object == class.Title() })
		if refusesClass {
			firstBlocker[class] = cmp.Or(firstBlocker[class], outcome.FullName())
		} else {
			hasOtherClusters[class] = true
		}
	}

	var notices []model.Notice
	for class, blocker := range firstBlocker {
		if hasOtherClusters[class] {
			message := "while it is refused because of " + blocker + ", it changes for no Cluster; the others are shown as if it went through"
			notices = append(notices, consequence(class.Problem("", nil, message)))
		}
	}
	return notices
}
