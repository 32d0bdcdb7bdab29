package suite

import (
	"cmp"
	"context"

	"github.com/classcheck/classcheck/internal/check/boot/userdata"
	"github.com/classcheck/classcheck/internal/check/expect"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// maxBootstrapSizeKey is the key of a suite that limits the size of the bootstrap data.
const maxBootstrapSizeKey = "maxBootstrapSize"

// validateMaxBootstrapSize reports a limit that is no size. header is the suite as it was typed.
func (d *decoder) validateMaxBootstrapSize(header map[string]any, file File) {
	if _, isSet := header[maxBootstrapSizeKey]; !isSet {
		return
	}
	if _, err := userdata.ParseSize(string(file.MaxBootstrapSize)); err != nil {
		d.fail(fieldpath.Keys(maxBootstrapSizeKey), err.Error())
	}
}

// newBootstrapCheck completes the check of an expectation about bootstrap data, and reports its first mistake.
func (d *decoder) newBootstrapCheck(path fieldpath.Path, expectation Expectation, parsed expect.Check) check {
	if expectation.Object != "" {
		d.fail(path, "an expectation is about an object or about bootstrap data, so it cannot have both keys")
		return check{}
	}
	role, err := userdata.ParseRole(expectation.Bootstrap)
	if err != nil {
		d.fail(path.Child("bootstrap"), err.Error())
		return check{}
	}
	if expectation.Path == "" && expectation.CEL == "" {
		d.fail(path, "an expectation about bootstrap data needs a path, which starts with format, size, text, config, files or kubeadm")
		return check{}
	}
	parsed.Path, err = expect.ParsePath(cmp.Or(expectation.Path, "$"))
	if err != nil {
		d.fail(path.Child("path"), err.Error())
		return check{}
	}
	return check{Check: parsed, Position: d.source.Locate(path), machines: role}
}

// A timeLimit runs work that may not end, and returns an error if it has not by the time-out. The work may then still be running.
type timeLimit func(place model.Problem, work func()) error

// newTimeLimit returns the time limit of an engine.
func newTimeLimit(ctx context.Context, running *engine.Engine) timeLimit {
	return func(place model.Problem, work func()) error {
		_, err := engine.Bounded(ctx, running, place, func(context.Context, func(model.Problem)) struct{} {
			work()
			return struct{}{}
		})
		return err
	}
}

// finishes runs work that makes a machine's data, and reports whether it ended in time. If not, the case cannot be judged.
func (j *judge) finishes(position model.Position, machine userdata.Machine, work func()) bool {
	place := model.Problem{Object: string(machine.Role), Message: "making the bootstrap data"}
	if err := j.timeLimit(place, work); err != nil {
		j.result.Status = Unjudged
		j.fail(position, "%v", err)
		return false
	}
	return true
}

// checkBootstrap runs a check on the data of each machine that its role selects. There has to be at least one.
func (j *judge) checkBootstrap(c check) {
	machines, err := userdata.SelectAll(j.topology, c.machines)
	if err != nil {
		j.fail(c.Position, "%v", err)
		return
	}

	for _, machine := range machines {
		var view any
		var viewErr error
		if !j.finishes(c.Position, machine, func() { view, viewErr = machine.View(j.secrets) }) {
			return
		}

		first := len(j.result.Failures)
		if viewErr != nil {
			j.failOnBootData(c.Position, machine.Role, "%s: %v", machine.Role, viewErr)
		} else {
			for _, failure := range j.verdictOn(c, expect.Root(view, machine.ViewSchema())).Failures {
				j.failOnBootData(c.Position, machine.Role, "the bootstrap data of %s: %s", machine.Role, failure.Text)
			}
		}

		j.doubtFailuresSince(first, j.skippedWriter(machine.ConfigRole(), nil))
		if len(j.result.Failures) == first {
			j.warnOfUnsureAbsence(c, machine.ConfigRole())
		}
	}
}

// checkBootstrapSize fails for each machine whose data is over the suite's limit, and if the limit applies to no machine.
func (j *judge) checkBootstrapSize() {
	limit := j.result.sources.MaxBootstrapSize
	if limit == 0 {
		return
	}
	position := j.result.suite.Locate(fieldpath.Keys(maxBootstrapSizeKey))
	selection, err := userdata.Select(j.topology, userdata.AllMachines)
	if err != nil {
		j.fail(position, "%s could not fail: %v", maxBootstrapSizeKey, err)
		return
	}
	if selection.Uncovered != nil {
		j.result.Notices = append(j.result.Notices, model.Warningf(position, "%v", selection.Uncovered))
	}

	for _, machine := range selection.Machines {
		var data userdata.Data
		var dataErr error
		if !j.finishes(position, machine, func() { data, dataErr = machine.Data() }) {
			return
		}
		if err := cmp.Or(dataErr, data.CheckSize(limit)); err != nil {
			j.failOnBootData(position, machine.Role, "%s: %v", machine.Role, err)
		}
	}
}
