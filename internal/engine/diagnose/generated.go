package diagnose

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/classcheck/classcheck/internal/engine/wording"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// RefusedResult explains why the server did not take an object that the topology
// controller made, and blames whatever wrote the refused value.
func RefusedResult(cluster *input.Cluster, object *model.ObjectTrace, sent *unstructured.Unstructured, status metav1.Status) []model.Problem {
	var problems []model.Problem
	for _, cause := range causesOf(status, sent, cluster.Class) {
		problem := model.Problem{
			Stage:   model.StageReconcile,
			Object:  Title(cluster, object),
			Field:   cause.path.String(),
			Path:    cause.path,
			Reason:  wording.ReasonOf(cause.message),
			Message: cause.message,
		}
		if isMissingOrNull(sent, cause) {
			problem.DefaultableIn = kindsBehind(sent, object, cause)
		}
		if wording.IsUndeclaredField(cause.message) {
			problem.Hint = unknownFieldHint(cluster.Class, sent, cause.path)
		}

		operation := operationToBlame(object, cause)
		duplicates := findDuplicates(sent, cluster.Class, cause)
		if len(duplicates) > 0 {
			operation = lastWriter(object, duplicates[0])
			problem.Hint += duplicateWritersHint(object, duplicates)
		}

		if operation != nil {
			problem.Position = operation.Position
			problem.Patch = operation.Patch
			problem.Variables = variablesAmong(operation.Reads)
			problem.Overrides = overridesAmong(operation.Reads, cluster, object.Role)
			problem.Hint += readsHint(operation)
		} else {
			problem.Position = cmp.Or(nearestPosition(object, cause.path), cluster.Position())
			problem.Hint += patchesHint(object, cause.path)
		}
		if isLeftToOtherPatch(sent, object, cause) {
			problem = MayBeMendedBy(cluster.Class.FirstSkipped(input.GeneratePatches), problem)
		}
		problems = append(problems, problem)
	}
	return problems
}
