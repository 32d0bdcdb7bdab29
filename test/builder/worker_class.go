package builder

import (
	"fmt"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// A WorkerClassBuilder makes a MachineDeployment class, for [ClassBuilder.WorkerClass].
type WorkerClassBuilder struct {
	spec clusterv1.MachineDeploymentClass
	// machine and bootstrap are nil if the provider's templates are used.
	machine, bootstrap *TemplateBuilder
}

// WorkerClass starts a MachineDeployment class that uses the provider's templates.
func WorkerClass(name string) WorkerClassBuilder {
	return WorkerClassBuilder{spec: clusterv1.MachineDeploymentClass{Class: name}}
}

// Machine gives the class an infrastructure template of its own, in place of the provider's.
func (b WorkerClassBuilder) Machine(template TemplateBuilder) WorkerClassBuilder {
	b.machine = &template
	return b
}

// Bootstrap gives the class a bootstrap template of its own, in place of the provider's.
func (b WorkerClassBuilder) Bootstrap(template TemplateBuilder) WorkerClassBuilder {
	b.bootstrap = &template
	return b
}

// Label sets a label of each MachineDeployment and its machines.
func (b WorkerClassBuilder) Label(key, text string) WorkerClassBuilder {
	b.spec.Metadata.Labels = withEntry(b.spec.Metadata.Labels, key, text)
	return b
}

// Annotation sets an annotation of each MachineDeployment and its machines.
func (b WorkerClassBuilder) Annotation(key, text string) WorkerClassBuilder {
	b.spec.Metadata.Annotations = withEntry(b.spec.Metadata.Annotations, key, text)
	return b
}

// Naming sets the Go template for the name of each MachineDeployment.
func (b WorkerClassBuilder) Naming(template string) WorkerClassBuilder {
	b.spec.Naming.Template = template
	return b
}

// HealthCheck sets the MachineHealthCheck of each MachineDeployment.
func (b WorkerClassBuilder) HealthCheck(check clusterv1.MachineDeploymentClassHealthCheck) WorkerClassBuilder {
	b.spec.HealthCheck = *check.DeepCopy()
	return b
}

// FailureDomain puts the machines in a failure domain.
func (b WorkerClassBuilder) FailureDomain(name string) WorkerClassBuilder {
	b.spec.FailureDomain = name
	return b
}

// RolloutStrategy sets how machines are replaced.
func (b WorkerClassBuilder) RolloutStrategy(strategy clusterv1.MachineDeploymentClassRolloutStrategy) WorkerClassBuilder {
	b.spec.Rollout.Strategy = *strategy.DeepCopy()
	return b
}

// DeletionOrder sets which machines go first when a MachineDeployment shrinks.
func (b WorkerClassBuilder) DeletionOrder(order clusterv1.MachineSetDeletionOrder) WorkerClassBuilder {
	b.spec.Deletion.Order = order
	return b
}

// ReadinessGate adds conditions that a machine needs to be ready.
func (b WorkerClassBuilder) ReadinessGate(gates ...clusterv1.MachineReadinessGate) WorkerClassBuilder {
	b.spec.ReadinessGates = appendCopy(b.spec.ReadinessGates, gates...)
	return b
}

// Taint adds taints to the machines' nodes.
func (b WorkerClassBuilder) Taint(taints ...clusterv1.MachineTaint) WorkerClassBuilder {
	b.spec.Taints = appendCopy(b.spec.Taints, taints...)
	return b
}

// MinReadySeconds sets how long a machine has to be ready before it counts as available.
func (b WorkerClassBuilder) MinReadySeconds(seconds int32) WorkerClassBuilder {
	b.spec.MinReadySeconds = &seconds
	return b
}

// NodeDrainTimeout limits how long the deletion of a machine waits for its node to drain.
func (b WorkerClassBuilder) NodeDrainTimeout(seconds int32) WorkerClassBuilder {
	b.spec.Deletion.NodeDrainTimeoutSeconds = &seconds
	return b
}

// NodeVolumeDetachTimeout limits how long the deletion of a machine waits for its volumes to detach.
func (b WorkerClassBuilder) NodeVolumeDetachTimeout(seconds int32) WorkerClassBuilder {
	b.spec.Deletion.NodeVolumeDetachTimeoutSeconds = &seconds
	return b
}

// NodeDeletionTimeout limits how long the deletion of a machine tries to delete its node.
func (b WorkerClassBuilder) NodeDeletionTimeout(seconds int32) WorkerClassBuilder {
	b.spec.Deletion.NodeDeletionTimeoutSeconds = &seconds
	return b
}

// templates returns the class's own templates, or else the provider's.
func (b WorkerClassBuilder) templates(provider Provider) workerTemplates {
	templates := workerTemplates{
		class:         b.spec.Class,
		machine:       provider.Machine,
		machineFrom:   "Provider.Machine",
		bootstrap:     provider.Bootstrap,
		bootstrapFrom: "Provider.Bootstrap",
	}
	return templates.withOwn("WorkerClass", b.machine, b.bootstrap)
}

// build returns the MachineDeployment class, and records its mistakes in found.
func (b WorkerClassBuilder) build(provider Provider, found *mistakes) clusterv1.MachineDeploymentClass {
	class := *b.spec.DeepCopy()
	if class.Class == "" {
		found.addf("Worker or WorkerClass: a MachineDeployment class has no name")
	}
	found.checkKeys(fmt.Sprintf("WorkerClass(%q).", class.Class), class.Metadata.Labels, class.Metadata.Annotations)

	templates := b.templates(provider)
	class.Infrastructure.TemplateRef = templates.machine.reference
	class.Bootstrap.TemplateRef = templates.bootstrap.reference
	return class
}
