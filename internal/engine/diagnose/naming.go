package diagnose

import (
	"fmt"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

var classPatches = fieldpath.Keys("spec", "patches")

// nameKeys has the lists whose items users know by name, and for each the keys that may hold that name.
// A worker has a name in a Cluster, and only a class in a ClusterClass.
var nameKeys = map[string][]string{
	"variables":          {"name"},
	"overrides":          {"name"},
	"machineDeployments": {"name", "class"},
	"machinePools":       {"name", "class"},
}

// At describes a problem at a path. It calls patches, variables and workers by name and not by index.
func At(object *manifest.Object, stage model.Stage, path fieldpath.Path, message string) model.Problem {
	problem := object.Problem(stage, path, message)

	if patch, inPatch := splitAtPatch(object, path); patch != "" {
		problem.Patch = patch
		problem.Field = inPatch.String()
		return problem
	}

	// The last item goes first, so that the text before it is still the path's own spelling.
	for i := range slices.Backward(path) {
		item := path[:i+1]
		if name := itemName(object, item); name != "" {
			rest := strings.TrimPrefix(problem.Field, item.String())
			problem.Field = path[:i].String() + "[" + name + "]" + rest
		}
	}
	return problem
}

// splitAtPatch returns the name of the class's patch that a path leads into, and the rest
// of the path. The name is empty if the path leads into no patch.
func splitAtPatch(object *manifest.Object, path fieldpath.Path) (patch string, rest fieldpath.Path) {
	itemLength := len(classPatches) + 1
	if object.GetKind() != clusterv1.ClusterClassKind || len(path) < itemLength || !path.HasPrefix(classPatches) {
		return "", nil
	}
	return path[:itemLength].Child("name").Text(object.Object), path[itemLength:]
}

// itemName returns the name of the variable or worker at a path, or "" if something else is there.
func itemName(object *manifest.Object, item fieldpath.Path) string {
	if len(item) < 2 || !item[len(item)-1].InList {
		return ""
	}
	list := item[len(item)-2].Key
	for _, key := range nameKeys[list] {
		if name := item.Child(key).Text(object.Object); name != "" {
			return name
		}
	}
	return ""
}

// Title names an object of a topology in messages.
func Title(cluster *input.Cluster, object *model.ObjectTrace) string {
	return fmt.Sprintf("%s, %s (%s)", cluster.Title(), object.Role, object.Kind)
}
