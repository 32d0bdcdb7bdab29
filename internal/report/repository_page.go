package report

import (
	"fmt"
	"slices"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/check/repo"
	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/report/html"
)

// OnPage returns page with a table of the targets on it. Each that has findings links to those, further down.
func (r Repository) OnPage(page html.Page) html.Page {
	table := &html.Table{Headings: []string{"Target", "Status", "Type", "Findings"}}
	byStatus := map[suite.Status][]html.Entry{}
	for _, target := range r.Targets {
		entry := r.targetEntry(target)
		if len(entry.Remarks) > 0 {
			byStatus[target.Status] = append(byStatus[target.Status], entry)
		}

		table.Rows = append(table.Rows, html.Row{Name: target.Name, Target: entry.ID, Cells: []html.Cell{
			{Text: string(target.Status), Level: string(target.Status)},
			{Text: string(target.Type)},
			{Text: findingCounts(target)},
		}})
	}

	var leftOut []html.Entry
	for _, line := range r.LeftOutLines() {
		leftOut = append(leftOut, html.Entry{Remarks: []html.Remark{{Level: string(lint.Info), Text: line}}})
	}

	return withResults(page, r.Summary(), []html.Section{
		{Heading: "Targets", Entries: []html.Entry{{Table: table}}},
		{Heading: "Targets that failed", Entries: byStatus[suite.Failed]},
		{Heading: "Targets that could not be judged", Entries: byStatus[suite.Unjudged]},
		r.reviews().section(),
		{Heading: "Findings of targets that passed", Entries: byStatus[suite.Passed], Folded: r.Count(suite.Passed) < len(r.Targets)},
		{Heading: "Left out", Entries: leftOut, Folded: true},
	})
}

// targetEntry lists a target's findings, with those that fail it first.
func (r Repository) targetEntry(target *repo.Target) html.Entry {
	var failures, others []html.Remark
	for _, finding := range repo.Joined(target.Findings) {
		switch {
		case r.IsFailure(finding):
			failures = append(failures, findingOnPage(finding))
		case r.Verbose || !isAdvice(finding):
			others = append(others, findingOnPage(finding))
		}
	}

	title := fmt.Sprintf("%s (%s)", target.Name, target.Type)
	return html.Entry{ID: title, Title: title, Remarks: slices.Concat(failures, others)}
}
