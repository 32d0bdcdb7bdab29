package builder

import (
	"errors"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A ClassBuilder makes a v1beta2 ClusterClass.
type ClassBuilder struct {
	name, namespace string
	provider        Provider
	// class has the fields that the methods set as they are. Build adds the rest to a copy.
	class     clusterv1.ClusterClass
	workers   []WorkerClassBuilder
	pools     []PoolClassBuilder
	edits     []func(*clusterv1.ClusterClass)
	variables []VariableBuilder
	patches   []PatchBuilder
}

// Class starts a class from a provider's templates. It has no workers yet.
func Class(name string, provider Provider) ClassBuilder {
	// The CRDs are copied, so that the caller may go on changing the provider's.
	crds := make([]*apiextensionsv1.CustomResourceDefinition, len(provider.CRDs))
	for i, definition := range provider.CRDs {
		crds[i] = definition.DeepCopy()
	}
	provider.CRDs = crds
	return ClassBuilder{name: name, provider: provider}
}

// InNamespace puts the class and its templates in a namespace.
func (b ClassBuilder) InNamespace(namespace string) ClassBuilder {
	b.namespace = namespace
	return b
}

// Label sets a label of the ClusterClass.
func (b ClassBuilder) Label(key, text string) ClassBuilder {
	b.class.Labels = withEntry(b.class.Labels, key, text)
	return b
}

// Annotation sets an annotation of the ClusterClass.
func (b ClassBuilder) Annotation(key, text string) ClassBuilder {
	b.class.Annotations = withEntry(b.class.Annotations, key, text)
	return b
}

// KubernetesVersions adds versions that Clusters of the class may have, oldest first.
func (b ClassBuilder) KubernetesVersions(versions ...string) ClassBuilder {
	b.class.Spec.KubernetesVersions = appendCopy(b.class.Spec.KubernetesVersions, versions...)
	return b
}

// InfrastructureNaming sets the Go template for the name of the Cluster's infrastructure object.
func (b ClassBuilder) InfrastructureNaming(template string) ClassBuilder {
	b.class.Spec.Infrastructure.Naming.Template = template
	return b
}

// Worker adds MachineDeployment classes that have only a name and the provider's templates.
func (b ClassBuilder) Worker(classes ...string) ClassBuilder {
	for _, name := range classes {
		b.workers = appendCopy(b.workers, WorkerClass(name))
	}
	return b
}

// WorkerClass adds MachineDeployment classes with settings or templates of their own.
func (b ClassBuilder) WorkerClass(classes ...WorkerClassBuilder) ClassBuilder {
	b.workers = appendCopy(b.workers, classes...)
	return b
}

// Pool adds MachinePool classes that have only a name and the provider's templates.
func (b ClassBuilder) Pool(classes ...string) ClassBuilder {
	for _, name := range classes {
		b.pools = appendCopy(b.pools, PoolClass(name))
	}
	return b
}

// PoolClass adds MachinePool classes with settings or templates of their own.
func (b ClassBuilder) PoolClass(classes ...PoolClassBuilder) ClassBuilder {
	b.pools = appendCopy(b.pools, classes...)
	return b
}

// Variable adds variables.
func (b ClassBuilder) Variable(variables ...VariableBuilder) ClassBuilder {
	b.variables = appendCopy(b.variables, variables...)
	return b
}

// Patch adds patches, which Cluster API applies in order.
func (b ClassBuilder) Patch(patches ...PatchBuilder) ClassBuilder {
	b.patches = appendCopy(b.patches, patches...)
	return b
}

// Edit changes the ClusterClass with a function, for what no other method sets. Edits run
// in order, after all other methods, and what they write is not checked.
func (b ClassBuilder) Edit(edit func(*clusterv1.ClusterClass)) ClassBuilder {
	b.edits = appendCopy(b.edits, edit)
	return b
}

// Build returns the class alone; [Objects] adds its templates and CRDs.
func (b ClassBuilder) Build() (*clusterv1.ClusterClass, error) {
	class, _, err := b.build()
	return class, err
}

// objects returns the class, its templates and the provider's CRDs.
func (b ClassBuilder) objects() ([]client.Object, error) {
	class, templates, err := b.build()
	if err != nil {
		return nil, err
	}

	objects := []client.Object{class}
	for _, template := range templates {
		template.SetNamespace(class.Namespace)
		objects = append(objects, template)
	}
	for _, definition := range b.provider.CRDs {
		objects = append(objects, definition.DeepCopy())
	}
	return objects, nil
}

// build returns the class and its templates, or an error with all their mistakes.
func (b ClassBuilder) build() (*clusterv1.ClusterClass, []*unstructured.Unstructured, error) {
	if b.name == "" {
		return nil, nil, errors.New("building a ClusterClass: it has no name; start it with Class(name, provider)")
	}
	if err := b.provider.check(); err != nil {
		return nil, nil, fmt.Errorf("building ClusterClass %s: Class(%q, provider): %w", b.name, b.name, err)
	}

	var found mistakes
	templates := b.buildTemplates(&found)
	class := b.buildClass(&found)
	applyEdits(class, b.edits, &found)
	if len(found) > 0 {
		return nil, nil, found.toError("ClusterClass", b.name)
	}
	// An edit may have put in a map or a slice that its caller still holds.
	return class.DeepCopy(), templates, nil
}

// buildClass returns the class as it is before the edits, and records its mistakes in found.
func (b ClassBuilder) buildClass(found *mistakes) *clusterv1.ClusterClass {
	class := b.class.DeepCopy()
	class.SetGroupVersionKind(clusterv1.GroupVersion.WithKind("ClusterClass"))
	class.Name = b.name
	class.Namespace = b.namespace
	found.checkKeys("", class.Labels, class.Annotations)

	spec := &class.Spec
	spec.Infrastructure.TemplateRef = b.provider.InfrastructureCluster.reference
	spec.ControlPlane.TemplateRef = b.provider.ControlPlane.reference
	spec.ControlPlane.MachineInfrastructure.TemplateRef = b.provider.ControlPlaneMachine.reference
	found.checkKeys("ControlPlane", spec.ControlPlane.Metadata.Labels, spec.ControlPlane.Metadata.Annotations)

	for _, worker := range b.workers {
		spec.Workers.MachineDeployments = append(spec.Workers.MachineDeployments, worker.build(b.provider, found))
	}
	for _, pool := range b.pools {
		spec.Workers.MachinePools = append(spec.Workers.MachinePools, pool.build(b.provider, found))
	}
	for _, variable := range b.variables {
		spec.Variables = append(spec.Variables, variable.build(found))
	}
	for _, patch := range b.patches {
		spec.Patches = append(spec.Patches, patch.build(b, found))
	}
	return class
}
