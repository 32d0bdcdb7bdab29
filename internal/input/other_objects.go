package input

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/classcheck/classcheck/internal/input/capimanifests"
	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// The functions in this file serve Sources.AllObjects. They give each class the objects that belong
// to no class or Cluster, such as an identity, and the CRDs that the class itself does not need.

// servedCoreKinds are Kubernetes' own kinds that every backend serves, and clears after a case.
var servedCoreKinds = []schema.GroupKind{{Kind: "Secret"}, {Kind: "ConfigMap"}}

// resolveOthers gives each class the input's other objects and CRDs.
// If the input has no Cluster with a topology, it makes WithoutCluster, and all objects count as others.
func (in *Input) resolveOthers(objects *ObjectSet, catalog *Catalog) {
	catalog.mu.Lock()
	defer catalog.mu.Unlock()

	others := objects.Unused()
	classes := in.Classes
	if len(in.Clusters) == 0 {
		others = objects.All()
		in.WithoutCluster = objects.classWithoutCluster()
		classes = []*Class{in.WithoutCluster}
	}

	others = slices.DeleteFunc(others, func(object *manifest.Object) bool {
		return !catalog.knows(kindOf(object)) && !slices.Contains(servedCoreKinds, kindOf(object))
	})
	for _, class := range classes {
		for _, object := range others {
			class.Others = append(class.Others, objects.Use(object, objects.namespaceBeside(object, class)))
		}
		catalog.addCRDsOfObjects(class, class.Others)
		catalog.addRemainingCRDs(class)
		slices.SortFunc(class.CRDs.Definitions, func(a, b Definition) int { return strings.Compare(a.Name, b.Name) })
	}
}

// classWithoutCluster returns the class from which a server gets its CRDs and settings if there is no Cluster.
// It is a flavor, since nothing is installed for one. Its only member is its namespace, which is never sent.
func (s *ObjectSet) classWithoutCluster() *Class {
	name := cmp.Or(s.namespace, metav1.NamespaceDefault)
	namespace := &unstructured.Unstructured{}
	namespace.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Namespace"))
	namespace.SetName(name)

	class := s.emptyClass(manifest.Built(namespace, ""), name)
	class.Problems = nil
	class.Members = []Member{{Role: model.RoleCluster, Object: class.Object}}
	return class
}

// addRemainingCRDs gives a class each CRD of the input that it does not have yet, in its storage version.
func (c *Catalog) addRemainingCRDs(class *Class) {
	byName := func(a, b schema.GroupKind) int { return strings.Compare(a.String(), b.String()) }
	for _, kind := range slices.SortedFunc(maps.Keys(c.sources), byName) {
		if capimanifests.CRD(kind) != nil || class.CRDs.find(kind) != nil {
			continue
		}

		// No object needs this CRD, so a fault in it is only a warning.
		entry := c.lookup(kind)
		for _, problem := range entry.problems {
			class.Notices = append(class.Notices, model.Notice{Problem: problem.WithHint("; it is not served"), Kind: model.Warning})
		}
		if entry.definition == nil {
			continue
		}

		version, _ := apihelpers.GetCRDStorageVersion(entry.definition) // Without one, addCRD reports the versions.
		stored := kind.WithVersion(version)
		c.addCRD(class, kindUse{kind: stored, template: stored, owner: entry.source, contract: crd.ContractV1Beta2, isOutsideClass: true})
	}
}
