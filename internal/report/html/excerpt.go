package html

import (
	"math"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
)

const (
	// maxNestedLines is how much of a line's content an excerpt shows. Few patches are longer.
	maxNestedLines = 400
	// neighbourLines is how many lines an excerpt shows on each side, whatever they are nested in.
	neighbourLines = 3
	maxLineLength  = 400
)

// An excerpt shows one line of a YAML file, with its parent keys and neighbours above it, and its content below it.
type excerpt struct {
	ID    string
	At    model.Position
	Lines []sourceLine
}

// A sourceLine is a line of an excerpt. The one that was linked to is Marked.
// One without a Number stands for lines that are left out.
type sourceLine struct {
	Number int
	Text   string
	Marked bool
}

// newExcerpt cuts the excerpt for a position from the lines of its file.
func newExcerpt(at model.Position, lines []string, secrets redact.Redactor) *excerpt {
	marked := min(at.Line, len(lines)) - 1
	doc := documentAround(lines, marked)
	isSecret := doc.secretLines()
	indexes, cutLines := doc.excerptIndexes(marked)

	e := &excerpt{ID: elementID(at.String()), At: at}
	for n, i := range indexes {
		if n > 0 {
			e.addGap(i - indexes[n-1] - 1)
		}

		text := shorten(secrets.Text(lines[i]))
		if isSecret(i) {
			text = redact.Mark + " This line has a Secret."
		}
		e.Lines = append(e.Lines, sourceLine{Number: i + 1, Text: text, Marked: i == marked})
	}
	e.addGap(cutLines)
	return e
}

// addGap adds a line that says how many are left out, if any are.
func (e *excerpt) addGap(count int) {
	if count > 0 {
		e.Lines = append(e.Lines, sourceLine{Text: model.Count(count, "line") + " not shown"})
	}
}

// shorten cuts a line to a length that fits the page.
func shorten(line string) string {
	text := []rune(line)
	if len(text) > maxLineLength {
		return string(text[:maxLineLength]) + model.Ellipsis
	}
	return line
}

// A document is one YAML document of a file: lines[start:end].
type document struct {
	lines      []string
	start, end int
}

// documentAround returns the document that has a line. It starts at its "---", if it has one.
func documentAround(lines []string, index int) document {
	d := document{lines: lines, start: index, end: index + 1}
	for d.start > 0 && !strings.HasPrefix(lines[d.start], "---") {
		d.start--
	}
	for d.end < len(lines) && !strings.HasPrefix(lines[d.end], "---") {
		d.end++
	}
	return d
}

// excerptIndexes picks the lines of an excerpt, in order. It also counts the nested lines that do not fit.
func (d document) excerptIndexes(marked int) (indexes []int, cutLines int) {
	contentEnd := marked + 1
	for contentEnd < d.end && depth(d.lines[contentEnd]) > depth(d.lines[marked]) {
		contentEnd++
	}

	first := max(d.start, marked-neighbourLines)
	end := max(min(contentEnd, marked+1+maxNestedLines), min(d.end, marked+1+neighbourLines))

	indexes = slices.DeleteFunc(d.parentsOf(marked), func(i int) bool { return i >= first })
	for i := first; i < end; i++ {
		indexes = append(indexes, i)
	}
	return indexes, max(0, contentEnd-end)
}

// parentsOf returns the lines that a line is nested in, the outermost first.
func (d document) parentsOf(index int) []int {
	var parents []int
	innerDepth := depth(d.lines[index])
	for i := index - 1; i >= d.start && innerDepth > 0; i-- {
		if outerDepth := depth(d.lines[i]); outerDepth < innerDepth {
			parents = append(parents, i)
			innerDepth = outerDepth
		}
	}
	slices.Reverse(parents)
	return parents
}

// depth measures how deeply a line of YAML is nested. A space counts twice, so that a list's item lies between
// its key, which may have the same indentation, and its own fields. Blank lines and comments lie inside anything.
func depth(line string) int {
	text := strings.TrimLeft(line, " ")
	indentation := len(line) - len(text)
	switch {
	case text == "" || text[0] == '#':
		return math.MaxInt
	case strings.HasPrefix(text, "- "):
		return 2*indentation + 1
	default:
		return 2 * indentation
	}
}
