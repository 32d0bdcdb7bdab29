package builder

import (
	"fmt"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// A PoolClassBuilder makes a MachinePool class, for [ClassBuilder.PoolClass].
type PoolClassBuilder struct {
	spec clusterv1.MachinePoolClass
	// machine and bootstrap are nil if the provider's templates are used.
	machine, bootstrap *TemplateBuilder
}

// PoolClass starts a MachinePool class that uses the provider's templates.
func PoolClass(name string) PoolClassBuilder {
	return PoolClassBuilder{spec: clusterv1.MachinePoolClass{Class: name}}
}

// Machine gives the class an infrastructure template of its own, in place of the provider's.
func (b PoolClassBuilder) Machine(template TemplateBuilder) PoolClassBuilder {
	b.machine = &template
	return b
}

// Bootstrap gives the class a bootstrap template of its own, in place of the provider's.
func (b PoolClassBuilder) Bootstrap(template TemplateBuilder) PoolClassBuilder {
	b.bootstrap = &template
	return b
}

// Label sets a label of each MachinePool and its machines.
func (b PoolClassBuilder) Label(key, text string) PoolClassBuilder {
	b.spec.Metadata.Labels = withEntry(b.spec.Metadata.Labels, key, text)
	return b
}

// Annotation sets an annotation of each MachinePool and its machines.
func (b PoolClassBuilder) Annotation(key, text string) PoolClassBuilder {
	b.spec.Metadata.Annotations = withEntry(b.spec.Metadata.Annotations, key, text)
	return b
}

// Naming sets the Go template for the name of each MachinePool.
func (b PoolClassBuilder) Naming(template string) PoolClassBuilder {
	b.spec.Naming.Template = template
	return b
}

// FailureDomains adds failure domains for the machines.
func (b PoolClassBuilder) FailureDomains(names ...string) PoolClassBuilder {
	b.spec.FailureDomains = appendCopy(b.spec.FailureDomains, names...)
	return b
}

// Taint adds taints to the machines' nodes.
func (b PoolClassBuilder) Taint(taints ...clusterv1.MachineTaint) PoolClassBuilder {
	b.spec.Taints = appendCopy(b.spec.Taints, taints...)
	return b
}

// MinReadySeconds sets how long a machine has to be ready before it counts as available.
func (b PoolClassBuilder) MinReadySeconds(seconds int32) PoolClassBuilder {
	b.spec.MinReadySeconds = &seconds
	return b
}

// NodeDrainTimeout limits how long the deletion of a machine waits for its node to drain.
func (b PoolClassBuilder) NodeDrainTimeout(seconds int32) PoolClassBuilder {
	b.spec.Deletion.NodeDrainTimeoutSeconds = &seconds
	return b
}

// NodeVolumeDetachTimeout limits how long the deletion of a machine waits for its volumes to detach.
func (b PoolClassBuilder) NodeVolumeDetachTimeout(seconds int32) PoolClassBuilder {
	b.spec.Deletion.NodeVolumeDetachTimeoutSeconds = &seconds
	return b
}

// NodeDeletionTimeout limits how long the deletion of a machine tries to delete its node.
func (b PoolClassBuilder) NodeDeletionTimeout(seconds int32) PoolClassBuilder {
	b.spec.Deletion.NodeDeletionTimeoutSeconds = &seconds
	return b
}

// templates returns the class's own templates, or else the provider's.
func (b PoolClassBuilder) templates(provider Provider) workerTemplates {
	templates := workerTemplates{
		class:         b.spec.Class,
		machine:       provider.MachinePool,
		machineFrom:   "Provider.MachinePool",
		bootstrap:     provider.Bootstrap,
		bootstrapFrom: "Provider.Bootstrap",
	}
	return templates.withOwn("PoolClass", b.machine, b.bootstrap)
}

// build returns the MachinePool class, and records its mistakes in found.
func (b PoolClassBuilder) build(provider Provider, found *mistakes) clusterv1.MachinePoolClass {
	class := *b.spec.DeepCopy()
	if class.Class == "" {
		found.addf("Pool or PoolClass: a MachinePool class has no name")
	}
	found.checkKeys(fmt.Sprintf("PoolClass(%q).", class.Class), class.Metadata.Labels, class.Metadata.Annotations)

	templates := b.templates(provider)
	class.Infrastructure.TemplateRef = templates.machine.reference
	class.Bootstrap.TemplateRef = templates.bootstrap.reference
	return class
}
