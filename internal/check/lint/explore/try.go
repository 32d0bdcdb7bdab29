package explore

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// tryAll tries the cases in parallel, and returns their outcomes in the same order.
//
// The outcomes end before the first case that could not be judged, or with the first in which a patch
// did not end. Such a patch keeps a core busy for good, and each further case may wait for a time-out too.
func (e *explorer) tryAll(ctx context.Context, cases []values) ([]outcome, error) {
	outcomes := make([]outcome, len(cases))
	errs := make([]error, len(cases))

	// mu guards end, the index of the first case that ends the search.
	var mu sync.Mutex
	end := len(cases)

	e.engine.Each(len(cases), func(i int) {
		mu.Lock()
		isPastEnd := i > end
		mu.Unlock()
		if isPastEnd {
			return
		}

		outcomes[i], errs[i] = e.try(ctx, cases[i])
		if errs[i] != nil || outcomes[i].runaway != nil {
			mu.Lock()
			defer mu.Unlock()
			end = min(end, i)
		}
	})

	switch {
	case end == len(cases):
		return outcomes, nil
	case errs[end] != nil:
		return outcomes[:end], errs[end]
	default:
		return outcomes[:end+1], nil
	}
}

// try returns the outcome of a case, from the cache if the case was tried before.
func (e *explorer) try(ctx context.Context, candidate values) (outcome, error) {
	cacheKey := digestOf(candidate)
	e.mu.Lock()
	cached, found := e.outcomes[cacheKey]
	e.mu.Unlock()
	if found {
		return cached, nil
	}

	runs := e.engine.Run(ctx, []*input.Cluster{withValues(e.cluster, candidate)})
	result, err := e.outcomeOf(ctx, runs)
	if err != nil {
		return outcome{}, withHint(err, e.foundWith(candidate))
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	e.outcomes[cacheKey] = result
	return result, nil
}

// outcomeOf judges the run of one case. It returns an error if the case could not be judged.
func (e *explorer) outcomeOf(ctx context.Context, runs engine.Runs) (outcome, error) {
	err := runs.Err()
	rejection, isRejection := errors.AsType[*model.Rejection](err)
	if err != nil && !isRejection {
		return outcome{}, err
	}

	if problem, found := lint.Runaway(runs[0]); found {
		return outcome{runaway: &lint.Finding{Problem: problem, Rule: lint.Rejected, Severity: lint.Error}}, nil
	}
	if isRejection && rejection.Stage() == model.StageAdmit {
		return outcome{refusals: rejection.Problems}, nil
	}

	findings, err := lint.CheckValues(ctx, e.engine, runs[0])
	if err != nil {
		return outcome{}, err
	}

	// Of several findings with one key, the first in sorted order stands for all.
	failures := map[failureKey]lint.Finding{}
	for _, finding := range lint.Sort(findings) {
		key := failureKeyOf(finding)
		if _, seen := failures[key]; !seen {
			failures[key] = finding
		}
	}
	return outcome{failures: failures}, nil
}

// withHint adds a hint to each problem of a *model.Incomplete. It returns any other error as it is.
func withHint(err error, hint string) error {
	incomplete, ok := errors.AsType[*model.Incomplete](err)
	if !ok {
		return err
	}

	problems := slices.Clone(incomplete.Problems)
	for i := range problems {
		problems[i].Hint += hint
	}
	return model.Lack(problems...)
}
