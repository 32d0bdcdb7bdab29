package suite

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

// The functions in this file find mistakes in the env of a test or a step: a misspelt name,
// or a value that changes nothing that the step reads. The test could otherwise pass without using the value.

// envReference matches the start of a ${VAR}. Its group is the name.
var envReference = regexp.MustCompile(`\$\{\s*(\w+)`)

// checkEnvIsSpeltRight returns an error if the test sets a ${VAR} that its files lack, and they have one of
// nearly that name. Any other unused value may be there for another combination of a matrix, or for a step.
func (c *Case) checkEnvIsSpeltRight(loaded *input.Input) error {
	if len(c.test.Env) == 0 {
		return nil
	}
	names := envNamesIn(loaded)
	notSetByTest := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, isSet := c.test.Env[name]
		return isSet
	})

	for _, name := range slices.Sorted(maps.Keys(c.test.Env)) {
		if _, used := loaded.Substituted[name]; used || slices.Contains(names, name) {
			continue
		}
		if hint := suggest.Hint(name, notSetByTest); hint != "" && !c.stepsUseEnv(name) {
			return fmt.Errorf("the test's files have no ${%s}%s", name, hint)
		}
	}
	return nil
}

// envNamesIn returns the names of the ${VAR}s in the files of an input, whether they were given a value or have a default.
func envNamesIn(loaded *input.Input) []string {
	names := slices.Collect(maps.Keys(loaded.Substituted))
	for _, file := range input.Files(loaded.Classes, loaded.Clusters) {
		for _, match := range envReference.FindAllStringSubmatch(file.Text, -1) {
			names = append(names, match[1])
		}
	}
	return names
}

// stepsUseEnv reports whether the files of any step have a ${VAR} that the test sets.
func (c *Case) stepsUseEnv(name string) bool {
	return slices.ContainsFunc(c.updates, func(s step) bool {
		if s.classSources == nil {
			return false
		}
		loaded, _ := input.Load(withoutCRDs(*s.classSources)) // The step itself reports an error.
		_, used := loaded.Substituted[name]
		return used
	})
}

// changesOnlyClusters reports whether the value that a step gives a ${VAR}, in place
// of the test's, makes a difference to a Cluster and none to the classes and their templates.
func (e *execution) changesOnlyClusters(stepSources input.Sources, name string) bool {
	without := withoutCRDs(stepSources)
	without.Env = maps.Clone(stepSources.Env)
	delete(without.Env, name)
	if value, isSet := e.result.sources.Env[name]; isSet {
		without.Env[name] = value
	}

	// If only the step gives it a value, there is nothing to compare with.
	before, err := e.runner.loadInput(without)
	if err != nil {
		return false
	}
	after, err := e.runner.loadInput(withoutCRDs(stepSources))
	if err != nil {
		return false
	}

	sameCluster := func(a, b *input.Cluster) bool { return model.Equal(a.Object.Object, b.Object.Object) }
	return slices.EqualFunc(before.Classes, after.Classes, (*input.Class).Equal) && !slices.EqualFunc(before.Clusters, after.Clusters, sameCluster)
}

// withoutCRDs returns sources that load quickly, for a look at their manifests alone.
func withoutCRDs(sources input.Sources) input.Sources {
	sources.CRDs = nil
	sources.CRDsFrom = nil
	sources.Providers = nil
	return sources
}
