package expect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// sourceTexts say where a value comes from that no patch wrote.
var sourceTexts = map[model.Source]string{
	model.SourceTemplate: "it comes from the template",
	model.SourceDefault:  "it is a default",
	model.SourceTopology: "the topology controller sets it",
}

// Origin says which patch last wrote a path of an object, or that none did. A further line names each patch that
// would have written it, had it run. It is shown below a failure, to point the user to the line that they would edit.
func Origin(object *model.ObjectTrace, path fieldpath.Path) string {
	if object.Blind {
		return "who wrote it is not known on an existing cluster; the embedded backend tells"
	}
	return strings.Join(append([]string{describeWriter(object, path)}, describeSkipped(object, path)...), "\n")
}

// describeWriter says what wrote the value at a path.
func describeWriter(object *model.ObjectTrace, path fieldpath.Path) string {
	fields := object.Below(path)
	if last := object.LastPatch(path); last != nil {
		isFromOthers := func(field model.Field) bool { return field.Operation == nil || field.Operation.Patch != last.Patch }
		if slices.ContainsFunc(fields, isFromOthers) {
			return describeParts(fields, path)
		}
		return "last written by " + describePatch(last)
	}
	if len(fields) > 0 {
		return describeUnpatched(fields[0])
	}

	// The object has nothing at the path.
	if operation := object.LastTouch(path); operation != nil {
		return "it was removed or lost after " + describePatch(operation) + " acted on it"
	}
	return "no patch wrote it"
}

// describeParts says, for a map or a list that has several authors, which of its keys or items each patch wrote.
// To name only the last patch would blame it for what the others wrote.
func describeParts(fields []model.Field, path fieldpath.Path) string {
	var operations []*model.Operation
	partsOf := map[string][]string{}
	for _, field := range fields {
		if field.Operation == nil {
			continue
		}

		patch := field.Operation.Patch
		if partsOf[patch] == nil {
			operations = append(operations, field.Operation)
		}
		if part := field.Path[len(path):][:1].String(); !slices.Contains(partsOf[patch], part) {
			partsOf[patch] = append(partsOf[patch], part)
		}
	}

	var clauses []string
	for _, operation := range operations {
		clauses = append(clauses, describePatch(operation)+" wrote to "+model.List(partsOf[operation.Patch]))
	}
	return "within it, " + strings.Join(clauses, "; ")
}

// describeUnpatched gives the origin of a field whose final value is not from a patch.
// If a patch wrote an earlier value, it names the last such patch too.
func describeUnpatched(field model.Field) string {
	source := sourceTexts[field.Source] + inParentheses(field.Position)
	for _, earlier := range slices.Backward(field.Before) {
		if earlier.Operation != nil {
			return describePatch(earlier.Operation) + " wrote another value, but " + source
		}
	}
	return "no patch wrote it; " + source
}

// describeSkipped has a line for each patch that did not run on the object, and that has an operation for a path.
func describeSkipped(object *model.ObjectTrace, path fieldpath.Path) []string {
	writer := object.LastPatch(path)
	fields := object.Below(path)
	isOneValue := len(fields) == 1 && fields[0].Path.Equal(path)
	overlaps := func(target fieldpath.Path) bool { return target.HasPrefix(path) || path.HasPrefix(target) }

	var lines []string
	for _, run := range object.Runs {
		// A skipped patch before the one that wrote the value would have been overwritten.
		if isOneValue && slices.Contains(run.Operations, writer) {
			lines = nil
		}
		// Classes often have one patch for each kind of machine. That the others do not match is no news if one did.
		if run.WouldTouch == nil || (run.Outcome == model.NotSelected && writer != nil) {
			continue
		}
		// The same goes for a patch that has one definition for each.
		isMatchingSibling := func(other *model.Run) bool {
			return other.Patch == run.Patch && other.Outcome != model.NotSelected && other.WouldTouch != nil && slices.ContainsFunc(other.WouldTouch(), overlaps)
		}
		if run.Outcome == model.NotSelected && slices.ContainsFunc(object.Runs, isMatchingSibling) {
			continue
		}

		if slices.ContainsFunc(run.WouldTouch(), overlaps) {
			lines = append(lines, fmt.Sprintf("patch %q%s would have written it, but %s", run.Patch, inParentheses(run.Position), whySkipped(run)))
		}
	}
	return slices.Compact(lines)
}

// whySkipped ends a sentence with the reason why a definition of a patch did not run.
func whySkipped(run *model.Run) string {
	if run.Outcome == model.NotSelected {
		return "its selector does not match this object"
	}

	var values []string
	for _, read := range run.Reads {
		if read.Source == model.Unset {
			values = append(values, read.Name+" unset")
		} else {
			values = append(values, read.Name+" = "+model.Brief(read.Value))
		}
	}
	if len(values) == 0 {
		return "was skipped: " + run.Reason
	}
	return "was skipped: " + run.Reason + ", with " + strings.Join(values, " and ")
}

// describePatch names the patch of an operation, with the operation's file and line.
func describePatch(operation *model.Operation) string {
	return fmt.Sprintf("patch %q%s", operation.Patch, inParentheses(operation.Position))
}

// inParentheses returns " (file:line)", or nothing for input that has no file.
func inParentheses(position model.Position) string {
	if position.File == "" {
		return ""
	}
	return " (" + position.String() + ")"
}
