package input

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// The places at which the objects of a plain Cluster refer to each other.
var (
	infrastructureRefPath    = fieldpath.Keys("spec", "infrastructureRef")
	controlPlaneRefPath      = fieldpath.Keys("spec", "controlPlaneRef")
	clusterNamePath          = fieldpath.Keys("spec", "clusterName")
	workerInfrastructurePath = fieldpath.Keys("spec", "template", "spec", "infrastructureRef")
	workerBootstrapPath      = fieldpath.Keys("spec", "template", "spec", "bootstrap", "configRef")
	machineBootstrapPath     = fieldpath.Keys("spec", "bootstrap", "configRef")

	// controlPlaneMachinePaths are those of the v1beta2 contract, of the v1beta1 contract, and of providers that are older than both.
	controlPlaneMachinePaths = []fieldpath.Path{
		fieldpath.Keys("spec", "machineTemplate", "spec", "infrastructureRef"),
		fieldpath.Keys("spec", "machineTemplate", "infrastructureRef"),
		fieldpath.Keys("spec", "infrastructureTemplate"),
	}
)

// ClusterNameOf returns the Cluster that a worker, a Machine or a health check names as its own. It is empty for any other object.
func ClusterNameOf(object *manifest.Object) string {
	if kindOf(object).Group != ClusterKind.Group {
		return ""
	}
	return clusterNamePath.Text(object.Object)
}

// LacksClusterName reports whether an object is a worker or a health check that names no Cluster.
func LacksClusterName(object *manifest.Object) bool {
	return kindOf(object).Group == ClusterKind.Group && slices.Contains(workerKinds, object.GetKind()) && ClusterNameOf(object) == ""
}

// referenceAt reads a reference, which has an apiGroup in v1beta2 and an apiVersion in v1beta1.
// It returns false for one that is incomplete, since admission reports that.
func referenceAt(object *manifest.Object, path fieldpath.Path) (reference, bool) {
	field := func(name string) string { return path.Child(name).Text(object.Object) }

	kind := schema.FromAPIVersionAndKind(field("apiVersion"), field("kind"))
	if group := field("apiGroup"); group != "" {
		// Admission refuses a version after the group. The object is not missing too.
		kind.Group, _, _ = strings.Cut(group, "/")
	}
	ref := reference{path: path, kind: kind, name: field("name")}
	return ref, kind.Group != "" && kind.Kind != "" && ref.name != ""
}

// objectReferences lists the references that Cluster API follows from an object other than a class.
func objectReferences(object *manifest.Object) []reference {
	paths := controlPlaneMachinePaths
	if kindOf(object).Group == ClusterKind.Group {
		paths = []fieldpath.Path{infrastructureRefPath, controlPlaneRefPath, workerInfrastructurePath, workerBootstrapPath, machineBootstrapPath}
	}

	var references []reference
	for _, path := range paths {
		if ref, isSet := referenceAt(object, path); isSet {
			references = append(references, ref)
		}
	}
	return references
}

// Needs returns the kinds and names of the objects that a class, a plain Cluster or one of its objects refers to.
// The keys have no namespace.
func Needs(object *manifest.Object) []Key {
	references := slices.Concat(objectReferences(object), templateReferences(object.Unstructured))

	keys := make([]Key, len(references))
	for i, ref := range references {
		keys[i] = Key{Kind: ref.kind.GroupKind(), Name: ref.name}
	}
	return keys
}

// missingProblem says that the set lacks the object which the reference at a path of owner names.
func (s *ObjectSet) missingProblem(owner *manifest.Object, path fieldpath.Path, key Key) model.Problem {
	problem := owner.Problem(model.StageReconcile, path, fmt.Sprintf("the input has no %s %s/%s", key.Kind.Kind, key.Namespace, key.Name))
	problem.Reason = model.ReasonMissingObject
	problem.Hint = s.findNearMiss(key).hint
	return problem
}
