package builder

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// errIndex is the mistake of a path that leads into a list.
var errIndex = errors.New("the path cannot have an index; set the whole list")

// A templateField is a value to set in a template.
type templateField struct {
	// call is the call that set the field, for errors.
	call string
	// keys lead from spec.template to the field.
	keys  []string
	value jsonValue
	// pathErr says what is wrong with the keys, if anything.
	pathErr error
}

// specField returns the field for a call of Set.
func specField(path string, to any) templateField {
	return templateField{
		call:    fmt.Sprintf("Set(%q)", path),
		keys:    strings.Split("spec."+path, "."),
		value:   marshal(to),
		pathErr: checkSetPath(path),
	}
}

// metadataField returns the field for a label or an annotation.
func metadataField(method, section, key, text string) templateField {
	field := templateField{call: fmt.Sprintf("%s(%q)", method, key), keys: []string{"metadata", section, key}, value: marshal(text)}
	if key == "" {
		field.pathErr = errors.New("the key is empty")
	}
	return field
}

// checkSetPath returns an error for a path that Set would turn into other fields than were meant.
func checkSetPath(path string) error {
	if rest, found := strings.CutPrefix(path, "spec.template.spec."); found {
		return fmt.Errorf("the path starts below spec.template.spec; write %q", rest)
	}
	if strings.HasPrefix(path+".", "spec.template.") {
		return errors.New("the path starts below spec.template.spec; Label, Annotation and Edit reach the rest")
	}
	if strings.HasPrefix(path, "/") {
		return errors.New(`the path is not a JSON pointer; write it with dots, from below spec.template.spec, as in "disk.sizeGB"`)
	}
	if strings.ContainsAny(path, "[]") {
		return errIndex
	}
	if slices.Contains(strings.Split(path, "."), "") {
		return errors.New("the path has an empty name")
	}
	return nil
}

// setIn writes the field into content, which is a template's spec.template.
func (f templateField) setIn(content map[string]any) error {
	if f.pathErr != nil {
		return f.pathErr
	}

	var value any
	if err := f.value.decode(&value); err != nil {
		return err
	}
	return unstructured.SetNestedField(content, value, f.keys...)
}

// entersList reports whether the keys lead into what a template's schema has as a list.
// Only the schema can tell the index in "words.0" from the key in "ports.80".
func (f templateField) entersList(template apiextensionsv1.JSONSchemaProps) bool {
	current := template.Properties["spec"].Properties["template"]
	for _, key := range f.keys {
		if current.Type == "array" {
			return true
		}
		if values := current.AdditionalProperties; values != nil && values.Schema != nil {
			current = *values.Schema
			continue
		}
		current = current.Properties[key]
	}
	return false
}
