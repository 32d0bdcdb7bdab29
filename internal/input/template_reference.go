package input

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// The field that holds a class's reference to a template, in each API version.
const (
	referenceFieldV1Beta1 = "ref"
	referenceFieldV1Beta2 = "templateRef"
)

// A reference is a class's pointer to one of its templates.
type reference struct {
	// path leads to the reference in the class.
	path fieldpath.Path
	kind schema.GroupVersionKind
	name string
	// instantiated is set if Cluster API makes an object of the template, and not a copy of it.
	instantiated bool
}

// A resolvedReference is a reference with the template that the input has for it.
type resolvedReference struct {
	reference
	template *manifest.Object
}

// kinds returns the template's kind and, if Cluster API makes an object of it, that object's.
func (r reference) kinds() []schema.GroupVersionKind {
	if r.instantiated {
		return []schema.GroupVersionKind{r.kind, instanceKind(r.kind)}
	}
	return []schema.GroupVersionKind{r.kind}
}

// instanceKind returns the kind of the objects that are made of a template, such as DockerCluster for DockerClusterTemplate.
func instanceKind(template schema.GroupVersionKind) schema.GroupVersionKind {
	return template.GroupVersion().WithKind(strings.TrimSuffix(template.Kind, crd.TemplateSuffix))
}

// templateReferences lists the references of a class of either API version.
// It leaves out those that are incomplete, since admission reports them.
func templateReferences(class *unstructured.Unstructured) []reference {
	// In v1beta1, a worker class has its references one level further down.
	field := referenceFieldV1Beta2
	var workerNesting []string
	if isV1Beta1(class) {
		field = referenceFieldV1Beta1
		workerNesting = []string{"template"}
	}

	var references []reference
	add := func(parent fieldpath.Path, instantiated bool) {
		path := parent.Child(field)
		apiVersion := path.Child("apiVersion").Text(class.Object)
		kind := path.Child("kind").Text(class.Object)
		name := path.Child("name").Text(class.Object)
		if apiVersion == "" || kind == "" || name == "" {
			return
		}
		references = append(references, reference{
			path:         path,
			kind:         schema.FromAPIVersionAndKind(apiVersion, kind),
			name:         name,
			instantiated: instantiated,
		})
	}

	add(fieldpath.Keys("spec", "infrastructure"), true)
	add(fieldpath.Keys("spec", "controlPlane"), true)
	add(fieldpath.Keys("spec", "controlPlane", "machineInfrastructure"), false)
	for _, list := range workerLists {
		// A MachineDeployment gets copies of its templates, and a MachinePool gets objects.
		instantiated := list == machinePoolsField
		for _, worker := range fieldpath.Keys("spec", "workers", list).Items(class.Object) {
			parent := worker.Child(workerNesting...)
			add(parent.Child("bootstrap"), instantiated)
			add(parent.Child("infrastructure"), instantiated)
		}
	}
	return references
}

// isV1Beta1 reports whether a class or a Cluster is written in the older API version.
func isV1Beta1(object *unstructured.Unstructured) bool {
	return object.GroupVersionKind().Version == "v1beta1"
}

// References returns the kinds of the templates that the class refers to, whether or not the input has them.
func (c *Class) References() []schema.GroupVersionKind {
	var kinds []schema.GroupVersionKind
	for _, ref := range templateReferences(c.Unstructured) {
		kinds = append(kinds, ref.kind)
	}
	return kinds
}

// Kinds returns the kinds of the class's templates, and of the objects that Cluster API makes of them.
// For a flavor, it returns those of its objects.
func (c *Class) Kinds() []schema.GroupVersionKind {
	var kinds []schema.GroupVersionKind
	for _, member := range c.Members {
		kinds = append(kinds, member.GroupVersionKind())
	}
	for _, ref := range templateReferences(c.Unstructured) {
		kinds = append(kinds, ref.kinds()...)
	}
	return kinds
}
