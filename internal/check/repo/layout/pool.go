package layout

import (
	"path/filepath"
	"slices"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/gitref"
	"github.com/classcheck/classcheck/internal/input/manifest"
)

// A pool has the objects that stand in files of their own, away from the class or the Cluster that they belong to.
type pool struct {
	// loose are the objects of the units that have no root.
	loose []Part
	// declared are those of the units that the user has listed, roots and all.
	declared []Part
	// clusterNames has the names of all Clusters.
	clusterNames map[string]bool
}

// newPool collects the objects that units can share.
func newPool(units []*Unit) *pool {
	p := &pool{clusterNames: map[string]bool{}}
	for _, unit := range units {
		for _, object := range unit.Objects {
			if isCluster(object) {
				p.clusterNames[object.GetName()] = true
			}
		}

		switch {
		case unit.Err != nil:
		case unit.declared != nil:
			p.declared = append(p.declared, partsOf(unit)...)
		case unit.hasRoot():
		case unit.kind == fileUnit, unit.isSupplier:
			p.loose = append(p.loose, partsOf(unit)...)
		}
	}
	return p
}

// reachOf returns the objects beyond its own that a unit can refer to, the nearest first.
// What the user has listed with it comes first. Beyond that, a chart and what a provider ships
// have to be whole, and any other kustomization reaches only what kustomizations apply.
func (p *pool) reachOf(unit *Unit) []Part {
	listed := slices.DeleteFunc(slices.Clone(p.declared), func(part Part) bool { return part.Unit.declared != unit.declared || part.Unit == unit })
	if unit.kind == chartUnit || unit.isClusterTemplate() || len(unit.Copies) > 0 {
		return listed
	}

	parts := slices.DeleteFunc(slices.Clone(p.loose), func(part Part) bool { return unit.kind == kustomizationUnit && !part.Unit.isSupplier })
	slices.SortStableFunc(parts, func(a, b Part) int { return distance(unit.Path, a.Unit.Path) - distance(unit.Path, b.Unit.Path) })
	return slices.Concat(listed, parts)
}

// besideOf returns those of the objects in reach that would be applied together with a unit: the ones in or below its folder.
func (p *pool) besideOf(unit *Unit) []Part {
	return slices.DeleteFunc(p.reachOf(unit), func(part Part) bool {
		isBelow := gitref.IsBelow(manifest.CanonicalPath(part.Unit.Path), manifest.CanonicalPath(filepath.Dir(unit.Path)))
		return part.Unit.declared == nil && (!isBelow || part.Unit.isSupplier)
	})
}

// distance is the number of steps from the folder of one path to that of another. A step up counts for more than any way down.
func distance(from, to string) int {
	const stepUp = 100
	a := segments(filepath.Dir(manifest.CanonicalPath(from)))
	b := segments(filepath.Dir(manifest.CanonicalPath(to)))
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	return stepUp*(len(a)-shared) + len(b) - shared
}

// find returns the object that a reference leads to from a root: the one in the root's own unit, or else the nearest.
func (p *pool) find(key input.Key, root Part) (Part, bool) {
	return findIn(slices.Concat(partsOf(root.Unit), p.reachOf(root.Unit)), key, root)
}

// findIn returns the first of some parts that a reference leads to from a root.
func findIn(parts []Part, key input.Key, root Part) (Part, bool) {
	for _, part := range parts {
		object := part.Object()
		if object.GetName() == key.Name && object.GroupVersionKind().GroupKind() == key.Kind && mayShareNamespace(part, root) {
			return part, true
		}
	}
	return Part{}, false
}

// mayShareNamespace reports whether two objects are in one namespace, or may be once it is chosen.
func mayShareNamespace(a, b Part) bool {
	isOpen := func(part Part) bool {
		namespace := part.Object().GetNamespace()
		return namespace == "" || part.Unit.VariableOf(namespace) != ""
	}
	return isOpen(a) || isOpen(b) || a.Object().GetNamespace() == b.Object().GetNamespace()
}

// closureOf returns a root with all that belongs to it: what it refers to, the objects that name it as their Cluster, and so on.
func (p *pool) closureOf(root Part) []Part {
	own := partsOf(root.Unit)
	reach := slices.Concat(own, p.reachOf(root.Unit))

	closure := []Part{root}
	for _, part := range slices.Concat(own, p.besideOf(root.Unit)) {
		object := part.Object()
		isOwned := isCluster(root.Object()) && input.ClusterNameOf(object) == root.Object().GetName() && mayShareNamespace(part, root)
		if isOwned && (part.Unit == root.Unit || !hasNamesake(closure, part)) {
			closure = append(closure, part)
		}
	}

	for i := 0; i < len(closure); i++ {
		for _, key := range input.Needs(closure[i].Object()) {
			if part, isFound := findIn(reach, key, root); isFound && !slices.Contains(closure, part) {
				closure = append(closure, part)
			}
		}
	}
	return closure
}

// hasNamesake reports whether one of the parts has the kind and the name of another.
func hasNamesake(parts []Part, other Part) bool {
	key := input.Key{Kind: other.Object().GroupVersionKind().GroupKind(), Name: other.Object().GetName()}
	_, isFound := findIn(parts, key, other)
	return isFound
}

// targetsOf returns a target for each class and each plain Cluster of a unit, and its Clusters that have a topology.
func (p *pool) targetsOf(unit *Unit) (targets []*Target, topologies []Part) {
	isOwned := map[Part]bool{}
	for _, part := range partsOf(unit) {
		object := part.Object()
		switch {
		case input.HasTopology(object):
			topologies = append(topologies, part)
		case input.IsClass(object), input.IsPlainCluster(object):
			target := &Target{Name: unit.name, Type: Flavor, Unit: unit, root: part, Cases: []Case{{Parts: p.closureOf(part)}}}
			if input.IsClass(object) {
				target.Type = Class
			}
			for _, owned := range target.Cases[0].Parts {
				isOwned[owned] = true
			}
			targets = append(targets, target)
		}
	}

	// The rest of the unit goes with each class, for its Secrets, and with the first flavor, which has a server judge it.
	rest := slices.DeleteFunc(partsOf(unit), func(part Part) bool { return isOwned[part] || isRoot(part.Object()) })
	hasFlavor := false
	for _, target := range targets {
		c := &target.Cases[0]
		if target.Type == Flavor && !hasFlavor {
			hasFlavor = true
			c.Parts = slices.Concat(c.Parts, rest, p.straysBeside(unit, c.Parts))
			continue
		}
		c.Parts = append(c.Parts, slices.DeleteFunc(slices.Clone(rest), func(part Part) bool { return target.Type == Flavor && !isSecret(part) })...)
	}
	return targets, topologies
}

// straysBeside returns the objects that stand in the folder of a plain Cluster, and name a Cluster that is nowhere.
// Their spec.clusterName may be misspelt, and then nothing else would judge them. They come with what they refer to.
func (p *pool) straysBeside(unit *Unit, taken []Part) []Part {
	var strays []Part
	for _, part := range p.besideOf(unit) {
		name := input.ClusterNameOf(part.Object())
		isBeside := part.Unit.declared != nil || filepath.Dir(part.Unit.Path) == filepath.Dir(unit.Path)
		isStray := input.LacksClusterName(part.Object()) || (name != "" && !p.clusterNames[name])
		if isStray && isBeside && !hasNamesake(taken, part) {
			strays = append(strays, p.closureOf(part)...)
		}
	}
	return slices.DeleteFunc(strays, func(part Part) bool { return hasNamesake(taken, part) })
}

// isSecret reports whether a part is a Secret.
func isSecret(part Part) bool { return part.Object().GetKind() == "Secret" }
