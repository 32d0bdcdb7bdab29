package explore

import (
	"slices"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/engine/driver"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
)

// Example makes up a Cluster that has one worker of each class and only the variables that are required or that
// the patches cannot do without. For a class that is past a limit, and so will be refused, it has neither.
func Example(class *input.Class) *input.Cluster {
	if driver.IsClassPastLimit(class) {
		return class.MadeUpCluster()
	}

	cluster := class.MadeUpCluster().WithAllWorkers()
	plausible := spaceOf(class).plausible
	values := variables.SampleAll(plausible, variables.Least)

	// A property that a rule asks for may turn on a patch, so there is a second round.
	for range 2 {
		values = lint.WithNeededValues(class, plausible, values)
		values = variables.WithinRules(plausible, values)
	}
	return withValues(cluster, values)
}

// Excuse lowers the severity of those rejections of an Example for which its made-up values,
// and not the class, may be to blame. It adds a hint that says so.
func Excuse(findings []lint.Finding, example engine.Step) []lint.Finding {
	readsMadeUpValue := operationsReadingClusterValues(example)

	var excused []lint.Finding
	// One example mends all refusals of a variable, so only the first is kept.
	isReported := map[string]bool{}

	for _, finding := range findings {
		switch {
		case finding.Rule != lint.Rejected:
		case finding.Stage == model.StageAdmit && finding.Object == example.Cluster.Title():
			if len(finding.Variables) > 0 {
				name := finding.Variables[0][0].Key
				if isReported[name] {
					continue
				}
				isReported[name] = true
			}
			// This stays a warning, because the rules that need a trace did not run.
			finding.Severity = lint.Warning
			finding.Reason = model.ReasonMadeUpValue
			finding.Hint += " (the Cluster is made up, and the patches were not run; give the variable an example, or give a Cluster with -f)"
		case readsMadeUpValue[finding.Position] && finding.Reason == model.ReasonInvalidValue:
			finding.Severity = lint.Info
			finding.Reason = model.ReasonMadeUpValue
			finding.Hint += " (the value is made up; give the variable an example or a stricter schema)"
		}
		excused = append(excused, finding)
	}
	return excused
}

// operationsReadingClusterValues returns the positions of the operations that read a value which the Cluster itself gives.
func operationsReadingClusterValues(step engine.Step) map[model.Position]bool {
	positions := map[model.Position]bool{}
	if step.Topology == nil {
		return positions
	}

	isFromCluster := func(read model.Read) bool { return read.Source == model.FromCluster }
	for _, object := range step.Topology.Trace().Objects {
		for _, operation := range object.Operations() {
			if slices.ContainsFunc(operation.Reads, isFromCluster) {
				positions[operation.Position] = true
			}
		}
	}
	return positions
}
