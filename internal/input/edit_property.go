package input

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

// The functions in this file set or unset one part of a variable, which is named by a path such as disk.size.
// Cluster API allows no dot in the name of a variable, so such a path is never one.

// isProperty reports whether the edit's name goes on into a variable's value.
func (v Variable) isProperty(class *Class) bool {
	if class != nil && class.variableSchema(v.Name) != nil {
		return false
	}
	return strings.ContainsAny(v.Name, ".[")
}

// VariableOf returns the name of the variable that a name such as disk or disk.size is about.
func VariableOf(name string) string {
	if end := strings.IndexAny(name, ".["); end >= 0 {
		return name[:end]
	}
	return name
}

// applyToProperty is apply for one part of a variable. The rest of the variable keeps the value that is in force.
func (v Variable) applyToProperty(cluster *unstructured.Unstructured, class *Class) (fieldpath.Path, error) {
	path, err := fieldpath.Parse(v.Name)
	if err != nil {
		return nil, err
	}
	name := path[0].Key
	inValue := path[1:]

	var schema *variables.Schema
	if class != nil {
		schema = class.variableSchema(name)
	}
	current, isOwn := v.valueInForce(cluster, name, schema)

	change := propertyChange{done: path[:1], isRemoval: v.Unset}
	if v.Unset {
		if _, isSet := inValue.Lookup(current); !isSet {
			return nil, v.checkPropertyIsUnset(cluster, class, path)
		}
	} else {
		change.value, err = v.propertyValue(schemaAt(schema, inValue))
		if err != nil {
			return nil, err
		}
	}

	changed, err := change.applyTo(runtime.DeepCopyJSONValue(current), schema, inValue)
	if err != nil {
		return nil, err
	}
	item, err := Variable{Role: v.Role, Name: name, Value: changed}.apply(cluster, class)
	if !isOwn {
		return item, err
	}
	// The other properties are still located where the user wrote them.
	return item.Child("value").Join(inValue), err
}

// valueInForce returns a variable's value for the edit's role: its own, or else the Cluster's, or else the default. It may be nil.
func (v Variable) valueInForce(cluster *unstructured.Unstructured, name string, schema *variables.Schema) (value any, isOwn bool) {
	for i, role := range []model.Role{v.Role, model.RoleCluster} {
		list, _ := VariablesPath(cluster, role)
		if item, isSet := list.Find(cluster.Object, "name", name); isSet {
			value, _ = item.Child("value").Lookup(cluster.Object)
			return value, i == 0
		}
	}
	return defaultOf(schema), false
}

// propertyValue returns the edit's value in the types that unstructured objects hold. schema is the property's, and may be nil.
func (v Variable) propertyValue(schema *variables.Schema) (any, error) {
	text, isText := v.Value.(Text)
	if !isText {
		return model.Plain(v.Value)
	}
	return text.value(schema != nil && schema.Type == "string")
}

// checkPropertyIsUnset returns the error for unsetting a property that has no value, or nil if that is allowed.
func (v Variable) checkPropertyIsUnset(cluster *unstructured.Unstructured, class *Class, path fieldpath.Path) error {
	if !v.MayBeUnset || class == nil {
		return fmt.Errorf("Cluster %s does not set %s", cluster.GetName(), path)
	}

	// A misspelt name must not pass for one that is unset already.
	schema := class.variableSchema(path[0].Key)
	if schema == nil {
		return Variable{Name: path[0].Key, MayBeUnset: true}.checkAlreadyUnset(cluster, class)
	}
	for i, step := range path[1:] {
		inner := schemaAt(schema, fieldpath.Path{step})
		if inner == nil && !ptr.Deref(schema.XPreserveUnknownFields, false) {
			hint := suggest.Hint(step.Key, slices.Collect(maps.Keys(schema.Properties)))
			return fmt.Errorf("the class's schema has no %s%s", path[:i+2], hint)
		}
		if inner == nil {
			break
		}
		schema = inner
	}
	return nil
}

// A propertyChange writes or removes one value inside another.
type propertyChange struct {
	value     any
	isRemoval bool
	// done is the part of the path that has been followed, for messages.
	done fieldpath.Path
}

// applyTo makes the change at a path below current, which it may modify, and returns the result.
// An object on the way that is unset starts from its default, so that its other properties keep their values.
func (c propertyChange) applyTo(current any, schema *variables.Schema, path fieldpath.Path) (any, error) {
	if len(path) == 0 {
		return c.value, nil
	}
	if current == nil {
		current = defaultOf(schema)
	}
	if path[0].InList {
		return c.applyToList(current, schema, path)
	}
	return c.applyToObject(current, schema, path)
}

// applyToObject is applyTo for a path that starts with a key.
func (c propertyChange) applyToObject(current any, schema *variables.Schema, path fieldpath.Path) (any, error) {
	properties, isObject := current.(map[string]any)
	if current != nil && !isObject {
		return nil, fmt.Errorf("%s is not an object, so it has no property %q", c.done, path[0].Key)
	}
	if properties == nil {
		properties = map[string]any{}
	}

	key := path[0].Key
	if c.isRemoval && len(path) == 1 {
		delete(properties, key)
		return properties, nil
	}

	c.done = c.done.Child(key)
	changed, err := c.applyTo(properties[key], schemaAt(schema, path[:1]), path[1:])
	properties[key] = changed
	return properties, err
}

// applyToList is applyTo for a path that starts with an index. The index after the last item appends one.
func (c propertyChange) applyToList(current any, schema *variables.Schema, path fieldpath.Path) (any, error) {
	items, isList := current.([]any)
	index := path[0].Index
	switch {
	case current != nil && !isList:
		return nil, fmt.Errorf("%s is not a list, so it has no item %d", c.done, index)
	case index > len(items):
		return nil, fmt.Errorf("%s has %s, so the index can be at most %d", c.done, model.Count(len(items), "item"), len(items))
	case c.isRemoval && len(path) == 1:
		return slices.Delete(items, index, index+1), nil
	case index == len(items):
		items = append(items, nil)
	}

	c.done = c.done.Item(index)
	changed, err := c.applyTo(items[index], schemaAt(schema, path[:1]), path[1:])
	items[index] = changed
	return items, err
}

// schemaAt returns the schema of the value at a path below a schema. It is nil where nothing describes that value.
func schemaAt(schema *variables.Schema, path fieldpath.Path) *variables.Schema {
	for _, step := range path {
		if schema == nil {
			return nil
		}

		property, isDeclared := schema.Properties[step.Key]
		switch {
		case step.InList:
			schema = schema.Items
		case isDeclared:
			schema = &property
		default:
			schema = schema.AdditionalProperties
		}
	}
	return schema
}

// defaultOf returns the default of a schema that may be nil, or nil if there is none.
func defaultOf(schema *variables.Schema) any {
	if schema == nil {
		return nil
	}
	return variables.Decode(schema.Default)
}

// variableSchema returns the schema of a variable that the class declares or that an extension has defined, or nil.
func (c *Class) variableSchema(name string) *variables.Schema {
	if declaration, isDeclared := c.VariablePath(name); isDeclared {
		written, _ := declaration.Child("schema", "openAPIV3Schema").Lookup(c.Object.Object)

		var schema variables.Schema
		_ = json.Unmarshal([]byte(model.JSON(written)), &schema) // Admission reports a malformed schema. The rest of it is decoded.
		return &schema
	}

	for _, variable := range c.Discovered() {
		if variable.Name == name {
			return &variable.Schema.OpenAPIV3Schema
		}
	}
	return nil
}
