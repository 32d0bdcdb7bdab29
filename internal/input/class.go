package input

import (
	"cmp"
	"slices"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/input/capimanifests"
	"github.com/classcheck/classcheck/internal/input/capiversion"
	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// classVariablesPath is the list in which a class declares its variables.
var classVariablesPath = fieldpath.Keys("spec", "variables")

// A Class is a ClusterClass with all that a server needs to take it.
//
// It is kept as the user wrote it, in either API version and perhaps with mistakes,
// so its fields are read by path and not through a Go type. A plain Cluster has a Class too; see IsFlavor.
type Class struct {
	*manifest.Object
	// Templates are those that the class refers to and the input has, each once.
	Templates []*manifest.Object
	// Members are the objects of a flavor by role, the Cluster first. A ClusterClass has none.
	Members []Member
	// Others are the input's objects that belong to no class or Cluster. There are none without Sources.AllObjects.
	Others []*manifest.Object
	// CRDs are the providers' CRDs for the templates, and for the objects that are made of them.
	CRDs    CRDSet
	Notices []model.Notice
	// MissingCRDs are the kinds that go without a schema.
	MissingCRDs []MissingCRD
	// Problems are faults seen without a server. The class is still sent to one, to find the rest.
	Problems []model.Problem
	// Extensions are those that the user named.
	Extensions Extensions
	// Providers are those whose managers judge the class's objects.
	Providers []*Provider
	// UnservedWebhooks are the webhooks in the input for which no manager is started.
	UnservedWebhooks []Webhook
	// Strict, MaxBootstrapSize and FeatureGates are those of the Sources.
	Strict           bool
	MaxBootstrapSize int
	FeatureGates     FeatureGates
	// Target is the Cluster API of the user's management cluster.
	Target capiversion.Target
	// Muted, if set, is an external patch whose changes are left out, to see whether a test misses them.
	Muted string
	// UpgradesCRDs lets the class's CRDs take the place of other ones for objects that exist, as a provider's upgrade does.
	UpgradesCRDs bool

	// lacks name the missing CRDs and extensions, which keep the class from being judged.
	lacks []model.Problem
	// missingExtensions has a problem for each extension that the user did not name. skipped has the patches that are left out for that.
	missingExtensions []model.Problem
	skipped           []string
	// namespaceSelectors are those of the input's ExtensionConfigs, by the name of the extension.
	namespaceSelectors map[string]namespaceSelector
	// conversions has a problem for each kind that the class uses in two versions.
	// It keeps the class from being judged, unless a provider's webhook converts the kind.
	conversions map[schema.GroupKind]model.Problem
	// discovered holds the variables that extensions define. The class's copies share it.
	discovered *atomic.Pointer[[]clusterv1.ClusterClassVariable]
	// fitsAnyNamespace is set if the user gave the class no namespace, so that it goes where a Cluster looks.
	fitsAnyNamespace bool
}

// A MissingCRD is a kind that has no CRD, with the place where it is first used.
type MissingCRD struct {
	Kind schema.GroupKind
	model.Position
}

// newClass puts a ClusterClass of the set into a namespace, and finds its templates, CRDs and extensions.
func newClass(object *manifest.Object, namespace string, objects *ObjectSet, catalog *Catalog) *Class {
	class := objects.emptyClass(object, namespace)
	references := class.addTemplates(objects)
	catalog.addCRDs(class, references)
	class.setExtensions(objects.extensions, objects.skipsExternalPatches)
	class.setNamespaceSelectors(objects)
	return class
}

// emptyClass returns a class, or a flavor, that has the set's settings and nothing that its object refers to.
func (s *ObjectSet) emptyClass(object *manifest.Object, namespace string) *Class {
	return &Class{
		Object:           s.Use(object, namespace),
		Problems:         unservedVersion(object),
		Providers:        s.providers,
		UnservedWebhooks: s.unservedWebhooks,
		Strict:           s.strict,
		MaxBootstrapSize: s.maxBootstrapSize,
		FeatureGates:     s.featureGates,
		conversions:      map[schema.GroupKind]model.Problem{},
		discovered:       new(atomic.Pointer[[]clusterv1.ClusterClassVariable]),
		fitsAnyNamespace: s.FitsAnyNamespace(object),
	}
}

// addTemplates looks up the class's templates, and records a problem for each that is missing.
// It returns the references that lead to one.
func (c *Class) addTemplates(objects *ObjectSet) []resolvedReference {
	var resolved []resolvedReference
	for _, ref := range templateReferences(c.Unstructured) {
		key := Key{Kind: ref.kind.GroupKind(), Namespace: c.GetNamespace(), Name: ref.name}
		template := objects.Find(key)
		if template == nil {
			c.Problems = append(c.Problems, objects.missingProblem(c.Object, ref.path, key))
			continue
		}

		if c.Template(key.Kind, key.Name) == nil {
			c.Templates = append(c.Templates, objects.Use(template, key.Namespace))
		}
		resolved = append(resolved, resolvedReference{reference: ref, template: template})
	}
	return resolved
}

// findClass returns the first class that a reference to key leads to, in the key's namespace, or nil.
func findClass(classes []*Class, key Key) *Class {
	for _, class := range classes {
		namespaceFits := class.fitsAnyNamespace || class.GetNamespace() == key.Namespace
		if class.GetName() == key.Name && namespaceFits {
			return class.In(key.Namespace)
		}
	}
	return nil
}

// Lacks returns what keeps the class from being judged on a server of our own.
// converts tells whether that server has a conversion webhook for a kind.
func (c *Class) Lacks(converts func(schema.GroupKind) bool) []model.Problem {
	lacks := slices.Clone(c.lacks)
	for kind, problem := range c.conversions {
		if !converts(kind) {
			lacks = append(lacks, problem)
		}
	}
	return lacks
}

// In returns the class if it is in that namespace, and otherwise a copy that is, with its templates.
func (c *Class) In(namespace string) *Class {
	if c.GetNamespace() == namespace {
		return c
	}

	moved := *c
	moved.Object = InNamespace(c.Object, namespace)
	moved.Templates = nil
	for _, template := range c.Templates {
		moved.Templates = append(moved.Templates, InNamespace(template, namespace))
	}
	return &moved
}

// Template returns one of the class's templates, or nil.
func (c *Class) Template(kind schema.GroupKind, name string) *manifest.Object {
	for _, template := range c.Templates {
		if template.GetName() == name && kindOf(template) == kind {
			return template
		}
	}
	return nil
}

// Schema returns the schema of a kind that the class uses, or of one of Cluster API's; otherwise nil.
func (c *Class) Schema(kind schema.GroupVersionKind) *crd.Schema {
	if definition := c.CRDs.find(kind.GroupKind()); definition != nil {
		return crd.SchemaOf(cmp.Or(definition.original, definition.CRD), kind.Version)
	}
	return crd.SchemaOf(capimanifests.CRD(kind.GroupKind()), kind.Version)
}

// VariablePath returns where the class declares a variable, and whether it does.
func (c *Class) VariablePath(name string) (fieldpath.Path, bool) {
	return classVariablesPath.Find(c.Object.Object, "name", name)
}

// LocateDefault returns where the class gives a default to the part of a variable at path.
// If it gives none, that is where the class begins.
func (c *Class) LocateDefault(variable string, path fieldpath.Path) model.Position {
	declaration, _ := c.VariablePath(variable)
	position, _ := locateDefault(c.Object, declaration, path)
	return cmp.Or(position, c.Position())
}

// LocatePatch returns where the class has the patch of a name.
func (c *Class) LocatePatch(name string) model.Position {
	path, _ := fieldpath.Keys("spec", "patches").Find(c.Object.Object, "name", name)
	return c.Locate(path)
}

// Equal reports whether two classes, and their templates, have the same content.
func (c *Class) Equal(other *Class) bool {
	sameContent := func(a, b *manifest.Object) bool { return model.Equal(a.Object, b.Object) }
	return sameContent(c.Object, other.Object) && slices.EqualFunc(c.Templates, other.Templates, sameContent)
}

// Texts returns one string field of every item of a list in the class, such as its variables' names.
func (c *Class) Texts(list fieldpath.Path, field string) []string {
	var texts []string
	for _, item := range list.Items(c.Object.Object) {
		texts = append(texts, item.Child(field).Text(c.Object.Object))
	}
	return texts
}
