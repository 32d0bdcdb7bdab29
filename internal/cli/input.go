package cli

import (
	"context"
	"slices"

	"github.com/classcheck/classcheck/internal/check/lint/explore"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/engine/extension"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// A selection is the loaded input, and the part of it that the flags select for a command to run.
type selection struct {
	*input.Input
	flags *inputFlags
	// edits are the changes that --var makes to each Cluster.
	edits []input.Edit

	// selectedClasses are judged even if no selected Cluster uses them. There are none with --cluster.
	selectedClasses []*input.Class
	// selectedClusters are the Clusters to run, with the edits applied.
	selectedClusters []*input.Cluster
	// examples are the Clusters that were made up for classes that have none, with the edits applied.
	examples []*input.Cluster
}

// load reads the input that the flags name, and has the printer hide its Secrets. It selects no
// Cluster yet. It returns a selection even with an error, so that its notices can be shown.
func (a *app) load(ctx context.Context, flags *inputFlags) (*selection, error) {
	s := &selection{Input: &input.Input{}, flags: flags}

	sources, err := a.sources(flags)
	if err != nil {
		return s, err
	}
	s.edits, err = flags.variableEdits()
	if err != nil {
		return s, err
	}

	// An input that has an error still has Secrets to hide, and classes for lint to report on.
	s.Input, err = input.Load(sources)
	a.printer.Hide(s.Secrets)
	if a.watching != nil {
		a.watching.files.Add(s.Included...)
	}
	if flags.cluster == "" {
		s.selectedClasses = s.Classes
	}
	if err != nil {
		return s, err
	}

	extension.DiscoverVariables(ctx, a.extensionLauncher(&flags.engineFlags), s.Classes)
	return s, nil
}

// selectClusters selects the Cluster that --cluster names, or else all, and applies --var to them.
func (s *selection) selectClusters() error {
	clusters, err := s.Select(s.flags.cluster)
	if err != nil {
		return err
	}

	for _, cluster := range clusters {
		if len(s.edits) > 0 && cluster.Class != nil && cluster.Class.IsFlavor() {
			return model.Lack(cluster.Problem("", nil, "it has no topology, and so no variable for --var; set a ${VAR} with --env"))
		}
		edited, err := cluster.Edited(s.edits...)
		if err != nil {
			return err
		}
		s.selectedClusters = append(s.selectedClusters, edited)
	}
	return nil
}

// selectOrMakeUpClusters is selectClusters for a command that needs no Cluster in its input.
// It makes up an example for each selected class that no Cluster uses. It returns a note for
// each example, also with an error.
func (s *selection) selectOrMakeUpClusters() ([]model.Notice, error) {
	if len(s.Clusters) == 0 && len(s.Classes) == 0 {
		return nil, model.Lack(model.Problem{Message: "the input has no ClusterClass"})
	}

	var notices []model.Notice
	for _, class := range s.selectedClasses {
		usesClass := func(cluster *input.Cluster) bool { return cluster.Class == class }
		if slices.ContainsFunc(s.Clusters, usesClass) {
			continue
		}

		example, err := explore.Example(class).Edited(s.edits...)
		if err != nil {
			return notices, err
		}
		s.examples = append(s.examples, example)
		notices = append(notices, model.Notef(class.Position(),
			"no Cluster uses %s, so one is made up from its schemas, with a worker of each class and the variables that it needs", class.Title()))
	}

	if len(s.Clusters) == 0 && s.flags.cluster == "" {
		return notices, nil
	}
	return notices, s.selectClusters()
}

// clustersAndExamples returns the selected Clusters, followed by those that were made up.
func (s *selection) clustersAndExamples() []*input.Cluster {
	return slices.Concat(s.selectedClusters, s.examples)
}

// reconcile loads the input, and runs Cluster API on the selected classes and Clusters.
// It prints the notices of both steps, also if one fails.
func (a *app) reconcile(ctx context.Context, flags *inputFlags) (*selection, engine.Runs, error) {
	return a.reconcileThen(ctx, flags, func(context.Context, *engine.Engine, engine.Runs) error { return nil })
}

// reconcileThen is reconcile with further work that needs the engine. That is done only if all input is accepted.
func (a *app) reconcileThen(
	ctx context.Context, flags *inputFlags, work func(context.Context, *engine.Engine, engine.Runs) error,
) (*selection, engine.Runs, error) {
	var runs engine.Runs
	s, err := a.load(ctx, flags)
	defer func() { a.printer.Notices(slices.Concat(s.Notices, runs.Notices())...) }()
	if err != nil {
		return nil, nil, err
	}

	if err := s.selectClusters(); err != nil {
		return nil, nil, err
	}

	err = a.withEngine(ctx, &flags.engineFlags, func(ctx context.Context, running *engine.Engine) error {
		runs = running.Run(ctx, s.selectedClusters, s.selectedClasses...)
		if err := runs.Err(); err != nil {
			return err
		}
		return work(ctx, running, runs)
	})
	return s, runs, err
}

// topologiesOf returns the topology of each Cluster that got one.
func topologiesOf(runs engine.Runs) []*model.Topology {
	var topologies []*model.Topology
	for _, step := range runs.Steps() {
		if step.Topology != nil {
			topologies = append(topologies, step.Topology)
		}
	}
	return topologies
}
