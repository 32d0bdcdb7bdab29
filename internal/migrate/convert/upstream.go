// Package convert turns the objects of Cluster API and of kubeadm's providers from v1beta1 into v1beta2.
//
// [Object] uses Cluster API's own conversion, and finds out where each field has gone by converting again with that field
// altered. [Patches] converts the patches of a class, which Cluster API leaves alone.
package convert

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/classcheck/classcheck/internal/engine/driver/conversion"
	"github.com/classcheck/classcheck/internal/input/capimanifests"
	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// The two versions.
const (
	oldVersion = "v1beta1"
	newVersion = "v1beta2"
)

// conversionOf returns the conversion for an API version and a kind, or nil if they are to stay.
func conversionOf(apiVersion, kind string) conversion.Func {
	parsed := schema.FromAPIVersionAndKind(apiVersion, kind)
	convert := conversion.ToV1Beta2(parsed.GroupKind())
	if parsed.Version != oldVersion || convert == nil {
		return nil
	}

	definition := capimanifests.CRD(parsed.GroupKind())
	if definition == nil {
		return convert
	}
	return func(spec any) (any, error) {
		converted, err := convert(spec)
		dropForbiddenEmpties(crd.At(crd.SchemaOf(definition, newVersion), specPath), converted)
		return converted, err
	}
}

// dropForbiddenEmpties removes, in place, each empty map that a schema forbids. A conversion leaves one where an old map had only empty fields.
func dropForbiddenEmpties(parent *crd.Schema, value any) {
	fields, _ := value.(map[string]any)
	for key, field := range fields {
		child := crd.At(parent, fieldpath.Keys(key))
		if child == nil {
			continue
		}
		dropForbiddenEmpties(child, field)
		if isEmptyCollection(field) && (child.MinProperties != nil || child.MinItems != nil) {
			delete(fields, key)
		}
	}
}

// IsOld reports whether an API version and a kind are among those to convert.
func IsOld(apiVersion, kind string) bool { return conversionOf(apiVersion, kind) != nil }

// newAPIVersion returns the same group in v1beta2.
func newAPIVersion(apiVersion string) string {
	return apiVersion[:len(apiVersion)-len(oldVersion)] + newVersion
}
