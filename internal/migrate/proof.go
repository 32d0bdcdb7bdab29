package migrate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/classcheck/classcheck/internal/check/diff"
	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/engine/extension"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/migrate/convert"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/safefile"
)

// A Proof says what the old and the new input have been compared on.
type Proof struct {
	// Cases is the number of Clusters that the old input accepts, and that both have made. Updates of them were also updated from one to the other.
	Cases, Updates int
	// Unreached are the old operations that ran in none of those.
	Unreached []model.Problem
}

// prove compares the input with its migrated copy, and records each difference as a problem. An error is about the old input.
func (m *migration) prove(ctx context.Context, scratch string) (Proof, error) {
	old, err := input.Load(m.Sources)
	if err != nil {
		return Proof{}, err
	}
	extension.DiscoverVariables(ctx, m.Engine.Extensions, old.Classes)
	starts, err := m.startingClusters(ctx, old)
	if err != nil || len(m.problems) > 0 {
		return Proof{}, err
	}

	migrated, err := m.loadMigrated(scratch)
	if err != nil {
		m.addProblems(model.ProblemsIn(err), " (after the migration)")
		return Proof{}, nil
	}
	extension.DiscoverVariables(ctx, m.Engine.Extensions, migrated.Classes)
	keepCRDs(old.Classes, migrated.Classes)

	main, further, err := m.cases(ctx, old, migrated, starts)
	if err != nil {
		return Proof{}, err
	}

	var mu sync.Mutex
	reached := map[model.Position]bool{}
	fresh := &diff.Comparison{Pairs: slices.Concat(main, further), IsFresh: true}
	fresh.Observe = func(before *model.Topology) {
		mu.Lock()
		defer mu.Unlock()
		for _, object := range before.Trace().Objects {
			for _, operation := range object.Operations() {
				reached[operation.Position] = true
			}
		}
	}

	step, finish := func() {}, func() {}
	if m.Progress != nil {
		step, finish = m.Progress(len(fresh.Pairs) + len(main))
	}
	defer finish()

	proof := Proof{Cases: m.compare(ctx, fresh, step)}
	if len(m.problems) == 0 {
		withClass := slices.DeleteFunc(main, func(pair diff.Pair) bool { return pair.After.Class.IsFlavor() })
		proof.Updates = m.compare(ctx, &diff.Comparison{Pairs: withClass, Apply: diff.ServerSide}, step)
	}
	proof.Unreached = m.unreached(old.Classes, reached)
	return proof, context.Cause(ctx)
}

// loadMigrated writes a copy of the input with the new texts below a folder, and reads that.
func (m *migration) loadMigrated(scratch string) (*input.Input, error) {
	names := []string{}
	for _, f := range m.files {
		path := filepath.Join(scratch, manifest.CanonicalPath(f.Path))
		if err := safefile.Write(path, []byte(f.New), 0o600); err != nil {
			return nil, err
		}
		names = append(names, path, f.Path+" (migrated)")
	}

	// The CRDs among the files are read where they are.
	sources := m.Sources
	sources.Files = nil
	sources.Rename = strings.NewReplacer(append(names, scratch, "")...).Replace
	for _, path := range m.Sources.Files {
		copied := filepath.Join(scratch, manifest.CanonicalPath(path))
		if _, err := os.Stat(copied); err == nil {
			sources.Files = append(sources.Files, copied)
		}
	}
	_, oldObjects, err := input.Read(m.Sources)
	if err != nil {
		return nil, err
	}

	migrated, objects, err := input.Read(sources)
	if err != nil {
		return nil, err
	}
	for _, object := range objects.All() {
		if convert.IsOld(object.GetAPIVersion(), object.GetKind()) {
			m.problems = append(m.problems, object.Problem("", nil, "it is still in v1beta1, as when it stands in a List; convert it by hand"))
		}
	}
	objects.AddWebhooksOf(oldObjects)
	migrated.Resolve(objects, input.NewCatalog(oldObjects.CRDs(), sources.AllowMissingCRDs))
	return migrated, nil
}

// keepCRDs gives each migrated class the CRDs of the old one. A migration changes no provider,
// but the contract of a control plane whose CRD is missing is guessed from the version of the class.
func keepCRDs(old, migrated []*input.Class) {
	for _, class := range migrated {
		for _, before := range old {
			if before.GetNamespace() == class.GetNamespace() && before.GetName() == class.GetName() {
				class.CRDs = class.CRDs.With(before.CRDs)
			}
		}
	}
}

// addProblems records problems with a hint, but each place and message only once.
func (m *migration) addProblems(problems []model.Problem, hint string) {
	for _, problem := range problems {
		isRepeat := func(other model.Problem) bool {
			return other.Position == problem.Position && other.Field == problem.Field
		}
		if !slices.ContainsFunc(m.problems, isRepeat) {
			m.problems = append(m.problems, problem.WithHint(hint))
		}
	}
}

// compare runs a comparison, records what it finds, and returns the number of pairs that the old input accepts.
func (m *migration) compare(ctx context.Context, comparison *diff.Comparison, step func()) int {
	comparison.Sides = diff.Sides{Before: &input.Input{}, After: &input.Input{}}
	comparison.Engine = m.Engine
	comparison.OnlyPairs = true
	comparison.Done = step

	count := 0
	for i, outcome := range comparison.Run(ctx).Clusters {
		if outcome.IsBaseRefused {
			continue
		}
		count++

		where := strings.TrimSpace(outcome.FullName() + " " + outcome.Case)
		m.addProblems(slices.Concat(outcome.Refusals, outcome.Obstacles), " (after the migration, for the Cluster "+where+"; convert this by hand)")
		for _, rollout := range outcome.Rollouts {
			problem := comparison.Pairs[i].Before.Class.Problem("", nil, fmt.Sprintf("%s %s: %s", rollout.Role, rollout.Verb(), strings.Join(rollout.Reasons, "; ")))
			m.addProblems([]model.Problem{problem}, " (in an update of the Cluster "+where+")")
		}
		if comparison.IsFresh {
			m.addProblems(differencesIn(outcome), " (for the Cluster "+where+"; convert this by hand)")
		}
	}
	return count
}

// differencesIn returns a problem for the first difference in each object.
func differencesIn(outcome *diff.Outcome) []model.Problem {
	brief := func(value *any) string {
		if value == nil {
			return "nothing"
		}
		return model.Brief(*value)
	}

	var problems []model.Problem
	for _, change := range outcome.Changes {
		problem := model.Problem{Object: string(change.Role), Message: "the migration adds or removes this object"}
		if len(change.Fields) > 0 {
			field := change.Fields[0]
			problem.Position = field.Cause.Position
			problem.Patch = field.Cause.Patch
			problem.Field = field.Path
			problem.Message = "the migration gives " + brief(field.After) + " in place of " + brief(field.Before)
		}
		problems = append(problems, problem)
	}
	return problems
}

// unreached returns the operations that have not run. One for a template that is converted is a problem too.
func (m *migration) unreached(classes []*input.Class, reached map[model.Position]bool) []model.Problem {
	var unreached []model.Problem
	for _, class := range classes {
		_, patches, _ := lint.Declared(class)
		for i, patch := range patches {
			for j, definition := range patch.Definitions {
				for k, operation := range definition.JSONPatches {
					position := class.Locate(fieldpath.Keys("spec", "patches").Item(i).Child("definitions").Item(j).Child("jsonPatches").Item(k))
					problem := model.Problem{Position: position, Patch: patch.Name, Field: operation.Op + " " + operation.Path, Message: "no case has reached it"}
					if reached[position] {
						continue
					}

					reached[position] = true
					unreached = append(unreached, problem)
					if convert.IsOld(definition.Selector.APIVersion, definition.Selector.Kind) {
						m.problems = append(m.problems, problem.WithHint(", so its conversion is not proved; give a Cluster or a suite in which it runs"))
					}
				}
			}
		}
	}
	return unreached
}

// withHint adds a hint to each problem of a refusal. Any other error stays as it is.
func withHint(err error, hint string) error {
	rejection, isRejection := errors.AsType[*model.Rejection](err)
	if !isRejection {
		return err
	}

	var problems []model.Problem
	for _, problem := range rejection.Problems {
		problems = append(problems, problem.WithHint(hint))
	}
	return model.Reject(problems...)
}
