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

	"github.com/classcheck/classcheck/internal/input/manifest"
)

// Revision returns a hash of the names, sizes and times of some files, and of the manifests in some folders.
func Revision(paths []string) string { return revision(paths, nil) }

// revision is Revision without the ignored files.
func revision(paths []string, ignored []fs.FileInfo) string {
	hash := sha256.New()
	for _, root := range paths {
		for _, path := range append(manifestsBelow(root), root) {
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

// manifestsBelow lists the manifests below root, but not in hidden folders.
func manifestsBelow(root string) []string {
	var paths []string
	// The separator at the end makes the walk follow a root that is a symbolic link.
	_ = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		isSubfolder := err == nil && entry.IsDir() && filepath.Clean(path) != filepath.Clean(root)
		if isSubfolder && manifest.IsHidden(path) {
			return filepath.SkipDir
		}
		if manifest.IsManifest(path) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}
