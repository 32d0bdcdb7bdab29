package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// Title names an object of a topology in messages.
func Title(cluster *input.Cluster, object *model.ObjectTrace) string {
	return fmt.Sprintf("%s, %s (%s)", cluster.Title(), object.Role, object.Kind)
}

// RefusedResult explains why the server did not take an object that the topology
// controller made, and blames whatever wrote the refused value.
func RefusedResult(cluster *input.Cluster, object *model.ObjectTrace, sent *unstructured.Unstructured, status metav1.Status) []model.Problem {
	var problems []model.Problem
	for _, cause := range placed(causesOf(status), sent, cluster.Class) {
		path := resolve(sent.Object, cause.field)
		problem := model.Problem{Stage: model.StageReconcile, Object: Title(cluster, object), Field: path.String(), Message: cause.message}
		if strings.HasSuffix(cause.message, "field not declared in schema") {
			problem.Message += fieldHint(cluster.Class, sent, path)
		}
		problem.Position, problem.Patch = blame(object, path)
		problem.Position = cmp.Or(problem.Position, cluster.Position())
		problems = append(problems, problem)
	}
	return problems
}

// blame looks at a path, and then at ever more of the object around it, for a place in the input.
func blame(object *model.ObjectTrace, path model.Path) (model.Position, string) {
	for _, operation := range slices.Backward(object.Operations()) {
		if len(object.Below(path)) == 0 && operation.Touches(path) { // It removed what is required.
			return operation.Position, operation.Patch
		}
	}
	for exact := true; ; path, exact = path[:len(path)-1], false {
		// Further up, any patch of the object would be found, though it had no part in the fault.
		if operation := object.LastPatch(path); operation != nil && (exact || wroteAll(object, path, operation)) {
			return operation.Position, operation.Patch
		}
		var places []model.Position
		for _, field := range object.Below(path) {
			if field.Source == model.SourceTemplate || exact && field.File != "" {
				places = append(places, field.Position)
			}
		}
		if len(places) > 0 {
			return slices.MinFunc(places, model.Position.Compare), ""
		}
		if len(path) == 0 {
			return model.Position{}, ""
		}
	}
}

func wroteAll(object *model.ObjectTrace, path model.Path, operation *model.Operation) bool {
	return !slices.ContainsFunc(object.Below(path), func(field model.Field) bool { return field.Operation != operation })
}

// FailedPatches lists every operation and enabledIf that could not be worked out or applied.
// One that fails in the same way for several objects is listed once.
func FailedPatches(cluster *input.Cluster, trace *model.Trace) []model.Problem {
	roles := map[model.Problem][]string{}
	for _, object := range trace.Objects {
		for _, run := range object.Runs {
			problem := model.Problem{Stage: model.StageReconcile, Patch: run.Patch}
			add := func() {
				if !slices.Contains(roles[problem], string(object.Role)) {
					roles[problem] = append(roles[problem], string(object.Role))
				}
			}
			if run.Outcome == model.Failed && run.Reason != "" {
				patch, _ := model.Keys("spec", "patches").Find(cluster.Class.Object.Object, "name", run.Patch)
				problem.Position, problem.Field, problem.Message = cluster.Class.Locate(patch.Child("enabledIf")), "enabledIf", run.Reason
				add()
			}
			for _, operation := range run.Operations {
				if operation.Error != "" {
					problem.Position, problem.Field = operation.Position, operation.Op+" "+operation.Pointer
					problem.Message = operation.Error + overrideHint(cluster, object.Role, operation)
					add()
				}
			}
		}
	}
	var problems []model.Problem
	for problem, list := range roles {
		problem.Object = cluster.Title() + ", " + Roles(list)
		problems = append(problems, problem)
	}
	return problems
}

// Roles lists roles for a message, and counts those that would make it long.
func Roles(roles []string) string {
	const shown = 3
	if len(roles) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(roles[:shown], ", "), len(roles)-shown)
	}
	return strings.Join(roles, ", ")
}

func overrideHint(cluster *input.Cluster, role model.Role, operation *model.Operation) string {
	for _, read := range operation.Reads {
		name, _, _ := strings.Cut(read.Name, ".")
		if at, source := cluster.LocateVariable(role, name, nil); read.Source == model.Unset && source == model.FromOverride {
			return fmt.Sprintf("; the override at %s replaces the whole of %s", at, name)
		}
	}
	return ""
}
