// Package patchcase finds a Cluster in which one patch of a class runs, and one in which it does not.
//
// A [Finder] starts from a given Cluster. It works out from the patch's enabledIf which values are worth trying,
// and has Cluster API confirm them. init makes tests of the cases, and diff shows with them what a changed patch does.
package patchcase

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/check/lint/explore"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
)

// values has the variables of a Cluster by name.
type values = map[string]any

// A Case says how to change a Cluster, and what Cluster API then makes of it.
type Case struct {
	// Variables are those to set. One that is nil is to be unset.
	Variables map[string]any
	// Version is empty if it stays.
	Version string
	// Workers has the class of each worker to add.
	Workers map[model.Role]string

	// Step is the creation of the changed Cluster. It has an error if the patch fails with all values that were tried.
	Step engine.Step
	// Objections are lint's errors and warnings about the values that patches wrote. They are known only with Options.Varies.
	Objections []lint.Finding

	// values are all of the Cluster's variables, with their defaults.
	values values
}

// Failure says why the patch fails. It is empty for a case that is accepted.
func (c *Case) Failure() string {
	if c.Step.Err == nil {
		return ""
	}
	return model.ProblemsIn(c.Step.Err)[0].FullMessage()
}

// Edits returns the changes to the Cluster. Messages show by in place of a file.
func (c *Case) Edits(by string) []input.Edit {
	var edits []input.Edit
	if c.Version != "" {
		edits = append(edits, input.Version(by, c.Version))
	}
	for _, role := range slices.Sorted(maps.Keys(c.Workers)) {
		edits = append(edits, input.AddWorker(by, role, c.Workers[role], new(1)))
	}
	for _, name := range slices.Sorted(maps.Keys(c.Variables)) {
		value := c.Variables[name]
		edits = append(edits, input.Variable{Name: name, Value: value, Unset: value == nil, MayBeUnset: true}.By(by))
	}
	return edits
}

// Options say what a good case is.
type Options struct {
	// Varies has each value that a patch reads changed, so that it differs from the default and from the template's.
	// Otherwise only the values that are unset are filled in.
	Varies bool
	// IsSecret, if set, reports whether a variable must stay out of the cases.
	IsSecret func(value any) bool
}

// A Finder finds cases for the patches of one Cluster's class. It is safe for concurrent use.
type Finder struct {
	Options
	engine  *engine.Engine
	cluster *input.Cluster
	patches []clusterv1.ClusterClassPatch
	// root describes the variables, with the limits of the fields that they are copied to.
	root *variables.Schema
	// start has the Cluster's variables with their defaults.
	start values
	// builtins has the builtin variable of each of the Cluster's objects.
	builtins []any
}

// NewFinder returns a finder that starts from a Cluster. It runs that once, to learn the builtin variables.
func NewFinder(ctx context.Context, running *engine.Engine, cluster *input.Cluster, options Options) *Finder {
	_, patches, _ := lint.Declared(cluster.Class)
	root := explore.PlausibleVariables(cluster.Class)
	f := &Finder{Options: options, engine: running, cluster: cluster, patches: patches, root: root, start: variables.Defaulted(root, cluster.Variables())}

	if topology := running.Run(ctx, []*input.Cluster{cluster.WithAllWorkers()}).Topology(); topology != nil {
		for _, object := range topology.Trace().Objects {
			if builtin := object.Variables[variables.Builtin]; builtin != nil {
				f.builtins = append(f.builtins, builtin)
			}
		}
	}
	if len(f.builtins) == 0 {
		f.builtins = []any{values{}}
	}
	return f
}

// Patches returns the patches of the class.
func (f *Finder) Patches() []clusterv1.ClusterClassPatch { return f.patches }

// maxSettings bounds the settings of one condition that are tried on a server.
const maxSettings = 4

// Find returns a case in which a patch runs or, unless isOn is set, does not. It returns nil if it finds none.
// An error means that Cluster API could not be asked.
func (f *Finder) Find(ctx context.Context, patch clusterv1.ClusterClassPatch, isOn bool) (*Case, error) {
	found, err := newSearch(f, patch, isOn, f.start).first(ctx)

	// Another patch may hide this one, or the provider may refuse what the two write together.
	for _, areRivals := range []rivalry{writeSameField, writeSameObject} {
		if err != nil || !isOn || (isAccepted(found) && overwritten(found, patch.Name) == 0) {
			break
		}
		alone := f.withoutRivals(ctx, patch, areRivals)
		if model.Equal(alone, f.start) {
			continue
		}

		var other *Case
		other, err = newSearch(f, patch, isOn, alone).first(ctx)
		if isAccepted(other) && (!isAccepted(found) || overwritten(other, patch.Name) < overwritten(found, patch.Name)) {
			found = other
		}
	}
	return found, err
}

// first returns the first case of a search that is accepted, or else the first in which the patch fails.
func (s *search) first(ctx context.Context) (*Case, error) {
	var failing *Case
	for _, setting := range s.settings(ctx) {
		found, err := s.tryValues(ctx, setting)
		if err != nil || (found != nil && found.Step.Err == nil) {
			return found, err
		}
		if failing == nil {
			failing = found
		}
	}
	return failing, s.err
}

// run completes some values as their schemas demand, and has Cluster API judge them. If it refuses
// them, they get all that any patch reads without testing it. That is often more than is needed, so it comes second.
func (s *search) run(ctx context.Context, wanted values, version string) (*Case, error) {
	if !model.Equal(wanted, s.start) {
		wanted = s.completed(wanted)
	}
	c, err := s.runExactly(ctx, wanted, version)
	if err != nil || isAccepted(c) {
		return c, err
	}

	needed := s.completed(lint.WithNeededValues(s.cluster.Class, s.root, wanted))
	if model.Equal(needed, wanted) {
		return c, nil
	}
	return s.runExactly(ctx, needed, version)
}

// runExactly returns nil if the values do not make a case: the patch is on the other
// side of its condition, or something is refused for which the made-up values may be to blame.
func (s *search) runExactly(ctx context.Context, wanted values, version string) (*Case, error) {
	c := &Case{Variables: s.changesTo(wanted), Version: version, Workers: s.missingWorkers(), values: wanted}
	cluster, err := s.cluster.Edited(c.Edits(s.cluster.Class.File.Name)...)
	if err != nil {
		return nil, err
	}
	cluster.MadeUp.Variables = slices.AppendSeq(slices.Clone(cluster.MadeUp.Variables), maps.Keys(c.Variables))

	runs := s.engine.Run(ctx, []*input.Cluster{cluster})
	rejection, isRejection := errors.AsType[*model.Rejection](runs.Err())
	switch {
	case isRejection && s.isOn && len(runs[0].Clusters) > 0 && slices.ContainsFunc(rejection.Problems, s.isOwnFault):
		c.Step = runs[0].Clusters[0]
		return c, nil
	case isRejection:
		return nil, nil //nolint:nilnil // Most values make no case, which is no error.
	case runs.Err() != nil:
		return nil, runs.Err()
	}

	c.Step = runs[0].Clusters[0]
	if Runs(c.Step.Topology, s.patch.Name) != s.isOn {
		return nil, nil //nolint:nilnil // Most values make no case, which is no error.
	}
	if s.Varies {
		c.Objections, err = Objections(ctx, s.engine, runs[0])
	}
	return c, err
}

// isOwnFault reports whether a refusal is due to the patch itself, whatever its values are.
func (s *search) isOwnFault(problem model.Problem) bool {
	return problem.Patch == s.patch.Name && (problem.Reason != model.ReasonInvalidValue || len(problem.Variables) == 0)
}

// Runs reports whether a patch has run on any object of a topology.
func Runs(topology *model.Topology, patch string) bool {
	for _, object := range topology.Trace().Objects {
		if slices.ContainsFunc(object.Runs, func(run *model.Run) bool { return run.Patch == patch && run.Outcome == model.Applied }) {
			return true
		}
	}
	return false
}

// changesTo returns the variables in which some values differ from the Cluster's.
func (f *Finder) changesTo(wanted values) values {
	changes := values{}
	for name := range f.root.Properties {
		if !model.Equal(wanted[name], f.start[name]) {
			changes[name] = wanted[name]
		}
	}
	return changes
}

// missingWorkers returns a worker for each worker class that the patch selects and the Cluster does not use.
func (s *search) missingWorkers() map[model.Role]string {
	complete := s.cluster.WithAllWorkers()
	missing := map[model.Role]string{}
	for _, role := range complete.Workers() {
		path, _ := input.TopologyPath(complete.Unstructured, role)
		class := path.Child("class").Text(complete.Object.Object)
		if slices.Contains(s.cluster.Workers(), role) || !s.selects(role.Group(), class) {
			continue
		}

		// A name after the class is the same in every version of that.
		if named := model.Role(role.Group() + "/" + strings.ToLower(class)); !slices.Contains(complete.Workers(), named) {
			role = named
		}
		missing[role] = class
	}
	return missing
}

// selects reports whether one of the patch's definitions is for a worker class. An external patch may be for any.
func (s *search) selects(group, class string) bool {
	return s.patch.External != nil || slices.ContainsFunc(s.patch.Definitions, func(definition clusterv1.PatchDefinition) bool {
		match := definition.Selector.MatchResources
		names := ptr.Deref(match.MachineDeploymentClass, clusterv1.PatchSelectorMatchMachineDeploymentClass{}).Names
		if group == model.GroupMachinePool {
			names = ptr.Deref(match.MachinePoolClass, clusterv1.PatchSelectorMatchMachinePoolClass{}).Names
		}
		return slices.ContainsFunc(names, func(name string) bool { return name == class || strings.Contains(name, "*") })
	})
}
