package explore

import (
	"context"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// A Case is one set of values that Run tries.
type Case struct {
	values values
}

// Cases returns the cases that Run would try for a Cluster, for a caller that judges them itself.
func Cases(ctx context.Context, running *engine.Engine, cluster *input.Cluster, options Options) ([]Case, error) {
	derived, _, err := newExplorer(running, cluster).derive(ctx, options)

	cases := make([]Case, len(derived))
	for i, each := range derived {
		cases[i] = Case{values: each}
	}
	return cases, err
}

// newExplorer returns an explorer for a Cluster, to which it adds a worker of each class.
func newExplorer(running *engine.Engine, cluster *input.Cluster) *explorer {
	return &explorer{
		engine:   running,
		cluster:  cluster.WithAllWorkers(),
		given:    cluster.Variables(),
		reads:    lint.ReadsOf(cluster.Class),
		outcomes: map[digest]outcome{},
	}
}

// ApplyTo returns a copy of a Cluster with the case's values, and with a worker of each class.
func (c Case) ApplyTo(cluster *input.Cluster) *input.Cluster {
	return withValues(cluster.WithAllWorkers(), c.values)
}

// String shows the start of the case's values.
func (c Case) String() string { return model.Brief(c.values) }
