package repo

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/check/repo/layout"
	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// A suiteRun is one suite, with the results of its cases once they have run.
type suiteRun struct {
	path  string
	cases []*suite.Case
	// err is set if the suite cannot be read.
	err     error
	results []suite.Result
	secrets redact.Redactor
	// texts are the suite's own file, and those that its cases have read.
	texts []*manifest.File
}

// loadSuites reads each suite by itself, so that a mistake in one does not stop the others.
func loadSuites(paths []string) []*suiteRun {
	var runs []*suiteRun
	for _, path := range paths {
		run := &suiteRun{path: path}
		if cases, _, err := suite.Load(path); err == nil {
			run.cases = cases
		} else {
			run.err = err
			text, _ := manifest.ReadText(path) // What cannot be read is not quoted.
			run.texts = []*manifest.File{{Name: path, Text: text}}
		}
		runs = append(runs, run)
	}
	return runs
}

// countCases returns the number of cases in all suites.
func countCases(suites []*suiteRun) int {
	count := 0
	for _, each := range suites {
		count += len(each.cases)
	}
	return count
}

// runAll calls first, and runs the suites. Cluster API has one set of feature gates at a
// time, so the suites that state other gates run afterwards, on an engine for each set.
func (c *checker) runAll(ctx context.Context, first func(context.Context, *engine.Engine), suites []*suiteRun, step func()) error {
	pending := slices.DeleteFunc(slices.Clone(suites), func(each *suiteRun) bool { return each.err != nil })
	gates := c.Settings.FeatureGates

	for isFirst := true; isFirst || len(pending) > 0; isFirst = false {
		if !isFirst {
			gates = c.gatesOf(pending[0])
		}
		needsOthers := func(each *suiteRun) bool {
			_, differs := gates.Difference(c.gatesOf(each))
			return differs
		}
		group := slices.DeleteFunc(slices.Clone(pending), needsOthers)
		pending = slices.DeleteFunc(pending, func(each *suiteRun) bool { return !needsOthers(each) })

		err := c.WithEngine(ctx, func(ctx context.Context, running *engine.Engine) error {
			if isFirst {
				first(ctx, running)
			}
			c.runSuites(ctx, running, group, step)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// gatesOf returns the feature gates that a suite runs with: its own, with those of the settings over them.
func (c *checker) gatesOf(run *suiteRun) input.FeatureGates {
	gates := input.FeatureGates{}
	maps.Copy(gates, run.cases[0].FeatureGates())
	maps.Copy(gates, c.Settings.FeatureGates)
	return gates
}

// runSuites runs the cases of some suites together, on all cores.
func (c *checker) runSuites(ctx context.Context, running *engine.Engine, suites []*suiteRun, step func()) {
	runner := &suite.Runner{
		Engine:              running,
		Extensions:          c.Settings.Extensions,
		SkipExternalPatches: c.Settings.SkipExternalPatches,
		Providers:           c.Settings.Providers,
		FeatureGates:        c.Settings.FeatureGates,
		CAPIVersion:         c.Settings.CAPIVersion,
		EnableExec:          c.EnableExec,
		Done:                step,
	}

	var cases []*suite.Case
	for _, each := range suites {
		cases = append(cases, each.cases...)
	}
	results := runner.RunAll(ctx, cases)

	for _, each := range suites {
		each.results = results[:len(each.cases)]
		each.secrets = runner.Secrets()
		each.texts = runner.Texts()
		results = results[len(each.cases):]
	}
}

// target returns the suite as a target, with an outcome for each of its cases.
func (s *suiteRun) target() *Target {
	target := &Target{Name: s.path, Type: layout.Suite, Files: slices.Concat([]string{s.path}, suite.Inputs(s.cases))}
	if s.err != nil {
		broken := &outcome{}
		broken.setError(s.err)
		target.outcomes = []*outcome{broken}
		return target
	}

	for _, result := range s.results {
		target.outcomes = append(target.outcomes, outcomeOf(result))
	}
	first := target.outcomes[0]
	first.secrets = s.secrets
	if !strings.HasSuffix(strings.ToLower(s.path), manifest.SuiteSuffix) {
		first.warn(lint.Notice, model.Problem{
			Position: model.Position{File: s.path},
			Message:  "`classcheck test` does not find this suite, since its name does not end in " + manifest.SuiteSuffix,
		})
	}
	return target
}

// outcomeOf converts the result of one case of a suite.
func outcomeOf(result suite.Result) *outcome {
	var problems []model.Problem
	for _, failure := range result.Failures {
		message := strings.Join(strings.Fields(failure.Message+" "+failure.Origin), " ")
		problems = append(problems, model.Problem{Position: failure.Position, Object: result.Name, Message: message})
	}

	o := &outcome{}
	for _, notice := range result.Notices {
		// The suite has asked for that itself.
		if notice.Reason != model.ReasonPatchSkipped {
			o.addNotices([]model.Notice{notice})
		}
	}

	switch result.Status {
	case suite.Failed:
		for _, problem := range problems {
			o.findings = append(o.findings, lint.Finding{Problem: problem, Rule: lint.Test, Severity: lint.Error})
		}
	case suite.Unjudged:
		o.err = model.Lack(problems...)
	case suite.Skipped:
		o.err = model.Lack(model.Problem{Position: result.Position, Object: result.Name, Message: "not run"})
	case suite.Passed:
	}
	return o
}
