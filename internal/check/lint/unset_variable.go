package lint

import (
	"slices"

	"github.com/classcheck/classcheck/internal/engine/wording"
	"github.com/classcheck/classcheck/internal/input/gotemplate"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// unsetVariable reports an optional variable or property that is used where nothing has tested it.
// Each name gets one finding, since one default mends all its uses. That is an error at the first use
// that does harm in one of the user's Clusters, or else a warning at the first use that could do harm.
func unsetVariable(c *class) []Finding {
	var errs, warnings unsetFindings
	for s, reference := range c.references() {
		walk := s.follow(reference.Name)
		optional, found := s.firstUnguarded(reference, walk.Optional)
		if reference.Tolerant || !found {
			continue
		}

		harms := s.harmsOfUnset(reference.Name)
		if first := slices.IndexFunc(harms, harm.isInUsersCluster); first >= 0 {
			object := harms[first].object
			unset := firstUnset(object.Variables, reference.Name)
			errs.add(unset, harms, s.finding(Error, reference.Line, "%s is not set for %s of %s, so %s; %s",
				reference.Name, object.Role, object.cluster.Title(), s.consequenceOfUnset(), s.adviceForUnset(unset)))
			continue
		}

		// A builtin counts only where it is seen unset. A class may expect its Clusters
		// to have networks, replicas or a label, and has no way to declare that.
		if len(harms) == 0 && (walk.Constrained || isBuiltin(optional) || s.toleratesUnset(optional)) {
			continue
		}
		warnings.add(optional, harms, s.finding(Warning, reference.Line,
			"%s may be unset, and then %s; %s", optional, s.consequenceOfUnset(), s.adviceForUnset(optional)))
	}

	warnings = slices.DeleteFunc(warnings, func(warning *unsetFinding) bool { return errs.find(warning.name) != nil })
	return slices.Concat(errs, warnings).list()
}

// An unsetFinding is the finding about one name, with the further patches that use it.
type unsetFinding struct {
	Finding
	name         gotemplate.Name
	otherPatches []string
}

// unsetFindings has one finding for each name.
type unsetFindings []*unsetFinding

// find returns the finding about a name, or nil.
func (f unsetFindings) find(name gotemplate.Name) *unsetFinding {
	for _, finding := range f {
		if slices.Equal(finding.name, name) {
			return finding
		}
	}
	return nil
}

// add records one use of a name, and the harm that it does. The finding is kept only for the first use.
func (f *unsetFindings) add(name gotemplate.Name, harms []harm, finding Finding) {
	first := f.find(name)
	if first == nil {
		first = &unsetFinding{Finding: finding, name: name}
		*f = append(*f, first)
	}

	if first.Patch != finding.Patch && !slices.Contains(first.otherPatches, finding.Patch) {
		first.otherPatches = append(first.otherPatches, finding.Patch)
	}
	for _, each := range harms {
		first.explains = append(first.explains, each.operation)
	}
}

// list returns the findings, each with its further patches in its hint.
func (f unsetFindings) list() []Finding {
	var findings []Finding
	for _, finding := range f {
		if len(finding.otherPatches) > 0 {
			finding.Hint += " (likewise in " + model.List(finding.otherPatches) + ")"
		}
		findings = append(findings, finding.Finding)
	}
	return findings
}

// firstUnset returns the shortest start of a name that has no value.
func firstUnset(values map[string]any, name gotemplate.Name) gotemplate.Name {
	for length := 1; length < len(name); length++ {
		if _, isSet := variables.Values(values, name[:length]); !isSet {
			return name[:length]
		}
	}
	return name
}

// isBuiltin reports whether a name leads into the builtins.
func isBuiltin(name gotemplate.Name) bool {
	return name[0] == variables.Builtin
}

// consequenceOfUnset says what happens when the site reads a value that is not set.
func (s *site) consequenceOfUnset() string {
	if s.isTemplate() {
		return "the template fails or gives <no value> or null"
	}
	return "the patch fails"
}

// adviceForUnset says how to make the site's use of an optional name safe.
func (s *site) adviceForUnset(optional gotemplate.Name) string {
	switch {
	case isBuiltin(optional):
		return "give it in the Cluster, or guard the use"
	case s.isCondition:
		return "make " + optional.String() + " required, give it a default, or test it first with and"
	default:
		return "make " + optional.String() + " required, give it a default, or guard the use with enabledIf or if"
	}
}

// A harm is an operation that failed, or wrote a missing value, for an object for which a name is unset.
type harm struct {
	object    tracedObject
	operation *model.Operation
}

// isInUsersCluster reports whether the object's Cluster is one that the user gave.
func (h harm) isInUsersCluster() bool { return !h.object.cluster.MadeUp.Whole }

// harmsOfUnset returns the harm that the site's operation does wherever a name is unset.
func (s *site) harmsOfUnset(name gotemplate.Name) []harm {
	var harms []harm
	for object, operation := range s.executions() {
		_, isSet := variables.Values(object.Variables, name)
		if !isSet && (operation.Error != "" || countMissingValues(operation.Value) > 0) {
			harms = append(harms, harm{object: object, operation: operation})
		}
	}
	return harms
}

// countMissingValues counts what unset values leave in a template's result: nulls, and Go's placeholders in strings and keys.
func countMissingValues(result any) int {
	count := 0
	for _, leaf := range fieldpath.Path(nil).Leaves(result) {
		text, _ := leaf.Value.(string)
		count += wording.CountMissingValues(text + leaf.Path.String())
		if leaf.Value == nil {
			count++
		}
	}
	return count
}

// toleratesUnset finds the guards that reading the template does not, by running it with everything set
// and then without the name. It reports whether that turns the patch off, or changes the result without harm.
func (s *site) toleratesUnset(name gotemplate.Name) bool {
	allSet := variables.SampleAll(s.scopeOf(name), variables.Most)
	nameUnset := variables.With(allSet, name, variables.Unset)

	if s.condition != nil {
		enabledIfSet, _ := s.condition.evaluate(allSet)
		enabledIfUnset, err := s.condition.evaluate(nameUnset)
		if err == nil && enabledIfSet == true && enabledIfUnset != true {
			return true
		}
	}
	if !s.isTemplate() {
		return false
	}

	resultIfSet, err := s.evaluate(allSet)
	if err != nil {
		return false
	}
	resultIfUnset, err := s.evaluate(nameUnset)
	if err != nil {
		return false
	}
	// Equal results prove nothing, since the samples may not have reached the use.
	if model.Equal(resultIfSet, resultIfUnset) {
		return false
	}
	return countMissingValues(resultIfUnset) <= countMissingValues(resultIfSet)
}
