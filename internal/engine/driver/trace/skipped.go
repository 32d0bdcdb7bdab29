package trace

import (
	"strconv"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// wouldTouch returns the function for model.Run.WouldTouch, for a definition that did not run on the object.
// It is nil if the definition is for another kind of template.
func (o *object) wouldTouch(definition clusterv1.PatchDefinition) func() []fieldpath.Path {
	if definition.Selector.Kind != o.template.GetKind() {
		return nil
	}

	return func() []fieldpath.Path {
		var targets []fieldpath.Path
		for _, operation := range definition.JSONPatches {
			if target, found := o.pathInObject(pathOfPointer(o.Template.Object, operation.Path)); found {
				targets = append(targets, target)
			}
		}
		return targets
	}
}

// pathOfPointer returns the place in a template that a JSON pointer names. "-" stands for the item after a list's last.
func pathOfPointer(template map[string]any, pointer string) fieldpath.Path {
	var path fieldpath.Path
	for _, token := range strings.Split(pointer, "/")[1:] {
		parent, _ := path.Lookup(template)
		_, isMap := parent.(map[string]any)
		items, _ := parent.([]any)
		index, err := strconv.Atoi(token)

		switch {
		case !isMap && token == "-":
			path = path.Item(len(items))
		case !isMap && err == nil:
			path = path.Item(index)
		default:
			path = path.Child(fieldpath.UnescapePointer(token))
		}
	}
	return path
}
