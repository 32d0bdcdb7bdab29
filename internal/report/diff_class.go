package report

import (
	"fmt"
	"strings"

	"github.com/classcheck/classcheck/internal/check/diff"
	"github.com/classcheck/classcheck/internal/model"
)

// maxEditLines is the most lines that are shown of the diff of one patch. What it does to the Clusters follows in full.
const maxEditLines = 30

// classHeading names the class that has changed, or the two of a rebase.
func classHeading(change diff.ClassChange) string {
	if change.Before == change.After {
		return "ClusterClass " + change.After
	}
	return "ClusterClass " + change.Before + " → " + change.After
}

// editText is an edit as a sentence, with its values if those are short.
func editText(edit diff.ClassEdit) string {
	text := fmt.Sprintf("%s %s %s", edit.Part, edit.Name, edit.Text)
	if edit.Part == diff.PartField {
		text = edit.Name + " " + edit.Text
	}

	hasValues := edit.Field.Before != nil || edit.Field.After != nil
	if hasValues && len(edit.Field.Lines()) == 0 {
		text += ": " + valueText(edit.Field.Before) + " → " + valueText(edit.Field.After)
	}
	return text
}

// breaksText says which Clusters an edit breaks. It is empty if there are none.
func breaksText(edit diff.ClassEdit) string {
	if edit.Breaks == "" {
		return ""
	}
	return "BREAKS Clusters that " + edit.Breaks
}

// editLines returns the first lines of an edit's diff.
func editLines(edit diff.ClassEdit) []string {
	lines := edit.Field.Lines()
	if len(lines) <= maxEditLines {
		return lines
	}
	return append(lines[:maxEditLines], model.Ellipsis+" and "+model.Count(len(lines)-maxEditLines, "more line"))
}

// addClassChange writes the edits of a class at depth. The lines of their diffs are at diffDepth.
func (o *outline) addClassChange(change diff.ClassChange, depth, diffDepth int) {
	for _, edit := range change.Edits {
		text := editText(edit)
		if edit.Breaks != "" {
			text += "; " + breaksText(edit)
		}
		o.add(depth, "%s  [%s]", text, edit.Position)
		for _, line := range editLines(edit) {
			o.add(diffDepth, "%s", strings.ReplaceAll(line, "\t", "    "))
		}
	}
}

// classMarkdown lists the edits of a class, and has the diffs of those that have one below.
func classMarkdown(change diff.ClassChange, headingMark string) string {
	var text strings.Builder
	var diffs outline
	text.WriteString(headingMark + " " + escapeMarkdown(classHeading(change)) + "\n\n")
	for _, edit := range change.Edits {
		text.WriteString("- " + escapeMarkdown(editText(edit)))
		if edit.Breaks != "" {
			text.WriteString(". **" + escapeMarkdown(breaksText(edit)) + "**")
		}
		text.WriteString("\n")

		if lines := editLines(edit); len(lines) > 0 {
			diffs.add(0, "%s %s:", edit.Part, edit.Name)
			for _, line := range lines {
				diffs.add(0, "%s", strings.ReplaceAll(line, "\t", "    "))
			}
		}
	}
	return text.String() + "\n" + diffBlock(diffs.String())
}

// classChangeJSON is a changed class in JSON, and classEditJSON is one of its edits.
type (
	classChangeJSON struct {
		Before string          `json:"before"`
		After  string          `json:"after"`
		Edits  []classEditJSON `json:"edits"`
	}
	classEditJSON struct {
		Part    diff.Part `json:"part"`
		Name    string    `json:"name"`
		Message string    `json:"message"`
		Breaks  string    `json:"breaks,omitempty"`
		Diff    string    `json:"diff,omitempty"`
		File    string    `json:"file"`
		Line    int       `json:"line"`
	}
)

func toClassChangeJSON(change diff.ClassChange) classChangeJSON {
	toEdit := func(edit diff.ClassEdit) classEditJSON {
		return classEditJSON{
			Part:    edit.Part,
			Name:    edit.Name,
			Message: editText(edit),
			Breaks:  strings.TrimPrefix(breaksText(edit), "BREAKS "),
			Diff:    strings.Join(edit.Field.Lines(), "\n"),
			File:    edit.File,
			Line:    edit.Line,
		}
	}
	return classChangeJSON{Before: change.Before, After: change.After, Edits: convertAll(change.Edits, toEdit)}
}
