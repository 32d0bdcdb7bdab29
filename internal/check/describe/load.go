// Package describe makes the reference of a class's variables: what each can hold, and which fields it reaches.
//
// [Load] reads the input, [Input.Admit] has Cluster API judge the variables of one class, and
// [Subject.Describe] turns those into plain data for a report. Package clusterschema makes a JSON Schema of them.
package describe

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

// An Input has the classes that can be described.
type Input struct {
	*input.Input
	sources input.Sources
	// unset are the ${VAR}s that have no value. The objects have a marker in the place of each.
	unset unsetVariables
}

// Load reads the sources. It needs neither the providers' CRDs, nor values for ${VAR}s.
// It returns an Input even with an error, so that its Secrets can be hidden.
func Load(sources input.Sources) (*Input, error) {
	sources.CRDs = nil
	sources.CRDsFrom = nil
	sources.Providers = nil
	sources.AllowMissingCRDs = true
	// Standard input may have to be read twice.
	sources.Streams = &manifest.Streams{}

	loaded, err := input.Load(sources)
	unset := unsetVariablesIn(err)
	if len(unset) == 0 {
		return &Input{Input: loaded, sources: sources}, err
	}

	withMarkers := sources
	withMarkers.Environment = unset.markers()
	maps.Copy(withMarkers.Environment, sources.Environment)
	marked, markedErr := input.Load(withMarkers)
	if markedErr != nil {
		// Either may be the cause: a mistake in a file, or a ${VAR} that stands for a block of YAML, as no marker can.
		problems := slices.Concat(model.ProblemsIn(err), model.ProblemsIn(markedErr))
		return &Input{Input: loaded, sources: sources}, model.Lack(problems...)
	}
	return &Input{Input: marked, sources: sources, unset: unset}, nil
}

// Choose returns the classes that have one of some names, each of which is NAME or NAMESPACE/NAME.
// Without names it returns all. Of copies of one class in several namespaces it returns only the first.
func (in *Input) Choose(names []string) ([]*input.Class, error) {
	if len(in.Classes) == 0 {
		return nil, model.Lack(model.Problem{Message: "the input has no ClusterClass"})
	}

	var known []string
	var chosen []*input.Class
	for _, class := range in.Classes {
		name := in.unset.restore(class.GetName())
		fullName := in.unset.restore(class.GetNamespace()) + "/" + name
		known = append(known, name, fullName)

		isWanted := len(names) == 0 || slices.Contains(names, name) || slices.Contains(names, fullName)
		isCopy := func(other *input.Class) bool {
			return other.GetName() == class.GetName() && model.Equal(other.Object.Object["spec"], class.Object.Object["spec"])
		}
		if isWanted && !slices.ContainsFunc(chosen, isCopy) {
			chosen = append(chosen, class)
		}
	}

	for _, name := range names {
		if !slices.Contains(known, name) {
			message := fmt.Sprintf("the input has no ClusterClass %q%s", name, suggest.Hint(name, known))
			return nil, model.Lack(model.Problem{Message: message})
		}
	}

	// The namespace depends on flags, and must not decide the order.
	slices.SortStableFunc(chosen, func(a, b *input.Class) int {
		return strings.Compare(in.unset.restore(a.GetName()), in.unset.restore(b.GetName()))
	})
	return chosen, nil
}

// ClassOf returns the class of the Cluster that has a name.
func (in *Input) ClassOf(clusterName string) (*input.Class, error) {
	cluster, err := in.SelectOne(clusterName, "--cluster NAMESPACE/NAME")
	if err != nil {
		return nil, err
	}
	if cluster.Class == nil {
		return nil, model.Reject(cluster.Problems...)
	}
	return cluster.Class, nil
}
