// Package explore makes up Clusters from a class's schemas, and looks for values that
// the schemas allow and that then fail.
//
// A case is one set of values for a Cluster's variables, perhaps with an override or another version of Kubernetes. Run derives cases from the schemas,
// tries each on the engine, and shrinks each failing case to the changes that its failure needs.
package explore

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// Options bound the search.
type Options struct {
	// Limit is the most derived cases that are tried. To shrink a failing case takes one more for each variable.
	Limit int
	// Seed chooses among the cases if there are more than Limit.
	Seed uint64
}

// A Result is what a search found.
type Result struct {
	// Findings has each distinct failure once, in no particular order.
	Findings []lint.Finding
	// Derived counts the cases that the schemas gave.
	Derived int
	// Tried counts those of them that were run. The limit and a time-out leave the others out.
	Tried int
	// Refused counts the tried cases that the class's own rules did not allow.
	Refused int
}

// values are a Cluster's variables by name. A case may also have versionKey, and keys that start with overridePrefix.
type values = map[string]any

// An explorer tries cases on one Cluster. It is safe for concurrent use.
type explorer struct {
	engine *engine.Engine
	// cluster is the user's Cluster, with a worker of each class added.
	cluster *input.Cluster
	// given are the values that the user's Cluster has.
	given values
	// declared describes the variables.
	declared *variables.Schema
	// full is the case that sets every variable to a value that is likely to pass.
	full values
	// reads is what the class's patches depend on.
	reads lint.Reads

	mu sync.Mutex
	// outcomes caches the outcome of each case by its digest, because shrinking tries many cases again.
	outcomes map[digest]outcome
}

// An outcome is what became of one case.
type outcome struct {
	// refusals say why admission did not take the Cluster. The class does not allow the case then, so it is no failure.
	refusals []model.Problem
	// runaway is the finding about a patch that was still running at the time-out, or nil.
	runaway *lint.Finding
	// failures has the case's findings, if admission took the Cluster and the case did not time out.
	failures map[failureKey]lint.Finding
}

// A failureKey identifies a failure, whatever the values and the objects with which it shows.
type failureKey struct {
	position model.Position
	rule     string
	patch    string
	field    string
}

// failureKeyOf returns the key of the failure that a finding reports.
func failureKeyOf(finding lint.Finding) failureKey {
	key := failureKey{position: finding.Position, rule: finding.Rule, patch: finding.Patch, field: finding.Field}
	if finding.Path != nil {
		// Indexes are left out, because it depends on the values which item of a list fails.
		withoutIndexes := slices.DeleteFunc(slices.Clone(finding.Path), func(step fieldpath.Step) bool { return step.InList })
		key.field = withoutIndexes.String()
	}
	return key
}

// Run varies the variables of a Cluster, to which it adds a worker of each class.
// It leaves out the failures that are already among the known errors and warnings.
//
// The search ends at the first case in which a patch does not end, and that is one of the findings.
// The error is a *model.Incomplete if a case could not be judged, or if admission refused them all.
func Run(ctx context.Context, running *engine.Engine, cluster *input.Cluster, known []lint.Finding, options Options) (Result, error) {
	e := newExplorer(running, cluster)
	derived, total, err := e.derive(ctx, options)
	if err != nil {
		return Result{}, err
	}

	// The user's own values are tried too, since the added workers may fail with them. They are not counted.
	cases := append([]values{e.given}, derived...)
	outcomes, tryErr := e.tryAll(ctx, cases)
	cases = cases[:len(outcomes)]

	result := Result{Derived: total}
	for _, outcome := range outcomes[min(1, len(outcomes)):] {
		result.Tried++
		if len(outcome.refusals) > 0 {
			result.Refused++
		}
	}

	result.Findings, err = e.findingsOf(ctx, cases, outcomes, known)
	if err := cmp.Or(tryErr, err); err != nil {
		return result, err
	}
	if result.Tried > 0 && result.Refused == result.Tried {
		return result, e.nothingAccepted(outcomes[1].refusals[0])
	}
	return result, nil
}

// derive makes up the cases, and counts how many there would be without the limit.
func (e *explorer) derive(ctx context.Context, options Options) (cases []values, total int, err error) {
	class := e.cluster.Class
	space := spaceOf(class)
	space.versions = OtherVersions(e.cluster)
	space.overridable = e.reads.VariablesForMachines
	space.overridden = overriddenVariables(e.cluster)
	minimal, full := space.baseCases(e.given)
	full, err = e.revertRefused(ctx, full)
	if err != nil {
		return nil, 0, err
	}
	e.declared = space.declared
	e.full = full

	type derivation struct {
		cases []values
		total int
	}
	place := model.Problem{Position: class.Position(), Object: class.Title(), Message: "making up the cases to explore"}
	derived, err := engine.Bounded(ctx, e.engine, place, func(context.Context, func(model.Problem)) derivation {
		cases, total := space.deriveCases(minimal, full, options)
		return derivation{cases: cases, total: total}
	})
	return derived.cases, derived.total, err
}

// revertRefused takes back those of a case's values that admission refuses, as when a made-up value
// breaks a CEL rule. Most cases build on the full case, and would all be refused with it.
func (e *explorer) revertRefused(ctx context.Context, candidate values) (values, error) {
	outcome, err := e.try(ctx, candidate)
	if err != nil {
		return nil, err
	}
	for _, problem := range outcome.refusals {
		for _, variable := range problem.Variables {
			candidate = e.revert(candidate, variable[0].Key)
		}
	}
	return candidate, nil
}

// findingsOf returns a finding for each failure of the cases that is not among the known errors and warnings.
func (e *explorer) findingsOf(ctx context.Context, cases []values, outcomes []outcome, known []lint.Finding) ([]lint.Finding, error) {
	failing := e.closestFailingCases(cases, outcomes)
	for _, finding := range known {
		if finding.Severity != lint.Info {
			delete(failing, failureKeyOf(finding))
		}
	}

	var findings []lint.Finding
	for key, candidate := range failing {
		finding, err := e.findingFor(ctx, key, candidate)
		if err != nil {
			return nil, err
		}

		// The rules may have foretold a finding at another version already, as advice.
		isRepeated := slices.ContainsFunc(known, func(old lint.Finding) bool {
			return failureKeyOf(old) == key && old.Severity == finding.Severity
		})
		if !isRepeated {
			findings = append(findings, finding)
		}
	}

	last := len(outcomes) - 1
	if last < 0 || outcomes[last].runaway == nil {
		return findings, nil
	}
	return append(findings, e.runawayFinding(ctx, cases[last], *outcomes[last].runaway)), nil
}

// nothingAccepted returns the error of a search in which no case got as far as the patches. refusal is the first reason.
func (e *explorer) nothingAccepted(refusal model.Problem) error {
	class := e.cluster.Class
	return model.Lack(model.Problem{
		Position: class.Position(),
		Message:  class.Title() + " is not explored, since every case was refused; the first refusal is: " + refusal.Text(),
	})
}
