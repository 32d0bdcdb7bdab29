package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/classcheck/classcheck/internal/lint"
)

// FindingsText writes a line for each finding.
func FindingsText(w io.Writer, findings []lint.Finding) error {
	var text strings.Builder
	for _, finding := range findings {
		line(&text, finding.Position, string(finding.Severity), finding.Text()+" ["+finding.Rule+"]")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

type findingJSON struct {
	Rule     string        `json:"rule"`
	Severity lint.Severity `json:"severity"`
	Message  string        `json:"message"`
	File     string        `json:"file"`
	Line     int           `json:"line"`
	Patch    string        `json:"patch,omitempty"`
}

// FindingsJSON writes {"findings": [...]}.
func FindingsJSON(w io.Writer, findings []lint.Finding) error {
	list := make([]findingJSON, len(findings))
	for i, finding := range findings {
		list[i] = findingJSON{finding.Rule, finding.Severity, finding.Text(), finding.File, finding.Line, finding.Patch}
	}
	return JSON(w, map[string][]findingJSON{"findings": list})
}

// FindingsSummary counts the findings by severity.
func FindingsSummary(findings []lint.Finding) string {
	counts := map[lint.Severity]int{}
	for _, finding := range findings {
		counts[finding.Severity]++
	}
	return fmt.Sprintf("%s, %s, %d info", Count(counts[lint.Error], "error"), Count(counts[lint.Warning], "warning"), counts[lint.Info])
}

// Count puts a number before a noun, in the plural if need be.
func Count(number int, noun string) string {
	if number != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", number, noun)
}
