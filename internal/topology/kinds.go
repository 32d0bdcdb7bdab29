package topology

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/classcheck/classcheck/internal/crd"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/topology/install"
)

// mapKinds saves asking the server what it serves.
func (d *Driver) mapKinds(crds []*crd.CRD) {
	for _, definition := range crds {
		names := definition.Spec.Names
		for _, version := range definition.Spec.Versions {
			group := schema.GroupVersion{Group: definition.Spec.Group, Version: version.Name}
			d.mapper.AddSpecific(group.WithKind(names.Kind), group.WithResource(names.Plural), group.WithResource(names.Singular), meta.RESTScopeNamespace)
			if version.Storage {
				d.versions[group.WithKind(names.Kind).GroupKind()] = version.Name
			}
		}
	}
}

// Has reports whether the server has all these CRDs.
func (d *Driver) Has(crds input.CRDSet) bool {
	lacking, err := d.crds.Lacking(crds)
	return err == nil && len(lacking.Definitions) == 0
}

// serve adds the kinds that a class brings in an update.
func (d *Driver) serve(ctx context.Context, crds input.CRDSet) error {
	lacking, err := d.crds.Lacking(crds)
	if err != nil || len(lacking.Definitions) == 0 {
		return err
	}
	if err := lacking.Validate(ctx); err != nil {
		return err
	}
	if err := d.server.Add(ctx, lacking.List()); err != nil {
		return err
	}
	d.mapKinds(lacking.List())
	d.crds.Definitions = slices.Concat(d.crds.Definitions, lacking.Definitions)
	return nil
}

func (d *Driver) serves(kind schema.GroupVersionKind) bool {
	_, err := d.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	return err == nil
}

func (*Driver) runsWebhooksOf(kind schema.GroupKind) bool { return install.CRD(kind) != nil }
