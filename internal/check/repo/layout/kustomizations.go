package layout

import (
	"path/filepath"
	"slices"

	"github.com/classcheck/classcheck/internal/input/manifest"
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

// units returns a unit for each kustomization that may give a Cluster or a class.
func (g *kustomizationGraph) units() []*Unit {
	var units []*Unit
	for _, folder := range g.folders {
		path := manifest.CanonicalPath(folder)
		kustomization, _ := manifest.PeekKustomization(folder)
		if !kustomization.IsComponent && (g.reachesRoot(path, nil) || g.hasLostRoot(path, kustomization)) {
			units = append(units, &Unit{Path: folder, name: folder, kind: kustomizationUnit, isBase: g.isIncluded[path]})
		}
	}
	return units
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
// It does not parse or names a path that is not there, and it patches or stands beside objects of Cluster API.
func (g *kustomizationGraph) hasLostRoot(path string, kustomization manifest.Kustomization) bool {
	if !kustomization.IsBroken || isInFolder(g.root, path, "config") || isInFolder(g.root, path, fragmentFolders...) {
		return false
	}
	for file := range g.hasRoot {
		if filepath.Dir(file) == path || slices.Contains(kustomization.Uses, file) {
			return true
		}
	}
	return kustomization.PatchesClusterAPI
}
