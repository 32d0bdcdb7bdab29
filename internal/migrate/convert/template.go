package convert

import (
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// The functions in this file read and write the text of Go templates.

// simpleName matches the name of a variable that a template can spell with dots.
var simpleName = regexp.MustCompile(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$`)

// fieldExpression returns how a template reads the variable of a valueFrom. It is false for a name with an index or a hyphen.
func fieldExpression(variable string) (string, bool) {
	return "." + variable, simpleName.MatchString(variable)
}

// parenthesised returns an expression as an argument of a function.
func parenthesised(expression string) string {
	if strings.Contains(expression, " ") {
		return "(" + expression + ")"
	}
	return expression
}

var (
	// ifTrue captures the test of the usual enabledIf, and singleAction that of one which prints its result.
	ifTrue       = regexp.MustCompile(`^\{\{-?\s*if\s+([^{}]+?)\s*-?\}\}\s*true\s*(\{\{-?\s*else\s*-?\}\}\s*(false)?\s*)?\{\{-?\s*end\s*-?\}\}$`)
	singleAction = regexp.MustCompile(`^\{\{-?\s*([^{}]+?)\s*-?\}\}$`)
)

// testOf returns the enabledIf of an operation's patch as the test of an if. It is empty if there is no enabledIf.
func (c *patchConverter) testOf(o *operation) string {
	condition := strings.TrimSpace(o.condition())
	if match := ifTrue.FindStringSubmatch(condition); match != nil {
		return match[1]
	}

	match := singleAction.FindStringSubmatch(condition)
	switch {
	case condition == "":
		return ""
	case match == nil:
		c.fail(o.definition.patch.from.Child("enabledIf"), "another patch needs this condition too; write it as {{ if TEST }}true{{ end }}, and run migrate again")
		return "false"
	case simpleName.MatchString(match[1][1:]) && !c.isBoolean(match[1][1:]):
		return `eq (toString ` + match[1] + `) "true"`
	default:
		return match[1]
	}
}

// isBoolean reports whether the class declares a variable, or a property of one, as a boolean.
func (c *patchConverter) isBoolean(name string) bool {
	keys := strings.Split(name, ".")
	path, _ := fieldpath.Keys("spec", "variables").Find(c.class, "name", keys[0])
	path = path.Child("schema", "openAPIV3Schema")
	for _, key := range keys[1:] {
		path = path.Child("properties", key)
	}
	return path.Child("type").Text(c.class) == "boolean"
}

// anyOf returns the enabledIf that is true if any of some operations runs.
func (c *patchConverter) anyOf(operations []*operation) string {
	if slices.ContainsFunc(operations, func(o *operation) bool { return o.condition() == "" }) {
		return ""
	}
	if !slices.ContainsFunc(operations, func(o *operation) bool { return o.condition() != operations[0].condition() }) {
		return operations[0].condition()
	}

	var tests []string
	for _, o := range operations {
		if test := parenthesised(c.testOf(o)); !slices.Contains(tests, test) {
			tests = append(tests, test)
		}
	}
	return "{{ if or " + strings.Join(tests, " ") + " }}true{{ end }}"
}

// literalText returns a value as a template that prints it.
func literalText(value any) string {
	return strings.ReplaceAll(model.JSON(value), "{{", `{{ "{{" }}`)
}

// valueText returns what follows "value:" in a template for the value of an operation. indent is that of the key.
func (c *patchConverter) valueText(o *operation, indent string) string {
	if o.ValueFrom == nil {
		return " " + literalText(o.literal())
	}
	if o.ValueFrom.Variable != "" {
		expression, isSimple := fieldExpression(o.ValueFrom.Variable)
		if !isSimple {
			c.fail(o.from, "a template has to read this variable, with the function index; rewrite the operation by hand")
		}
		return " {{ " + expression + " | quote }}"
	}

	text := strings.TrimSpace(o.ValueFrom.Template)
	// An action that trims to its left would take the space after the colon.
	if !strings.Contains(text, "\n") && !strings.HasPrefix(text, "{{-") && !strings.HasSuffix(text, "-}}") {
		return " " + text
	}
	return "\n" + indent + `  {{ "" }}` + strings.ReplaceAll(text, "\n", "\n"+indent+"  ") + `{{ "" }}`
}
