package diff

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// rootOf returns the schema of all of a class's variables.
func rootOf(class *input.Class) *variables.Schema {
	declared, _, _ := lint.Declared(class)
	return variables.Root(append(class.Discovered(), declared...))
}

// A schemaPlace is a variable, or a part of one.
type schemaPlace struct {
	// name is how users call it, such as disks[*].size. It is empty for the root.
	name     string
	variable string
	// path leads to it within the variable's schema.
	path fieldpath.Path
}

// property returns the place of a property. A property of the root is a variable.
func (p schemaPlace) property(name string) schemaPlace {
	if p.variable == "" {
		return schemaPlace{name: name, variable: name}
	}
	return schemaPlace{name: p.name + "." + name, variable: p.variable, path: p.path.Child("properties", name)}
}

// element returns the place of a list's items or a map's values.
func (p schemaPlace) element(keyword string) schemaPlace {
	return schemaPlace{name: p.name + "[*]", variable: p.variable, path: p.path.Child(keyword)}
}

// compareVariables adds an edit for each change to the variables that a Cluster could notice.
func (c *classComparison) compareVariables() {
	c.compareProperties(schemaPlace{}, rootOf(c.old), rootOf(c.class))
}

// addVariableEdit adds an edit at a place in one of the two classes.
func (c *classComparison) addVariableEdit(in *input.Class, place schemaPlace, text, breaks string) {
	path, _ := in.VariablePath(place.variable)
	if len(place.path) > 0 {
		path = path.Child("schema", "openAPIV3Schema").Join(place.path)
	}
	c.edits = append(c.edits, ClassEdit{Position: in.Locate(path), Part: PartVariable, Name: place.name, Text: text, Breaks: breaks})
}

// compareProperties compares the properties of two versions of an object's schema.
func (c *classComparison) compareProperties(parent schemaPlace, before, after *variables.Schema) {
	for _, name := range slices.Sorted(maps.Keys(before.Properties)) {
		if _, stays := after.Properties[name]; stays {
			continue
		}
		breaks := "set it"
		switch {
		case after.AdditionalProperties != nil:
			breaks = breaksIf(after.AdditionalProperties.Type != before.Properties[name].Type)
		case ptr.Deref(after.XPreserveUnknownFields, false):
			breaks = ""
		case before.Properties[name].Default != nil:
			breaks = "set it, or were stored with its default"
		}
		c.addVariableEdit(c.old, parent.property(name), "is removed", breaks)
	}

	for _, name := range slices.Sorted(maps.Keys(after.Properties)) {
		place := parent.property(name)
		schema := after.Properties[name]
		old, isOld := before.Properties[name]

		breaks := ""
		if mustBeSet(after, name) && !mustBeSet(before, name) {
			breaks = "do not set it"
		}
		if !isOld {
			// Such a property could have any value before.
			wasFree := ptr.Deref(before.XPreserveUnknownFields, false) || before.AdditionalProperties != nil
			breaks = cmp.Or(breaks, breaksIf(wasFree && schema.Type != ""))
			c.addVariableEdit(c.class, place, "is new: "+describeSchema(&schema, slices.Contains(after.Required, name)), breaks)
			continue
		}

		wasRequired := slices.Contains(before.Required, name)
		switch isRequired := slices.Contains(after.Required, name); {
		case isRequired && !wasRequired:
			c.addVariableEdit(c.class, place, "is now required", breaks)
			breaks = ""
		case wasRequired && !isRequired:
			c.addVariableEdit(c.class, place, "is no longer required", "")
		}
		if oldDefault, newDefault := variables.Decode(old.Default), variables.Decode(schema.Default); !model.Equal(oldDefault, newDefault) {
			c.addVariableEdit(c.class, place, "has another default: "+briefOrNone(oldDefault)+" → "+briefOrNone(newDefault), breaks)
		}
		c.compareSchemas(place, &old, &schema)
	}
}

// mustBeSet reports whether a property is required and has no default.
func mustBeSet(object *variables.Schema, name string) bool {
	return slices.Contains(object.Required, name) && object.Properties[name].Default == nil
}

// describeSchema sums up a new variable or property.
func describeSchema(schema *variables.Schema, isRequired bool) string {
	text := "optional"
	if isRequired {
		text = "required"
	}
	if schema.Type != "" {
		text += " " + schema.Type
	}
	if len(schema.Properties) > 0 {
		text += " with " + model.List(slices.Sorted(maps.Keys(schema.Properties)))
	}
	if schema.Default != nil {
		text += ", " + model.Brief(variables.Decode(schema.Default)) + " by default"
	}
	return text
}

func briefOrNone(value any) string {
	if value == nil {
		return "(none)"
	}
	return model.Brief(value)
}

// compareSchemas compares the keywords of two versions of a schema, and then the schemas inside them.
func (c *classComparison) compareSchemas(place schemaPlace, before, after *variables.Schema) {
	if before.Type != after.Type {
		breaks := "set it"
		if after.Type == "" || (before.Type == "integer" && after.Type == "number") {
			breaks = ""
		}
		c.addVariableEdit(c.class, place, "has another type: "+briefOrNone(before.Type)+" → "+briefOrNone(after.Type), breaks)
		return
	}

	old := keywordsOf(before)
	current := keywordsOf(after)
	for _, keyword := range limitingKeywords {
		if model.Equal(old[keyword.name], current[keyword.name]) {
			continue
		}

		breaks := keyword.breaks(old[keyword.name], current[keyword.name])
		if keyword.name != rulesKeyword && keepsAllMembers(before, after) {
			breaks = ""
		}
		text := "has another " + keyword.name + ": " + briefOrNone(old[keyword.name]) + " → " + briefOrNone(current[keyword.name])
		c.addVariableEdit(c.class, place, text, breaks)
	}

	c.compareProperties(place, before, after)
	if before.Items != nil && after.Items != nil {
		c.compareSchemas(place.element("items"), before.Items, after.Items)
	}
	switch {
	case before.AdditionalProperties != nil && after.AdditionalProperties != nil:
		c.compareSchemas(place.element("additionalProperties"), before.AdditionalProperties, after.AdditionalProperties)
	case before.AdditionalProperties != nil && !ptr.Deref(after.XPreserveUnknownFields, false):
		c.addVariableEdit(c.class, place, "is no longer a map with any keys", "set other keys")
	}
}

// keepsAllMembers reports whether a schema lists its values, and another allows them all.
func keepsAllMembers(before, after *variables.Schema) bool {
	members := variables.Members(before)
	return len(members) > 0 && !slices.ContainsFunc(members, func(member any) bool { return !variables.Allows(after, member) })
}

// keywordsOf returns a schema as it is written. Of its CEL rules it has only the expressions.
func keywordsOf(schema *variables.Schema) map[string]any {
	plain, _ := model.Plain(schema) // It was decoded from JSON.
	keywords, _ := plain.(map[string]any)

	var rules []any
	for _, rule := range schema.XValidations {
		rules = append(rules, rule.Rule)
	}
	if rules != nil {
		keywords[rulesKeyword] = rules
	}
	return keywords
}

const rulesKeyword = "x-kubernetes-validations"

// limitingKeywords are those that decide which values a schema allows. Each has a function
// that says which Clusters a change to it breaks. A keyword that is not there is nil.
var limitingKeywords = []struct {
	name   string
	breaks func(before, after any) string
}{
	{"enum", removedMembers},
	{"minimum", raised}, {"minLength", raisedCount}, {"minItems", raisedCount}, {"minProperties", raisedCount},
	{"maximum", lowered}, {"maxLength", lowered}, {"maxItems", lowered}, {"maxProperties", lowered},
	{"exclusiveMinimum", switchedOn}, {"exclusiveMaximum", switchedOn}, {"uniqueItems", switchedOn},
	{"pattern", anyNew}, {"format", anyNew}, {"allOf", anyNew}, {"anyOf", anyNew}, {"oneOf", anyNew}, {"not", anyNew},
	{rulesKeyword, addedRules},
	{"x-kubernetes-preserve-unknown-fields", switchedOff}, {"x-kubernetes-int-or-string", switchedOff},
}

// breaksIf says that some values are no longer allowed, if that is so.
func breaksIf(isStricter bool) string {
	if isStricter {
		return "have a value that this rules out"
	}
	return ""
}

func raised(before, after any) string {
	old, wasBounded := before.(int64)
	bound, isBounded := after.(int64)
	return breaksIf(isBounded && (!wasBounded || bound > old))
}

// raisedCount is raised for a bound that is 0 if it is not there.
func raisedCount(before, after any) string { return raised(cmp.Or(before, any(int64(0))), after) }

func lowered(before, after any) string {
	old, wasBounded := before.(int64)
	bound, isBounded := after.(int64)
	return breaksIf(isBounded && (!wasBounded || bound < old))
}

func switchedOn(_, after any) string   { return breaksIf(after == true) }
func switchedOff(before, _ any) string { return breaksIf(before == true) }
func anyNew(_, after any) string       { return breaksIf(after != nil) }

func addedRules(before, after any) string { return breaksIf(len(onlyIn(after, before)) > 0) }

func removedMembers(before, after any) string {
	removed := onlyIn(before, after)
	if after == nil || (before != nil && len(removed) == 0) {
		return ""
	}
	if before == nil {
		return breaksIf(true)
	}
	return "have " + model.List(removed)
}

// onlyIn returns, as JSON, the items of a list that another does not have. Either may be nil.
func onlyIn(list, other any) []string {
	items, _ := list.([]any)
	others, _ := other.([]any)

	var only []string
	for _, item := range items {
		if !slices.ContainsFunc(others, func(each any) bool { return model.Equal(each, item) }) {
			only = append(only, model.Brief(item))
		}
	}
	return only
}
