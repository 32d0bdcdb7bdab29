package classcheck

import (
	"fmt"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// An Option changes one case, and never the input. Options take effect in order.
type Option interface{ apply(*caseConfig) error }

// A caseConfig is what the options of one call add up to.
type caseConfig struct {
	// cluster names the Cluster to use. It is empty if the input's only Cluster is meant.
	cluster string
	// change holds the other classes to use, and the edits of the Cluster.
	change input.Change
}

// clusterIn returns the Cluster of an input that the options choose, with their changes.
func (c caseConfig) clusterIn(loaded *input.Input) (*input.Cluster, error) {
	selected, err := loaded.SelectOne(c.cluster, "the Cluster option")
	if err != nil {
		return nil, err
	}
	return selected.Changed(c.change)
}

// optionFunc makes an Option of a function.
type optionFunc func(*caseConfig) error

func (f optionFunc) apply(config *caseConfig) error { return f(config) }

// applyOptions applies options in order, and stops at the first that is invalid.
func applyOptions(options []Option) (caseConfig, error) {
	var config caseConfig
	for i, option := range options {
		if option == nil {
			return caseConfig{}, fmt.Errorf("option %d of %d is nil", i+1, len(options))
		}
		if err := option.apply(&config); err != nil {
			return caseConfig{}, err
		}
	}
	return config, nil
}

// Cluster chooses among several Clusters in the input, by NAME or NAMESPACE/NAME.
func Cluster(name string) Option {
	return optionFunc(func(config *caseConfig) error {
		config.cluster = name
		return nil
	})
}

// Variable sets a variable of the Cluster's topology to anything that marshals to JSON.
//
// The name may go on into the value, as in "disk.size", "disks[0].size" or `tags["example.com/team"]`. The rest of the
// variable then keeps the value that the Cluster, or else the class's default, gives it. [Override] and [UnsetVariable] take such names too.
func Variable(name string, value any) Option {
	label := fmt.Sprintf("Variable(%q)", name)
	return editOption(input.Variable{Name: name, Value: value}.By(label))
}

// UnsetVariable removes a variable from the Cluster's topology. It is an error if the Cluster does not set it.
func UnsetVariable(name string) Option {
	label := fmt.Sprintf("UnsetVariable(%q)", name)
	return editOption(input.Variable{Name: name, Unset: true}.By(label))
}

// Override sets a variable for one part of the Cluster only. The role is
// controlPlane, machineDeployment/NAME or machinePool/NAME.
func Override(role, name string, value any) Option {
	label := fmt.Sprintf("Override(%q, %q)", role, name)
	owner, err := model.ParseOwner(role)
	if err != nil {
		return invalidRoleOption(label, err)
	}
	return editOption(input.Variable{Role: owner, Name: name, Value: value}.By(label))
}

// Replicas scales controlPlane, machineDeployment/NAME or machinePool/NAME.
func Replicas(role string, replicas int) Option {
	label := fmt.Sprintf("Replicas(%q)", role)
	owner, err := model.ParseOwner(role)
	if err != nil {
		return invalidRoleOption(label, err)
	}
	return editOption(input.Replicas(label, owner, replicas))
}

// AddWorker adds machineDeployment/NAME or machinePool/NAME to the Cluster. class names its worker class.
func AddWorker(role, class string, replicas int) Option {
	label := fmt.Sprintf("AddWorker(%q)", role)
	worker, err := model.ParseWorker(role)
	if err != nil {
		return invalidRoleOption(label, err)
	}
	return editOption(input.AddWorker(label, worker, class, &replicas))
}

// RemoveWorker removes machineDeployment/NAME or machinePool/NAME from the Cluster.
func RemoveWorker(role string) Option {
	label := fmt.Sprintf("RemoveWorker(%q)", role)
	worker, err := model.ParseWorker(role)
	if err != nil {
		return invalidRoleOption(label, err)
	}
	return editOption(input.RemoveWorker(label, worker))
}

// Version sets the version of Kubernetes. In an update that is an upgrade; see [Topology.Stages].
func Version(version string) Option {
	label := fmt.Sprintf("Version(%q)", version)
	return editOption(input.Version(label, version))
}

// Rebase makes the Cluster use another class, given as NAME or NAMESPACE/NAME.
// The class has to be in the input, or in the one that [Classes] brings.
func Rebase(class string) Option {
	label := fmt.Sprintf("Rebase(%q)", class)
	return editOption(input.Rebase(label, class))
}

// MergePatch changes any part of the Cluster with a JSON merge patch, which is anything
// that marshals to one, such as a [encoding/json.RawMessage]. It is an error if the patch
// names a field that a Cluster cannot have, even to remove it.
func MergePatch(patch any) Option { return editOption(input.MergePatch("MergePatch", patch)) }

// Classes takes the Cluster's class and its templates from another input. The Clusters of that input play
// no part. In an update, the class and the templates are applied over the running ones of the same names.
// It takes effect before all other options.
func Classes(from *Input) Option {
	return optionFunc(func(config *caseConfig) error {
		if err := from.check("the Input of the option Classes"); err != nil {
			return err
		}
		config.change.Classes = from.loaded
		return nil
	})
}

// editOption returns an option that makes one edit to the Cluster.
//
// Each edit has a label, such as Variable("cores"). A problem with the edited
// value shows that label, because the value has no file and line.
func editOption(edit input.Edit) Option {
	return optionFunc(func(config *caseConfig) error {
		config.change.Edits = append(config.change.Edits, edit)
		return nil
	})
}

// invalidOption returns an option that fails when it is applied, because
// the functions that make options cannot return an error themselves.
func invalidOption(err error) Option {
	return optionFunc(func(*caseConfig) error { return err })
}

// invalidRoleOption is invalidOption for a role that does not parse.
func invalidRoleOption(label string, err error) Option {
	return invalidOption(fmt.Errorf("%s: the role %w", label, err))
}
