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

// A comment is Markdown that stays within maxComment.
type comment struct {
	text string
}

// add adds a short text, for which there is always room.
func (c *comment) add(text string) { c.text += text }

// fits adds a text if there is room, and reports whether there was.
func (c *comment) fits(text string) bool {
	if len(c.text)+len(text) > maxComment {
		return false
	}
	c.add(text)
	return true
}

// addOr adds a text or, if there is no room, a sentence that names what is missing.
func (c *comment) addOr(text, what string) {
	if !c.fits(text) {
		c.add("There is no room for " + what + ".\n\n")
	}
}

// markdown writes the diff as a comment for a pull request.
func (d Diff) markdown(w io.Writer) error {
	var c comment
	c.add("### classcheck diff\n\n" + d.Summary() + "\n\n")
	c.addClasses(d, "####")

	showChanges := foldedChanges
	if d.IsFresh {
		showChanges = openChanges
	}
	c.addGroups(d.Groups(), "####", showChanges)
	c.addOthers(d.Others, "####")

	_, err := io.WriteString(w, c.text)
	return err
}

// addClasses adds what has changed in the classes, and the messages about them.
func (c *comment) addClasses(d Diff, headingMark string) {
	for i, change := range d.ClassChanges {
		if !c.fits(classMarkdown(change, headingMark)) {
			c.add("There is no room for the changes to " + model.Count(len(d.ClassChanges)-i, "more ClusterClass object") + ".\n\n")
			break
		}
	}
	c.addOr(bullets(outcomeMessages(&d.Classes)), "the messages about the classes")
}

// addGroups adds each group of Clusters. Where there is no room, it leaves out first a group's changed objects, and then whole groups.
func (c *comment) addGroups(groups []diff.Group, headingMark string, showChanges func(*diff.Outcome) string) {
	for i, group := range groups {
		if !c.fits(headingMark + " " + escapeMarkdown(groupHeading(group)) + "\n\n" + groupOverview(group)) {
			c.add("There is no room for " + model.Count(len(groups)-i, "more group") + ".\n")
			return
		}
		c.addOr(showChanges(group[0]), "the changed objects")
	}
}

// addOthers adds the changes to the objects that go to no server.
func (c *comment) addOthers(changes []diff.Change, headingMark string) {
	if len(changes) == 0 {
		return
	}
	var o outline
	o.addChanges(changes, true, 0, 0)
	c.addOr(headingMark+" "+othersHeading+"\n\n"+diffBlock(o.String()), "the other objects that have changed")
}

// groupOverview has a group's Clusters, a table of its rollouts, and its messages.
func groupOverview(group diff.Group) string {
	text := ""
	if len(group) > 1 {
		text += escapeMarkdown(groupMembers(group)) + "\n\n"
	}

	first := group[0]
	if len(first.Rollouts) > 0 {
		text += "| Role | Outcome | Machines | Why | Changed |\n|---|---|---|---|---|\n"
		for i, rollout := range first.Rollouts {
			role := escapeMarkdown(string(rollout.Role))
			reasons := escapeMarkdown(strings.Join(rollout.Reasons, "; "))
			changed := escapeMarkdown(strings.Join(rolloutFields(first, rollout.Role), "\n"))
			text += tableRow(role, rollout.Verb(), rolloutMachines(group, i), reasons, changed)
		}
		text += "\n"
	}
	return text + bullets(outcomeMessages(first))
}

// rolloutFields describes the first changed fields of the objects from which a role's machines are made, each with its patch.
func rolloutFields(outcome *diff.Outcome, role model.Role) []string {
	const maxFields = 5

	var lines []string
	for _, change := range diff.WithoutClonedFrom(outcome.Changes) {
		if change.Role.Owner() != role || change.Role == role.HealthCheck() {
			continue
		}
		for _, field := range change.Fields {
			if !strings.HasPrefix(field.Path, "spec.") || field.Path == "spec.replicas" {
				continue
			}
			line := field.Path
			if len(field.Lines()) == 0 {
				line += ": " + valueText(field.Before) + " → " + valueText(field.After)
			}
			field.Cause.Position = model.Position{}
			lines = append(lines, line+strings.TrimPrefix(causeText(field.Cause), " "))
		}
	}

	if len(lines) > maxFields {
		return append(lines[:maxFields], "and "+model.Count(len(lines)-maxFields, "more field"))
	}
	return lines
}

// openChanges lists an outcome's changed objects in a code block. No changes give no text.
func openChanges(outcome *diff.Outcome) string {
	var o outline
	o.addChanges(diff.WithoutClonedFrom(outcome.Changes), outcome.IsFresh, 0, 0)
	return diffBlock(o.String())
}

// foldedChanges is openChanges in a block that the reader unfolds.
func foldedChanges(outcome *diff.Outcome) string {
	count := len(diff.WithoutClonedFrom(outcome.Changes))
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("<details><summary>%s</summary>\n\n%s</details>\n\n", model.Count(count, "changed object"), openChanges(outcome))
}

// diffBlock puts lines into a code block that colours them as a diff. No lines give no text.
func diffBlock(lines string) string {
	if lines == "" {
		return ""
	}

	// A code block ends only at a fence that is as long as its first, so ours is longer than any in the text.
	fence := "```"
	for strings.Contains(lines, fence) {
		fence += "`"
	}
	return fence + "diff\n" + lines + fence + "\n\n"
}
