// Package report writes results for people and for programs.
package report

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/classcheck/classcheck/internal/model"
)

// legacyCommand starts a GitHub workflow command anywhere in a line.
const legacyCommand = "##["

// Notices writes one line for each notice.
func Notices(w io.Writer, notices []model.Notice) {
	for _, notice := range notices {
		level := "warning"
		if notice.Kind == model.Note {
			level = "note"
		}
		line(w, notice.Position, level, notice.Text())
	}
}

// Error writes one line for each problem in err.
func Error(w io.Writer, err error) {
	var problems []model.Problem
	if rejection, ok := errors.AsType[*model.Rejection](err); ok {
		problems = rejection.Problems
	} else if incomplete, ok := errors.AsType[*model.Incomplete](err); ok {
		problems = incomplete.Problems
	} else {
		fmt.Fprintf(w, "error: %v\n", err)
	}
	for _, problem := range problems {
		line(w, problem.Position, "error", problem.Text())
	}
}

// line has the form that compilers use, which editors and terminals turn into a link.
func line(w io.Writer, at model.Position, level, text string) {
	if at.File != "" {
		level = at.String() + ": " + level
	}
	fmt.Fprintln(w, Inert(level+": "+text))
}

// Inert escapes control characters and GitHub's two forms of workflow command, so
// that users' text can neither start a line, nor steer a terminal or a CI job.
func Inert(text string) string {
	var safe strings.Builder
	if text = strings.ReplaceAll(text, legacyCommand, `##\[`); strings.HasPrefix(strings.TrimSpace(text), "::") {
		safe.WriteString(`\`)
	}
	for _, character := range text {
		if unicode.IsControl(character) || unicode.Is(unicode.Bidi_Control, character) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(character), "'"))
		} else {
			safe.WriteRune(character)
		}
	}
	return safe.String()
}
