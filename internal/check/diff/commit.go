package diff

import (
	"context"
	"fmt"
	"slices"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/gitref"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// A Commit is a base that is read from git.
type Commit struct {
	// Ref is the name of the commit.
	Ref string
	// HasOwnPaths is set if the user named the base's files, which the commit must then have.
	// Otherwise they are those of the new input, wherever the commit has them.
	HasOwnPaths bool
	// HasEdits is set if the caller will edit the Clusters of a side, so that the same files are worth comparing.
	HasEdits bool
	// IsFresh is the argument of the function Load.
	IsFresh bool
}

// Load is like the function Load, but takes the base's files, CRDs and env files from the commit.
func (c Commit) Load(ctx context.Context, base, next input.Sources) (Sides, error) {
	tree, err := gitref.Checkout(ctx, c.Ref, slices.DeleteFunc(slices.Clone(base.Files), manifest.IsStream))
	if err != nil {
		return Sides{After: &input.Input{}}, fmt.Errorf("--base-ref: %w", err)
	}
	defer tree.Remove() //nolint:errcheck // At worst a temporary folder stays.

	reader := &commitReader{Commit: c, tree: tree, checkedOut: map[string]string{}}
	base.Files = reader.manifestPaths(base.Files)
	base.CRDs = reader.crdPaths(next.CRDs)
	base.EnvFiles = reader.envPaths(base.EnvFiles)
	base.HelmValues = reader.envPaths(base.HelmValues)
	base.Rename = reader.rename

	shareStreams(&base, &next)
	sides, loadErr := load(base, next, c.IsFresh)
	err = reader.check(ctx, sides, loadErr, base, next)
	sides.After.Notices = append(sides.After.Notices, reader.notices...)
	sides.reportNotices = reader.reportNotices
	return sides, err
}

// A commitReader finds the base's input in a commit that is checked out.
type commitReader struct {
	Commit
	tree *gitref.Tree
	// checkedOut has, for each name that rename has given, the path that it stands for.
	checkedOut map[string]string
	notices    []model.Notice
	// reportNotices become those of the Sides.
	reportNotices []model.Notice
}

// rename gives a file of the checkout the name by which the user knows it.
func (r *commitReader) rename(text string) string {
	renamed := r.tree.Rename(text)
	if renamed != text {
		r.checkedOut[renamed] = text
	}
	return renamed
}

// find is Tree.Find, for a path that may also be standard input or a pipe. No commit has those.
func (r *commitReader) find(path string) (string, gitref.Place) {
	if manifest.IsStream(path) {
		return path, gitref.Outside
	}
	return r.tree.Find(path)
}

// manifestPaths returns the paths at which the base's manifests are read. A path that the commit lacks,
// and that has not moved, is taken to be new and is left out.
func (r *commitReader) manifestPaths(paths []string) []string {
	var found []string
	for _, path := range paths {
		inCommit, place := r.find(path)
		if place != gitref.NotInCommit || r.HasOwnPaths {
			found = append(found, inCommit)
		}
		if place == gitref.Outside && path != manifest.Stdin {
			r.warnOfSameInput(path)
		}
	}
	if r.HasOwnPaths {
		return found
	}

	for _, path := range paths {
		inCommit, place := r.find(path)
		if place == gitref.Outside {
			continue
		}

		moves := r.tree.Moves(path)
		if place == gitref.NotInCommit && len(moves) == 0 {
			r.notef(path, "it is new: there is no %s; if it has moved, give the old paths with --base", r.tree.Rename(inCommit))
		}
		for _, move := range moves {
			if !isBelowAny(move.From, found) {
				found = append(found, move.From)
				r.noteMove(path, move)
			}
		}
	}
	return found
}

// crdPaths returns the paths at which the commit has the CRDs. It leaves out the others, whose new CRDs serve both sides.
func (r *commitReader) crdPaths(paths []string) []string {
	var found []string
	for _, path := range paths {
		inCommit, place := r.find(path)
		if place == gitref.Outside {
			continue
		}
		if err := r.tree.CheckAvailable(path); err != nil {
			r.warnf(path, "the base is read with these CRDs too, because %v", err)
			continue
		}

		if place == gitref.InCommit {
			found = append(found, inCommit)
			continue
		}
		for _, move := range r.tree.Moves(path) {
			found = append(found, move.From)
		}
	}
	return found
}

// envPaths returns the paths at which the base's env files or Helm values are read. One that the commit lacks serves both sides.
func (r *commitReader) envPaths(paths []string) []string {
	found := slices.Clone(paths)
	for i, path := range paths {
		inCommit, place := r.find(path)
		if place != gitref.NotInCommit {
			found[i] = inCommit
			continue
		}

		if moves := r.tree.Moves(path); len(moves) > 0 {
			found[i] = moves[0].From
			r.noteMove(path, moves[0])
			continue
		}
		r.warnf(path, "there is no %s, so these values serve both sides; give other ones for the base with --base-env", r.tree.Rename(inCommit))
	}
	return found
}

func (r *commitReader) noteMove(path string, move gitref.Move) {
	r.notef(path, "%s is compared with %s, from where it seems to have moved", move.To, r.tree.Rename(move.From))
}

// warnOfSameInput warns of a path of the base that is read as it is now.
func (r *commitReader) warnOfSameInput(path string) {
	if manifest.IsStream(path) {
		r.warnf(path, "it is a pipe, which no commit has, and so the same on both sides")
		return
	}
	r.warnf(path, "it is outside the repository, and so the same on both sides")
}

func (r *commitReader) notef(path, format string, args ...any) {
	r.notices = append(r.notices, model.Notef(model.Position{File: path}, format, args...))
}

func (r *commitReader) warnf(path, format string, args ...any) {
	r.notices = append(r.notices, model.Warningf(model.Position{File: path}, format, args...))
}

func isBelowAny(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return gitref.IsBelow(path, folder) })
}
