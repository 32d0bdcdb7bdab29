package classcheck

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/classcheck/classcheck/internal/handle"
	"github.com/classcheck/classcheck/internal/model"
)

// A Topology is a Cluster and the objects that Cluster API made for it, as the server
// held them: at their storage versions and with their real names. It never changes.
type Topology handle.Topology

func (t *Topology) contents() handle.Contents { return (*handle.Topology)(t).Contents() }

// Roles lists the role of every object: the Cluster first, the rest in the order of its topology.
func (t *Topology) Roles() []string { return t.contents().Roles() }

// Objects returns copies of the objects that a role addresses. Finding none is an error.
func (t *Topology) Objects(role string) ([]*unstructured.Unstructured, error) {
	parsed, err := model.ParseRole(role)
	if err != nil {
		return nil, err
	}
	var copies []*unstructured.Unstructured
	for _, object := range t.contents().Select(parsed) {
		copies = append(copies, object.DeepCopy())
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

// Warnings are what may hide a mistake, such as a field that the server dropped as unknown.
func (t *Topology) Warnings() []Problem { return warningsAmong(t.contents().Notices) }

// GomegaString keeps failure messages short.
func (t *Topology) GomegaString() string {
	if t == nil {
		return "nil"
	}
	return fmt.Sprintf("Cluster %s with %s", t.contents().Cluster().GetName(), strings.Join(t.Roles()[1:], ", "))
}
