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

// Run judges the Clusters, their classes, and the further classes given. Each class has a server to itself.
func (e *Engine) Run(ctx context.Context, clusters []*input.Cluster, classes ...*input.Class) Runs {
	order, clustersOf := groupByClass(clusters, classes)

	var runs Runs
	for _, class := range order {
		run, lease := e.Open(ctx, class, clustersOf[class])
		runs = append(runs, run)
		if lease == nil {
			continue
		}

		isAbandoned := lease.Abandoned()
		lease.Close()
		if isAbandoned {
			break // The runaway work is still using a core, and perhaps ever more memory.
		}
	}
	return runs
}

// groupByClass lists each class once, first those of the Clusters and then the further ones, and finds the Clusters of each.
func groupByClass(clusters []*input.Cluster, further []*input.Class) (order []*input.Class, clustersOf map[*input.Class][]*input.Cluster) {
	clustersOf = map[*input.Class][]*input.Cluster{}
	for _, cluster := range clusters {
		if clustersOf[cluster.Class] == nil {
			order = append(order, cluster.Class)
		}
		clustersOf[cluster.Class] = append(clustersOf[cluster.Class], cluster)
	}

	for _, class := range further {
		if !slices.Contains(order, class) {
			order = append(order, class)
		}
	}
	return order, clustersOf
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
	_, isRejection := errors.AsType[*model.Rejection](run.Install.Err)
	if run.Install.Err != nil && !isRejection {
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
