package guess

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/input/manifest"
)

// An Example is a file in which a repository gives values to its templates' ${VAR}s.
type Example struct {
	Path   string
	values map[string]string
	// isFinal is set if the values have been chosen already, and so come even before a template's empty default.
	isFinal bool
}

// Examples are the files of one repository, the best first.
type Examples []Example

var (
	// exampleName matches the names of env files that are meant to be shared, such as envfile.example.
	// Any other env file may hold real credentials, and is read only if the user names it.
	exampleName = regexp.MustCompile(`(?i)^\.?(env|envrc|envfile|[\w-]+\.env)[._-](example|sample|template|dist)(\.sh)?$|(^|[._-])(example|sample)\.env(rc)?$`)
	// e2eSection matches the sections of an e2e configuration beside its variables.
	e2eSection = regexp.MustCompile(`(?m)^(providers|intervals|managementClusterName):`)
	// variablesSection matches the section that has its variables.
	variablesSection = regexp.MustCompile(`(?m)^variables:`)
)

// IsExampleEnvFile reports whether a file is named like an example of an env file.
func IsExampleEnvFile(path string) bool {
	return exampleName.MatchString(filepath.Base(path))
}

// IsE2EConfig reports whether a YAML file is a configuration of Cluster API's e2e framework.
func IsE2EConfig(path, text string) bool {
	if !strings.Contains(text, "variables:") || !variablesSection.MatchString(text) {
		return false
	}
	return e2eSection.MatchString(text) || strings.Contains(filepath.ToSlash(path), "e2e")
}

// ReadExamples reads the files, which must be in the order of preference. It passes over what it cannot read.
func ReadExamples(paths []string) Examples {
	var examples Examples
	for _, path := range paths {
		values := manifest.ReadExampleValues(path)

		// An e2e configuration has values such as ${REGION:-north}. Only their defaults count, since the environment is not read.
		withoutValues := manifest.NewReader(map[string]string{}, nil)
		for name, value := range values {
			expanded, err := withoutValues.Substitute(value)
			if err != nil || strings.Trim(expanded, ". ") == "" {
				delete(values, name)
				continue
			}
			values[name] = expanded
		}
		examples = append(examples, Example{Path: path, values: values})
	}
	return examples
}

// ExampleOf returns an example that has the values of some guesses.
func ExampleOf(guesses []Guess) Example {
	example := Example{Path: "another version", values: map[string]string{}, isFinal: true}
	for _, guess := range guesses {
		example.values[guess.Name] = guess.Value
	}
	return example
}

// For returns the examples in the order of preference for a manifest. Those in its own folder come first.
func (e Examples) For(path string) Examples {
	var near, far Examples
	for _, example := range e {
		if filepath.Dir(example.Path) == filepath.Dir(path) {
			near = append(near, example)
		} else {
			far = append(far, example)
		}
	}
	return slices.Concat(near, far)
}

// IsTrue reports whether any of the files sets a variable to true.
func (e Examples) IsTrue(name string) bool {
	return slices.ContainsFunc(e, func(example Example) bool { return example.values[name] == "true" })
}
