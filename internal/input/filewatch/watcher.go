package filewatch

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"
	"time"
)

const (
	// minInterval is the shortest time between two looks at the files.
	minInterval = 15 * time.Millisecond
	// idleFactor is how many times as long as a look the pause after it is. So a large folder does not keep a core busy.
	idleFactor = 30
)

// Revisions has the revision of each of some files and folders.
type Revisions map[string]string

// A Watcher waits for changes to files and folders. Add is safe for concurrent use.
type Watcher struct {
	// Outputs are files that the program writes itself. A change to one is passed over.
	Outputs []string
	// OnChange, if set, gets Seen whenever that has changed.
	OnChange func(Revisions)

	mu sync.Mutex
	// Seen has what is watched, as it was when it was added or last reported.
	Seen Revisions
}

// Add watches further paths, from their present state. They need not exist. An empty path is passed over.
func (w *Watcher) Add(paths ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()

	isKnown := func(path string) bool { return path == "" || w.Seen[path] != "" }
	if added := slices.DeleteFunc(slices.Clone(paths), isKnown); len(added) > 0 {
		w.record(w.look(added))
	}
}

// Wait returns the paths that have changed since they were added or last returned, as soon as there are any.
// It waits until they have stayed the same for a moment, since an editor may save in several steps.
func (w *Watcher) Wait(ctx context.Context) ([]string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	paths := slices.Sorted(maps.Keys(w.Seen))

	var previous Revisions
	for {
		start := time.Now()
		current := w.look(paths)
		pause := max(minInterval, idleFactor*time.Since(start))

		if !maps.Equal(current, w.Seen) {
			if maps.Equal(current, previous) {
				changed := slices.DeleteFunc(paths, func(path string) bool { return current[path] == w.Seen[path] })
				w.record(current)
				return changed, nil
			}
			pause = minInterval
		}
		previous = current

		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}

// look returns the present revisions of some paths.
func (w *Watcher) look(paths []string) Revisions {
	var outputs []fs.FileInfo
	for _, path := range w.Outputs {
		if info, err := os.Stat(path); err == nil {
			outputs = append(outputs, info)
		}
	}

	current := Revisions{}
	for _, path := range paths {
		current[path] = revision([]string{path}, outputs)
	}
	return current
}

// record adds revisions to Seen. The caller holds w.mu.
func (w *Watcher) record(revisions Revisions) {
	if w.Seen == nil {
		w.Seen = Revisions{}
	}
	maps.Copy(w.Seen, revisions)
	if w.OnChange != nil {
		w.OnChange(w.Seen)
	}
}
