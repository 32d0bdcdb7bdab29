package guess

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/engine/wording"
	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

// minTellingLength is the length from which a value in a message is taken to be the guess, and no accident.
const minTellingLength = 6

// Blame returns the guesses that may have caused a finding. If there are none, it would be there with any values.
func (v *Values) Blame(finding lint.Finding) []Guess {
	var blamed []Guess
	for _, l := range v.landings {
		guess := v.candidates[l.variable][0]
		if !slices.Contains(blamed, guess) && v.isCause(l, guess.Value, finding) {
			blamed = append(blamed, guess)
		}
	}

	// A variable in a key has no landing, and a boot rule may object to a value far from where it was written.
	for _, guess := range v.Guesses() {
		isQuoted := guess.Value == madeUpWord(guess.Name) && strings.Contains(finding.Message, guess.Value+`"`)
		if finding.IsBoot() && isQuoted && !slices.Contains(blamed, guess) {
			blamed = append(blamed, guess)
		}
	}
	return blamed
}

// IsConventional reports whether a guess is one that any template has to take, such as a short name for the Cluster.
func (g Guess) IsConventional() bool {
	_, isKnown := conventional[g.Name]
	return g.File == "" && (isKnown || g.Name == versionVariable)
}

// isCause reports whether the value at a landing may have caused a finding.
func (v *Values) isCause(l landing, value string, finding lint.Finding) bool {
	if finding.IsBoot() {
		return causesBootFault(l, value, finding)
	}
	if !finding.IsRejection() {
		return false
	}

	switch finding.Reason {
	case model.ReasonUnknownField, model.ReasonUndefinedVariable, model.ReasonMisspeltName:
		return false
	case model.ReasonMissingObject:
		return strings.HasSuffix(finding.Message, "/"+value) && v.namesOutsideObject(l)
	}
	if choices, isListed := v.choicesAt(l); isListed && len(choices) == 0 {
		return false
	}
	// An empty value is no value to a webhook, and null to YAML.
	if value == "" {
		return l.isWhole() && (isAt(l, finding) || (finding.Patch != "" && isReadBy(l, finding)))
	}
	if wording.IsRequired(finding.Message) {
		return false
	}
	// No value changes the type of a field that has quotes or further text.
	if wording.IsWrongType(finding.Message) && !l.isBare {
		return false
	}

	isQuoted := strings.Contains(finding.Message, value)
	switch {
	case wording.FailsAlternatives(finding.Message):
		return strings.Contains(finding.Message, `"`+l.path.String()+`"`) || isReadBy(l, finding)
	case isQuoted && len(value) >= minTellingLength:
		return true
	case finding.Patch != "":
		return finding.Reason == model.ReasonInvalidValue && (isQuoted || !wording.QuotesValue(finding.Message)) && isReadBy(l, finding)
	case isAt(l, finding):
		return true
	default:
		return v.isReadByRule(l, finding)
	}
}

// namesOutsideObject reports whether a landing is the whole name in a reference, by which users name an object of their own.
// It is not if the variable is in any object's name, or is nearly one that is.
func (v *Values) namesOutsideObject(l landing) bool {
	var inNames []string
	for _, other := range v.landings {
		if other.path.Equal(fieldpath.Keys("metadata", "name")) {
			inNames = append(inNames, other.variable)
		}
	}
	_, isSlip := suggest.Nearest(l.variable, inNames)
	return l.isWhole() && l.path.Last() == "name" && !isSlip && !slices.Contains(inNames, l.variable)
}

// isAt reports whether a finding is about the field of a landing. A webhook may name that field in another version.
func isAt(l landing, finding lint.Finding) bool {
	return l.object.Locate(l.path) == finding.Position && (finding.Path.HasPrefix(l.path) || finding.Path.Last() == l.path.Last())
}

// isReadBy reports whether a landing is in a topology variable that the patch of a finding has read.
func isReadBy(l landing, finding lint.Finding) bool {
	variable := topologyVariable(l)
	return variable != nil && slices.ContainsFunc(finding.Variables, func(read fieldpath.Path) bool {
		return variable.HasPrefix(read) || read.HasPrefix(variable)
	})
}

// presenceTest matches a part of a CEL rule that asks only whether a field is set.
var presenceTest = regexp.MustCompile(`has\([^)]*\)`)

// isReadByRule reports whether a finding is that of a CEL rule above a landing, which reads the value there.
func (v *Values) isReadByRule(l landing, finding lint.Finding) bool {
	if len(finding.Path) == 0 || !l.path.HasPrefix(finding.Path) || l.object.Locate(finding.Path) != finding.Position {
		return false
	}

	above := l
	above.path = finding.Path
	field := v.schemaAt(above)
	if field == nil {
		return false
	}
	return slices.ContainsFunc(field.XValidations, func(rule crd.Rule) bool {
		isBroken := rule.MessageExpression != "" || strings.Contains(finding.Message, cmp.Or(rule.Message, rule.Rule))
		return isBroken && wording.NamesField(presenceTest.ReplaceAllString(rule.Rule, ""), l.path.Last())
	})
}

// causesBootFault reports whether the text that a boot rule objects to is mostly the value at a landing.
func causesBootFault(l landing, value string, finding lint.Finding) bool {
	culprit := strings.TrimSpace(finding.Culprit)
	isOnLine := l.object.Holds(l.path, finding.Position)
	if culprit == "" {
		return isOnLine && l.isWhole()
	}

	isMostOfIt := value != "" && strings.Contains(culprit, value) && 2*len(value) >= len(culprit)
	isValue := isMostOfIt || strings.Contains(value, culprit)
	return isValue && (isOnLine || (finding.Patch != "" && topologyVariable(l) != nil && isMostOfIt))
}

// ShellVariables returns a problem for each ${VAR} that is probably the shell's, and lacks its second $.
// Its name has no capital letter, and it is only in scripts.
func (v *Values) ShellVariables() []model.Problem {
	var problems []model.Problem
	for _, guess := range v.Guesses() {
		own := slices.DeleteFunc(slices.Clone(v.landings), func(l landing) bool { return l.variable != guess.Name })
		isElsewhere := slices.ContainsFunc(own, func(l landing) bool { return !isScript(l.path) })
		if guess.File != "" || guess.IsDefault || len(own) == 0 || isElsewhere || strings.ToLower(guess.Name) != guess.Name {
			continue
		}

		before, _, _ := strings.Cut(own[0].text, Marker(guess.Name))
		problems = append(problems, model.Problem{
			Position: own[0].object.LocateText(own[0].path, 1+strings.Count(before, "\n")),
			Message:  "clusterctl asks for a value for ${" + guess.Name + "}, which looks like a variable of the script; if it is, write $${" + guess.Name + "}",
		})
	}
	return problems
}
