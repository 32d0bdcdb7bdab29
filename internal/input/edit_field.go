package input

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// parentPath returns a path without its last step.
func parentPath(path fieldpath.Path) fieldpath.Path { return path[:len(path)-1] }

// parentMap returns the map that holds the field at path, or nil if there is no such map.
func parentMap(object *unstructured.Unstructured, path fieldpath.Path) map[string]any {
	parent, _ := parentPath(path).Lookup(object.Object)
	fields, _ := parent.(map[string]any)
	return fields
}

// setField writes a field, and makes the maps above it that are missing.
func setField(cluster *unstructured.Unstructured, path fieldpath.Path, value any) error {
	parent, _ := parentPath(path).Lookup(cluster.Object)
	if parent == nil {
		return setField(cluster, parentPath(path), map[string]any{path.Last(): value})
	}

	fields, isMap := parent.(map[string]any)
	if !isMap {
		return fmt.Errorf("%s is not a map", parentPath(path))
	}
	fields[path.Last()] = value
	return nil
}

// getList returns the list at path, or nil if the field is not set.
func getList(cluster *unstructured.Unstructured, path fieldpath.Path) ([]any, error) {
	value, _ := path.Lookup(cluster.Object)
	list, isList := value.([]any)
	if value != nil && !isList {
		return nil, fmt.Errorf("%s of Cluster %s is not a list", path, cluster.GetName())
	}
	return list, nil
}

// setList writes a list in the Cluster's topology. An empty list is removed instead, since v1beta2 refuses it.
func setList(cluster *unstructured.Unstructured, path fieldpath.Path, items []any) error {
	if len(items) > 0 {
		return setField(cluster, path, items)
	}
	removeField(cluster, path)
	return nil
}

// removeField removes a field of the Cluster's topology. It also removes the maps that this leaves empty, since v1beta2 refuses them.
func removeField(cluster *unstructured.Unstructured, path fieldpath.Path) {
	// The topology itself stays, and so does a worker, which is an item of a list.
	for len(path) > len(topologyPath) && !path[len(path)-1].InList {
		parent := parentMap(cluster, path)
		delete(parent, path.Last())
		if len(parent) > 0 {
			break
		}
		path = parentPath(path)
	}
}
