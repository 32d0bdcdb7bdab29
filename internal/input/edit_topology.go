package input

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// Version returns the edit that sets the version of Kubernetes.
func Version(by, version string) Edit {
	apply := func(cluster *unstructured.Unstructured, _ *Class) (fieldpath.Path, error) {
		path := topologyPath.Child("version")
		return path, setField(cluster, path, version)
	}
	return Edit{By: by, apply: apply}
}

// Replicas returns the edit that scales the control plane or a worker.
func Replicas(by string, role model.Role, replicas int) Edit {
	apply := func(cluster *unstructured.Unstructured, _ *Class) (fieldpath.Path, error) {
		owner, found := TopologyPath(cluster, role)
		if !found {
			return nil, noSuchRoleError(cluster, role)
		}
		path := owner.Child("replicas")
		return path, setField(cluster, path, int64(replicas))
	}
	return Edit{By: by, apply: apply}
}

// UnsetReplicas returns the edit that leaves the number of a role's machines to an autoscaler.
func UnsetReplicas(by string, role model.Role) Edit {
	apply := func(cluster *unstructured.Unstructured, _ *Class) (fieldpath.Path, error) {
		owner, found := TopologyPath(cluster, role)
		if !found {
			return nil, noSuchRoleError(cluster, role)
		}
		removeField(cluster, owner.Child("replicas"))
		return nil, nil
	}
	return Edit{By: by, apply: apply}
}

// Rebase returns the edit that makes the Cluster use the class called NAME or NAMESPACE/NAME.
func Rebase(by, class string) Edit {
	apply := func(cluster *unstructured.Unstructured, _ *Class) (fieldpath.Path, error) {
		namePath, namespacePath := classRefPaths(cluster)
		namespace, name, hasNamespace := strings.Cut(class, "/")
		if !hasNamespace {
			return namePath, setField(cluster, namePath, class)
		}

		if err := setField(cluster, namespacePath, namespace); err != nil {
			return nil, err
		}
		return namePath, setField(cluster, namePath, name)
	}
	return Edit{By: by, apply: apply}
}

// AddWorker returns the edit that adds a MachineDeployment or a MachinePool of a worker class. replicas may be nil.
func AddWorker(by string, role model.Role, class string, replicas *int) Edit {
	apply := func(cluster *unstructured.Unstructured, _ *Class) (fieldpath.Path, error) {
		if _, exists := TopologyPath(cluster, role); exists {
			return nil, fmt.Errorf("the Cluster already has %s", role)
		}

		list := workersPath(role.Group())
		workers, err := getList(cluster, list)
		if err != nil {
			return nil, err
		}

		worker := map[string]any{"name": role.Worker(), "class": class}
		if replicas != nil {
			worker["replicas"] = int64(*replicas)
		}
		path := list.Item(len(workers))
		return path, setList(cluster, list, append(workers, worker))
	}
	return Edit{By: by, apply: apply}
}

// RemoveWorker returns the edit that removes a MachineDeployment or a MachinePool.
func RemoveWorker(by string, role model.Role) Edit {
	apply := func(cluster *unstructured.Unstructured, _ *Class) (fieldpath.Path, error) {
		item, found := TopologyPath(cluster, role)
		if !found {
			return nil, noSuchRoleError(cluster, role)
		}

		list := workersPath(role.Group())
		workers, _ := getList(cluster, list) // It is a list, since it has the item.
		index := item[len(item)-1].Index
		return nil, setList(cluster, list, slices.Delete(workers, index, index+1))
	}
	return Edit{By: by, apply: apply}
}

// noSuchRoleError is the error for an edit of a worker that the Cluster lacks.
func noSuchRoleError(cluster *unstructured.Unstructured, role model.Role) error {
	return fmt.Errorf("Cluster %s has no %s", cluster.GetName(), role)
}
