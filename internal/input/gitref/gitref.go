// Package gitref reads files as they are in a commit. It changes neither the work tree nor the index, and fetches nothing.
package gitref

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/input/manifest"
)

// lfsPointerStart begins the text that a commit has in place of a file in Git LFS.
const lfsPointerStart = "version https://git-lfs.github.com/spec/"

// A Tree is a commit that is checked out into a temporary folder. It holds every file of
// the commit, because a kustomization or a link may lead anywhere in it.
type Tree struct {
	// ref is the name of the commit as the user gave it.
	ref        string
	repository repository
	// otherRepositories are the top folders of unrelated repositories that hold some of the input.
	otherRepositories []string
	// tempDir holds the checked-out files and an index of their own.
	tempDir string

	// files are the commit's regular files, as paths from the top.
	files []string
	// missingSubmodules are those whose files are not in the checkout.
	missingSubmodules []submodule
}

// A submodule is a path from the top at which a commit refers to the commit of another repository.
type submodule struct {
	path, commit string
}

// A Place says what a commit has to do with a path.
type Place int

const (
	// InCommit is a path that the commit has.
	InCommit Place = iota
	// NotInCommit is a path in the repository that the commit lacks.
	NotInCommit
	// Outside is a path that belongs to no commit of the repository.
	Outside
)

// mirrored returns the place in the temporary folder that stands for an absolute path.
func (t *Tree) mirrored(path string) string {
	return filepath.Join(t.tempDir, "tree", strings.TrimPrefix(path, filepath.VolumeName(path)))
}

// current returns where a path from the top is in the work tree.
func (t *Tree) current(relative string) string { return filepath.Join(t.repository.top, relative) }

// committed returns where a path from the top is in the checkout.
func (t *Tree) committed(relative string) string { return t.mirrored(t.current(relative)) }

// Find returns where a path of the work tree is in the checkout, or would be. A path that is Outside is returned as it is.
func (t *Tree) Find(path string) (string, Place) {
	relative, enters := pathIn(t.repository.top, path)
	if !enters {
		return path, Outside
	}
	if exists(t.committed(relative)) {
		return t.committed(relative), InCommit
	}

	// The path may go through a link that the commit lacks, to a file that it has.
	resolved := resolveLinks(t.current(relative))
	target, staysInside := pathIn(t.repository.top, resolved)
	isInOtherRepository := slices.ContainsFunc(t.otherRepositories, func(top string) bool {
		return IsBelow(resolved, top) && !IsBelow(t.repository.top, top)
	})
	switch {
	case staysInside && exists(t.committed(target)):
		return t.committed(target), InCommit
	case !staysInside || isInOtherRepository:
		return path, Outside
	default:
		return t.committed(relative), NotInCommit
	}
}

// Escapes returns where a path really leads, and whether that is out of the checkout.
func (t *Tree) Escapes(path string) (string, bool) {
	resolved := resolveLinks(absolute(path))
	return resolved, !IsBelow(resolved, t.committed("."))
}

// HasChanged reports whether a path leads to a file of the work tree that the commit has with other content.
func (t *Tree) HasChanged(path string) bool {
	found, place := t.Find(path)
	return place == InCommit && !sameContent(found, path)
}

// HasChangedBelow is HasChanged for a file, or for any file of a folder. It is true for one that the commit lacks too.
func (t *Tree) HasChangedBelow(path string) bool {
	hasChanged := false
	// A file that cannot be listed cannot have been read either.
	_ = filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			_, place := t.Find(file)
			hasChanged = hasChanged || place == NotInCommit || t.HasChanged(file)
		}
		return nil
	})
	return hasChanged
}

// A ChangedFile is a file of the commit that the work tree lacks, or has with other content.
type ChangedFile struct {
	// Committed is its path in the checkout, and Current that in the work tree.
	Committed, Current string
}

// ChangedManifests lists the commit's manifests that were edited, moved or deleted since.
func (t *Tree) ChangedManifests() []ChangedFile {
	var changed []ChangedFile
	for _, file := range t.files {
		if manifest.IsManifest(file) && !sameContent(t.committed(file), t.current(file)) {
			changed = append(changed, ChangedFile{Committed: t.committed(file), Current: t.current(file)})
		}
	}
	return changed
}

// CheckAvailable returns an error if the commit may have a file of the work tree, and the checkout lacks its content.
func (t *Tree) CheckAvailable(path string) error {
	resolved := resolveLinks(absolute(path))
	for _, missing := range t.missingSubmodules {
		if IsBelow(resolved, t.current(missing.path)) {
			return fmt.Errorf("the submodule %s is at commit %s in %s, which is not here; fetch that commit in the submodule first",
				missing.path, missing.commit, t.ref)
		}
	}

	found, place := t.Find(path)
	if place == InCommit && bytes.HasPrefix(readFile(found), []byte(lfsPointerStart)) {
		return fmt.Errorf("%s is in Git LFS, from which classcheck downloads nothing; give the old file with --base alone", t.Rename(found))
	}
	return nil
}

// IsIgnored reports whether git ignores a file of the work tree.
func (t *Tree) IsIgnored(ctx context.Context, path string) bool {
	relative, enters := pathIn(t.repository.top, resolveLinks(absolute(path)))
	if !enters {
		return false
	}
	_, err := t.repository.git(ctx, "check-ignore", "--quiet", "--", "./"+filepath.ToSlash(relative))
	return err == nil
}

// Rename rewrites each path into the checkout that a text mentions as git would name it: REF:PATH.
// A path that has left the checkout becomes that of the file which it stands for.
func (t *Tree) Rename(text string) string {
	prefix := t.ref + ":"
	top := t.committed(".")

	// A folder beside the top may have a name that starts with the top's.
	text = strings.ReplaceAll(text+" ", top+" ", prefix+" ")
	text = strings.TrimSuffix(text, " ")
	return strings.NewReplacer(top+separator, prefix, t.mirrored(separator), "").Replace(text)
}

// Remove deletes the temporary folder.
func (t *Tree) Remove() error {
	return os.RemoveAll(t.tempDir)
}

// readFile returns the content of a regular file, as far as any input is read. It returns nil for anything else.
func readFile(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path) //nolint:gosec // It is a file of the user's repository.
	if err != nil {
		return nil
	}
	defer file.Close() //nolint:errcheck // It was only read.

	data, _ := io.ReadAll(io.LimitReader(file, manifest.MaxBytes)) // Reading it as input reports the error.
	return data
}

func sameContent(a, b string) bool { return bytes.Equal(readFile(a), readFile(b)) }
