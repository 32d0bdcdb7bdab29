package suite

import (
	"maps"
	"slices"
	"sync"

	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// A History has the results of earlier runs, so that a case runs again only after one of its files has changed.
// It is safe for concurrent use, and a nil History keeps nothing.
type History struct {
	// Watch hears of the files and folders that a case depends on.
	Watch func(paths ...string)

	mu      sync.Mutex
	entries map[caseKey]*historyEntry
	// secrets and texts are those of all runs, since the results that are kept may need them.
	secrets redact.Redactor
	texts   map[string]*manifest.File
	// reused counts the results that were handed out since the last change.
	reused int
}

// A caseKey identifies a case among those of several runs.
type caseKey struct{ file, name string }

// A historyEntry is what is known of one case.
type historyEntry struct {
	paths []string
	// result is nil until the case has a verdict.
	result *Result
}

// Changed drops the results that depend on any of the paths.
func (h *History) Changed(paths []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.reused = 0
	maps.DeleteFunc(h.entries, func(_ caseKey, entry *historyEntry) bool {
		return slices.ContainsFunc(entry.paths, func(path string) bool { return slices.Contains(paths, path) })
	})
}

// Reused returns the number of results since the last change that came from an earlier run.
func (h *History) Reused() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.reused
}

// begin returns the result of a case if that still holds. Otherwise it starts to record what the case depends on.
func (h *History) begin(c *Case) (result Result, isKnown bool) {
	if h == nil {
		return Result{}, false
	}
	h.dependOn(c, append(Inputs([]*Case{c}), c.File, c.snapshotFile())...)

	h.mu.Lock()
	defer h.mu.Unlock()
	known := h.entries[caseKey{c.File, c.Name}].result
	// The suite may have been saved after it was read, and before it was watched.
	if known == nil || known.suite.File.Text != c.suite.File.Text {
		return Result{}, false
	}
	h.reused++
	return *known, true
}

// dependOn records that a case has read some paths.
func (h *History) dependOn(c *Case, paths ...string) {
	if h == nil {
		return
	}
	h.Watch(paths...)

	h.mu.Lock()
	defer h.mu.Unlock()
	if h.entries == nil {
		h.entries = map[caseKey]*historyEntry{}
	}
	key := caseKey{c.File, c.Name}
	if h.entries[key] == nil {
		h.entries[key] = &historyEntry{}
	}
	entry := h.entries[key]
	entry.paths = slices.Compact(slices.Sorted(slices.Values(append(entry.paths, paths...))))
}

// keep records a result that is a verdict. Any other may have a cause that no file shows.
func (h *History) keep(result Result) {
	if h == nil || (result.Status != Passed && result.Status != Failed) {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.entries[caseKey{result.File, result.Name}].result = &result
}

// share gives a runner the Secrets and the texts of the earlier runs, and takes those of its own.
func (h *History) share(r *Runner) {
	if h == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.texts == nil {
		h.texts = map[string]*manifest.File{}
	}
	for _, file := range r.Texts() {
		h.texts[file.Name] = file
	}
	r.addTexts(slices.Collect(maps.Values(h.texts))...)

	r.addSecrets(h.secrets)
	h.secrets = r.Secrets()
}
