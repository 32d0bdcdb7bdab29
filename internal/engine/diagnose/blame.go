package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/engine/wording"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// operationToBlame returns the operation that caused a refusal, or nil if no single one did.
func operationToBlame(object *model.ObjectTrace, refusal cause) *model.Operation {
	if refusal.message == wording.TooLarge {
		return operationBehindSize(object)
	}

	fields := object.Below(refusal.path)
	if len(fields) == 0 {
		return operationBehindMissingField(object, refusal.path)
	}

	first := fields[0].Operation
	hasOtherAuthor := func(field model.Field) bool { return field.Operation != first }
	if !slices.ContainsFunc(fields, hasOtherAuthor) {
		return first
	}

	// A rule about a whole map usually names the fields that it is about. The last operation that wrote one is to blame.
	depth := len(refusal.path)
	wroteNamedField := map[*model.Operation]bool{}
	for _, field := range fields {
		if len(field.Path) > depth && wording.NamesField(refusal.message, field.Path[depth].Key) {
			wroteNamedField[field.Operation] = true
		}
	}
	for _, operation := range slices.Backward(object.Operations()) {
		if wroteNamedField[operation] {
			return operation
		}
	}
	return nil
}

// operationBehindSize returns the operation that wrote more than half of an object's values, by their size, or nil.
func operationBehindSize(object *model.ObjectTrace) *model.Operation {
	total := 0
	sizes := map[*model.Operation]int{}
	for _, field := range object.Fields {
		size := len(model.JSON(field.Value))
		sizes[field.Operation] += size
		total += size
	}

	for operation, size := range sizes {
		if size > total/2 {
			return operation
		}
	}
	return nil
}

// operationBehindMissingField returns the operation that removed a field, or that wrote the map around it without it.
func operationBehindMissingField(object *model.ObjectTrace, path fieldpath.Path) *model.Operation {
	if operation := object.LastTouch(path); operation != nil {
		return operation
	}
	if len(path) == 0 {
		return nil
	}
	return operationToBlame(object, cause{path: path[:len(path)-1]})
}

// readsHint names the variables that an operation read, since the value to mend is often there.
func readsHint(operation *model.Operation) string {
	var names []string
	for _, read := range operation.Reads {
		switch {
		case read.Source == model.Unset:
			names = append(names, read.Name+" (unset)")
		case read.Line > 0:
			names = append(names, fmt.Sprintf("%s (%s)", read.Name, read.Position))
		case read.Source != model.FromBuiltin:
			names = append(names, read.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "; the patch reads " + model.List(names)
}

// patchesHint names the patches that wrote some of what is at a path.
func patchesHint(object *model.ObjectTrace, path fieldpath.Path) string {
	var names []string
	for _, field := range object.Below(path) {
		if field.Operation != nil && !slices.Contains(names, field.Operation.Patch) {
			names = append(names, field.Operation.Patch)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "; the patches that wrote there are " + strings.Join(names, ", ")
}

// nearestPosition returns the first line of the input that gave a value at a path. If there is none,
// it looks at ever more of the object around the path, where only the template's own lines count.
func nearestPosition(object *model.ObjectTrace, path fieldpath.Path) model.Position {
	for length := len(path); length >= 0; length-- {
		var positions []model.Position
		for _, field := range object.Below(path[:length]) {
			isFromUser := field.File != "" && field.Source != model.SourceDefault
			if field.Source == model.SourceTemplate || (length == len(path) && isFromUser) {
				positions = append(positions, field.Position)
			}
		}
		if len(positions) > 0 {
			return slices.MinFunc(positions, model.Position.Compare)
		}
	}
	return model.Position{}
}
