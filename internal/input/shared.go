package input

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/classcheck/classcheck/internal/input/capimanifests"
	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// Shared is what many inputs have in common: CRDs, providers and settings. To read and decode those takes long, so it is done once.
// It is safe for concurrent use.
type Shared struct {
	// Notices are those of reading it.
	Notices []model.Notice

	settings   *ObjectSet
	catalog    *Catalog
	extensions []Extension
}

// NewShared reads sources that have no classes and no Clusters. A provider's own CRD wins over any other for its kind.
func NewShared(sources Sources) (*Shared, error) {
	loaded, settings, err := Read(sources)
	if err != nil {
		return nil, err
	}

	catalog := NewCatalog(settings.crds, sources.AllowMissingCRDs)
	catalog.Override(slices.DeleteFunc(slices.Clone(settings.crds), func(definition *manifest.Object) bool {
		return slices.Contains(sources.ParsedCRDs, definition)
	}))
	return &Shared{Notices: loaded.Notices, settings: settings, catalog: catalog, extensions: sources.Extensions}, nil
}

// Load is like the function Load, for objects that have been read already. statedGates are further feature gates that count as stated.
func (s *Shared) Load(objects []*manifest.Object, statedGates FeatureGates) (*Input, error) {
	loaded := &Input{}
	set, err := newObjectSet(objects, s.settings.namespace)
	if err != nil {
		return loaded, err
	}

	set.settings = s.settings.settings
	set.featureGates = FeatureGates{}
	maps.Copy(set.featureGates, statedGates)
	maps.Copy(set.featureGates, s.settings.featureGates)
	if err := set.addExtensions(s.extensions); err != nil {
		return loaded, err
	}

	loaded.Resolve(set, s.catalog)
	loaded.Unapplied = set.Unused()
	loaded.Notices = append(loaded.Notices, set.NotApplied(set.All())...)
	return loaded, nil
}

// Schema returns the schema of a kind, or nil if there is none.
func (s *Shared) Schema(kind schema.GroupVersionKind) *crd.Schema {
	if builtin := capimanifests.CRD(kind.GroupKind()); builtin != nil {
		return crd.SchemaOf(builtin, kind.Version)
	}

	s.catalog.mu.Lock()
	defer s.catalog.mu.Unlock()
	return crd.SchemaOf(s.catalog.lookup(kind.GroupKind()).definition, kind.Version)
}
