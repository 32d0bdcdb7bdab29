// Package filewatch tells when the user has saved a file. It looks at the files on demand and
// takes no events from the system, so nothing is missed while an editor swaps one file for another.
package filewatch

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/input/manifest"
)

// Revision returns a hash of the names, sizes and times of some files, and of the manifests and charts in some folders.
func Revision(paths []string) string { return revision(paths, nil) }

// revision is Revision without the ignored files.
func revision(paths []string, ignored []fs.FileInfo) string {
	hash := sha256.New()
	for _, root := range paths {
		for _, path := range filesAt(root) {
			info, err := os.Stat(path)
			if err != nil || info.IsDir() {
				continue
			}
			if !slices.ContainsFunc(ignored, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
				fmt.Fprintln(hash, path, info.Size(), info.ModTime().UnixNano())
			}
		}
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// patternSeparator joins a folder and a pattern of file names into one watched path, as in suites/**/*.yaml.
const patternSeparator = string(filepath.Separator) + "**" + string(filepath.Separator)

// Matching returns a path that watches only the manifests below root whose names match a pattern.
// The pattern has to be in lower case. If root is a file, that file is watched.
func Matching(root, pattern string) string { return root + patternSeparator + pattern }

// Names returns some watched paths as the user knows them. A result of Matching becomes its file or folder.
func Names(paths []string) []string {
	var names []string
	for _, path := range paths {
		root, _, _ := strings.Cut(path, patternSeparator)
		if !slices.Contains(names, root) {
			names = append(names, root)
		}
	}
	return names
}

// filesAt lists the files that a path stands for.
func filesAt(path string) []string {
	root, pattern, hasPattern := strings.Cut(path, patternSeparator)
	// A chart may be named by its Chart.yaml.
	if filepath.Base(root) == manifest.ChartFile {
		root = filepath.Dir(root)
	}
	s := search{visited: map[string]bool{}}
	s.addFolder(root, false)

	if hasPattern {
		s.files = slices.DeleteFunc(s.files, func(file string) bool {
			matches, _ := filepath.Match(pattern, strings.ToLower(filepath.Base(file)))
			return !matches
		})
	}
	return append(s.files, root)
}

// A search collects the files below a folder.
type search struct {
	files []string
	// visited has the real path of each folder, so that links cannot lead in a circle.
	visited map[string]bool
}

// addFolder adds the manifests of a folder and of its subfolders that are not hidden. In a chart it adds every file, since a template can read any.
func (s *search) addFolder(folder string, isInChart bool) {
	realPath, err := filepath.EvalSymlinks(folder)
	if err != nil || s.visited[realPath] {
		return
	}
	s.visited[realPath] = true

	entries, _ := os.ReadDir(folder) // It may be a file.
	isInChart = isInChart || manifest.IsChart(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		mayBeFolder := entry.IsDir() || entry.Type() == fs.ModeSymlink
		if mayBeFolder && !manifest.IsHidden(path) {
			s.addFolder(path, isInChart)
		}
		// An editor's swap file is hidden too.
		isOfChart := isInChart && (!manifest.IsHidden(path) || entry.Name() == ".helmignore")
		if isOfChart || manifest.IsManifest(path) {
			s.files = append(s.files, path)
		}
	}
}
