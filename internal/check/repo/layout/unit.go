package layout

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/repo/guess"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// A Unit is a manifest that is read as a whole: a file, a kustomization or a chart.
type Unit struct {
	Path string
	// Template has no objects if the unit cannot be opened. Err is then why.
	*guess.Template
	Err error
	// Values are those that the user has given for it.
	Values Values
	// Copies are the files that were generated from it. StaleCopy is one that differs a little, or nil.
	Copies    []*Unit
	StaleCopy *Unit

	kind unitKind
	// name is what reports call it.
	name string
	// declared is the user's entry that lists it, or nil.
	declared *Declared
	// text is that of a file.
	text string
	// isBase is set for a kustomization that another one includes.
	isBase bool
	// isSupplier is set for a kustomization that has no root, but objects that those of other units may refer to.
	isSupplier bool
}

// A unitKind says what a unit is.
type unitKind int

const (
	fileUnit unitKind = iota
	kustomizationUnit
	chartUnit
)

// clusterctlName matches the names that clusterctl's contract gives to a provider's templates and classes.
var clusterctlName = regexp.MustCompile(`^(cluster-template|clusterclass-)`)

// hasClusterctlName reports whether a file is named like one that a provider ships.
func hasClusterctlName(path string) bool {
	return clusterctlName.MatchString(filepath.Base(path)) && manifest.IsManifest(path)
}

// isShipped reports whether a file is one that a provider releases: it has such a name, and is in the folder templates.
func isShipped(path string) bool {
	return hasClusterctlName(path) && filepath.Base(manifest.CanonicalPath(filepath.Dir(path))) == "templates"
}

// Name returns what reports call the unit.
func (u *Unit) Name() string { return u.name }

// IsChart reports whether the unit is a Helm chart.
func (u *Unit) IsChart() bool { return u.kind == chartUnit }

// isClusterTemplate reports whether the unit is a file from which alone clusterctl makes a Cluster.
func (u *Unit) isClusterTemplate() bool {
	return u.kind == fileUnit && strings.HasPrefix(filepath.Base(u.Path), "cluster-template")
}

// open reads the unit, and records what keeps it from being read.
func (u *Unit) open(root string) {
	u.Template = &guess.Template{}
	if u.Err != nil {
		return
	}
	source, err := manifest.Open(u.Path, u.Values.Helm)
	if err != nil {
		u.Source = source
		u.Err = err
		return
	}

	if u.Values.NoSubstitute || u.kind == chartUnit {
		u.Template, u.Err = guess.Literal(source)
	} else {
		isForClusterctl := strings.HasPrefix(filepath.Base(u.Path), "cluster-template") || isInFolder(root, u.Path, "templates")
		u.Template, u.Err = guess.NewTemplate(source, u.Values.Env, isForClusterctl)
	}
	if u.Err == nil {
		u.Err = u.identityError()
	}
}

// identityError reports the objects that a slip would keep from being recognised, such as a Cluster with a misspelt kind.
func (u *Unit) identityError() error {
	var problems []model.Problem
	for _, object := range u.Objects {
		for _, problem := range input.IdentityProblems(object) {
			problem.Object = u.Unmarked(problem.Object)
			problems = append(problems, problem)
		}
	}
	return model.Reject(problems...)
}

// isInFolder reports whether a path has a folder of one of these names, below the root.
func isInFolder(root, path string, names ...string) bool {
	relative, err := filepath.Rel(root, path)
	if err != nil {
		return false
	}
	return slices.ContainsFunc(segments(relative), func(segment string) bool { return slices.Contains(names, strings.ToLower(segment)) })
}

// isRoot reports whether an object is a Cluster or a class.
func isRoot(object *manifest.Object) bool {
	return isCluster(object) || input.IsClass(object)
}

func isCluster(object *manifest.Object) bool {
	return object.GroupVersionKind().GroupKind() == input.ClusterKind
}

// hasRoot reports whether the unit has a Cluster or a class.
func (u *Unit) hasRoot() bool {
	return slices.ContainsFunc(u.Objects, isRoot)
}

// foreignSyntax matches what only another tool makes sense of: an action as an object's name, Helm's values, and the lines of Jinja and ytt.
var foreignSyntax = regexp.MustCompile(`(?m)^  name: .*\{\{|\{\{-? *\.Values\b|^\{[%{]|^#@`)

// foreignPlaceholder matches a name that is for a reader or another tool to fill in.
var foreignPlaceholder = regexp.MustCompile(`\{\{|^<.+>|^\$[A-Z]|^__\w+__`)

// isForeignTemplate reports whether the unit is a file that another tool fills in.
func (u *Unit) isForeignTemplate() bool {
	if u.kind != fileUnit || u.declared != nil || (isShipped(u.Path) && strings.Contains(u.text, "${CLUSTER_NAME}")) {
		return false
	}
	if u.Err != nil {
		return foreignSyntax.MatchString(u.text)
	}
	hasPlaceholder := func(object *manifest.Object) bool { return foreignPlaceholder.MatchString(object.GetName()) }
	return slices.ContainsFunc(u.Objects, hasPlaceholder) || strings.HasPrefix(u.text, "#@")
}

// Files returns the paths of all that the unit is read from, as the user would spell them.
func (u *Unit) Files() []string {
	if u.Source == nil || u.kind == fileUnit {
		return []string{u.Path}
	}

	var paths []string
	for _, path := range u.Source.Files {
		if relative, err := filepath.Rel(manifest.CanonicalPath(u.Path), path); err == nil && isFile(path) {
			paths = append(paths, filepath.Join(u.Path, relative))
		}
	}
	if u.kind == chartUnit {
		paths = append(paths, filepath.Join(u.Path, manifest.ChartFile))
		paths = append(paths, u.Values.Helm.Values...)
		if defaults := filepath.Join(u.Path, "values.yaml"); isFile(defaults) {
			paths = append(paths, defaults)
		}
	}
	return paths
}

// isFile reports whether there is a file at a path.
func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
