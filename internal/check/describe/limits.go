package describe

import (
	"fmt"

	"k8s.io/utils/ptr"

	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
)

// Limits are what a schema asks of a value beyond its type.
type Limits struct {
	// Bounds are in words, as in "at least 1" or "at most 63 characters".
	Bounds  []string `redact:"-"`
	Enum    []any
	Format  string `redact:"-"`
	Pattern string
	// TakesUnknownFields is set for an object that may have properties which it does not declare.
	TakesUnknownFields bool
	Rules              []Rule
	// AllOf, AnyOf, OneOf and Not have those schemas as JSON.
	AllOf []string
	AnyOf []string
	OneOf []string
	Not   string
}

// A Rule is a CEL rule.
type Rule struct {
	Expression string
	// Message may be empty.
	Message string
}

// limitsOf returns the limits in a schema itself, without those of its parts.
func limitsOf(schema *variables.Schema) Limits {
	limits := Limits{
		Bounds:             boundsInWords(schema),
		Format:             schema.Format,
		Pattern:            schema.Pattern,
		TakesUnknownFields: schema.Type == "object" && ptr.Deref(schema.XPreserveUnknownFields, false),
		AllOf:              eachAsJSON(schema.AllOf),
		AnyOf:              eachAsJSON(schema.AnyOf),
		OneOf:              eachAsJSON(schema.OneOf),
	}
	if len(schema.Enum) > 0 {
		limits.Enum = variables.Members(schema)
	}
	if schema.Not != nil {
		limits.Not = model.JSON(schema.Not)
	}
	for _, rule := range schema.XValidations {
		limits.Rules = append(limits.Rules, Rule{Expression: rule.Rule, Message: rule.Message})
	}

	// Kubernetes lets an int-or-string repeat its type in this way.
	if ptr.Deref(schema.XIntOrString, false) && model.JSON(schema.AnyOf) == `[{"type":"integer"},{"type":"string"}]` {
		limits.AnyOf = nil
	}
	return limits
}

// eachAsJSON returns one line of JSON for each schema.
func eachAsJSON(schemas []variables.Schema) []string {
	var texts []string
	for _, schema := range schemas {
		texts = append(texts, model.JSON(schema))
	}
	return texts
}

// boundsInWords returns a phrase for each bound on a value's size.
func boundsInWords(schema *variables.Schema) []string {
	var bounds []string
	if schema.Minimum != nil {
		bounds = append(bounds, numberBound(*schema.Minimum, schema.ExclusiveMinimum, "at least", "more than"))
	}
	if schema.Maximum != nil {
		bounds = append(bounds, numberBound(*schema.Maximum, schema.ExclusiveMaximum, "at most", "less than"))
	}
	if variables.HasBoundBeyondFormat(schema) {
		bounds = append(bounds, "but every value is refused, since a bound does not fit the format")
	}

	bounds = append(bounds, countBounds(schema.MinLength, schema.MaxLength, "character", "characters")...)
	bounds = append(bounds, countBounds(schema.MinItems, schema.MaxItems, "item", "items")...)
	bounds = append(bounds, countBounds(schema.MinProperties, schema.MaxProperties, "entry", "entries")...)
	if ptr.Deref(schema.UniqueItems, false) {
		bounds = append(bounds, "no item twice")
	}

	// A map has no properties at which its required keys could be marked.
	for _, key := range schema.Required {
		if _, isDeclared := schema.Properties[key]; !isDeclared {
			bounds = append(bounds, "has the key "+model.JSON(key))
		}
	}
	return bounds
}

// numberBound returns the phrase for a minimum or a maximum.
func numberBound(bound int64, isExclusive *bool, inclusive, exclusive string) string {
	if ptr.Deref(isExclusive, false) {
		return fmt.Sprint(exclusive, " ", bound)
	}
	return fmt.Sprint(inclusive, " ", bound)
}

// countBounds returns the phrases for the least and the greatest number of something. Either may be nil.
func countBounds(least, most *int64, singular, plural string) []string {
	count := func(number int64) string {
		if number == 1 {
			return "1 " + singular
		}
		return fmt.Sprint(number, " ", plural)
	}

	var bounds []string
	if least != nil {
		bounds = append(bounds, "at least "+count(*least))
	}
	if most != nil {
		bounds = append(bounds, "at most "+count(*most))
	}
	return bounds
}
