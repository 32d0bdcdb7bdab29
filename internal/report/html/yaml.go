package html

import (
	"strings"

	nodes "go.yaml.in/yaml/v3"

	"github.com/classcheck/classcheck/internal/check/explain"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// A block is a run of lines in an object's YAML. A value that a patch wrote is a block of its own, and so is
// one that a test failed on. Any other lines are gathered into blocks that have only Text.
type block struct {
	Text string
	// Path is that of the patched value. It tells a live page which block is which after a render.
	Path string
	// Highlights are the failures that are about these lines.
	Highlights []highlight
	// Patch links to the patch, and At to its operation.
	Patch link
	At    link
	Reads []read
	// Was is the value that the patch replaced.
	Was string
}

func (b block) isPatched() bool {
	return b.Patch.Text != ""
}

// isOneValue reports whether the block ends with its field, so that the next field starts another.
func (b block) isOneValue() bool {
	return b.isPatched() || len(b.Highlights) > 0
}

// A read is a variable that a patch read. Value is empty if the variable is unset.
type read struct {
	Variable link
	Value    string
	Source   string
}

// annotate writes an object as YAML, and splits the text into blocks.
func annotate(object any, fields []explain.Field, highlights []explain.Highlight, links linker) ([]block, error) {
	text, err := model.YAML(object)
	if err != nil {
		return nil, err
	}
	// Parsing the text again tells on which line each field starts.
	var document nodes.Node
	if err := nodes.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	index := lineIndex{pathAt: map[int]string{}, lineOf: map[string]int{}}
	index.addFieldsBelow(document.Content[0], nil)

	patched := map[string]explain.Field{}
	for _, field := range fields {
		if field.Source == model.SourcePatch {
			patched[field.Path] = field
		}
	}
	highlightsAt := map[int][]highlight{}
	for _, h := range highlights {
		line := index.nearestLine(h.Path)
		highlightsAt[line] = append(highlightsAt[line], highlight{ID: elementID(h.ID), Text: h.Text})
	}

	var blocks []block
	lineNumber := 0
	for line := range strings.Lines(string(text)) {
		lineNumber++
		path, startsField := index.pathAt[lineNumber]
		field, isPatched := patched[path]
		switch {
		case isPatched:
			blocks = append(blocks, links.patchedBlock(field))
		case len(blocks) == 0, len(highlightsAt[lineNumber]) > 0, startsField && blocks[len(blocks)-1].isOneValue():
			blocks = append(blocks, block{})
		}

		last := &blocks[len(blocks)-1]
		last.Text += line
		last.Highlights = append(last.Highlights, highlightsAt[lineNumber]...)
	}
	return blocks, nil
}

// A lineIndex says where each field starts in the YAML of an object.
type lineIndex struct {
	// pathAt has the field that starts on a line. If several do, as in "- name: x", it has the innermost.
	pathAt map[int]string
	lineOf map[string]int
}

// addFieldsBelow records each field below node, which stands at path.
func (x lineIndex) addFieldsBelow(node *nodes.Node, path fieldpath.Path) {
	add := func(child fieldpath.Path, line int, value *nodes.Node) {
		x.pathAt[line] = child.String()
		x.lineOf[child.String()] = line
		x.addFieldsBelow(value, child)
	}

	if node.Kind == nodes.SequenceNode {
		for i, item := range node.Content {
			add(path.Item(i), item.Line, item)
		}
		return
	}

	// The content of a mapping is its keys and values in turn.
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		add(path.Child(key.Value), key.Line, node.Content[i+1])
	}
}

// nearestLine returns the line of a field or, if the object lacks it, of the nearest field above it.
func (x lineIndex) nearestLine(path fieldpath.Path) int {
	for length := len(path); length > 0; length-- {
		if line, found := x.lineOf[path[:length].String()]; found {
			return line
		}
	}
	return 1
}

// patchedBlock starts the block for a field that a patch wrote. It has no text yet.
func (l linker) patchedBlock(field explain.Field) block {
	b := block{
		Path:  field.Path,
		Patch: l.patch(field.Patch),
		At:    l.link(model.Position{File: field.File, Line: field.Line}),
		Reads: l.reads(field.Reads),
	}
	if len(field.Before) > 0 {
		last := field.Before[len(field.Before)-1]
		author := strings.TrimSpace(string(last.Source) + " " + last.Patch)
		b.Was = model.Brief(last.Value) + ", from " + author
	}
	return b
}

// reads converts the variables that a patch read. Each links to where its value was given.
func (l linker) reads(reads []explain.Read) []read {
	var converted []read
	for _, r := range reads {
		shown := read{
			Variable: l.namedLink(r.Name, model.Position{File: r.File, Line: r.Line}),
			Source:   string(r.Source),
		}
		if r.Source != model.Unset {
			shown.Value = model.Brief(r.Value)
		}
		converted = append(converted, shown)
	}
	return converted
}
