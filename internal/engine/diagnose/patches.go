package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/engine/wording"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// FailedPatches lists every operation and enabledIf that could not be worked out or applied.
// One that fails in the same way for several objects is listed once, with the roles of all.
func FailedPatches(cluster *input.Cluster, trace *model.Trace) []model.Problem {
	var problems []model.Problem
	var roles [][]string // roles[i] are the objects for which problems[i] holds.
	for _, object := range trace.Objects {
		for _, problem := range failuresOf(cluster, object) {
			i := slices.IndexFunc(problems, problem.SameAs)
			if i < 0 {
				i = len(problems)
				problems = append(problems, problem)
				roles = append(roles, nil)
			}
			if !slices.Contains(roles[i], string(object.Role)) {
				roles[i] = append(roles[i], string(object.Role))
			}
		}
	}

	for i := range problems {
		problems[i].Object = cluster.Title() + ", " + model.List(roles[i])
	}
	return problems
}

// failuresOf lists the operations and conditions that failed for one object. The problems name no object yet.
func failuresOf(cluster *input.Cluster, object *model.ObjectTrace) []model.Problem {
	var problems []model.Problem
	for _, run := range object.Runs {
		if run.Outcome != model.Failed {
			continue
		}
		if run.Reason != "" {
			problems = append(problems, failedCondition(cluster, object.Role, run))
		}
		for _, operation := range run.Operations {
			if operation.Error != "" {
				problems = append(problems, failedOperation(cluster, object.Role, operation))
			}
		}
	}
	return problems
}

// failedCondition describes an enabledIf that could not be rendered.
func failedCondition(cluster *input.Cluster, role model.Role, run *model.Run) model.Problem {
	class := cluster.Class
	return model.Problem{
		Position:  class.Locate(patchPath(class, run.Patch).Child("enabledIf")),
		Stage:     model.StageReconcile,
		Patch:     run.Patch,
		Field:     "enabledIf",
		Variables: variablesAmong(run.Reads),
		Overrides: overridesAmong(run.Reads, cluster, role),
		Reason:    wording.ReasonOfPatchError(run.Reason),
		Message:   run.Reason,
	}
}

// failedOperation describes an operation whose value could not be worked out, or whose path does not fit the template.
func failedOperation(cluster *input.Cluster, role model.Role, operation *model.Operation) model.Problem {
	failure := wording.ParsePatchError(operation.Error)
	problem := model.Problem{
		Position:      operation.Position,
		Stage:         model.StageReconcile,
		Patch:         operation.Patch,
		Field:         operation.Op + " " + operation.Pointer,
		Variables:     variablesAmong(operation.Reads),
		Overrides:     overridesAmong(operation.Reads, cluster, role),
		DefaultableIn: operation.DefaultableIn,
		Reason:        wording.ReasonOfPatchError(failure.Message),
		Message:       failure.Message,
		Hint:          operation.ErrorHint + overrideHint(cluster, role, operation),
	}

	if failure.Line > 0 {
		definition := patchPath(cluster.Class, operation.Patch).Child("definitions").Item(operation.Definition)
		template := definition.Child("jsonPatches").Item(operation.Index).Child("valueFrom", "template")
		problem.Position = locateTemplateLine(cluster.Class.Object, template, failure.Line)
	}
	if operation.LacksTarget {
		return MayBeMendedBy(cluster.Class.SkippedBefore(operation.Patch), problem)
	}
	return problem
}

// patchPath returns where a class has the patch of that name.
func patchPath(class *input.Class, name string) fieldpath.Path {
	path, _ := classPatches.Find(class.Object.Object, "name", name)
	return path
}

// locateTemplateLine returns the position of one line of the Go template at a path. Go blames the line
// after the last for a block that is not closed, so the position stops at the last line that has text.
func locateTemplateLine(class *manifest.Object, template fieldpath.Path, line int) model.Position {
	text := strings.TrimSpace(template.Text(class.Object))
	lastLine := 1 + strings.Count(text, "\n")
	return class.LocateText(template, min(line, lastLine))
}

// overrideHint explains a property that is unset although the Cluster may set it: an override
// replaces the whole variable, and is not merged into it.
func overrideHint(cluster *input.Cluster, role model.Role, operation *model.Operation) string {
	for _, read := range operation.Reads {
		if read.Source != model.Unset {
			continue
		}
		name := read.Path[0].Key
		if position, source := cluster.LocateVariable(role, name, nil); source == model.FromOverride {
			return fmt.Sprintf("; the override at %s replaces the whole of %s", position, name)
		}
	}
	return ""
}
