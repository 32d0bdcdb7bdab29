package builder

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/classcheck/classcheck/internal/model"
)

// A shape is an OpenAPI schema, with constructors and methods that keep the CRDs of this package short.
// Each method returns a changed copy.
type shape apiextensionsv1.JSONSchemaProps

// fields are the properties of an object, by name.
type fields map[string]shape

func text() shape    { return shape{Type: "string"} }
func boolean() shape { return shape{Type: "boolean"} }
func integer() shape { return shape{Type: "integer"} }
func int32s() shape  { return shape{Type: "integer", Format: "int32"} }

// timestamp is a time in the form of RFC 3339.
func timestamp() shape { return shape{Type: "string", Format: "date-time"} }

// quantity is an amount such as 2 or "4Gi".
func quantity() shape { return shape{XIntOrString: true} }

// object is an object with these properties, of which the named ones are required.
func object(properties fields, required ...string) shape {
	s := shape{Type: "object", Required: required, Properties: map[string]apiextensionsv1.JSONSchemaProps{}}
	for name, property := range properties {
		s.Properties[name] = *property.schema()
	}
	return s
}

// listOf is an array.
func listOf(item shape) shape {
	return shape{Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: item.schema()}}
}

// mapOf is an object with any keys.
func mapOf(value shape) shape {
	return shape{Type: "object", AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: value.schema()}}
}

// oneOf is a string that has to be one of the words. The first is the default.
func oneOf(words ...string) shape {
	s := text().withDefault(words[0])
	for _, word := range words {
		s.Enum = append(s.Enum, apiextensionsv1.JSON{Raw: []byte(model.JSON(word))})
	}
	return s
}

// schema returns a deep copy in Kubernetes' own type.
func (s shape) schema() *apiextensionsv1.JSONSchemaProps {
	return (*apiextensionsv1.JSONSchemaProps)(&s).DeepCopy()
}

func (s shape) withDefault(value any) shape {
	s.Default = &apiextensionsv1.JSON{Raw: []byte(model.JSON(value))}
	return s
}

func (s shape) atLeast(minimum float64) shape {
	s.Minimum = &minimum
	return s
}

func (s shape) notEmpty() shape {
	s.MinLength = new(int64(1))
	return s
}

// atomic makes server-side apply replace an object as a whole.
func (s shape) atomic() shape {
	s.XMapType = new("atomic")
	return s
}

// rule adds a validation rule in CEL.
func (s shape) rule(expression, message string) shape {
	s.XValidations = appendCopy(s.XValidations, apiextensionsv1.ValidationRule{Rule: expression, Message: message})
	return s
}

// immutable forbids changing the value once it is set.
func (s shape) immutable() shape { return s.rule("self == oldSelf", "cannot be changed") }
