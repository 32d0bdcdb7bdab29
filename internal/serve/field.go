package serve

import (
	"maps"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// A shape says how the form shows a value.
type shape int

const (
	// asText is one control. It takes a scalar, or anything else as YAML.
	asText shape = iota
	// asObject is a group with a field for each property.
	asObject
	// asList is a group with a group for each item. Only a list of objects has this shape.
	asList
	// asOverrides is a group with a field for only those variables that a role overrides.
	asOverrides
)

// A field is one value in the form, as the files and the user's edits have left it.
// The fields make a tree that follows the schemas of the class's variables.
type field struct {
	parent *field
	// name is that of the property. An item of a list has none.
	name   string
	schema *variables.Schema
	shape  shape

	// stored is the value of a text field as it came from the files, or nil if that is unset.
	stored any
	// typed is the user's text, which takes the place of stored. It is nil if they have typed nothing.
	typed *string

	// children are the properties or the items of a group.
	children []*field
	// isSetIfEmpty makes a group {} or [] while none of its children has a value. Otherwise it is then unset.
	isSetIfEmpty bool

	// keyPrefix is set for the root of a tree. It starts the keys of all its fields.
	keyPrefix string
}

// newField returns the field for a value, which is nil if it is unset.
func newField(parent *field, name string, schema *variables.Schema, value any) *field {
	f := &field{parent: parent, name: name, schema: schema}
	f.set(value)
	return f
}

// set gives the field a value, and the shape that suits it. A value of the wrong type is shown as text, so that it can be mended.
func (f *field) set(value any) {
	*f = field{parent: f.parent, name: f.name, schema: f.schema}
	properties, isObject := value.(map[string]any)
	items, isList := value.([]any)

	switch {
	case hasProperties(f.schema) && (isObject || value == nil):
		f.shape = asObject
		f.isSetIfEmpty = isObject && len(properties) == 0
		f.addProperties(slices.Sorted(maps.Keys(f.schema.Properties)), properties)
	case hasProperties(f.schema.Items) && (isList || value == nil):
		f.shape = asList
		f.isSetIfEmpty = isList && len(items) == 0
		for _, item := range items {
			f.addItem(item)
		}
	default:
		f.stored = value
	}
}

// hasProperties reports whether a schema, which may be nil, is that of an object with named properties.
func hasProperties(schema *variables.Schema) bool {
	return schema != nil && len(schema.Properties) > 0
}

// addProperties adds a field for each name, and then for each further property that has a value.
func (f *field) addProperties(names []string, values map[string]any) {
	for _, name := range slices.Concat(names, slices.Sorted(maps.Keys(values))) {
		f.addProperty(name, values[name])
	}
}

// addProperty adds the field for a property, unless the group has it. A property that the schema lacks takes any YAML.
func (f *field) addProperty(name string, value any) {
	if f.property(name) != nil {
		return
	}
	schema := f.schema.Properties[name]
	f.children = append(f.children, newField(f, name, &schema, value))
}

// addItem appends an item to a list. An item is there even while it has no properties.
func (f *field) addItem(value any) {
	f.children = append(f.children, newField(f, "", f.schema.Items, value))
}

// property returns the child of that name, or nil.
func (f *field) property(name string) *field {
	for _, child := range f.children {
		if child.name == name && f.shape != asList {
			return child
		}
	}
	return nil
}

// isItem reports whether the field is an item of a list.
func (f *field) isItem() bool { return f.parent != nil && f.parent.shape == asList }

// isOverride reports whether the field is the whole value of a variable that a role overrides.
func (f *field) isOverride() bool { return f.parent != nil && f.parent.shape == asOverrides }

// root returns the top of the field's tree.
func (f *field) root() *field {
	if f.parent == nil {
		return f
	}
	return f.parent.root()
}

// path leads from the root of the field's tree to the field. For a variable, it starts with that variable's name.
func (f *field) path() fieldpath.Path {
	switch {
	case f.parent == nil:
		return nil
	case f.isItem():
		return f.parent.path().Item(slices.Index(f.parent.children, f))
	default:
		return f.parent.path().Child(f.name)
	}
}

// key returns the name of the field in requests and responses, such as "disks[0].size" or "controlPlane overrides image".
func (f *field) key() string {
	return strings.TrimSpace(f.root().keyPrefix + " " + f.path().String())
}

// find returns the field with a key at or below f, or nil.
func (f *field) find(key string) *field {
	own := f.key()
	if own == key {
		return f
	}
	if !strings.HasPrefix(key, own) {
		return nil
	}

	for _, child := range f.children {
		if found := child.find(key); found != nil {
			return found
		}
	}
	return nil
}

// nearest follows a path down from f as far as the form has fields for it, and returns the last.
func (f *field) nearest(path fieldpath.Path) *field {
	if len(path) == 0 {
		return f
	}

	step := path[0]
	if f.shape == asList && step.InList && step.Index < len(f.children) {
		return f.children[step.Index].nearest(path[1:])
	}
	if child := f.property(step.Key); child != nil && !step.InList {
		return child.nearest(path[1:])
	}
	return f
}

// value returns what the field stands for, or nil for "unset". A text that cannot be read counts as unset, and is added to faults.
func (f *field) value(faults faults) any {
	switch f.shape {
	case asText:
		if f.typed == nil {
			return f.stored
		}
		value, err := parseText(f.schema, *f.typed)
		if err != nil {
			faults.add(f, err.Error())
		}
		return value
	case asList:
		return f.listValue(faults)
	default:
		return f.objectValue(faults)
	}
}

// listValue is value for a list.
func (f *field) listValue(faults faults) any {
	if len(f.children) == 0 && !f.isSetIfEmpty {
		return nil
	}

	items := []any{}
	for _, child := range f.children {
		items = append(items, child.value(faults))
	}
	return items
}

// objectValue is value for an object. An item of a list is never unset, since it would still take its place.
func (f *field) objectValue(faults faults) any {
	properties := map[string]any{}
	for _, child := range f.children {
		if value := child.value(faults); value != nil {
			properties[child.name] = value
		}
	}

	if len(properties) == 0 && !f.isSetIfEmpty && !f.isItem() {
		return nil
	}
	return properties
}

// isSet reports whether the field has a value.
func (f *field) isSet() bool { return f.value(faults{}) != nil }
