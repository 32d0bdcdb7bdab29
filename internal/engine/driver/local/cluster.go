package local

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/classcheck/classcheck/internal/engine/diagnose"
	"github.com/classcheck/classcheck/internal/engine/driver"
	"github.com/classcheck/classcheck/internal/engine/driver/trace"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// SettleCluster reconciles until a pass writes nothing, or until one begins an upgrade, for which Cluster API
// then waits. It stops at the first pass that fails, since the next would hide the cause behind "creation deferred".
func (d *Driver) SettleCluster(ctx context.Context, s *driver.Session, cluster *input.Cluster, createdRevision string) (*model.Topology, bool, error) {
	if createdRevision != "" {
		clear(d.generatedNames)
	}

	var held *heldStatus
	if !d.options.NoShortcuts {
		held = &heldStatus{cluster: client.ObjectKeyFromObject(cluster)}
	}

	var previous *model.Topology
	for number := 1; ; number++ {
		p := d.newTopologyPass(s)
		p.heldStatus = held
		reconcileErr := p.run(ctx, d.server.topologyReconciler, client.ObjectKeyFromObject(cluster))
		isUpgrading := d.keepApplied(s, p)
		hasFailed := reconcileErr != nil || len(p.refusals) > 0

		// The last two passes are always collected, to show what keeps changing.
		isOneOfLastTwo := number >= driver.MaxPasses-1
		if p.writes > 0 && p.fault == nil && !hasFailed && !isUpgrading && !isOneOfLastTwo {
			continue
		}

		p.recordFault(held.send(ctx, d.server.cache))

		if p.fault != nil {
			return nil, false, fmt.Errorf("reconciling %s: %w", cluster.Title(), p.fault)
		}
		if hasFailed {
			topology, err := explainFailure(ctx, s, cluster, p, reconcileErr)
			return topology, false, err
		}

		topology, err := s.Collect(ctx, cluster, driver.Observations{Recording: &p.recording, Applied: d.applied})
		switch {
		case err != nil || isUpgrading:
			return topology, isUpgrading, err
		case p.writes == 0:
			d.rememberDryRuns(p)
			return topology, false, driver.CheckWorkersExist(cluster, topology)
		case number == driver.MaxPasses:
			return topology, false, driver.NeverSettles(cluster, previous, topology)
		}
		previous = topology
	}
}

// newTopologyPass returns a pass for the topology reconciler.
func (d *Driver) newTopologyPass(s *driver.Session) *pass {
	p := &pass{driver: d, session: s, recording: trace.Recording{OnPatch: s.OnPatch}}
	if !d.options.NoShortcuts {
		p.dryRuns = &passDryRuns{generatedNames: d.generatedNames}
	}
	return p
}

// keepApplied keeps the objects that a pass had stored, and reports whether it gave any machines another version.
func (d *Driver) keepApplied(s *driver.Session, p *pass) (isUpgrading bool) {
	for _, object := range p.stored {
		key := driver.KeyOf(object)
		role := driver.RoleOf(s.Stored, object)
		if old := d.applied[key]; old != nil && role.HasMachines() && model.VersionOf(old) != model.VersionOf(object) {
			isUpgrading = true
		}

		d.applied[key] = object
		d.generatedNames[role] = object.GetName()
	}
	return isUpgrading
}

// rememberDryRuns remembers the dry runs of a pass that found nothing to change. It does not do so with a provider
// in this process, whose webhooks may look at any other object. Cluster API's own do not, and a manager sees no others.
func (d *Driver) rememberDryRuns(p *pass) {
	if p.dryRuns != nil && len(d.server.providers.list) == 0 {
		d.server.dryRuns.remember(p.dryRuns.keys)
	}
}

// explainFailure turns a pass that failed into a rejection, and a topology that has only a trace.
func explainFailure(ctx context.Context, s *driver.Session, cluster *input.Cluster, p *pass, reconcileErr error) (*model.Topology, error) {
	// An update is tried in a dry run first, so one object may be refused twice.
	refusals := slices.CompactFunc(p.refusals, func(a, b refusal) bool {
		return driver.RoleOf(s.Stored, a.sent) == driver.RoleOf(s.Stored, b.sent)
	})
	topology := traceOnlyTopology(s, cluster, p, refusals)
	if p.recording.StoppedInPatches() {
		topology.Trace() // This trace runs templates that the engine did not, so it is built within the step's time-out.
	}

	var problems []model.Problem
	for i, refusal := range refusals {
		problems = append(problems, diagnose.RefusedResult(cluster, topology.Trace().Objects[i], refusal.sent, refusal.status)...)
	}
	for _, problem := range p.extensionProblems {
		problem.Object = cluster.Title()
		problems = append(problems, problem)
	}
	if p.recording.StoppedInPatches() && len(p.extensionProblems) == 0 {
		problems = diagnose.FailedPatches(cluster, topology.Trace())
	}
	if len(problems) == 0 {
		problems = explainReconcileError(ctx, s, cluster, reconcileErr)
	}

	for i := range problems {
		problems[i].Message = topology.StableNames.Replace(problems[i].Message)
		problems[i].Hint = topology.StableNames.Replace(problems[i].Hint)
	}
	return topology, model.Reject(problems...)
}

// traceOnlyTopology returns a topology without objects. Its trace has an object for each refusal, in their order.
func traceOnlyTopology(s *driver.Session, cluster *input.Cluster, p *pass, refusals []refusal) *model.Topology {
	evidence := trace.Evidence{Cluster: cluster, Class: s.Stored, Recording: &p.recording}
	for _, refusal := range refusals {
		evidence.Results = append(evidence.Results, trace.Result{Role: driver.RoleOf(s.Stored, refusal.sent), Sent: refusal.sent})
	}

	var generated []model.Object
	for _, sent := range p.sent {
		generated = append(generated, model.Object{Role: driver.RoleOf(s.Stored, sent), Unstructured: sent})
	}

	return &model.Topology{
		StableNames: s.StableNames(cluster, generated),
		Trace:       sync.OnceValue(func() *model.Trace { return trace.Build(evidence) }),
	}
}

// explainReconcileError turns the reconciler's own error into problems. Where that comes from its check of
// the variables, which fails when a class has changed under a Cluster, the problems point at those variables.
func explainReconcileError(ctx context.Context, s *driver.Session, cluster *input.Cluster, reconcileErr error) []model.Problem {
	first := reconcileErr
	if several, ok := errors.AsType[utilerrors.Aggregate](reconcileErr); ok {
		first = several.Errors()[0]
	}
	status, _ := driver.AsRefusal(first)
	isInvalidCluster := apierrors.IsInvalid(first) && status.Details != nil && status.Details.Kind == cluster.GetKind()

	stored, err := s.StoredCluster(ctx, cluster)
	if err != nil || !isInvalidCluster {
		return []model.Problem{cluster.Problem(model.StageReconcile, nil, reconcileErr.Error())}
	}

	problems := diagnose.Refused(stored.Object, s.Class, status)
	for i := range problems {
		problems[i].Stage = model.StageReconcile
	}
	return diagnose.StoredValues(problems, cluster.Variables(), stored.Variables())
}
