package input

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// VariablesPath returns the list that holds the Cluster's variables or a role's overrides.
// It is false for a worker that the Cluster lacks.
func VariablesPath(cluster *unstructured.Unstructured, role model.Role) (fieldpath.Path, bool) {
	owner, found := TopologyPath(cluster, role)
	if owner.Equal(topologyPath) {
		return owner.Child("variables"), true
	}
	return owner.Child("variables", "overrides"), found
}

// Variables returns the values of the Cluster's own variables by name, without any overrides.
func (c *Cluster) Variables() map[string]any {
	return c.variablesOf(model.RoleCluster)
}

// variablesOf returns a role's overrides by name or, for model.RoleCluster, the Cluster's own variables.
func (c *Cluster) variablesOf(role model.Role) map[string]any {
	list, _ := VariablesPath(c.Unstructured, role)

	values := map[string]any{}
	for _, item := range list.Items(c.Object.Object) {
		name := item.Child("name").Text(c.Object.Object)
		value, _ := item.Child("value").Lookup(c.Object.Object)
		values[name] = value
	}
	return values
}

// VariableUses returns each variable that the Cluster sets or overrides, with the first item that does.
func (c *Cluster) VariableUses() map[string]fieldpath.Path {
	uses := map[string]fieldpath.Path{}
	for _, role := range append([]model.Role{model.RoleCluster, model.RoleControlPlane}, c.Workers()...) {
		list, _ := VariablesPath(c.Unstructured, role)
		for _, item := range list.Items(c.Object.Object) {
			name := item.Child("name").Text(c.Object.Object)
			if uses[name] == nil {
				uses[name] = item
			}
		}
	}
	return uses
}

// WithVariablesOf returns a copy that also has the variables that only other sets.
func (c *Cluster) WithVariablesOf(other *Cluster) *Cluster {
	content := c.DeepCopy()
	own := c.Variables()
	for name, value := range other.Variables() {
		if _, isSet := own[name]; isSet {
			continue
		}
		variable := Variable{Name: name, Value: value}
		_, _ = variable.apply(content, nil) // It fails if the variables are no list, which admission reports.
	}
	return c.WithSource(c.WithContent(content))
}

// LocateVariable returns where the part of a variable at path gets its value for a role: in the
// role's override, in the Cluster, or in a default of the class. The source is model.Unset if
// none of them gives one. A default is found even if it lacks that part, so this does not
// say whether there is a value.
func (c *Cluster) LocateVariable(role model.Role, name string, path fieldpath.Path) (model.Position, model.VariableSource) {
	for _, level := range []model.Role{role.Owner(), model.RoleCluster} {
		list, _ := VariablesPath(c.Unstructured, level)
		item, isSet := list.Find(c.Object.Object, "name", name)
		if !isSet {
			continue
		}

		valuePath := item.Child("value").Join(path)
		if _, found := valuePath.Lookup(c.Object.Object); !found {
			break // An override replaces the whole value, so the Cluster's does not show through.
		}
		if list.Last() == "overrides" {
			return c.Locate(valuePath), model.FromOverride
		}
		return c.Locate(valuePath), model.FromCluster
	}

	declaration, isDeclared := c.Class.VariablePath(name)
	if !isDeclared {
		return model.Position{}, model.Unset
	}
	if position, found := locateDefault(c.Class.Object, declaration, path); found {
		return position, model.FromDefault
	}
	return model.Position{}, model.Unset
}
