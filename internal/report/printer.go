package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
	"github.com/classcheck/classcheck/internal/report/html"
	"github.com/classcheck/classcheck/internal/safefile"
)

// A Printer writes all that a command has to say: reports to standard output and to files,
// and messages to standard error. It hides the values of Secrets in all of it.
type Printer struct {
	Stdout io.Writer
	Stderr io.Writer
	// Colour allows colour on standard output.
	Colour bool
	// Verbose has every note printed. Otherwise, only the first of each series is.
	Verbose bool

	secrets redact.Redactor
	// warnings counts those that Notices has printed.
	warnings int
}

// Hide adds secrets to those that are hidden from now on.
func (p *Printer) Hide(secrets redact.Redactor) {
	p.secrets = p.secrets.And(secrets)
}

// Report writes a report to standard output. page has the topologies and files that HTML shows beside it.
func (p *Printer) Report(format string, report Report, page html.Page) error {
	return p.write(p.Stdout, format, report, options{colour: p.Colour, page: page})
}

// ReportFile writes a report to a file, and makes the file's folder if need be.
func (p *Printer) ReportFile(path, format string, report Report, page html.Page) error {
	var text bytes.Buffer
	if err := p.write(&text, format, report, options{page: page}); err != nil {
		return err
	}

	if stream := p.standardStreamAt(path); stream != nil {
		_, err := text.WriteTo(stream)
		return err
	}
	return safefile.Write(path, text.Bytes(), 0o644) // A CI system's other steps read it.
}

// standardStreamAt returns the printer's own writer for a path such as /dev/stderr, and nil for any other.
// To open such a path would not do: a worker's /dev/stderr is not the one that the user sees, and
// a file that is open twice has two offsets, so that one writer overwrites the other.
func (p *Printer) standardStreamAt(path string) io.Writer {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	isSame := func(file *os.File) bool {
		other, err := file.Stat()
		return err == nil && os.SameFile(info, other)
	}

	switch {
	case isSame(os.Stdout):
		return p.Stdout
	case isSame(os.Stderr):
		return p.Stderr
	default:
		return nil
	}
}

// write hides the secrets in a report and its page, and then writes it.
func (p *Printer) write(w io.Writer, format string, report Report, options options) error {
	options.page.Secrets = p.secrets
	return write(w, format, redact.Copy(p.secrets, report), options)
}

// Notices writes one line for each notice, in a stable order.
func (p *Printer) Notices(notices ...model.Notice) {
	sorted := model.SortNotices(redact.Copy(p.secrets, notices))
	if !p.Verbose {
		sorted = withOneOfEachSeries(sorted)
	}

	for _, notice := range sorted {
		level := "note"
		if notice.Kind != model.Note {
			level = "warning"
			p.warnings++
		}
		writeMessage(p.Stderr, notice.Position, level, notice.Text())
	}
}

// withOneOfEachSeries keeps the first of the notes that say the same of different things, and adds the number of the others to it.
func withOneOfEachSeries(notices []model.Notice) []model.Notice {
	var kept []model.Notice
	firstOf := map[model.Series]int{}
	others := map[model.Series]int{}
	for _, notice := range notices {
		if _, isStarted := firstOf[notice.Series]; isStarted && notice.Series != "" {
			others[notice.Series]++
			continue
		}
		firstOf[notice.Series] = len(kept)
		kept = append(kept, notice)
	}

	for series, count := range others {
		kept[firstOf[series]].Hint += fmt.Sprintf(" (and %d more, which --verbose shows)", count)
	}
	return kept
}

// Warnings returns how many warnings Notices has printed.
func (p *Printer) Warnings() int { return p.warnings }

// ResetWarnings starts that count anew, for another report.
func (p *Printer) ResetWarnings() { p.warnings = 0 }

// Error writes one line for each problem in err.
func (p *Printer) Error(err error) {
	_, rejected := errors.AsType[*model.Rejection](err)
	_, incomplete := errors.AsType[*model.Incomplete](err)
	if !rejected && !incomplete {
		// Libraries indent the further lines of a message with tabs, which would be escaped.
		text := strings.ReplaceAll(redact.Copy(p.secrets, err.Error()), "\n\t", "\n    ")
		fmt.Fprintln(p.Stderr, "error:", inertLines(text))
		return
	}
	for _, problem := range model.SortProblems(redact.Copy(p.secrets, model.ProblemsIn(err))) {
		writeMessage(p.Stderr, problem.Position, "error", problem.Text())
	}
}

// Status writes a line about the command's own work, such as a summary or the name of a file
// that it wrote. The line must hold no value from the input.
func (p *Printer) Status(format string, arguments ...any) {
	fmt.Fprintln(p.Stderr, Inert(fmt.Sprintf(format, arguments...)))
}
