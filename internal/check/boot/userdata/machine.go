// Package userdata gets the cloud-init or Ignition data of a Cluster's machines, and reads it as a machine would.
//
// It serves the command bootstrap, the expectations of suites and matchers, and its own lint rules.
package userdata

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/boot"
	"github.com/classcheck/classcheck/internal/engine/driver/bootstrap"
	"github.com/classcheck/classcheck/internal/model"
)

// A Machine stands for all machines that get the same data: the first of the control plane, the others, or a group of workers.
type Machine struct {
	Role Role

	kind    bootstrap.Kind
	group   *boot.Group
	cluster *boot.Cluster
}

// machinesOf returns the machines of a Cluster that kubeadm sets up.
func machinesOf(cluster *boot.Cluster) []Machine {
	var machines []Machine
	for _, group := range cluster.KubeadmGroups() {
		add := func(role Role, kind bootstrap.Kind) {
			machines = append(machines, Machine{Role: role, kind: kind, group: group, cluster: cluster})
		}
		if group.IsControlPlane() {
			add(FirstControlPlane, bootstrap.FirstControlPlane)
			add(JoiningControlPlane, bootstrap.JoiningControlPlane)
		} else {
			add(Role(group.Owner.Role), bootstrap.Worker)
		}
	}
	return machines
}

// OtherProviders returns the groups of machines that another bootstrap provider sets up.
// A managed control plane is not among them, since it has no machines.
func OtherProviders(cluster *boot.Cluster) []*boot.Group {
	hasMachines := len(cluster.Topology.Select(model.RoleControlPlane.Infrastructure())) > 0

	var groups []*boot.Group
	for _, group := range cluster.Groups {
		// The worker of a plain Cluster may have a Secret in place of a bootstrap provider.
		hasProvider := group.Config.Role != group.Owner.Role
		if group.Kubeadm == nil && (hasProvider || (hasMachines && group.IsControlPlane())) {
			groups = append(groups, group)
		}
	}
	return groups
}

// ClusterName returns the machine's Cluster as NAMESPACE/NAME, with the namespace that it has in the input.
func (m Machine) ClusterName() string {
	cluster := m.cluster.Topology.Cluster()
	return m.stable(cluster.GetNamespace()) + "/" + cluster.GetName()
}

// stable replaces the generated names in a text with those that commands print.
func (m Machine) stable(text string) string {
	if names := m.cluster.Topology.StableNames; names != nil {
		return names.Replace(text)
	}
	return text
}

// ConfigRole returns the role of the object that has the machine's kubeadm configuration.
func (m Machine) ConfigRole() model.Role {
	return m.group.Config.Role
}

// inputJSON returns all that the machine's data depends on, with the stable names that commands print.
// Two machines with the same JSON get the same data.
func (m Machine) inputJSON() string {
	topology := m.cluster.Topology
	input := bootstrap.Machine{
		Kind:        m.kind,
		Version:     model.VersionOf(m.group.Owner.Unstructured),
		Config:      *m.group.Kubeadm,
		ClusterName: topology.Cluster().GetName(),
		Network:     m.cluster.Spec.ClusterNetwork,
		Endpoint:    m.cluster.Spec.ControlPlaneEndpoint,
	}
	for _, controlPlane := range topology.Select(model.RoleControlPlane) {
		input.ControlPlaneVersion = model.VersionOf(controlPlane.Unstructured)
	}
	return m.stable(model.JSON(input))
}

// decodeInput reads what inputJSON returns.
func decodeInput(text string) (bootstrap.Machine, error) {
	var input bootstrap.Machine
	if err := json.Unmarshal([]byte(text), &input); err != nil {
		return input, fmt.Errorf("reading the kubeadm configuration: %w", err)
	}
	return input, nil
}

// kindsWithoutCloudInit start the kinds of the infrastructure providers that read the data themselves, and render no Jinja:
// Cluster API's own providers for tests, and Bring Your Own Host.
var kindsWithoutCloudInit = []string{"DockerMachine", "DevMachine", "InMemoryMachine", "ByoMachine"}

// rendersJinja reports whether cloud-init will take the machine's data for a Jinja template.
func (m Machine) rendersJinja() bool {
	for _, infrastructure := range m.cluster.Topology.Select(m.group.Owner.Role.Infrastructure()) {
		startsKind := func(prefix string) bool { return strings.HasPrefix(infrastructure.GetKind(), prefix) }
		if slices.ContainsFunc(kindsWithoutCloudInit, startsKind) {
			return false
		}
	}
	return !m.group.IsIgnition()
}
