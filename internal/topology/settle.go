package topology

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/classcheck/classcheck/internal/diagnose"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/topology/trace"
)

// maxPasses is ample: a class settles in three and a Cluster in two, or in three if
// a patch reads a generated name.
const maxPasses = 8

func (s *Session) settleClass(ctx context.Context) error {
	key := client.ObjectKeyFromObject(s.class)
	var cause error
	for range maxPasses {
		var p pass
		if _, cause = s.driver.classes.Reconcile(p.into(ctx), reconcile.Request{NamespacedName: key}); p.broken != nil {
			return fmt.Errorf("reconciling %s: %w", s.class.Title(), p.broken)
		}
		if cause != nil || len(p.writes) == 0 {
			break
		}
	}
	class := &clusterv1.ClusterClass{}
	if err := s.driver.client.Get(ctx, key, class); err != nil {
		return client.IgnoreNotFound(err)
	}
	s.Stored = class
	switch {
	case cause != nil:
		return model.Reject(s.class.Problem(model.StageReconcile, nil, cause.Error()))
	case annotations.HasPaused(class):
		return model.Reject(s.class.Problem(model.StageReconcile, pausedAnnotation, pausedMessage))
	default:
		return nil
	}
}

var pausedAnnotation = model.Keys("metadata", "annotations", clusterv1.PausedAnnotation)

const pausedMessage = "Cluster API does nothing while this is set"

// settle reconciles until a pass writes nothing. It stops at the first pass that
// fails, since the next would hide the cause behind "creation deferred".
func (s *Session) settle(ctx context.Context, cluster *input.Cluster, creating bool) (*model.Topology, error) {
	if err := model.Reject(obstacles(cluster)...); err != nil {
		return nil, err
	}
	var previous *model.Topology
	for number := 1; ; number++ {
		p := &pass{carryOn: creating && number == 1, recording: trace.Recording{OnPatch: s.OnPatch}}
		_, err := s.driver.clusters.Reconcile(p.into(ctx), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(cluster)})
		for _, sent := range p.sent {
			s.sent[keyOf(sent)] = sent
		}
		switch {
		case p.broken != nil:
			return nil, fmt.Errorf("reconciling %s: %w", cluster.Title(), p.broken)
		case err != nil || len(p.refusals) > 0:
			return s.explainFailure(cluster, p, err)
		case len(p.writes) > 0 && number < maxPasses-1:
			continue
		}
		topology, err := s.collect(ctx, cluster, &p.recording)
		switch {
		case err != nil:
			return nil, err
		case len(p.writes) == 0:
			return topology, model.Reject(missingWorkers(cluster, topology)...)
		case number == maxPasses:
			return topology, model.Reject(unsettled(cluster, previous, topology)...)
		}
		previous = topology
	}
}

// explainFailure returns a topology that has only a trace.
func (s *Session) explainFailure(cluster *input.Cluster, p *pass, cause error) (*model.Topology, error) {
	evidence := trace.Evidence{Cluster: cluster, Class: s.Stored, Recording: &p.recording}
	var generated []model.Object
	for _, refusal := range p.refusals {
		evidence.Results = append(evidence.Results, trace.Result{Role: s.roleOf(refusal.sent), Sent: refusal.sent})
	}
	for _, sent := range p.sent {
		generated = append(generated, model.Object{Role: s.roleOf(sent), Unstructured: sent})
	}
	topology := &model.Topology{
		StableNames: stableNames(cluster, generated),
		Trace:       sync.OnceValue(func() *model.Trace { return trace.Build(evidence) }),
	}

	var problems []model.Problem
	for i, refusal := range p.refusals {
		problems = append(problems, diagnose.RefusedResult(cluster, topology.Trace().Objects[i], refusal.sent, refusal.status)...)
	}
	if p.recording.StoppedInPatches() {
		problems = diagnose.FailedPatches(cluster, topology.Trace())
	}
	if len(problems) == 0 {
		problems = append(problems, cluster.Problem(model.StageReconcile, nil, cause.Error()))
	}
	for i := range problems {
		problems[i].Message = topology.StableNames.Replace(problems[i].Message)
	}
	return topology, model.Reject(problems...)
}

// missingWorkers finds workers that have no object, although the reconciler has nothing left to do.
func missingWorkers(cluster *input.Cluster, topology *model.Topology) []model.Problem {
	var problems []model.Problem
	for _, role := range cluster.Workers() {
		if len(topology.Select(role)) == 0 {
			path, _ := input.TopologyPath(cluster.Unstructured, role)
			problems = append(problems, diagnose.At(cluster.Object, model.StageSettle, path, "Cluster API puts off creating it"))
		}
	}
	return problems
}

// unsettled names what differs between the last two passes.
func unsettled(cluster *input.Cluster, before, after *model.Topology) []model.Problem {
	const never = "the topology never settles: "
	var problems []model.Problem
	var changed []string
	for _, object := range after.Trace().Objects {
		earlier := before.Select(object.Role)
		for _, field := range object.Fields {
			if len(earlier) > 0 {
				if value, _ := field.Path.Lookup(earlier[0].Object); model.Equal(value, field.Value) {
					continue
				}
			}
			if !slices.Contains(changed, string(object.Role)) {
				changed = append(changed, string(object.Role))
			}
			if field.Operation != nil {
				problems = append(problems, model.Problem{
					Position: field.Position, Stage: model.StageSettle, Object: diagnose.Title(cluster, object), Patch: field.Operation.Patch,
					Field: field.Path.String(), Message: never + "every reconcile writes another value here",
				})
			}
		}
	}
	if len(problems) > 0 {
		return problems
	}
	what := "its objects again"
	if len(changed) > 0 {
		what = diagnose.List(changed)
	}
	return []model.Problem{cluster.Problem(model.StageSettle, nil, never+"every reconcile writes "+what)}
}

// obstacles are what would make the reconciler do nothing, or have two workers overwrite
// each other, with a result that depends on their order in a map.
func obstacles(cluster *input.Cluster) []model.Problem {
	var problems []model.Problem
	for _, path := range []model.Path{model.Keys("spec", "paused"), pausedAnnotation} {
		if value, set := path.Lookup(cluster.Object.Object); set && value != false {
			problems = append(problems, cluster.Problem(model.StageReconcile, path, pausedMessage))
		}
	}
	for _, collision := range cluster.NameCollisions() {
		problems = append(problems, diagnose.At(cluster.Class.Object, model.StageSettle, collision.Template, fmt.Sprintf(
			"%s of %s get the same name, %s, and overwrite each other", strings.Join(collision.Roles, " and "), cluster.Title(), collision.Name)))
	}
	return problems
}
