package input

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// The lists of workers. They have the same names in a class and in a Cluster's topology.
const (
	machineDeploymentsField = "machineDeployments"
	machinePoolsField       = "machinePools"
)

var workerLists = []string{machineDeploymentsField, machinePoolsField}

// workersPath returns the list in a Cluster that holds the workers of a role's group.
func workersPath(group string) fieldpath.Path {
	return topologyPath.Child("workers", group+"s")
}

// Workers lists the roles of the Cluster's MachineDeployments and then of its MachinePools, in its own order.
func (c *Cluster) Workers() []model.Role {
	var roles []model.Role
	for _, group := range []string{model.GroupMachineDeployment, model.GroupMachinePool} {
		for _, worker := range workersPath(group).Items(c.Object.Object) {
			name := worker.Child("name").Text(c.Object.Object)
			roles = append(roles, model.Role(group+"/"+name))
		}
	}
	return roles
}

// Owners lists the roles that have machines: the control plane, and then the workers.
func (c *Cluster) Owners() []model.Role {
	return append([]model.Role{model.RoleControlPlane}, c.Workers()...)
}

// WorkerClass returns the name of the worker class of a role's MachineDeployment or MachinePool.
func (c *Cluster) WorkerClass(role model.Role) string {
	worker, _ := TopologyPath(c.Unstructured, role)
	return worker.Child("class").Text(c.Object.Object)
}

// TopologyPath returns the part of the Cluster's topology that describes a role's owner, or the
// whole topology for the Cluster and its infrastructure. It is false for a worker that the Cluster lacks.
func TopologyPath(cluster *unstructured.Unstructured, role model.Role) (fieldpath.Path, bool) {
	switch role.Group() {
	case string(model.RoleControlPlane):
		return topologyPath.Child("controlPlane"), true
	case model.GroupMachineDeployment, model.GroupMachinePool:
		return workersPath(role.Group()).Find(cluster.Object, "name", role.Worker())
	default:
		return topologyPath, true
	}
}

// ClassPath returns the part of the class that describes a role's owner.
func (c *Cluster) ClassPath(role model.Role) fieldpath.Path {
	if role.Worker() == "" {
		return fieldpath.Keys("spec", role.Group())
	}

	path, _ := fieldpath.Keys("spec", "workers", role.Group()+"s").Find(c.Class.Object.Object, "class", c.WorkerClass(role))
	return path
}

// Machines returns the replicas that a topology's Cluster asks of the control plane or
// a worker, or model.UnknownCount if it sets none.
func Machines(topology *model.Topology, role model.Role) int {
	cluster := topology.Cluster()
	owner, _ := TopologyPath(cluster.Unstructured, role)
	value, _ := owner.Child("replicas").Lookup(cluster.Object)
	if replicas, ok := value.(int64); ok {
		return int(replicas)
	}
	return model.UnknownCount
}
