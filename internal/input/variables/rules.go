package variables

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/input/gotemplate"
	"github.com/classcheck/classcheck/internal/model"
)

// maxTries bounds the values that are tried for one variable.
const maxTries = 2000

// A change sets one name, or removes it if the value is Unset.
type change struct {
	name  gotemplate.Name
	value any
}

// WithinRules returns made-up values that break as few of their variables' CEL rules as it can find.
// It adds or removes the properties that a rule mentions, and tries their other choices, one or two at a time.
func WithinRules(root *Schema, values map[string]any) map[string]any {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		schema := root.Properties[name]
		if text := model.JSON(schema); strings.Contains(text, "x-kubernetes-validations") {
			values = withinRulesOf(name, &schema, values)
		}
	}
	return values
}

// withinRulesOf is WithinRules for one variable.
func withinRulesOf(name string, schema *Schema, values map[string]any) map[string]any {
	// The two kinds of schema have the same keywords.
	var converted crd.Schema
	if err := json.Unmarshal([]byte(model.JSON(schema)), &converted); err != nil {
		return values
	}
	brokenRules, err := crd.RuleCounter(&converted)
	if err != nil {
		return values // Admission reports the schema.
	}

	tries := 0
	broken := brokenRules(context.Background(), values[name])
	for improved := true; improved && broken > 0; {
		improved = false
		for _, changes := range changesAt(gotemplate.Name{name}, schema, values[name], "") {
			tries++
			if tries > maxTries {
				return values
			}

			changed := values
			for _, each := range changes {
				changed = With(changed, each.name, each.value)
			}
			if count := brokenRules(context.Background(), changed[name]); count < broken {
				values = changed
				broken = count
				improved = true
				break
			}
		}
	}
	return values
}

// changesAt lists the changes to try at a name and below it. rules is the text of the rules of the schemas around it.
func changesAt(name gotemplate.Name, schema *Schema, value any, rules string) [][]change {
	rules += rulesAsText(schema)
	below := func(step string) gotemplate.Name { return append(slices.Clip(name), step) }

	var lists [][]change
	switch typed := value.(type) {
	case []any:
		for i, item := range typed {
			if schema.Items != nil {
				lists = append(lists, changesAt(below(strconv.Itoa(i)), schema.Items, item, rules)...)
			}
		}
	case map[string]any:
		lists = changesOfProperties(name, schema, typed, rules)
		for _, key := range slices.Sorted(maps.Keys(typed)) {
			if property, isDeclared := schema.Properties[key]; isDeclared {
				lists = append(lists, changesAt(below(key), &property, typed[key], rules)...)
			}
		}
	default:
		for _, choice := range choicesOf(schema, rules) {
			lists = append(lists, []change{{name: name, value: choice}})
		}
	}
	return lists
}

// The literals in the text of rules, which is JSON.
var (
	stringLiteral = regexp.MustCompile(`(?:\\"|')([\w./:-]+)(?:\\"|')`)
	numberLiteral = regexp.MustCompile(`[= ](\d{1,9})\b`)
)

// choicesOf returns the values that rules may ask of a scalar: the members of its enum, or else the rules' own literals.
func choicesOf(schema *Schema, rules string) []any {
	if rules == "" {
		return nil
	}
	if members := Members(schema); members != nil {
		return members
	}

	var choices []any
	switch schema.Type {
	case "string":
		for _, match := range stringLiteral.FindAllStringSubmatch(rules, -1) {
			if Fits(schema, match[1]) {
				choices = append(choices, match[1])
			}
		}
	case "integer", "number":
		for _, match := range numberLiteral.FindAllStringSubmatch(rules, -1) {
			number, _ := strconv.ParseInt(match[1], 10, 64) // It has at most nine digits.
			for _, choice := range []int64{number, number + 1} {
				if Fits(schema, float64(choice)) {
					choices = append(choices, choice)
				}
			}
		}
	}
	return choices
}

// changesOfProperties lists the ways to add one or two of the properties of an object that the rules mention, and to remove one.
func changesOfProperties(name gotemplate.Name, schema *Schema, object map[string]any, rules string) [][]change {
	var additions, others []change
	for _, key := range slices.Sorted(maps.Keys(schema.Properties)) {
		property := schema.Properties[key]
		propertyName := append(slices.Clip(name), key)
		_, isSet := object[key]
		switch {
		case !strings.Contains(rules, key):
		case !isSet:
			additions = append(additions, change{name: propertyName, value: Sample(&property, Least)})
			for _, choice := range choicesOf(&property, rules) {
				others = append(others, change{name: propertyName, value: choice})
			}
		case !slices.Contains(schema.Required, key):
			others = append(others, change{name: propertyName, value: Unset})
		}
	}

	var lists [][]change
	for _, addition := range additions {
		lists = append(lists, []change{addition})
	}
	for i, first := range additions {
		for _, second := range additions[i+1:] {
			lists = append(lists, []change{first, second})
		}
	}
	for _, other := range others {
		lists = append(lists, []change{other})
	}
	return lists
}
