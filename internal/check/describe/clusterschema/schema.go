// Package clusterschema makes a JSON Schema for the Clusters of some classes, with which an editor completes and checks them.
//
// The schema accepts what Cluster API accepts. It refuses what Cluster API refuses, as far as JSON Schema can say that.
// Its draft is 07, which editors support best.
package clusterschema

// draft is the identifier of JSON Schema's draft 07.
const draft = "http://json-schema.org/draft-07/schema#"

// A Name is a word that the schema cannot do without, such as a type or the name of a variable.
// Unlike a string, it is not hidden if a Secret happens to have the same value.
type Name string

// A verdict is a schema that accepts everything or nothing. It has a type of its own for the same reason as a Name.
type verdict bool

// noProperties is the AdditionalProperties of an object that has only those that it declares.
const noProperties = verdict(false)

// A Schema is a JSON Schema. It has only the keywords that this package uses.
type Schema struct {
	Draft       Name   `json:"$schema,omitempty"`
	Ref         Name   `json:"$ref,omitempty"`
	Title       Name   `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	Default     any    `json:"default,omitempty"`
	Examples    []any  `json:"examples,omitempty"`

	Type  []Name `json:"type,omitempty"`
	Const Name   `json:"const,omitempty"`
	Enum  []any  `json:"enum,omitempty"`

	Minimum          *int64 `json:"minimum,omitempty"`
	ExclusiveMinimum *int64 `json:"exclusiveMinimum,omitempty"`
	Maximum          *int64 `json:"maximum,omitempty"`
	ExclusiveMaximum *int64 `json:"exclusiveMaximum,omitempty"`

	MinLength *int64 `json:"minLength,omitempty"`
	MaxLength *int64 `json:"maxLength,omitempty"`
	Pattern   string `json:"pattern,omitempty"`

	Items       *Schema `json:"items,omitempty"`
	Contains    *Schema `json:"contains,omitempty"`
	MinItems    *int64  `json:"minItems,omitempty"`
	MaxItems    *int64  `json:"maxItems,omitempty"`
	UniqueItems bool    `json:"uniqueItems,omitempty"`

	Required   []string           `json:"required,omitempty" redact:"-"`
	Properties map[string]*Schema `json:"properties,omitempty"`
	// AdditionalProperties is a *Schema, or noProperties.
	AdditionalProperties any    `json:"additionalProperties,omitempty"`
	MinProperties        *int64 `json:"minProperties,omitempty"`
	MaxProperties        *int64 `json:"maxProperties,omitempty"`

	AllOf []*Schema `json:"allOf,omitempty"`
	AnyOf []*Schema `json:"anyOf,omitempty"`
	OneOf []*Schema `json:"oneOf,omitempty"`
	Not   *Schema   `json:"not,omitempty"`
	If    *Schema   `json:"if,omitempty"`
	Then  *Schema   `json:"then,omitempty"`

	// EnumDescriptions and ErrorMessage are not in the standard. Editors show them, and validators ignore them.
	EnumDescriptions []string `json:"enumDescriptions,omitempty"`
	ErrorMessage     Name     `json:"errorMessage,omitempty"`

	Definitions map[string]*Schema `json:"definitions,omitempty"`
}

// referenceTo returns a schema that stands for one of the root's definitions.
func referenceTo(definition string) *Schema {
	return &Schema{Ref: Name("#/definitions/" + definition)}
}

// oneOfNames returns a schema that allows only some names. There must be at least one.
func oneOfNames(names []string) *Schema {
	schema := &Schema{}
	for _, name := range names {
		schema.Enum = append(schema.Enum, Name(name))
	}
	return schema
}

// at returns a schema that applies another to the value behind some keys, if that is there.
func at(schema *Schema, keys ...string) *Schema {
	if len(keys) == 0 {
		return schema
	}
	return &Schema{Properties: map[string]*Schema{keys[0]: at(schema, keys[1:]...)}}
}

// having returns a schema for the objects in which some keys lead to a name.
func having(name string, keys ...string) *Schema {
	if len(keys) == 0 {
		return &Schema{Const: Name(name)}
	}
	schema := at(having(name, keys[1:]...), keys[0])
	schema.Type = []Name{"object"}
	schema.Required = keys[:1]
	return schema
}

// notNull returns a schema for every value but null.
func notNull() *Schema {
	return &Schema{Not: &Schema{Type: []Name{"null"}}}
}

// allowNull changes a schema so that it accepts null too.
func (s *Schema) allowNull() {
	if len(s.Type) > 0 {
		s.Type = append(s.Type, "null")
	}
	if len(s.Enum) > 0 {
		s.Enum = append(s.Enum, nil)
	}

	// These keywords apply to values of every type, so they have to be kept from null.
	if len(s.AllOf)+len(s.AnyOf)+len(s.OneOf) > 0 || s.Not != nil {
		s.If = notNull()
		s.Then = &Schema{AllOf: s.AllOf, AnyOf: s.AnyOf, OneOf: s.OneOf, Not: s.Not}
		s.AllOf = nil
		s.AnyOf = nil
		s.OneOf = nil
		s.Not = nil
	}
}
