// Package layout finds what a repository holds: its classes with their Clusters, its plain flavors, its suites and its CRDs.
//
// It goes by the conventions of clusterctl, kubebuilder, kustomize and Helm. [Find] scans the folders, opens each
// manifest that may stand alone as a [Unit], and follows the references between their objects to make [Target]s.
package layout

import (
	"cmp"
	"context"
	"slices"

	"github.com/classcheck/classcheck/internal/check/repo/guess"
	"github.com/classcheck/classcheck/internal/input/manifest"
)

// Options say where to look, and what the user has said of it.
type Options struct {
	Root string
	// TestData has the data of tests judged too.
	TestData bool
	// Excludes reports whether the user wants a file or a folder left out.
	Excludes func(path string) bool
	// Values are for every manifest that is not declared.
	Values Values
	// Declared are the targets that the user has listed.
	Declared []Declared
}

// Values are what the user gives to fill in a manifest.
type Values struct {
	Env          map[string]string
	NoSubstitute bool
	Helm         manifest.HelmOptions
}

// Declared is input that the user has listed as belonging together.
type Declared struct {
	Name  string
	Paths []string
	Values
}

// A Layout is what a repository holds.
type Layout struct {
	// Targets are the classes and the flavors, sorted by name.
	Targets []*Target
	// Suites are the paths of the suites.
	Suites   []string
	Examples guess.Examples
	// LeftOut has what looks like input, and is no part of any target.
	LeftOut []LeftOut

	// crdFiles have a CRD or a provider's webhooks.
	crdFiles []*file
	root     string
}

// A LeftOut is a file or a folder that is not judged.
type LeftOut struct {
	Path   string `redact:"-"`
	Reason Reason
}

// A Reason says why something is left out, in words that follow "left out as".
type Reason string

// The reasons.
const (
	AsTestData  Reason = "test data, which --test-data judges"
	AsExcluded  Reason = "excluded by the configuration"
	AsIgnored   Reason = "ignored by git"
	AsBase      Reason = "a base, which is judged through the kustomizations that include it"
	AsFragment  Reason = "a fragment, which is not meant to stand alone"
	AsUnused    Reason = "a file that no class or Cluster refers to"
	AsTemplate  Reason = "a template for another tool"
	AsBadInput  Reason = "input that a suite expects to be refused"
	AsEmpty     Reason = "a source that gives no class and no Cluster"
	AsBroken    Reason = "a kustomization that does not build, and does not seem to be for a Cluster"
	AsMiscased  Reason = "a kustomization whose name has the wrong case, so that kustomize does not read it"
	AsUnfetched Reason = "a chart with no Cluster of its own, whose dependencies `helm dependency build` has not fetched"
	AsLinkedDir Reason = "a link to a folder"
)

// Find returns the layout of the repository at options.Root.
func Find(ctx context.Context, options Options) (*Layout, error) {
	found, err := scan(ctx, options)
	if err != nil {
		return nil, err
	}

	l := &Layout{
		Suites:   found.suites,
		Examples: guess.ReadExamples(found.examples()),
		LeftOut:  found.leftOut,
		crdFiles: found.crdFiles,
		root:     options.Root,
	}
	units := l.chooseUnits(found, options)
	l.Targets = l.makeTargets(units)

	slices.SortFunc(l.Targets, func(a, b *Target) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(l.LeftOut, func(a, b LeftOut) int { return cmp.Compare(a.Path, b.Path) })
	l.LeftOut = slices.Compact(l.LeftOut)
	return l, nil
}

// leaveOut records that a path is not judged.
func (l *Layout) leaveOut(path string, reason Reason) {
	l.LeftOut = append(l.LeftOut, LeftOut{Path: path, Reason: reason})
}
