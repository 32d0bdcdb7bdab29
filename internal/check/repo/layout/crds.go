package layout

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/cluster-api/util/contract"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/capimanifests"
	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/input/gitref"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// CRDs are the providers' CRDs and webhook configurations for all targets.
type CRDs struct {
	// Objects has one CRD for each kind, and the webhook configurations.
	Objects []*manifest.Object
	// Paths are the files and folders that the CRDs are from.
	Paths   []string
	Notices []model.Notice
	// Problems are those of the files that could not be read.
	Problems []model.Problem

	// indexOf has the index in Objects of each kind's CRD, and pathOf the path that it is from.
	indexOf map[schema.GroupKind]int
	pathOf  map[schema.GroupKind]string
}

// ReadCRDs reads the CRDs at the paths that the user has named, and then those that the repository has.
// Of several for one kind it takes the first, since a repository often has copies from older releases.
// An error is about one of the named paths.
func (l *Layout) ReadCRDs(named []string, releases []*manifest.Object) (*CRDs, error) {
	c := &CRDs{indexOf: map[schema.GroupKind]int{}, pathOf: map[schema.GroupKind]string{}}
	for _, path := range named {
		if err := c.read(path, true); err != nil {
			return nil, err
		}
	}
	c.add("", releases, true)

	files := slices.DeleteFunc(slices.Clone(l.crdFiles), func(f *file) bool { return !l.needs(f) })
	for _, root := range l.crdRoots(files) {
		isNamed := func(path string) bool {
			return gitref.IsBelow(manifest.CanonicalPath(root), manifest.CanonicalPath(path))
		}
		if !slices.ContainsFunc(named, isNamed) {
			c.readFound(root)
		}
	}

	// A kustomization that does not build, or leaves a file out, must not cost the schema.
	for _, f := range files {
		if strings.Contains(f.text, "openAPIV3Schema") && !c.hasAnyOf(f) {
			c.readFound(f.path)
		}
	}

	// A chart may bring the CRDs that it needs.
	for _, target := range l.Targets {
		c.add("", slices.DeleteFunc(slices.Clone(target.Unit.Objects), func(object *manifest.Object) bool { return !manifest.IsCRD(object) }), false)
	}
	return c, nil
}

// needs reports whether a file may have a provider's CRD or webhooks, or the CRD of any other kind that a target has.
func (l *Layout) needs(f *file) bool {
	if strings.Contains(f.text, "."+capiGroup) {
		return true
	}
	for _, target := range l.Targets {
		for _, c := range target.Cases {
			for _, part := range c.Parts {
				kind := part.Object().GroupVersionKind()
				if strings.Contains(kind.Group, ".") && strings.Contains(f.text, contract.CalculateCRDName(kind.Group, kind.Kind)) {
					return true
				}
			}
		}
	}
	return false
}

// crdRoots returns the paths to read for some files, the best first. A provider's folder config is read as a whole,
// because its kustomizations add the contract labels. Those folders come first, and then what is nearest to the top.
func (l *Layout) crdRoots(files []*file) []string {
	var roots []string
	for _, f := range files {
		if root := l.crdRootOf(f.path); !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}

	slices.SortStableFunc(roots, func(a, b string) int {
		return cmp.Or(
			cmp.Compare(unless(filepath.Base(a) == "config"), unless(filepath.Base(b) == "config")),
			cmp.Compare(len(segments(a)), len(segments(b))),
		)
	})
	return roots
}

// crdRootOf returns the folder config above a file, or else the nearest kustomization, or else the file.
func (l *Layout) crdRootOf(path string) string {
	root := path
	for folder := filepath.Dir(path); folder != filepath.Clean(l.root) && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if filepath.Base(folder) == "config" {
			return folder
		}
		if _, isKustomization := manifest.PeekKustomization(folder); isKustomization && root == path {
			root = folder
		}
	}
	return root
}

// readFound reads a path that the user has not named, and keeps its problems.
func (c *CRDs) readFound(path string) {
	if err := c.read(path, false); err != nil {
		c.Problems = append(c.Problems, model.ProblemsIn(err)...)
	}
}

// read adds the CRDs and webhook configurations at a path.
func (c *CRDs) read(path string, isNamed bool) error {
	reader := manifest.NewReader(nil, nil)
	c.add(path, reader.ReadCRDs(path), isNamed)

	// What these tell of asks nothing of the user. A CRD that is really missing gets a warning of its own.
	for _, notice := range reader.Notices {
		notice.Kind = model.Note
		c.Notices = append(c.Notices, notice)
	}
	return reader.Err()
}

// add takes the webhook configurations, and the CRDs of the kinds that have none yet. Cluster API's own
// CRDs stand for the management cluster's version, so those count only where the user has named them.
func (c *CRDs) add(path string, objects []*manifest.Object, isNamed bool) {
	for _, object := range objects {
		if !manifest.IsCRD(object) {
			c.Objects = append(c.Objects, object)
			continue
		}

		kind := input.DefinedKind(object)
		index, isKnown := c.indexOf[kind]
		switch {
		case capimanifests.CRD(kind) != nil && !isNamed:
		case !isKnown:
			c.indexOf[kind] = len(c.Objects)
			c.pathOf[kind] = path
			c.Objects = append(c.Objects, object)
			if path != "" && !slices.Contains(c.Paths, path) {
				c.Paths = append(c.Paths, path)
			}
		case c.pathOf[kind] == path && len(crd.ContractLabels(c.Objects[index].GetLabels())) == 0:
			// Another kustomization of the same folder may have added the label.
			c.Objects[index] = object
		}
	}
}

// hasAnyOf reports whether a file has the name of one of the CRDs.
func (c *CRDs) hasAnyOf(f *file) bool {
	for _, index := range c.indexOf {
		if strings.Contains(f.text, "name: "+c.Objects[index].GetName()) {
			return true
		}
	}
	return false
}

// Kinds returns the kinds of an API group that have a CRD.
func (c *CRDs) Kinds(group string) []string {
	var kinds []string
	for kind := range c.indexOf {
		if kind.Group == group {
			kinds = append(kinds, kind.Kind)
		}
	}
	return kinds
}
