package builder

import (
	"encoding/json"
	"errors"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A Builder is one of this package's builders of templates, classes or Clusters.
type Builder interface {
	objects() ([]client.Object, error)
}

// Objects builds everything that classcheck.Sources needs: for a class, also its templates and CRDs.
func Objects(builders ...Builder) ([]client.Object, error) {
	var all []client.Object
	for _, builder := range builders {
		objects, err := builder.objects()
		if err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}
	return all, nil
}

// with appends without touching the array that other copies of a builder use.
func with[T any](list []T, more ...T) []T { return append(slices.Clip(list), more...) }

// A value is marshalled when it is given, so that the caller may go on changing the original.
type value struct {
	raw string
	err error
}

func freeze(given any) value {
	raw, err := json.Marshal(given)
	return value{string(raw), err}
}

// json returns a new copy, and adds any error to errs.
func (v value) json(errs *error) apiextensionsv1.JSON {
	*errs = errors.Join(*errs, v.err)
	return apiextensionsv1.JSON{Raw: []byte(v.raw)}
}
