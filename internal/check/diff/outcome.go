package diff

import (
	"errors"
	"strings"

	"github.com/classcheck/classcheck/internal/model"
)

// A Result is what a change does to a whole input.
type Result struct {
	// IsFresh is set if new Clusters were compared.
	IsFresh      bool
	ClassChanges []ClassChange
	Clusters     []*Outcome
	// Others are the changes to the objects that go to no server. Only a fresh comparison has them.
	Others []Change
	// Classes is for the changed classes that no Cluster uses, and for what concerns all Clusters of a class.
	Classes Outcome
	// Notices are about the input, and not about what the change does.
	Notices []model.Notice
}

// An Outcome is what a change does to one Cluster. It holds no objects, so that a fleet is cheap to keep.
type Outcome struct {
	Namespace, Name string `redact:"-"`
	// Case is that of the pair.
	Case string
	// IsFresh is set if the changes are the differences between two new Clusters, as they are for a refused update too.
	IsFresh bool
	// Changes are in the order of the topology, so the Cluster's own is first. Deleted objects are last.
	Changes  []Change
	Rollouts []model.Rollout
	// Stages is the order of an upgrade, and empty for any other change.
	Stages []Stage
	// Refusals are why the change does not go through.
	Refusals []model.Problem
	// IsBaseRefused is set if the old Cluster is refused, whatever becomes of the new.
	IsBaseRefused bool
	// BaseRefusals are why a new Cluster was refused before the change, if it no longer is.
	BaseRefusals []model.Problem
	// Obstacles are why it could not be judged.
	Obstacles []model.Problem
	// Notices are those of the kind model.Consequence.
	Notices []model.Notice

	// pair is set only until a case for a patch has been kept or dropped.
	pair *Pair
	// objectNames are the names by which the values of the fields refer to this Cluster's objects.
	objectNames []objectName
}

// newOutcome returns the outcome of a pair of which nothing is known yet.
func newOutcome(pair Pair) *Outcome {
	return &Outcome{Namespace: pair.After.GetNamespace(), Name: pair.After.GetName(), Case: pair.Case}
}

// A Stage is a step of an upgrade that has to end before the next begins.
type Stage struct {
	// Roles are those whose machines move to Version in this step.
	Roles   []string `redact:"-"`
	Version string
}

// A Verdict sums up an outcome.
type Verdict int

// The verdicts, the most urgent first.
const (
	Unjudged Verdict = iota
	Refused
	RollsOut
	New
	Changed
	Unchanged
)

// FullName is NAMESPACE/NAME.
func (o *Outcome) FullName() string { return o.Namespace + "/" + o.Name }

// FullCaseName is FullName, followed by what tells the outcome from others of the same Cluster.
func (o *Outcome) FullCaseName() string { return strings.TrimSpace(o.FullName() + " " + o.Case) }

// Verdict returns the most urgent verdict that holds.
func (o *Outcome) Verdict() Verdict {
	switch {
	case len(o.Obstacles) > 0:
		return Unjudged
	case len(o.Refusals) > 0:
		return Refused
	case len(o.Rollouts) > 0:
		return RollsOut
	case len(o.BaseRefusals) > 0:
		return Changed
	case len(o.Changes) == 0:
		return Unchanged
	case o.Changes[0].Role == model.RoleCluster && o.Changes[0].Action == Created:
		return New
	default:
		return Changed
	}
}

// clusterFields returns the changed fields of the Cluster object itself.
func (o *Outcome) clusterFields() []Field {
	if len(o.Changes) == 0 || o.Changes[0].Role != model.RoleCluster {
		return nil
	}
	return o.Changes[0].Fields
}

// record adds a comparison's error to the outcome, and those of its notices that are
// consequences of the change. It returns the other notices.
func (o *Outcome) record(notices []model.Notice, err error) []model.Notice {
	if rejection, ok := errors.AsType[*model.Rejection](err); ok && !model.IsUncertain(err) {
		o.Refusals = append(o.Refusals, rejection.Problems...)
	} else if err != nil {
		o.Obstacles = append(o.Obstacles, model.ProblemsIn(err)...)
	}

	var others []model.Notice
	for _, notice := range model.SortNotices(notices) {
		if notice.Kind == model.Consequence {
			o.Notices = append(o.Notices, notice)
		} else {
			others = append(others, notice)
		}
	}
	return others
}

// consequence makes a notice about what the change does, which is shown with the outcome.
func consequence(problem model.Problem) model.Notice {
	return model.Notice{Kind: model.Consequence, Problem: problem}
}
