package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/check/repo"
	"github.com/classcheck/classcheck/internal/check/repo/layout"
	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/model"
)

// Repository is the result of check.
type Repository struct {
	*repo.Result
	// BaseRef is the commit whose findings do not count. It may be empty.
	BaseRef string
	// Verbose shows advice too, and the findings of the base. JSON always has both.
	Verbose bool
}

// Summary counts the targets and the findings.
func (r Repository) Summary() string {
	text := fmt.Sprintf("%s: %d passed, %d failed", model.Count(len(r.Targets), "target"), r.Count(suite.Passed), r.Count(suite.Failed))
	if count := r.Count(suite.Unjudged); count > 0 {
		text += fmt.Sprintf(", %d could not be judged", count)
	}

	text += "; " + Findings(r.Findings).Summary()
	if r.BaseRef != "" {
		old := slices.DeleteFunc(slices.Clone(r.Old), isAdvice)
		text += fmt.Sprintf("; %d more in %s already", len(old), r.BaseRef)
	}
	if len(r.shown()) < len(r.Findings)+len(r.Old) {
		text += " (--verbose shows all)"
	}
	return text
}

// isAdvice reports whether a finding asks nothing of the user.
func isAdvice(finding lint.Finding) bool { return finding.Severity == lint.Info }

// shown returns the findings that people get to see.
func (r Repository) shown() Findings {
	if !r.Verbose {
		return slices.DeleteFunc(slices.Clone(r.Findings), isAdvice)
	}

	shown := slices.Clone(r.Findings)
	for _, finding := range r.Old {
		finding.Hint += fmt.Sprintf(" (%s in %s already)", finding.Severity, r.BaseRef)
		finding.Severity = lint.Info
		shown = append(shown, finding)
	}
	return lint.Sort(shown)
}

// targetHeadings are those of the table of targets.
var targetHeadings = []string{"Status", "Type", "Target", "Findings"}

// targetCells returns a target's row in the table.
func targetCells(target *repo.Target) []string {
	return []string{string(target.Status), string(target.Type), target.Name, findingCounts(target)}
}

// findingCounts says how many errors and warnings a target has. It is empty if there is nothing to say.
func findingCounts(target *repo.Target) string {
	counts := map[lint.Severity]int{}
	for _, finding := range repo.Joined(target.Findings) {
		counts[finding.Severity]++
	}

	var parts []string
	for _, severity := range []lint.Severity{lint.Error, lint.Warning} {
		if counts[severity] > 0 {
			parts = append(parts, model.Count(counts[severity], string(severity)))
		}
	}
	if target.IsPartial {
		parts = append(parts, "judged in part")
	}
	return strings.Join(parts, ", ")
}

// text writes the table of targets, and then a line for each finding.
func (r Repository) text(w io.Writer, colour bool) error {
	var aligned strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.ToUpper(strings.Join(targetHeadings, "\t")))
	for _, target := range r.Targets {
		fmt.Fprintln(table, strings.Join(convertAll(targetCells(target), Inert), "\t"))
	}
	if err := table.Flush(); err != nil {
		return err
	}

	// The colour comes last, since its control characters would count as a cell's width.
	var text strings.Builder
	for i, line := range slices.Collect(strings.Lines(aligned.String())) {
		line = strings.TrimRight(line, " \n")
		if i > 0 {
			status := r.Targets[i-1].Status
			line = paint(string(status), status, colour) + strings.TrimPrefix(line, string(status))
		}
		text.WriteString(line + "\n")
	}
	if len(r.shown()) > 0 {
		text.WriteString("\n")
	}

	if _, err := io.WriteString(w, text.String()); err != nil {
		return err
	}
	if err := r.shown().text(w, colour); err != nil || len(r.Reviews) == 0 {
		return err
	}

	if _, err := fmt.Fprintf(w, "\n%s\n\n", Inert(r.reviews().Summary())); err != nil {
		return err
	}
	return r.reviews().text(w, colour)
}

// reviews returns what has changed since the base.
func (r Repository) reviews() Reviews { return Reviews{List: r.Reviews, BaseRef: r.BaseRef} }

// checklist has an entry for each finding, and a test case for each target.
func (r Repository) checklist() checklist {
	list := r.shown().checklist()
	list.title = "classcheck check"
	list.summary = r.Summary()

	for _, target := range r.Targets {
		testCase := entry{group: string(target.Type), name: target.Name, rule: string(target.Type), unjudged: target.IsError()}
		for _, finding := range repo.Joined(target.Findings) {
			// JUnit has only failures and output.
			severity := lint.Info
			if r.IsFailure(finding) {
				severity = lint.Error
			}
			text := withRule(string(finding.Severity)+": "+finding.Text(), finding.Rule)
			testCase.remarks = append(testCase.remarks, remark{Position: finding.Position, severity: severity, text: text})
		}

		// A report shows the first remark as the reason.
		slices.SortStableFunc(testCase.remarks, func(a, b remark) int { return strings.Compare(string(a.severity), string(b.severity)) })
		list.testCases = append(list.testCases, testCase)
	}
	return list
}

// markdown writes one comment: the tables of the targets and of the findings, the reviews, and what was left out.
// With a base, the targets that pass with no new finding are only counted.
func (r Repository) markdown(w io.Writer) error {
	var rows []string
	for _, target := range r.Targets {
		isQuiet := target.Status == suite.Passed && !slices.ContainsFunc(target.Findings, func(finding lint.Finding) bool { return !isAdvice(finding) })
		if r.BaseRef == "" || !isQuiet {
			rows = append(rows, tableRow(convertAll(targetCells(target), escapeMarkdown)...))
		}
	}

	var c comment
	c.add("### classcheck check\n\n" + escapeMarkdown(r.Summary()) + "\n\n")
	c.addTable(targetHeadings, rows)
	c.addTable(remarkHeadings, r.checklist().markdownRows())
	if len(r.Reviews) > 0 {
		c.add("### " + escapeMarkdown(r.reviews().Summary()) + "\n\n")
		c.addReviews(r.Reviews)
	}
	c.addOr(bullets(r.LeftOutLines()), "what was left out")

	_, err := io.WriteString(w, c.text)
	return err
}

// addTable adds as many rows of a table as fit into a third of a comment, which leaves room for the rest.
func (c *comment) addTable(headings, rows []string) {
	if len(rows) == 0 {
		return
	}

	table := tableRow(headings...) + strings.Repeat("|---", len(headings)) + "|\n"
	for i, row := range rows {
		if len(table)+len(row) > maxComment/3 {
			table += fmt.Sprintf("\nThere are %d more.\n", len(rows)-i)
			break
		}
		table += row
	}
	c.add(table + "\n")
}

// LeftOutLines says what was left out: a line for each reason, with the first few paths or, if Verbose is set, all.
func (r Repository) LeftOutLines() []string {
	var reasons []layout.Reason
	paths := map[layout.Reason][]string{}
	for _, left := range r.LeftOut {
		if paths[left.Reason] == nil {
			reasons = append(reasons, left.Reason)
		}
		paths[left.Reason] = append(paths[left.Reason], left.Path)
	}

	slices.Sort(reasons)
	return convertAll(reasons, func(reason layout.Reason) string {
		list := model.List(paths[reason])
		if r.Verbose {
			list = strings.Join(paths[reason], ", ")
		}
		return fmt.Sprintf("left out as %s: %s", reason, list)
	})
}
