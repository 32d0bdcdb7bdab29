package layout

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// A Type says what a target is.
type Type string

// The types.
const (
	Class  Type = "class"
	Flavor Type = "flavor"
	Suite  Type = "suite"
)

// A Target is a class with the Clusters that use it, or a plain Cluster with its objects.
type Target struct {
	Name string
	Type Type
	// Unit has the class or the plain Cluster.
	Unit *Unit
	// Cases are judged apart, so that names may repeat between them.
	Cases []Case
	// Err says why there are no cases. It is a *model.Rejection if the input is at fault.
	Err error

	// root is the class or the plain Cluster.
	root Part
}

// A Case is what is put on a server together.
type Case struct {
	Parts []Part
	// Pins are values for ${VAR}s that make the Clusters name the class.
	Pins map[string]string
}

// A Part is one object of a unit. It has the same index whatever values the unit is read with.
type Part struct {
	Unit  *Unit
	Index int
}

// Object returns the part as its unit's template has it.
func (p Part) Object() *manifest.Object { return p.Unit.Objects[p.Index] }

// partsOf returns all objects of a unit.
func partsOf(unit *Unit) []Part {
	parts := make([]Part, len(unit.Objects))
	for i := range parts {
		parts[i] = Part{Unit: unit, Index: i}
	}
	return parts
}

// Units returns the units of a case, each once.
func (c Case) Units() []*Unit {
	var units []*Unit
	for _, part := range c.Parts {
		if !slices.Contains(units, part.Unit) {
			units = append(units, part.Unit)
		}
	}
	return units
}

// Units returns the units of all cases, each once, and the target's own first.
func (t *Target) Units() []*Unit {
	units := []*Unit{t.Unit}
	for _, c := range t.Cases {
		for _, unit := range c.Units() {
			if !slices.Contains(units, unit) {
				units = append(units, unit)
			}
		}
	}
	return units
}

// Files returns the paths of all that the target is read from, and of the copies of that, sorted.
func (t *Target) Files() []string {
	var paths []string
	for _, unit := range t.Units() {
		paths = append(paths, unit.Files()...)
		for _, generated := range unit.Copies {
			paths = append(paths, generated.Path)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// Texts returns the manifests that the target was read from.
func (t *Target) Texts() []*manifest.File {
	var texts []*manifest.File
	for _, unit := range t.Units() {
		if unit.Source != nil {
			texts = append(texts, unit.Source.Texts...)
		}
	}
	return texts
}

// makeTargets turns the units into targets, and leaves out those that are no part of any.
func (l *Layout) makeTargets(units []*Unit) []*Target {
	pool := newPool(units)

	var targets []*Target
	var topologies []Part
	for _, unit := range units {
		switch {
		case unit.Err != nil && !unit.isSupplier:
			targets = append(targets, l.brokenTarget(unit)...)
		case !unit.hasRoot():
		case unit.declared == nil && !slices.ContainsFunc(unit.Objects, hasSpec):
			// It only adds metadata to an object from elsewhere.
			l.leaveOut(unit.Path, AsFragment)
		case l.isFragment(unit, pool):
			l.leaveOut(unit.Path, AsFragment)
		default:
			own, clusters := pool.targetsOf(unit)
			targets = append(targets, own...)
			topologies = append(topologies, clusters...)
		}
	}

	targets = append(targets, l.linkClusters(topologies, targets)...)
	targets = append(targets, l.withoutRoot(units, targets)...)
	nameTargets(targets)
	return targets
}

// hasSpec reports whether an object has more than its apiVersion, kind and metadata.
func hasSpec(object *manifest.Object) bool { return len(object.Object) > 3 }

// fragmentFolders are the names of folders in which an incomplete manifest is no mistake.
var fragmentFolders = []string{"base", "bases", "components", "doc", "docs", "example", "examples", "patch", "patches", "samples", "snippets"}

// mayBeFragment reports whether a unit is in a place where fragments are kept.
func (l *Layout) mayBeFragment(unit *Unit) bool {
	if unit.declared != nil || len(unit.Copies) > 0 || unit.kind == chartUnit {
		return false
	}
	_, isBesideKustomization := manifest.PeekKustomization(filepath.Dir(unit.Path))
	isAmongFragments := unit.isBase || isInFolder(l.root, unit.Path, fragmentFolders...) || (unit.kind == fileUnit && isBesideKustomization)
	return isAmongFragments && !isShipped(unit.Path)
}

// isFragment reports whether a unit that has a Cluster or a class is not meant to stand alone.
// It is not if it is kept where fragments are, and none of its roots finds most of what it refers to.
func (l *Layout) isFragment(unit *Unit, pool *pool) bool {
	if !l.mayBeFragment(unit) {
		return false
	}
	return !slices.ContainsFunc(partsOf(unit), func(part Part) bool {
		object := part.Object()
		if input.HasTopology(object) {
			return (classNameOf(part) != "" || unit.isClusterTemplate()) && input.TopologyVersion(object) != ""
		}

		needs := input.Needs(object)
		missing := slices.DeleteFunc(slices.Clone(needs), func(key input.Key) bool {
			_, isFound := pool.find(key, part)
			return isFound
		})
		return isRoot(object) && 2*len(missing) < len(needs)
	})
}

// brokenTarget returns the target for a unit that cannot be read, unless that is only a fragment.
func (l *Layout) brokenTarget(unit *Unit) []*Target {
	if unit.kind == fileUnit && l.mayBeFragment(unit) && !hasClusterctlName(unit.Path) && strings.Count(unit.text, "\nkind:") < 2 {
		l.leaveOut(unit.Path, AsFragment)
		return nil
	}
	if unit.kind == fileUnit && unit.declared == nil && !hasClusterctlName(unit.Path) && !mentionsClusterAPI.MatchString(unit.text) {
		return nil
	}

	target := &Target{Name: unit.name, Type: Flavor, Unit: unit, Err: unit.Err}
	text := unit.text
	for _, path := range unit.Files() {
		if unit.kind != fileUnit && manifest.IsManifest(path) {
			text += readFile(path).text
		}
	}
	if strings.Contains(text, "ClusterClass") || strings.Contains(text, "topology:") {
		target.Type = Class
	}
	return []*Target{target}
}

// withoutRoot deals with the units that are no part of any target. It returns a target for each that has to have a root, and lacks one.
func (l *Layout) withoutRoot(units []*Unit, targets []*Target) []*Target {
	isUsed := map[*Unit]bool{}
	for _, target := range targets {
		for _, unit := range target.Units() {
			isUsed[unit] = true
		}
	}

	var lacking []*Target
	for _, unit := range units {
		isDeclaredAndUsed := slices.ContainsFunc(units, func(other *Unit) bool { return isUsed[other] && other.declared == unit.declared })
		isLeftOut := slices.ContainsFunc(l.LeftOut, func(left LeftOut) bool { return left.Path == unit.Path })
		switch {
		case isUsed[unit] || isLeftOut:
		case unit.declared != nil && !isDeclaredAndUsed, unit.hasRoot(), len(unit.Objects) == 0 && isShipped(unit.Path):
			problem := model.Problem{
				Position: model.Position{File: unit.Path},
				Message:  "there is no ClusterClass here, and no Cluster with a spec.topology, a spec.infrastructureRef or a spec.controlPlaneRef",
			}
			lacking = append(lacking, &Target{Name: unit.name, Type: Flavor, Unit: unit, Err: model.Lack(problem)})
		case unit.kind != fileUnit:
			l.leaveOut(unit.name, AsEmpty)
		case slices.ContainsFunc(unit.Objects, isOfClusterAPI):
			l.leaveOut(unit.Path, AsUnused)
		}
	}
	return lacking
}

// isOfClusterAPI reports whether an object is one of Cluster API's or of a provider's. A tool's settings, such as metadata.yaml, have no name.
func isOfClusterAPI(object *manifest.Object) bool {
	return object.GetName() != "" && strings.HasSuffix(object.GroupVersionKind().Group, capiGroup)
}

// nameTargets tells apart the targets that have the same name, by their objects' names or else by a number.
func nameTargets(targets []*Target) {
	count := map[string]int{}
	for _, target := range targets {
		count[target.Name]++
	}

	seen := map[string]int{}
	for _, target := range targets {
		if count[target.Name] > 1 && target.root.Unit != nil {
			target.Name += "#" + target.root.Unit.Unmarked(target.root.Object().GetName())
		}
		seen[target.Name]++
		if seen[target.Name] > 1 {
			target.Name += fmt.Sprintf(" (%d)", seen[target.Name])
		}
	}
}
