package diff

import (
	"slices"

	"github.com/classcheck/classcheck/internal/model"
)

// Is reports whether any Cluster, or a class without one, has a verdict.
func (r Result) Is(verdict Verdict) bool {
	if verdict == Changed && len(r.Others) > 0 {
		return true
	}
	return r.Classes.Verdict() == verdict || slices.ContainsFunc(r.Clusters, func(outcome *Outcome) bool { return outcome.Verdict() == verdict })
}

// BreakingEdits counts the edits of classes that break Clusters which are valid today.
func (r Result) BreakingEdits() int {
	count := 0
	for _, change := range r.ClassChanges {
		for _, edit := range change.Edits {
			if edit.Breaks != "" {
				count++
			}
		}
	}
	return count
}

// IsEmpty reports whether a result has nothing to say.
func (r Result) IsEmpty() bool {
	saysSomething := func(outcome *Outcome) bool { return outcome.Verdict() != Unchanged || len(outcome.Notices) > 0 }
	return len(r.ClassChanges)+len(r.Others) == 0 && !saysSomething(&r.Classes) && !slices.ContainsFunc(r.Clusters, saysSomething)
}

// Signature is the same for two results that differ only in their positions and numbers of machines.
func (r Result) Signature() string {
	parts := []any{r.Classes.signature(), (&Outcome{Changes: r.Others}).signature()}
	for _, change := range r.ClassChanges {
		for _, edit := range change.Edits {
			edit.Position = model.Position{}
			parts = append(parts, edit)
		}
	}
	for _, outcome := range r.Clusters {
		parts = append(parts, outcome.signature())
	}
	return model.JSON(parts)
}

// Renamed gives the base's files other names, in place, and returns the result. rename takes any text.
func (r Result) Renamed(rename func(string) string) Result {
	renameProblem := func(problem *model.Problem) {
		problem.File = rename(problem.File)
		problem.Message = rename(problem.Message)
		problem.Hint = rename(problem.Hint)
	}

	for _, change := range r.ClassChanges {
		for i := range change.Edits {
			change.Edits[i].File = rename(change.Edits[i].File)
		}
	}
	for _, outcome := range append(slices.Clip(r.Clusters), &r.Classes, &Outcome{Changes: r.Others}) {
		for _, problems := range [][]model.Problem{outcome.Refusals, outcome.BaseRefusals, outcome.Obstacles} {
			for i := range problems {
				renameProblem(&problems[i])
			}
		}
		for i := range outcome.Notices {
			renameProblem(&outcome.Notices[i].Problem)
		}
		for _, change := range outcome.Changes {
			for i := range change.Fields {
				change.Fields[i].Cause.File = rename(change.Fields[i].Cause.File)
			}
		}
	}
	return r
}
