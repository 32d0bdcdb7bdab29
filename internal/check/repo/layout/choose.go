package layout

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input/gitref"
	"github.com/classcheck/classcheck/internal/input/manifest"
)

// chooseUnits opens all that may stand alone, and all that such a unit may refer to.
func (l *Layout) chooseUnits(found *scanner, options Options) []*Unit {
	graph := newKustomizationGraph(found)
	declared := declaredUnits(options)

	var undeclared, covered []*Unit
	for _, unit := range slices.Concat(l.kustomizationUnits(graph), l.chartUnits(found.charts, options.Values), l.fileUnits(found, graph)) {
		if unit.kind != chartUnit {
			unit.Values = options.Values
		}
		switch {
		case !slices.ContainsFunc(declared, unit.isCoveredBy):
			undeclared = append(undeclared, unit)
		case unit.kind == kustomizationUnit:
			covered = append(covered, unit)
		}
	}

	// A source that has values of its own differs from its copies, so those are found by a look at it without them.
	units := slices.Concat(covered, declared, l.withoutBadInputs(undeclared))
	engine.Each(len(units), func(i int) { units[i].open(l.root) })

	units = slices.DeleteFunc(units, func(unit *Unit) bool {
		if unit.isForeignTemplate() {
			l.leaveOut(unit.Path, AsTemplate)
		}
		return unit.isForeignTemplate()
	})
	units = withoutCopies(units)

	for _, unit := range covered {
		listed := declared[slices.IndexFunc(declared, unit.isCoveredBy)]
		listed.Copies = append(listed.Copies, unit.Copies...)
	}
	return l.withoutBases(slices.DeleteFunc(units, func(unit *Unit) bool { return slices.Contains(covered, unit) }))
}

// isCoveredBy reports whether a unit that the user has listed takes the place of one that was found.
// For a chart with a file of values from its folder ci, it has to have that file too.
func (u *Unit) isCoveredBy(declared *Unit) bool {
	isSame := func(a, b string) bool { return manifest.CanonicalPath(a) == manifest.CanonicalPath(b) }
	hasValues := u.kind != chartUnit || u.name == u.Path || slices.ContainsFunc(declared.Values.Helm.Values, func(path string) bool { return isSame(path, u.name) })
	return isSame(declared.Path, u.Path) && hasValues
}

// fileUnits returns a unit for each file that is not merely a part of a kustomization.
func (l *Layout) fileUnits(found *scanner, graph *kustomizationGraph) []*Unit {
	var units []*Unit
	for _, f := range found.files {
		_, isBesideKustomization := manifest.PeekKustomization(filepath.Dir(f.path))
		switch {
		case manifest.IsKustomizationName(f.path):
		case graph.isRead[manifest.CanonicalPath(f.path)] && !isShipped(f.path):
		case isBesideKustomization && !f.mayHaveRoot() && !isShipped(f.path):
			// It may be a patch, which only looks like an object.
			l.leaveOut(f.path, AsFragment)
		default:
			units = append(units, &Unit{Path: f.path, name: f.path, kind: fileUnit, text: f.text, Err: f.err})
		}
	}
	return units
}

// declaredUnits returns a unit for each path that the user has listed, and for each manifest in a listed folder.
func declaredUnits(options Options) []*Unit {
	var units []*Unit
	for i := range options.Declared {
		declared := &options.Declared[i]
		for _, path := range declared.Paths {
			for _, unit := range unitsAt(path) {
				unit.declared = declared
				unit.Values = declared.Values
				unit.name = declared.Name
				units = append(units, unit)
			}
		}
	}
	return units
}

// unitsAt returns the unit at a path or, for a plain folder, those below it.
func unitsAt(path string) []*Unit {
	if manifest.IsKustomizationName(path) || filepath.Base(path) == manifest.ChartFile {
		path = filepath.Dir(path)
	}
	if _, isKustomization := manifest.PeekKustomization(path); isKustomization {
		return []*Unit{{Path: path, kind: kustomizationUnit}}
	}
	if manifest.IsChart(path) {
		return []*Unit{{Path: path, kind: chartUnit}}
	}

	entries, err := os.ReadDir(path)
	if err != nil {
		return []*Unit{{Path: path, kind: fileUnit}}
	}
	var units []*Unit
	for _, entry := range entries {
		below := filepath.Join(path, entry.Name())
		isWanted := entry.IsDir() || (manifest.IsManifest(below) && isFile(below) && mentionsObject.MatchString(readFile(below).text))
		if isWanted && !manifest.IsHidden(below) {
			units = append(units, unitsAt(below)...)
		}
	}
	return units
}

// withoutBadInputs leaves out the units that a suite has only to see them refused.
func (l *Layout) withoutBadInputs(units []*Unit) []*Unit {
	if len(l.Suites) == 0 {
		return units
	}
	cases, _, _ := suite.Load(l.Suites...) // Running the suites reports their mistakes.
	bad := suite.BadInputs(cases)

	return slices.DeleteFunc(units, func(unit *Unit) bool {
		holdsUnit := func(path string) bool {
			return gitref.IsBelow(manifest.CanonicalPath(unit.Path), manifest.CanonicalPath(path))
		}
		isBad := slices.ContainsFunc(bad, holdsUnit) && !hasClusterctlName(unit.Path)
		if isBad {
			l.leaveOut(unit.Path, AsBadInput)
		}
		return isBad
	})
}

// withoutBases leaves out the kustomizations that others include, unless a file has been generated from them.
// One that stands among a provider's flavors is a flavor too, even if others build on it.
func (l *Layout) withoutBases(units []*Unit) []*Unit {
	// A base still counts if none of those can be built.
	isRead := map[string]bool{}
	for _, unit := range units {
		if unit.kind != kustomizationUnit || unit.Err != nil {
			continue
		}
		for _, path := range unit.Source.Files {
			if folder := filepath.Dir(path); folder != manifest.CanonicalPath(unit.Path) {
				isRead[folder] = true
			}
		}
	}

	return slices.DeleteFunc(units, func(unit *Unit) bool {
		isFlavor := isInFolder(l.root, unit.Path, "flavors") && !isInFolder(l.root, unit.Path, fragmentFolders...)
		isOnlyBase := unit.isBase && isRead[manifest.CanonicalPath(unit.Path)] && len(unit.Copies) == 0 && !isFlavor
		if isOnlyBase {
			l.leaveOut(unit.Path, AsBase)
		}
		return isOnlyBase
	})
}
