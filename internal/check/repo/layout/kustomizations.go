package layout

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

// A kustomizationGraph tells which kustomization includes what, without building any. Its maps are by canonical path.
type kustomizationGraph struct {
	root    string
	folders []string
	// hasRoot marks the files that may have a Cluster or a class.
	hasRoot map[string]bool
	// isRead marks the files and folders that any kustomization names, and isIncluded its resources and components.
	isRead, isIncluded map[string]bool
}

// newKustomizationGraph reads the kustomizations that a scan has found.
func newKustomizationGraph(found *scanner) *kustomizationGraph {
	g := &kustomizationGraph{
		root:       manifest.CanonicalPath(found.options.Root),
		folders:    found.kustomizations,
		hasRoot:    map[string]bool{},
		isRead:     map[string]bool{},
		isIncluded: map[string]bool{},
	}
	for _, f := range found.files {
		g.hasRoot[manifest.CanonicalPath(f.path)] = f.mayHaveRoot() || hasClusterctlName(f.path)
	}

	for _, folder := range g.folders {
		kustomization, _ := manifest.PeekKustomization(folder)
		for _, path := range kustomization.Includes {
			g.isIncluded[path] = true
			g.isRead[path] = true
		}
		for _, path := range kustomization.Uses {
			g.isRead[path] = true
		}
	}
	return g
}

// kustomizationUnits returns a unit for each kustomization that may give a Cluster or a class.
func (l *Layout) kustomizationUnits(g *kustomizationGraph) []*Unit {
	var units []*Unit
	for _, folder := range g.folders {
		path := manifest.CanonicalPath(folder)
		kustomization, _ := manifest.PeekKustomization(folder)
		switch {
		case kustomization.IsComponent:
		case g.reachesRoot(path, nil), g.hasLostRoot(path, kustomization):
			// No overlay can stand in for a base that does not build, since it may not lead to a root either.
			isBase := g.isIncluded[path] && g.reachesRoot(path, nil)
			units = append(units, &Unit{Path: folder, name: folder, kind: kustomizationUnit, isBase: isBase})
		case isInFolder(g.root, path, "config"):
		case kustomization.IsBroken:
			l.leaveOut(folder, AsBroken)
		case g.hasObjectsForOthers(path, kustomization):
			units = append(units, &Unit{Path: folder, name: folder, kind: kustomizationUnit, isSupplier: true})
		}
	}
	return units
}

// hasObjectsForOthers reports whether a kustomization without a root is applied by itself, and has objects that a root may refer to.
func (g *kustomizationGraph) hasObjectsForOthers(path string, kustomization manifest.Kustomization) bool {
	isOfClusterAPI := func(included string) bool {
		_, isKnown := g.hasRoot[included]
		return isKnown
	}
	return !g.isIncluded[path] && !isInFolder(g.root, path, fragmentFolders...) && slices.ContainsFunc(kustomization.Includes, isOfClusterAPI)
}

// reachesRoot reports whether a path is, or includes, a file that may have a Cluster or a class. above has the folders that led to it.
func (g *kustomizationGraph) reachesRoot(path string, above []string) bool {
	kustomization, isKustomization := manifest.PeekKustomization(path)
	if !isKustomization {
		return g.hasRoot[path]
	}
	if slices.Contains(above, path) {
		return false
	}
	above = append(slices.Clip(above), path)
	return slices.ContainsFunc(kustomization.Includes, func(included string) bool { return g.reachesRoot(included, above) })
}

// hasLostRoot reports whether a kustomization seems to be for a Cluster, and cannot reach it because of a slip.
// It does not parse or names a path that is not there, and that path or what it patches tells of Cluster API.
func (g *kustomizationGraph) hasLostRoot(path string, kustomization manifest.Kustomization) bool {
	if !kustomization.IsBroken || isInFolder(g.root, path, "config") {
		return false
	}
	if isInFolder(g.root, path, fragmentFolders...) && !g.isIncluded[path] {
		return false
	}

	for file := range g.hasRoot {
		if filepath.Dir(file) == path || slices.Contains(kustomization.Uses, file) {
			return true
		}
	}
	return kustomization.PatchesClusterAPI || slices.ContainsFunc(kustomization.Missing, func(missing string) bool {
		return g.mayHaveBeenRoot(filepath.Join(path, missing))
	})
}

// rootFileName matches the names that are usual for the file of a Cluster or a class.
var rootFileName = regexp.MustCompile(`^(cluster|cluster-?class.*|cluster-template.*)\.ya?ml$`)

// mayHaveBeenRoot reports whether a path that is not there is named like the file of a root, or nearly like a path that leads to one.
func (g *kustomizationGraph) mayHaveBeenRoot(missing string) bool {
	if rootFileName.MatchString(strings.ToLower(filepath.Base(missing))) {
		return true
	}

	entries, _ := os.ReadDir(filepath.Dir(missing)) // A folder that is not there has no entries.
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		_, isNear := suggest.Nearest(filepath.Base(missing), []string{entry.Name()})
		return isNear && g.reachesRoot(manifest.CanonicalPath(filepath.Join(filepath.Dir(missing), entry.Name())), nil)
	})
}
