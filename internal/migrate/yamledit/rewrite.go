package yamledit

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// A Move says where a part of the new content stood in the old. From is nil for a part that is new.
// Any part without a move is taken to have kept its place below its parent.
type Move struct {
	From, To fieldpath.Path
}

// Rewrite returns the document's text with other content. old is its present content, as the caller sees it.
func (d *Document) Rewrite(old, content any, moves []Move) string {
	w := &writer{Document: d, old: old, moves: moves, listIndent: d.listIndent(d.root)}

	// The first pass learns which comments find no place, and the second puts those at the end of their parents.
	var lines []string
	for range 2 {
		w.placed = w.written
		w.written = map[int]bool{}
		lines = w.children(part{value: content, from: fieldpath.Path{}}, d.root, 0)
	}
	return strings.Join(lines, "\n") + "\n"
}

// A writer writes one document.
type writer struct {
	*Document
	old   any
	moves []Move
	// listIndent is how far the document indents a dash below its key.
	listIndent int
	// written marks the old lines that have been used in this pass, and placed those of the pass before.
	written, placed map[int]bool
}

// A part is a value of the new content, with its path, and with its path in the old content or nil.
type part struct {
	value      any
	path, from fieldpath.Path
}

// listIndent returns how far the first list at or below a span is indented, or 0.
func (d *Document) listIndent(s *span) int {
	for _, child := range slices.SortedFunc(maps.Values(s.children), func(a, b *span) int { return a.start - b.start }) {
		if child.key == nil && s.key != nil && !child.isInline {
			return child.column - s.column
		}
		if indent := d.listIndent(child); indent > 0 {
			return indent
		}
	}
	return 0
}

// child returns the part at one step below another.
func (w *writer) child(parent part, step fieldpath.Path) part {
	value, _ := step.Lookup(parent.value)
	p := part{value: value, path: parent.path.Join(step)}
	if index := slices.IndexFunc(w.moves, func(move Move) bool { return move.To.Equal(p.path) }); index >= 0 {
		p.from = w.moves[index].From
		return p
	}
	if parent.from != nil && w.spanAt(parent.from.Join(step)) != nil {
		p.from = parent.from.Join(step)
		return p
	}

	// A map or a list has come from where the values in it have.
	for _, move := range w.moves {
		if move.From == nil || !move.To.HasPrefix(p.path) {
			continue
		}
		p.from = move.From
		inner := move.To[len(p.path):]
		if start := len(move.From) - len(inner); start >= 0 && move.From[start:].Equal(inner) {
			p.from = move.From[:start]
		}
		break
	}
	return p
}

// spanOf returns where a part stood, or nil.
func (w *writer) spanOf(p part) *span {
	if len(p.from) == 0 {
		return nil
	}
	return w.spanAt(p.from)
}

// leadingKeys are those that come first in a map, in this order, if they are new.
var leadingKeys = []string{"name", "description", "enabledIf", "selector", "apiVersion", "kind", "op", "path"}

// children writes the fields or the items of a part at an indentation. within is the part's old span, or nil.
func (w *writer) children(parent part, within *span, indent int) []string {
	var parts []part
	switch typed := parent.value.(type) {
	case []any:
		for i := range typed {
			parts = append(parts, w.child(parent, fieldpath.Path{}.Item(i)))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(typed)) {
			parts = append(parts, w.child(parent, fieldpath.Keys(key)))
		}
		slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(w.rank(a), w.rank(b)) })
	}

	var lines []string
	for _, p := range parts {
		lines = append(lines, w.write(p, indent)...)
	}
	if within != nil && w.placed != nil {
		lines = append(lines, w.strayComments(within, indent)...)
	}
	return lines
}

// rank orders the fields of a map as they were.
func (w *writer) rank(p part) int {
	const columns = 1 << 16

	// A new map around some fields stands where the first of them stood.
	rank := math.MaxInt
	for _, move := range w.moves {
		if found := w.spanAt(move.From); move.From != nil && move.To.HasPrefix(p.path) && found != nil {
			rank = min(rank, found.start*columns+found.column)
		}
	}
	if found := w.spanOf(p); found != nil && (rank == math.MaxInt || p.from.Last() == p.path.Last()) {
		return found.start*columns + found.column
	}
	if index := slices.Index(leadingKeys, p.path.Last()); index >= 0 && rank == math.MaxInt {
		return index - len(leadingKeys)
	}
	return rank
}

// strayComments returns the comments within a span that belonged to what is gone.
func (w *writer) strayComments(within *span, indent int) []string {
	var lines []string
	for line := within.start + 1; line <= within.last; line++ {
		text := strings.TrimSpace(w.lines[line])
		if strings.HasPrefix(text, "#") && !w.isText[line] && !w.placed[line] && !w.written[line] {
			w.written[line] = true
			lines = append(lines, strings.Repeat(" ", indent)+text)
		}
	}
	return lines
}

// write returns the lines of one field or item.
func (w *writer) write(p part, indent int) []string {
	isItem := p.path[len(p.path)-1].InList
	lead := strings.Repeat(" ", indent) + "-"
	if !isItem {
		lead = strings.Repeat(" ", indent) + scalarText(p.path.Last(), 0) + ":"
	}

	s := w.spanOf(p)
	if s == nil {
		return w.writeAnew(p, nil, lead, indent)
	}

	lines := w.take(s.first, s.start-1, indent-s.column)
	oldValue, _ := p.from.Lookup(w.old)
	isSame := model.Equal(oldValue, p.value)
	switch {
	case isSame && !s.isInline && isItem == (s.key == nil):
		return append(lines, w.copyOf(s, lead, indent, p.from.Last() == p.path.Last())...)
	case isSame && s.value.Kind == yaml.ScalarNode && !strings.Contains(s.value.Value, "\n"):
		return append(lines, lead+" "+asWritten(s.value))
	default:
		return append(lines, w.writeAnew(p, s, lead, indent)...)
	}
}

// take returns those of some old lines that have not been written yet, moved to the right by shift.
func (w *writer) take(first, last, shift int) []string {
	var lines []string
	for line := first; line <= last; line++ {
		if !w.written[line] {
			w.written[line] = true
			lines = append(lines, shifted(w.lines[line], shift))
		}
	}
	return lines
}

// shifted returns a line with more or less indentation.
func shifted(line string, shift int) string {
	if shift == 0 || line == "" {
		return line
	}
	return strings.Repeat(" ", max(0, indentOf(line)+shift)) + strings.TrimLeft(line, " ")
}

// keyText matches a key with its colon.
var keyText = regexp.MustCompile(`^("(\\.|[^"\\])*"|'[^']*'|.*?)\s*:(\s|$)`)

// copyOf returns the old lines of a span from its key or its dash on. lead takes the place of the key, unless that stays.
func (w *writer) copyOf(s *span, lead string, indent int, keepsKey bool) []string {
	rest := w.lines[s.start][s.column:]
	lines := []string{strings.Repeat(" ", indent) + rest}
	if s.key != nil && !keepsKey {
		lines[0] = strings.TrimRight(lead+" "+rest[len(keyText.FindString(rest)):], " ")
	}

	w.written[s.start] = true
	for line := s.start + 1; line <= s.last; line++ {
		w.written[line] = true
		lines = append(lines, shifted(w.lines[line], indent-s.column))
	}
	return lines
}

// writeAnew writes a part that has changed. s is its old span, or nil.
func (w *writer) writeAnew(p part, s *span, lead string, indent int) []string {
	_, isMap := p.value.(map[string]any)
	_, isList := p.value.([]any)
	if (!isMap && !isList) || model.IsEmpty(p.value) {
		return w.writeScalar(p.value, s, lead, indent)
	}

	if p.path[len(p.path)-1].InList {
		// The dash goes on the first line that is no comment.
		lines := w.children(p, s, indent+2)
		first := slices.IndexFunc(lines, func(line string) bool { return !isCommentOrBlank(line, math.MaxInt) })
		lines[first] = lead + lines[first][len(lead):]
		return lines
	}

	step := 2
	if isList {
		step = w.listIndent
	}
	if s != nil && s.key != nil && len(s.children) > 0 {
		lead += w.lineComment(s.key)
		for _, child := range s.children {
			if !child.isInline && isList == (child.key == nil) {
				step = child.column - s.column
			}
		}
	}
	return append([]string{lead}, w.children(p, s, indent+step)...)
}

// lineComment returns the comment at the end of a node's line, if it has not been written yet.
func (w *writer) lineComment(node *yaml.Node) string {
	if node.LineComment == "" || w.written[node.Line-1] {
		return ""
	}
	w.written[node.Line-1] = true
	return " " + node.LineComment
}

// writeScalar writes a new scalar, with the quotes and the comment of the old one.
func (w *writer) writeScalar(value any, s *span, lead string, indent int) []string {
	var style yaml.Style
	comment := ""
	if s != nil {
		style = s.value.Style
		comment = w.lineComment(s.value)
	}

	text, isText := value.(string)
	if !isText || !strings.Contains(text, "\n") || strings.HasPrefix(text, " ") || strings.HasSuffix(text, "\n\n") {
		return []string{lead + " " + scalarText(value, style) + comment}
	}

	lines := []string{lead + " |-" + comment}
	if strings.HasSuffix(text, "\n") {
		lines[0] = lead + " |" + comment
	}
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		lines = append(lines, shifted(line, indent+2))
	}
	return lines
}

// scalarText returns a value on one line. A string has the quotes of a style, and any that it needs.
func scalarText(value any, style yaml.Style) string {
	text, isText := value.(string)
	switch {
	case !isText:
		return model.JSON(value)
	case style == yaml.SingleQuotedStyle && !strings.Contains(text, "\n"):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}

	// What a ${VAR} stands for might not be a string without quotes.
	var plain any
	isPlain := kubeyaml.Unmarshal([]byte(text), &plain) == nil && plain == text && !strings.Contains(text, "${")
	if isPlain && style != yaml.DoubleQuotedStyle {
		return text
	}
	return strconv.Quote(text)
}

// asWritten returns the text of a one-line value, with the kind of quotes that the user's file has.
func asWritten(node *yaml.Node) string {
	if node.Style == 0 {
		return node.Value
	}
	return scalarText(node.Value, node.Style)
}
