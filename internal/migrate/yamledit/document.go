// Package yamledit gives a YAML document other content, and keeps as much of its text as it can.
//
// Each field or item that has the value it had is copied line by line, with its comments and its quotes, even if it
// has moved. Only the rest is written anew. An encoder would also change the indentation and the folding of all that stays.
package yamledit

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// A Document is one part of a file. The texts of all parts, joined, are the file.
type Document struct {
	Text string
	// Line is the line of the file at which it starts.
	Line int

	lines []string
	// root is nil unless the document is a map that parses.
	root *span
	// isText marks the lines of block scalars, in which # starts no comment.
	isText map[int]bool
}

// A span is where a field or an item stands. Its lines count from 0.
type span struct {
	// first is the line of the first comment above it, start that of its key or its dash, and last its last.
	first, start, last int
	// column is that of its key or its dash.
	column int
	// key is nil for an item.
	key, value *yaml.Node
	// isInline is set inside braces or brackets, where it has no lines of its own.
	isInline bool
	children map[fieldpath.Step]*span
}

// separator matches the line between two documents.
var separator = regexp.MustCompile(`^(---|\.\.\.)(\s|$)`)

// Split returns the documents of a file, and each separator as a part of its own.
func Split(text string) []*Document {
	documents := []*Document{{Line: 1}}
	number := 0
	for line := range strings.Lines(text) {
		number++
		if separator.MatchString(line) {
			documents = append(documents, &Document{Text: line, Line: number}, &Document{Line: number + 1})
			continue
		}
		documents[len(documents)-1].Text += line
	}

	for _, d := range documents {
		d.parse()
	}
	return documents
}

// parse finds the spans of a document.
func (d *Document) parse() {
	var node yaml.Node
	if yaml.Unmarshal([]byte(d.Text), &node) != nil || len(node.Content) == 0 || node.Content[0].Kind != yaml.MappingNode {
		return
	}

	d.lines = strings.Split(strings.TrimSuffix(d.Text, "\n"), "\n")
	d.isText = map[int]bool{}
	d.root = &span{start: -1, last: len(d.lines) - 1, value: node.Content[0]}
	d.addChildren(d.root)
}

// IsMap reports whether the document parses as it is written, and is a map.
func (d *Document) IsMap() bool { return d.root != nil }

// addChildren finds the spans below one.
func (d *Document) addChildren(parent *span) {
	node := parent.value
	if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		for line := parent.start + 1; line <= parent.last; line++ {
			d.isText[line] = indentOf(d.lines[line]) > parent.column
		}
	}

	parent.children = map[fieldpath.Step]*span{}
	var children []*span
	add := func(step fieldpath.Path, child *span) {
		child.isInline = parent.isInline || node.Style&yaml.FlowStyle != 0
		parent.children[step[0]] = child
		children = append(children, child)
	}
	for i, child := range node.Content {
		switch {
		case node.Kind == yaml.SequenceNode:
			add(fieldpath.Path{}.Item(i), &span{start: d.dashLine(child, node.Column-1), column: node.Column - 1, value: child})
		case i%2 == 0:
			add(fieldpath.Keys(child.Value), &span{start: child.Line - 1, column: child.Column - 1, key: child, value: node.Content[i+1]})
		}
	}

	// A comment belongs to what follows it, unless it is indented further.
	above := parent.start
	for _, child := range children {
		child.first = child.start
		for !child.isInline && child.first-1 > above && isCommentOrBlank(d.lines[child.first-1], child.column) {
			child.first--
		}
		above = child.start
	}
	for i, child := range children {
		child.last = parent.last
		if i+1 < len(children) {
			child.last = max(child.start, children[i+1].first-1)
		}
		d.addChildren(child)
	}
}

// dashLine returns the line of an item's dash, which is that of the item unless the dash stands alone.
func (d *Document) dashLine(item *yaml.Node, column int) int {
	for line := item.Line - 1; line >= 0; line-- {
		if len(d.lines[line]) > column && d.lines[line][column] == '-' {
			return line
		}
	}
	return item.Line - 1
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// isCommentOrBlank reports whether a line is empty, or a comment that starts no further right than a column.
func isCommentOrBlank(line string, column int) bool {
	trimmed := strings.TrimSpace(line)
	return trimmed == "" || (strings.HasPrefix(trimmed, "#") && indentOf(line) <= column)
}

// spanAt returns the span at a path, or nil.
func (d *Document) spanAt(path fieldpath.Path) *span {
	current := d.root
	for _, step := range path {
		if current == nil {
			return nil
		}
		current = current.children[step]
	}
	return current
}

// LineOf returns the line in the file of a path or, if the document lacks that, of as much of it as it has.
func (d *Document) LineOf(path fieldpath.Path) int {
	for ; len(path) > 0; path = path[:len(path)-1] {
		if found := d.spanAt(path); found != nil {
			return d.Line + found.start
		}
	}
	return d.Line
}
