package builder

import (
	"fmt"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// A VariableBuilder makes a variable of a class. It is optional unless made Required.
type VariableBuilder struct {
	name     string
	schema   clusterv1.JSONSchemaProps
	required bool
	fallback *value
	enum     []value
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
	b.fallback = new(freeze(to))
	return b
}

// OneOf allows only the given values.
func (b VariableBuilder) OneOf(values ...any) VariableBuilder {
	for _, allowed := range values {
		b.enum = with(b.enum, freeze(allowed))
	}
	return b
}

// Between bounds a number, both ends included.
func (b VariableBuilder) Between(minimum, maximum int64) VariableBuilder {
	b.schema.Minimum, b.schema.Maximum = &minimum, &maximum
	return b
}

func (b VariableBuilder) build() (clusterv1.ClusterClassVariable, error) {
	var err error
	schema := b.schema.DeepCopy()
	if b.fallback != nil {
		schema.Default = new(b.fallback.json(&err))
	}
	for _, allowed := range b.enum {
		schema.Enum = append(schema.Enum, allowed.json(&err))
	}
	if err != nil {
		err = fmt.Errorf("variable %s: %w", b.name, err)
	}
	return clusterv1.ClusterClassVariable{Name: b.name, Required: new(b.required), Schema: clusterv1.VariableSchema{OpenAPIV3Schema: *schema}}, err
}
