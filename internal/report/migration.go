package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/classcheck/classcheck/internal/migrate"
	"github.com/classcheck/classcheck/internal/model"
)

// Migration is the result of migrate.
type Migration struct {
	*migrate.Result
}

// text writes a unified diff, which `patch -p0` applies.
func (m Migration) text(w io.Writer, _ bool) error {
	for _, f := range m.Files {
		// The library for the diffs of fields gives up on so many changes, and shows untouched lines as changed.
		unified := difflib.UnifiedDiff{A: diffLines(f.Old), B: diffLines(f.New), FromFile: f.Path, ToFile: f.Path, Context: 3}
		if err := difflib.WriteUnifiedDiff(w, unified); err != nil {
			return err
		}
	}
	return nil
}

// diffLines returns the lines of a text, each with its line break. A last line without one has the remark that says so.
func diffLines(text string) []string {
	lines := slices.Collect(strings.Lines(text))
	if text != "" && !strings.HasSuffix(text, "\n") {
		lines[len(lines)-1] += "\n\\ No newline at end of file\n"
	}
	return lines
}

// Outcome says how far the migration is proved. isWithheld is set if the files were to be written, and are not.
func (m Migration) Outcome(isWithheld bool) string {
	if len(m.Files)+len(m.Problems) == 0 {
		return "nothing is in v1beta1, so there is nothing to migrate"
	}

	text := model.Count(len(m.Files), "file") + " to change; "
	if len(m.Problems) == 0 {
		return text + fmt.Sprintf("proved: equal objects in %s, no rollout in %s, and %s not reached",
			model.Count(m.Proof.Cases, "case"), model.Count(m.Proof.Updates, "update"), model.Count(len(m.Proof.Unreached), "operation"))
	}

	text += fmt.Sprintf("not proved: %s, after %s", model.Count(len(m.Problems), "problem"), model.Count(m.Proof.Cases, "case"))
	if isWithheld && !m.IsRendered {
		text += "; nothing is written without --partial"
	}
	return text
}
