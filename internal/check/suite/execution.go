package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/explain"
	"github.com/classcheck/classcheck/internal/check/refusal"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// An execution is the state of one case while it runs through its steps.
type execution struct {
	runner *Runner
	// result names the case, and collects its failures.
	result Result
	// dropped, if set, is an operation that is left out of its class, for mutation testing.
	dropped *operationKey
	// timeLimit bounds the work that is done outside the lease.
	timeLimit timeLimit

	// secrets are the Secrets of all the input that the case has read. They stay out of the files that it writes.
	secrets redact.Redactor
	// timedOut is set if the last step did not end in time. The last of the failures says so.
	timedOut bool
	// isUncertain is set if a step failed for want of a provider's webhook or of a skipped patch.
	isUncertain bool
	// lease holds the case's server. It is nil if the case did not get as far as a server.
	lease *engine.Lease
	// cluster and topology are those of the last step that was accepted.
	cluster  *input.Cluster
	topology *model.Topology
	// failedSteps has a subject for each step or stage that has a failure, in order.
	failedSteps []explain.Subject
}

// execute runs a case from its first step to its last, or to the first that it cannot go on from.
// dropped may be nil. The execution that it returns no longer holds a server.
func (r *Runner) execute(ctx context.Context, c *Case, dropped *operationKey) *execution {
	e := &execution{
		runner:    r,
		result:    Result{Case: c, Status: Passed, observed: newObservation(nil)},
		dropped:   dropped,
		timeLimit: newTimeLimit(ctx, r.Engine),
	}
	defer e.close()
	r.addTexts(c.suite.File)

	e.runSteps(engine.Named(ctx, fmt.Sprintf("test %q", c.Name)))
	if len(e.result.Failures) > 0 && e.result.Status == Passed {
		e.result.Status = Failed
	}
	if e.result.Status == Failed && e.result.doubtedFailures == len(e.result.Failures) {
		e.result.Status = Unjudged
		e.isUncertain = true
	}
	return e
}

// runSteps creates the Cluster, compares the snapshot, and makes the updates. It judges each step in turn.
func (e *execution) runSteps(ctx context.Context) {
	c := e.result.Case

	err := e.create(ctx)
	if !e.judgeStep(c.creation, err) {
		return
	}

	if len(c.test.Snapshot) > 0 {
		e.judgeSnapshot()
	}

	for _, update := range c.updates {
		err := e.update(ctx, update)
		if !e.judgeStep(update, err) {
			return
		}
	}
}

// close gives the case's server back.
func (e *execution) close() {
	if e.lease != nil {
		e.lease.Close()
	}
}

// create loads the input, applies the test's settings to the Cluster, and creates it on a server.
//
// A setting that names something that does not exist gives a plain error and not
// a rejection, so that a typing mistake cannot pass a test that expects a rejection.
func (e *execution) create(ctx context.Context) error {
	c := e.result.Case

	loaded, err := e.loadInput(c.sources)
	if err != nil {
		return err
	}
	if err := c.checkEnvIsSpeltRight(loaded); err != nil {
		return err
	}
	selected, err := c.selectCluster(loaded)
	if err != nil {
		return err
	}
	cluster, err := selected.Edited(c.creation.edits...)
	if err != nil {
		return err
	}

	run, lease := e.runner.Engine.Open(ctx, cluster.Class, []*input.Cluster{cluster})
	runs := engine.Runs{run}
	e.lease = lease
	e.cluster = cluster
	e.topology = runs.Topology()
	e.result.observed = newObservation(cluster.Class)
	e.addWarnings(runs.Notices())
	return runs.Err()
}

// update applies a step's classes and settings to the running Cluster.
func (e *execution) update(ctx context.Context, s step) error {
	change := input.Change{Edits: s.edits}
	if s.classSources != nil {
		classes, err := e.loadClasses(s)
		if err != nil {
			return err
		}
		change.Classes = classes
	}

	updated := e.lease.Update(ctx, e.cluster, e.topology, change)
	e.addWarnings(updated.Notices)
	if updated.Err == nil {
		e.judgeUpgrade(s, updated)
		e.cluster = updated.Cluster
		e.topology = updated.Topology
	}

	// Coverage is about the class that a test ends on, and not about an older one that it starts from.
	if classKeyOf(e.cluster.Class) != e.result.observed.class {
		e.result.observed = newObservation(e.cluster.Class)
	}
	return updated.Err
}

// loadClasses loads the classes that a step brings. It is an error if the step
// sets a ${VAR} that the classes do not have, because that would change nothing.
func (e *execution) loadClasses(s step) (*input.Input, error) {
	classes, err := e.loadInput(*s.classSources)
	if err != nil {
		return nil, err
	}
	for _, name := range s.envNames {
		if _, used := classes.Substituted[name]; !used {
			return nil, fmt.Errorf("the step's files have no ${%s}", name)
		}
		if e.changesOnlyClusters(*s.classSources, name) {
			return nil, fmt.Errorf("${%s} changes only a Cluster, and a step reads only classes and templates; use a key such as version or variables", name)
		}
	}
	return classes, nil
}

// loadInput loads sources with the case's extensions and providers. In mutation testing, it leaves the patch
// operation e.dropped out of its class.
func (e *execution) loadInput(sources input.Sources) (*input.Input, error) {
	extensions, err := e.runner.extensionsOf(e.result.Case)
	if err != nil {
		return nil, err
	}
	sources.Extensions = extensions
	// An existing cluster calls its own extensions, whatever a suite says.
	suiteSkips := sources.SkipExternalPatches && e.runner.Engine.Management == nil
	sources.SkipExternalPatches = suiteSkips || e.runner.SkipExternalPatches
	sources.FeatureGates = e.runner.FeatureGatesOf(e.result.Case)
	sources.CAPIVersion = cmp.Or(e.runner.CAPIVersion, sources.CAPIVersion)

	sources, err = e.runner.withProviders(e.result.Case, sources)
	if err != nil {
		return nil, err
	}

	// An input that failed to load has Secrets and notices too, and the error may quote a Secret.
	loaded, err := e.runner.loadInput(sources)
	e.secrets = e.secrets.And(loaded.Secrets)
	e.runner.addSecrets(loaded.Secrets)
	e.runner.addTexts(loaded.Texts...)
	e.runner.History.dependOn(e.result.Case, loaded.Included...)

	if e.dropped != nil {
		loaded = loaded.WithClasses(func(class *input.Class) *input.Class { return withoutOperation(class, *e.dropped) })
	}
	e.addWarnings(loaded.Notices)
	return loaded, err
}

// addWarnings adds to the result the notices that are more than notes.
func (e *execution) addWarnings(notices []model.Notice) {
	for _, notice := range notices {
		if notice.Kind != model.Note {
			e.result.Notices = append(e.result.Notices, notice)
		}
	}
}

// judgeStep judges a step that ended with err, and reports whether the next step can follow.
// It can after an accepted step, even if an expectation failed, and after a rejection that the step expected.
func (e *execution) judgeStep(s step, err error) (canContinue bool) {
	j := e.newJudge(s, e.topology)
	position := j.locate()
	rejection, isRejection := errors.AsType[*model.Rejection](err)
	e.timedOut = refusal.IsTimeout(err)
	j.isBeforeStep = err != nil

	switch {
	case e.timedOut && s.rejected != nil:
		e.result.Status = Unjudged
		j.fail(position, "a time-out is not a rejection:\n%v", err)
		return false
	case err != nil && !isRejection:
		e.result.Status = Unjudged
		// The error of a setting starts with the setting's position, which is not to be printed twice.
		j.fail(position, "%s", strings.TrimPrefix(err.Error(), position.String()+": "))
		return false
	case model.IsUncertain(err):
		return e.judgeUncertain(j, rejection)
	case s.rejected != nil:
		return j.checkRejection(rejection)
	case isRejection:
		// A setting's problems are at its line in the suite, and those with a name are likely slips.
		e.result.hasMistake = slices.ContainsFunc(rejection.Problems, func(problem model.Problem) bool {
			isAboutName := problem.Reason == model.ReasonUndefinedVariable || problem.Reason == model.ReasonMisspeltName
			return isAboutName && strings.HasPrefix(problem.File, e.result.File)
		})
		j.fail(position, "the input is rejected:\n%v", err)
		return false
	default:
		j.checkOutcome()
		e.judgeStages(s)
		return true
	}
}

// judgeUncertain judges a step whose rejection a provider's webhook or a skipped patch might have prevented, had it run.
// That is no verdict, unless the step expects this very rejection.
func (e *execution) judgeUncertain(j *judge, rejection *model.Rejection) (canContinue bool) {
	e.isUncertain = true
	if j.step.rejected == nil {
		j.fail(j.locate(), "the input is rejected here, but may work on a management cluster:\n%v", rejection)
	} else if j.checkRejection(rejection) {
		problem := rejection.Problems[0]
		e.addWarnings([]model.Notice{model.Warningf(j.locate("rejected"), "a management cluster may not refuse this: %s", problem.Text())})
		return true
	}

	e.result.Status = Unjudged
	return false
}

// judgeStages compares each stage of the last update with what the step expects of it.
func (e *execution) judgeStages(s step) {
	if len(s.stages) == 0 {
		return
	}

	topologies := e.topology.Update.Stages
	if len(topologies) != len(s.stages) {
		var rollouts [][]string
		for _, topology := range topologies {
			rollouts = append(rollouts, topology.Update.Roles())
		}
		j := e.newJudge(s, e.topology)
		j.fail(j.locate("stages"), "the number of stages is %d, not %d; their rollouts are %s", len(topologies), len(s.stages), model.JSON(rollouts))
		return
	}

	for i, stage := range s.stages {
		e.newJudge(stage, topologies[i]).checkOutcome()
	}
}

// newJudge returns a judge that adds its failures to the execution's result.
func (e *execution) newJudge(s step, topology *model.Topology) *judge {
	j := &judge{step: s, topology: topology, secrets: e.secrets, result: &e.result, timeLimit: e.timeLimit, execution: e}
	if e.cluster != nil && e.cluster.Class != nil {
		class := e.cluster.Class
		j.skippedChange = class.FirstSkipped(input.GeneratePatches)
		j.skippedCheck = cmp.Or(class.FirstSkipped(input.ValidateTopology), class.FirstSkipped(input.DiscoverVariables), j.skippedChange)
	}
	return j
}
