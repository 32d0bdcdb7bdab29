package lint

import (
	"maps"
	"reflect"
	"slices"

	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/engine/diagnose"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

// UnknownField is the id of the rule for a field that is dropped or ignored.
const UnknownField = "unknown-field"

// schemaKeywords are the keys that Cluster API knows in a variable's schema, sorted.
var schemaKeywords = slices.Sorted(maps.Keys(variables.Fields(reflect.TypeFor[variables.Schema]())))

// unknownField reports a field that the server drops, and a keyword in a variable's schema that Cluster API ignores.
func unknownField(c *class) []Finding {
	var findings []Finding
	runs := engine.Runs{c.run}
	for _, notice := range runs.Notices() {
		if notice.Kind == model.UnknownField {
			findings = append(findings, Finding{Problem: notice.Problem, Severity: Warning})
		}
	}

	// The server checks only the top level of a variable's schema. The CRD leaves the schemas inside it open.
	for _, variable := range fieldpath.Keys("spec", "variables").Items(c.Object.Object) {
		for _, inner := range c.innerSchemas(variable.Child("schema", "openAPIV3Schema")) {
			findings = append(findings, c.unknownKeywords(inner)...)
		}
	}
	return findings
}

// unknownKeywords reports the unknown keys of the schema at a path, and of all schemas inside it.
// It reads the class as written, because decoding drops those keys.
func (c *class) unknownKeywords(schemaPath fieldpath.Path) []Finding {
	var findings []Finding
	for _, key := range c.keysAt(schemaPath) {
		if slices.Contains(schemaKeywords, key) {
			continue
		}
		message := "unknown field, which Cluster API ignores" + suggest.Hint(key, schemaKeywords)
		problem := diagnose.At(c.Object, "", schemaPath.Child(key), message)
		findings = append(findings, Finding{Problem: problem, Severity: Warning})
	}

	for _, inner := range c.innerSchemas(schemaPath) {
		findings = append(findings, c.unknownKeywords(inner)...)
	}
	return findings
}

// innerSchemas returns the paths at which the schema at a path may have further schemas.
// It returns none if there is no schema at that path.
func (c *class) innerSchemas(schemaPath fieldpath.Path) []fieldpath.Path {
	if len(c.keysAt(schemaPath)) == 0 {
		return nil
	}

	inner := []fieldpath.Path{schemaPath.Child("items"), schemaPath.Child("additionalProperties"), schemaPath.Child("not")}
	for _, name := range c.keysAt(schemaPath.Child("properties")) {
		inner = append(inner, schemaPath.Child("properties", name))
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		inner = append(inner, schemaPath.Child(keyword).Items(c.Object.Object)...)
	}
	return inner
}

// keysAt returns the sorted keys of the map at a path in the class.
func (c *class) keysAt(path fieldpath.Path) []string {
	value, _ := path.Lookup(c.Object.Object)
	fields, _ := value.(map[string]any)
	return slices.Sorted(maps.Keys(fields))
}
