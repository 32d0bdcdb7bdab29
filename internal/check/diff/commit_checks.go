package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/gitref"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// check returns an error if the base that was read is not what the commit would have applied. A comparison
// with such a base would call Clusters unchanged or created by mistake. loadErr is the error of reading both sides.
func (r *commitReader) check(ctx context.Context, sides Sides, loadErr error, base, next input.Sources) error {
	// A file that is not available may be why the base could not be read, so it comes first.
	for _, path := range slices.Concat(sides.newFiles, next.EnvFiles, next.HelmValues) {
		if err := r.tree.CheckAvailable(path); err != nil {
			return fmt.Errorf("--base-ref: %w", err)
		}
	}
	if loadErr != nil {
		return loadErr
	}

	if err := r.checkReadsNoNewFile(sides, base.Files); err != nil {
		return err
	}
	if r.HasOwnPaths {
		return checkBaseHasObjects(sides, base.Files)
	}

	if !r.HasEdits && !r.readsCommit(sides, base) && sides.AreEqual() {
		return fmt.Errorf("--base-ref: no class or Cluster is read from %s, so the input would be compared with itself; give the old paths with --base", r.Ref)
	}

	outside := r.outsideObjects(sides)
	r.reportNotices = unseenChanges(outside)
	problems := slices.Concat(r.generatedClusters(ctx, sides), r.movedClusters(sides, base), r.copiedChanges(outside, base))
	if !r.HasEdits {
		problems = append(problems, pipedClasses(outside)...)
	}
	return model.Lack(problems...)
}

// isInCheckout reports whether a path, or the name that rename gave it, is one of the commit's.
func (r *commitReader) isInCheckout(path string) bool {
	return r.checkedOut[path] != "" || r.tree.Rename(path) != path
}

// readsCommit reports whether the commit has a say in the base's classes and Clusters. An env file is
// not enough beside a pipe, whose command has most likely built the manifests from the work tree.
func (r *commitReader) readsCommit(sides Sides, base input.Sources) bool {
	for _, file := range input.Files(sides.Before.Classes, sides.Before.Clusters) {
		if r.isInCheckout(file.Name) {
			return true
		}
	}
	if slices.ContainsFunc(sides.Before.Included, r.isInCheckout) {
		return true
	}
	return slices.ContainsFunc(slices.Concat(base.EnvFiles, base.HelmValues), r.isInCheckout) && !slices.ContainsFunc(base.Files, manifest.IsStream)
}

// checkReadsNoNewFile looks at the files of the base that a link or a kustomization took from outside the checkout.
// It warns of those that belong to no commit, and refuses those that are the work tree's and have changed.
func (r *commitReader) checkReadsNoNewFile(sides Sides, paths []string) error {
	var problems []model.Problem
	for _, name := range sides.baseFiles {
		path := cmp.Or(r.checkedOut[name], name)
		resolved, escapes := r.tree.Escapes(path)
		if !escapes || manifest.IsStream(path) {
			continue
		}

		_, place := r.tree.Find(resolved)
		switch {
		case r.tree.HasChanged(resolved):
			problems = append(problems, model.Problem{
				Position: model.Position{File: resolved},
				Message: fmt.Sprintf("it has changed since %s, but the base reaches it by an absolute path or from outside the repository, "+
					"and so as it is now; give the old input with --base alone", r.Ref),
			})
		case place == gitref.Outside && !r.isInOutsidePath(resolved, paths):
			r.warnOfSameInput(resolved)
		}
	}
	return model.Lack(problems...)
}

// isInOutsidePath reports whether a file is at or below one of the user's paths that are outside the repository. Those have had their warning.
func (r *commitReader) isInOutsidePath(file string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		resolved, _ := r.tree.Escapes(path)
		return r.tree.Rename(path) == path && gitref.IsBelow(file, resolved)
	})
}

// generatedClusters finds the Clusters that only seem to be new, because their classes come from where no commit reaches.
// It warns of a Cluster that itself comes from there, since an edit of it cannot be seen either.
func (r *commitReader) generatedClusters(ctx context.Context, sides Sides) []model.Problem {
	reasons := map[string]string{}
	for _, file := range input.Files(nil, sides.unmatched) {
		if file.Name == manifest.StdinName {
			reasons[file.Name] = "no commit has an older version of standard input"
		} else if slices.Contains(sides.newFiles, file.Name) && r.tree.IsIgnored(ctx, file.Name) {
			reasons[file.Name] = "git ignores it, so no commit has an older version of it"
		}
	}

	var problems []model.Problem
	for _, cluster := range sides.unmatched {
		isCreated := sides.Before.Cluster(cluster.FullName()) == nil
		if isCreated && cluster.Class != nil && reasons[cluster.Class.File.Name] != "" {
			name := cluster.Class.File.Name
			problems = append(problems, model.Problem{
				Position: model.Position{File: name},
				Message:  reasons[name] + "; name the old input with --base",
			})
		} else if reason := reasons[cluster.File.Name]; reason != "" {
			r.warnf(cluster.File.Name, "%s", reason)
		}
	}
	return problems
}

// movedClusters finds the Clusters that only seem to be new: the commit has them in a file
// that is no part of the base, and that has lost them since.
func (r *commitReader) movedClusters(sides Sides, base input.Sources) []model.Problem {
	if len(sides.unmatched) == 0 {
		return nil
	}

	var problems []model.Problem
	for _, file := range r.tree.ChangedManifests() {
		name := r.tree.Rename(file.Committed)
		if slices.Contains(sides.baseFiles, name) || slices.Contains(sides.baseFiles, file.Committed) {
			continue
		}

		had := objectsIn(file.Committed, base)
		has := objectsIn(file.Current, base)
		for _, cluster := range sides.unmatched {
			if hasNamesake(had, cluster) && !hasNamesake(has, cluster) {
				problems = append(problems, cluster.Problem("", nil,
					"it is not new: it has moved here from "+name+"; give all the old paths with --base"))
			}
		}
	}
	return problems
}

// objectsIn returns the objects in a file, read with the values of sources. It returns none if the file cannot be read.
func objectsIn(path string, sources input.Sources) []*manifest.Object {
	sources.Files = []string{path}
	sources.CRDs = nil
	sources.CRDsFrom = nil
	sources.Providers = nil
	_, objects, err := input.Read(sources)
	if err != nil {
		return nil
	}
	return objects.All()
}

// hasNamesake reports whether one of the objects is a Cluster with another's name, and its namespace or none.
func hasNamesake(objects []*manifest.Object, cluster *input.Cluster) bool {
	return slices.ContainsFunc(objects, func(object *manifest.Object) bool {
		namespace := cmp.Or(object.GetNamespace(), cluster.GetNamespace())
		isCluster := object.GroupVersionKind().GroupKind() == input.ClusterKind
		return isCluster && object.GetName() == cluster.GetName() && namespace == cluster.GetNamespace()
	})
}
