package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/classcheck/classcheck/internal/report"
)

// reportFlags are the same on lint and test.
type reportFlags struct {
	output string
	files  reportFiles
}

func (f *reportFlags) addReportsTo(command *cobra.Command) {
	addChoice(command, &f.output, "output", "o", "the `FORMAT`: "+strings.Join(report.Formats, ", "), report.Formats...)
	command.Flags().Var(&f.files, "report", "also write a report to a file; repeatable")
}

type reportFile struct{ format, path string }

type reportFiles []reportFile

func (*reportFiles) String() string { return "" }

func (*reportFiles) Type() string { return "FORMAT=FILE" }

func (r *reportFiles) Set(value string) error {
	format, path, _ := strings.Cut(value, "=")
	if path == "" || !slices.Contains(report.Formats, format) {
		return fmt.Errorf("want FORMAT=FILE, with one of %s", strings.Join(report.Formats, ", "))
	}
	*r = append(*r, reportFile{format, path})
	return nil
}

func (a *app) publish(flags reportFlags, results report.Report) error {
	if err := report.Write(a.stdout, flags.output, results, isTerminal(a.stdout) && os.Getenv("NO_COLOR") == ""); err != nil {
		return err
	}
	fmt.Fprintln(a.stderr, results.Summary())
	for _, file := range flags.files {
		var text bytes.Buffer
		if err := report.Write(&text, file.format, results, false); err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(file.path), 0o750); err != nil {
			return err
		}
		if err := os.WriteFile(file.path, text.Bytes(), 0o644); err != nil { //nolint:gosec // A CI system's other steps read it.
			return err
		}
	}
	return nil
}

func isTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

// progress shows a bar on a terminal, and nothing elsewhere.
func (a *app) progress(what string, total int) (step, finish func()) {
	if !isTerminal(a.stderr) || total == 0 {
		return func() {}, func() {}
	}
	bar := progressbar.NewOptions(total, progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetDescription(what),
		progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(50*time.Millisecond))
	return func() { _ = bar.Add(1) }, func() { _ = bar.Finish() } // A bar that cannot be drawn is no reason to stop.
}
