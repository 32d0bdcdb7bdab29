package builder

import (
	"errors"
	"fmt"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// defaultVersion is the version of Kubernetes that a Cluster starts with.
const defaultVersion = "v1.34.1"

// A ClusterBuilder makes a v1beta2 Cluster.
type ClusterBuilder struct {
	// cluster has the fields that the methods set as they are. Build adds the rest to a copy.
	cluster clusterv1.Cluster
	// isPlain is true for a Cluster without a topology.
	isPlain               bool
	workers               []MachineDeploymentBuilder
	pools                 []MachinePoolBuilder
	variables             []Setting
	controlPlaneOverrides []Setting
	edits                 []func(*clusterv1.Cluster)
	// mistakes are those that the methods have found.
	mistakes mistakes
}

// Cluster starts a Cluster of a class, at Kubernetes v1.34.1, with one control plane machine and no workers.
func Cluster(name, class string) ClusterBuilder {
	var b ClusterBuilder
	b.cluster.Name = name
	b.cluster.Spec.Topology.ClassRef.Name = class
	return b.Version(defaultVersion).ControlPlaneReplicas(1)
}

// PlainCluster starts a Cluster without a class. It has no topology, so a method that sets a part of one is a mistake.
func PlainCluster(name string) ClusterBuilder {
	b := ClusterBuilder{isPlain: true}
	b.cluster.Name = name
	return b
}

// InNamespace puts the Cluster in a namespace.
func (b ClusterBuilder) InNamespace(namespace string) ClusterBuilder {
	b.cluster.Namespace = namespace
	return b
}

// Label sets a label of the Cluster.
func (b ClusterBuilder) Label(key, text string) ClusterBuilder {
	b.cluster.Labels = withEntry(b.cluster.Labels, key, text)
	return b
}

// Annotation sets an annotation of the Cluster.
func (b ClusterBuilder) Annotation(key, text string) ClusterBuilder {
	b.cluster.Annotations = withEntry(b.cluster.Annotations, key, text)
	return b
}

// Network sets the ranges of the pods and the services, the domain and the API server's port.
func (b ClusterBuilder) Network(network clusterv1.ClusterNetwork) ClusterBuilder {
	b.cluster.Spec.ClusterNetwork = *network.DeepCopy()
	return b
}

// InfrastructureRef refers to an infrastructure object. With a class, Cluster API sets this itself.
func (b ClusterBuilder) InfrastructureRef(reference clusterv1.ContractVersionedObjectReference) ClusterBuilder {
	b.mistakes = appendCopy(b.mistakes, checkObjectReference("InfrastructureRef", reference)...)
	b.cluster.Spec.InfrastructureRef = reference
	return b
}

// ControlPlaneRef refers to a control plane object. With a class, Cluster API sets this itself.
func (b ClusterBuilder) ControlPlaneRef(reference clusterv1.ContractVersionedObjectReference) ClusterBuilder {
	b.mistakes = appendCopy(b.mistakes, checkObjectReference("ControlPlaneRef", reference)...)
	b.cluster.Spec.ControlPlaneRef = reference
	return b
}

// Edit changes the Cluster with a function, for what no other method sets. Edits run
// in order, after all other methods, and what they write is not checked.
func (b ClusterBuilder) Edit(edit func(*clusterv1.Cluster)) ClusterBuilder {
	b.edits = appendCopy(b.edits, edit)
	return b
}

// Build returns the Cluster.
func (b ClusterBuilder) Build() (*clusterv1.Cluster, error) {
	cluster := b.cluster.DeepCopy()
	if cluster.Name == "" {
		return nil, errors.New("building a Cluster: it has no name; start it with Cluster(name, class) or PlainCluster(name)")
	}
	cluster.SetGroupVersionKind(clusterv1.GroupVersion.WithKind("Cluster"))

	var found mistakes
	found.add(b.mistakes...)
	found.checkKeys("", cluster.Labels, cluster.Annotations)
	if !b.isPlain {
		b.completeTopology(&cluster.Spec.Topology, &found)
	}

	applyEdits(cluster, b.edits, &found)
	if len(found) > 0 {
		return nil, found.toError("Cluster", b.cluster.Name)
	}
	// An edit may have put in a map or a slice that its caller still holds.
	return cluster.DeepCopy(), nil
}

// checkObjectReference returns the mistake of a method that got an incomplete reference, if it did.
func checkObjectReference(method string, reference clusterv1.ContractVersionedObjectReference) mistakes {
	if reference.APIGroup == "" || reference.Kind == "" || reference.Name == "" {
		return mistakes{fmt.Errorf("%s: the reference needs an API group, a kind and a name", method)}
	}
	return nil
}

// objects returns the Cluster alone.
func (b ClusterBuilder) objects() ([]client.Object, error) {
	cluster, err := b.Build()
	return []client.Object{cluster}, err
}
