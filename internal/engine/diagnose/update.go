package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// reasonImmutable marks the refusal to change a field of a template. [Refused] sets it for [RefusedInPlace].
const reasonImmutable model.Reason = "Immutable"

// EditedInPlace warns of a changed template that the server took only because its provider's webhook did not run.
func EditedInPlace(old, template *manifest.Object) model.Notice {
	message := "the template is edited in place, which many providers' webhooks refuse; " + renameAdvice(template)
	return model.Notice{Kind: model.Consequence, Problem: template.Problem("", firstEdit(old, template), message)}
}

// RefusedInPlace rewrites each of the problems from [Refused] that says that a template cannot change.
// The new problem points at the edit, and says what to do instead.
func RefusedInPlace(old, template *manifest.Object, problems []model.Problem) []model.Problem {
	for i, problem := range problems {
		if problem.Reason != reasonImmutable {
			continue
		}
		problems[i] = template.Problem(problem.Stage, firstEdit(old, template), "the template is edited in place, and its spec is immutable")
		problems[i].Hint = "; " + renameAdvice(template)
	}
	return problems
}

// firstEdit returns the first field of the spec that was changed or added, or else the first that was removed.
func firstEdit(old, edited *manifest.Object) fieldpath.Path {
	for _, leaf := range slices.Concat(specLeaves(edited.Unstructured), specLeaves(old.Unstructured)) {
		before, _ := leaf.Path.Lookup(old.Object)
		after, _ := leaf.Path.Lookup(edited.Object)
		if !model.Equal(before, after) {
			return leaf.Path
		}
	}
	return fieldpath.Keys("spec")
}

// numberedName matches a name that ends in a revision, such as workers-v2.
var numberedName = regexp.MustCompile(`^(.*-v)(\d{1,6})$`)

// renameAdvice tells the user to make a new template, and proposes the next revision as its name.
func renameAdvice(template *manifest.Object) string {
	name := template.GetName() + "-v2"
	if match := numberedName.FindStringSubmatch(template.GetName()); match != nil {
		revision, _ := strconv.Atoi(match[2]) // It is a few digits.
		name = match[1] + strconv.Itoa(revision+1)
	}
	return fmt.Sprintf("give it a new name, such as %s, and refer to that in the class", name)
}

// StoredValues adds a hint to each problem with a variable that the stored Cluster has, and the
// Cluster's source does not set. source and stored hold the values of their variables, by name.
func StoredValues(problems []model.Problem, source, stored map[string]any) []model.Problem {
	for i, problem := range problems {
		if len(problem.Variables) == 0 {
			continue
		}
		name := problem.Variables[0][0].Key
		_, inSource := source[name]
		_, isStored := stored[name]
		if isStored && !inSource {
			problems[i].Hint += "; the old class's default was stored in the Cluster, and applying a manifest does not remove it; edit the Cluster, as --unset-var does"
		}
	}
	return problems
}
