package builder

import (
	"fmt"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// A MachineDeploymentBuilder makes a MachineDeployment of a Cluster's topology, for [ClusterBuilder.Worker].
type MachineDeploymentBuilder struct {
	spec      clusterv1.MachineDeploymentTopology
	overrides []Setting
	edits     []func(*clusterv1.MachineDeploymentTopology)
}

// MachineDeployment starts a MachineDeployment of a worker class, with one replica.
func MachineDeployment(name, class string) MachineDeploymentBuilder {
	return MachineDeploymentBuilder{spec: clusterv1.MachineDeploymentTopology{Name: name, Class: class}}.Replicas(1)
}

// Replicas sets the number of machines.
func (b MachineDeploymentBuilder) Replicas(replicas int32) MachineDeploymentBuilder {
	b.spec.Replicas = &replicas
	return b
}

// UnsetReplicas leaves the number of machines out, as for an autoscaler.
func (b MachineDeploymentBuilder) UnsetReplicas() MachineDeploymentBuilder {
	b.spec.Replicas = nil
	return b
}

// Override gives a variable another value for this MachineDeployment.
func (b MachineDeploymentBuilder) Override(name string, to any) MachineDeploymentBuilder {
	b.overrides = appendCopy(b.overrides, Override(name, to))
	return b
}

// Label sets a label of the MachineDeployment and its machines.
func (b MachineDeploymentBuilder) Label(key, text string) MachineDeploymentBuilder {
	b.spec.Metadata.Labels = withEntry(b.spec.Metadata.Labels, key, text)
	return b
}

// Annotation sets an annotation of the MachineDeployment and its machines.
func (b MachineDeploymentBuilder) Annotation(key, text string) MachineDeploymentBuilder {
	b.spec.Metadata.Annotations = withEntry(b.spec.Metadata.Annotations, key, text)
	return b
}

// HealthCheck replaces or switches off the worker class's MachineHealthCheck.
func (b MachineDeploymentBuilder) HealthCheck(check clusterv1.MachineDeploymentTopologyHealthCheck) MachineDeploymentBuilder {
	b.spec.HealthCheck = *check.DeepCopy()
	return b
}

// Edit changes this entry of the topology with a function, for what no other method sets. Edits run
// in order, after all other methods, and what they write is not checked.
func (b MachineDeploymentBuilder) Edit(edit func(*clusterv1.MachineDeploymentTopology)) MachineDeploymentBuilder {
	b.edits = appendCopy(b.edits, edit)
	return b
}

// build returns the entry of the topology, and records its mistakes in all.
func (b MachineDeploymentBuilder) build(all *mistakes) clusterv1.MachineDeploymentTopology {
	var found mistakes
	worker := b.spec.DeepCopy()
	call := fmt.Sprintf("MachineDeployment(%q, %q)", worker.Name, worker.Class)
	if worker.Name == "" || worker.Class == "" {
		found.addf("it needs a name and a class")
	}
	found.checkKeys("", worker.Metadata.Labels, worker.Metadata.Annotations)
	worker.Variables.Overrides = clusterVariables(b.overrides, &found)

	applyEdits(worker, b.edits, &found)
	all.addIn(call, found)
	return *worker.DeepCopy()
}
