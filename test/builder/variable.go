package builder

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// A VariableBuilder makes a variable of a class. It is optional unless made Required.
type VariableBuilder struct {
	name     string
	schema   clusterv1.JSONSchemaProps
	required bool
	// defaultValue is nil if the variable has no default.
	defaultValue *jsonValue
	enum         []jsonValue
	// mistakes are those that the methods have found.
	mistakes mistakes
}

// Variable starts a variable with any schema.
func Variable(name string, schema clusterv1.JSONSchemaProps) VariableBuilder {
	return VariableBuilder{name: name, schema: *schema.DeepCopy()}
}

// String starts a variable of type string.
func String(name string) VariableBuilder {
	return Variable(name, clusterv1.JSONSchemaProps{Type: "string"})
}

// Integer starts a variable of type integer.
func Integer(name string) VariableBuilder {
	return Variable(name, clusterv1.JSONSchemaProps{Type: "integer"})
}

// Boolean starts a variable of type boolean.
func Boolean(name string) VariableBuilder {
	return Variable(name, clusterv1.JSONSchemaProps{Type: "boolean"})
}

// Strings starts a variable that is a list of strings.
func Strings(name string) VariableBuilder {
	return Variable(name, clusterv1.JSONSchemaProps{Type: "array", Items: &clusterv1.JSONSchemaProps{Type: "string"}})
}

// Required makes every Cluster have the variable.
func (b VariableBuilder) Required() VariableBuilder {
	b.required = true
	return b
}

// Default gives the value for a Cluster that sets none.
func (b VariableBuilder) Default(to any) VariableBuilder {
	b.defaultValue = new(marshal(to))
	return b
}

// OneOf allows only the given values.
func (b VariableBuilder) OneOf(values ...any) VariableBuilder {
	if len(values) == 0 {
		b.mistakes = appendCopy(b.mistakes, errors.New("OneOf(): it needs at least one value"))
	}
	for _, allowed := range values {
		b.enum = appendCopy(b.enum, marshal(allowed))
	}
	return b
}

// Between bounds a number, both ends included.
func (b VariableBuilder) Between(minimum, maximum int64) VariableBuilder {
	if err := checkBounds(b.schema.Type, minimum, maximum); err != nil {
		b.mistakes = appendCopy(b.mistakes, fmt.Errorf("Between(%d, %d): %w", minimum, maximum, err))
	}
	b.schema.Minimum = &minimum
	b.schema.Maximum = &maximum
	return b
}

// checkBounds returns an error for bounds that would have no effect on a type, or that no value could meet.
// A schema without a type may hold numbers.
func checkBounds(schemaType string, minimum, maximum int64) error {
	if schemaType != "integer" && schemaType != "number" && schemaType != "" {
		return fmt.Errorf("only a number has bounds, and the variable is of type %s", schemaType)
	}
	if minimum > maximum {
		return errors.New("the minimum is above the maximum")
	}
	return nil
}

// build returns the variable as a class declares it, and records its mistakes in all.
func (b VariableBuilder) build(all *mistakes) clusterv1.ClusterClassVariable {
	if b.name == "" {
		all.addf("Variable: a variable has no name; start it with String, Integer, Boolean, Strings or Variable")
		return clusterv1.ClusterClassVariable{}
	}

	found := slices.Clone(b.mistakes)
	schema := b.schema.DeepCopy()
	if b.defaultValue != nil {
		schema.Default = new(b.defaultValue.toJSON())
		if b.defaultValue.err != nil {
			found.addf("Default: %w", b.defaultValue.err)
		}
	}
	for _, allowed := range b.enum {
		schema.Enum = append(schema.Enum, allowed.toJSON())
		if allowed.err != nil {
			found.addf("OneOf: %w", allowed.err)
		}
	}
	if reflect.ValueOf(*schema).IsZero() {
		found.addf("Variable(%q): the schema is a zero value", b.name)
	}
	all.addIn("variable "+b.name, found)

	return clusterv1.ClusterClassVariable{
		Name:     b.name,
		Required: new(b.required),
		Schema:   clusterv1.VariableSchema{OpenAPIV3Schema: *schema},
	}
}
