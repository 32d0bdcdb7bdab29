package repo

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/config"
	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/check/repo/guess"
	"github.com/classcheck/classcheck/internal/engine/wording"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

// The functions in this file turn all that a case has to say into findings, so that every report has all of it.

// warn adds a warning.
func (o *outcome) warn(rule string, problem model.Problem) {
	o.findings = append(o.findings, lint.Finding{Problem: problem, Rule: rule, Severity: lint.Warning})
}

// addFindings adds the findings of the rules. One that a guess may have caused becomes
// a warning that says which value to give. It returns the names of all guesses that are to blame.
func (o *outcome) addFindings(findings []lint.Finding, values *guess.Values) []string {
	var blamed []string
	for _, finding := range lint.Sort(findings) {
		guesses := values.Blame(finding)
		for _, each := range guesses {
			blamed = append(blamed, each.Name)
		}

		excuse := slices.IndexFunc(guesses, func(each guess.Guess) bool { return !each.IsConventional() })
		switch {
		case finding.Severity == lint.Info && finding.Reason != model.ReasonMadeUpValue:
			o.findings = append(o.findings, finding)
		case finding.IsRejection() && wording.IsBoundPastFormat(finding.Message):
			// That depends on the management cluster's Kubernetes, and no change to the object can mend it.
			o.warn(lint.PartlyJudged, finding.WithHint("; the CRD's bound does not fit its format, so Kubernetes 1.36 refuses any value there, though 1.34 does not"))
		case finding.Reason == model.ReasonMadeUpValue:
			o.warn(lint.MadeUpValue, finding.Problem)
		case excuse < 0:
			o.findings = append(o.findings, finding)
		case guesses[excuse].IsDefault:
			name := guesses[excuse].Name
			o.refused = append(o.refused, name)
			o.refusedDefaults = append(o.refusedDefaults, finding.WithHint(" (the default of ${"+name+"} is empty, so users have to set it; remove the default)"))
		case !slices.Contains(o.refused, guesses[excuse].Name):
			o.refused = append(o.refused, guesses[excuse].Name)
			o.warn(lint.MadeUpValue, finding.WithHint(adviceFor(guesses[excuse])))
		}
	}
	return blamed
}

// withUnknownDefaults lowers each failure that a default could have prevented, if that would be in a CRD that is missing.
func withUnknownDefaults(findings []lint.Finding, classes []*input.Class) []lint.Finding {
	findings = slices.Clone(findings)
	for _, class := range classes {
		for i, finding := range findings {
			if finding.Rule == lint.Rejected && class.MayLackDefault(finding.Problem) {
				findings[i] = lint.Finding{Problem: finding.Problem, Rule: lint.PartlyJudged, Severity: lint.Warning}
			}
		}
	}
	return findings
}

// adviceFor says where a refused guess is from, and how to give a better value.
func adviceFor(refused guess.Guess) string {
	origin := "is made up"
	if refused.File != "" {
		origin = "is from " + refused.File
	}
	return fmt.Sprintf(" (the value of ${%s} %s, so the target is judged in part; give one with --env %[1]s=VALUE, or under env in %[3]s)",
		refused.Name, origin, config.FileName)
}

// addNotices adds each warning as a finding, and keeps the notes.
func (o *outcome) addNotices(notices []model.Notice) {
	for _, notice := range notices {
		switch {
		case notice.Kind == model.Note, notice.Kind == model.Consequence:
			o.notes = append(o.notes, model.Notice{Problem: notice.Problem, Kind: model.Note})
		case notice.Reason == model.ReasonWebhooksSkipped, notice.Reason == model.ReasonPatchSkipped:
			o.warn(lint.PartlyJudged, notice.Problem)
		case notice.Reason == model.ReasonMissingCRD, notice.Kind == model.UnknownField:
			// addMissingCRDs and the rule unknown-field report these.
		default:
			o.warn(lint.Notice, notice.Problem)
		}
	}
}

// addMissingCRDs adds one warning for all kinds of a class that go without a schema.
// A kind that is nearly one of the repository's own is no other provider's, but a slip.
func (c *checker) addMissingCRDs(o *outcome, class *input.Class) {
	var kinds []string
	var first model.Position
	for _, missing := range class.MissingCRDs {
		meant, isNear := suggest.Nearest(missing.Kind.Kind, c.crds.Kinds(missing.Kind.Group))
		if isNear && isSlipOf(missing.Kind.Kind, meant) {
			problem := model.Problem{Position: missing.Position, Message: fmt.Sprintf("there is no kind %s; did you mean %q?", missing.Kind, meant)}
			o.findings = append(o.findings, lint.Rejections(model.Reject(problem))...)
			continue
		}

		if len(kinds) == 0 {
			first = missing.Position
		}
		kinds = append(kinds, missing.Kind.Kind)
	}
	if len(kinds) == 0 {
		return
	}

	// A CRD that does not parse may be the one that is missing.
	o.findings = append(o.findings, lint.Rejections(model.Reject(c.crds.Problems...))...)
	slices.Sort(kinds)
	o.warn(lint.PartlyJudged, model.Problem{
		Position: first,
		Message:  "there is no CRD for " + strings.Join(kinds, ", ") + ", so their fields go unchecked",
		Hint:     "; name the provider's release with --crds-from, or its files with --crds",
	})
}

// isSlipOf reports whether a kind is another with a letter or two wrong. It is not if it is that of
// another provider, which starts otherwise, or another kind of the same provider, which has another word.
func isSlipOf(kind, meant string) bool {
	const sharedStart = 3
	lengthDifference := max(len(kind), len(meant)) - min(len(kind), len(meant))
	return lengthDifference <= 2 && len(meant) > sharedStart && strings.HasPrefix(strings.ToLower(kind), strings.ToLower(meant[:sharedStart]))
}

// withStrictFields raises each field that a server drops to an error, since kubectl refuses it.
func withStrictFields(findings []lint.Finding) []lint.Finding {
	findings = slices.Clone(findings)
	for i, finding := range findings {
		if finding.Rule == lint.UnknownField && finding.Reason == model.ReasonUnknownField {
			findings[i].Severity = lint.Error
			findings[i].Message = "unknown field"
		}
	}
	return findings
}

// isAboutExtent reports whether a finding says that its target was judged only in part.
func isAboutExtent(finding lint.Finding) bool {
	return finding.Rule == lint.PartlyJudged || finding.Rule == lint.MadeUpValue || finding.IsUncertain()
}

// itemIndex matches the index of an item in a field's path.
var itemIndex = regexp.MustCompile(`\[\d+\]`)

// Joined returns the findings sorted, with one for each cause. Beyond what lint joins, those are an unknown field in many items
// of a list, the warnings that repeat a message in many places, and the failures of one file that a webhook which did not run may mend.
func Joined(findings []lint.Finding) []lint.Finding {
	type key struct{ rule, cause string }
	indexOf := map[key]int{}
	repeats := map[int]int{}

	var joined []lint.Finding
	for _, finding := range lint.Finish(findings, nil) {
		var k key
		switch {
		case finding.Rule == lint.UnknownField:
			k = key{rule: finding.Rule, cause: finding.File + finding.Object + itemIndex.ReplaceAllString(finding.Field, "")}
		case finding.Severity != lint.Warning:
		case finding.Rule == lint.IgnoredDefault, finding.Rule == lint.Notice:
			k = key{rule: finding.Rule, cause: finding.Message}
		case finding.IsUncertain():
			k = key{rule: finding.Rule, cause: finding.File}
		}

		if index, isRepeat := indexOf[k]; isRepeat && k != (key{}) {
			repeats[index]++
			continue
		}
		indexOf[k] = len(joined)
		joined = append(joined, finding)
	}

	for index, count := range repeats {
		joined[index].Hint += fmt.Sprintf(" (likewise in %s)", model.Count(count, "more place"))
	}
	return joined
}
