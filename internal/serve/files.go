package serve

import (
	"fmt"
	"slices"
	"sync"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/filewatch"
)

// Files are the input, which is read again whenever a request finds that a file has changed.
// They are safe for concurrent use.
type Files struct {
	// Paths are the files and folders that the user named. Those that they include are added.
	Paths []string
	// Load reads the input. It returns at least one Cluster or an error, and an Input with either.
	Load func() (*input.Input, []*input.Cluster, error)

	// mu guards Paths and latest.
	mu     sync.Mutex
	latest *snapshot
}

// A snapshot is the input as it was at one time.
type snapshot struct {
	*input.Input
	// clusters are those that the page offers, made-up ones too.
	clusters []*input.Cluster
	// err says why the input could not be read.
	err error
	// revision is that of the files just before they were read.
	revision string
	// baselines remembers how each Cluster renders without the user's changes. It maps an
	// *input.Cluster to a *model.Topology, which is nil if there is none.
	baselines sync.Map
}

// current returns the input as it is in the files. It reads them only if one has changed.
func (f *Files) current() *snapshot {
	f.mu.Lock()
	defer f.mu.Unlock()

	for {
		// The revision is taken first, so that a file that is saved while we read counts as a change next time.
		revision := filewatch.Revision(sortedOnce(f.Paths))
		if f.latest != nil && f.latest.revision == revision {
			return f.latest
		}

		loaded, clusters, err := f.Load()
		f.latest = &snapshot{Input: loaded, clusters: clusters, err: err, revision: revision}

		// Reading may lead to further files, which the revision has to cover too.
		if !f.addPaths(loaded.Included) {
			return f.latest
		}
	}
}

// addPaths adds paths to those that are watched, and reports whether any was new.
func (f *Files) addPaths(paths []string) bool {
	known := sortedOnce(f.Paths)
	f.Paths = sortedOnce(slices.Concat(known, paths))
	return len(f.Paths) > len(known)
}

// sortedOnce returns the paths in order, each once.
func sortedOnce(paths []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// choiceOf returns the name under which the page offers a Cluster. All made-up Clusters have the same name, so theirs has the class too.
func choiceOf(cluster *input.Cluster) string {
	if cluster.MadeUp.Whole {
		return cluster.FullName() + " of " + cluster.Class.GetName()
	}
	return cluster.FullName()
}

// clusterOrFirst returns the Cluster of that name, or else the first. A page may still name one that has been removed from the files.
func (s *snapshot) clusterOrFirst(name string) *input.Cluster {
	if cluster, err := s.cluster(name); err == nil {
		return cluster
	}
	return s.clusters[0]
}

// cluster returns the Cluster called NAME or NAMESPACE/NAME, or the first if name is empty.
func (s *snapshot) cluster(name string) (*input.Cluster, error) {
	for _, cluster := range s.clusters {
		if name == "" || name == cluster.GetName() || name == cluster.FullName() || name == choiceOf(cluster) {
			return cluster, nil
		}
	}
	return nil, fmt.Errorf("the input has no Cluster %q", name)
}
