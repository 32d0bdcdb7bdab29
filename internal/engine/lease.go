package engine

import (
	"context"
	"errors"
	"slices"

	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/engine/diagnose"
	"github.com/classcheck/classcheck/internal/engine/driver"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

var errClosed = errors.New("the case is closed")

// A Lease is one case's hold on a server. One goroutine uses it at a time.
type Lease struct {
	engine *Engine
	// number identifies the lease to Options.Watch.
	number int
	server *acquiredServer
	// freeSlot lets another case start. It may be called again.
	freeSlot func()
	// unusable is the error of every further step. It is set once the lease
	// is closed, or its work was abandoned and may still be running.
	unusable error
}

// A Step is the result of one call on a lease.
type Step struct {
	// Cluster is nil for the installation of the class.
	Cluster *input.Cluster
	// Class is the class as the server holds it, or nil if it was refused.
	Class *clusterv1.ClusterClass
	// Topology may be set beside Err, and then may hold only a trace.
	Topology *model.Topology
	// Notices are those that came up in this step.
	Notices []model.Notice
	// Err is a *model.Rejection if the input is at fault.
	Err error
}

// IsPastLimit reports whether one of the step's objects is too large for any further work to be spent on it.
func (s Step) IsPastLimit() bool {
	return s.Err != nil && slices.ContainsFunc(model.ProblemsIn(s.Err), driver.IsPastLimit)
}

// isJudged reports whether the step ended in a verdict: a pass, or a rejection.
func (s Step) isJudged() bool {
	_, isRejection := errors.AsType[*model.Rejection](s.Err)
	return s.Err == nil || isRejection
}

// Install creates a class and its templates, or updates those that are there.
func (l *Lease) Install(ctx context.Context, class *input.Class) Step {
	step := l.runWithTimeout(ctx, class.Object, func(ctx context.Context) Step {
		return Step{Err: l.server.session.Install(ctx, class)}
	})

	missing := l.missingWebhooks(class)
	step.Err = missing.qualify(step.Err)
	step.Notices = slices.Concat(step.Notices, class.Notices, missing.notices(class))
	return step
}

// Create creates a Cluster of the class. If the class was refused, it only looks for the Cluster's own problems.
func (l *Lease) Create(ctx context.Context, cluster *input.Cluster) Step {
	var step Step
	if len(cluster.Problems) > 0 {
		step.Err = model.Reject(cluster.Problems...)
	} else {
		step = l.runWithTimeout(ctx, cluster.Object, func(ctx context.Context) Step {
			topology, err := l.server.session.Create(ctx, cluster)
			err = diagnose.VerdictOnTarget(cluster.Class, err)
			err = hintAtMissingCRDs(cluster.Class, err)
			return Step{Topology: topology, Err: l.missingWebhooks(cluster.Class).qualify(err)}
		})
	}

	step.Cluster = cluster
	step.Notices = append(step.Notices, cluster.Notices...)
	return step
}

// CreateOther creates an object that belongs to no class or Cluster. The step's topology has only that object.
func (l *Lease) CreateOther(ctx context.Context, object *manifest.Object) Step {
	return l.runWithTimeout(ctx, object, func(ctx context.Context) Step {
		topology, err := l.server.session.CreateOther(ctx, object)
		return Step{Topology: topology, Err: l.missingWebhooks(l.server.session.Class).qualify(err)}
	})
}

// Update changes a Cluster that Create made. before is its last topology. The step's Cluster is the one to pass to the next Update.
// An update that fails is taken back, so that the next one starts from the same Cluster and topology.
func (l *Lease) Update(ctx context.Context, cluster *input.Cluster, before *model.Topology, change input.Change) Step {
	step := l.runWithTimeout(ctx, cluster.Object, func(ctx context.Context) Step {
		changed, topology, err := l.server.session.Update(ctx, cluster, before, change)
		err = diagnose.VerdictOnTarget(cluster.Class, err)
		err = hintAtMissingCRDs(l.server.session.Class, err)
		err = l.missingWebhooks(l.server.session.Class).qualify(err)
		return Step{Cluster: changed, Topology: topology, Err: err}
	})

	if step.Err != nil {
		l.takeBack(ctx, cluster)
		step.Cluster = cluster
		return step
	}
	if step.Cluster.Class != cluster.Class {
		step.Notices = append(step.Notices, step.Cluster.Class.Notices...)
	}
	return step
}

// takeBack undoes an update that has failed. It has a time-out of its own, so that it
// cannot cost the user the verdict on that update. If it fails, the next step says so.
func (l *Lease) takeBack(ctx context.Context, cluster *input.Cluster) {
	if l.unusable != nil {
		return
	}
	step := l.runWithTimeout(ctx, cluster.Object, func(ctx context.Context) Step {
		l.server.session.TakeBack(ctx)
		return Step{Err: ctx.Err()}
	})
	if step.Err != nil {
		l.unusable = driver.NotTakenBack(step.Err)
	}
}

// Abandoned reports whether a step was given up, so that the lease is of no more use.
func (l *Lease) Abandoned() bool { return l.unusable != nil && !l.isClosed() }

func (l *Lease) isClosed() bool { return errors.Is(l.unusable, errClosed) }

// Keep lets other cases start while this one stays open, where the backend has more than one server.
func (l *Lease) Keep() {
	if !l.engine.servers.isExclusive() {
		l.freeSlot()
	}
}

// Config lets another client reach the lease's server until Close.
func (l *Lease) Config() *rest.Config { return l.server.config() }

// Close gives the server back. It may be called again.
func (l *Lease) Close() {
	if !l.isClosed() {
		l.server.release(l.Abandoned())
	}
	l.unusable = errClosed
	l.freeSlot()
}
