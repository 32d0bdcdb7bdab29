package diagnose

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/engine/wording"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/capiversion"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// The functions in this file correct the linked release's verdict for an older Cluster API.

// metadataPaths are the places in a template from which patched labels and annotations are taken.
var metadataPaths = []fieldpath.Path{fieldpath.Keys("spec", "template", "metadata"), fieldpath.Keys("metadata")}

// preservedKeys are the labels and annotations that Cluster API keeps whatever a patch does.
var preservedKeys = []string{
	clusterv1.ClusterNameLabel,
	clusterv1.ClusterTopologyOwnedLabel,
	clusterv1.ClusterTopologyMachineDeploymentNameLabel,
	clusterv1.ClusterTopologyMachinePoolNameLabel,
	clusterv1.TemplateClonedFromNameAnnotation,
	clusterv1.TemplateClonedFromGroupKindAnnotation,
}

// PatchesOnTarget returns a problem for each thing that the class's patches did
// in a trace, and that the user's own Cluster API would refuse or drop.
func PatchesOnTarget(class *input.Class, trace *model.Trace) []model.Problem {
	var problems []model.Problem
	for _, object := range trace.Objects {
		for _, run := range object.Runs {
			problems = append(problems, lackingBuiltins(class, run)...)
		}
		for _, operation := range object.Operations() {
			for _, objection := range objectionsTo(class.Target, object, operation) {
				problems = append(problems, model.Problem{
					Position:  operation.Position,
					Stage:     model.StageReconcile,
					Object:    class.Title(),
					Patch:     operation.Patch,
					Field:     objection.Path.String(),
					Variables: variablesAmong(operation.Reads),
					Message:   objection.Message,
				})
			}
		}
	}
	return problems
}

// lackingBuiltins returns a problem for each builtin that the target lacks, in the templates that one run has rendered.
func lackingBuiltins(class *input.Class, run *model.Run) []model.Problem {
	patch, found := fieldpath.Keys("spec", "patches").Find(class.Object.Object, "name", run.Patch)
	if !found || run.Outcome == model.NotSelected {
		return nil
	}

	minor := class.Target.Minor
	problems := minor.CheckReads(class.Object, patch.Child("enabledIf"), model.StageReconcile)
	for _, operation := range run.Operations {
		source := patch.Child("definitions").Item(operation.Definition).Child("jsonPatches").Item(operation.Index)
		problems = append(problems, minor.CheckReads(class.Object, source.Child("valueFrom", "template"), model.StageReconcile)...)
	}
	return problems
}

// objectionsTo returns the target's objections to what one operation did to a template.
func objectionsTo(target capiversion.Target, object *model.ObjectTrace, operation *model.Operation) []capiversion.Objection {
	if object.Template == nil || operation.Fate != model.Reached {
		return nil
	}

	if target.Minor.Before(capiversion.MetadataPatchesSince) && changesMetadata(operation) {
		message := fmt.Sprintf("Cluster API %s drops what a patch does to labels and annotations, or fails on it; that works from %s on",
			target.Minor, capiversion.MetadataPatchesSince)
		return []capiversion.Objection{{Path: operation.Path, Message: message}}
	}

	// A later operation may have taken the field away again.
	kind := object.Template.GroupVersionKind()
	if operation.Op == "remove" || len(target.CheckFields(kind, nil, object.Template.Object)) == 0 {
		return nil
	}
	return target.CheckFields(kind, operation.Path, operation.Value)
}

// changesMetadata reports whether an operation sets or removes a label or an annotation. An empty map only makes room for them.
func changesMetadata(operation *model.Operation) bool {
	return slices.ContainsFunc(operation.Path.Leaves(operation.Value), func(leaf fieldpath.Leaf) bool {
		if !slices.ContainsFunc(metadataPaths, leaf.Path.HasPrefix) {
			return false
		}
		if operation.Op == "remove" {
			return true
		}
		_, isText := leaf.Value.(string)
		return isText && (!repeatsUnpatched(operation, leaf) || dropsSibling(operation, leaf))
	})
}

// repeatsUnpatched reports whether a leaf that an operation wrote had that value before any patch.
func repeatsUnpatched(operation *model.Operation, leaf fieldpath.Leaf) bool {
	return slices.ContainsFunc(operation.Displaced, func(old model.Displaced) bool {
		return old.Operation == nil && old.Path.Equal(leaf.Path) && model.Equal(old.Value, leaf.Value)
	})
}

// dropsSibling reports whether an operation replaced the map that holds a leaf, and left out a key that it had.
func dropsSibling(operation *model.Operation, leaf fieldpath.Leaf) bool {
	parent := leaf.Path[:len(leaf.Path)-1]
	return slices.ContainsFunc(operation.Displaced, func(old model.Displaced) bool {
		_, isWrittenAgain := old.Path[len(operation.Path):].Lookup(operation.Value)
		return old.Path.HasPrefix(parent) && !isWrittenAgain && !slices.Contains(preservedKeys, old.Path.Last())
	})
}

// VerdictOnTarget takes from a rejection the problems that the user's older Cluster API may not have.
// If no others are left, the input could not be judged. Any other error is returned as it is.
func VerdictOnTarget(class *input.Class, err error) error {
	rejection, isRejection := errors.AsType[*model.Rejection](err)
	if !isRejection || class == nil {
		return err
	}

	var certain, doubtful []model.Problem
	for _, problem := range rejection.Problems {
		if doubt := doubtAbout(class.Target.Minor, problem); doubt != "" {
			doubtful = append(doubtful, problem.WithHint("; "+doubt+", so this cannot be judged"))
		} else {
			certain = append(certain, problem)
		}
	}

	switch {
	case len(doubtful) == 0:
		return err
	case len(certain) == 0:
		return model.Lack(doubtful...)
	default:
		return model.Reject(certain...)
	}
}

// doubtAbout says why an older minor may not have a problem. It returns "" if there is no such reason.
func doubtAbout(minor capiversion.Minor, problem model.Problem) string {
	if minor.Before(capiversion.StrictVersionsSince) && wording.IsLooseVersion(problem.Message) {
		return fmt.Sprintf("Cluster API is this strict from %s on, and %s admits it", capiversion.StrictVersionsSince, minor)
	}

	// The quick-start class of v1.10 patches kubeadm's imageTag to null, and passes upstream's tests.
	isOfKubeadm := problem.Stage == model.StageReconcile && strings.Contains(problem.Object, "(Kubeadm")
	if !minor.HasV1Beta2() && isOfKubeadm && wording.IsNull(problem.Message) {
		return fmt.Sprintf("Cluster API %s takes some such nulls, and classcheck runs %s", minor, capiversion.Linked)
	}
	return ""
}

// RecommendsUnserved reports whether a warning tells the user to move to an API version that their own Cluster API lacks.
func RecommendsUnserved(object *manifest.Object, class *input.Class, warning string) bool {
	_, replacement, found := wording.DeprecatedVersion(warning)
	return found && !class.Target.Serves(schema.FromAPIVersionAndKind(replacement, object.GetKind()))
}
