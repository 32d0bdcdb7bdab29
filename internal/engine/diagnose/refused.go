package diagnose

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/engine/wording"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/capimanifests"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// Refused explains why the server did not take one of the user's objects.
func Refused(object *manifest.Object, class *input.Class, status metav1.Status) []model.Problem {
	if fields := wording.StrictlyRefusedFields(status.Message); len(fields) > 0 {
		return UnknownFields(object, class, fields)
	}

	var problems []model.Problem
	for _, cause := range causesOf(status, object.Unstructured, class) {
		problem := At(object, model.StageAdmit, cause.path, cause.message)
		problem.Reason = reasonOf(object, cause.message)
		problem.Variables = refusedVariables(object, cause)
		problem.Overrides = refusedOverrides(object, cause)
		if isMissingOrNull(object.Unstructured, cause) {
			problem.DefaultableIn = append(problem.DefaultableIn, object.GroupVersionKind().GroupKind())
		}
		problem.Hint = spellingHint(object, class, cause)
		if problem.Hint != "" && wording.UnknownNameCause(cause.message) != "" {
			problem.Reason = model.ReasonMisspeltName
		}
		problem.Hint += duplicateLinesHint(object, findDuplicates(object.Unstructured, class, cause))

		if line := wording.TemplateLine(cause.message); line > 0 {
			problem.Position = locateTemplateLine(object, cause.path, line)
		}
		if wording.IsUnmatchedSelector(cause.message) {
			problem = explainSelector(class, cause.path, problem)
		}
		problems = append(problems, problem)
	}
	return problems
}

// reasonOf sorts the refusal of one of the user's objects. A Cluster's is never marked as
// immutable, since there is no advice for that, and the mark could hide an upgrade in progress.
func reasonOf(object *manifest.Object, message string) model.Reason {
	if object.GetKind() != clusterv1.ClusterKind && wording.IsImmutable(message) {
		return reasonImmutable
	}
	if wording.IsUndefinedVariable(message) {
		return model.ReasonUndefinedVariable
	}
	return wording.ReasonOf(message)
}

// Warned turns one of the server's warnings about one of the user's objects into a notice.
func Warned(object *manifest.Object, class *input.Class, warning string) model.Notice {
	if deprecated, replacement, found := wording.DeprecatedVersion(warning); found {
		// It has no position and no kind, so that all objects of that version share one note.
		if capimanifests.CRD(object.GroupVersionKind().GroupKind()) != nil {
			return model.Notef(model.Position{}, "Cluster API plans to stop serving v1beta1 in April 2027; `classcheck migrate` moves to v1beta2")
		}
		return model.Notef(model.Position{}, "%s is deprecated; use %s", deprecated, replacement).InSeries(model.SeriesDeprecatedVersion)
	}
	if field, found := wording.UnknownField(warning); found {
		return Dropped(object, class, field)
	}
	return model.Notice{Kind: model.Warning, Problem: object.Problem("", nil, warning)}
}

// Dropped warns of a field that the object's schema lacks. The field is as a server spells it.
func Dropped(object *manifest.Object, class *input.Class, field string) model.Notice {
	path := resolveField(object.Object, field)
	problem := At(object, "", path, "unknown field, which the server drops")
	problem.Reason = model.ReasonUnknownField
	problem.Hint = unknownFieldHint(class, object.Unstructured, path)
	return model.Notice{Kind: model.UnknownField, Problem: problem}
}

// UnknownFields describes the fields for which strict validation refuses an object. They are as a server spells them.
func UnknownFields(object *manifest.Object, class *input.Class, fields []string) []model.Problem {
	var problems []model.Problem
	for _, field := range fields {
		path := resolveField(object.Object, field)
		problem := At(object, model.StageAdmit, path, wording.UnknownFieldCause)
		problem.Reason = model.ReasonUnknownField
		problem.Hint = unknownFieldHint(class, object.Unstructured, path)
		problems = append(problems, problem)
	}
	return problems
}

// IsAboutClass reports whether a warning is the one that a Cluster gets while its class is missing or broken.
func IsAboutClass(warning string) bool {
	return wording.IsClassUnusable(warning)
}
