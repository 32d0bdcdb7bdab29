package topology

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/classcheck/classcheck/internal/crd"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// mapKinds saves asking the server what it serves.
func (d *Driver) mapKinds(crds []*crd.CRD) {
	for _, definition := range crds {
		names := definition.Spec.Names
		d.client.crds[definition.Name] = &definition.ObjectMeta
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
func (d *Driver) serve(ctx context.Context, class *input.Class) error {
	if d.management != nil {
		return d.findKinds(ctx, class)
	}
	if lacks := class.Lacks(d.providers.Converts); len(lacks) > 0 {
		return model.Lack(slices.Concat(lacks, class.Problems)...)
	}
	lacking, err := d.crds.Lacking(class.CRDs.For(d.providers.Converts))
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
	_, err := d.client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	return err == nil
}

func (d *Driver) runsWebhooksOf(kind schema.GroupKind) bool {
	return d.management != nil && !d.unattended[kind] || d.providers.validates(kind)
}

// playsProviderOf reports whether no controller is there to set the status of a kind.
func (d *Driver) playsProviderOf(kind schema.GroupKind) bool {
	return d.management == nil || d.unattended[kind]
}
