package input

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/input/capimanifests"
	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

var (
	// ClusterKind is the group and kind of a Cluster.
	ClusterKind = clusterv1.GroupVersion.WithKind("Cluster").GroupKind()
	classKind   = clusterv1.GroupVersion.WithKind("ClusterClass").GroupKind()
)

// IsClass reports whether an object is a ClusterClass.
func IsClass(object *manifest.Object) bool { return kindOf(object) == classKind }

// IdentityProblems finds the mistakes that hide what an object is. Such an object would
// be passed over as unrelated, and so no server would get to report them.
func IdentityProblems(object *manifest.Object) []model.Problem {
	kind := kindOf(object)
	if kind == ClusterKind {
		return append(misplacedTopology(object), unusableNames(object)...)
	}
	if kind == classKind {
		return unusableNames(object)
	}

	problems := misspeltKind(object)
	if len(problems) == 0 {
		problems = misspeltWorkerKind(object)
	}
	if strings.HasSuffix(kind.Kind, crd.TemplateSuffix) {
		problems = append(problems, unusableNames(object)...)
	}
	return problems
}

// misspeltKind reports an object that was meant to be a Cluster or a class, and has a slip in its kind or group.
func misspeltKind(object *manifest.Object) []model.Problem {
	kind := kindOf(object)
	knownKinds := []string{ClusterKind.Kind, classKind.Kind}
	_, hasVersion := topologyPath.Child("version").Lookup(object.Object)
	hasOurFields := hasAnyField(object, tellingPaths)
	isOurKind := slices.Contains(knownKinds, kind.Kind) || isMisspelling(kind.Kind, knownKinds...)

	if kind.Group == ClusterKind.Group && (hasVersion || hasOurFields || isOurKind) {
		message := noSuchKindMessage + suggest.Hint(kind.Kind, knownKinds)
		return []model.Problem{object.Problem(model.StageRead, fieldpath.Keys("kind"), message)}
	}

	// Other projects have a kind called Cluster too, so that word alone proves nothing.
	hasSimilarGroup := isMisspelling(kind.Group, ClusterKind.Group) && (hasVersion || kind.Kind == classKind.Kind)
	if hasSimilarGroup || isOurKind && hasOurFields {
		return []model.Problem{object.Problem(model.StageRead, apiVersionPath, wrongGroupMessage)}
	}
	return nil
}

// workerKinds are the kinds that belong to a plain Cluster although it does not refer to them.
var workerKinds = []string{"MachineDeployment", "MachinePool", "MachineHealthCheck"}

// misspeltWorkerKind is misspeltKind for those kinds. Other projects have such kinds too, but without a spec.clusterName.
func misspeltWorkerKind(object *manifest.Object) []model.Problem {
	kind := kindOf(object)
	if clusterNamePath.Text(object.Object) == "" || capimanifests.CRD(kind) != nil {
		return nil
	}

	switch {
	case slices.Contains(workerKinds, kind.Kind) && !strings.HasSuffix(kind.Group, "."+ClusterKind.Group):
		return []model.Problem{object.Problem(model.StageRead, apiVersionPath, wrongGroupMessage)}
	case kind.Group == ClusterKind.Group && isMisspelling(kind.Kind, workerKinds...):
		return []model.Problem{object.Problem(model.StageRead, fieldpath.Keys("kind"), noSuchKindMessage+suggest.Hint(kind.Kind, workerKinds))}
	default:
		return nil
	}
}

const noSuchKindMessage = "Cluster API has no such kind"

var wrongGroupMessage = "Cluster API's group is " + ClusterKind.Group + ", as in " + clusterv1.GroupVersion.String()

// tellingPaths are fields by which a Cluster or a class is known in either version.
var tellingPaths = []fieldpath.Path{
	controlPlaneRefPath,
	topologyPath.Child("classRef"),
	topologyPath.Child("class"),
	fieldpath.Keys("spec", "infrastructure", "templateRef"),
	fieldpath.Keys("spec", "infrastructure", "ref"),
}

// hasAnyField reports whether an object has a field at one of the paths.
func hasAnyField(object *manifest.Object, paths []fieldpath.Path) bool {
	return slices.ContainsFunc(paths, func(path fieldpath.Path) bool {
		_, found := path.Lookup(object.Object)
		return found
	})
}

// unusableNames reports a missing name. It also reports a name or namespace that YAML
// made a number or a boolean, which would otherwise read as none at all.
func unusableNames(object *manifest.Object) []model.Problem {
	var problems []model.Problem
	for _, field := range []string{"name", "namespace"} {
		path := fieldpath.Keys("metadata", field)
		value, _ := path.Lookup(object.Object)
		_, isString := value.(string)

		switch {
		case value != nil && !isString:
			problems = append(problems, object.Problem(model.StageRead, path, "must be a string; quote it"))
		case field == "name" && object.GetName() == "":
			problems = append(problems, object.Problem(model.StageRead, path, "the object needs a name"))
		}
	}
	return problems
}

// isMisspelling reports whether a word is close to one of the candidates, other than by being the same.
func isMisspelling(word string, candidates ...string) bool {
	_, isNear := suggest.Nearest(word, candidates)
	return isNear
}

// unservedVersion reports an object of one of Cluster API's own kinds whose version Cluster API does not serve.
func unservedVersion(object *manifest.Object) []model.Problem {
	kind := object.GroupVersionKind()
	definition := capimanifests.CRD(kind.GroupKind())
	if definition == nil || crd.Serves(definition, kind.Version) {
		return nil
	}
	return []model.Problem{object.Problem(model.StageAdmit, fieldpath.Keys("apiVersion"), notServedMessage(kind, definition))}
}

// notServedMessage says that a CRD does not serve the version of kind, and which it does.
func notServedMessage(kind schema.GroupVersionKind, definition *crd.CRD) string {
	return fmt.Sprintf("%s is not served in %s; its CRD serves %v", kind.Kind, kind.Version, crd.ServedVersions(definition))
}
