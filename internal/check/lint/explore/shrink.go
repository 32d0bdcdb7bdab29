package explore

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/model"
)

// closestFailingCases returns, for each failure, the first of the cases that show it
// with the fewest changes to the user's values.
func (e *explorer) closestFailingCases(cases []values, outcomes []outcome) map[failureKey]values {
	closest := map[failureKey]values{}
	for i, candidate := range cases {
		for key := range outcomes[i].failures {
			best, seen := closest[key]
			if !seen || e.isCloser(candidate, best) {
				closest[key] = candidate
			}
		}
	}
	return closest
}

// isCloser reports whether one case is a better example of a failure than another.
// A case at the Cluster's own version always is, since a failure at another version may count for less.
func (e *explorer) isCloser(candidate, other values) bool {
	_, changesVersion := candidate[versionKey]
	_, otherChangesVersion := other[versionKey]
	if changesVersion != otherChangesVersion {
		return otherChangesVersion
	}
	return len(e.changedVariables(candidate)) < len(e.changedVariables(other))
}

// findingFor returns the finding of a failure, with a hint that names the changes which bring it about.
func (e *explorer) findingFor(ctx context.Context, key failureKey, failing values) (lint.Finding, error) {
	smallest, err := e.shrink(ctx, key, failing)
	if err != nil {
		return lint.Finding{}, err
	}
	outcome, err := e.try(ctx, smallest)
	if err != nil {
		return lint.Finding{}, err
	}

	finding := outcome.failures[key]
	finding.Hint += e.foundWith(smallest)
	if other, needsVersion := smallest[versionKey].(string); needsVersion {
		finding.Severity = e.severityAt(other, finding)
	}

	needsEmptyText, err := e.needsEmptyText(ctx, key, smallest)
	if needsEmptyText {
		finding.Severity = lint.Info
	}
	return finding, err
}

// runawayFinding returns the finding of a case in which a patch did not end. To shrink that case would take
// a time-out for each change that does not matter, so it only looks for one change that is enough by itself.
func (e *explorer) runawayFinding(ctx context.Context, failing values, finding lint.Finding) lint.Finding {
	changed := e.changedVariables(failing)
	for _, name := range changed {
		alone := failing
		for _, other := range changed {
			if other != name {
				alone = e.revert(alone, other)
			}
		}

		outcome, err := e.try(ctx, alone)
		if err != nil {
			break
		}
		if outcome.runaway != nil {
			finding = *outcome.runaway
			failing = alone
			break
		}
	}

	finding.Hint += e.foundWith(failing)
	return finding
}

// foundWith returns the hint that says in which case a problem showed.
func (e *explorer) foundWith(candidate values) string {
	return " (found with " + e.describeChanges(candidate) + ")"
}

// shrink takes back every change in a failing case that the failure does not need.
// It repeats until a round takes back nothing, since one revert can make another possible.
func (e *explorer) shrink(ctx context.Context, key failureKey, failing values) (values, error) {
	for {
		shrunk := false
		for _, name := range e.changedVariables(failing) {
			smaller := e.revert(failing, name)
			outcome, err := e.try(ctx, smaller)
			if err != nil {
				return nil, err
			}
			if outcome.runaway != nil {
				return failing, nil // Each further attempt might take a time-out too.
			}
			if _, stillFails := outcome.failures[key]; stillFails {
				failing = smaller
				shrunk = true
			}
		}
		if !shrunk {
			return failing, nil
		}
	}
}

// revert returns a copy of a case in which one variable is as in the user's Cluster.
func (e *explorer) revert(candidate values, name string) values {
	reverted := maps.Clone(candidate)
	if value, isGiven := e.given[name]; isGiven {
		reverted[name] = value
	} else {
		delete(reverted, name)
	}
	return reverted
}

// changedVariables returns the sorted names of the variables in which a case differs from the user's Cluster.
func (e *explorer) changedVariables(candidate values) []string {
	inEither := maps.Clone(candidate)
	maps.Copy(inEither, e.given)

	var changed []string
	for _, name := range slices.Sorted(maps.Keys(inEither)) {
		if !model.Equal(candidate[name], e.given[name]) {
			changed = append(changed, name)
		}
	}
	return changed
}

// describeChanges says how a case differs from the user's Cluster, as in "a=false, b unset".
func (e *explorer) describeChanges(candidate values) string {
	changed := e.changedVariables(candidate)
	if len(changed) == 0 {
		return "a worker of each class"
	}

	var changes []string
	for _, name := range changed {
		if value, isSet := candidate[name]; isSet {
			changes = append(changes, name+"="+model.Brief(value))
		} else {
			changes = append(changes, name+" unset")
		}
	}
	return strings.Join(changes, ", ")
}
