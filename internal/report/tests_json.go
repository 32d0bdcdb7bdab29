package report

import (
	"io"

	"github.com/classcheck/classcheck/internal/check/suite"
)

// testsJSON is what test prints with -o json.
type testsJSON struct {
	Tests []testJSON `json:"tests"`
	// Coverage is left out where it is not known.
	Coverage *coverageJSON `json:"coverage,omitempty"`
	Mutation *mutationJSON `json:"mutation,omitempty"`
	// MutationSkipped is set if --mutate was given, and was not run because a test did not pass.
	MutationSkipped bool     `json:"mutationSkipped,omitempty"`
	StaleSnapshots  []string `json:"staleSnapshots,omitempty"`
}

type testJSON struct {
	Name     string       `json:"name"`
	Passed   bool         `json:"passed"`
	Failures []remarkJSON `json:"failures"`
	Status   suite.Status `json:"status"`
	File     string       `json:"file"`
	Line     int          `json:"line"`
	// KnownFailure is the reason for which a test that has failed counts as passed.
	KnownFailure string `json:"knownFailure,omitempty"`
}

type coverageJSON struct {
	Percent    int          `json:"percent"`
	Operations suite.Tally  `json:"operations"`
	Conditions suite.Tally  `json:"conditions"`
	Fields     suite.Tally  `json:"fields"`
	Gaps       []remarkJSON `json:"gaps"`
}

type mutationJSON struct {
	Total     int          `json:"total"`
	Survivors []remarkJSON `json:"survivors"`
}

// remarkJSON is a failure, a gap in the coverage or a mutant that survived.
type remarkJSON struct {
	Message string `json:"message"`
	Origin  string `json:"origin,omitempty"`
	Patch   string `json:"patch,omitempty"`
	File    string `json:"file"`
	Line    int    `json:"line"`
}

func (t Tests) json(w io.Writer) error {
	document := testsJSON{MutationSkipped: t.MutationSkipped, StaleSnapshots: t.StaleSnapshots}
	for _, result := range t.Results {
		document.Tests = append(document.Tests, toTestJSON(result))
	}
	if !t.Untraced {
		document.Coverage = &coverageJSON{
			Percent:    t.Coverage.Percent(),
			Operations: t.Coverage.Operations,
			Conditions: t.Coverage.Conditions,
			Fields:     t.Coverage.Fields,
			Gaps:       convertAll(t.Coverage.Gaps, toGapJSON),
		}
	}
	if t.Mutation != nil {
		document.Mutation = &mutationJSON{
			Total:     t.Mutation.Total,
			Survivors: convertAll(t.Mutation.Survivors, toGapJSON),
		}
	}
	return JSON(w, document)
}

func toTestJSON(result suite.Result) testJSON {
	return testJSON{
		Name:     result.Name,
		Passed:   result.Status == suite.Passed,
		Failures: convertAll(result.Failures, toFailureJSON),
		Status:   result.Status,
		File:     result.File,
		Line:     result.Line,

		KnownFailure: result.KnownFailure,
	}
}

func toFailureJSON(failure suite.Failure) remarkJSON {
	return remarkJSON{Message: failure.Message, Origin: failure.Origin, File: failure.File, Line: failure.Line}
}

func toGapJSON(gap suite.Gap) remarkJSON {
	return remarkJSON{Message: gap.Message, Patch: gap.Patch, File: gap.File, Line: gap.Line}
}
