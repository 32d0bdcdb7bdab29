package builder

import (
	"fmt"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const defaultVersion = "v1.34.1"

// A ClusterBuilder makes a v1beta2 Cluster with a managed topology.
type ClusterBuilder struct {
	name, namespace, class, version string
	replicas                        int32
	workers, pools                  []worker
	variables                       []Setting
}

type worker struct {
	name, class string
	overrides   []Setting
}

// A Setting is a variable with its value.
type Setting struct {
	name  string
	value value
}

// Override gives a variable another value for one MachineDeployment or MachinePool.
func Override(name string, to any) Setting { return Setting{name, freeze(to)} }

// Cluster starts a Cluster of a class, at Kubernetes v1.34.1, with one control plane machine and no workers.
func Cluster(name, class string) ClusterBuilder {
	return ClusterBuilder{name: name, class: class, version: defaultVersion, replicas: 1}
}

// InNamespace puts the Cluster in a namespace.
func (b ClusterBuilder) InNamespace(namespace string) ClusterBuilder {
	b.namespace = namespace
	return b
}

// Version sets the version of Kubernetes.
func (b ClusterBuilder) Version(version string) ClusterBuilder {
	b.version = version
	return b
}

// ControlPlaneReplicas sets the number of control plane machines.
func (b ClusterBuilder) ControlPlaneReplicas(replicas int32) ClusterBuilder {
	b.replicas = replicas
	return b
}

// Variable sets a variable to anything that marshals to JSON.
func (b ClusterBuilder) Variable(name string, to any) ClusterBuilder {
	b.variables = with(b.variables, Setting{name, freeze(to)})
	return b
}

// MachineDeployment adds one, of a worker class, with one replica.
func (b ClusterBuilder) MachineDeployment(name, class string, overrides ...Setting) ClusterBuilder {
	b.workers = with(b.workers, worker{name, class, with(nil, overrides...)})
	return b
}

// MachinePool adds one, of a pool class, with one replica.
func (b ClusterBuilder) MachinePool(name, class string, overrides ...Setting) ClusterBuilder {
	b.pools = with(b.pools, worker{name, class, with(nil, overrides...)})
	return b
}

// Build returns the Cluster.
func (b ClusterBuilder) Build() (*clusterv1.Cluster, error) {
	var err error
	variables := func(settings []Setting) (list []clusterv1.ClusterVariable) {
		for _, setting := range settings {
			list = append(list, clusterv1.ClusterVariable{Name: setting.name, Value: setting.value.json(&err)})
		}
		return list
	}
	cluster := &clusterv1.Cluster{}
	cluster.SetGroupVersionKind(clusterv1.GroupVersion.WithKind("Cluster"))
	cluster.Name, cluster.Namespace = b.name, b.namespace
	topology := &cluster.Spec.Topology
	topology.ClassRef.Name, topology.Version = b.class, b.version
	topology.ControlPlane.Replicas, topology.Variables = new(b.replicas), variables(b.variables)
	for _, w := range b.workers {
		topology.Workers.MachineDeployments = append(topology.Workers.MachineDeployments, clusterv1.MachineDeploymentTopology{
			Name: w.name, Class: w.class, Replicas: new(int32(1)), Variables: clusterv1.MachineDeploymentVariables{Overrides: variables(w.overrides)},
		})
	}
	for _, w := range b.pools {
		topology.Workers.MachinePools = append(topology.Workers.MachinePools, clusterv1.MachinePoolTopology{
			Name: w.name, Class: w.class, Replicas: new(int32(1)), Variables: clusterv1.MachinePoolVariables{Overrides: variables(w.overrides)},
		})
	}
	if err != nil {
		return nil, fmt.Errorf("building Cluster %s: %w", b.name, err)
	}
	return cluster, nil
}

func (b ClusterBuilder) objects() ([]client.Object, error) {
	cluster, err := b.Build()
	return []client.Object{cluster}, err
}
