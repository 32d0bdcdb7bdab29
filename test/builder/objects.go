package builder

import (
	"errors"
	"fmt"
	"reflect"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A Builder is one of this package's builders of templates, classes or Clusters.
type Builder interface {
	// objects returns what the builder makes, and everything that this needs.
	objects() ([]client.Object, error)
}

// Objects builds everything that classcheck.Sources needs: for a class, also its templates and CRDs.
// The error has the mistakes of all the builders.
func Objects(builders ...Builder) ([]client.Object, error) {
	var all []client.Object
	var errs []error
	for i, builder := range builders {
		if isNil(builder) {
			errs = append(errs, fmt.Errorf("argument %d of Objects is nil", i+1))
			continue
		}

		objects, err := builder.objects()
		errs = append(errs, err)
		all = append(all, objects...)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return all, nil
}

// isNil reports whether a builder is nil or a nil pointer.
func isNil(builder Builder) bool {
	value := reflect.ValueOf(builder)
	return !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil()
}
