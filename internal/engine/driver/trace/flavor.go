package trace

import (
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// OfMembers returns the trace of objects that are sent as they are, such as a plain Cluster's. There is a result for each, in their order.
// No patch has run, so each value is either the user's own or a default.
func OfMembers(members []input.Member, results []Result) *model.Trace {
	trace := &model.Trace{}
	for i, result := range results {
		source := members[i].Object

		var fields []model.Field
		for _, leaf := range declaredLeaves(result.Written) {
			write := model.Write{Position: source.Locate(leaf.Path), Source: model.SourceTemplate, Value: leaf.Value}
			if _, isWritten := leaf.Path.Lookup(source.Object); !isWritten {
				write.Source = model.SourceDefault
			}
			fields = append(fields, model.Field{Path: leaf.Path, Write: write})
		}
		if result.Stored.GetAPIVersion() != result.Written.GetAPIVersion() {
			fields = convertFields(fields, declaredLeaves(result.Stored))
		}

		trace.Objects = append(trace.Objects, &model.ObjectTrace{Role: result.Role, Kind: result.Stored.GetKind(), Fields: fields})
	}
	return trace
}
