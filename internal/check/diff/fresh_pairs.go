package diff

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/check/lint/explore"
	"github.com/classcheck/classcheck/internal/check/patchcase"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
)

// MadeUpPairs returns a pair for each of some classes that no Cluster of the new input uses. Its two Clusters are as alike as the classes allow.
func (s Sides) MadeUpPairs(classes []*input.Class) []Pair {
	var pairs []Pair
	for _, class := range classes {
		if slices.ContainsFunc(s.After.Clusters, func(cluster *input.Cluster) bool { return cluster.Class == class }) {
			continue
		}

		pair := Pair{After: madeUpCluster(class), Case: "made up for ClusterClass " + class.GetName()}
		if old := s.predecessorOf(class); old != nil {
			pair.Before = madeUpCluster(old)
			pair.Before = withAllowedValues(pair.Before, pair.After.Variables())
			pair.After = withAllowedValues(pair.After, pair.Before.Variables())
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

// predecessorOf returns the old version of a class, or nil. If each side has one class, that may have been renamed.
func (s Sides) predecessorOf(class *input.Class) *input.Class {
	if len(s.Before.Classes) == 1 && len(s.After.Classes) == 1 {
		return s.Before.Classes[0]
	}
	return s.Before.Class(class.GetNamespace(), class.GetName())
}

// madeUpCluster is explore.Example with each worker named after its class, so that a new worker class renames no other.
func madeUpCluster(class *input.Class) *input.Cluster {
	cluster := explore.Example(class)
	for _, role := range cluster.Workers() {
		path, _ := input.TopologyPath(cluster.Unstructured, role)
		workerClass := path.Child("class").Text(cluster.Object.Object)
		named := model.Role(role.Group() + "/" + strings.ToLower(workerClass))
		cluster = withPossibleEdits(cluster, input.RemoveWorker(class.File.Name, role), input.AddWorker(class.File.Name, named, workerClass, new(1)))
	}
	return cluster
}

// withPossibleEdits returns a Cluster with those of some edits that can be made to it.
func withPossibleEdits(cluster *input.Cluster, edits ...input.Edit) *input.Cluster {
	for _, edit := range edits {
		if edited, err := cluster.Edited(edit); err == nil {
			cluster = edited
		}
	}
	return cluster
}

// withAllowedValues returns a Cluster that has as much of some variables as its class allows. It unsets those that are nil.
func withAllowedValues(cluster *input.Cluster, values map[string]any) *input.Cluster {
	root := rootOf(cluster.Class)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		schema, isDeclared := root.Properties[name]
		value := variables.Declared(&schema, values[name])
		// What only this class declares stays.
		if own, isObject := cluster.Variables()[name].(map[string]any); isObject && !variables.Allows(&schema, value) {
			value = withFieldsOf(own, value)
		}
		if isDeclared && (value == nil || variables.Allows(&schema, value)) {
			cluster = withPossibleEdits(cluster, input.Variable{Name: name, Value: value, Unset: value == nil}.By(cluster.Class.File.Name))
		}
	}
	return cluster
}

// withFieldsOf returns a copy of an object with the fields of another over its own.
func withFieldsOf(object map[string]any, other any) any {
	fields, isObject := other.(map[string]any)
	if !isObject {
		return other
	}
	merged := maps.Clone(object)
	maps.Copy(merged, fields)
	return merged
}

// Edited returns a pair with some edits made to both Clusters. The edits are for the new class,
// so the old Cluster gets only the variables and the workers that its own class has.
func (p Pair) Edited(edits ...input.Edit) (Pair, error) {
	after, err := p.After.Edited(edits...)
	if err != nil || p.Before == nil || p.Before.Class == nil {
		p.After = after
		return p, err
	}

	changed := map[string]any{}
	for name := range rootOf(p.Before.Class).Properties {
		if !model.Equal(p.After.Variables()[name], after.Variables()[name]) {
			changed[name] = after.Variables()[name]
		}
	}

	// The variables are set again, from the old ones, as far as the old class allows them.
	before := withPossibleEdits(p.Before, edits...)
	for name := range before.Variables() {
		own, isOwn := p.Before.Variables()[name]
		if !isOwn || !model.Equal(own, before.Variables()[name]) {
			before = withPossibleEdits(before, input.Variable{Name: name, Value: own, Unset: !isOwn}.By(before.File.Name))
		}
	}
	p.Before = withoutUnknownParts(withAllowedValues(before, changed), p.Before)
	p.After = after
	return p, nil
}

// withoutUnknownParts removes the workers and overrides that edits have given an old Cluster, and that its class does not know.
func withoutUnknownParts(cluster, unedited *input.Cluster) *input.Cluster {
	root := rootOf(cluster.Class)
	for _, role := range append(cluster.Workers(), model.RoleControlPlane) {
		if role != model.RoleControlPlane && cluster.ClassPath(role) == nil && !slices.Contains(unedited.Workers(), role) {
			cluster = withPossibleEdits(cluster, input.RemoveWorker("", role))
		}
		for name := range cluster.VariableUses() {
			if _, isDeclared := root.Properties[name]; !isDeclared && unedited.VariableUses()[name] == nil {
				cluster = withPossibleEdits(cluster, input.Variable{Role: role, Name: name, Unset: true}.By(""))
			}
		}
	}
	return cluster
}

// patchCases returns an outcome for each changed patch that shows more when it is switched on, or off, than the Clusters have shown.
// It starts from the first pair of each class, whose outcome is among the given ones.
func (c *Comparison) patchCases(ctx context.Context, outcomes []*Outcome) ([]*Outcome, []model.Notice) {
	var cases []*Outcome
	var notices []model.Notice
	isDone := map[model.Position]bool{}
	for i, pair := range c.Pairs {
		if pair.Before == nil || pair.Before.Class == nil || outcomes[i].Verdict() <= Refused || isDone[pair.After.Class.Position()] {
			continue
		}
		isDone[pair.After.Class.Position()] = true

		names := compareClasses(pair.Before.Class, pair.After.Class).changedPatches()
		if len(names) == 0 || len(outcomes[i].BaseRefusals) > 0 {
			continue
		}
		switcher := &switcher{Comparison: c, pair: pair, shown: outcomes[i]}
		switcher.inNew = patchcase.NewFinder(ctx, c.Engine, resume(pair.After), patchcase.Options{})
		switcher.inOld = patchcase.NewFinder(ctx, c.Engine, resume(pair.Before), patchcase.Options{})

		// Each patch has two places: one for on, and one for off.
		found := make([]*Outcome, 2*len(names))
		warnings := make([][]model.Notice, len(found))
		c.Engine.Each(len(found), func(j int) { found[j], warnings[j] = switcher.outcomeOf(ctx, names[j/2], j%2 == 0) })
		for _, outcome := range withoutRepeatedCases(found) {
			cases = append(cases, outcome)
			c.Switched = append(c.Switched, *outcome.pair)
			outcome.pair = nil
		}
		notices = append(notices, slices.Concat(warnings...)...)
	}
	return cases, notices
}

// withoutRepeatedCases drops the outcomes that are nil, and joins those that are the same for several patches.
func withoutRepeatedCases(outcomes []*Outcome) []*Outcome {
	var kept []*Outcome
	for _, outcome := range slices.DeleteFunc(outcomes, func(outcome *Outcome) bool { return outcome == nil }) {
		index := slices.IndexFunc(kept, func(other *Outcome) bool { return other.signature() == outcome.signature() })
		if index < 0 {
			kept = append(kept, outcome)
			continue
		}
		kept[index].Case += ", or " + outcome.Case
	}
	return kept
}

// madeUpLabel stands in place of a file for the values that switch a patch on.
const madeUpLabel = "made up"

// A switcher switches the patches of one pair.
type switcher struct {
	*Comparison
	pair Pair
	// shown is the outcome of the pair as it is.
	shown        *Outcome
	inNew, inOld *patchcase.Finder
}

// outcomeOf compares the pair with a patch switched on or off. It returns nil if that shows nothing further.
func (s *switcher) outcomeOf(ctx context.Context, name string, isOn bool) (*Outcome, []model.Notice) {
	pair, err := s.switched(ctx, name, isOn)
	if errors.Is(err, errNoValues) && !isOn {
		return nil, nil
	}
	if err != nil {
		position := s.pair.After.Class.LocatePatch(name)
		return nil, []model.Notice{consequence(model.Problem{Position: position, Patch: name, Message: "what it does is not shown: " + err.Error()})}
	}

	pair.isSwitched = true
	outcome := newOutcome(pair)
	outcome.pair = &pair
	_, _, err = s.compareFresh(ctx, pair, outcome)
	outcome.record(nil, err)
	outcome.Changes = withoutFields(outcome.Changes, func(change Change, field Field) bool {
		return s.shown.has(change, field) || (change.Role == model.RoleCluster && field.Cause.File == madeUpLabel)
	})
	outcome.Changes = slices.DeleteFunc(outcome.Changes, func(change Change) bool {
		return change.Action != Updated && slices.ContainsFunc(s.shown.Changes, func(other Change) bool { return other.Role == change.Role })
	})
	if outcome.Verdict() == Unchanged {
		return nil, nil
	}
	return outcome, nil
}

// has reports whether an outcome has the same change to a field.
func (o *Outcome) has(change Change, field Field) bool {
	isSame := func(other Field) bool {
		return other.Path == field.Path && model.JSON(other.Before) == model.JSON(field.Before) && model.JSON(other.After) == model.JSON(field.After)
	}
	return slices.ContainsFunc(o.Changes, func(other Change) bool { return other.Role == change.Role && slices.ContainsFunc(other.Fields, isSame) })
}

var errNoValues = errors.New("no values were found with which it runs; give a Cluster or a suite that has some")

// switched returns the pair with the values that switch a patch on or off in the new class or, if that has lost it, in the old.
func (s *switcher) switched(ctx context.Context, name string, isOn bool) (Pair, error) {
	isNamed := func(patch clusterv1.ClusterClassPatch) bool { return patch.Name == name }
	finder := s.inNew
	start := s.pair
	isRemoved := !slices.ContainsFunc(finder.Patches(), isNamed)
	if isRemoved {
		finder = s.inOld
		start.Before, start.After = start.After, start.Before
	}

	found, err := finder.Find(ctx, finder.Patches()[slices.IndexFunc(finder.Patches(), isNamed)], isOn)
	if err != nil {
		return Pair{}, err
	}
	if found == nil {
		return Pair{}, errNoValues
	}

	pair, err := start.Edited(found.Edits(madeUpLabel)...)
	if isRemoved {
		pair.Before, pair.After = pair.After, pair.Before
	}
	state := " off"
	if isOn {
		state = " on"
	}
	pair.Case = "with patch " + name + state + settingsText(found, start.After)
	return pair, err
}

// settingsText says what a case changes in a Cluster.
func settingsText(c *patchcase.Case, cluster *input.Cluster) string {
	var settings []string
	if c.Version != "" {
		settings = append(settings, "version "+c.Version)
	}
	current := variables.Defaulted(rootOf(cluster.Class), cluster.Variables())
	for _, name := range slices.Sorted(maps.Keys(c.Variables)) {
		whole := difference{label: name, before: side{value: current[name], present: true}, after: side{value: c.Variables[name], present: true}}
		for _, found := range whole.split() {
			settings = append(settings, found.label+"="+briefOrNone(found.after.value))
		}
	}
	for _, role := range slices.Sorted(maps.Keys(c.Workers)) {
		settings = append(settings, "a worker of class "+c.Workers[role])
	}
	if len(settings) == 0 {
		return ""
	}
	return " (" + model.List(settings) + ")"
}
