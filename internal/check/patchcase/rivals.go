package patchcase

import (
	"context"
	"reflect"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/model"
)

// A rivalry reports whether two patches may get in each other's way.
type rivalry func(a, b clusterv1.ClusterClassPatch) bool

// withoutRivals returns the Cluster's values with the rivals of a patch switched off, as far as that can be done.
func (f *Finder) withoutRivals(ctx context.Context, patch clusterv1.ClusterClassPatch, areRivals rivalry) values {
	alone := f.start
	for _, other := range f.patches {
		if other.Name == patch.Name || other.EnabledIf == "" || !areRivals(patch, other) {
			continue
		}
		if settings := newSearch(f, other, false, alone).settings(ctx); len(settings) > 0 {
			alone = settings[0].values
		}
	}
	return alone
}

// writeSameObject reports whether two patches have a selector in common.
func writeSameObject(a, b clusterv1.ClusterClassPatch) bool {
	for _, first := range a.Definitions {
		if slices.ContainsFunc(b.Definitions, func(second clusterv1.PatchDefinition) bool { return reflect.DeepEqual(first.Selector, second.Selector) }) {
			return true
		}
	}
	return false
}

// writeSameField reports whether one patch writes at or below where another does. To append to one list does not count.
func writeSameField(a, b clusterv1.ClusterClassPatch) bool {
	for _, first := range placesOf(a) {
		for _, second := range placesOf(b) {
			if strings.HasPrefix(first, second) || strings.HasPrefix(second, first) {
				return true
			}
		}
	}
	return false
}

// placesOf returns the kind and the path of each of a patch's operations, other than those that append.
func placesOf(patch clusterv1.ClusterClassPatch) []string {
	var places []string
	for _, definition := range patch.Definitions {
		for _, operation := range definition.JSONPatches {
			if !strings.HasSuffix(operation.Path, "/-") {
				places = append(places, definition.Selector.Kind+operation.Path+"/")
			}
		}
	}
	return places
}

// overwritten counts the operations of a patch whose effect another patch undoes in a case.
func overwritten(c *Case, patch string) int {
	count := 0
	for _, object := range c.Step.Topology.Trace().Objects {
		for _, operation := range object.Operations() {
			if operation.Patch == patch && operation.Fate == model.Overwritten && operation.OverwrittenBy.Patch != patch {
				count++
			}
		}
	}
	return count
}
