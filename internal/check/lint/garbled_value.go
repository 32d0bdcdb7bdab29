package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/engine/wording"
	"github.com/classcheck/classcheck/internal/model"
)

// GarbledValue is the id of the rule about Go's placeholders.
const GarbledValue = "garbled-value"

// garbledValue reports a template whose output has one of Go's placeholders, such as "<no value>".
// It looks at results alone, and so finds what reading a template cannot, such as a key that a map lacks.
func garbledValue(c *class) []Finding {
	// These two rules name the cause, so a site at which they report an error is left to them.
	causes := slices.Concat(undefinedVariable(c), unsetVariable(c))

	findings := operationFindings{}
	for _, s := range c.sites {
		isExplained := slices.ContainsFunc(causes, func(cause Finding) bool {
			return cause.Severity == Error && c.Holds(s.path, cause.Position)
		})
		if isExplained || !s.isTemplate() {
			continue
		}

		for object, operation := range s.executions() {
			placeholder := wording.FindGoPlaceholder(model.JSON(operation.Value))
			if placeholder == "" {
				continue
			}
			// The user may have written that very text, in the template or in a value.
			if strings.Contains(s.text+model.JSON(object.Variables), placeholder) {
				continue
			}
			findings.add(object, operation, Error, describeGarbledValue(operation, placeholder))
		}
	}
	return findings.list()
}

// describeGarbledValue says why an operation wrote a placeholder, and which variables it reads.
func describeGarbledValue(operation *model.Operation, placeholder string) string {
	cause := "a key or a property that it reads is missing"
	if wording.IsPrintfPlaceholder(placeholder) {
		cause = "printf's verb does not fit the value; templates get every number as a float, so use %v or int64"
	}

	var names []string
	for _, read := range operation.Reads {
		names = append(names, read.Name)
	}
	return fmt.Sprintf("the template writes %s to %s, since %s; it reads %s", placeholder, operation.Path.Last(), cause, model.List(names))
}
