package serve

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// A form has the fields for all that the page can change in one Cluster.
type form struct {
	// variables is a group with a field for each variable.
	variables *field
	version   *field
	// owners are the control plane and the workers, in the Cluster's order.
	owners []ownerFields
	// missing has the key of each edit whose field was not there.
	missing []string
}

// ownerFields are the fields for the control plane or for one worker.
type ownerFields struct {
	role      model.Role
	replicas  *field
	overrides *field
}

// formOf returns the form for a Cluster, with the values that the files give it.
func formOf(cluster *input.Cluster) *form {
	schema, order := variablesOf(cluster.Class)
	return newForm(schema, order, cluster.Owners(), cluster.Settings())
}

// variablesOf describes all of a class's variables as the properties of one object, and lists their names.
// The class's own come first, in its order, and those of its extensions follow. The class may be nil.
func variablesOf(class *input.Class) (schema *variables.Schema, order []string) {
	if class == nil {
		return variables.Root(nil), nil
	}

	declared, _, _ := lint.Declared(class)
	schema = variables.Root(append(class.Discovered(), declared...))
	order = class.Texts(fieldpath.Keys("spec", "variables"), "name")
	return schema, slices.Concat(order, slices.Sorted(maps.Keys(schema.Properties)))
}

// hasReadableVariables reports whether the class's variables decode. While they do not, the form could only guess at its fields.
func hasReadableVariables(class *input.Class) bool {
	_, _, ok := lint.Declared(class)
	return ok
}

// newForm returns a form that holds some settings. order names the variables of schema.
func newForm(schema *variables.Schema, order []string, owners []model.Role, settings input.Settings) *form {
	f := &form{
		variables: &field{schema: schema, shape: asObject},
		version:   &field{name: "version", keyPrefix: "topology version", schema: &variables.Schema{Type: "string"}, stored: settings.Version},
	}
	f.variables.addProperties(order, settings.Variables[model.RoleCluster])

	for _, role := range owners {
		owner := ownerFields{
			role:      role,
			replicas:  &field{name: "replicas", keyPrefix: string(role) + " replicas", schema: &variables.Schema{Type: "integer"}},
			overrides: &field{keyPrefix: string(role) + " overrides", schema: schema, shape: asOverrides},
		}
		if replicas := settings.Replicas[role]; replicas != nil {
			owner.replicas.stored = int64(*replicas)
		}
		owner.overrides.addProperties(nil, settings.Variables[role])
		f.owners = append(f.owners, owner)
	}
	return f
}

// find returns the field with a key, or nil.
func (f *form) find(key string) *field {
	roots := []*field{f.version}
	for _, owner := range f.owners {
		roots = append(roots, owner.replicas, owner.overrides)
	}

	for _, root := range append(roots, f.variables.children...) {
		if found := root.find(key); found != nil {
			return found
		}
	}
	return nil
}

// settings returns what the form holds, and a message for each field that cannot be read.
func (f *form) settings() (input.Settings, faults) {
	settings := input.NewSettings()
	found := faults{}

	settings.Variables[model.RoleCluster], _ = f.variables.value(found).(map[string]any)
	settings.Version, _ = f.version.value(found).(string)
	if settings.Version == "" && f.version.typed != nil {
		found.add(f.version, "the Cluster needs a version")
	}

	for _, owner := range f.owners {
		settings.Variables[owner.role], _ = owner.overrides.value(found).(map[string]any)

		switch replicas := owner.replicas.value(found).(type) {
		case nil:
		case int64:
			settings.Replicas[owner.role] = new(int(replicas))
			if replicas < 0 || replicas > math.MaxInt32 {
				found.add(owner.replicas, fmt.Sprintf("this must be from 0 to %d", math.MaxInt32))
			}
		default:
			found.add(owner.replicas, "this must be a whole number")
		}
	}
	return settings, found
}
