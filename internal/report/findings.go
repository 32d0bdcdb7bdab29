package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/model"
)

// Findings are the results of lint.
type Findings []lint.Finding

// Summary counts the findings by severity.
func (findings Findings) Summary() string {
	return findings.SummaryWith(0)
}

// SummaryWith is Summary with some further warnings, which were printed beside the findings.
func (findings Findings) SummaryWith(furtherWarnings int) string {
	counts := map[lint.Severity]int{lint.Warning: furtherWarnings}
	for _, finding := range findings {
		counts[finding.Severity]++
	}
	errors := model.Count(counts[lint.Error], "error")
	warnings := model.Count(counts[lint.Warning], "warning")
	return fmt.Sprintf("%s, %s, %d info", errors, warnings, counts[lint.Info])
}

// text writes a line for each finding.
func (findings Findings) text(w io.Writer, _ bool) error {
	var text strings.Builder
	for _, finding := range findings {
		writeMessage(&text, finding.Position, string(finding.Severity), withRule(finding.Text(), finding.Rule))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// withRule puts the name of a rule after its message.
func withRule(message, rule string) string {
	return message + " [" + rule + "]"
}

// checklist has an entry for each finding. Without findings it has one entry that
// passes, since CI systems take an empty report for a job that did not run.
func (findings Findings) checklist() checklist {
	list := checklist{title: "classcheck lint", summary: findings.Summary()}
	if len(findings) == 0 {
		list.entries = []entry{{group: "lint", name: "no findings"}}
		return list
	}
	for _, finding := range findings {
		list.entries = append(list.entries, entry{
			group:   finding.File,
			name:    fmt.Sprintf("%s at line %d", finding.Rule, finding.Line),
			rule:    finding.Rule,
			remarks: []remark{{Position: finding.Position, severity: finding.Severity, text: finding.Text()}},
		})
	}
	return list
}

func (findings Findings) markdown(w io.Writer) error {
	return findings.checklist().markdown(w)
}

// findingsJSON is what lint prints with -o json.
type findingsJSON struct {
	Findings []findingJSON `json:"findings"`
}

type findingJSON struct {
	Rule     string        `json:"rule"`
	Severity lint.Severity `json:"severity"`
	Message  string        `json:"message"`
	File     string        `json:"file"`
	Line     int           `json:"line"`
	Patch    string        `json:"patch,omitempty"`
}

func (findings Findings) json(w io.Writer) error {
	return JSON(w, findingsJSON{Findings: convertAll(findings, toFindingJSON)})
}

func toFindingJSON(finding lint.Finding) findingJSON {
	return findingJSON{
		Rule:     finding.Rule,
		Severity: finding.Severity,
		Message:  finding.Text(),
		File:     finding.File,
		Line:     finding.Line,
		Patch:    finding.Patch,
	}
}
