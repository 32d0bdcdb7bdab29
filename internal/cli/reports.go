package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/report"
	"github.com/classcheck/classcheck/internal/report/html"
)

// reportFlags are the flags with which lint, test and diff choose their reports.
type reportFlags struct {
	// format is that of standard output.
	format string
	files  reportFiles
}

// addReportFlags adds the flags to a command whose report has the given formats.
func (f *reportFlags) addReportFlags(command *cobra.Command, formats []string) {
	addChoice(command, &f.format, "output", "o", "the `FORMAT`: "+strings.Join(formats, ", "), formats...)

	f.files.formats = formats
	command.Flags().Var(&f.files, "report", "also write a report to a file; repeatable")
}

// wantsHTML reports whether any report is an HTML page. Only a page shows topologies, so other
// formats are spared the work of getting them.
func (f *reportFlags) wantsHTML() bool {
	isHTML := func(file reportFile) bool { return file.format == report.HTML }
	return f.format == report.HTML || slices.ContainsFunc(f.files.list, isHTML)
}

// A summarizedReport is a report that can sum itself up in a line, as those of lint, test and diff can.
type summarizedReport interface {
	Summary() string
}

// writeReports writes the results to each --report file and to standard output, and their summary
// to standard error. page has what an HTML report shows beside the results.
func (a *app) writeReports(flags *reportFlags, results summarizedReport, page html.Page) error {
	// The files come first, because a reader that closes standard output early ends this process.
	var errs []error
	for _, file := range flags.files.list {
		errs = append(errs, a.printer.ReportFile(file.path, file.format, results, page))
	}

	errs = append(errs, a.printer.Report(flags.format, results, page))
	a.printer.Status("%s", a.totalsOf(results))
	return errors.Join(errs...)
}

// totalsOf returns the line that ends a command. It counts the warnings on standard error too.
func (a *app) totalsOf(results summarizedReport) string {
	warnings := a.printer.Warnings()
	if findings, isLint := results.(report.Findings); isLint {
		return findings.SummaryWith(warnings)
	}
	if warnings == 0 {
		return results.Summary()
	}
	return results.Summary() + "; " + model.Count(warnings, "warning") + " above"
}
