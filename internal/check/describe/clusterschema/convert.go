package clusterschema

import (
	"maps"
	"math"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/classcheck/classcheck/internal/input/variables"
)

// A converter turns an OpenAPI schema into a JSON Schema.
//
// The two differ in more than their keywords. Kubernetes first fills in the defaults and then validates,
// while an editor sees the value as it is written.
//
// Most methods take two schemas. source has the constraints, and declared has the properties and defaults of the same
// value. They are one and the same, except inside allOf, anyOf, oneOf and not.
type converter struct {
	// takesUnknownFields is set if an undeclared property is no reason to refuse an object.
	takesUnknownFields bool
	// dropsNulls is set if a property that is null counts as unset. That is so in a Cluster's own fields, but not in a variable.
	dropsNulls bool
	// loosened counts the constraints so far that were left out or made weaker.
	loosened int
}

// convert returns the JSON Schema for a value.
func (c *converter) convert(source, declared *variables.Schema) *Schema {
	schema := &Schema{
		Description: descriptionOf(source),
		Default:     variables.Decode(source.Default),
		Type:        typesOf(source),
		MinLength:   source.MinLength,
		MaxLength:   source.MaxLength,
		MinItems:    source.MinItems,
		MaxItems:    source.MaxItems,
		UniqueItems: ptr.Deref(source.UniqueItems, false),
	}
	if source.Example != nil {
		schema.Examples = []any{variables.Decode(source.Example)}
	}

	setBounds(schema, source)
	c.setEnum(schema, source, declared)
	c.setPatterns(schema, source)
	c.setProperties(schema, source, declared)
	c.setElements(schema, source, declared)
	c.setCombinations(schema, source, declared)
	return schema
}

// descriptionOf returns a schema's description, followed by what Cluster API checks and the editor does not.
func descriptionOf(source *variables.Schema) string {
	paragraphs := []string{strings.TrimSpace(source.Description)}
	if source.Format != "" && source.Type == "string" {
		paragraphs = append(paragraphs, "Format: "+source.Format)
	}
	for _, rule := range source.XValidations {
		paragraphs = append(paragraphs, "Cluster API also checks: "+strings.TrimSpace(rule.Rule))
	}
	return strings.TrimSpace(strings.Join(paragraphs, "\n\n"))
}

// typesOf returns the types that a schema allows, or nil for any.
func typesOf(source *variables.Schema) []Name {
	if ptr.Deref(source.XIntOrString, false) {
		return []Name{"integer", "string"}
	}
	if source.Type == "" {
		return nil
	}
	return []Name{Name(source.Type)}
}

// setBounds sets the bounds of a number. OpenAPI has a flag to make one exclusive, where JSON Schema has another keyword.
func setBounds(schema *Schema, source *variables.Schema) {
	if ptr.Deref(source.ExclusiveMinimum, false) {
		schema.ExclusiveMinimum = source.Minimum
	} else {
		schema.Minimum = source.Minimum
	}
	if ptr.Deref(source.ExclusiveMaximum, false) {
		schema.ExclusiveMaximum = source.Maximum
	} else {
		schema.Maximum = source.Maximum
	}

	if source.Type == "integer" && source.Format == "int32" {
		schema.Minimum = new(max(ptr.Deref(schema.Minimum, math.MinInt32), math.MinInt32))
		schema.Maximum = new(min(ptr.Deref(schema.Maximum, math.MaxInt32), math.MaxInt32))
	}
	if variables.HasBoundBeyondFormat(source) {
		const message = "Cluster API refuses every value here, since the class has a bound that does not fit the format int32."
		schema.AllOf = append(schema.AllOf, &Schema{Not: &Schema{}, ErrorMessage: message})
	}
}

// setEnum sets the allowed values, unless defaults could turn another value into one of them.
func (c *converter) setEnum(schema *Schema, source, declared *variables.Schema) {
	if len(source.Enum) == 0 {
		return
	}
	if hasDefaultsInside(declared) {
		c.loosened++
		return
	}
	schema.Enum = variables.Members(source)
}

// hasDefaultsInside reports whether any part of a value has a default.
func hasDefaultsInside(declared *variables.Schema) bool {
	parts := []*variables.Schema{declared.Items, declared.AdditionalProperties}
	for _, property := range declared.Properties {
		parts = append(parts, &property)
	}
	return slices.ContainsFunc(parts, func(part *variables.Schema) bool {
		return part != nil && (part.Default != nil || hasDefaultsInside(part))
	})
}

// setPatterns sets a string's pattern, and the one that stands for its format.
func (c *converter) setPatterns(schema *Schema, source *variables.Schema) {
	pattern, isTranslated := translatePattern(source.Pattern)
	if !isTranslated {
		c.loosened++
	}
	schema.Pattern = pattern

	if source.Format == "" {
		return
	}
	c.loosened++
	if outline, isKnown := formatOutlines[source.Format]; isKnown {
		message := Name("The value must have the format " + source.Format + ".")
		schema.AllOf = append(schema.AllOf, &Schema{Pattern: outline, ErrorMessage: message})
	}
}

// setProperties sets an object's properties, which of them are required, and how many there may be.
func (c *converter) setProperties(schema *Schema, source, declared *variables.Schema) {
	for _, key := range source.Required {
		if declared.Properties[key].Default == nil {
			schema.Required = append(schema.Required, key)
		}
	}

	schema.Properties = map[string]*Schema{}
	for _, key := range slices.Sorted(maps.Keys(source.Properties)) {
		property := source.Properties[key]
		declaredProperty := declared.Properties[key]
		converted, defaultFits := c.convertPart(&property, &declaredProperty)

		switch {
		case declaredProperty.Default != nil && !defaultFits:
			schema.Required = append(schema.Required, key)
		case declaredProperty.Default == nil && c.dropsNulls && !slices.Contains(source.Required, key):
			converted.allowNull()
		}
		schema.Properties[key] = converted
	}

	// JSON Schema allows no name twice.
	slices.Sort(schema.Required)
	schema.Required = slices.Compact(schema.Required)

	c.setPropertyCounts(schema, source, declared)
	if source.Type == "object" && !c.takesUnknownFields && !ptr.Deref(source.XPreserveUnknownFields, false) {
		schema.AdditionalProperties = noProperties
	}
}

// setPropertyCounts sets how many properties an object may have. Those with defaults count, even if they are not written.
func (c *converter) setPropertyCounts(schema *Schema, source, declared *variables.Schema) {
	var defaults int64
	for _, property := range declared.Properties {
		if property.Default != nil {
			defaults++
		}
	}

	schema.MaxProperties = source.MaxProperties
	if source.MinProperties != nil && *source.MinProperties > defaults {
		schema.MinProperties = new(*source.MinProperties - defaults)
	}
	if defaults > 0 && (source.MinProperties != nil || source.MaxProperties != nil) {
		c.loosened++
	}
}

// setElements sets the schema of a list's items, or of a map's values.
func (c *converter) setElements(schema *Schema, source, declared *variables.Schema) {
	if source.AdditionalProperties != nil {
		values, _ := c.convertPart(source.AdditionalProperties, orEmpty(declared.AdditionalProperties))
		if c.dropsNulls {
			values.allowNull()
		}
		schema.AdditionalProperties = values
	}
	if source.Items == nil {
		return
	}

	// On a list, preserve-unknown-fields is about the properties of its items.
	items := *source.Items
	if ptr.Deref(source.XPreserveUnknownFields, false) {
		items.XPreserveUnknownFields = new(true)
	}
	schema.Items, _ = c.convertPart(&items, orEmpty(declared.Items))
	if schema.UniqueItems && hasDefaultsInside(declared) {
		c.loosened++
	}
}

// orEmpty returns a schema, or an empty one for nil.
func orEmpty(schema *variables.Schema) *variables.Schema {
	if schema == nil {
		return &variables.Schema{}
	}
	return schema
}

// convertPart is convert for a value whose default takes the place of null. So null is allowed if the default is.
func (c *converter) convertPart(source, declared *variables.Schema) (schema *Schema, defaultFits bool) {
	schema = c.convert(source, declared)
	if declared.Default == nil {
		if takesNull(source) && takesNull(declared) {
			schema.allowNull()
		}
		return schema, false
	}

	// A declared default has passed its own schema, or Cluster API would have refused the class.
	if source.Default != nil || variables.Allows(source, variables.DefaultOf(declared)) {
		schema.allowNull()
		return schema, true
	}
	schema.AllOf = append(schema.AllOf, notNull())
	return schema, false
}

// takesNull reports whether Kubernetes accepts null for a schema. Of null it checks only the type and the enum.
func takesNull(source *variables.Schema) bool {
	return typesOf(source) == nil && len(source.Enum) == 0
}

// setCombinations sets allOf, anyOf, oneOf and not.
//
// A branch that was loosened matches more values, which in a oneOf or a not would refuse more.
// So such a oneOf becomes an anyOf, and such a not is left out.
func (c *converter) setCombinations(schema *Schema, source, declared *variables.Schema) {
	schema.AllOf = append(schema.AllOf, c.convertEach(source.AllOf, declared)...)
	schema.AnyOf = c.convertEach(source.AnyOf, declared)

	before := c.loosened
	branches := c.convertEach(source.OneOf, declared)
	if c.loosened == before {
		schema.OneOf = branches
	} else {
		schema.AllOf = append(schema.AllOf, &Schema{AnyOf: branches})
	}

	if source.Not == nil {
		return
	}
	before = c.loosened
	negated := c.convert(source.Not, declared)
	if c.loosened == before {
		schema.Not = negated
	}
}

// convertEach converts the branches of an allOf, an anyOf or a oneOf.
func (c *converter) convertEach(branches []variables.Schema, declared *variables.Schema) []*Schema {
	var converted []*Schema
	for _, branch := range branches {
		converted = append(converted, c.convert(&branch, declared))
	}
	return converted
}
