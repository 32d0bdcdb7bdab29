package matchers

import (
	"errors"
	"fmt"
	"reflect"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/classcheck/classcheck/internal/check/expect"
	"github.com/classcheck/classcheck/internal/engine/handle"
	"github.com/classcheck/classcheck/internal/input/capimanifests"
	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// valueMatcher builds a matcher that looks into a value, such as HavePath. The matcher converts its actual
// value to decoded JSON, attaches the value's schema if one is known, and passes the result to judge as root.
//
// judge also gets the topology's object, so that a failure can name the patch that wrote a field.
// That object is the zero subject unless the actual value is one from HaveObject, or a part of one.
func valueMatcher(judge func(object subject, root expect.Match) (verdict, error)) matcherFunc {
	return func(actual any) (verdict, error) {
		if lent, isLent := findLent(actual); isLent {
			result, err := judge(lent.subject, lent.root)
			lent.loan.record(err)
			return result, err
		}
		if object, isObject := findSubject(actual); isObject {
			return judge(object, expect.Root(object.Object.Object, expect.ObjectSchema(object.Schema)))
		}

		root, err := decodeActual(actual)
		if err != nil {
			return verdict{}, err
		}
		result, err := judge(subject{}, root)
		return withoutSecrets(secretsOfContent(root.Value), result, err)
	}
}

// secretsOfContent returns the Secrets that belong to an object from a topology, or to a list of such objects.
func secretsOfContent(content any) redact.Redactor {
	objects, isList := content.([]any)
	if !isList {
		objects = []any{content}
	}

	var secrets redact.Redactor
	for _, object := range objects {
		uid := fieldpath.Keys("metadata", "uid").Text(object)
		secrets = secrets.And(handle.SecretsOf(types.UID(uid)))
	}
	return secrets
}

// withoutSecrets hides the values of Secrets in a verdict and its error.
func withoutSecrets(secrets redact.Redactor, result verdict, err error) (verdict, error) {
	result.text = secrets.Text(result.text)
	if err != nil && secrets.Hides(err.Error()) {
		return result, errors.New(secrets.Text(err.Error()))
	}
	return result, err
}

// decodeActual returns a value that does not come from another matcher of this package as decoded JSON.
func decodeActual(actual any) (expect.Match, error) {
	switch typed := actual.(type) {
	case interface{ Roles() []string }:
		return expect.Match{}, errors.New("a topology has no paths; choose an object with HaveObject")
	case unstructured.Unstructured:
		// Only a pointer to it marshals as the object that it holds.
		return decodeActual(&typed)
	}

	content, err := model.Plain(actual)
	if err != nil {
		return expect.Match{}, err
	}
	if content == nil || content == "" {
		return expect.Match{}, fmt.Errorf("want an object, a map or a list to look into, got %s", model.JSON(content))
	}

	ofType := expect.SchemaOfType(reflect.TypeOf(actual))
	if schema := schemaOfContent(content); schema != nil && ofType.Properties == nil {
		return expect.Root(content, schema), nil
	}
	return expect.Root(content, ofType), nil
}

// schemaOfContent returns the schema of a Kubernetes object, or of a list of objects that share one. It may return nil.
func schemaOfContent(content any) *crd.Schema {
	items, isList := content.([]any)
	if !isList {
		return expect.ObjectSchema(schemaOfObject(content))
	}
	if len(items) == 0 {
		return nil
	}

	schema := schemaOfObject(items[0])
	for _, item := range items {
		if schema == nil || !reflect.DeepEqual(schema, schemaOfObject(item)) {
			return nil
		}
	}
	return &crd.Schema{Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: expect.ObjectSchema(schema)}}
}

// schemaOfObject returns the schema of an object that comes from a topology or has a kind of Cluster API's, or else nil.
func schemaOfObject(content any) *crd.Schema {
	fields, _ := content.(map[string]any)
	object := &unstructured.Unstructured{Object: fields}
	if schema := handle.SchemaOf(object); schema != nil {
		return schema
	}

	kind := object.GroupVersionKind()
	if kind.Group == "" {
		return nil
	}
	return crd.SchemaOf(capimanifests.CRD(kind.GroupKind()), kind.Version)
}
