package report

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/diff"
	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/report/html"
)

// commandStart matches the start of a line that GitHub would take for a workflow command.
var commandStart = regexp.MustCompile(`(?m)^([\pZ\t]*)::`)

// writePage writes an HTML page that steers neither a terminal nor a CI job.
func writePage(w io.Writer, page html.Page) error {
	var text strings.Builder
	if err := page.Write(&text); err != nil {
		return err
	}

	// A page may be printed in a CI job, so workflow commands are written with HTML entities.
	safe := strings.ReplaceAll(text.String(), legacyCommand, "##&#91;")
	safe = commandStart.ReplaceAllString(safe, "$1&#58;:")
	safe = escapeControls(safe, "\n\t")
	_, err := io.WriteString(w, safe)
	return err
}

// withResults adds a report's results to a page that has the topologies and the files. Empty sections are left out.
// The page's own sections, such as its list of Clusters, come last.
func withResults(page html.Page, summary string, sections []html.Section) html.Page {
	page.Summary = summary
	sections = slices.DeleteFunc(sections, func(section html.Section) bool { return len(section.Entries) == 0 })
	page.Sections = append(sections, page.Sections...)
	return page
}

// onPage converts a remark for the page.
func (r remark) onPage() html.Remark {
	return html.Remark{Position: r.Position, Level: string(r.severity), Text: r.text}
}

// OnPage returns page as it is, since its topologies are the explanation.
func (Explanation) OnPage(page html.Page) html.Page {
	return page
}

// maxOpenFindings is the most findings with which warnings are shown unfolded. More would push the topology off the first screen.
const maxOpenFindings = 6

// OnPage returns page with the findings on it. Refusals and other errors come first, and are never folded.
func (findings Findings) OnPage(page html.Page) html.Page {
	var refusals, errs, others []html.Entry
	for _, finding := range findings {
		entry := html.Entry{Remarks: []html.Remark{findingOnPage(finding)}}
		switch {
		case finding.IsRejection():
			refusals = append(refusals, entry)
		case finding.Severity == lint.Error:
			errs = append(errs, entry)
		default:
			others = append(others, entry)
		}
	}
	return withResults(page, findings.Summary(), []html.Section{
		{Heading: "Refused", Entries: refusals},
		{Heading: "Errors", Count: len(errs), Entries: errs},
		{Heading: "Warnings and advice", Count: len(others), Entries: others, Folded: len(errs)+len(others) > maxOpenFindings},
	})
}

// findingOnPage converts a finding for the page.
func findingOnPage(finding lint.Finding) html.Remark {
	return html.Remark{Position: finding.Position, Level: string(finding.Severity), Text: withRule(finding.Text(), finding.Rule)}
}

// OnPage returns page with the tests' results on it: the failures, the checks of the whole run, and the other tests.
func (t Tests) OnPage(page html.Page) html.Page {
	failures := html.Section{Heading: "Failures"}
	others := html.Section{Heading: "Tests that passed", Folded: true}
	if t.Count(suite.Skipped)+t.countKnownFailures() > 0 {
		others.Heading = "Tests that passed, were skipped or are known to fail"
	}

	for _, result := range t.Results {
		if len(result.Failures) > 0 {
			remarks := convertAll(caseEntry(result).remarks, remark.onPage)
			for i := range remarks {
				remarks[i].Target = result.FailureID(i)
			}
			failures.Entries = append(failures.Entries, html.Entry{Title: result.Name, Remarks: remarks})
			continue
		}
		shown := html.Remark{Position: result.Position, Level: string(result.Status), Text: result.Name}
		if result.KnownFailure != "" {
			shown = html.Remark{Position: result.Position, Level: string(lint.Warning), Text: result.Name + " is known to fail: " + result.KnownFailure}
		}
		others.Entries = append(others.Entries, html.Entry{Remarks: []html.Remark{shown}})
	}

	sections := []html.Section{failures}
	sections = append(sections, t.wholeRunSections()...)
	sections = append(sections, others)
	return withResults(page, t.Summary(), sections)
}

// wholeRunSections has a section for the coverage, for the mutants, and for each stale snapshot.
// The page always lists what is not covered, but folds the list unless the user asked for it.
func (t Tests) wholeRunSections() []html.Section {
	gapsWereAskedFor := t.ListGaps || t.LacksCoverage()
	t.ListGaps = true

	var sections []html.Section
	for _, e := range t.wholeRunEntries() {
		if len(e.remarks) == 0 {
			continue
		}
		section := html.Section{Entries: []html.Entry{{Remarks: convertAll(e.remarks, remark.onPage)}}}
		switch e.rule {
		case coverageRule:
			section.Heading = fmt.Sprintf("Not covered (the coverage is %d%%)", t.Coverage.Percent())
			section.Folded = !gapsWereAskedFor
		case mutationRule:
			section.Heading = "Mutants that survived"
		case staleSnapshotRule:
			section.Heading = "A stale snapshot"
		}
		sections = append(sections, section)
	}
	return sections
}

// OnPage returns page with the changes on it: a section for the classes, and one for each group of Clusters.
func (d Diff) OnPage(page html.Page) html.Page {
	classes := html.Section{Heading: "The classes"}
	for _, change := range d.ClassChanges {
		var o outline
		o.addClassChange(change, 0, 0)
		classes.Entries = append(classes.Entries, html.Entry{Title: classHeading(change), Lines: slices.Collect(strings.Lines(o.String()))})
	}
	if remarks := outcomeRemarks(&d.Classes); len(remarks) > 0 {
		classes.Entries = append(classes.Entries, html.Entry{Remarks: remarks})
	}

	sections := []html.Section{classes}
	for _, group := range d.Groups() {
		sections = append(sections, html.Section{Heading: groupHeading(group), Entries: []html.Entry{groupEntry(group, page)}})
	}
	if len(d.Others) > 0 {
		var o outline
		o.addChanges(d.Others, true, 0, 0)
		sections = append(sections, html.Section{Heading: othersHeading, Entries: []html.Entry{{Lines: slices.Collect(strings.Lines(o.String()))}}})
	}
	return withResults(page, d.Summary(), sections)
}

// groupEntry shows a group's Clusters, and the rollouts, the messages and the changed objects of the first.
func groupEntry(group diff.Group, page html.Page) html.Entry {
	first := group[0]
	entry := html.Entry{Table: groupTable(group, page)}
	if len(group) > 1 && first.Verdict() != diff.Unchanged {
		entry.Title = "All change in the same way. The values below are those of " + first.FullCaseName() + "."
	}
	for i := range first.Rollouts {
		entry.Remarks = append(entry.Remarks, html.Remark{Level: string(lint.Warning), Text: rolloutText(group, i)})
	}
	entry.Remarks = append(entry.Remarks, outcomeRemarks(first)...)

	var o outline
	o.addChanges(first.Changes, first.IsFresh, 0, 0)
	entry.Lines = slices.Collect(strings.Lines(o.String()))
	return entry
}

// outcomeRemarks converts an outcome's problems, the order of its upgrade, and its notices.
func outcomeRemarks(outcome *diff.Outcome) []html.Remark {
	var remarks []html.Remark
	add := func(level lint.Severity, problem model.Problem) {
		remarks = append(remarks, html.Remark{Position: problem.Position, Level: string(level), Text: problem.Text()})
	}

	for _, problem := range slices.Concat(outcome.Obstacles, outcome.Refusals) {
		add(lint.Error, problem)
	}
	for _, problem := range outcome.BaseRefusals {
		add(lint.Info, problem.WithHint(" (this is no longer so)"))
	}
	if order := upgradeText(outcome); order != "" {
		add(lint.Info, model.Problem{Message: order})
	}
	for _, notice := range outcome.Notices {
		add(lint.Warning, notice.Problem)
	}
	return remarks
}
