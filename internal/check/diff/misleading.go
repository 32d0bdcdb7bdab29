package diff

import (
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// The functions in this file warn of updates that go through, and do not do what their authors expect.

// unreachedBounds warns of each worker whose autoscaler bounds have moved past its replicas. Nothing scales it for that alone.
func unreachedBounds(before, after *model.Topology, cluster *input.Cluster) []model.Notice {
	var notices []model.Notice
	for _, role := range cluster.Workers() {
		old := before.Select(role)
		current := after.Select(role)
		if len(old) == 0 || len(current) == 0 {
			continue
		}

		replicas, _, _ := unstructured.NestedInt64(current[0].Object, "spec", "replicas")
		for _, bound := range autoscalerBounds {
			value := current[0].GetAnnotations()[bound.annotation]
			size, err := strconv.ParseInt(value, 10, 64)
			if err != nil || value == old[0].GetAnnotations()[bound.annotation] || !bound.excludes(size, replicas) {
				continue
			}

			path, _ := input.TopologyPath(cluster.Unstructured, role)
			notices = append(notices, consequence(model.Problem{
				Position: cluster.Locate(path.Child("metadata", "annotations", bound.annotation)),
				Object:   string(role),
				Message: fmt.Sprintf("the autoscaler's %s becomes %d, but that scales nothing: the replicas stay as they are, here %d, which is %s",
					bound.name, size, replicas, bound.consequence),
			}))
		}
	}
	return notices
}

// autoscalerBounds describes the two annotations that bound the replicas of a worker.
var autoscalerBounds = []struct {
	name, annotation, consequence string
	excludes                      func(size, replicas int64) bool
}{
	{
		name:        "min-size",
		annotation:  clusterv1.AutoscalerMinSizeAnnotation,
		consequence: "below it; the autoscaler grows a group to its minimum only with --enforce-node-group-min-size",
		excludes:    func(size, replicas int64) bool { return replicas < size },
	},
	{
		name:        "max-size",
		annotation:  clusterv1.AutoscalerMaxSizeAnnotation,
		consequence: "above it; the autoscaler removes only the nodes that it does not need",
		excludes:    func(size, replicas int64) bool { return replicas > size },
	},
}

// unrolledPools warns of each MachinePool of which only the bootstrap configuration changes.
// Cluster API edits that in place, so a provider that watches the reference to it sees no change.
func (o *Outcome) unrolledPools(before, after *model.Topology) []model.Notice {
	isSame := func(role model.Role, path fieldpath.Path) bool {
		old, _ := path.Lookup(before.Select(role)[0].Object)
		current, _ := path.Lookup(after.Select(role)[0].Object)
		return model.Equal(old, current)
	}

	var notices []model.Notice
	for _, change := range o.Changes {
		pool := change.Role.Owner()
		isOfPool := pool.Group() == model.GroupMachinePool && change.Role == pool.Bootstrap() && change.Action == Updated
		if !isOfPool || isSame(change.Role, fieldpath.Keys("spec")) {
			continue
		}
		if !isSame(pool, fieldpath.Keys("spec", "template", "spec")) || !isSame(pool.Infrastructure(), fieldpath.Keys("spec")) {
			continue
		}

		first := max(0, slices.IndexFunc(change.Fields, func(field Field) bool { return field.Cause.Patch != "" }))
		notices = append(notices, consequence(model.Problem{
			Position: change.Fields[first].Cause.Position,
			Object:   string(pool),
			Message: fmt.Sprintf("only its %s changes, in place and under the same name, so its running machines may never get the change; "+
				"check that the provider watches the bootstrap data, or replace the machines yourself", change.Kind),
		}))
	}
	return notices
}
