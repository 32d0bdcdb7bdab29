package suite

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
)

const (
	// maxCachedInputs bounds the cache of loaded inputs. In a matrix over ${VAR} each
	// case has an input of its own, and keeping them all would take too much memory.
	maxCachedInputs = 16
	// maxRecentObservations bounds the earlier observations that a new one is compared with.
	maxRecentObservations = 32
	// maxTimeouts is the number of time-outs after which no case is started. A patch that does not end
	// keeps its share of the cores, so that sound cases would soon time out too.
	maxTimeouts = 10
)

// A Runner runs cases. It is safe for concurrent use.
type Runner struct {
	Engine *engine.Engine
	// Update writes snapshots in place of comparing them.
	Update bool
	// FailFast starts no case once one has failed.
	FailFast bool
	// Extensions are for all suites, and win over those that a suite declares.
	Extensions []input.Extension
	// SkipExternalPatches skips, in all suites, the patches whose extensions are not among Extensions.
	SkipExternalPatches bool
	// Providers are for all suites. Each takes the place of a suite's own for the same path.
	Providers []input.ProviderSource
	// FeatureGates are for all suites, and win over those that a suite states.
	FeatureGates input.FeatureGates
	// EnableExec allows the commands that a suite names to be run.
	EnableExec bool
	// CAPIVersion, if set, is for all suites, and wins over their own.
	CAPIVersion string
	// Done, if set, is called after each case or mutant, to show progress.
	Done func()
	// History, if set, has the results of earlier runs that still hold.
	History *History

	// mu guards the fields below.
	mu sync.Mutex
	// inputs caches loaded inputs by their sources. Each function loads on its first call only.
	inputs map[string]func() (*input.Input, error)
	// recentObservations are the last observations that differed from each other.
	recentObservations []*observation
	// allSecrets are the Secrets of every input that was read.
	allSecrets redact.Redactor
	// texts are the files that were read, by name.
	texts map[string]*manifest.File
}

// RunAll runs the cases in parallel, and returns a result for each, in their order.
func (r *Runner) RunAll(ctx context.Context, cases []*Case) []Result {
	results := make([]Result, len(cases))
	var anyFailed atomic.Bool
	earlierTimeouts := r.Engine.Timeouts()

	r.inParallel(len(cases), func(i int) {
		if ctx.Err() != nil || (r.FailFast && anyFailed.Load()) {
			results[i] = Result{Case: cases[i], Status: Skipped}
			return
		}
		if r.Engine.Timeouts()-earlierTimeouts >= maxTimeouts {
			notice := model.Warningf(model.Position{}, "the remaining cases are skipped, since %d have run into the time-out", maxTimeouts)
			results[i] = Result{Case: cases[i], Status: Skipped, Notices: []model.Notice{notice}}
			return
		}

		result := r.run(ctx, cases[i])
		if result.Status != Passed {
			anyFailed.Store(true)
		}
		results[i] = result
	})
	r.History.share(r)
	return results
}

// run returns the result of one case.
func (r *Runner) run(ctx context.Context, c *Case) Result {
	if known, isKnown := r.History.begin(c); isKnown {
		return known
	}

	result := r.execute(ctx, c, nil).result
	result.applyKnownFailure()
	result.nameSuiteKeys()
	result.observed = r.deduplicate(result.observed)
	r.History.keep(result)
	return result
}

// Secrets returns the Secrets of every input that was read so far.
// Results and errors may hold their values, so whoever prints those has to hide these.
func (r *Runner) Secrets() redact.Redactor {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.allSecrets
}

// addSecrets adds to what Secrets returns.
func (r *Runner) addSecrets(secrets redact.Redactor) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.allSecrets = r.allSecrets.And(secrets)
}

// Texts returns the suites, snapshots and manifests that were read so far. A page quotes from them.
func (r *Runner) Texts() []*manifest.File {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.texts))
}

// addTexts adds to what Texts returns.
func (r *Runner) addTexts(files ...*manifest.File) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.texts == nil {
		r.texts = map[string]*manifest.File{}
	}
	for _, file := range files {
		r.texts[file.Name] = file
	}
}

// loadInput is input.Load with a cache, because most cases of a suite read the same files.
func (r *Runner) loadInput(sources input.Sources) (*input.Input, error) {
	// The files are read outside the lock, so that different inputs load in parallel.
	load := r.cachedLoader(sources)
	return load()
}

// cachedLoader returns a function that loads the sources once, however many cases call it.
func (r *Runner) cachedLoader(sources input.Sources) func() (*input.Input, error) {
	cacheKey := model.JSON(sources)

	r.mu.Lock()
	defer r.mu.Unlock()
	if load, cached := r.inputs[cacheKey]; cached {
		return load
	}

	// A full cache is simply emptied.
	if r.inputs == nil || len(r.inputs) == maxCachedInputs {
		r.inputs = map[string]func() (*input.Input, error){}
	}
	load := sync.OnceValues(func() (*input.Input, error) { return input.Load(sources) })
	r.inputs[cacheKey] = load
	return load
}

// deduplicate returns an earlier observation that equals this one, or else this one.
// Most cases of a matrix observe the same, so their results can share one copy.
func (r *Runner) deduplicate(observed *observation) *observation {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, earlier := range r.recentObservations {
		if observed.equal(earlier) {
			return earlier
		}
	}

	excess := max(0, len(r.recentObservations)-maxRecentObservations)
	r.recentObservations = append(r.recentObservations[excess:], observed)
	return observed
}

// inParallel calls work for 0 to count-1 side by side, and calls Done after each.
func (r *Runner) inParallel(count int, work func(i int)) {
	r.Engine.Each(count, func(i int) {
		work(i)
		if r.Done != nil {
			r.Done()
		}
	})
}
