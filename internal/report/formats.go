package report

import (
	"fmt"
	"io"

	"github.com/classcheck/classcheck/internal/report/html"
)

// A Report is what a command prints: [Objects], an [Explanation], [Bootstrap], [Findings], [Tests], a [Repository], a [Diff], [Reviews], a [Migration] or a [Reference].
// Which formats it has follows from the interfaces below that it implements.
type Report any

// HTML is the name of the one format that shows topologies beside the report.
const HTML = "html"

// formats lists every output format. A report's default is the first one that it has.
var formats = []format{
	newFormat("text", func(w io.Writer, r textReport, o options) error { return r.text(w, o.colour) }),
	newFormat("yaml", func(w io.Writer, r yamlReport, _ options) error { return r.yaml(w) }),
	newFormat("json", func(w io.Writer, r jsonReport, _ options) error { return r.json(w) }),
	newFormat(Raw, func(w io.Writer, r Bootstrap, _ options) error { return r.raw(w) }),
	newFormat("tree", func(w io.Writer, r Objects, _ options) error { return r.tree(w) }),
	newFormat("junit", func(w io.Writer, r checklistReport, _ options) error { return r.checklist().junit(w) }),
	newFormat("sarif", func(w io.Writer, r checklistReport, o options) error { return r.checklist().sarif(w, o.page.Files) }),
	newFormat("github", func(w io.Writer, r checklistReport, _ options) error { return r.checklist().annotations(w) }),
	newFormat("markdown", func(w io.Writer, r markdownReport, _ options) error { return r.markdown(w) }),
	newFormat(JSONSchema, func(w io.Writer, r Reference, _ options) error { return r.jsonSchema(w) }),
	newFormat(HTML, func(w io.Writer, r pageReport, o options) error { return writePage(w, r.OnPage(o.page)) }),
}

// A textReport has a form for a terminal.
type textReport interface {
	text(w io.Writer, colour bool) error
}

// A yamlReport has a form in YAML.
type yamlReport interface {
	yaml(w io.Writer) error
}

// A jsonReport has a form for programs.
type jsonReport interface {
	json(w io.Writer) error
}

// A markdownReport has a form for a job summary or a pull request.
type markdownReport interface {
	markdown(w io.Writer) error
}

// A checklistReport has the formats for CI systems.
type checklistReport interface {
	checklist() checklist
}

// A pageReport adds its results to a page that has the topologies and the files.
type pageReport interface {
	OnPage(page html.Page) html.Page
}

// options are what some formats need beside the report.
type options struct {
	colour bool
	page   html.Page
}

// A format is a named way to write some kinds of report.
type format struct {
	name     string
	supports func(Report) bool
	write    func(io.Writer, Report, options) error
}

// newFormat makes a format for the reports that are of type R.
func newFormat[R any](name string, write func(io.Writer, R, options) error) format {
	return format{
		name: name,
		supports: func(report Report) bool {
			_, ok := report.(R)
			return ok
		},
		write: func(w io.Writer, report Report, o options) error {
			return write(w, report.(R), o)
		},
	}
}

// Formats returns the names of a report's formats. The first is the default.
func Formats(report Report) []string {
	var names []string
	for _, format := range formats {
		if format.supports(report) {
			names = append(names, format.name)
		}
	}
	return names
}

// write writes a report in the format of that name.
func write(w io.Writer, name string, report Report, o options) error {
	for _, format := range formats {
		if format.name == name && format.supports(report) {
			return format.write(w, report, o)
		}
	}
	return fmt.Errorf("this report has no format %q", name)
}
