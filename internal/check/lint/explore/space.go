package explore

import (
	"cmp"
	"math"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/input/gotemplate"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// A space describes all the values that a class allows for its variables.
type space struct {
	// declared has the variables of the class and of its extensions, as the properties of one object.
	declared *variables.Schema
	// plausible is declared plus the limits of the fields that patches copy variables to. Made-up
	// values come from it, so that a case gets past the provider's CRD to what it is about.
	plausible *variables.Schema

	// versions are the versions of Kubernetes to try beside the Cluster's own.
	versions []string
	// overridable are the names of the variables whose override could have an effect.
	overridable []string
	// overridden are the names of the variables that the Cluster overrides already.
	overridden []string
}

// spaceOf returns the space of a class's variables.
func spaceOf(class *input.Class) space {
	ownVariables, patches, _ := lint.Declared(class)
	declared := variables.Root(append(class.Discovered(), ownVariables...))

	s := space{declared: declared, plausible: declared.DeepCopy()}
	for _, patch := range patches {
		for _, definition := range patch.Definitions {
			s.narrowToTargets(class, definition)
		}
	}
	return s
}

// PlausibleVariables describes the variables of a class, each with the limits of the fields that it is copied to.
func PlausibleVariables(class *input.Class) *variables.Schema {
	return spaceOf(class).plausible
}

// narrowToTargets gives each variable that a definition copies the limits of the field that it is copied to.
func (s space) narrowToTargets(class *input.Class, definition clusterv1.PatchDefinition) {
	kind := schema.FromAPIVersionAndKind(definition.Selector.APIVersion, definition.Selector.Kind)
	templateSchema := class.Schema(kind)

	for _, operation := range definition.JSONPatches {
		if operation.ValueFrom == nil || operation.ValueFrom.Variable == "" {
			continue
		}
		name := gotemplate.VariableName(operation.ValueFrom.Variable)
		narrowAt(s.plausible, name, fieldAt(templateSchema, operation.Path))
	}
}

// fieldAt returns the schema of the field at a JSON pointer, or nil if root does not describe it.
func fieldAt(root *crd.Schema, pointer string) *crd.Schema {
	field := root
	for _, token := range strings.Split(pointer, "/")[1:] {
		// A pointer does not say whether a token is a key or an index.
		property := crd.At(field, fieldpath.Keys(token))
		field = cmp.Or(property, itemsOf(field))
	}
	return field
}

// itemsOf returns the schema of a list's items, or nil.
func itemsOf(list *crd.Schema) *crd.Schema {
	return crd.At(list, fieldpath.Path{}.Item(0))
}

// narrowAt applies narrow to the property that a name leads to from parent, if that is declared.
func narrowAt(parent *variables.Schema, name gotemplate.Name, field *crd.Schema) {
	if len(name) == 0 {
		narrow(parent, field)
		return
	}

	property, isDeclared := parent.Properties[name[0]]
	if !isDeclared {
		return
	}
	narrowAt(&property, name[1:], field)
	parent.Properties[name[0]] = property
}

// narrow gives a variable's schema, and the schemas inside it, the limits of a CRD's field.
// The variable's own limits stay, except for a minimum that is below the field's.
func narrow(variable *variables.Schema, field *crd.Schema) {
	if field == nil {
		return
	}

	isFreeForm := variable.Format == "" && variable.Pattern == "" && len(variable.Enum) == 0
	if isFreeForm && variable.Type == field.Type {
		variable.Format = field.Format
		variable.Pattern = field.Pattern
		variable.Enum = field.Enum
	}
	variable.MinLength = cmp.Or(variable.MinLength, field.MinLength)
	if hasHigherMinimum(field, variable) {
		variable.Minimum = new(int64(math.Ceil(*field.Minimum)))
		variable.ExclusiveMinimum = &field.ExclusiveMinimum
	}

	for key := range variable.Properties {
		narrowAt(variable, gotemplate.Name{key}, crd.At(field, fieldpath.Keys(key)))
	}
	if variable.Items != nil {
		narrow(variable.Items, itemsOf(field))
	}
}

// hasHigherMinimum reports whether a field's minimum refuses numbers that a variable's allows.
func hasHigherMinimum(field *crd.Schema, variable *variables.Schema) bool {
	if field.Minimum == nil {
		return false
	}
	return variable.Minimum == nil || float64(*variable.Minimum) < *field.Minimum
}
