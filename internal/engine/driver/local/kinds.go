package local

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/capimanifests"
)

// HasCRDs reports whether the server has all these CRDs.
func (s *Server) HasCRDs(crds input.CRDSet) bool {
	return len(crds.Without(s.crds).Definitions) == 0
}

// AddCRDs serves CRDs that the caller has validated. Each takes the place of any other for its kind.
func (s *Server) AddCRDs(ctx context.Context, crds input.CRDSet) error {
	if err := s.api.Add(ctx, crds.List()); err != nil {
		return err
	}

	s.crds = s.crds.With(crds)
	s.dryRuns.forget() // Another schema may give other answers.
	s.mapKinds()
	return nil
}

// mapKinds fills the REST mapper from the CRDs, which saves asking the server what it serves.
func (s *Server) mapKinds() {
	*s.mapper = *meta.NewDefaultRESTMapper(nil) // The clients hold the pointer.
	s.mapper.Add(corev1.SchemeGroupVersion.WithKind("Namespace"), meta.RESTScopeRoot)
	s.mapper.Add(corev1.SchemeGroupVersion.WithKind("Secret"), meta.RESTScopeNamespace)
	s.mapper.Add(corev1.SchemeGroupVersion.WithKind("ConfigMap"), meta.RESTScopeNamespace)
	s.mapper.Add(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"), meta.RESTScopeRoot)

	for _, definition := range slices.Concat(capimanifests.CRDs(), s.crds.List()) {
		s.cache.crdMetadata[definition.Name] = &definition.ObjectMeta

		scope := meta.RESTScopeNamespace
		if definition.Spec.Scope == apiextensionsv1.ClusterScoped {
			scope = meta.RESTScopeRoot
		}

		names := definition.Spec.Names
		for _, version := range definition.Spec.Versions {
			groupVersion := schema.GroupVersion{Group: definition.Spec.Group, Version: version.Name}
			kind := groupVersion.WithKind(names.Kind)
			s.mapper.AddSpecific(kind, groupVersion.WithResource(names.Plural), groupVersion.WithResource(names.Singular), scope)
			if version.Storage {
				s.storageVersions[kind.GroupKind()] = version.Name
			}
		}
	}
}

// serveKinds adds the CRDs that a class brings in an update. They may replace CRDs that an earlier case
// has left on the server. They may replace CRDs that this case has used only if class.UpgradesCRDs is set.
func (d *Driver) serveKinds(ctx context.Context, class *input.Class) error {
	needed, err := d.server.providers.CRDsFor(class)
	if err != nil {
		return err
	}

	conflict := d.usedCRDs.Conflict(needed)
	if conflict != nil && !class.UpgradesCRDs {
		return conflict
	}
	if err := d.usedCRDs.VersionConflict(needed); err != nil {
		return err
	}
	if conflict != nil {
		// The server prunes and defaults a stored object as it reads it, so what was read with the old CRDs no longer holds.
		d.server.installed = nil
		d.server.cache.restore(nil)
	}

	if missing := needed.Without(d.server.crds); len(missing.Definitions) > 0 {
		if err := missing.Validate(ctx); err != nil {
			return err
		}
		if err := d.server.AddCRDs(ctx, missing); err != nil {
			return err
		}
	}

	d.usedCRDs = d.usedCRDs.With(needed)
	return nil
}
