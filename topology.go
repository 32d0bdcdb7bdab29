package classcheck

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/classcheck/classcheck/internal/check/boot/userdata"
	"github.com/classcheck/classcheck/internal/engine/handle"
	"github.com/classcheck/classcheck/internal/model"
)

// A Topology is a Cluster and the objects that Cluster API made for it, as the server
// held them: at their storage versions and with their real names. It never changes.
type Topology handle.Topology

// newTopology wraps the result of a step in the public type.
func newTopology(contents handle.Contents) *Topology { return (*Topology)(handle.New(contents)) }

// contents returns what newTopology wrapped.
func (t *Topology) contents() handle.Contents { return (*handle.Topology)(t).Contents() }

// Roles lists the role of every object: the Cluster first, the rest in the order of its topology.
func (t *Topology) Roles() []string { return t.contents().Roles() }

// Objects returns copies of the objects that a role addresses. Finding none is an error.
func (t *Topology) Objects(role string) ([]*unstructured.Unstructured, error) {
	if t == nil {
		return nil, handle.ErrNoTopology
	}
	parsed, err := model.ParseRoleOrOther(role)
	if err != nil {
		return nil, err
	}

	var copies []*unstructured.Unstructured
	for _, object := range t.contents().Select(parsed) {
		copies = append(copies, t.contents().HandOut(object))
	}
	if len(copies) == 0 {
		return nil, t.contents().NoSuchRole(parsed)
	}
	return copies, nil
}

// Object returns a copy of the one object that a role addresses.
func (t *Topology) Object(role string) (*unstructured.Unstructured, error) {
	objects, err := t.Objects(role)
	if err != nil {
		return nil, err
	}
	if len(objects) > 1 {
		return nil, fmt.Errorf("%d objects have the role %s; use Objects", len(objects), role)
	}
	return objects[0], nil
}

// Into decodes the one object that a role addresses into a Go type, such as the provider's own. target is a pointer.
// It is an error if the type is that of another kind or version, or if it lacks a field that the object has.
// A struct that is no Kubernetes object may have only the fields that it needs.
func (t *Topology) Into(role string, target any) error {
	object, err := t.Object(role)
	if err != nil {
		return err
	}
	if err := handle.Decode(object, target); err != nil {
		return redactError(t.contents().Secrets, fmt.Errorf("%s: %w", role, err))
	}
	return nil
}

// BootstrapData returns the cloud-init or Ignition data of one machine, as `classcheck bootstrap -o raw` prints it, but
// with no value hidden. The role is controlPlane/init, controlPlane/join, machineDeployment/NAME or machinePool/NAME.
// It is an error if the machine does not use kubeadm, or if Cluster API cannot make its data.
func (t *Topology) BootstrapData(role string) ([]byte, error) {
	parsed, err := userdata.ParseRole(role)
	if err != nil {
		return nil, err
	}
	machines, err := userdata.SelectAll(t.contents().Topology, parsed)
	if err != nil {
		return nil, err
	}
	if len(machines) > 1 {
		return nil, fmt.Errorf("%d kinds of machine have the role %s; name one, such as %s", len(machines), role, machines[0].Role)
	}

	data, err := machines[0].Data()
	if err != nil {
		return nil, fmt.Errorf("%s: %s", machines[0].Role, t.contents().Secrets.Text(err.Error()))
	}
	return []byte(data.Text), nil
}

// Rollouts lists the roles whose machines are replaced in the update or stage that the topology comes from.
// Where a provider decides whether machines are replaced, the role is listed. A new Cluster has no rollouts.
func (t *Topology) Rollouts() []string {
	if update := t.contents().Update; update != nil {
		return update.Roles()
	}
	return nil
}

// Stages returns the topologies on the way through the update that the topology comes from, the
// last included. Only an upgrade has more than one: the control plane goes first, and then the
// workers, as many at a time as Cluster API starts. A new Cluster, and a stage, have none.
func (t *Topology) Stages() []*Topology {
	contents := t.contents()
	if contents.Update == nil {
		return nil
	}

	var stages []*Topology
	for _, stage := range contents.Update.Stages {
		stageContents := contents
		stageContents.Topology = stage
		stages = append(stages, newTopology(stageContents))
	}
	return stages
}

// Warnings returns what may hide a mistake, such as a field that the server dropped as unknown,
// or an object of the input that was not applied.
func (t *Topology) Warnings() []Problem {
	contents := t.contents()
	return publicWarnings(contents.Secrets, contents.Notices)
}

// GomegaString names the Cluster and its roles. Gomega prints this in a failure message, in place of all the objects.
func (t *Topology) GomegaString() string {
	if t == nil {
		return "nil"
	}

	roles := slices.DeleteFunc(t.Roles(), func(role string) bool { return role == string(model.RoleCluster) })
	return t.contents().Title() + " with " + strings.Join(roles, ", ")
}
