package input

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

// A Variable sets or unsets one variable of a Cluster.
type Variable struct {
	// Role is the control plane or worker whose override it is. It is empty for the Cluster's own variable.
	Role model.Role
	// Name is that of a variable, or a path to one part of it, such as disk.size.
	Name string
	// Value is anything that marshals to JSON, or a Text.
	Value any
	// Unset removes the variable. It is an error if the Cluster does not set it.
	Unset bool
	// MayBeUnset lets Unset name a variable that the Cluster does not set, as long as the class has it.
	MayBeUnset bool
}

// Text is a value from the command line. It is taken as it is for a variable of
// type string, so that 1.30 stays 1.30, and is read as YAML for any other.
type Text string

// By returns the edit that sets or unsets the variable. by becomes its Edit.By.
func (v Variable) By(by string) Edit {
	return Edit{By: by, apply: v.apply}
}

// apply is the variable's applyFunc.
func (v Variable) apply(cluster *unstructured.Unstructured, class *Class) (fieldpath.Path, error) {
	list, found := VariablesPath(cluster, v.Role)
	if !found {
		return nil, noSuchRoleError(cluster, v.Role)
	}
	if v.isProperty(class) {
		return v.applyToProperty(cluster, class)
	}

	variables, err := getList(cluster, list)
	if err != nil {
		return nil, err
	}
	index := slices.IndexFunc(variables, func(variable any) bool { return fieldpath.Keys("name").Text(variable) == v.Name })

	if v.Unset {
		if index < 0 {
			return nil, v.checkAlreadyUnset(cluster, class)
		}
		return nil, setList(cluster, list, slices.Delete(variables, index, index+1))
	}

	value, err := v.plainValue(class)
	if err != nil {
		return nil, err
	}
	item := map[string]any{"name": v.Name, "value": value}
	if index < 0 {
		index = len(variables)
		variables = append(variables, item)
	} else {
		variables[index] = item
	}
	return list.Item(index), setList(cluster, list, variables)
}

// checkAlreadyUnset returns the error for unsetting a variable that the Cluster does not set, or nil if that is allowed.
func (v Variable) checkAlreadyUnset(cluster *unstructured.Unstructured, class *Class) error {
	if !v.MayBeUnset || class == nil {
		return fmt.Errorf("Cluster %s does not set %q", cluster.GetName(), v.Name)
	}

	declared := class.Texts(classVariablesPath, "name")
	if slices.Contains(declared, v.Name) || class.DiscoversVariables() {
		return nil
	}
	return fmt.Errorf("the class has no variable %q%s", v.Name, suggest.Hint(v.Name, declared))
}

// plainValue returns the value in the types that unstructured objects hold.
func (v Variable) plainValue(class *Class) (any, error) {
	text, isText := v.Value.(Text)
	if !isText {
		return model.Plain(v.Value)
	}
	return text.value(class == nil || class.takesPlainText(v.Name))
}

// value returns the text as it is if it is for a string, and otherwise reads it as YAML.
func (t Text) value(isForString bool) (any, error) {
	if isForString {
		return string(t), nil
	}

	value, err := manifest.ParseValue(string(t))
	if err != nil {
		return nil, fmt.Errorf("the value is not YAML or JSON: %w", err)
	}
	return value, nil
}

// takesPlainText reports whether a Text for a variable is to be taken as it is. That is so for a string.
// It is also so for a variable that the class cannot have, so that the user hears of the name and not of the value.
func (c *Class) takesPlainText(name string) bool {
	if schema := c.variableSchema(name); schema != nil {
		return schema.Type == "string"
	}
	return !c.DiscoversVariables()
}
