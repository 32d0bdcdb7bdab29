package report

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/describe"
	"github.com/classcheck/classcheck/internal/model"
)

// A factStyle words what a Reference says, one fact a line. The text and the Markdown differ only in how they mark users' text.
type factStyle struct {
	// prose is for a sentence, and code for a name, a value or an expression.
	prose func(string) string
	code  func(string) string
}

// plainStyle marks nothing. An outline escapes each line as a whole.
var plainStyle = factStyle{
	prose: func(text string) string { return text },
	code:  func(text string) string { return text },
}

// A factList collects lines of the form "Label: text".
type factList []string

// add adds a fact, unless its text is empty.
func (f *factList) add(label, text string) {
	if text != "" {
		*f = append(*f, label+": "+text)
	}
}

// codes marks each of some texts as code, and joins them.
func (s factStyle) codes(texts []string) string {
	return strings.Join(convertAll(texts, s.code), ", ")
}

// value returns a value as JSON, or "" for nil.
func (s factStyle) value(value any) string {
	if value == nil {
		return ""
	}
	return s.code(model.JSON(value))
}

// lineBreak matches the end of a line, with the space around it.
var lineBreak = regexp.MustCompile(`\s*\n\s*`)

// expression returns a CEL rule or a template on one line.
func (s factStyle) expression(text string) string {
	return s.code(lineBreak.ReplaceAllString(strings.TrimSpace(text), " "))
}

// classFacts returns what there is to say of a class as a whole.
func (s factStyle) classFacts(class describe.Class) []string {
	var facts factList
	facts.add("MachineDeployment classes", s.codes(class.MachineDeployments))
	facts.add("MachinePool classes", s.codes(class.MachinePools))
	facts.add("Kubernetes versions", s.codes(class.KubernetesVersions))
	for _, patch := range class.Skipped {
		facts.add("Missing here", "the variables of the external patch "+s.code(patch)+", whose extension was not asked")
	}
	if class.HasUnreadPatches {
		facts.add("Missing here", "what the variables reach through patches that do not parse")
	}
	if len(class.Variables)+len(class.Skipped) == 0 {
		facts.add("Variables", "none")
	}
	return facts
}

// typeAndNeed returns a field's type, and whether it is required.
func typeAndNeed(field describe.Field) string {
	if field.IsRequired {
		return field.Type + ", required"
	}
	return field.Type
}

// fieldFacts returns what there is to say of a field, apart from its name, type and description.
func (s factStyle) fieldFacts(field describe.Field) []string {
	var facts factList
	facts.add("Default", s.defaultOf(field))
	facts.add("Example", s.value(field.Example))
	facts = append(facts, s.limitFacts(field.Limits)...)
	facts.add("Labels", s.entries(field.Labels))
	facts.add("Annotations", s.entries(field.Annotations))

	for _, patch := range field.DefinedBy {
		facts.add("Sent to", "the extension of patch "+s.code(patch)+", which defines it")
	}
	facts.add("Read by the enabledIf of", s.codes(field.Switches))
	for _, write := range mergeWrites(field.Writes) {
		facts.add("Reaches", s.target(write)+" (patch "+s.code(write.Patch)+")")
	}
	if field.PartOf != "" {
		facts.add("Reaches", "all that "+s.code(field.PartOf)+" does")
	}
	if field.IsUnread {
		facts.add("Reaches", "nothing, since no patch reads it")
	}
	return facts
}

// defaultOf returns a field's default, and when that is not in force.
func (s factStyle) defaultOf(field describe.Field) string {
	text := s.value(field.Default)
	switch exception := field.Exception; {
	case exception == nil:
		return text
	case exception.Value == nil:
		return text + ", but not in force while " + s.code(exception.Unset) + " is unset"
	default:
		return text + ", but " + s.value(exception.Value) + " while " + s.code(exception.Unset) + " is unset"
	}
}

// limitFacts returns a line for each kind of limit.
func (s factStyle) limitFacts(limits describe.Limits) []string {
	var facts factList
	facts.add("Values", strings.Join(convertAll(limits.Enum, s.value), ", "))
	facts.add("Limits", s.prose(strings.Join(limits.Bounds, ", ")))
	facts.add("Format", s.code(limits.Format))
	facts.add("Pattern", s.code(limits.Pattern))
	if limits.TakesUnknownFields {
		facts.add("Other properties", "allowed")
	}

	facts.add("Matches all of", s.codes(limits.AllOf))
	facts.add("Matches at least one of", s.codes(limits.AnyOf))
	facts.add("Matches exactly one of", s.codes(limits.OneOf))
	facts.add("Does not match", s.code(limits.Not))

	for _, rule := range limits.Rules {
		text := s.expression(rule.Expression)
		if rule.Message != "" {
			text += " (" + s.prose(rule.Message) + ")"
		}
		facts.add("Rule", text)
	}
	return facts
}

// entries returns labels or annotations as KEY=VALUE, sorted.
func (s factStyle) entries(entries map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		pairs = append(pairs, key+"="+entries[key])
	}
	return s.codes(pairs)
}

// operationVerbs has the label for each operation of a JSON patch that writes no new field.
var operationVerbs = map[string]string{"replace": "Replaces", "remove": "Removes"}

// patchFacts returns when a patch applies, and what it writes.
func (s factStyle) patchFacts(patch describe.Patch) []string {
	var facts factList
	facts.add("Enabled if", s.expression(patch.EnabledIf))
	if patch.IsExternal {
		facts.add("External", "a Runtime Extension decides what it writes")
	}
	for _, write := range mergeWrites(patch.Writes) {
		verb, isListed := operationVerbs[write.Op]
		if !isListed {
			verb = "Adds"
		}
		facts.add(verb, s.target(write))
	}
	return facts
}

// target returns the field and the roles that an operation writes.
func (s factStyle) target(write describe.Write) string {
	if len(write.Roles) == 0 {
		return s.code(write.Path) + " of no template, since its selector matches none"
	}
	return s.code(write.Path) + " of " + s.codes(write.Roles)
}

// mergeWrites joins the operations of a patch that do the same to the same path, for whichever roles.
func mergeWrites(writes []describe.Write) []describe.Write {
	var merged []describe.Write
	for _, write := range writes {
		index := slices.IndexFunc(merged, func(other describe.Write) bool {
			return other.Patch == write.Patch && other.Op == write.Op && other.Path == write.Path
		})
		if index < 0 {
			merged = append(merged, write)
			continue
		}

		for _, role := range write.Roles {
			if !slices.Contains(merged[index].Roles, role) {
				merged[index].Roles = append(slices.Clip(merged[index].Roles), role)
			}
		}
	}
	return merged
}
