package patchcase

import (
	"context"
	"maps"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/check/lint/explore"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/engine/driver/trace"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/gotemplate"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
)

// maxEvaluations bounds how many settings one condition is evaluated with.
const maxEvaluations = 400

// A search is for one side of one patch's condition.
type search struct {
	*Finder
	patch clusterv1.ClusterClassPatch
	isOn  bool
	// from are the values to start from.
	from values
	// condition is the analysis of the patch's enabledIf. It is empty if there is none.
	condition *gotemplate.Template
	// err is set once the condition has not ended in time.
	err error
}

func newSearch(f *Finder, patch clusterv1.ClusterClassPatch, isOn bool, from values) *search {
	condition, err := gotemplate.AnalyseCondition(patch.EnabledIf)
	if err != nil {
		condition = &gotemplate.Template{} // Cluster API refuses the class.
	}
	return &search{Finder: f, patch: patch, isOn: isOn, from: from, condition: condition}
}

// A setting is what a condition depends on.
type setting struct {
	values values
	// version is empty for the Cluster's own.
	version string
	// changes counts its differences from the Cluster.
	changes int
}

// settings returns a few settings that put the condition on the wanted side, those with the fewest changes first.
func (s *search) settings(ctx context.Context) []setting {
	all := []setting{{values: s.from}}
	if s.readsVersion() {
		for _, version := range explore.OtherVersions(s.cluster) {
			all = append(all, setting{values: s.from, version: version, changes: 1})
		}
	}

	for _, name := range s.settableNames(s.condition.References) {
		for _, earlier := range all[:min(len(all), maxEvaluations)] {
			for _, choice := range s.choicesFor(name) {
				changed := variables.Defaulted(s.root, variables.With(earlier.values, name, choice))
				if !model.Equal(changed, earlier.values) {
					all = append(all, setting{values: changed, version: earlier.version, changes: earlier.changes + 1})
				}
			}
		}
		slices.SortStableFunc(all, func(a, b setting) int { return a.changes - b.changes })
	}

	// A condition that wants all of many variables is beyond that bound, so the two extremes are tried too.
	all = append(all[:min(len(all), maxEvaluations)], s.extremes()...)

	var fitting []setting
	for _, each := range all {
		if len(fitting) < maxSettings && s.holds(ctx, each) {
			fitting = append(fitting, each)
		}
	}
	return fitting
}

// extremes returns the setting with all that the condition reads switched on, and that with all of it unset.
func (s *search) extremes() []setting {
	on := s.from
	off := s.from
	for _, name := range s.settableNames(s.condition.References) {
		on = variables.With(on, name, variables.Sample(variables.Follow(s.root, name).Schema, variables.Most))
		off = variables.With(off, name, variables.Unset)
	}
	return []setting{{values: on}, {values: variables.Defaulted(s.root, off)}}
}

// readsVersion reports whether the condition reads a builtin version of Kubernetes.
func (s *search) readsVersion() bool {
	return slices.ContainsFunc(s.condition.References, func(reference gotemplate.Reference) bool {
		name := reference.Name
		return len(name) > 0 && name[0] == variables.Builtin && name[len(name)-1] == "version"
	})
}

// settableNames returns the declared variables and properties that some references read, each once and parents first.
// A name ends at a list if it is about all items, or about one that the Cluster's list lacks.
func (f *Finder) settableNames(references []gotemplate.Reference) []gotemplate.Name {
	var names []gotemplate.Name
	for _, reference := range references {
		name := reference.Name
		for length := 1; length < len(name); length++ {
			parent := variables.Follow(f.root, name[:length]).Schema
			_, hasItem := variables.Values(f.start, name[:length+1])
			if parent == nil || (parent.Items != nil && !hasItem) || name[length] == gotemplate.Any {
				name = name[:length]
			}
		}

		if len(name) == 0 || variables.Follow(f.root, name).Schema == nil || (f.IsSecret != nil && f.IsSecret(f.start[name[0]])) {
			continue
		}
		if !slices.ContainsFunc(names, func(other gotemplate.Name) bool { return slices.Equal(other, name) }) {
			names = append(names, name)
		}
	}
	slices.SortStableFunc(names, func(a, b gotemplate.Name) int { return len(a) - len(b) })
	return names
}

// choicesFor returns the values of a name that may turn the condition: none, a sample, those that it is compared with, and an empty one.
func (s *search) choicesFor(name gotemplate.Name) []any {
	schema := variables.Follow(s.root, name).Schema
	candidates := variables.Members(schema)
	if candidates == nil {
		for _, literal := range s.condition.Literals {
			candidates = append(candidates, nearLiteral(literal)...)
		}
		candidates = append(candidates, variables.Sample(schema, variables.Least), variables.Sample(schema, variables.Most))
		// A provider may want a size of memory or of a disk to be large, and round.
		candidates = append(candidates, int64(4096), "", int64(0), []any{}, values{})
	}

	choices := slices.DeleteFunc(candidates, func(candidate any) bool { return !variables.Allows(schema, candidate) })
	return append([]any{variables.Unset}, choices...)
}

// nearLiteral returns a string that a condition has, or a number with its neighbours.
func nearLiteral(literal any) []any {
	if number, isNumber := literal.(float64); isNumber {
		return []any{int64(number), int64(number) + 1, int64(number) - 1}
	}
	// That word is the condition's result.
	if literal == "true" {
		return nil
	}
	return []any{literal}
}

// holds reports whether a setting puts the condition on the wanted side. A patch is on if it is so for any object.
func (s *search) holds(ctx context.Context, wanted setting) bool {
	if s.patch.EnabledIf == "" {
		return s.isOn
	}
	if s.err != nil {
		return false
	}

	place := model.Problem{Position: s.cluster.Class.LocatePatch(s.patch.Name), Patch: s.patch.Name, Message: "with made-up values, enabledIf"}
	isEnabled, err := engine.Bounded(ctx, s.engine, place, func(context.Context, func(model.Problem)) bool { return s.isEnabled(wanted) })
	s.err = err
	return err == nil && isEnabled == s.isOn
}

// isEnabled evaluates the condition.
func (s *search) isEnabled(wanted setting) bool {
	replaceVersion := strings.NewReplacer().Replace
	if wanted.version != "" {
		replaceVersion = strings.NewReplacer(input.TopologyVersion(s.cluster.Object), wanted.version).Replace
	}

	return slices.ContainsFunc(s.scopes(), func(builtin any) bool {
		all := values{variables.Builtin: model.ReplaceText(builtin, replaceVersion)}
		maps.Copy(all, wanted.values)
		result, _ := trace.Evaluate(s.patch.EnabledIf, all) // A condition that fails is not true.
		return result == true
	})
}

// scopes returns the builtin variables to evaluate the condition with. One is enough if it reads none.
func (s *search) scopes() []any {
	if strings.Contains(s.patch.EnabledIf, variables.Builtin) {
		return s.builtins
	}
	return s.builtins[:1]
}
