package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/classcheck/classcheck/internal/check/diff"
	"github.com/classcheck/classcheck/internal/model"
)

// maxComment is the most bytes of Markdown that a diff has.
// It is below GitHub's limit of 65,536 characters for a comment on a pull request.
const maxComment = 60_000

// markdown writes the diff as a comment for a pull request.
// Where there is no room, it leaves out first a group's changed objects, and then whole groups.
func (d Diff) markdown(w io.Writer) error {
	text := "### classcheck diff\n\n" + d.Summary() + "\n\n" + bullets(outcomeMessages(&d.Classes))

	groups := d.Groups()
	for i, group := range groups {
		overview := groupOverview(group)
		if len(text)+len(overview) > maxComment {
			text += fmt.Sprintf("There is no room for %s.\n", model.Count(len(groups)-i, "more group"))
			break
		}
		text += overview

		details := foldedChanges(group[0].Changes)
		if len(text)+len(details) > maxComment {
			details = "There is no room for the changed objects.\n\n"
		}
		text += details
	}
	_, err := io.WriteString(w, text)
	return err
}

// groupOverview has a group's heading, its Clusters, a table of its rollouts, and its messages.
func groupOverview(group diff.Group) string {
	text := "#### " + escapeMarkdown(groupHeading(group)) + "\n\n"
	if len(group) > 1 {
		text += escapeMarkdown(groupMembers(group)) + "\n\n"
	}

	first := group[0]
	if len(first.Rollouts) > 0 {
		text += "| Role | Outcome | Machines | Why |\n|---|---|---|---|\n"
		for i, rollout := range first.Rollouts {
			role := escapeMarkdown(string(rollout.Role))
			reasons := escapeMarkdown(strings.Join(rollout.Reasons, "; "))
			text += tableRow(role, rollout.Verb(), rolloutMachines(group, i), reasons)
		}
		text += "\n"
	}
	return text + bullets(outcomeMessages(first))
}

// foldedChanges lists changed objects in a code block that the reader unfolds. No changes give no text.
func foldedChanges(changes []diff.Change) string {
	if len(changes) == 0 {
		return ""
	}
	var o outline
	o.addChanges(changes, 0, 0)

	// A code block ends only at a fence that is as long as its first, so ours is longer than any in the text.
	fence := "```"
	for strings.Contains(o.String(), fence) {
		fence += "`"
	}
	block := fence + "diff\n" + o.String() + fence
	return fmt.Sprintf("<details><summary>%s</summary>\n\n%s\n\n</details>\n\n", model.Count(len(changes), "changed object"), block)
}
