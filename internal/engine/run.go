package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// A Run is one class and its Clusters, start to end.
type Run struct {
	// Class is nil for Clusters whose class is not in the input.
	Class    *input.Class
	Install  Step
	Clusters []Step
}

// Runs are the results for a whole input.
type Runs []Run

// Run judges the Clusters, their classes, and the further classes given. Each class has a server to itself.
func (e *Engine) Run(ctx context.Context, clusters []*input.Cluster, classes ...*input.Class) Runs {
	var order []*input.Class
	byClass := map[*input.Class][]*input.Cluster{}
	for _, cluster := range clusters {
		if byClass[cluster.Class] == nil {
			order = append(order, cluster.Class)
		}
		byClass[cluster.Class] = append(byClass[cluster.Class], cluster)
	}
	for _, class := range classes {
		if !slices.Contains(order, class) {
			order = append(order, class)
		}
	}
	var runs Runs
	for _, class := range order {
		run, lease := e.Open(ctx, class, byClass[class])
		runs = append(runs, run)
		if lease == nil {
			continue
		}
		abandoned := lease.Abandoned()
		if lease.Close(); abandoned {
			break // The runaway work is still using a core, and perhaps ever more memory.
		}
	}
	return runs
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
	run.Install = lease.Install(ctx, class)
	if _, rejected := errors.AsType[*model.Rejection](run.Install.Err); run.Install.Err != nil && !rejected {
		return run, lease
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

// Steps lists the installation and the Clusters of every run.
func (r Runs) Steps() []Step {
	var steps []Step
	for _, run := range r {
		steps = append(append(steps, run.Install), run.Clusters...)
	}
	return steps
}

// Notices are those of all steps.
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
		if rejection, ok := errors.AsType[*model.Rejection](step.Err); ok {
			faults = append(faults, rejection.Problems...)
		} else if incomplete, ok := errors.AsType[*model.Incomplete](step.Err); ok {
			lacks = append(lacks, incomplete.Problems...)
		} else if step.Err != nil {
			return step.Err
		}
	}
	if len(lacks) > 0 {
		return model.Lack(slices.Concat(lacks, faults)...)
	}
	return model.Reject(faults...)
}
