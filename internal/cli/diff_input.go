package cli

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/diff"
	"github.com/classcheck/classcheck/internal/engine/extension"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

// loadBothSides reads the base and the new input. The result has its notices even with an error.
func (a *app) loadBothSides(ctx context.Context, flags *diffFlags) (diff.Sides, error) {
	next, err := a.sources(&flags.inputFlags)
	if err != nil {
		return diff.Sides{After: &input.Input{}}, err
	}
	return a.loadSides(ctx, flags, next)
}

// loadSides is loadBothSides with the sources of the new input.
func (a *app) loadSides(ctx context.Context, flags *diffFlags, next input.Sources) (diff.Sides, error) {
	sides := diff.Sides{After: &input.Input{}}
	base, err := flags.baseSources(next)
	if err != nil {
		return sides, err
	}

	if flags.baseRef == "" {
		sides, err = diff.Load(base, next, flags.isFresh)
	} else {
		sides, err = flags.baseCommit().Load(ctx, base, next)
	}
	if err != nil {
		return sides, err
	}

	sides.After.Notices = append(sides.After.Notices, flags.unusedBaseEnv(sides.Before)...)
	extension.DiscoverVariables(ctx, a.extensionLauncher(&flags.engineFlags), slices.Concat(sides.Before.Classes, sides.After.Classes))
	return sides, nil
}

// unusedBaseEnv warns of each value of --base-env that went into no file of the base.
// If its name is misspelt, the base has the new value, and the change does not show.
func (f *diffFlags) unusedBaseEnv(base *input.Input) []model.Notice {
	used := slices.Sorted(maps.Keys(base.Substituted))

	var notices []model.Notice
	for _, assignment := range f.baseEnv {
		name, _, _ := strings.Cut(assignment, "=")
		if !slices.Contains(used, name) {
			notices = append(notices, model.Warningf(model.Position{},
				"--base-env %s has no effect, since the base has no ${%s}%s", name, name, suggest.Hint(name, used)))
		}
	}
	return notices
}

// baseCommit returns the commit that --base-ref names.
func (f *diffFlags) baseCommit() diff.Commit {
	return diff.Commit{
		Ref:         f.baseRef,
		HasOwnPaths: len(f.baseFiles) > 0,
		HasEdits:    len(f.baseVars)+len(f.vars)+len(f.unsetVars) > 0,
		IsFresh:     f.isFresh,
	}
}

// baseSources returns the sources of the base. They are those of the new input, with the files
// of --base, with the values of --base-env added, and without --crds.
func (f *diffFlags) baseSources(next input.Sources) (input.Sources, error) {
	baseEnv, err := parseEnv("--base-env", f.baseEnv)
	if err != nil {
		return input.Sources{}, err
	}

	base := next
	base.CRDs = nil
	base.CRDsFrom = nil
	base.Env = maps.Clone(next.Env)
	maps.Copy(base.Env, baseEnv)

	base.Files = f.baseFiles
	if len(base.Files) == 0 {
		// With only --base-ref, the base is at the paths of -f. Standard input has no older version.
		base.Files = slices.DeleteFunc(slices.Clone(next.Files), func(path string) bool { return path == manifest.Stdin })
	}
	return base, nil
}
