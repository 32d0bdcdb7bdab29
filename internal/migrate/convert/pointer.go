package convert

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/classcheck/classcheck/internal/input/capimanifests"
	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// pathOf turns a JSON pointer into a path. Cluster API allows no index but 0 and -, and both become the first item.
func pathOf(pointer string) fieldpath.Path {
	var path fieldpath.Path
	for _, token := range strings.Split(pointer, "/")[1:] {
		if token == "-" || token == "0" {
			path = path.Item(0)
		} else {
			path = path.Child(strings.NewReplacer("~1", "/", "~0", "~").Replace(token))
		}
	}
	return path
}

// pointerOf turns a path of keys into a JSON pointer.
func pointerOf(path fieldpath.Path) string {
	var pointer strings.Builder
	for _, step := range path {
		pointer.WriteString("/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(step.Key))
	}
	return pointer.String()
}

// hasItem reports whether a path goes into a list.
func hasItem(path fieldpath.Path) bool {
	return slices.ContainsFunc(path, func(step fieldpath.Step) bool { return step.InList })
}

// schemaAt returns the schema of a place in a target's kind, in one version. It is nil if that version has no such place.
func (t *target) schemaAt(version string, path fieldpath.Path) *crd.Schema {
	definition := capimanifests.CRD(schema.FromAPIVersionAndKind(t.apiVersion, t.kind).GroupKind())
	return crd.At(crd.SchemaOf(definition, version), path)
}

// has reports whether the target's template has a value at a path.
func (t *target) has(path fieldpath.Path) bool {
	_, found := path.Lookup(t.template)
	return found
}

// convertedWith returns what Cluster API makes of a template that has nothing but one value.
func (t *target) convertedWith(path fieldpath.Path, value any) (map[string]any, error) {
	for _, step := range slices.Backward(path[1:]) {
		value = map[string]any{step.Key: value}
	}
	spec, err := conversionOf(t.apiVersion, t.kind)(value)
	return map[string]any{"spec": spec}, err
}
