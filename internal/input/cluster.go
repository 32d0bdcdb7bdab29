package input

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

var topologyPath = model.Keys("spec", "topology")

// A Cluster has a managed topology.
type Cluster struct {
	*manifest.Object
	// Class is nil if the input lacks it, which is among the Problems.
	Class    *Class
	Notices  []model.Notice
	Problems []model.Problem
}

func newCluster(object *manifest.Object) *Cluster {
	cluster := &Cluster{Object: object, Problems: unservedVersion(object)}
	if _, live := object.GetLabels()[clusterv1.ClusterTopologyOwnedLabel]; !live {
		return cluster
	}
	// A Cluster from `kubectl get` points at objects that only its own server has.
	content := object.DeepCopy()
	unstructured.RemoveNestedField(content.Object, "spec", "infrastructureRef")
	unstructured.RemoveNestedField(content.Object, "spec", "controlPlaneRef")
	if !model.Equal(content.Object, object.Object) {
		cluster.Object = object.WithContent(content)
		cluster.Notices = append(cluster.Notices, model.Notef(object.Position(),
			"%s comes from a management cluster; it is created anew, without its infrastructureRef and controlPlaneRef", object.Title()))
	}
	return cluster
}

// FullName is NAMESPACE/NAME.
func (c *Cluster) FullName() string { return c.GetNamespace() + "/" + c.GetName() }

func (c *Cluster) classFields() (name, namespace model.Path) {
	if c.GroupVersionKind().Version == "v1beta1" {
		return topologyPath.Child("class"), topologyPath.Child("classNamespace")
	}
	return topologyPath.Child("classRef", "name"), topologyPath.Child("classRef", "namespace")
}

func (c *Cluster) classKey() key {
	name, namespace := c.classFields()
	return key{classKind, cmp.Or(namespace.Text(c.Object.Object), c.GetNamespace()), name.Text(c.Object.Object)}
}

func (c *Cluster) missingClass(pile *pile) model.Problem {
	name, namespace := c.classFields()
	at := c.classKey()
	if at.name == "" {
		return c.Problem(model.StageAdmit, name, "Required value: the class is named in spec.topology.classRef.name in v1beta2, and in spec.topology.class in v1beta1")
	}
	message := fmt.Sprintf("the input has no ClusterClass %s/%s%s", at.namespace, at.name, pile.nearMiss(at))
	if strings.Contains(message, " is in namespace ") {
		message += ", so set " + namespace.String()
	}
	return c.Problem(model.StageReconcile, name, message)
}

// TopologyPath returns the part of the Cluster's topology that describes a role's
// owner, or the whole topology for the Cluster and its infrastructure.
func TopologyPath(cluster *unstructured.Unstructured, role model.Role) (model.Path, bool) {
	switch role.Group() {
	case string(model.RoleControlPlane):
		return topologyPath.Child("controlPlane"), true
	case model.GroupMachineDeployment, model.GroupMachinePool:
		return topologyPath.Child("workers", role.Group()+"s").Find(cluster.Object, "name", role.Worker())
	default:
		return topologyPath, true
	}
}

// VariablesPath returns the list that holds the Cluster's variables or a role's overrides.
func VariablesPath(cluster *unstructured.Unstructured, role model.Role) (model.Path, bool) {
	holder, found := TopologyPath(cluster, role)
	if slices.Equal(holder, topologyPath) {
		return holder.Child("variables"), true
	}
	return holder.Child("variables", "overrides"), found
}

// LocateVariable returns where the part of a variable at path got its value for a role,
// and how. It does not say whether there is a value: Unset means that nothing gives one.
func (c *Cluster) LocateVariable(role model.Role, name string, path model.Path) (model.Position, model.VariableSource) {
	for _, level := range []model.Role{role.Owner(), model.RoleCluster} {
		list, _ := VariablesPath(c.Unstructured, level)
		item, given := list.Find(c.Object.Object, "name", name)
		if !given {
			continue
		}
		value := item.Child("value").Join(path)
		if _, written := value.Lookup(c.Object.Object); !written {
			break // An override replaces the whole value, so the Cluster's does not show through.
		}
		if list.Last() == "overrides" {
			return c.Locate(value), model.FromOverride
		}
		return c.Locate(value), model.FromCluster
	}
	if declaration, declared := c.Class.VariablePath(name); declared {
		if at, found := locateDefault(c.Class.Object, declaration.Child("schema", "openAPIV3Schema"), path); found {
			return at, model.FromDefault
		}
	}
	return model.Position{}, model.Unset
}
