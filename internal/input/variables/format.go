package variables

import "math"

// HasBoundBeyondFormat reports whether an integer of the format int32 has a minimum or a maximum that does not fit it.
// Cluster API accepts such a schema, and then refuses every value.
func HasBoundBeyondFormat(schema *Schema) bool {
	isBeyond := func(bound *int64) bool {
		return bound != nil && (*bound < math.MinInt32 || *bound > math.MaxInt32)
	}
	return schema.Type == "integer" && schema.Format == "int32" && (isBeyond(schema.Minimum) || isBeyond(schema.Maximum))
}
