package manifest

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/model"
)

// The names of classcheck's own files, which stand beside manifests and are not read as such.
const (
	SuiteSuffix    = ".test.yaml"
	SnapshotFolder = "__snapshots__"
)

// mentionsObject is a quick test of whether a file that was found in a folder is worth parsing.
var mentionsObject = regexp.MustCompile(`(?m)(^|[{,])\s*["']?(apiVersion|kind)["']?\s*:`)

// IsHidden reports whether a search of a folder skips a file or folder of that name.
func IsHidden(path string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(name, ".") || name == "vendor" || name == SnapshotFolder
}

// IsManifest reports whether a search of a folder reads a file of that name.
func IsManifest(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return slices.Contains([]string{".yaml", ".yml", ".json"}, extension)
}

// readFolder reads the kustomizations, the charts and the manifests at any depth of a folder that is not itself a kustomization.
func (r *Reader) readFolder(root string, mode readMode) ([]*Object, error) {
	found, err := searchFolder(root)
	if err != nil {
		return nil, err
	}
	r.searches = append(r.searches, found)

	objects, readByKustomize := r.buildOutermost(found.kustomizations, mode)
	var charts []string
	if mode == forEverything {
		charts = outermostCharts(found)
	}
	for _, chart := range charts {
		rendered, err := r.readChart(chart)
		r.Fail(err)
		objects = append(objects, rendered...)
	}

	for _, path := range found.manifests {
		if readByKustomize[canonicalPath(path)] || isBelowAny(path, charts) {
			continue
		}

		if !isBelowAny(path, found.kustomizations) {
			objects = append(objects, r.readFoundFile(path, mode)...)
			continue
		}

		// A file in a kustomization's folder may be a patch, which only looks like an object, so it is
		// not read. After a rejection there is no warning, because a build may have stopped short of it.
		if mode == forEverything && len(r.problems.rejected) == 0 {
			r.warnf(path, "not read: the kustomization above it does not include it")
		}
	}
	return objects, nil
}

// outermostCharts returns the charts that a search has found, without those that are a part of another chart or of a kustomization.
func outermostCharts(found folderContent) []string {
	return slices.DeleteFunc(slices.Clone(found.charts), func(chart string) bool {
		return isBelowAny(chart, found.charts) || isBelowAny(chart, found.kustomizations)
	})
}

// A folderContent holds the paths that a search found at any depth of a folder.
type folderContent struct {
	manifests []string
	// kustomizations and charts are the folders that have one.
	kustomizations, charts []string
	// The others are not read.
	suites, folderLinks, brokenLinks, specialFiles []string
}

// searchFolder lists what a folder holds. It leaves out hidden names, and follows no link to a folder.
func searchFolder(root string) (folderContent, error) {
	var found folderContent
	visit := func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}

		path = filepath.Clean(path)
		isSkipped := path != filepath.Clean(root) && IsHidden(path)
		switch {
		case entry.IsDir() && isSkipped:
			return filepath.SkipDir
		case entry.IsDir() && kustomizationFile(path) != "":
			found.kustomizations = append(found.kustomizations, path)
		case entry.IsDir() && IsChart(path):
			found.charts = append(found.charts, path)
		case !entry.IsDir() && !isSkipped:
			found.addFile(path)
		}
		return nil
	}

	// The separator makes WalkDir enter a root that is a link.
	err := filepath.WalkDir(root+string(filepath.Separator), visit)
	return found, err
}

// addFile sorts a file or a link by its name, and by what it leads to.
func (c *folderContent) addFile(path string) {
	info, err := os.Stat(path)
	switch {
	case err != nil && !IsManifest(path):
		c.brokenLinks = append(c.brokenLinks, path)
	case err != nil:
		c.manifests = append(c.manifests, path) // Reading it reports the error.
	case info.IsDir():
		c.folderLinks = append(c.folderLinks, path)
	case !IsManifest(path):
	case isSpecial(info):
		c.specialFiles = append(c.specialFiles, path)
	case strings.HasSuffix(strings.ToLower(path), SuiteSuffix):
		c.suites = append(c.suites, path)
	default:
		c.manifests = append(c.manifests, path)
	}
}

// readFoundFile reads a file that the user did not name, and that may therefore be any kind of YAML.
func (r *Reader) readFoundFile(path string, mode readMode) []*Object {
	file, err := openText(path)
	if err != nil {
		r.Fail(err)
		return nil
	}

	if !mode.mayWant(file.Text) {
		return nil
	}
	if !mentionsObject.MatchString(file.Text) && mentionsClusterAPI.MatchString(file.Text) {
		r.warnf(path, "not read: it names Cluster API, but has no key that is spelled apiVersion or kind")
		return nil
	}
	if !mentionsObject.MatchString(file.Text) {
		r.Notices = append(r.Notices, model.Notef(model.Position{File: path}, "not read: it holds no Kubernetes object").InSeries(model.SeriesNoObject))
		return nil
	}

	objects, err := r.readFile(file, mode, foundInFolder)
	if err != nil && mode != forEverything && !mentionsCRD.MatchString(file.Text) {
		// A checkout has webhook configurations and Deployments in charts and patches too, which cannot stand alone.
		return objects
	}
	r.Fail(err)
	return objects
}

// buildOutermost builds those of the kustomizations in folders that no other one includes.
// It returns their objects, and the canonical paths of the files that they read.
//
// A provider's checkout often has kustomizations that need generated files. So in a search for
// CRDs, one that does not build is only warned of, and those that it includes are built instead.
func (r *Reader) buildOutermost(folders []string, mode readMode) (objects []*Object, filesRead map[string]bool) {
	filesRead = map[string]bool{}
	for _, folder := range outermostFirst(folders) {
		isIncluded := filesRead[canonicalPath(kustomizationFile(folder))]
		if isIncluded || isComponent(folder) {
			continue
		}

		fileSystem := newCheckedFS(folder, &r.budget)
		built, err := r.build(fileSystem, mode)
		if err != nil && mode != forEverything {
			firstLine, _, _ := strings.Cut(err.Error(), "\n")
			r.warnf(folder, "no CRD is taken from this kustomization: %s", firstLine)
			continue
		}

		r.Fail(err)
		objects = append(objects, built...)
		maps.Copy(filesRead, fileSystem.filesRead)
	}
	return objects, filesRead
}

// outermostFirst orders the folders of kustomizations so that each comes before those that it includes.
func outermostFirst(folders []string) []string {
	includes := map[string][]string{}
	for _, folder := range folders {
		includes[folder] = includedPaths(folder)
	}

	pending := slices.Clone(folders)
	isOutermost := func(folder string) bool {
		path := canonicalPath(folder)
		return !slices.ContainsFunc(pending, func(other string) bool { return slices.Contains(includes[other], path) })
	}

	var ordered []string
	for len(pending) > 0 {
		// In a cycle none is outermost. The first is taken then, and kustomize reports the cycle.
		next := max(slices.IndexFunc(pending, isOutermost), 0)
		ordered = append(ordered, pending[next])
		pending = slices.Delete(pending, next, next+1)
	}
	return ordered
}

// isBelowAny reports whether a path lies in one of the folders, at any depth.
func isBelowAny(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		return strings.HasPrefix(path, folder+string(filepath.Separator))
	})
}

// canonicalPath returns a path as kustomize spells it: absolute, and with its links resolved.
func canonicalPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return path
}
