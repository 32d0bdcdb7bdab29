package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"
)

// maxRows is the most rows that a Markdown table has. It keeps a job summary below GitHub's limit of 1 MiB.
const maxRows = 500

// remarkHeadings are those of the table of remarks.
var remarkHeadings = []string{"Severity", "Where", "Check", "Message"}

// markdownRows returns a row for each remark.
func (c checklist) markdownRows() []string {
	var rows []string
	for _, e := range c.entries {
		for _, r := range e.remarks {
			position := r.Position
			where := escapeMarkdown(position.String())
			message := escapeMarkdown(e.describe(r))
			rows = append(rows, tableRow(string(r.severity), where, e.rule, message))
		}
	}
	return rows
}

// markdown writes the checklist as a summary, followed by the table of its remarks.
func (c checklist) markdown(w io.Writer) error {
	rows := c.markdownRows()
	text := "### " + c.title + "\n\n" + c.summary + "\n\n"
	if len(rows) > 0 {
		shown := rows[:min(len(rows), maxRows)]
		text += tableRow(remarkHeadings...) + "|---|---|---|---|\n" + strings.Join(shown, "") + "\n"
	}
	if len(rows) > maxRows {
		text += fmt.Sprintf("There are %d more.\n\n", len(rows)-maxRows)
	}
	_, err := io.WriteString(w, text)
	return err
}

// tableRow joins cells, which are escaped already, into a line of a Markdown table.
func tableRow(cells ...string) string {
	return "| " + strings.Join(cells, " | ") + " |\n"
}

// bullets writes lines as a Markdown list, followed by an empty line. No lines give no text.
func bullets(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString("- " + escapeMarkdown(line) + "\n")
	}
	return text.String() + "\n"
}

// markup matches every character that can mean something in GitHub's Markdown, and the start of a bare link.
var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~!#$@:]|www\\.")

// escapeMarkdown makes users' text safe for a paragraph or a table's cell.
// The last character of each piece of markup becomes an HTML entity.
func escapeMarkdown(text string) string {
	escaped := markup.ReplaceAllStringFunc(inertLines(text), func(match string) string {
		last := len(match) - 1
		return fmt.Sprintf("%s&#%d;", match[:last], match[last])
	})
	return strings.ReplaceAll(escaped, "\n", "<br>")
}
