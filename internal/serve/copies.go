package serve

import (
	"context"

	"github.com/classcheck/classcheck/internal/check/refusal"
	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// copies are the texts that the page's buttons put on the clipboard, both in YAML.
type copies struct {
	// Cluster is the Cluster with the form's values. It is copied from its source, and so has no defaults filled in.
	Cluster string `json:"cluster"`
	// Test is a test for a suite, which sets those values and expects what they change.
	// It is empty after a time-out, which no test can expect, and for a value that no suite can hold.
	Test string `json:"test"`
}

// copiesOf returns the texts for the clipboard. offered is the Cluster that the form started from.
func (s *Server) copiesOf(ctx context.Context, files *snapshot, offered *input.Cluster, result rendering) (*copies, error) {
	cluster, err := model.YAML(redact.Copy(files.Secrets, result.cluster.Object.Object))
	if err != nil {
		return nil, err
	}
	if refusal.IsTimeout(result.err) {
		return &copies{Cluster: string(cluster)}, nil
	}

	// A suite reads the Cluster from the files, so its test has to repeat what --var has changed.
	original := offered
	if !offered.MadeUp.Whole {
		original = files.Cluster(offered.FullName())
	}

	trial := suite.Trial{
		Original:  original,
		Edited:    result.cluster,
		HasOthers: len(files.Clusters) > 1,
		Env:       map[string]string{},
		After:     result.topology,
		Rejection: result.err,
	}
	for name, value := range s.Env {
		if _, isUsed := files.Substituted[name]; isUsed {
			trial.Env[name] = value
		}
	}
	if result.err == nil && !result.cluster.Settings().Since(original.Settings()).IsEmpty() {
		trial.Before = s.baseline(ctx, files, original)
	}

	test, err := suite.Record(trial, files.Secrets)
	if err != nil {
		return nil, err
	}
	return &copies{Cluster: string(cluster), Test: string(test)}, nil
}

// baseline returns the topology of a Cluster as it is in the files, or nil if that is refused.
// It remembers the answer for as long as the files stay the same.
func (s *Server) baseline(ctx context.Context, files *snapshot, cluster *input.Cluster) *model.Topology {
	if known, found := files.baselines.Load(cluster); found {
		topology, _ := known.(*model.Topology)
		return topology
	}

	var topology *model.Topology
	runs := s.Engine.Run(ctx, []*input.Cluster{cluster})
	if runs.Err() == nil {
		topology = runs.Topology()
	}
	files.baselines.Store(cluster, topology)
	return topology
}
