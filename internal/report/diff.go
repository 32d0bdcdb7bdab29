package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/classcheck/classcheck/internal/check/diff"
	"github.com/classcheck/classcheck/internal/model"
)

// Diff is the result of diff.
type Diff struct {
	diff.Result
}

var verdictWords = map[diff.Verdict]string{
	diff.Unjudged:  "not judged",
	diff.Refused:   "refused",
	diff.RollsOut:  "with a rollout",
	diff.New:       "created",
	diff.Changed:   "changed without a rollout",
	diff.Unchanged: "unchanged",
}

var actionWords = map[diff.Action]string{
	diff.Created:  "created",
	diff.Updated:  "updated in place",
	diff.Replaced: "replaced",
	diff.Deleted:  "deleted",
}

// freshActionWords take their place where two new Clusters are compared.
var freshActionWords = map[diff.Action]string{
	diff.Created: "is new",
	diff.Updated: "differs",
	diff.Deleted: "is gone",
}

// verdictWord returns the words for a verdict. A new Cluster has no rollout to be without.
func verdictWord(verdict diff.Verdict, isFresh bool) string {
	if isFresh && verdict == diff.Changed {
		return "changed"
	}
	return verdictWords[verdict]
}

// Summary counts the Clusters by verdict, and the machines that are replaced or deleted.
func (d Diff) Summary() string {
	clusters := map[diff.Verdict]int{}
	var replaced, possiblyReplaced, deleted machineCount
	for _, outcome := range d.Clusters {
		clusters[outcome.Verdict()]++
		for _, rollout := range outcome.Rollouts {
			if rollout.Certain {
				replaced.add(rollout.Machines)
			} else {
				possiblyReplaced.add(rollout.Machines)
			}
		}
		for _, change := range outcome.Changes {
			deleted.add(change.Machines)
		}
	}

	var parts []string
	for verdict := diff.Unjudged; verdict <= diff.Unchanged; verdict++ {
		if clusters[verdict] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", clusters[verdict], verdictWord(verdict, d.IsFresh)))
		}
	}
	noun := "Cluster"
	if d.IsFresh {
		noun = "new Cluster"
	}
	summary := model.Count(len(d.Clusters), noun) + ": " + strings.Join(parts, ", ")
	summary += replaced.phrase("; replaces ")
	summary += possiblyReplaced.phrase("; may replace ")
	summary += deleted.phrase("; deletes ")
	if verdict := d.Classes.Verdict(); verdict == diff.Unjudged || verdict == diff.Refused {
		summary += "; a class without Clusters is " + verdictWords[verdict]
	}
	if len(d.Others) > 0 {
		summary += "; " + model.Count(len(d.Others), "other object") + " changed"
	}
	if count := d.BreakingEdits(); count > 0 {
		summary += "; " + model.Count(count, "breaking change") + " to a class"
	}
	return summary
}

func (d Diff) text(w io.Writer, _ bool) error {
	var o outline
	o.addDiff(d)
	_, err := io.WriteString(w, o.String())
	return err
}

// othersHeading stands above the changes to the objects that go to no server.
const othersHeading = "Other objects, as they are written"

// addDiff writes what has changed in the classes, and then each group of Clusters that have the same outcome.
func (o *outline) addDiff(d Diff) {
	for _, change := range d.ClassChanges {
		o.add(0, "%s", classHeading(change))
		o.addClassChange(change, 1, 2)
	}
	for _, line := range outcomeMessages(&d.Classes) {
		o.add(0, "%s", line)
	}

	for _, group := range d.Groups() {
		if o.Len() > 0 {
			o.add(0, "")
		}
		o.add(0, "%s", groupHeading(group))
		o.addOverview(group, 1)

		first := group[0]
		if first.IsFresh && len(first.Refusals) > 0 && len(first.Changes) > 0 {
			o.add(1, "a new Cluster would get this:")
		}
		o.addChanges(first.Changes, first.IsFresh, 1, 3)
	}

	if len(d.Others) > 0 {
		if o.Len() > 0 {
			o.add(0, "")
		}
		o.add(0, othersHeading)
		o.addChanges(d.Others, true, 1, 3)
	}
}

// addOverview writes a group's Clusters, rollouts and messages. The first Cluster stands for its group.
func (o *outline) addOverview(group diff.Group, depth int) {
	if len(group) > 1 {
		o.add(depth, "%s", groupMembers(group))
	}
	for i := range group[0].Rollouts {
		o.add(depth, "%s", rolloutText(group, i))
	}
	for _, line := range outcomeMessages(group[0]) {
		o.add(depth, "%s", line)
	}
}

// groupHeading names a group's only Cluster, or counts its Clusters, and gives the verdict.
func groupHeading(group diff.Group) string {
	first := group[0]
	verdict := verdictWord(first.Verdict(), first.IsFresh || len(first.BaseRefusals) > 0)
	if len(group) == 1 {
		return "Cluster " + first.FullCaseName() + ", " + verdict
	}
	return model.Count(len(group), "Cluster") + ", " + verdict
}

// groupMembers names the first Clusters of a group. It is empty for a group of one, which the heading names.
func groupMembers(group diff.Group) string {
	const maxNames = 10
	if len(group) == 1 {
		return ""
	}

	names := convertAll(group[:min(len(group), maxNames)], (*diff.Outcome).FullCaseName)
	text := strings.Join(names, ", ")
	if len(group) > maxNames {
		text += fmt.Sprintf(" and %d more", len(group)-maxNames)
	}
	if group[0].Verdict() != diff.Unchanged {
		text += "; shown for the first"
	}
	return text
}

// rolloutText describes a group's i-th rollout: whose machines, how many, and why.
func rolloutText(group diff.Group, i int) string {
	rollout := group[0].Rollouts[i]
	reasons := strings.Join(rollout.Reasons, "; ")
	return fmt.Sprintf("%s %s, %s: %s", rollout.Role, rollout.Verb(), rolloutMachines(group, i), reasons)
}

// rolloutMachines counts the machines of the i-th rollout over all Clusters of a group.
func rolloutMachines(group diff.Group, i int) string {
	var machines machineCount
	for _, outcome := range group {
		machines.add(outcome.Rollouts[i].Machines)
	}
	if len(group) > 1 {
		return machines.String() + " in all"
	}
	return machines.String()
}

// outcomeMessages returns a line for each problem and notice of an outcome, and one for the order of its upgrade.
func outcomeMessages(outcome *diff.Outcome) []string {
	var lines []string
	for _, problem := range outcome.Obstacles {
		lines = append(lines, "error: "+problem.String())
	}
	for _, problem := range outcome.Refusals {
		lines = append(lines, "refused: "+problem.String())
	}
	for _, problem := range outcome.BaseRefusals {
		lines = append(lines, "no longer refused: "+problem.String())
	}
	if order := upgradeText(outcome); order != "" {
		lines = append(lines, order)
	}
	for _, notice := range outcome.Notices {
		lines = append(lines, "warning: "+notice.String())
	}
	return lines
}

// upgradeText gives the order in which machines get a new version. It is empty if the change is no upgrade.
func upgradeText(outcome *diff.Outcome) string {
	if len(outcome.Stages) == 0 {
		return ""
	}
	stages := convertAll(outcome.Stages, func(stage diff.Stage) string {
		return strings.Join(stage.Roles, " and ") + " to " + stage.Version
	})
	return "upgrades " + strings.Join(stages, ", then ")
}

// addChanges writes each changed object at depth, with its changed fields below it.
// A long text is shown as a diff of its lines, at diffDepth.
func (o *outline) addChanges(changes []diff.Change, isFresh bool, depth, diffDepth int) {
	for _, change := range changes {
		action := "is " + actionWords[change.Action]
		if isFresh {
			action = freshActionWords[change.Action]
		}
		o.add(depth, "%s (%s) %s%s", change.Role, change.Kind, action, lostMachines(change))

		for _, field := range change.Fields {
			if field.MovedFrom != "" {
				o.add(depth+1, "%s moves to %s%s", field.MovedFrom, field.Path, causeText(field.Cause))
				continue
			}

			lines := field.Lines()
			if len(lines) == 0 {
				o.add(depth+1, "%s: %s → %s%s", field.Path, valueText(field.Before), valueText(field.After), causeText(field.Cause))
				continue
			}
			o.add(depth+1, "%s:%s", field.Path, causeText(field.Cause))
			for _, line := range lines {
				o.add(diffDepth, "%s", strings.ReplaceAll(line, "\t", "    "))
			}
		}
	}
}

// lostMachines is the end of a sentence about a change that deletes machines, or else empty.
func lostMachines(change diff.Change) string {
	var machines machineCount
	machines.add(change.Machines)
	if change.Action == diff.Deleted {
		return machines.phrase(", with ")
	}
	return machines.phrase(", and loses ")
}

// valueText writes one side of a changed field. value is nil if that side does not have the field.
func valueText(value *any) string {
	if value == nil {
		return "(none)"
	}
	return model.Brief(*value)
}

// causeText cites what changed a field, to follow the field on its line. It is empty if that is not known.
func causeText(cause diff.Cause) string {
	if cause.Source == "" {
		return ""
	}
	what := strings.TrimSpace(string(cause.Source) + " " + cause.Patch)
	if cause.Ceased {
		what = "no longer by " + what
	}
	text := "  " + citation(what, cause.File, cause.Line)
	if len(cause.Variables) == 0 {
		return text
	}
	return strings.TrimSuffix(text, "]") + "; " + strings.Join(cause.Variables, " and ") + " changed]"
}
