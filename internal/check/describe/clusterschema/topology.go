package clusterschema

import (
	"fmt"
	"strings"

	"github.com/classcheck/classcheck/internal/check/describe"
	"github.com/classcheck/classcheck/internal/model"
)

// versionPattern matches a semantic version. Cluster API adds the "v" if it is missing.
const versionPattern = `^v?[0-9]+\.[0-9]+\.[0-9]+([-+].+)?$`

// topologyDefinition names the definition of what a class asks of a Cluster's topology.
func topologyDefinition(className string) string { return className + ".topology" }

// variableDefinition names the definition of one item in a list of variables or overrides.
func variableDefinition(className string) string { return className + ".variable" }

// addClass adds the definitions for one class. They fit both API versions, and leave the types of a Cluster's own fields to those.
func addClass(definitions map[string]*Schema, subject describe.Subject) {
	name := subject.Class.GetName()
	definitions[variableDefinition(name)] = variableItem(subject)

	item := referenceTo(variableDefinition(name))
	list := &Schema{Items: item, UniqueItems: true}
	overrides := at(&Schema{Items: item, UniqueItems: true}, "overrides")

	topology := &Schema{Properties: map[string]*Schema{
		"version":      {Pattern: versionPattern},
		"variables":    list,
		"controlPlane": at(overrides, "variables"),
		"workers": {Properties: map[string]*Schema{
			"machineDeployments": workerList(subject, model.GroupMachineDeployment, overrides),
			"machinePools":       workerList(subject, model.GroupMachinePool, overrides),
		}},
	}}

	for _, variable := range subject.Variables {
		if variable.IsRequired && variable.Schema.Default == nil {
			message := Name(fmt.Sprintf("The variable %q is required.", variable.Name))
			list.AllOf = append(list.AllOf, &Schema{Contains: having(variable.Name, "name"), ErrorMessage: message})
		}
	}
	if len(list.AllOf) > 0 {
		topology.Required = []string{"variables"}
		list.Type = []Name{"array"}
	}

	if versions := subject.Class.KubernetesVersions(); len(versions) > 0 {
		topology.Properties["version"] = oneOfNames(withBareVersions(versions))
	}
	definitions[topologyDefinition(name)] = topology
}

// withBareVersions returns some versions, followed by each without its "v", which Cluster API would add.
func withBareVersions(versions []string) []string {
	all := append([]string{}, versions...)
	for _, version := range versions {
		if bare, hasPrefix := strings.CutPrefix(version, "v"); hasPrefix {
			all = append(all, bare)
		}
	}
	return all
}

// workerList returns the schema of a Cluster's workers in one group.
func workerList(subject describe.Subject, group string, overrides *Schema) *Schema {
	classes := describe.WorkerClasses(subject.Class, group)
	if len(classes) == 0 {
		return &Schema{MaxItems: new(int64(0)), Description: "The ClusterClass has no " + group + "s."}
	}

	worker := &Schema{Properties: map[string]*Schema{"class": oneOfNames(classes), "variables": overrides}}
	return &Schema{Items: worker, UniqueItems: true}
}

// variableItem returns the schema of a variable's name and value. The name chooses the schema of the value.
func variableItem(subject describe.Subject) *Schema {
	item := &Schema{}
	var names []string
	var descriptions []string
	for _, variable := range subject.Variables {
		var c converter
		value, hasDefault := c.convertPart(&variable.Schema, &variable.Schema)
		named := at(value, "value")
		// Cluster API takes a missing value for null.
		if !hasDefault && !takesNull(&variable.Schema) {
			named.Required = []string{"value"}
		}

		item.AllOf = append(item.AllOf, &Schema{If: having(variable.Name, "name"), Then: named})
		names = append(names, variable.Name)
		descriptions = append(descriptions, variable.Schema.Description)
	}

	switch {
	case len(subject.Skipped) > 0:
		// Any other name may be an extension's. An editor still offers the examples.
		missing := "The variables of these external patches are not known: " + strings.Join(subject.Skipped, ", ")
		item.Properties = map[string]*Schema{"name": {Description: missing, Examples: oneOfNames(names).Enum}}
	case len(names) == 0:
		item.Not = &Schema{}
		item.ErrorMessage = "The ClusterClass has no variables."
	default:
		name := oneOfNames(names)
		name.EnumDescriptions = descriptions
		item.Properties = map[string]*Schema{"name": name}
	}
	return item
}
