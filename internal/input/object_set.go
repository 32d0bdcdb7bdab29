package input

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/classcheck/classcheck/internal/input/capiversion"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

// A Key identifies an object, whichever API version it is written in.
type Key struct {
	Kind            schema.GroupKind
	Namespace, Name string
}

// An ObjectSet holds each object of an input once, without its status and the metadata that
// servers set. It remembers which objects are used, so that the rest can be reported.
type ObjectSet struct {
	// namespace is the one that the user chose for objects that name none. It may be empty.
	namespace string
	// objects are in the order of reading. The CRDs are kept apart.
	objects []*manifest.Object
	crds    []*manifest.Object
	byKey   map[Key]*manifest.Object
	used    map[*manifest.Object]bool
	// dumped marks the objects that come from `kubectl get`.
	dumped map[Key]bool
	// extensions are those that the user named, with the settings of their ExtensionConfigs.
	extensions Extensions
	settings
}

// settings are what an ObjectSet passes on to its classes.
type settings struct {
	// skipsExternalPatches is Sources.SkipExternalPatches.
	skipsExternalPatches bool
	// minor is the Cluster API that the user named, if any.
	minor capiversion.Minor
	// providers have a manager. unservedWebhooks are the input's webhooks that none of those serves.
	providers        []*Provider
	unservedWebhooks []Webhook
	// The rest are those of the Sources.
	plainClusters    PlainClusters
	strict           bool
	maxBootstrapSize int
	featureGates     FeatureGates
}

// newObjectSet collects objects. It rejects those that cannot be identified, and two that have
// the same key and other content.
func newObjectSet(objects []*manifest.Object, namespace string) (*ObjectSet, error) {
	set := &ObjectSet{
		namespace: namespace,
		byKey:     map[Key]*manifest.Object{},
		used:      map[*manifest.Object]bool{},
		dumped:    map[Key]bool{},
	}

	var problems []model.Problem
	for _, object := range objects {
		if manifest.IsCRD(object) {
			set.crds = append(set.crds, object)
			continue
		}
		problems = append(problems, set.collect(object)...)
	}
	return set, model.Reject(problems...)
}

// collect adds an object as it was read, or returns what is wrong with it.
func (s *ObjectSet) collect(object *manifest.Object) []model.Problem {
	key := s.KeyOf(object)
	s.dumped[key] = manifest.IsDumped(object) || hasOwnedLabel(object)
	if problems := IdentityProblems(object); len(problems) > 0 {
		return problems
	}
	object = object.WithContent(model.Declared(object.Unstructured))

	// Objects without a name, such as those with a generateName, are no duplicates of each other.
	first := s.byKey[key]
	if first == nil || key.Name == "" {
		s.byKey[key] = object
		s.objects = append(s.objects, object)
		return nil
	}

	if !model.Equal(InNamespace(first, key.Namespace).Object, InNamespace(object, key.Namespace).Object) {
		return []model.Problem{object.Problem(model.StageRead, nil, "the same object with other content is at "+positionText(first))}
	}
	return nil
}

// All returns the objects other than CRDs, in a slice of the caller's own.
func (s *ObjectSet) All() []*manifest.Object { return slices.Clone(s.objects) }

// Unused returns the objects that no class and no Cluster uses.
func (s *ObjectSet) Unused() []*manifest.Object {
	return slices.DeleteFunc(s.All(), func(object *manifest.Object) bool { return s.used[object] })
}

// CRDs returns the CRDs, copies of the same one included.
func (s *ObjectSet) CRDs() []*manifest.Object { return s.crds }

// AddWebhooksOf adds the webhooks of another set for which no manager is started.
func (s *ObjectSet) AddWebhooksOf(other *ObjectSet) {
	s.unservedWebhooks = slices.Concat(other.unservedWebhooks, s.unservedWebhooks)
}

// OfKind returns the objects of one kind.
func (s *ObjectSet) OfKind(kind schema.GroupKind) []*manifest.Object {
	var objects []*manifest.Object
	for _, object := range s.objects {
		if kindOf(object) == kind {
			objects = append(objects, object)
		}
	}
	return objects
}

// KeyOf returns the key that an object has in this set, or would have.
func (s *ObjectSet) KeyOf(object *manifest.Object) Key {
	return Key{Kind: kindOf(object), Namespace: s.NamespaceOf(object), Name: object.GetName()}
}

// NamespaceOf returns the object's own namespace, or else the user's choice, or else "default".
func (s *ObjectSet) NamespaceOf(object *manifest.Object) string {
	return cmp.Or(object.GetNamespace(), s.namespace, metav1.NamespaceDefault)
}

// FitsAnyNamespace reports whether neither the object nor the user gives it a namespace.
func (s *ObjectSet) FitsAnyNamespace(object *manifest.Object) bool {
	return object.GetNamespace() == "" && s.namespace == ""
}

// IsDumped reports whether the object with that key comes from `kubectl get`.
func (s *ObjectSet) IsDumped(key Key) bool { return s.dumped[key] }

// Get returns the object with exactly that key, or nil.
func (s *ObjectSet) Get(key Key) *manifest.Object { return s.byKey[key] }

// Find returns the object that a reference leads to, or nil. Unlike Get, it lets an object
// that fits any namespace stand in the one that refers to it, as clusterctl does with a class.
func (s *ObjectSet) Find(key Key) *manifest.Object {
	if object := s.byKey[key]; object != nil {
		return object
	}

	key.Namespace = metav1.NamespaceDefault
	if object := s.byKey[key]; object != nil && s.FitsAnyNamespace(object) {
		return object
	}
	return nil
}

// AddMissing adds the objects whose keys are not in the set yet, and returns them.
func (s *ObjectSet) AddMissing(objects []*manifest.Object) []*manifest.Object {
	var added []*manifest.Object
	for _, object := range objects {
		key := s.KeyOf(object)
		if s.byKey[key] != nil {
			continue
		}
		s.byKey[key] = object
		s.objects = append(s.objects, object)
		added = append(added, object)
	}
	return added
}

// Replace puts an object with the same key in the place of one of the set's.
func (s *ObjectSet) Replace(old, replacement *manifest.Object) {
	s.objects[slices.Index(s.objects, old)] = replacement
	s.byKey[s.KeyOf(old)] = replacement
}

// Remove takes an object out of the set.
func (s *ObjectSet) Remove(object *manifest.Object) {
	s.objects = slices.DeleteFunc(s.objects, func(other *manifest.Object) bool { return other == object })
	delete(s.byKey, s.KeyOf(object))
}

// Use marks one of the set's objects as part of a topology, and returns it in a namespace.
func (s *ObjectSet) Use(object *manifest.Object, namespace string) *manifest.Object {
	s.used[object] = true
	return InNamespace(object, namespace)
}

// NotApplied returns a note for each file, which lists those of the given objects that are not used.
// It adds warnings for a Cluster among them that seems to have lost its topology to a slip.
func (s *ObjectSet) NotApplied(objects []*manifest.Object) []model.Notice {
	var notices []model.Notice
	titlesByFile := map[string][]string{}
	for _, object := range objects {
		if s.used[object] {
			continue
		}
		title := object.Title()
		if kindOf(object) == ClusterKind {
			title += " (it has no spec.topology)"
			notices = append(notices, unknownClusterFields(object)...)
		}
		titlesByFile[object.File.Name] = append(titlesByFile[object.File.Name], title)
	}

	for file, titles := range titlesByFile {
		notices = append(notices, model.Notef(model.Position{File: file}, "not applied: %s", strings.Join(titles, ", ")))
	}
	return model.SortNotices(notices)
}

// A nearMiss is what the set has in place of an object that it lacks.
type nearMiss struct {
	// hint is to be appended to the message. It is empty if nothing is near.
	hint string
	// inOtherNamespace is set if the object is there, and only its namespace differs.
	inOtherNamespace bool
}

// findNearMiss looks for the object that the user probably meant: the same one in another
// namespace, then an unused one of that name and a similar kind, then one with a similar name.
func (s *ObjectSet) findNearMiss(key Key) nearMiss {
	var names []string
	for _, object := range s.OfKind(key.Kind) {
		if object.GetName() == key.Name {
			hint := fmt.Sprintf("; the one at %s is in namespace %s", positionText(object), s.NamespaceOf(object))
			return nearMiss{hint: hint, inOtherNamespace: true}
		}
		names = append(names, object.GetName())
	}

	for _, object := range s.objects {
		if object.GetName() != key.Name || s.used[object] {
			continue
		}
		kind := kindOf(object)
		if kind.Kind == key.Kind.Kind || isMisspelling(key.Kind.Kind, kind.Kind) {
			return nearMiss{hint: fmt.Sprintf("; did you mean the %s at %s?", kind, positionText(object))}
		}
	}

	return nearMiss{hint: suggest.Hint(key.Name, names)}
}

// InNamespace returns the object if it is in that namespace, and otherwise a copy that is.
func InNamespace(object *manifest.Object, namespace string) *manifest.Object {
	if object.GetNamespace() == namespace {
		return object
	}
	content := object.DeepCopy()
	content.SetNamespace(namespace)
	return object.WithContent(content)
}

// kindOf returns an object's group and kind.
func kindOf(object *manifest.Object) schema.GroupKind {
	return object.GroupVersionKind().GroupKind()
}

// positionText says where an object is, for the middle of a message. One that was built in Go has no position.
func positionText(object *manifest.Object) string {
	return cmp.Or(object.Position().String(), "another place in the input")
}
