package handle

import (
	"errors"
	"fmt"
	"path"
	"reflect"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/classcheck/classcheck/internal/input/crd"
)

// ErrNoTopology is the error for a topology that is nil.
var ErrNoTopology = errors.New("the topology is nil; see the error that came with it")

// apiVersionFolder matches the last part of the import path of a package with API types, such as v1beta2.
var apiVersionFolder = regexp.MustCompile(`^v\d+((alpha|beta)\d+)?$`)

// Decode fills the Go value that target points to from an object.
//
// With the wrong type, each field would be zero, and an assertion could pass on that. So the type of a Kubernetes
// object has to be the one for that kind and version, and has to have all its fields. Any other struct may have only some, but no others.
func Decode(object *unstructured.Unstructured, target any) error {
	pointer := reflect.ValueOf(target)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return fmt.Errorf("want a pointer to decode into, got a %T that is nil or no pointer", target)
	}
	goType := pointer.Type().Elem()
	if goType.Kind() == reflect.Pointer || goType.Kind() == reflect.Interface {
		return fmt.Errorf("want a struct to decode into, got a %s; leave out a * or an &", goType)
	}
	pointer.Elem().SetZero()

	_, isStrict := target.(runtime.Object)
	switch typed := target.(type) {
	case *unstructured.Unstructured:
		object.DeepCopyInto(typed)
		return nil
	case *metav1.PartialObjectMetadata:
		isStrict = false
	default:
		if err := checkGoType(object, goType); err != nil {
			return err
		}
		if err := checkOwnFields(goType, SchemaOf(object), ""); err != nil && !isStrict {
			return fmt.Errorf("a %s %w", object.GetKind(), err)
		}
	}

	if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.DeepCopy().Object, target, isStrict); err != nil {
		return fmt.Errorf("decoding %s %s into a %T: %w", object.GetKind(), object.GetName(), target, err)
	}
	return nil
}

// checkGoType returns an error if a Go type's name or package says that it is for another kind or version than an object's.
func checkGoType(object *unstructured.Unstructured, goType reflect.Type) error {
	version := path.Base(goType.PkgPath())
	if !apiVersionFolder.MatchString(version) {
		return nil // Only API packages name their types after the kinds.
	}

	kind := object.GroupVersionKind()
	if goType.Name() != kind.Kind {
		return fmt.Errorf("the object is a %s, and the Go type is %s", kind.Kind, goType)
	}
	if version != kind.Version {
		return fmt.Errorf("the %s is stored as %s, and the Go type is %s", kind.Kind, kind.Version, goType)
	}
	return nil
}

// checkOwnFields returns an error if a struct has a field that a schema rules out, and that would therefore
// always be zero. prefix is the path of the struct, with a dot at its end. schema may be nil.
func checkOwnFields(goType reflect.Type, schema *crd.Schema, prefix string) error {
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	if goType.Kind() != reflect.Struct || schema == nil || len(schema.Properties) == 0 || ptr.Deref(schema.XPreserveUnknownFields, false) {
		return nil
	}

	for field := range goType.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		isOfEveryObject := name == "metadata" || name == "apiVersion" || name == "kind"
		if name == "" || name == "-" || isOfEveryObject {
			continue
		}
		property, found := schema.Properties[name]
		if !found {
			return fmt.Errorf("has no field %s%s", prefix, name)
		}
		if err := checkOwnFields(field.Type, &property, prefix+name+"."); err != nil {
			return err
		}
	}
	return nil
}
