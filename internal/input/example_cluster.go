package input

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

// ExampleVersion is the version of Kubernetes where the user names none.
const ExampleVersion = "v1.34.1"

// versionSuffixes has what the distributions of Kubernetes add to a version, by the start of their control planes' kinds.
var versionSuffixes = map[string]string{"RKE2": "+rke2r1", "KThrees": "+k3s1", "K0s": "+k0s.0"}

// VersionSuffix returns what a control plane of some kind expects after a version of Kubernetes. That is mostly nothing.
func VersionSuffix(kind string) string {
	for prefix, suffix := range versionSuffixes {
		if strings.HasPrefix(kind, prefix) {
			return suffix
		}
	}
	return ""
}

// MadeUp says which parts of a Cluster classcheck has made up. A fault that is due to one of them is not the user's.
type MadeUp struct {
	// Whole is set if the user gave no Cluster at all.
	Whole bool
	// Variables and Workers have the names of those that are made up.
	Variables []string
	Workers   []string
	// Replicas is set if the numbers of machines come from ${VAR}s that were guessed.
	Replicas bool
}

// MadeUpCluster returns an example Cluster of the class, which sets no variable and has no workers.
// Its positions all name the class's file.
func (c *Class) MadeUpCluster() *Cluster {
	kind := ClusterKind.WithVersion(clusterv1.GroupVersion.Version)
	topology := map[string]any{"version": c.exampleVersion()}
	if c.Target.Serves(kind) {
		topology["classRef"] = map[string]any{"name": c.GetName()}
	} else {
		kind.Version = "v1beta1"
		topology["class"] = c.GetName()
	}

	// A managed control plane has no machines, and no field for their number.
	if _, hasMachines := fieldpath.Keys("spec", "controlPlane", "machineInfrastructure").Lookup(c.Object.Object); hasMachines {
		topology["controlPlane"] = map[string]any{"replicas": int64(1)}
	}

	network := map[string]any{
		"serviceDomain": "cluster.local",
		"pods":          map[string]any{"cidrBlocks": []any{"192.168.0.0/16"}},
		"services":      map[string]any{"cidrBlocks": []any{"10.128.0.0/12"}},
	}

	cluster := &unstructured.Unstructured{Object: map[string]any{
		"spec": map[string]any{"clusterNetwork": network, "topology": topology},
	}}
	cluster.SetGroupVersionKind(kind)
	cluster.SetNamespace(c.GetNamespace())
	cluster.SetName("example")
	return &Cluster{Object: manifest.Built(cluster, c.File.Name), Class: c, MadeUp: MadeUp{Whole: true}}
}

// NewCluster returns the MadeUpCluster of the class called NAME or NAMESPACE/NAME.
func (in *Input) NewCluster(className string) (*Cluster, error) {
	var found []*Class
	var names []string
	for _, class := range in.Classes {
		fullName := class.GetNamespace() + "/" + class.GetName()
		if className == class.GetName() || className == fullName {
			found = append(found, class)
		}
		names = append(names, class.GetName(), fullName)
	}

	if len(found) == 0 {
		return nil, fmt.Errorf("the input has no ClusterClass %q%s", className, suggest.Hint(className, names))
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("the input has a ClusterClass %q in several namespaces; name it as NAMESPACE/NAME", className)
	}

	cluster := found[0].MadeUpCluster()
	cluster.classes = in.Classes
	return cluster, nil
}

// exampleVersion returns the last version of Kubernetes that the class lists, or else one that its control plane accepts.
func (c *Class) exampleVersion() string {
	if versions := c.KubernetesVersions(); len(versions) > 0 {
		return versions[len(versions)-1]
	}

	for _, ref := range templateReferences(c.Unstructured) {
		if ref.instantiated && ref.path.HasPrefix(fieldpath.Keys("spec", "controlPlane")) {
			return c.versionFor(instanceKind(ref.kind))
		}
	}
	return ExampleVersion
}

// versionFor returns the example version with the suffix that a control plane's kind is known for, or that its schema asks for.
func (c *Class) versionFor(controlPlane schema.GroupVersionKind) string {
	field := crd.At(c.Schema(controlPlane), fieldpath.Keys("spec", "version"))
	known := VersionSuffix(controlPlane.Kind)

	for _, suffix := range slices.Concat([]string{known}, slices.Sorted(maps.Values(versionSuffixes))) {
		if len(crd.Check(field, ExampleVersion+suffix)) == 0 {
			return ExampleVersion + suffix
		}
	}
	return ExampleVersion + known
}

// KubernetesVersions returns the versions of Kubernetes that the class lists, oldest first.
func (c *Class) KubernetesVersions() []string {
	var versions []string
	for _, item := range fieldpath.Keys("spec", "kubernetesVersions").Items(c.Object.Object) {
		versions = append(versions, item.Text(c.Object.Object))
	}
	return versions
}

// WithAllWorkers returns a copy with an example worker of each worker class that the Cluster does not use.
func (c *Cluster) WithAllWorkers() *Cluster {
	content := c.DeepCopy()
	var added []string
	for _, list := range workerLists {
		keys := []string{"spec", "topology", "workers", list}
		workers, _, _ := unstructured.NestedSlice(content.Object, keys...)

		for i, class := range c.Class.Texts(fieldpath.Keys("spec", "workers", list), "class") {
			usesClass := func(worker any) bool { return fieldpath.Keys("class").Text(worker) == class }
			if !slices.ContainsFunc(workers, usesClass) {
				name := unusedWorkerName(workers, i)
				workers = append(workers, map[string]any{"class": class, "name": name, "replicas": int64(1)})
				added = append(added, name)
			}
		}

		if len(workers) > 0 {
			_ = unstructured.SetNestedSlice(content.Object, workers, keys...) // Admission reports a topology that is no map.
		}
	}

	completed := c.WithSource(c.WithContent(content))
	completed.MadeUp.Workers = slices.Concat(c.MadeUp.Workers, added)
	return completed
}

// unusedWorkerName returns "example-N" for the first N, from first on, that gives a name which no worker has.
func unusedWorkerName(workers []any, first int) string {
	for number := first; ; number++ {
		name := fmt.Sprint("example-", number)
		hasName := func(worker any) bool { return fieldpath.Keys("name").Text(worker) == name }
		if !slices.ContainsFunc(workers, hasName) {
			return name
		}
	}
}
