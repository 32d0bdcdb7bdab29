// Package model holds the plain data that every other package shares: roles,
// paths, problems, topologies and their traces.
package model

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// A Role addresses one object of a Cluster independently of its generated name.
type Role string

// The roles that a Cluster has at most once.
const (
	RoleCluster        Role = "cluster"
	RoleInfrastructure Role = "infrastructure"
	RoleControlPlane   Role = "controlPlane"
)

// The first segment of a worker's role.
const (
	GroupMachineDeployment = "machineDeployment"
	GroupMachinePool       = "machinePool"
)

// RoleSyntax lists the valid roles, for messages and help texts.
const RoleSyntax = "cluster, infrastructure, controlPlane[/infrastructure|/healthCheck], " +
	"machineDeployment/NAME[/infrastructure|/bootstrap|/healthCheck], machinePool/NAME[/infrastructure|/bootstrap]"

var rolePattern = regexp.MustCompile(`^(cluster|infrastructure|controlPlane(/infrastructure|/healthCheck)?` +
	`|machineDeployment/[^/]+(/infrastructure|/bootstrap|/healthCheck)?` +
	`|machinePool/[^/]+(/infrastructure|/bootstrap)?)$`)

// ParseRole checks the syntax of a role. A worker's name may be "*".
func ParseRole(text string) (Role, error) {
	if !rolePattern.MatchString(text) {
		return "", fmt.Errorf("%q is not a role; roles are %s", text, RoleSyntax)
	}
	return Role(text), nil
}

// ParseOwners takes the control plane, one worker, or all workers of a kind.
func ParseOwners(text string) (Role, error) {
	if role, err := ParseRole(text); err == nil && role.Part() == "" && role.Worker() == "*" {
		return role, nil
	}
	return ParseOwner(text)
}

// ParseOwner takes the control plane or one worker.
func ParseOwner(text string) (Role, error) {
	if role, err := ParseRole(text); err == nil && role.HasMachines() {
		return role, nil
	}
	return "", errors.New("must be controlPlane, machineDeployment/NAME or machinePool/NAME")
}

// ParseWorker takes one worker.
func ParseWorker(text string) (Role, error) {
	if role, err := ParseOwner(text); err == nil && role != RoleControlPlane {
		return role, nil
	}
	return "", errors.New("must be machineDeployment/NAME or machinePool/NAME")
}

// MachineDeployment is the role of the MachineDeployment with that name in the Cluster's topology.
func MachineDeployment(name string) Role { return Role(GroupMachineDeployment + "/" + name) }

// MachinePool is the role of the MachinePool with that name in the Cluster's topology.
func MachinePool(name string) Role { return Role(GroupMachinePool + "/" + name) }

// Infrastructure is the role of r's machine infrastructure.
func (r Role) Infrastructure() Role { return r + "/infrastructure" }

// Bootstrap is the role of r's bootstrap configuration.
func (r Role) Bootstrap() Role { return r + "/bootstrap" }

// HealthCheck is the role of r's MachineHealthCheck.
func (r Role) HealthCheck() Role { return r + "/healthCheck" }

// Group is the role's first segment.
func (r Role) Group() string {
	group, _, _ := strings.Cut(string(r), "/")
	return group
}

// Worker is the name of the role's MachineDeployment or MachinePool, or empty.
func (r Role) Worker() string {
	if group := r.Group(); group != GroupMachineDeployment && group != GroupMachinePool {
		return ""
	}
	return strings.Split(string(r), "/")[1]
}

// Owner is the control plane or worker that r belongs to, or r itself.
func (r Role) Owner() Role {
	if name := r.Worker(); name != "" {
		return Role(r.Group() + "/" + name)
	}
	return Role(r.Group())
}

// Part is what follows the owner: "infrastructure", "bootstrap", "healthCheck" or nothing.
func (r Role) Part() string {
	return strings.TrimPrefix(strings.TrimPrefix(string(r), string(r.Owner())), "/")
}

// Selects reports whether r, whose worker name may be "*", addresses other.
func (r Role) Selects(other Role) bool {
	return r == other || r.Worker() == "*" && r.Group() == other.Group() && r.Part() == other.Part()
}

// HasMachines reports whether r is the control plane or one worker, which have replicas and overrides.
func (r Role) HasMachines() bool {
	return r.Part() == "" && r != RoleCluster && r != RoleInfrastructure && r.Worker() != "*"
}
