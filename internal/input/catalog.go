package input

import (
	"encoding/json"
	"maps"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// A Catalog has all the CRDs of an input, by the kind that they define.
// It decodes and checks only those that a class asks for.
type Catalog struct {
	// sources has every copy of each CRD, as it was read.
	sources map[schema.GroupKind][]*manifest.Object
	// allowMissing lets a CRD without a schema stand in for one that is not there.
	allowMissing bool

	// mu is held while an input is resolved, so that several inputs can share the catalog.
	mu sync.Mutex
	// entries and definitions are caches. A fleet has a copy of its class in many namespaces, and they share these.
	entries     map[schema.GroupKind]catalogEntry
	definitions map[definitionKey]Definition
}

// A definitionKey is all that a Definition depends on.
type definitionKey struct {
	kind          schema.GroupVersionKind
	inferredLabel string
}

// A catalogEntry is the decoded CRD of one kind, or the problems with it. It is empty if the input has no such CRD.
type catalogEntry struct {
	definition *crd.CRD
	source     *manifest.Object
	problems   []model.Problem
}

// NewCatalog returns the catalog of some CRDs. allowMissing is Sources.AllowMissingCRDs.
func NewCatalog(crds []*manifest.Object, allowMissing bool) *Catalog {
	return &Catalog{
		sources:      groupByDefinedKind(crds),
		allowMissing: allowMissing,
		entries:      map[schema.GroupKind]catalogEntry{},
		definitions:  map[definitionKey]Definition{},
	}
}

// Override adds CRDs, each in the place of any that the catalog has for its kind. Call it before Resolve.
func (c *Catalog) Override(crds []*manifest.Object) {
	maps.Copy(c.sources, groupByDefinedKind(crds))
}

// groupByDefinedKind sorts CRDs by the kind that they define.
func groupByDefinedKind(crds []*manifest.Object) map[schema.GroupKind][]*manifest.Object {
	byKind := map[schema.GroupKind][]*manifest.Object{}
	for _, source := range crds {
		kind := DefinedKind(source)
		byKind[kind] = append(byKind[kind], source)
	}
	return byKind
}

// DefinedKind returns the kind that a CRD defines.
func DefinedKind(definition *manifest.Object) schema.GroupKind {
	return schema.GroupKind{
		Group: fieldpath.Keys("spec", "group").Text(definition.Object),
		Kind:  fieldpath.Keys("spec", "names", "kind").Text(definition.Object),
	}
}

// lookup returns the entry for a kind, and loads it on the first call.
func (c *Catalog) lookup(kind schema.GroupKind) catalogEntry {
	entry, isCached := c.entries[kind]
	if !isCached {
		entry = c.loadEntry(kind)
		c.entries[kind] = entry
	}
	return entry
}

// loadEntry chooses among the copies of a kind's CRD, and decodes it.
func (c *Catalog) loadEntry(kind schema.GroupKind) catalogEntry {
	copies := c.sources[kind]
	if len(copies) == 0 {
		return catalogEntry{}
	}

	// The first copy that has a contract label wins.
	source := copies[0]
	for _, other := range copies[1:] {
		if !isSameCRD(source, other) {
			return faultyEntry(other, model.StageRead, nil, "the same CRD with other content is at "+positionText(source))
		}
		if len(crd.ContractLabels(source.GetLabels())) == 0 {
			source = other
		}
	}

	if source.GroupVersionKind().Version != "v1" {
		return faultyEntry(source, model.StageAdmit, fieldpath.Keys("apiVersion"), "Kubernetes serves CRDs only in apiextensions.k8s.io/v1")
	}

	definition, err := decodeCRD(source)
	if err != nil {
		return faultyEntry(source, model.StageAdmit, nil, err.Error())
	}
	return catalogEntry{definition: definition, source: source}
}

// faultyEntry returns an entry that has only a problem at a path of a CRD.
func faultyEntry(source *manifest.Object, stage model.Stage, path fieldpath.Path, message string) catalogEntry {
	return catalogEntry{problems: []model.Problem{source.Problem(stage, path, message)}}
}

// decodeCRD converts a CRD to its Go type. The error is shown to the user as it is.
func decodeCRD(source *manifest.Object) (*crd.CRD, error) {
	data, err := json.Marshal(model.Declared(source.Unstructured))
	if err != nil {
		return nil, err
	}

	var definition crd.CRD
	if err := json.Unmarshal(data, &definition); err != nil {
		return nil, err
	}
	return &definition, nil
}

// isSameCRD reports whether two objects are copies of one CRD. They may differ in what kustomize
// adds: the conversion webhook, its annotations, and contract labels that the other copy lacks.
func isSameCRD(a, b *manifest.Object) bool {
	for _, field := range []string{"versions", "scope"} {
		path := fieldpath.Keys("spec", field)
		valueA, _ := path.Lookup(a.Object)
		valueB, _ := path.Lookup(b.Object)
		if !model.Equal(valueA, valueB) {
			return false
		}
	}

	labelsA := crd.ContractLabels(a.GetLabels())
	labelsB := crd.ContractLabels(b.GetLabels())
	return len(labelsA) == 0 || len(labelsB) == 0 || maps.Equal(labelsA, labelsB)
}
