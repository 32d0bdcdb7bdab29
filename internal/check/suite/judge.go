package suite

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/classcheck/classcheck/internal/check/boot/userdata"
	"github.com/classcheck/classcheck/internal/check/expect"
	"github.com/classcheck/classcheck/internal/check/explain"
	"github.com/classcheck/classcheck/internal/check/refusal"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// A judge compares one topology with what a step expects, and adds each mismatch to a result.
type judge struct {
	step     step
	topology *model.Topology
	secrets  redact.Redactor
	result   *Result
	// skippedChange is a skipped patch that might change the objects, and skippedCheck one that might refuse them. Both may be empty.
	skippedChange, skippedCheck string
	// timeLimit is for making bootstrap data, which runs the templates of files.
	timeLimit timeLimit
	// execution is the run of the case that the step belongs to.
	execution *execution
	// isBeforeStep is set if the step did not go through, so that topology is that of the step before it.
	isBeforeStep bool
	// printable caches what printedTopology returns.
	printable *model.Topology
}

// printedTopology returns the objects as `render` prints them, since that is what users write expectations against.
// It has only objects, and no trace.
func (j *judge) printedTopology() *model.Topology {
	if j.printable == nil {
		j.printable = &model.Topology{Objects: j.topology.Printable()}
	}
	return j.printable
}

// locate returns the position in the suite of a key of the step or, without keys, of the step itself.
func (j *judge) locate(keys ...string) model.Position {
	return j.result.suite.Locate(j.step.path.Child(keys...))
}

// fail adds a failure to the result.
func (j *judge) fail(position model.Position, format string, args ...any) {
	j.addFailure(Failure{Position: position, Message: fmt.Sprintf(format, args...)}, explain.Highlight{})
}

// failOnObject adds a failure about an object. If it is about one field, it says what wrote that field.
func (j *judge) failOnObject(position model.Position, role model.Role, mismatch expect.Failure) {
	failure := Failure{Position: position, Message: fmt.Sprintf("%s: %s", role, mismatch.Text)}
	if mismatch.Field != nil {
		failure.Origin = expect.Origin(j.topology.Trace().Of(role), mismatch.Field)
	}
	j.addFailure(failure, explain.Highlight{Role: role, Path: mismatch.Field})
}

// failOnBootData adds a failure about the data that some machines boot with.
func (j *judge) failOnBootData(position model.Position, machines userdata.Role, format string, args ...any) {
	failure := Failure{Position: position, Message: fmt.Sprintf(format, args...)}
	j.addFailure(failure, explain.Highlight{Role: explain.BootDataRole(machines)})
}

// addFailure puts the step's title before a failure, and adds it to the result. place is where a page marks it.
func (j *judge) addFailure(failure Failure, place explain.Highlight) {
	place.ID = j.result.FailureID(len(j.result.Failures))
	place.Text = failure.Message
	j.highlight(place)

	if j.step.title != "" {
		failure.Message = j.step.title + ": " + failure.Message
	}
	j.result.Failures = append(j.result.Failures, failure)
}

// checkRejection reports whether one problem of a rejection matches the step's pattern, and fails if none does.
// rejection is nil if the step was accepted.
func (j *judge) checkRejection(rejection *model.Rejection) (passed bool) {
	position := j.locate("rejected")
	pattern := j.step.rejected
	want := "want a rejection that matches " + model.JSON(pattern.String())
	if rejection == nil {
		j.fail(position, "%s, but the input is accepted", want)
		j.doubtFailuresSince(len(j.result.Failures)-1, j.skippedCheck)
		return false
	}

	// The pattern is written against what classcheck prints, in which Secrets are hidden.
	// Text leaves out the file's name, which depends on where the command is run.
	verdict := refusal.Match(redact.Copy(j.secrets, rejection.Problems), model.Problem.Text, pattern)
	if verdict.Matches {
		return true
	}
	// Try again with only the exact values of Secrets hidden, for patterns written when classcheck hid no more than that.
	if refusal.Match(redact.Copy(j.secrets.ExactOnly(), rejection.Problems), model.Problem.Text, pattern).Matches {
		return true
	}
	j.fail(position, "%s, got:\n%s", want, strings.TrimSpace(rejection.Error()+"\n"+verdict.Advice))
	return false
}

// checkOutcome checks the rollouts and the expectations of a step that was accepted, and records them for coverage.
func (j *judge) checkOutcome() {
	j.result.observed.recordTrace(j.topology.Trace())

	if j.step.rollouts != nil {
		j.checkRollouts()
	}
	for _, c := range j.step.checks {
		switch {
		case !c.countsObjects && j.isForOtherClusters(cmp.Or(c.role, model.Role(c.machines))):
		case c.machines != "":
			j.checkBootstrap(c)
		case c.countsObjects:
			j.checkObjectCount(c)
		default:
			j.checkObjects(c)
		}
	}
	j.checkBootstrapSize()
}

// checkRollouts fails unless exactly the roles that the step names roll out.
func (j *judge) checkRollouts() {
	position := j.locate("rollouts")
	matches, text, err := expect.Rollouts(j.topology, j.step.rollouts)
	if err != nil {
		j.fail(position, "%v", err)
		return
	}
	if !matches {
		j.fail(position, "%s", text)
		j.doubtFailuresSince(len(j.result.Failures)-1, j.skippedChange)
	}
}

// checkObjectCount fails unless the check's role selects as many objects as it wants.
func (j *judge) checkObjectCount(c check) {
	objects, err := expect.PresentObjects(j.printedTopology(), c.role)
	if err != nil {
		j.fail(c.Position, "%v", err)
		return
	}

	if count := len(objects); count != c.Want {
		j.fail(c.Position, "%s: want %d objects, got %d", c.role, c.Want, count)
	}
}

// checkObjects runs a check on each object that its role selects. There has to be at least one.
func (j *judge) checkObjects(c check) {
	printed := j.printedTopology()
	objects := printed.Select(c.role)
	if len(objects) == 0 {
		j.fail(c.Position, "%v", printed.NoSuchRole(c.role))
		return
	}

	for _, object := range objects {
		verdict := j.verdictOn(c, expect.Root(object.Object, expect.ObjectSchema(object.Schema)))
		for _, failure := range verdict.Failures {
			j.failOnObject(c.Position, object.Role, failure)
			j.doubtFailuresSince(len(j.result.Failures)-1, j.skippedWriter(object.Role, failure.Field))
		}
		if len(verdict.Failures) == 0 {
			j.warnOfUnsureAbsence(c, object.Role)
		}

		trace := j.topology.Trace().Of(object.Role)
		for _, path := range verdict.Seen {
			j.result.observed.recordChecked(trace, path)
		}
	}
}
