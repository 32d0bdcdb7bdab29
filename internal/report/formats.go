package report

import (
	"io"

	"github.com/classcheck/classcheck/internal/lint"
	"github.com/classcheck/classcheck/internal/model"
)

// Formats are those of lint and test; the first is the default.
var Formats = []string{"text", "json", "junit", "sarif", "github", "markdown"}

// A Report is Findings or Tests.
type Report interface {
	// Summary is one line.
	Summary() string
	text(w io.Writer, colour bool) error
	json(w io.Writer) error
	checklist() checklist
}

// A checklist is what the formats for CI systems have in common.
type checklist struct {
	title, summary string
	entries        []entry
}

// An entry is a test or a finding. It has passed if it has no remark above info.
type entry struct {
	group, name, rule string
	skipped, unjudged bool
	remarks           []remark
}

type remark struct {
	model.Position
	severity lint.Severity
	text     string
}

// Write writes a report in one of the Formats. Only text has colour.
func Write(w io.Writer, format string, report Report, colour bool) error {
	switch format {
	case "json":
		return report.json(w)
	case "junit":
		return report.checklist().junit(w)
	case "sarif":
		return report.checklist().sarif(w)
	case "github":
		return report.checklist().annotations(w)
	case "markdown":
		return report.checklist().markdown(w)
	default:
		return report.text(w, colour)
	}
}
