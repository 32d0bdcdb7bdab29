package builder

import (
	"fmt"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// A MachinePoolBuilder makes a MachinePool of a Cluster's topology, for [ClusterBuilder.Pool].
type MachinePoolBuilder struct {
	spec      clusterv1.MachinePoolTopology
	overrides []Setting
	edits     []func(*clusterv1.MachinePoolTopology)
}

// MachinePool starts a MachinePool of a pool class, with one replica.
func MachinePool(name, class string) MachinePoolBuilder {
	return MachinePoolBuilder{spec: clusterv1.MachinePoolTopology{Name: name, Class: class}}.Replicas(1)
}

// Replicas sets the number of machines.
func (b MachinePoolBuilder) Replicas(replicas int32) MachinePoolBuilder {
	b.spec.Replicas = &replicas
	return b
}

// UnsetReplicas leaves the number of machines out, as for an autoscaler.
func (b MachinePoolBuilder) UnsetReplicas() MachinePoolBuilder {
	b.spec.Replicas = nil
	return b
}

// Override gives a variable another value for this MachinePool.
func (b MachinePoolBuilder) Override(name string, to any) MachinePoolBuilder {
	b.overrides = appendCopy(b.overrides, Override(name, to))
	return b
}

// Label sets a label of the MachinePool and its machines.
func (b MachinePoolBuilder) Label(key, text string) MachinePoolBuilder {
	b.spec.Metadata.Labels = withEntry(b.spec.Metadata.Labels, key, text)
	return b
}

// Annotation sets an annotation of the MachinePool and its machines.
func (b MachinePoolBuilder) Annotation(key, text string) MachinePoolBuilder {
	b.spec.Metadata.Annotations = withEntry(b.spec.Metadata.Annotations, key, text)
	return b
}

// FailureDomains adds failure domains, which take the place of the pool class's.
func (b MachinePoolBuilder) FailureDomains(names ...string) MachinePoolBuilder {
	b.spec.FailureDomains = appendCopy(b.spec.FailureDomains, names...)
	return b
}

// Edit changes this entry of the topology with a function, for what no other method sets. Edits run
// in order, after all other methods, and what they write is not checked.
func (b MachinePoolBuilder) Edit(edit func(*clusterv1.MachinePoolTopology)) MachinePoolBuilder {
	b.edits = appendCopy(b.edits, edit)
	return b
}

// build returns the entry of the topology, and records its mistakes in all.
func (b MachinePoolBuilder) build(all *mistakes) clusterv1.MachinePoolTopology {
	var found mistakes
	pool := b.spec.DeepCopy()
	call := fmt.Sprintf("MachinePool(%q, %q)", pool.Name, pool.Class)
	if pool.Name == "" || pool.Class == "" {
		found.addf("it needs a name and a class")
	}
	found.checkKeys("", pool.Metadata.Labels, pool.Metadata.Annotations)
	pool.Variables.Overrides = clusterVariables(b.overrides, &found)

	applyEdits(pool, b.edits, &found)
	all.addIn(call, found)
	return *pool.DeepCopy()
}
