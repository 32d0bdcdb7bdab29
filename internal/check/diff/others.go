package diff

import (
	"slices"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// OtherChanges returns how the objects differ that go to no server, such as a ConfigMap with an add-on.
// They are compared as they are written. Of a Secret it says only that it differs.
func (s Sides) OtherChanges() []Change {
	find := func(objects []*manifest.Object, wanted *manifest.Object) int {
		return slices.IndexFunc(objects, func(object *manifest.Object) bool { return object.Title() == wanted.Title() })
	}
	changeOf := func(object *manifest.Object, action Action) Change {
		return Change{Role: model.Other(object.GetKind(), object.GetName()), Kind: object.GetKind(), Action: action}
	}

	var changes []Change
	for _, object := range s.After.Unapplied {
		index := find(s.Before.Unapplied, object)
		if index < 0 {
			changes = append(changes, changeOf(object, Created))
			continue
		}

		old := s.Before.Unapplied[index]
		found := differences(old.Object, object.Object)
		change := changeOf(object, Updated)
		for _, each := range found {
			source, path := pickSide(each, old, object)
			field := newField(each)
			field.Cause = Cause{Source: model.SourceTemplate, Position: source.Locate(path)}
			if object.GetKind() != "Secret" {
				change.Fields = append(change.Fields, field)
			}
		}
		if len(found) > 0 {
			changes = append(changes, change)
		}
	}

	for _, old := range s.Before.Unapplied {
		if find(s.After.Unapplied, old) < 0 {
			changes = append(changes, changeOf(old, Deleted))
		}
	}
	return changes
}

// goneClusters returns an outcome for each Cluster of the base that the new input has lost.
func (c *Comparison) goneClusters() []*Outcome {
	var outcomes []*Outcome
	for _, old := range c.Before.Clusters {
		isCompared := slices.ContainsFunc(c.Pairs, func(pair Pair) bool { return pair.Before != nil && pair.Before.Position() == old.Position() })
		if !isCompared && !old.Dumped && c.After.Cluster(old.FullName()) == nil {
			gone := Change{Role: model.RoleCluster, Kind: old.GetKind(), Action: Deleted}
			outcomes = append(outcomes, &Outcome{Namespace: old.GetNamespace(), Name: old.GetName(), IsFresh: true, Changes: []Change{gone}})
		}
	}
	return outcomes
}

// FreshPair returns the pair of a Cluster of the new input. If each side has one Cluster, that may have been renamed.
func (s Sides) FreshPair(cluster *input.Cluster) Pair {
	pair := Pair{Before: s.Before.Cluster(cluster.FullName()), After: cluster}
	isRenamed := pair.Before == nil && len(s.Before.Clusters) == 1 && len(s.After.Clusters) == 1
	if !isRenamed || !input.HasTopology(s.Before.Clusters[0].Object) || s.Before.Clusters[0].GetNamespace() != cluster.GetNamespace() {
		return pair
	}

	// With its old name, nearly every object would differ.
	old := s.Before.Clusters[0]
	renamed := old.DeepCopy()
	renamed.SetName(cluster.GetName())
	pair.Before = old.WithSource(old.WithContent(renamed))
	pair.Case = "(" + old.GetName() + " before)"
	return pair
}
