package suite

import (
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/advice"
)

// Status says how a case ended.
type Status string

const (
	// Passed cases met all their expectations.
	Passed Status = "passed"
	// Failed cases missed at least one expectation, or were rejected when they did not expect it.
	Failed Status = "failed"
	// Unjudged cases could not be run, as when a file or a CRD is missing.
	Unjudged Status = "error"
	// Skipped cases were not started, because others had failed or the run was cancelled.
	Skipped Status = "skipped"
)

// A Failure is one reason why a case did not pass.
type Failure struct {
	// Position is the line of the suite, or of the snapshot, that was not met.
	model.Position
	Message string
	// Origin says what wrote the value, if the failure is about one.
	Origin string
}

// A Result is what came of running one case. It holds no objects, so that thousands are cheap to keep.
type Result struct {
	*Case
	Status   Status
	Failures []Failure
	// KnownFailure is the reason for which a case that has failed counts as passed. It is empty for any other.
	KnownFailure string
	// Notices are the warnings about the case's input.
	Notices []model.Notice
	// Wrote is the path of the snapshot that was written, if any.
	Wrote string `redact:"-"`

	// doubtedFailures counts the failures that a skipped patch might have prevented.
	doubtedFailures int
	// hasMistake is set if a failure is due to the test itself.
	hasMistake bool
	// observed is what the case adds to coverage. It is nil for a case that was skipped.
	observed *observation
}

// nameSuiteKeys rewords the advice in the failures and the notices, since a suite has keys where other commands have flags.
func (r *Result) nameSuiteKeys() {
	for i := range r.Failures {
		r.Failures[i].Message = advice.ForSuite(r.Failures[i].Message)
	}
	for i := range r.Notices {
		r.Notices[i].Problem = advice.Reword(r.Notices[i].Problem, advice.ForSuite)
	}
}
