package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/fatih/color"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/model"
)

// The kinds of check in a report of tests. They take the place of a lint rule's name.
const (
	testRule          = lint.Test
	coverageRule      = "coverage"
	mutationRule      = "mutation"
	staleSnapshotRule = "stale-snapshot"
)

// checkSummaries says in a sentence what each kind of check reports.
var checkSummaries = map[string]string{
	coverageRule:      "The tests leave a part of the class's patches uncovered.",
	mutationRule:      "The tests still pass without one of the class's patch operations.",
	staleSnapshotRule: "A snapshot belongs to no test.",
}

// Tests are the results of the test command.
type Tests struct {
	Results  []suite.Result
	Coverage suite.Coverage
	// Untraced is set on an existing cluster, where the coverage is not known.
	Untraced bool
	// ListGaps shows what is not covered, even if the coverage is high enough.
	ListGaps bool
	// MinCoverage is the lowest coverage that passes, in percent.
	MinCoverage int
	// Mutation is nil if no mutants were run.
	Mutation *suite.Mutation
	// MutationSkipped is set if mutants were asked for, and were not run because a test did not pass.
	MutationSkipped bool
	// StaleSnapshots are the snapshot files that belong to no test.
	StaleSnapshots []string `redact:"-"`
}

// Count returns how many cases have a status.
func (t Tests) Count(status suite.Status) int {
	count := 0
	for _, result := range t.Results {
		if result.Status == status {
			count++
		}
	}
	return count
}

// countKnownFailures returns how many of the cases that count as passed have failed as they are known to.
func (t Tests) countKnownFailures() int {
	count := 0
	for _, result := range t.Results {
		if result.KnownFailure != "" {
			count++
		}
	}
	return count
}

// LacksCoverage reports whether the coverage is below the minimum.
func (t Tests) LacksCoverage() bool {
	return t.Coverage.Percent() < t.MinCoverage
}

// Summary counts the cases, the coverage and the mutants.
func (t Tests) Summary() string {
	text := fmt.Sprintf("%d passed, %d failed", t.Count(suite.Passed), t.Count(suite.Failed))
	if count := t.countKnownFailures(); count > 0 {
		text = fmt.Sprintf("%d passed, %d failed, %d known to fail", t.Count(suite.Passed)-count, t.Count(suite.Failed), count)
	}
	if count := t.Count(suite.Unjudged); count > 0 {
		text += fmt.Sprintf(", %d could not be judged", count)
	}
	if count := t.Count(suite.Skipped); count > 0 {
		text += fmt.Sprintf(", %d skipped", count)
	}
	if t.Untraced {
		return text + "; an existing cluster tells no coverage"
	}

	text += "; " + coverageSummary(t.Coverage)
	if t.MutationSkipped {
		text += "; --mutate was not run"
	}
	if t.Mutation != nil {
		text += fmt.Sprintf("; %d of %s survived", len(t.Mutation.Survivors), model.Count(t.Mutation.Total, "mutant"))
	}
	return text
}

// coverageSummary gives the percentage and the tallies, if there is anything to count.
func coverageSummary(coverage suite.Coverage) string {
	if coverage.Operations.Total == 0 {
		return "no coverage, since the tests reach no patch"
	}
	return fmt.Sprintf("coverage %d%% (operations %s, enabledIf outcomes %s, written fields %s)",
		coverage.Percent(), fraction(coverage.Operations), fraction(coverage.Conditions), fraction(coverage.Fields))
}

// fraction writes a tally as "3/4".
func fraction(tally suite.Tally) string {
	return fmt.Sprintf("%d/%d", tally.Covered, tally.Total)
}

// checklist has an entry for each case, followed by the checks of the whole run.
func (t Tests) checklist() checklist {
	entries := convertAll(t.Results, caseEntry)
	entries = append(entries, t.wholeRunEntries()...)
	return checklist{title: "classcheck test", summary: t.Summary(), entries: entries}
}

// caseEntry converts the result of one case. Each failure becomes a remark.
func caseEntry(result suite.Result) entry {
	e := entry{
		group:    result.File,
		name:     result.Name,
		rule:     testRule,
		position: result.Position,
		skipped:  result.Status == suite.Skipped,
		unjudged: result.Status == suite.Unjudged,
	}
	if result.KnownFailure != "" {
		e.remarks = []remark{{Position: result.Position, severity: lint.Info, text: "known to fail: " + result.KnownFailure}}
	}
	for _, failure := range result.Failures {
		e.remarks = append(e.remarks, remark{Position: failure.Position, severity: lint.Error, text: failureText(failure)})
	}
	return e
}

// failureText is a failure's message, with the origin of the wrong value on a further line.
func failureText(failure suite.Failure) string {
	return strings.TrimSpace(failure.Message + "\n" + failure.Origin)
}

// wholeRunEntries are the checks that belong to no single case: coverage, mutants and stale snapshots.
func (t Tests) wholeRunEntries() []entry {
	var entries []entry
	add := func(rule string, remarks ...remark) {
		entries = append(entries, entry{group: "classcheck", name: rule, rule: rule, remarks: remarks})
	}

	if t.LacksCoverage() {
		text := fmt.Sprintf("coverage is %d%%, below the minimum of %d%%", t.Coverage.Percent(), t.MinCoverage)
		remarks := []remark{{severity: lint.Error, text: text}}
		remarks = append(remarks, gapRemarks(t.Coverage.Gaps, lint.Warning)...)
		add(coverageRule, remarks...)
	} else if t.ListGaps {
		add(coverageRule, gapRemarks(t.Coverage.Gaps, lint.Info)...)
	}
	if t.Mutation != nil {
		add(mutationRule, gapRemarks(t.Mutation.Survivors, lint.Error)...)
	}
	if t.MutationSkipped {
		entries = append(entries, entry{group: "classcheck", name: mutationRule, rule: mutationRule, skipped: true})
	}
	for _, file := range t.StaleSnapshots {
		add(staleSnapshotRule, remark{
			Position: model.Position{File: file, Line: 1},
			severity: lint.Info,
			text:     "no test has this snapshot; --update deletes it",
		})
	}
	return entries
}

// gapRemarks converts gaps in the coverage, or mutants that survived.
func gapRemarks(gaps []suite.Gap, severity lint.Severity) []remark {
	return convertAll(gaps, func(gap suite.Gap) remark {
		problem := model.Problem{Patch: gap.Patch, Message: gap.Message}
		return remark{Position: gap.Position, severity: severity, text: problem.Text()}
	})
}

func (t Tests) markdown(w io.Writer) error {
	return t.checklist().markdown(w)
}

// text writes a line for each case below its file's name, and each failure below its case.
func (t Tests) text(w io.Writer, colour bool) error {
	var o outline
	for i, result := range t.Results {
		if i == 0 || result.File != t.Results[i-1].File {
			o.add(0, "%s", result.File)
		}
		// outline.add would escape the colour's control characters.
		if result.KnownFailure != "" {
			fmt.Fprintf(&o, "  %s %s: %s\n", paint("known", suite.Skipped, colour), Inert(result.Name), Inert(result.KnownFailure))
			continue
		}
		fmt.Fprintf(&o, "  %s %s\n", statusLabel(result.Status, colour), Inert(result.Name))

		for _, failure := range result.Failures {
			lines := strings.Split(failureText(failure), "\n")
			o.add(4, "%s: %s", failure.Position, lines[0])
			for _, line := range lines[1:] {
				o.add(5, "%s", line)
			}
		}
	}

	for _, e := range t.wholeRunEntries() {
		for _, r := range e.remarks {
			writeMessage(&o, r.Position, string(r.severity), withRule(r.text, e.rule))
		}
	}
	_, err := io.WriteString(w, o.String())
	return err
}

// statusStyles has the word and the colour for each status. The words have one width, so that names line up.
var statusStyles = map[suite.Status]struct {
	word   string
	colour color.Attribute
}{
	suite.Passed:   {"ok   ", color.FgGreen},
	suite.Failed:   {"FAIL ", color.FgRed},
	suite.Unjudged: {"ERROR", color.FgRed},
	suite.Skipped:  {"skip ", color.FgYellow},
}

// statusLabel is the word before a case's name.
func statusLabel(status suite.Status, colour bool) string {
	return paint(statusStyles[status].word, status, colour)
}

// paint gives a text the colour of a status, if colour is allowed.
func paint(text string, status suite.Status, colour bool) string {
	if !colour {
		return text
	}
	painter := color.New(statusStyles[status].colour)
	painter.EnableColor()
	return painter.Sprint(text)
}
