package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/engine/wording"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

// withOneFindingPerCause drops the findings about one class that only repeat another.
func withOneFindingPerCause(findings []Finding) []Finding {
	findings = withoutExplainedRejections(findings)
	findings = withOneFindingPerMisspelling(findings)
	return withOneFindingPerSlip(findings)
}

// withoutExplainedRejections drops the rejections whose cause another finding names. That finding takes their place.
func withoutExplainedRejections(findings []Finding) []Finding {
	findings = slices.Clone(findings)
	isExplained := make([]bool, len(findings))
	for i, cause := range findings {
		for j, rejection := range findings {
			if slices.ContainsFunc(cause.explains, rejection.isFailureOf) {
				isExplained[j] = true
				findings[i].IsRefusal = cause.Severity == Error
			}
		}
	}
	return without(findings, isExplained)
}

// isFailureOf reports whether a finding is the rejection of an operation's value, or of the attempt to work that out.
func (f Finding) isFailureOf(operation *model.Operation) bool {
	isAboutPath := operation.LacksTarget || len(operation.DefaultableIn) > 0
	if f.Rule != Rejected || f.Patch != operation.Patch || isAboutPath {
		return false
	}
	return f.Position == operation.Position || (operation.Error != "" && f.Field == operation.Op+" "+operation.Pointer)
}

// withOneFindingPerMisspelling joins an unknown field and the refusal of a required field that is missing beside it.
// The result is the refusal, at the line of the unknown field.
func withOneFindingPerMisspelling(findings []Finding) []Finding {
	findings = slices.Clone(findings)
	isJoined := make([]bool, len(findings))
	for i, unknown := range findings {
		if unknown.Reason != model.ReasonUnknownField || unknown.Rule != UnknownField {
			continue
		}

		var missing []string
		for j, refusal := range findings {
			if refusal.isMissingBeside(unknown) {
				isJoined[j] = true
				missing = append(missing, refusal.Path.Last())
			}
		}
		if len(missing) > 0 {
			findings[i].Rule = Rejected
			findings[i].Severity = Error
			findings[i].Message = "unknown field, and no value for the required " + strings.Join(missing, " and ")
		}
	}
	return without(findings, isJoined)
}

// isMissingBeside reports whether a finding says that a required field is missing from the map that has an unknown one.
func (f Finding) isMissingBeside(unknown Finding) bool {
	if f.Stage != model.StageAdmit || f.Object != unknown.Object || len(f.Path) == 0 || len(f.Path) != len(unknown.Path) {
		return false
	}

	// A webhook may take a missing field for an empty one, and refuse that value.
	_, isMeant := suggest.Nearest(unknown.Path.Last(), []string{f.Path.Last()})
	isMissing := wording.IsRequired(f.Message) || isMeant
	return isMissing && unknown.Path.HasPrefix(f.Path[:len(f.Path)-1])
}

// withOneFindingPerLine joins the sorted findings that say the same of one line, for several objects.
func withOneFindingPerLine(findings []Finding) []Finding {
	type key struct {
		position                    model.Position
		rule, patch, field, message string
		severity                    Severity
	}
	indexOf := map[key]int{}
	repeats := map[int]int{}

	var joined []Finding
	for _, f := range findings {
		k := key{f.Position, f.Rule, f.Patch, f.Field, f.FullMessage(), f.Severity}
		if index, isRepeat := indexOf[k]; isRepeat && f.Line > 0 {
			repeats[index]++
			continue
		}
		indexOf[k] = len(joined)
		joined = append(joined, f)
	}

	for index, count := range repeats {
		joined[index].Hint += fmt.Sprintf(" (likewise for %d more)", count)
	}
	return joined
}

// without returns the findings that are not marked as dropped.
func without(findings []Finding, isDropped []bool) []Finding {
	var kept []Finding
	for i, finding := range findings {
		if !isDropped[i] {
			kept = append(kept, finding)
		}
	}
	return kept
}

// templateSlips are the rules that find a slip in a template, whose result a boot rule may then meet on the machine.
var templateSlips = []string{"yaml-coercion", "glued-items"}

// withOneFindingPerSlip leaves one finding where a template's slip and its result are reported at the same line.
// That is the slip, whose message says how to mend the template, unless only the result is an error.
func withOneFindingPerSlip(findings []Finding) []Finding {
	isSlip := func(finding Finding) bool { return slices.Contains(templateSlips, finding.Rule) }

	isDropped := make([]bool, len(findings))
	for i, slip := range findings {
		if !isSlip(slip) {
			continue
		}
		for j, result := range findings {
			if result.Position != slip.Position || result.Patch != slip.Patch || !result.IsBoot() {
				continue
			}
			if result.Severity == Error && slip.Severity != Error {
				isDropped[i] = true
			} else {
				isDropped[j] = true
			}
		}
	}
	return without(findings, isDropped)
}
