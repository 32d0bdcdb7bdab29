package expect

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/theory/jsonpath/spec"

	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

// errFilter marks the errors of checkSchema that are about a part of a filter.
var errFilter = errors.New("in the filter")

// checkSchema returns an error if no value that follows the schema has anything at the path,
// or if a part of a union or of a filter can never apply. schema may be nil.
func (p Path) checkSchema(schema *crd.Schema) error {
	walk := schemaWalk{root: schema, entersStrings: true}
	if _, err := walk.follow([]*crd.Schema{schema}, p.segments); err != nil {
		return fmt.Errorf("there can be no %s: %w", p, err)
	}
	return nil
}

// CheckScalar returns an error if the schema of root rules out a scalar everywhere at the path, by its type or by a list of values.
func (p Path) CheckScalar(root Match, value any) error {
	if valueType := TypeOf(value); value == nil || valueType == typeMap || valueType == typeList {
		return nil
	}
	walk := schemaWalk{root: root.schema, entersStrings: true}
	schemas, _ := walk.follow([]*crd.Schema{root.schema}, p.segments) // Looking for the path reports one that cannot exist.

	equals := condition{query: p.String(), operator: "==", literal: value}
	if len(schemas) > 0 && every(schemas, func(schema *crd.Schema) bool { return equals.checkLiteral(schema) != nil }) {
		return equals.checkLiteral(schemas[0])
	}
	return nil
}

// CheckFields returns an error if want, which is compared with the match,
// has a field that the schema rules out, or a scalar of the wrong type in a field.
// skip tells the scalars that stand for something else, and whose type says nothing.
func (m Match) CheckFields(want any, skip func(fieldpath.Path) bool) error {
	for _, leaf := range (fieldpath.Path{}).Leaves(want) {
		for i, step := range leaf.Path {
			parent := schemaAt(m.schema, leaf.Path[:i])
			if step.InList || typeOfSchema(parent) != typeMap {
				continue
			}
			if _, allowed := fieldSchema(parent, step.Key); !allowed {
				return fmt.Errorf("there can be no %s: %w", m.Path.Join(leaf.Path[:i+1]), noSuchField(parent, step.Key))
			}
		}

		if len(leaf.Path) == 0 || leaf.Value == nil || skip(leaf.Path) {
			continue
		}
		if err := checkValueType(m.Path.Join(leaf.Path).String(), schemaAt(m.schema, leaf.Path), leaf.Value); err != nil {
			return err
		}
	}
	return nil
}

// checkValueType returns an error if a schema does not allow the type of a value. place names what the schema describes.
func checkValueType(place string, schema *crd.Schema, value any) error {
	allowed := typeOfSchema(schema)
	given := TypeOf(value)
	isIntOrString := allowed == typeIntOrString && (given == typeNumber || given == typeString)
	if allowed == "" || given == allowed || isIntOrString {
		return nil
	}
	return fmt.Errorf("%s is %s, but %s is %s", place, allowed, model.JSON(value), given)
}

// A schemaWalk follows a path through schemas in place of values. After a wildcard, a value may have one of several.
type schemaWalk struct {
	// root is the schema of the value to which a filter refers as $.
	root *crd.Schema
	// entersStrings is set if the path goes on into YAML or JSON in a string. A query in a filter does not.
	entersStrings bool
}

// possibleChildren returns the schemas of what a segment of a path may select, or none if it can select nothing.
func possibleChildren(schemas []*crd.Schema, segment *spec.Segment) []*crd.Schema {
	children, _ := schemaWalk{entersStrings: true}.follow(schemas, []*spec.Segment{segment})
	return children
}

// follow returns the schemas of what the segments may select in values of the given schemas.
func (w schemaWalk) follow(schemas []*crd.Schema, segments []*spec.Segment) ([]*crd.Schema, error) {
	for _, segment := range segments {
		var next []*crd.Schema
		for _, part := range splitUnion(segment) {
			children, err := w.step(schemas, part)
			if err != nil {
				return nil, err
			}
			next = append(next, children...)
		}
		schemas = next
	}
	return schemas, nil
}

// step applies a segment with one selector. It is an error if that can select nothing in any of the schemas.
func (w schemaWalk) step(schemas []*crd.Schema, segment *spec.Segment) ([]*crd.Schema, error) {
	selector := segment.Selectors()[0]

	var children []*crd.Schema
	var firstErr error
	for _, schema := range w.parents(schemas, segment) {
		selected, err := selectSchemas(schema, selector)
		children = append(children, selected...)
		firstErr = cmp.Or(firstErr, err)
	}
	if len(children) == 0 {
		return nil, cmp.Or(firstErr, errors.New("the schema allows no fields there"))
	}

	if filter, isFilter := selector.(*spec.FilterSelector); isFilter {
		if err := w.checkFilter(children, filter); err != nil {
			return nil, fmt.Errorf("%w, %w", errFilter, err)
		}
	}
	return children, nil
}

// parents returns the schemas of the values in which a segment selects.
func (w schemaWalk) parents(schemas []*crd.Schema, segment *spec.Segment) []*crd.Schema {
	parents := slices.Clone(schemas)
	for i, schema := range parents {
		if w.entersStrings && mayHoldDocument(schema) {
			parents[i] = nil
		}
	}
	if segment.IsDescendant() {
		return withDescendants(parents)
	}
	return parents
}

// mayHoldDocument reports whether a schema is that of a string that may hold YAML or JSON.
func mayHoldDocument(schema *crd.Schema) bool {
	return typeOfSchema(schema) == typeString && len(schema.Enum) == 0
}

// selectSchemas returns the schemas of what a selector may select in a value of a schema.
func selectSchemas(schema *crd.Schema, selector spec.Selector) ([]*crd.Schema, error) {
	valueType := typeOfSchema(schema)
	if valueType == "" {
		return []*crd.Schema{nil}, nil
	}
	if !selectorFits(selector, valueType) {
		return nil, fmt.Errorf("%s has %s there, %s", sourceOf(schema), valueType, describeMisfit(selector, valueType))
	}

	switch typed := selector.(type) {
	case spec.Name:
		field, allowed := fieldSchema(schema, string(typed))
		if !allowed {
			return nil, noSuchField(schema, string(typed))
		}
		return []*crd.Schema{field}, nil
	case spec.Index:
		if limit := schema.MaxItems; limit != nil && (int64(typed) >= *limit || int64(typed) < -*limit) {
			return nil, fmt.Errorf("%s allows at most %d items there", sourceOf(schema), *limit)
		}
	}
	return childSchemas(schema), nil
}

// noSuchField returns the error for a field that a map's schema does not allow.
func noSuchField(schema *crd.Schema, name string) error {
	hint := suggest.Hint(name, slices.Collect(maps.Keys(propertiesOf(schema))))
	return fmt.Errorf("%s has no field %q there%s", sourceOf(schema), name, hint)
}

// describeMisfit ends a sentence about a value of a type in which a selector can select nothing.
func describeMisfit(selector spec.Selector, valueType string) string {
	switch valueType {
	case typeList:
		return fmt.Sprintf(`which has no field %s; choose items with [0], [*] or a filter such as [?@.name=="x"]`, selector)
	case typeMap:
		return fmt.Sprintf("which has no item [%s]", selector)
	default:
		return "which has no fields and no items"
	}
}

// checkFilter returns an error if a condition of a filter can never apply to items of the given schemas.
func (w schemaWalk) checkFilter(items []*crd.Schema, filter *spec.FilterSelector) error {
	conditions, err := readConditions(filter.LogicalOr)
	if err != nil {
		return err
	}

	for _, condition := range conditions {
		start := items
		if condition.fromRoot {
			start = []*crd.Schema{w.root}
		}
		values, err := schemaWalk{root: w.root}.follow(start, condition.segments)
		if err != nil {
			return err
		}
		if every(values, func(schema *crd.Schema) bool { return condition.checkLiteral(schema) != nil }) {
			return condition.checkLiteral(values[0])
		}
	}
	return nil
}

// checkLiteral returns an error if no value of a schema can satisfy the condition.
func (c condition) checkLiteral(schema *crd.Schema) error {
	if typeOfSchema(schema) == "" || c.operator == "" || c.operator == "!=" {
		return nil
	}
	if c.literal == nil {
		if schema.Nullable {
			return nil
		}
		return fmt.Errorf("%s is never null; !%s tests that it is not set", c.query, c.query)
	}

	if err := checkValueType(c.query, schema, c.literal); err != nil {
		return err
	}
	return c.checkEnum(schema)
}

// checkEnum returns an error if a schema lists its values, and the condition picks out none of them.
func (c condition) checkEnum(schema *crd.Schema) error {
	if len(schema.Enum) == 0 || (c.operator != "==" && c.pattern == nil) {
		return nil
	}

	var allowed []string
	for _, raw := range schema.Enum {
		var value any
		if err := json.Unmarshal(raw.Raw, &value); err != nil {
			return err
		}
		if text, isString := value.(string); model.Equal(value, c.literal) || (isString && c.wantsText(text)) {
			return nil
		}
		allowed = append(allowed, model.JSON(value))
	}
	return fmt.Errorf("%s is one of %s, and never %s", c.query, strings.Join(allowed, ", "), model.JSON(c.literal))
}
