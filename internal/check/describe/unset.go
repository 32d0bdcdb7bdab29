package describe

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/model"
)

// noValueMessage matches the problem of a ${VAR} that has no value, and captures the name.
var noValueMessage = regexp.MustCompile(`^\$\{(\w+)\} has no value`)

// An unsetVariable is a ${VAR} that the user gave no value.
type unsetVariable struct {
	name string
	// marker is the value that it gets. Unlike the text ${VAR}, that is valid in a name and in any style of YAML.
	marker string
	// problem asks the user for the value.
	problem model.Problem
}

// unsetVariables are those of one input.
type unsetVariables []unsetVariable

// unsetVariablesIn returns the ${VAR}s that an error of input.Load asks for.
func unsetVariablesIn(err error) unsetVariables {
	if err == nil {
		return nil
	}

	var unset unsetVariables
	for _, problem := range model.ProblemsIn(err) {
		match := noValueMessage.FindStringSubmatch(problem.Message)
		if match == nil {
			continue
		}
		name := match[1]
		if !slices.ContainsFunc(unset, func(other unsetVariable) bool { return other.name == name }) {
			marker := fmt.Sprintf("zzunset%dzz", len(unset))
			unset = append(unset, unsetVariable{name: name, marker: marker, problem: problem})
		}
	}
	return unset
}

// markers returns the marker of each variable by its name.
func (u unsetVariables) markers() map[string]string {
	markers := map[string]string{}
	for _, variable := range u {
		markers[variable.name] = variable.marker
	}
	return markers
}

// restore puts ${VAR} back in the place of each marker.
func (u unsetVariables) restore(text string) string {
	for _, variable := range u {
		text = strings.ReplaceAll(text, variable.marker, "${"+variable.name+"}")
	}
	return text
}

// restoreVariables is restore for all the text in the definitions of some variables.
func (u unsetVariables) restoreVariables(marked []Definition) ([]Definition, error) {
	var restored []Definition
	err := json.Unmarshal([]byte(u.restore(model.JSON(marked))), &restored)
	return restored, err
}

// problemsIn returns the problem of each variable whose marker is somewhere in some values.
func (u unsetVariables) problemsIn(values ...any) []model.Problem {
	text := model.JSON(values)

	var problems []model.Problem
	for _, variable := range u {
		if strings.Contains(text, variable.marker) {
			problems = append(problems, variable.problem)
		}
	}
	return problems
}
