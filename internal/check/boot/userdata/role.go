package userdata

import (
	"errors"
	"fmt"
	"strings"

	"github.com/classcheck/classcheck/internal/check/boot"
	"github.com/classcheck/classcheck/internal/model"
)

// A Role addresses machines. It is the role of their owner, or one of the two kinds of machine in a control plane.
type Role string

// The roles that are not those of an owner.
const (
	// AllMachines addresses every machine.
	AllMachines Role = ""
	// FirstControlPlane is the machine that runs kubeadm init.
	FirstControlPlane Role = "controlPlane/init"
	// JoiningControlPlane is any other machine of the control plane.
	JoiningControlPlane Role = "controlPlane/join"
)

// ParseRole parses the role of some machines. A worker's name may be "*".
func ParseRole(text string) (Role, error) {
	role := Role(text)
	if _, err := model.ParseOwners(text); err != nil && role != FirstControlPlane && role != JoiningControlPlane {
		return "", fmt.Errorf("%q is not a role of machines; those are controlPlane[/init|/join], machineDeployment/NAME and machinePool/NAME", text)
	}
	return role, nil
}

// selectsOwner reports whether the role addresses any machines of the owner with that role.
func (r Role) selectsOwner(owner model.Role) bool {
	return r == AllMachines || model.Role(r).Owner().Selects(owner)
}

// selects reports whether the role addresses a machine.
func (r Role) selects(machine Machine) bool {
	if r == FirstControlPlane || r == JoiningControlPlane {
		return r == machine.Role
	}
	return r.selectsOwner(machine.group.Owner.Role)
}

// A Selection is what a role addresses in one Cluster.
type Selection struct {
	// Machines are those that kubeadm sets up.
	Machines []Machine
	// Uncovered is an error if the role also addresses machines of another bootstrap provider. It names them.
	Uncovered error
}

// Select returns the machines that a role addresses. If none of them uses kubeadm, the error says why.
func Select(topology *model.Topology, role Role) (Selection, error) {
	if !topology.HasCluster() {
		return Selection{}, errors.New("there is no Cluster, and so no machine")
	}
	cluster, err := boot.NewCluster(topology)
	if err != nil {
		return Selection{}, err
	}

	var selection Selection
	var existing []string
	for _, machine := range machinesOf(cluster) {
		existing = append(existing, string(machine.Role))
		if role.selects(machine) {
			selection.Machines = append(selection.Machines, machine)
		}
	}

	name := topology.Cluster().GetName()
	var others []string
	for _, group := range OtherProviders(cluster) {
		existing = append(existing, string(group.Owner.Role))
		if role.selectsOwner(group.Owner.Role) {
			others = append(others, fmt.Sprintf("%s (%s)", group.Owner.Role, group.Config.GetKind()))
		}
	}
	if len(others) > 0 {
		selection.Uncovered = fmt.Errorf("classcheck makes the bootstrap data of kubeadm only, and Cluster %s has another provider for %s", name, strings.Join(others, ", "))
	}

	switch {
	case len(selection.Machines) > 0:
		return selection, nil
	case selection.Uncovered != nil:
		return Selection{}, selection.Uncovered
	case len(existing) == 0:
		return Selection{}, fmt.Errorf("there is no bootstrap data, since Cluster %s has no machines", name)
	default:
		return Selection{}, fmt.Errorf("no machine has the role %s; Cluster %s has %s", role, name, strings.Join(existing, ", "))
	}
}

// SelectAll is Select for an expectation, which has to hold for every machine of its role. So all of them must use kubeadm.
func SelectAll(topology *model.Topology, role Role) ([]Machine, error) {
	selection, err := Select(topology, role)
	if err != nil {
		return nil, err
	}
	return selection.Machines, selection.Uncovered
}
