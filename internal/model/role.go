package model

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// A Role addresses one object of a Cluster by its function, because the object's name is generated.
//
// A role has up to three segments, as in "machineDeployment/small/bootstrap": a group, the name of
// a worker (a MachineDeployment or a MachinePool), and a part. The role without its part is the owner.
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

// GroupOther is the first segment of the role of an object that stands beside a Cluster, and has no other role.
const GroupOther = "other"

// anyWorker stands in a role for the name of every worker of the group.
const anyWorker = "*"

// RoleSyntax lists the valid roles, for messages and help texts.
const RoleSyntax = "cluster, infrastructure, controlPlane[/infrastructure|/healthCheck], " +
	"machineDeployment/NAME[/infrastructure|/bootstrap|/healthCheck], machinePool/NAME[/infrastructure|/bootstrap]"

var rolePattern = regexp.MustCompile(`^(cluster|infrastructure|controlPlane(/infrastructure|/healthCheck)?` +
	`|machineDeployment/[^/]+(/infrastructure|/bootstrap|/healthCheck)?` +
	`|machinePool/[^/]+(/infrastructure|/bootstrap)?)$`)

// ParseRole parses any role. A worker's name may be "*".
func ParseRole(text string) (Role, error) {
	if !rolePattern.MatchString(text) {
		return "", fmt.Errorf("%q is not a role; roles are %s", text, RoleSyntax)
	}
	return Role(text), nil
}

// otherRolePattern matches the roles that Other makes.
var otherRolePattern = regexp.MustCompile(`^other/[A-Z]\w*/[^/]+$`)

// ParseRoleOrOther is ParseRole for a topology that may also have objects outside its class, as other/KIND/NAME.
func ParseRoleOrOther(text string) (Role, error) {
	if otherRolePattern.MatchString(text) {
		return Role(text), nil
	}
	return ParseRole(text)
}

// ParseOwners parses the role of the control plane, of one worker, or of all workers of a group.
func ParseOwners(text string) (Role, error) {
	role, err := ParseRole(text)
	if err == nil && role.Part() == "" && role.Worker() == anyWorker {
		return role, nil
	}
	return ParseOwner(text)
}

// ParseOwner parses the role of the control plane or of one worker.
func ParseOwner(text string) (Role, error) {
	role, err := ParseRole(text)
	if err != nil || !role.HasMachines() {
		return "", errors.New("must be controlPlane, machineDeployment/NAME or machinePool/NAME")
	}
	return role, nil
}

// ParseWorker parses the role of one worker.
func ParseWorker(text string) (Role, error) {
	role, err := ParseOwner(text)
	if err != nil || role == RoleControlPlane {
		return "", errors.New("must be machineDeployment/NAME or machinePool/NAME")
	}
	return role, nil
}

// MachineDeployment returns the role of the MachineDeployment with that name in the Cluster's topology.
func MachineDeployment(name string) Role { return Role(GroupMachineDeployment + "/" + name) }

// MachinePool returns the role of the MachinePool with that name in the Cluster's topology.
func MachinePool(name string) Role { return Role(GroupMachinePool + "/" + name) }

// Other returns the role of an object that stands beside a Cluster, such as an identity.
func Other(kind, name string) Role { return Role(GroupOther + "/" + kind + "/" + name) }

// Infrastructure returns the role of r's machine infrastructure.
func (r Role) Infrastructure() Role { return r + "/infrastructure" }

// Bootstrap returns the role of r's bootstrap configuration.
func (r Role) Bootstrap() Role { return r + "/bootstrap" }

// HealthCheck returns the role of r's MachineHealthCheck.
func (r Role) HealthCheck() Role { return r + "/healthCheck" }

// Group returns the role's first segment.
func (r Role) Group() string {
	group, _, _ := strings.Cut(string(r), "/")
	return group
}

// Worker returns the name of the role's MachineDeployment or MachinePool, or "" for any other role.
func (r Role) Worker() string {
	if group := r.Group(); group != GroupMachineDeployment && group != GroupMachinePool {
		return ""
	}
	return strings.Split(string(r), "/")[1]
}

// Owner returns the control plane or worker that r belongs to. A role without a part is its own owner.
func (r Role) Owner() Role {
	if name := r.Worker(); name != "" {
		return Role(r.Group() + "/" + name)
	}
	return Role(r.Group())
}

// Part returns what follows the owner: "infrastructure", "bootstrap", "healthCheck" or "".
func (r Role) Part() string {
	afterOwner := strings.TrimPrefix(string(r), string(r.Owner()))
	return strings.TrimPrefix(afterOwner, "/")
}

// Selects reports whether r, whose worker name may be "*", addresses other.
func (r Role) Selects(other Role) bool {
	if r == other {
		return true
	}
	return r.Worker() == anyWorker && r.Group() == other.Group() && r.Part() == other.Part()
}

// HasMachines reports whether r is the control plane or one worker. Only those have replicas and overrides.
func (r Role) HasMachines() bool {
	if r == RoleCluster || r == RoleInfrastructure {
		return false
	}
	return r.Part() == "" && r.Worker() != anyWorker
}
