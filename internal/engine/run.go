package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// A Run is the result of one case: a class and its Clusters.
type Run struct {
	// Class is nil for Clusters whose class is not in the input.
	Class *input.Class
	// Install is the installation of the class.
	Install Step
	// Others has the creation of each of the class's other objects.
	Others []Step
	// Clusters has the creation of each Cluster, as far as the case got.
	Clusters []Step
}

// Runs are the results for a whole input.
type Runs []Run

// Run judges the Clusters, their classes, and the further classes given. No two classes share a server.
func (e *Engine) Run(ctx context.Context, clusters []*input.Cluster, classes ...*input.Class) Runs {
	order, clustersOf := input.GroupByClass(clusters, classes)

	var runs Runs
	for _, class := range order {
		run, isAbandoned := e.runClass(ctx, class, clustersOf[class])
		runs = append(runs, run)
		if isAbandoned {
			break // The runaway work is still using a core, and perhaps ever more memory.
		}
	}
	return runs
}

// runClass judges one class with its Clusters, and reports whether some work was abandoned.
func (e *Engine) runClass(ctx context.Context, class *input.Class, clusters []*input.Cluster) (run Run, isAbandoned bool) {
	if servers := e.serversFor(class, clusters); servers > 1 {
		return e.runFleet(ctx, class, clusters, servers)
	}

	run, lease := e.Open(ctx, class, clusters)
	if lease == nil {
		return run, false
	}
	defer lease.Close()
	return run, lease.Abandoned()
}

// Open runs one class and leaves its server leased. The lease is nil if no server was reached.
func (e *Engine) Open(ctx context.Context, class *input.Class, clusters []*input.Cluster) (Run, *Lease) {
	run := Run{Class: class}
	if class == nil {
		for _, cluster := range clusters {
			run.Clusters = append(run.Clusters, Step{Cluster: cluster, Err: model.Reject(cluster.Problems...)})
		}
		return run, nil
	}

	lease, err := e.Lease(ctx, class)
	if err != nil {
		run.Install = Step{Err: err, Notices: class.Notices}
		return run, nil
	}

	// The Clusters of a class that was rejected are still checked, for problems of their own.
	run.Install = lease.Install(ctx, class)
	if !run.Install.isJudged() {
		return run, lease
	}

	// The other objects come first, since a webhook may look for one, such as an identity, when it sees the Cluster's.
	for _, object := range class.Others {
		if !lease.Abandoned() {
			run.Others = append(run.Others, lease.CreateOther(ctx, object))
		}
	}
	for _, cluster := range clusters {
		if !lease.Abandoned() {
			run.Clusters = append(run.Clusters, lease.Create(ctx, cluster))
		}
	}
	return run, lease
}

// Topology returns the result of a run of one Cluster, or nil if it did not get that far.
func (r Runs) Topology() *model.Topology {
	if len(r[0].Clusters) == 0 {
		return nil
	}
	return r[0].Clusters[0].Topology
}

// Steps lists the installation, the other objects and the Clusters of every run.
func (r Runs) Steps() []Step {
	var steps []Step
	for _, run := range r {
		steps = append(steps, run.Install)
		steps = append(steps, run.Others...)
		steps = append(steps, run.Clusters...)
	}
	return steps
}

// Notices lists the notices of all steps.
func (r Runs) Notices() []model.Notice {
	var notices []model.Notice
	for _, step := range r.Steps() {
		notices = append(notices, step.Notices...)
	}
	return notices
}

// Err joins the errors of all steps. It is a *model.Rejection only if everything could be judged.
func (r Runs) Err() error {
	var faults, lacks []model.Problem
	for _, step := range r.Steps() {
		rejection, isRejection := errors.AsType[*model.Rejection](step.Err)
		incomplete, isIncomplete := errors.AsType[*model.Incomplete](step.Err)
		switch {
		case isRejection:
			faults = append(faults, rejection.Problems...)
		case isIncomplete:
			lacks = append(lacks, incomplete.Problems...)
		case step.Err != nil:
			return step.Err
		}
	}

	if len(lacks) > 0 {
		return model.Lack(slices.Concat(lacks, faults)...)
	}
	return model.Reject(faults...)
}
