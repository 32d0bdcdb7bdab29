package classcheck

import (
	"fmt"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// An Option changes one case, and never the input. Options take effect in order.
type Option interface{ apply(*choices) error }

type choices struct {
	cluster string
	edits   []input.Edit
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
	return editing(input.Edit{Name: name, Value: value, By: fmt.Sprintf("Variable(%q)", name)})
}

// UnsetVariable removes a variable from the Cluster's topology. It is an error if the Cluster does not set it.
func UnsetVariable(name string) Option {
	return editing(input.Edit{Name: name, Unset: true, By: fmt.Sprintf("UnsetVariable(%q)", name)})
}

// Override sets a variable for one part of the Cluster only. The role is
// controlPlane, machineDeployment/NAME or machinePool/NAME.
func Override(role, name string, value any) Option {
	by := fmt.Sprintf("Override(%q, %q)", role, name)
	parsed, err := model.ParseRole(role)
	if err != nil || !parsed.HasMachines() {
		return optionFunc(func(*choices) error {
			return fmt.Errorf("%s: only controlPlane, machineDeployment/NAME and machinePool/NAME have overrides", by)
		})
	}
	return editing(input.Edit{Role: parsed, Name: name, Value: value, By: by})
}

func editing(edit input.Edit) Option {
	return optionFunc(func(c *choices) error {
		c.edits = append(c.edits, edit)
		return nil
	})
}
