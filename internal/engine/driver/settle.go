package driver

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/engine/diagnose"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// A Cluster has settled when reconciling it once more would change nothing.
// The functions here find the reasons why one does not get there.

// MaxPasses is how often a class or a Cluster is reconciled at most. It is ample: a class settles in
// three passes and a Cluster in two, or in three if a patch reads a generated name.
const MaxPasses = 8

const (
	pausedMessage   = "Cluster API does nothing while this is set"
	unsettledPrefix = "the topology never settles: "
)

// settle is Driver.SettleCluster, for a Cluster that can be reconciled at all.
func (s *Session) settle(ctx context.Context, cluster *input.Cluster, createdRevision string) (topology *model.Topology, isUpgrading bool, err error) {
	if err := model.Reject(obstacles(cluster)...); err != nil {
		return nil, false, err
	}
	topology, isUpgrading, err = s.driver.SettleCluster(ctx, s, cluster, createdRevision)
	if err != nil {
		return topology, isUpgrading, err
	}
	return topology, isUpgrading, s.checkPatchesOnTarget(topology)
}

// obstacles finds what would make the reconciler do nothing, and workers that would overwrite
// each other. The result of the latter would depend on their order in a map.
func obstacles(cluster *input.Cluster) []model.Problem {
	var problems []model.Problem
	for _, path := range cluster.Pauses() {
		problems = append(problems, cluster.Problem(model.StageReconcile, path, pausedMessage))
	}
	for _, collision := range cluster.NameCollisions() {
		roles := strings.Join(collision.Roles, " and ")
		message := fmt.Sprintf("%s of %s get the same name, %s, and overwrite each other", roles, cluster.Title(), collision.Name)
		problems = append(problems, diagnose.At(cluster.Class.Object, model.StageSettle, collision.Template, message))
	}
	return problems
}

// CheckWorkersExist rejects a Cluster that has settled although some of its workers have no object.
func CheckWorkersExist(cluster *input.Cluster, topology *model.Topology) error {
	var problems []model.Problem
	for _, role := range cluster.Workers() {
		if len(topology.Select(role)) == 0 {
			path, _ := input.TopologyPath(cluster.Unstructured, role)
			problems = append(problems, diagnose.At(cluster.Object, model.StageSettle, path, "Cluster API puts off creating it"))
		}
	}
	return model.Reject(problems...)
}

// NeverSettles returns the rejection of a Cluster that still changes after MaxPasses. It names the patched
// fields that differ between the last two passes. If no patch is to blame, it names the objects.
func NeverSettles(cluster *input.Cluster, before, after *model.Topology) error {
	var problems []model.Problem
	var changedRoles []string
	for _, object := range after.Trace().Objects {
		earlier := before.Select(object.Role)
		for _, field := range object.Fields {
			if len(earlier) > 0 {
				if value, _ := field.Path.Lookup(earlier[0].Object); model.Equal(value, field.Value) {
					continue
				}
			}

			if !slices.Contains(changedRoles, string(object.Role)) {
				changedRoles = append(changedRoles, string(object.Role))
			}
			if field.Operation != nil {
				problems = append(problems, model.Problem{
					Position: field.Position,
					Stage:    model.StageSettle,
					Object:   diagnose.Title(cluster, object),
					Patch:    field.Operation.Patch,
					Field:    field.Path.String(),
					Message:  unsettledPrefix + "every reconcile writes another value here",
				})
			}
		}
	}
	if len(problems) > 0 {
		return model.Reject(problems...)
	}

	written := "its objects again"
	if len(changedRoles) > 0 {
		written = model.List(changedRoles)
	}
	return model.Reject(cluster.Problem(model.StageSettle, nil, unsettledPrefix+"every reconcile writes "+written))
}

// SameObjects reports whether two topologies have the same objects with the same specs.
// It leaves out the Cluster, and the metadata, which other controllers write too.
func SameObjects(a, b *model.Topology) bool {
	return slices.EqualFunc(a.Objects[1:], b.Objects[1:], func(a, b model.Object) bool {
		return a.GetUID() == b.GetUID() && model.Equal(a.Object["spec"], b.Object["spec"])
	})
}
