package report

import (
	"slices"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/model"
)

// A checklist is a report reduced to named checks that pass or fail.
// JUnit, SARIF, GitHub's annotations and the Markdown table are all written from it.
type checklist struct {
	title   string
	summary string
	entries []entry
	// testCases, if set, are what JUnit shows in place of the entries.
	testCases []entry
}

// An entry is one check of a checklist: a test or a finding.
type entry struct {
	// group gathers entries into a JUnit test suite. It is usually a file's name.
	group string
	name  string
	// rule is the lint rule, or the kind of check, such as testRule.
	rule string
	// position is where the test is. It is empty for other entries.
	position model.Position
	skipped  bool
	unjudged bool
	remarks  []remark
}

// A remark is one message about an entry.
type remark struct {
	model.Position
	severity lint.Severity
	text     string
}

// failed reports whether the entry has an error or a warning.
func (e entry) failed() bool {
	return slices.ContainsFunc(e.remarks, func(r remark) bool { return r.severity != lint.Info })
}

// describe returns a remark's text for a format that does not show the entry.
// A test's failure gets the name of the test before it.
func (e entry) describe(r remark) string {
	if e.rule == testRule {
		return e.name + ": " + r.text
	}
	return r.text
}
