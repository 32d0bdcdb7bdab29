package variables

import (
	"encoding/json"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/model"
)

// Allows reports whether a value keeps to a schema, apart from its CEL rules and from properties that it does not declare.
func Allows(schema *Schema, value any) bool {
	// The two kinds of schema have the same keywords.
	var converted crd.Schema
	if err := json.Unmarshal([]byte(model.JSON(schema)), &converted); err != nil {
		return true
	}
	return len(crd.Check(&converted, value)) == 0
}

// Declared returns a copy of a value without the properties that a schema does not declare.
func Declared(schema *Schema, value any) any {
	return rebuild(schema, value, func(schema *Schema, fields map[string]any) {
		for name := range fields {
			if child, _ := childSchema(schema, name); child == nil && !ptr.Deref(schema.XPreserveUnknownFields, false) {
				delete(fields, name)
			}
		}
	})
}

// Defaulted returns a copy of the values with the defaults that a server would add.
func Defaulted(root *Schema, values map[string]any) map[string]any {
	defaulted, _ := rebuild(root, values, func(schema *Schema, fields map[string]any) {
		for name, property := range schema.Properties {
			if _, isSet := fields[name]; !isSet && property.Default != nil {
				fields[name] = Decode(property.Default)
			}
		}
	}).(map[string]any)
	return defaulted
}

// Completed returns a copy of the values with a sample of each property that is required and missing.
func Completed(root *Schema, values map[string]any) map[string]any {
	completed, _ := rebuild(root, values, func(schema *Schema, fields map[string]any) {
		for name, property := range schema.Properties {
			if _, isSet := fields[name]; !isSet && property.Default == nil && slices.Contains(schema.Required, name) {
				fields[name] = Sample(&property, Least)
			}
		}
	}).(map[string]any)
	return completed
}

// rebuild copies a value, and lets edit change each object in it before it goes on to the fields of that.
func rebuild(schema *Schema, value any, edit func(schema *Schema, fields map[string]any)) any {
	if schema == nil {
		return value
	}

	switch typed := value.(type) {
	case []any:
		items := make([]any, len(typed))
		for i, item := range typed {
			items[i] = rebuild(schema.Items, item, edit)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(typed))
		for name, field := range typed {
			fields[name] = field
		}
		edit(schema, fields)
		for name, field := range fields {
			child, _ := childSchema(schema, name)
			fields[name] = rebuild(child, field, edit)
		}
		return fields
	default:
		return value
	}
}
