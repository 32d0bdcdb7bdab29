package input

import (
	"cmp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// topologyPath is the field that makes a Cluster use a class.
var topologyPath = fieldpath.Keys("spec", "topology")

// PausedAnnotation is the path of the annotation that makes Cluster API leave a Cluster or a class alone.
var PausedAnnotation = fieldpath.Keys("metadata", "annotations", clusterv1.PausedAnnotation)

// A Cluster is one that has a managed topology, or else a flavor for its Class. Like a Class, it is kept as the user wrote it.
type Cluster struct {
	*manifest.Object
	// Class is nil if the input lacks it, which is then among the Problems.
	Class   *Class
	Notices []model.Notice
	// Problems are faults seen without a server.
	Problems []model.Problem
	// Dumped is set if the Cluster comes from `kubectl get`, with its defaults filled in.
	Dumped bool
	// MadeUp says which parts of the Cluster are not the user's.
	MadeUp MadeUp

	// classes are those that an edit can make it use.
	classes []*Class
}

// NewCluster returns the Cluster for an object. It has no class yet.
func NewCluster(object *manifest.Object) *Cluster {
	cluster := &Cluster{Object: object, Problems: unservedVersion(object), Dumped: hasOwnedLabel(object)}
	if cluster.Dumped {
		cluster.dropObjectReferences()
	}
	return cluster
}

// hasTopology reports whether an object has a spec.topology, even an empty one.
func hasTopology(object *manifest.Object) bool {
	_, found := topologyPath.Lookup(object.Object)
	return found
}

// HasTopology reports whether an object is a Cluster with a spec.topology.
func HasTopology(object *manifest.Object) bool {
	return kindOf(object) == ClusterKind && hasTopology(object)
}

// TopologyVersion returns the version of Kubernetes that a Cluster's topology asks for.
func TopologyVersion(cluster *manifest.Object) string {
	return topologyPath.Child("version").Text(cluster.Object)
}

// ClassNamePath returns the field in which a Cluster names its class.
func ClassNamePath(cluster *manifest.Object) fieldpath.Path {
	name, _ := classRefPaths(cluster.Unstructured)
	return name
}

// WithSource returns a copy that holds another object, and has the same class.
func (c *Cluster) WithSource(object *manifest.Object) *Cluster {
	copied := *c
	copied.Object = object
	return &copied
}

// Without returns a copy that lacks the given fields. Each path must end in the key of a map.
func (c *Cluster) Without(paths ...fieldpath.Path) *Cluster {
	content := c.DeepCopy()
	for _, path := range paths {
		delete(parentMap(content, path), path.Last())
	}
	return c.WithSource(c.WithContent(content))
}

// FullName is NAMESPACE/NAME.
func (c *Cluster) FullName() string { return c.GetNamespace() + "/" + c.GetName() }

// Pauses returns the fields that pause the Cluster.
func (c *Cluster) Pauses() []fieldpath.Path {
	var paths []fieldpath.Path

	pausedField := fieldpath.Keys("spec", "paused")
	if value, _ := pausedField.Lookup(c.Object.Object); value != nil && value != false {
		paths = append(paths, pausedField)
	}

	// The annotation counts even if it has no value.
	if value, found := PausedAnnotation.Lookup(c.Object.Object); found && value != false {
		paths = append(paths, PausedAnnotation)
	}
	return paths
}

// classRefPaths returns the fields that name a Cluster's class, which depend on its API version.
func classRefPaths(cluster *unstructured.Unstructured) (name, namespace fieldpath.Path) {
	if isV1Beta1(cluster) {
		return topologyPath.Child("class"), topologyPath.Child("classNamespace")
	}
	return topologyPath.Child("classRef", "name"), topologyPath.Child("classRef", "namespace")
}

// ClassKey identifies the class that the Cluster names, whether or not the input has it.
func (c *Cluster) ClassKey() Key {
	namePath, namespacePath := classRefPaths(c.Unstructured)
	return Key{
		Kind:      classKind,
		Namespace: cmp.Or(namespacePath.Text(c.Object.Object), c.GetNamespace()),
		Name:      namePath.Text(c.Object.Object),
	}
}

// missingClassProblem says that the objects do not include the Cluster's class, and what to do about it.
func (c *Cluster) missingClassProblem(objects *ObjectSet) model.Problem {
	namePath, namespacePath := classRefPaths(c.Unstructured)
	key := c.ClassKey()
	if key.Name == "" {
		return c.Problem(model.StageAdmit, namePath,
			"Required value: the class is named in spec.topology.classRef.name in v1beta2, and in spec.topology.class in v1beta1")
	}

	problem := objects.missingProblem(c.Object, namePath, key)
	if objects.findNearMiss(key).inOtherNamespace {
		problem.Hint += ", so set " + namespacePath.String()
	}
	return problem
}
