package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Comment is one line of a comment.
type Comment struct {
	// Line is its line in the file.
	Line int
	Text string
}

// CommentsMissingFrom returns the document's comments that a new text lacks, as when their field is gone.
func (d *Document) CommentsMissingFrom(text string) []Comment {
	var missing []Comment
	var visit func(node *yaml.Node)
	visit = func(node *yaml.Node) {
		for line := range strings.Lines(node.HeadComment + "\n" + node.LineComment + "\n" + node.FootComment) {
			comment := strings.TrimSpace(line)
			if !strings.Contains(text, comment) {
				index := slices.IndexFunc(d.lines, func(each string) bool { return strings.Contains(each, comment) })
				missing = append(missing, Comment{Line: d.Line + max(index, 0), Text: comment})
			}
		}
		for _, child := range node.Content {
			visit(child)
		}
	}
	visit(d.root.value)
	return missing
}
