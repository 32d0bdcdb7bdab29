package builder

import (
	"errors"
	"fmt"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// A Setting is a variable with its value.
type Setting struct {
	// method is the function or the method that made the setting, for errors.
	method string
	name   string
	value  jsonValue
}

// Override gives a variable another value for one MachineDeployment or MachinePool.
func Override(name string, to any) Setting {
	return newSetting("Override", name, to)
}

// newSetting takes a snapshot of a variable's value.
func newSetting(method, name string, to any) Setting {
	return Setting{method: method, name: name, value: marshal(to)}
}

// clusterVariables converts settings to Cluster API's type, and records their mistakes in found.
func clusterVariables(settings []Setting, found *mistakes) []clusterv1.ClusterVariable {
	var variables []clusterv1.ClusterVariable
	for _, setting := range settings {
		found.add(setting.check())
		variables = append(variables, clusterv1.ClusterVariable{Name: setting.name, Value: setting.value.toJSON()})
	}
	return variables
}

// check returns what is wrong with the setting's name or value.
func (s Setting) check() error {
	if s.method == "" {
		return errors.New("a Setting is a zero value; make it with Override")
	}
	if s.name == "" {
		return fmt.Errorf(`%s(""): the name is empty`, s.method)
	}
	if s.value.err != nil {
		return fmt.Errorf("%s(%q): %w", s.method, s.name, s.value.err)
	}
	return nil
}
