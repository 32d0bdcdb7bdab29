package variables

// DefaultOf returns the value that a schema's default gives, with the defaults of its own properties filled in.
// It returns nil if the schema has no default.
func DefaultOf(schema *Schema) any {
	const key = "value"
	parent := &Schema{Properties: map[string]Schema{key: *schema}}
	return Defaulted(parent, map[string]any{})[key]
}
