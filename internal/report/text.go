package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/classcheck/classcheck/internal/model"
)

// writeMessage writes one line of the form "file:line: level: text".
// Compilers use that form, so editors and terminals turn it into a link.
func writeMessage(w io.Writer, at model.Position, level, text string) {
	message := level + ": " + text
	if at.File != "" {
		message = at.String() + ": " + message
	}
	fmt.Fprintln(w, Inert(message))
}

// An outline collects indented lines of text.
type outline struct {
	strings.Builder
}

// add appends one line, indented by two spaces for each level of depth.
func (o *outline) add(depth int, format string, args ...any) {
	indent := strings.Repeat("  ", depth)
	fmt.Fprintln(o, indent+Inert(fmt.Sprintf(format, args...)))
}

// citation says where something comes from, as in "[patch region, class.yaml:12]".
func citation(what, file string, line int) string {
	if file == "" {
		return "[" + what + "]"
	}
	at := model.Position{File: file, Line: line}
	return "[" + what + ", " + at.String() + "]"
}
