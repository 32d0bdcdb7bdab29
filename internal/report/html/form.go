package html

import "strings"

// A Form lets the user of a live page edit a Cluster.
type Form struct {
	// Clusters names the input's Clusters, if it has several.
	Clusters []string `redact:"-"`
	// Cluster names the one that is shown.
	Cluster string `redact:"-"`
	// Variables has a field for each variable.
	Variables []Field
	// Topology has the version, and a group for the control plane and for each worker.
	Topology []Field
	// Revision changes whenever a file of the input does, which tells the page to render again.
	Revision string `redact:"-"`
}

// A Field is one control of the form, or a group of further fields.
type Field struct {
	// Key names the field in requests and errors.
	Key         string `redact:"-"`
	Label       string `redact:"-"`
	Description string
	// Tags are short remarks beside the label, such as "required".
	Tags []string
	// Note says what holds while the field is empty, such as its default.
	Note    string
	Buttons []Button

	// Value is what the files set. It is empty where they set nothing.
	Value string
	// Typed is the user's own text, which takes the place of Value. It is nil if they have typed nothing here.
	Typed *string `redact:"-"`
	// Placeholder is shown in an empty field. Typed as it is, it gives the value that it stands for.
	Placeholder string
	// Choices, if there are any, make the field a list to choose from.
	Choices []string
	// IsYAML is set for a field that takes a list or a map.
	IsYAML bool

	// IsGroup is set for an object or a list that is shown as Fields. It starts unfolded if IsOpen is set.
	IsGroup bool
	IsOpen  bool
	Fields  []Field
	// Addable names the variables that can be added to a group of overrides.
	Addable []string `redact:"-"`
}

// A Button does something to a field, such as adding an item to a list.
type Button struct {
	Label string
	// Action is what the page sends to the server.
	Action string `redact:"-"`
}

// ID returns the ID of the field's element.
func (f Field) ID() string { return elementID("field " + f.Key) }

// Text returns what the field holds.
func (f Field) Text() string {
	if f.Typed != nil {
		return *f.Typed
	}
	return f.Value
}

// Rows returns the height of the field in lines, for a browser that does not fit it to its text.
func (f Field) Rows() int {
	const maxRows = 12
	rows := 1 + strings.Count(f.Text(), "\n")
	if f.IsYAML {
		rows = max(rows, 2)
	}
	return min(rows, maxRows)
}
