// Package html writes the HTML page that shows what each patch does. The page is one file
// that loads nothing, and html/template keeps all that is the user's as text.
package html

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"sync"

	"github.com/classcheck/classcheck/internal/check/explain"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
)

var (
	//go:embed *.html
	templateFiles embed.FS
	//go:embed style.css
	style string
	//go:embed page.js
	pageScript string
	//go:embed update.js
	updateScript string
	//go:embed place.js
	placeScript string
	//go:embed live.js
	liveScript string
)

// templates parses the page's templates on first use, since most commands write no page.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.ParseFS(templateFiles, "*.html"))
})

// A Page is a command's results, with the topologies and files that they refer to.
type Page struct {
	Title    string
	Summary  string
	Sections []Section
	// Subjects are the Clusters whose topologies are drawn below the sections.
	Subjects []explain.Subject
	// NotDrawn tells the reader which topologies are left out, and how to see them. It is empty if none is.
	NotDrawn string
	// Chosen, if set, selects the object that is shown first.
	Chosen model.Role
	// Files are those that were judged. Texts are further files that a message may point into. The subjects bring their own.
	Files, Texts []*manifest.File
	// Secrets are hidden in all that the page shows.
	Secrets redact.Redactor
	// Form is set for a page that a server keeps up to date.
	Form *Form
}

// A Section is a list of a command's results.
type Section struct {
	Heading string
	// Count, if it is not 0, follows the heading.
	Count int
	// Folded hides the entries until the reader asks for them.
	Folded  bool
	Entries []Entry
}

// An Entry is a test, a finding or a group of Clusters.
type Entry struct {
	// ID, if set, lets a Row link to the entry.
	ID      string `redact:"-"`
	Title   string
	Table   *Table
	Remarks []Remark
	// Lines are shown as they are, and coloured like a diff.
	Lines []string
}

// A Table lists Clusters or targets, one in each row.
type Table struct {
	Headings []string
	Rows     []Row
}

// A Row is one line of a table.
type Row struct {
	// Name is the first cell. It links to the entry or subject whose ID is Target, if the page has that.
	Name   string `redact:"-"`
	Target string `redact:"-"`
	Cells  []Cell
}

// A Cell is a further cell of a row. Its Level, if set, colours it like a Remark of that level.
type Cell struct {
	Text  string
	Level string `redact:"-"`
}

// A Remark is one message of an entry. Its Level is a severity, or the status of a test.
type Remark struct {
	model.Position
	Level string `redact:"-"`
	Text  string
	// Target is the ID of a subject's highlight. The remark links to that, if the page has it.
	Target string `redact:"-"`
}

// Policy returns the page's content security policy, which allows its own style and script and nothing else.
// A live page may also call the server that it came from, and has an empty icon so that browsers ask for none.
func Policy(live bool) string {
	digest := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	policy := fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'", digest(style), digest(script(live)))
	if live {
		policy += "; connect-src 'self'; img-src data:"
	}
	return policy
}

// script returns the page's JavaScript.
func script(live bool) string {
	if live {
		return pageScript + updateScript + placeScript + liveScript
	}
	return pageScript
}

// Write writes the whole page.
func (p Page) Write(w io.Writer) error { return p.write(w, "page") }

// WriteResult writes the part of a live page that changes with each render.
func (p Page) WriteResult(w io.Writer) error { return p.write(w, "result") }

// WriteFields writes the part of a live page that has the form's fields.
func (p Page) WriteFields(w io.Writer) error { return p.write(w, "fields") }

// write executes the template of that name.
func (p Page) write(w io.Writer, name string) error {
	v, err := p.view()
	if err != nil {
		return err
	}
	return templates().ExecuteTemplate(w, name, v)
}
