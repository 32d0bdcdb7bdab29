package classcheck

import (
	"errors"
	"fmt"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// An Option changes one case, and never the input. Options take effect in order.
type Option interface{ apply(*choices) error }

type choices struct {
	cluster string
	input.Change
}

type optionFunc func(*choices) error

func (f optionFunc) apply(c *choices) error { return f(c) }

func gather(options []Option) (choices, error) {
	var chosen choices
	for _, option := range options {
		if err := option.apply(&chosen); err != nil {
			return chosen, err
		}
	}
	return chosen, nil
}

// Cluster chooses among several Clusters in the input, by NAME or NAMESPACE/NAME.
func Cluster(name string) Option {
	return optionFunc(func(c *choices) error {
		c.cluster = name
		return nil
	})
}

// Variable sets a variable of the Cluster's topology to anything that marshals to JSON.
func Variable(name string, value any) Option {
	return editing(input.Variable{Name: name, Value: value}.By(fmt.Sprintf("Variable(%q)", name)))
}

// UnsetVariable removes a variable from the Cluster's topology. It is an error if the Cluster does not set it.
func UnsetVariable(name string) Option {
	return editing(input.Variable{Name: name, Unset: true}.By(fmt.Sprintf("UnsetVariable(%q)", name)))
}

// Override sets a variable for one part of the Cluster only. The role is
// controlPlane, machineDeployment/NAME or machinePool/NAME.
func Override(role, name string, value any) Option {
	return editingRole(fmt.Sprintf("Override(%q, %q)", role, name), role, model.ParseOwner, func(by string, parsed model.Role) input.Edit {
		return input.Variable{Role: parsed, Name: name, Value: value}.By(by)
	})
}

// Replicas scales controlPlane, machineDeployment/NAME or machinePool/NAME.
func Replicas(role string, replicas int) Option {
	return editingRole(fmt.Sprintf("Replicas(%q)", role), role, model.ParseOwner, func(by string, parsed model.Role) input.Edit {
		return input.Replicas(by, parsed, replicas)
	})
}

// AddWorker adds machineDeployment/NAME or machinePool/NAME, of a worker class.
func AddWorker(role, class string, replicas int) Option {
	return editingRole(fmt.Sprintf("AddWorker(%q)", role), role, model.ParseWorker, func(by string, parsed model.Role) input.Edit {
		return input.AddWorker(by, parsed, class, &replicas)
	})
}

// RemoveWorker removes machineDeployment/NAME or machinePool/NAME.
func RemoveWorker(role string) Option {
	return editingRole(fmt.Sprintf("RemoveWorker(%q)", role), role, model.ParseWorker, input.RemoveWorker)
}

// Version sets the version of Kubernetes. In an update that is an upgrade; see [Topology.Stages].
func Version(version string) Option {
	return editing(input.Version(fmt.Sprintf("Version(%q)", version), version))
}

// Rebase makes the Cluster use another class, called NAME or NAMESPACE/NAME, of the input or of [Classes].
func Rebase(class string) Option {
	return editing(input.Rebase(fmt.Sprintf("Rebase(%q)", class), class))
}

// MergePatch changes any part of the Cluster with a JSON merge patch, which is anything
// that marshals to one, such as a [encoding/json.RawMessage].
func MergePatch(patch any) Option { return editing(input.MergePatch("MergePatch", patch)) }

// Classes takes the Cluster's class, with its templates, from another input, whose Clusters play
// no part. In an update they are applied over those of the same names. It takes effect before all other options.
func Classes(from *Input) Option {
	return optionFunc(func(c *choices) error {
		if from == nil {
			return errors.New("the Input of the option Classes is nil")
		}
		c.Classes = from.loaded
		return nil
	})
}

func editing(edit input.Edit) Option {
	return optionFunc(func(c *choices) error {
		c.Edits = append(c.Edits, edit)
		return nil
	})
}

func editingRole(by, role string, parse func(string) (model.Role, error), edit func(by string, parsed model.Role) input.Edit) Option {
	parsed, err := parse(role)
	if err != nil {
		return optionFunc(func(*choices) error { return fmt.Errorf("%s: the role %w", by, err) })
	}
	return editing(edit(by, parsed))
}
