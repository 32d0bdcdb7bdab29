package classcheck

import (
	"errors"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/advice"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// A Stage is a step on the way from files to objects.
type Stage string

const (
	// StageRead is the reading of files.
	StageRead = Stage(model.StageRead)
	// StageAdmit is the server's and the webhooks' check of the user's own objects.
	StageAdmit = Stage(model.StageAdmit)
	// StageReconcile is the controllers' work: finding templates, patching them and storing the results.
	StageReconcile = Stage(model.StageReconcile)
	// StageSettle is the wait until the objects stop changing. A topology fails here if its
	// objects change on every reconcile, or overwrite each other.
	StageSettle = Stage(model.StageSettle)
)

// A Problem is one thing that is wrong with the input. Only Message is always set.
// It never holds a value from one of the input's Secrets.
type Problem struct {
	// File and Line are in the user's own input. For a value that an Option set, File names the Option.
	File string
	Line int
	// Object names the object at fault, Patch the ClusterClass patch, and Field the place in either.
	Object, Patch, Field string
	// Message is the cause, followed by a hint if classcheck has one.
	Message string
}

// String puts the problem on one line.
func (p Problem) String() string {
	internal := model.Problem{
		Position: model.Position{File: p.File, Line: p.Line},
		Object:   p.Object,
		Patch:    p.Patch,
		Field:    p.Field,
		Message:  p.Message,
	}
	return internal.String()
}

// A RejectedError means that the input is at fault. Every other error from this
// package means that the input could not be judged.
type RejectedError struct {
	// Stage is the earliest stage that found a problem.
	Stage Stage
	// Problems are all the independent problems that were found, sorted by file and line.
	Problems []Problem
	// Warnings are what may hide a mistake. They often hold the cause of a problem:
	// the server drops a misspelt field with a warning, and then finds it missing.
	Warnings []Problem

	// rejection has the same problems in more detail. It is nil in an error that was made outside this package.
	rejection *model.Rejection
}

// Unwrap returns the problems in the form that the matchers read, which tells a cause from classcheck's hint.
func (e *RejectedError) Unwrap() error {
	if e.rejection == nil {
		return nil
	}
	return e.rejection
}

// Error returns one line for each problem.
func (e *RejectedError) Error() string {
	lines := make([]string, len(e.Problems))
	for i, problem := range e.Problems {
		lines[i] = problem.String()
	}
	return strings.Join(lines, "\n")
}

// publicError turns an internal error into one of this package, without the values of Secrets.
// notices become the warnings of a rejection.
func publicError(secrets redact.Redactor, err error, notices []model.Notice) error {
	rejection, isRejection := errors.AsType[*model.Rejection](err)
	if !isRejection {
		return withOptionNames(redactError(secrets, err))
	}

	if model.IsUncertain(err) {
		problem := rejection.Problems[0]
		notices = append(slices.Clip(notices), model.Warningf(problem.Position, "a management cluster may not refuse this: %s", problem.Text()))
	}

	problems := model.SortProblems(redact.Copy(secrets, rejection.Problems))
	for i := range problems {
		problems[i] = advice.Reword(problems[i], advice.ForLibrary)
	}
	public := &RejectedError{
		Stage:     Stage(rejection.Stage()),
		Warnings:  publicWarnings(secrets, notices),
		rejection: &model.Rejection{Problems: problems},
	}
	for _, problem := range problems {
		public.Problems = append(public.Problems, publicProblem(problem))
	}
	return public
}

// redactError hides the values of Secrets in an error. An error that has none is
// returned as it is, so that errors.Is still finds a cause such as context.Canceled.
func redactError(secrets redact.Redactor, err error) error {
	redacted := redact.Copy(secrets, err.Error())
	if redacted == err.Error() {
		return err
	}
	return errors.New(redacted)
}

// withOptionNames puts the library's options in place of the flags that an error names. An error that
// names none is returned as it is, so that errors.Is still finds a cause such as context.Canceled.
func withOptionNames(err error) error {
	reworded := advice.ForLibrary(err.Error())
	if reworded == err.Error() {
		return err
	}
	return errors.New(reworded)
}

// publicProblem converts an internal problem. Its hint becomes part of the message.
func publicProblem(p model.Problem) Problem {
	return Problem{File: p.File, Line: p.Line, Object: p.Object, Patch: p.Patch, Field: p.Field, Message: p.FullMessage()}
}

// publicWarnings returns the notices that are more than notes, sorted and without the values of Secrets.
func publicWarnings(secrets redact.Redactor, notices []model.Notice) []Problem {
	var warnings []Problem
	redacted := redact.Copy(secrets, notices)
	for _, notice := range model.SortNotices(redacted) {
		if notice.Kind != model.Note {
			warnings = append(warnings, publicProblem(advice.Reword(notice.Problem, advice.ForLibrary)))
		}
	}
	return warnings
}
