package report

import (
	"io"
	"strings"

	"github.com/classcheck/classcheck/internal/check/describe"
	"github.com/classcheck/classcheck/internal/check/describe/clusterschema"
)

// JSONSchema is the name of the format that has the schema of a class's Clusters.
const JSONSchema = "jsonschema"

// A Reference is the result of the command describe.
type Reference struct {
	Classes []describe.Class
	// Schema is needed only for the format JSONSchema.
	Schema *clusterschema.Schema
}

// jsonSchema writes the schema.
func (r Reference) jsonSchema(w io.Writer) error {
	return JSON(w, r.Schema)
}

// text writes each class as an outline of its variables and its patches.
func (r Reference) text(w io.Writer, _ bool) error {
	var sections []string
	for _, class := range r.Classes {
		sections = append(sections, classText(class))
	}
	_, err := io.WriteString(w, strings.Join(sections, "\n"))
	return err
}

// classText returns the outline of one class.
func classText(class describe.Class) string {
	var text outline
	text.add(0, "ClusterClass %s", class.Name)
	text.addLines(1, plainStyle.classFacts(class))

	if len(class.Variables) > 0 {
		text.addLines(0, []string{"", "Variables"})
	}
	for _, variable := range class.Variables {
		text.add(0, "")
		text.addVariable(1, variable)
	}

	if len(class.Patches) > 0 {
		text.addLines(0, []string{"", "Patches"})
	}
	for _, patch := range class.Patches {
		text.add(0, "")
		text.add(1, "%s", patch.Name)
		text.addDescription(3, patch.Description)
		text.addLines(3, plainStyle.patchFacts(patch))
	}
	return text.String()
}

// addVariable adds a variable, or a part of one, with its own parts. What is said of a field is indented further than its parts, to set them apart.
func (o *outline) addVariable(depth int, field describe.Field) {
	o.add(depth, "%s (%s)", field.Name, typeAndNeed(field))
	o.addDescription(depth+2, field.Description)
	o.addLines(depth+2, plainStyle.fieldFacts(field))
	for _, part := range field.Parts {
		o.addVariable(depth+1, part)
	}
}

// addDescription adds the lines of a description that are not blank.
func (o *outline) addDescription(depth int, description string) {
	for line := range strings.Lines(description) {
		if strings.TrimSpace(line) != "" {
			o.add(depth, "%s", strings.TrimRight(line, " \t\r\n"))
		}
	}
}

// addLines adds some lines at one depth.
func (o *outline) addLines(depth int, lines []string) {
	for _, line := range lines {
		o.add(depth, "%s", line)
	}
}
