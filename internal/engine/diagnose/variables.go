package diagnose

import (
	"slices"

	"github.com/classcheck/classcheck/internal/engine/wording"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

var clusterVariables = fieldpath.Keys("spec", "topology", "variables")

// refusedVariables returns the variable of a Cluster that a webhook refused, or found missing.
// It returns nothing if the refusal is about something else.
func refusedVariables(object *manifest.Object, refusal cause) []fieldpath.Path {
	if name, found := wording.MissingVariable(refusal.message); found {
		return []fieldpath.Path{fieldpath.Keys(name)}
	}
	if variable, found := variableAt(object, clusterVariables, refusal.path); found {
		return []fieldpath.Path{variable}
	}
	return nil
}

// refusedOverrides is like refusedVariables, for the overrides of the control plane and the workers.
func refusedOverrides(object *manifest.Object, refusal cause) []model.Override {
	cluster := input.Cluster{Object: object}
	for _, role := range cluster.Owners() {
		list, _ := input.VariablesPath(object.Unstructured, role)
		if variable, found := variableAt(object, list, refusal.path); found {
			return []model.Override{{Role: role, Path: variable}}
		}
	}
	return nil
}

// variableAt turns a path into a Cluster's list of variables, such as variables[2].value.size, into one
// that starts with the variable's name, such as disk.size. It returns false for a path that leads elsewhere.
func variableAt(object *manifest.Object, list, path fieldpath.Path) (fieldpath.Path, bool) {
	if !path.HasPrefix(list) || len(path) == len(list) {
		return nil, false
	}

	item := path[:len(list)+1]
	name := item.Child("name").Text(object.Object)
	if name == "" {
		// The server names a variable that only the stored Cluster has.
		name = item[len(item)-1].Key
	}

	inValue := path[len(item):]
	if inValue.HasPrefix(fieldpath.Keys("value")) {
		inValue = inValue[1:]
	}
	return fieldpath.Keys(name).Join(inValue), true
}

// variablesAmong lists the Cluster's own variables among what a patch read, each once. Builtins and overrides are left out.
func variablesAmong(reads []model.Read) []fieldpath.Path {
	var variables []fieldpath.Path
	for _, read := range reads {
		if read.Source == model.FromBuiltin || read.Source == model.FromOverride {
			continue
		}
		if !slices.ContainsFunc(variables, read.Path.Equal) {
			variables = append(variables, read.Path)
		}
	}
	return variables
}

// overridesAmong lists the overrides among what a patch read for the object of a role. A property that an override lacks is among them.
func overridesAmong(reads []model.Read, cluster *input.Cluster, role model.Role) []model.Override {
	var overrides []model.Override
	for _, read := range reads {
		if _, source := cluster.LocateVariable(role, read.Path[0].Key, nil); source == model.FromOverride {
			overrides = append(overrides, model.Override{Role: role.Owner(), Path: read.Path})
		}
	}
	return overrides
}
