package suite

import (
	"bytes"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/classcheck/classcheck/internal/model"
)

// MarshalYAML writes a suite, a list of tests or a configuration as a person would: in block style, with keys in the order of the format.
func MarshalYAML(value any) ([]byte, error) {
	// JSON is YAML. Parsing it into nodes, and not into maps, keeps the order of the keys.
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(model.EscapeJSON(model.JSON(value))), &document); err != nil {
		return nil, fmt.Errorf("writing the suite: %w", err)
	}
	useBlockStyle(&document)

	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	err := encoder.Encode(&document)
	return text.Bytes(), err
}

// useBlockStyle takes JSON's braces, brackets and quotes off a node and all below it.
// A string keeps its quotes if YAML 1.1 would read it as something else, such as "yes".
func useBlockStyle(node *yaml.Node) {
	node.Style = 0
	if node.Value == "<<" {
		// As a key, it would merge its value into the object around it.
		node.Style = yaml.DoubleQuotedStyle
	} else if node.Tag == "!!str" {
		// The encoder knows which style a string needs.
		var encoded yaml.Node
		if err := encoded.Encode(node.Value); err == nil {
			node.Style = encoded.Style
		}
	}

	for _, child := range node.Content {
		useBlockStyle(child)
	}
}
