package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// FieldManager is the name under which classcheck writes the user's objects.
const FieldManager = "classcheck"

// A Topology holds the objects that Cluster API made for one Cluster.
type Topology struct {
	// Objects starts with the Cluster. The rest follow in the order of its spec.topology.
	Objects []Object
	// StableNames replaces each generated name with one that is the same in every run.
	StableNames *strings.Replacer
	// Trace returns the history of the objects. It is worked out on the first call.
	Trace func() *Trace
	// Update is nil for a Cluster that was only created.
	Update *Update
}

// An Object is one object of a topology, as the server holds it and at its storage version.
type Object struct {
	Role Role
	*unstructured.Unstructured
	// Schema is the schema in the object's CRD.
	Schema *apiextensionsv1.JSONSchemaProps
}

// Cluster returns the topology's Cluster.
func (t *Topology) Cluster() Object {
	return t.Objects[0]
}

// Select returns the objects that a role addresses. There may be none.
func (t *Topology) Select(role Role) []Object {
	var selected []Object
	for _, object := range t.Objects {
		if role.Selects(object.Role) {
			selected = append(selected, object)
		}
	}
	return selected
}

// Roles lists the roles of all objects.
func (t *Topology) Roles() []string {
	roles := make([]string, len(t.Objects))
	for i, object := range t.Objects {
		roles[i] = string(object.Role)
	}
	return roles
}

// NoSuchRole returns the error for a role that selects nothing. It lists the roles that exist.
func (t *Topology) NoSuchRole(role Role) error {
	existing := strings.Join(t.Roles(), ", ")
	return fmt.Errorf("no object has the role %s; %s has %s", role, t.Title(), cmp.Or(existing, "no object"))
}

// HasCluster reports whether the topology starts with a Cluster. Only the library makes one that does not.
func (t *Topology) HasCluster() bool {
	return len(t.Objects) > 0 && t.Objects[0].Role.Group() != GroupOther
}

// Title names the topology in a message.
func (t *Topology) Title() string {
	if !t.HasCluster() {
		return "the input"
	}
	return "Cluster " + t.Cluster().GetName()
}

// Joined returns a topology that has the objects of t, followed by those of others.
func (t *Topology) Joined(others ...*Topology) *Topology {
	if len(others) == 0 {
		return t
	}

	joined := *t
	joined.Objects = slices.Clone(t.Objects)
	for _, other := range others {
		joined.Objects = append(joined.Objects, other.Objects...)
	}
	joined.Trace = sync.OnceValue(func() *Trace {
		trace := &Trace{Objects: slices.Clone(t.Trace().Objects)}
		for _, other := range others {
			trace.Objects = append(trace.Objects, other.Trace().Objects...)
		}
		return trace
	})
	return &joined
}

// Printable returns copies of the objects as commands print them: declared fields only, with stable names.
func (t *Topology) Printable() []Object {
	printable := make([]Object, len(t.Objects))
	for i, object := range t.Objects {
		declared := Declared(object.Unstructured)
		content, _ := ReplaceText(declared.Object, t.StableNames.Replace).(map[string]any)
		object.Unstructured = &unstructured.Unstructured{Object: content}
		printable[i] = object
	}
	return printable
}

// serverSetMetadata are the fields of metadata that the API server and controllers fill in.
var serverSetMetadata = []string{
	"managedFields", "uid", "resourceVersion", "creationTimestamp", "generation", "ownerReferences",
	"selfLink", "deletionTimestamp", "deletionGracePeriodSeconds", "finalizers",
}

// IsUndeclared reports whether a name is that of a field which Declared leaves out of an object, or out of its metadata.
func IsUndeclared(name string) bool {
	return name == "status" || slices.Contains(serverSetMetadata, name)
}

// toolSetAnnotations are the annotations in which kubectl and Cluster API keep their own state.
var toolSetAnnotations = []string{
	"kubectl.kubernetes.io/last-applied-configuration",
	"runtime.cluster.x-k8s.io/pending-hooks",
}

// Declared returns a copy of an object without its status and without the
// metadata that servers, controllers and kubectl keep for themselves.
func Declared(object *unstructured.Unstructured) *unstructured.Unstructured {
	declared := object.DeepCopy()
	delete(declared.Object, "status")
	for _, field := range serverSetMetadata {
		unstructured.RemoveNestedField(declared.Object, "metadata", field)
	}
	for _, annotation := range toolSetAnnotations {
		unstructured.RemoveNestedField(declared.Object, "metadata", "annotations", annotation)
	}

	// Removing the last annotation leaves an empty map, which nobody declared.
	annotations, found := fieldpath.Keys("metadata", "annotations").Lookup(declared.Object)
	if found && Equal(annotations, map[string]any{}) {
		declared.SetAnnotations(nil)
	}
	return declared
}

// NewReplacer returns a replacer that puts the second name of each pair in place of the first.
// It tries the longest name first, because a name without a random part may be the start of another.
// It sorts pairs in place.
func NewReplacer(pairs [][2]string) *strings.Replacer {
	slices.SortStableFunc(pairs, func(a, b [2]string) int { return len(b[0]) - len(a[0]) })

	var oldAndNew []string
	for _, pair := range pairs {
		oldAndNew = append(oldAndNew, pair[0], pair[1])
	}
	return strings.NewReplacer(oldAndNew...)
}
