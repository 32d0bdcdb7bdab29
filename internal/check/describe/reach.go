package describe

import (
	"slices"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/input/gotemplate"
	"github.com/classcheck/classcheck/internal/input/variables"
)

// A reach knows where a class's patches read variables, and what those patches write.
type reach struct {
	uses   []lint.VariableUse
	writes map[operationKey]Write
}

// An operationKey identifies one operation in a class.
type operationKey struct {
	patch      string
	definition int
	operation  int
}

// operationOf returns the operation that has a use, which must not be in a condition.
func operationOf(use lint.VariableUse) operationKey {
	return operationKey{patch: use.Patch, definition: use.Definition, operation: use.Operation}
}

// fill sets what a field reaches. Its parts must not be filled in yet, but hasParts says whether it will have any.
// It reports whether a patch uses the whole value, and with it all the parts.
func (r reach) fill(field *Field, schema *variables.Schema, name gotemplate.Name, hasParts bool) (isReadWhole bool) {
	var own []lint.VariableUse
	var ofParts []operationKey
	for _, use := range r.uses {
		switch {
		case !use.Overlaps(name):
		case len(use.Name) == len(name), len(use.Name) == 0 && len(name) == 1:
			own = append(own, use)
			isReadWhole = isReadWhole || use.IsWhole
		case len(use.Name) < len(name):
			// The field that is read has this use.
		case variables.Follow(schema, use.Name[len(name):]).Undefined != nil:
			// The use is of a property that does not exist, which lint reports.
		case !hasParts || isUndeclared(schema, use.Name[len(name)]):
			own = append(own, use)
		case !use.IsCondition:
			ofParts = append(ofParts, operationOf(use))
		}
	}

	var listed []operationKey
	for _, use := range own {
		if use.IsCondition {
			field.Switches = append(field.Switches, use.Patch)
			continue
		}

		// A template that tests or loops over a value to get at its parts is listed at those parts.
		operation := operationOf(use)
		leadsToParts := !use.IsWhole && slices.Contains(ofParts, operation)
		if !leadsToParts && !slices.Contains(listed, operation) {
			listed = append(listed, operation)
			field.Writes = append(field.Writes, r.writes[operation])
		}
	}
	field.Switches = slices.Compact(field.Switches)
	return isReadWhole
}

// isUndeclared reports whether a step leads to a property that an object takes without declaring it.
func isUndeclared(schema *variables.Schema, step string) bool {
	_, isDeclared := schema.Properties[step]
	return len(schema.Properties) > 0 && !isDeclared && step != gotemplate.Any
}
