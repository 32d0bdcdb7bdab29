package describe

import (
	"maps"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/classcheck/classcheck/internal/input/gotemplate"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// A Field is a variable, or a part of one: a property, a list's items or a map's values.
type Field struct {
	// Name leads to the field from the root of the variables, as in "disks[*].size".
	Name string `redact:"-"`
	// Type is in words, as in "list of string".
	Type        string `redact:"-"`
	Description string
	// IsRequired is set if whoever sets the field's parent has to set the field. One that has a default never is.
	IsRequired bool
	// Default and Example are nil if there is none.
	Default any
	Example any
	// Exception, if set, is a case in which the field is unset and does not get its Default.
	Exception *Exception
	Limits
	Labels      map[string]string
	Annotations map[string]string

	// DefinedBy names the external patches that define a variable, and so are sent its value.
	DefinedBy []string `redact:"-"`
	// Switches names the patches whose enabledIf reads the field.
	Switches []string `redact:"-"`
	// Writes are the operations whose values depend on the field.
	Writes []Write
	// PartOf names the nearest field around this one that a patch uses as a whole, if there is one.
	PartOf string `redact:"-"`
	// IsUnread is set if it is certain that no patch reads the field or any of its parts.
	IsUnread bool

	Parts []Field
}

// An Exception says what a property holds while an object around it is unset.
// Cluster API applies a property's default only inside an object that is there.
type Exception struct {
	// Unset names the object.
	Unset string `redact:"-"`
	// Value is what the object's own default gives the property. It is nil if that leaves the property unset.
	Value any
}

// A place is where a field stands among the variables.
type place struct {
	// name is what templates call the field, and label is what the reference does.
	name       gotemplate.Name
	label      string
	isRequired bool
	// whileUnset has the field's value for each object around it that a Cluster may leave out, the nearest first.
	whileUnset []Exception
	// partOf is Field.PartOf.
	partOf string
	// mayBeRead is set if the field may be read in a place that we cannot see.
	mayBeRead bool
}

// newField describes the field at a place, and all its parts.
func newField(schema *variables.Schema, at place, reach reach) Field {
	field := Field{
		Name:        at.label,
		Type:        typeInWords(schema),
		Description: schema.Description,
		IsRequired:  at.isRequired && schema.Default == nil,
		Default:     variables.Decode(schema.Default),
		Example:     variables.Decode(schema.Example),
		Exception:   at.exception(schema),
		Limits:      limitsOf(schema),
		Labels:      schema.XMetadata.Labels,
		Annotations: schema.XMetadata.Annotations,
		PartOf:      at.partOf,
	}

	element := elementOf(schema)
	listsElement := element != nil && !isBare(element)
	if reach.fill(&field, schema, at.name, listsElement || len(schema.Properties) > 0) {
		at.partOf = at.label
	}

	for _, key := range slices.Sorted(maps.Keys(schema.Properties)) {
		property := schema.Properties[key]
		field.Parts = append(field.Parts, newField(&property, at.property(schema, key), reach))
	}
	if listsElement {
		part := newField(element, at.element(), reach)
		part.IsRequired = false // The list or the map may be empty.
		field.Parts = append(field.Parts, part)
	}

	isRead := func(part Field) bool { return !part.IsUnread }
	hasOwnUse := len(field.Switches)+len(field.Writes) > 0
	field.IsUnread = !at.mayBeRead && !hasOwnUse && field.PartOf == "" && !slices.ContainsFunc(field.Parts, isRead)
	return field
}

// property returns the place of one property of the object at p.
func (p place) property(object *variables.Schema, key string) place {
	around := p.whileUnset
	if !p.isRequired || object.Default != nil {
		own := Exception{Unset: p.label, Value: variables.DefaultOf(object)}
		around = append([]Exception{own}, around...)
	}

	child := p
	child.name = append(slices.Clip(p.name), key)
	child.label = p.label + stepText(key)
	child.isRequired = slices.Contains(object.Required, key)
	child.whileUnset = nil
	for _, exception := range around {
		value, _ := fieldpath.Keys(key).Lookup(exception.Value)
		child.whileUnset = append(child.whileUnset, Exception{Unset: exception.Unset, Value: value})
	}
	return child
}

// stepText returns what a property adds to a path: a dot and its key, or the key in brackets.
func stepText(key string) string {
	const parent = "parent"
	return fieldpath.Keys(parent, key).String()[len(parent):]
}

// element returns the place of the items of the list at p, or of the values of the map.
func (p place) element() place {
	child := p
	child.name = append(slices.Clip(p.name), gotemplate.Any)
	child.label = p.label + "[*]"
	// An element exists only by being set, so the defaults of its properties always apply.
	child.isRequired = true
	child.whileUnset = nil
	return child
}

// exception returns the nearest case in which the field at p does not get its default, or nil.
func (p place) exception(schema *variables.Schema) *Exception {
	if schema.Default == nil {
		return nil
	}
	for _, exception := range p.whileUnset {
		if !model.Equal(exception.Value, variables.DefaultOf(schema)) {
			return &exception
		}
	}
	return nil
}

// elementOf returns the schema of a list's items or of a map's values, and nil for any other schema.
func elementOf(schema *variables.Schema) *variables.Schema {
	if schema.Items != nil {
		return schema.Items
	}
	return schema.AdditionalProperties
}

// isBare reports whether a schema has nothing that typeInWords does not say.
func isBare(schema *variables.Schema) bool {
	rest := *schema
	rest.Type = ""
	rest.XIntOrString = nil
	return model.JSON(rest) == "{}"
}

// typeInWords returns the type of a schema's values, as in "map of list of string".
func typeInWords(schema *variables.Schema) string {
	switch {
	case ptr.Deref(schema.XIntOrString, false):
		return "integer or string"
	case schema.Items != nil:
		return "list of " + typeInWords(schema.Items)
	case schema.AdditionalProperties != nil:
		return "map of " + typeInWords(schema.AdditionalProperties)
	case schema.Type == "":
		return "any"
	default:
		return schema.Type
	}
}
