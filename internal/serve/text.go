package serve

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
)

// emptyString is the text with which a field says "the empty string", since an empty field means "unset".
const emptyString = `""`

// formatText returns a value as the text of a field: a string as it is, and anything else as YAML.
func formatText(schema *variables.Schema, value any) string {
	if text, isText := value.(string); isText && schema.Type == "string" {
		return cmp.Or(text, emptyString)
	}

	data, _ := model.YAML(value) // This cannot fail for a value that was decoded from JSON.
	return strings.TrimSuffix(string(data), "\n")
}

// parseText returns the value that the text of a field stands for, or nil for "unset". It is the reverse of formatText.
func parseText(schema *variables.Schema, text string) (any, error) {
	if schema.Type == "string" && text == emptyString {
		return "", nil
	}
	if schema.Type == "string" && text != "" {
		return text, nil
	}

	// formatText drops the last line break, which belongs to the value of a block of text.
	value, err := manifest.ParseValue(text + "\n")
	if err != nil {
		return nil, fmt.Errorf("this is not YAML or JSON: %w", err)
	}
	return value, nil
}
