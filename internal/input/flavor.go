package input

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// A flavor is a plain Cluster, one without a topology, with the objects that the user has written for it.
//
// A server needs the same for a flavor as for a class: CRDs, webhooks and settings. So a flavor is a Class too.
// Its Object is the Cluster, its Templates are the other objects, and it has neither variables nor patches.

// PlainClusters says when the Clusters without a topology are judged.
type PlainClusters int

// The choices.
const (
	// SkipPlainClusters lists them as not applied.
	SkipPlainClusters PlainClusters = iota
	// PlainClustersWithoutClass judges them if the input has no ClusterClass.
	PlainClustersWithoutClass
	// AllPlainClusters judges them in any input.
	AllPlainClusters
)

// A Member is one of a flavor's objects. A template that several groups of machines share is a member in each role.
type Member struct {
	Role model.Role
	*manifest.Object
}

// IsFlavor reports whether the class stands for a plain Cluster.
func (c *Class) IsFlavor() bool { return len(c.Members) > 0 }

// IsPlainCluster reports whether an object is a Cluster that refers to its own objects in place of having a topology.
func IsPlainCluster(object *manifest.Object) bool {
	return kindOf(object) == ClusterKind && !hasTopology(object) && hasAnyField(object, []fieldpath.Path{infrastructureRefPath, controlPlaneRefPath})
}

// resolveFlavors adds a Cluster and a flavor for each plain Cluster, if those are to be judged.
func (in *Input) resolveFlavors(objects *ObjectSet, catalog *Catalog) []*Class {
	hasClass := len(objects.OfKind(classKind)) > 0
	if objects.plainClusters == SkipPlainClusters || (objects.plainClusters == PlainClustersWithoutClass && hasClass) {
		return nil
	}

	var flavors []*Class
	for _, object := range objects.OfKind(ClusterKind) {
		if IsPlainCluster(object) {
			flavors = append(flavors, newFlavor(object, objects))
		}
	}

	// What belongs to no Cluster is known only now.
	rest := objects.Unused()
	for _, flavor := range flavors {
		flavor.addRest(rest, objects, catalog)
		catalog.addFlavorCRDs(flavor)
		in.Clusters = append(in.Clusters, &Cluster{Object: flavor.Object, Class: flavor})
	}
	return flavors
}

// newFlavor follows the references of a plain Cluster, and finds the objects that name it as theirs.
func newFlavor(cluster *manifest.Object, objects *ObjectSet) *Class {
	flavor := objects.emptyClass(cluster, objects.namespaceOfPlain(cluster))
	flavor.Members = []Member{{Role: model.RoleCluster, Object: flavor.Object}}

	flavor.follow(flavor.Object, infrastructureRefPath, model.RoleInfrastructure, objects)
	controlPlane := flavor.follow(flavor.Object, controlPlaneRefPath, model.RoleControlPlane, objects)
	if controlPlane != nil {
		for _, path := range controlPlaneMachinePaths {
			flavor.followTemplate(controlPlane, path, model.RoleControlPlane.Infrastructure(), objects)
		}
		flavor.addHealthCheck(model.RoleControlPlane, controlPlaneLabels(controlPlane), objects)
	}

	for _, deployment := range flavor.ownObjects("MachineDeployment", objects) {
		role := model.MachineDeployment(deployment.GetName())
		worker := flavor.addMember(role, deployment, objects)
		flavor.followTemplate(worker, workerInfrastructurePath, role.Infrastructure(), objects)
		flavor.followTemplate(worker, workerBootstrapPath, role.Bootstrap(), objects)
		flavor.addHealthCheck(role, deploymentLabels(worker), objects)
	}
	for _, pool := range flavor.ownObjects("MachinePool", objects) {
		role := model.MachinePool(pool.GetName())
		worker := flavor.addMember(role, pool, objects)
		flavor.follow(worker, workerInfrastructurePath, role.Infrastructure(), objects)
		flavor.follow(worker, workerBootstrapPath, role.Bootstrap(), objects)
	}
	return flavor
}

// namespaceOfPlain returns the namespace of a plain Cluster. One that has none can work only where its workers are.
func (s *ObjectSet) namespaceOfPlain(cluster *manifest.Object) string {
	for _, object := range s.objects {
		key := Key{Kind: ClusterKind, Namespace: object.GetNamespace(), Name: ClusterNameOf(object)}
		if key.Namespace != "" && s.Find(key) == cluster {
			return key.Namespace
		}
	}
	return s.NamespaceOf(cluster)
}

// addMember gives one of the set's objects a role, and returns it in the flavor's namespace.
func (c *Class) addMember(role model.Role, object *manifest.Object, objects *ObjectSet) *manifest.Object {
	member := c.Template(kindOf(object), object.GetName())
	if member == nil {
		member = objects.Use(object, c.GetNamespace())
		c.Templates = append(c.Templates, member)
	}
	c.Members = append(c.Members, Member{Role: role, Object: member})
	return member
}

// follow adds the object that a reference leads to, and returns it. It returns nil if the
// owner has no such reference, or if the input lacks the object, which it records as a problem.
func (c *Class) follow(owner *manifest.Object, path fieldpath.Path, role model.Role, objects *ObjectSet) *manifest.Object {
	ref, isSet := referenceAt(owner, path)
	if !isSet {
		return nil
	}

	key := Key{Kind: ref.kind.GroupKind(), Namespace: c.GetNamespace(), Name: ref.name}
	if object := objects.Find(key); object != nil {
		return c.addMember(role, object, objects)
	}
	c.Problems = append(c.Problems, objects.missingProblem(owner, path, key))
	return nil
}

// followTemplate is follow for a reference from which each machine gets a copy, and so has to lead to a template.
func (c *Class) followTemplate(owner *manifest.Object, path fieldpath.Path, role model.Role, objects *ObjectSet) {
	object := c.follow(owner, path, role, objects)
	if object != nil && !strings.HasSuffix(object.GetKind(), crd.TemplateSuffix) {
		message := fmt.Sprintf("each machine gets a copy, so this must be a template, such as a %s%s", object.GetKind(), crd.TemplateSuffix)
		c.Problems = append(c.Problems, owner.Problem(model.StageReconcile, path.Child("kind"), message))
	}
}

// ownObjects returns the objects of one of Cluster API's kinds that name the flavor's Cluster as theirs.
func (c *Class) ownObjects(kind string, objects *ObjectSet) []*manifest.Object {
	all := objects.OfKind(schema.GroupKind{Group: ClusterKind.Group, Kind: kind})
	return slices.DeleteFunc(all, func(object *manifest.Object) bool { return !c.owns(object, objects) })
}

// owns reports whether an object names the flavor's Cluster in spec.clusterName.
func (c *Class) owns(object *manifest.Object, objects *ObjectSet) bool {
	isInNamespace := objects.FitsAnyNamespace(object) || objects.NamespaceOf(object) == c.GetNamespace()
	return isInNamespace && ClusterNameOf(object) == c.GetName()
}

// addHealthCheck adds the first health check that watches the machines with these labels, and no others.
func (c *Class) addHealthCheck(owner model.Role, machines labels.Set, objects *ObjectSet) {
	machines[clusterv1.ClusterNameLabel] = c.GetName()
	for _, check := range c.ownObjects("MachineHealthCheck", objects) {
		selector := selectorOf(check)
		selectsAll := selector.Matches(labels.Set{clusterv1.ClusterNameLabel: c.GetName()})
		if selector.Matches(machines) && !selectsAll && !c.selectsOtherDeployment(selector, owner, objects) {
			c.addMember(owner.HealthCheck(), check, objects)
			return
		}
	}
}

// selectsOtherDeployment reports whether a selector takes in the machines of a MachineDeployment that does not have a role.
func (c *Class) selectsOtherDeployment(selector labels.Selector, role model.Role, objects *ObjectSet) bool {
	return slices.ContainsFunc(c.ownObjects("MachineDeployment", objects), func(deployment *manifest.Object) bool {
		return model.MachineDeployment(deployment.GetName()) != role && selector.Matches(deploymentLabels(deployment))
	})
}

// selectorOf returns a health check's selector. One that is malformed selects nothing, and admission reports it.
func selectorOf(check *manifest.Object) labels.Selector {
	value, _ := fieldpath.Keys("spec", "selector").Lookup(check.Object)
	fields, _ := value.(map[string]any)

	var written metav1.LabelSelector
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &written); err != nil {
		return labels.Nothing()
	}
	selector, err := metav1.LabelSelectorAsSelector(&written)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}

// controlPlaneLabels returns the labels that a control plane gives its machines.
func controlPlaneLabels(controlPlane *manifest.Object) labels.Set {
	set := labelsAt(controlPlane, fieldpath.Keys("spec", "machineTemplate", "metadata", "labels"))
	set[clusterv1.MachineControlPlaneLabel] = ""
	set[clusterv1.MachineControlPlaneNameLabel] = controlPlane.GetName()
	return set
}

// deploymentLabels returns the labels that a MachineDeployment gives its machines.
func deploymentLabels(deployment *manifest.Object) labels.Set {
	set := labelsAt(deployment, fieldpath.Keys("spec", "template", "metadata", "labels"))
	set[clusterv1.ClusterNameLabel] = ClusterNameOf(deployment)
	set[clusterv1.MachineDeploymentNameLabel] = deployment.GetName()
	return set
}

// labelsAt returns a copy of the map of labels at a path.
func labelsAt(object *manifest.Object, path fieldpath.Path) labels.Set {
	written, _ := path.Lookup(object.Object)

	set := labels.Set{}
	for _, leaf := range path.Leaves(written) {
		if value, isText := leaf.Value.(string); isText {
			set[leaf.Path.Last()] = value
		}
	}
	return set
}

// addRest adds the objects that have no role and that a server can judge, such as an identity or a single Machine.
func (c *Class) addRest(rest []*manifest.Object, objects *ObjectSet, catalog *Catalog) {
	for _, object := range rest {
		if kindOf(object) == ClusterKind || !catalog.knows(kindOf(object)) || objects.belongsToOtherCluster(object, c) {
			continue
		}

		member := objects.Use(object, objects.namespaceBeside(object, c))
		c.Templates = append(c.Templates, member)
		c.Members = append(c.Members, Member{Role: model.Other(object.GetKind(), object.GetName()), Object: member})
		c.checkReferences(member, objects)
	}
}

// namespaceBeside returns the namespace of an object that stands beside a flavor: its own, or else the flavor's.
func (s *ObjectSet) namespaceBeside(object *manifest.Object, flavor *Class) string {
	if s.FitsAnyNamespace(object) {
		return flavor.GetNamespace()
	}
	return s.NamespaceOf(object)
}

// belongsToOtherCluster reports whether an object is for another of the set's Clusters than a flavor's, or for a class.
func (s *ObjectSet) belongsToOtherCluster(object *manifest.Object, flavor *Class) bool {
	owner := s.Find(Key{Kind: ClusterKind, Namespace: s.NamespaceOf(object), Name: ClusterNameOf(object)})
	return owner != nil && (owner.GetName() != flavor.GetName() || s.namespaceOfPlain(owner) != flavor.GetNamespace())
}

// checkReferences records a problem for each reference of an object without a role that leads nowhere.
func (c *Class) checkReferences(object *manifest.Object, objects *ObjectSet) {
	if name := ClusterNameOf(object); name != "" && !c.owns(object, objects) {
		key := Key{Kind: ClusterKind, Namespace: object.GetNamespace(), Name: name}
		c.Problems = append(c.Problems, objects.missingProblem(object, clusterNamePath, key))
	}

	for _, ref := range objectReferences(object) {
		key := Key{Kind: ref.kind.GroupKind(), Namespace: object.GetNamespace(), Name: ref.name}
		if objects.Find(key) == nil {
			c.Problems = append(c.Problems, objects.missingProblem(object, ref.path, key))
		}
	}
}
