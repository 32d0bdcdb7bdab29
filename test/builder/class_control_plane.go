package builder

import (
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// ControlPlaneLabel sets a label of the control plane and its machines.
func (b ClassBuilder) ControlPlaneLabel(key, text string) ClassBuilder {
	metadata := &b.class.Spec.ControlPlane.Metadata
	metadata.Labels = withEntry(metadata.Labels, key, text)
	return b
}

// ControlPlaneAnnotation sets an annotation of the control plane and its machines.
func (b ClassBuilder) ControlPlaneAnnotation(key, text string) ClassBuilder {
	metadata := &b.class.Spec.ControlPlane.Metadata
	metadata.Annotations = withEntry(metadata.Annotations, key, text)
	return b
}

// ControlPlaneNaming sets the Go template for the name of the control plane.
func (b ClassBuilder) ControlPlaneNaming(template string) ClassBuilder {
	b.class.Spec.ControlPlane.Naming.Template = template
	return b
}

// ControlPlaneHealthCheck sets the MachineHealthCheck of the control plane's machines.
func (b ClassBuilder) ControlPlaneHealthCheck(check clusterv1.ControlPlaneClassHealthCheck) ClassBuilder {
	b.class.Spec.ControlPlane.HealthCheck = *check.DeepCopy()
	return b
}

// ControlPlaneReadinessGate adds conditions that a control plane machine needs to be ready.
func (b ClassBuilder) ControlPlaneReadinessGate(gates ...clusterv1.MachineReadinessGate) ClassBuilder {
	b.class.Spec.ControlPlane.ReadinessGates = appendCopy(b.class.Spec.ControlPlane.ReadinessGates, gates...)
	return b
}

// ControlPlaneTaint adds taints to the control plane's nodes.
func (b ClassBuilder) ControlPlaneTaint(taints ...clusterv1.MachineTaint) ClassBuilder {
	b.class.Spec.ControlPlane.Taints = appendCopy(b.class.Spec.ControlPlane.Taints, taints...)
	return b
}

// ControlPlaneNodeDrainTimeout limits how long the deletion of a control plane machine waits for its node to drain.
func (b ClassBuilder) ControlPlaneNodeDrainTimeout(seconds int32) ClassBuilder {
	b.class.Spec.ControlPlane.Deletion.NodeDrainTimeoutSeconds = &seconds
	return b
}

// ControlPlaneNodeVolumeDetachTimeout limits how long the deletion of a control plane machine waits for its volumes to detach.
func (b ClassBuilder) ControlPlaneNodeVolumeDetachTimeout(seconds int32) ClassBuilder {
	b.class.Spec.ControlPlane.Deletion.NodeVolumeDetachTimeoutSeconds = &seconds
	return b
}

// ControlPlaneNodeDeletionTimeout limits how long the deletion of a control plane machine tries to delete its node.
func (b ClassBuilder) ControlPlaneNodeDeletionTimeout(seconds int32) ClassBuilder {
	b.class.Spec.ControlPlane.Deletion.NodeDeletionTimeoutSeconds = &seconds
	return b
}
