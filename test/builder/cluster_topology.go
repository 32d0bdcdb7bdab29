package builder

import (
	"fmt"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// ClassNamespace sets the namespace of the class, if that is not the Cluster's.
func (b ClusterBuilder) ClassNamespace(namespace string) ClusterBuilder {
	b.cluster.Spec.Topology.ClassRef.Namespace = namespace
	return b.needsTopology("ClassNamespace")
}

// Version sets the version of Kubernetes.
func (b ClusterBuilder) Version(version string) ClusterBuilder {
	b.cluster.Spec.Topology.Version = version
	return b.needsTopology("Version")
}

// Variable sets a variable to anything that marshals to JSON.
func (b ClusterBuilder) Variable(name string, to any) ClusterBuilder {
	b.variables = appendCopy(b.variables, newSetting("Variable", name, to))
	return b.needsTopology("Variable")
}

// ControlPlaneReplicas sets the number of control plane machines.
func (b ClusterBuilder) ControlPlaneReplicas(replicas int32) ClusterBuilder {
	b.cluster.Spec.Topology.ControlPlane.Replicas = &replicas
	return b.needsTopology("ControlPlaneReplicas")
}

// ControlPlaneOverride gives a variable another value for the control plane.
func (b ClusterBuilder) ControlPlaneOverride(name string, to any) ClusterBuilder {
	b.controlPlaneOverrides = appendCopy(b.controlPlaneOverrides, newSetting("ControlPlaneOverride", name, to))
	return b.needsTopology("ControlPlaneOverride")
}

// ControlPlaneHealthCheck replaces or switches off the class's MachineHealthCheck for the control plane.
func (b ClusterBuilder) ControlPlaneHealthCheck(check clusterv1.ControlPlaneTopologyHealthCheck) ClusterBuilder {
	b.cluster.Spec.Topology.ControlPlane.HealthCheck = *check.DeepCopy()
	return b.needsTopology("ControlPlaneHealthCheck")
}

// MachineDeployment adds a MachineDeployment of a worker class, with one replica.
func (b ClusterBuilder) MachineDeployment(name, class string, overrides ...Setting) ClusterBuilder {
	worker := MachineDeployment(name, class)
	worker.overrides = slices.Clone(overrides)
	b.workers = appendCopy(b.workers, worker)
	return b.needsTopology("MachineDeployment")
}

// Worker adds MachineDeployments with settings of their own.
func (b ClusterBuilder) Worker(workers ...MachineDeploymentBuilder) ClusterBuilder {
	b.workers = appendCopy(b.workers, workers...)
	return b.needsTopology("Worker")
}

// MachinePool adds a MachinePool of a pool class, with one replica.
func (b ClusterBuilder) MachinePool(name, class string, overrides ...Setting) ClusterBuilder {
	pool := MachinePool(name, class)
	pool.overrides = slices.Clone(overrides)
	b.pools = appendCopy(b.pools, pool)
	return b.needsTopology("MachinePool")
}

// Pool adds MachinePools with settings of their own.
func (b ClusterBuilder) Pool(pools ...MachinePoolBuilder) ClusterBuilder {
	b.pools = appendCopy(b.pools, pools...)
	return b.needsTopology("Pool")
}

// needsTopology records a mistake if a method that sets a part of the topology was called on a plain Cluster.
func (b ClusterBuilder) needsTopology(method string) ClusterBuilder {
	if b.isPlain {
		b.mistakes = appendCopy(b.mistakes, fmt.Errorf("%s: a PlainCluster has no topology; start with Cluster(name, class)", method))
	}
	return b
}

// completeTopology adds the variables and the workers to a topology, and records its mistakes in found.
func (b ClusterBuilder) completeTopology(topology *clusterv1.Topology, found *mistakes) {
	if topology.ClassRef.Name == "" {
		found.addf(`Cluster(%q, ""): the class is empty; PlainCluster makes a Cluster without one`, b.cluster.Name)
	}
	if topology.Version == "" {
		found.addf(`Version(""): the version is empty`)
	}

	topology.Variables = clusterVariables(b.variables, found)
	topology.ControlPlane.Variables.Overrides = clusterVariables(b.controlPlaneOverrides, found)
	for _, worker := range b.workers {
		topology.Workers.MachineDeployments = append(topology.Workers.MachineDeployments, worker.build(found))
	}
	for _, pool := range b.pools {
		topology.Workers.MachinePools = append(topology.Workers.MachinePools, pool.build(found))
	}
}
