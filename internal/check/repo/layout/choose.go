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

	var undeclared []*Unit
	for _, unit := range slices.Concat(graph.units(), chartUnits(found, options.Values), l.fileUnits(found, graph)) {
		isDeclared := func(other *Unit) bool { return manifest.CanonicalPath(other.Path) == manifest.CanonicalPath(unit.Path) }
		if slices.ContainsFunc(declared, isDeclared) {
			continue
		}
		if unit.kind != chartUnit {
			unit.Values = options.Values
		}
		undeclared = append(undeclared, unit)
	}

	units := slices.Concat(declared, l.withoutBadInputs(undeclared))
	engine.Each(len(units), func(i int) { units[i].open(l.root) })

	units = slices.DeleteFunc(units, func(unit *Unit) bool {
		if unit.isForeignTemplate() {
			l.leaveOut(unit.Path, AsTemplate)
		}
		return unit.isForeignTemplate()
	})
	return l.withoutBases(withoutCopies(units))
}

// fileUnits returns a unit for each file that is not merely a part of a kustomization.
func (l *Layout) fileUnits(found *scanner, graph *kustomizationGraph) []*Unit {
	var units []*Unit
	for _, f := range found.files {
		folder := filepath.Dir(f.path)
		_, isBesideKustomization := manifest.PeekKustomization(folder)
		isShipped := hasClusterctlName(f.path) && filepath.Base(manifest.CanonicalPath(folder)) == "templates"

		switch {
		case manifest.IsKustomizationName(f.path):
		case graph.isRead[manifest.CanonicalPath(f.path)] && !isShipped:
		case isBesideKustomization && !f.mayHaveRoot() && !isShipped:
			// It may be a patch, which only looks like an object.
			l.leaveOut(f.path, AsFragment)
		default:
			units = append(units, &Unit{Path: f.path, name: f.path, kind: fileUnit, text: f.text, Err: f.err})
		}
	}
	return units
}

// chartUnits returns a unit for each chart. As in chart-testing, a chart that has
// files of values in its folder ci is rendered with each of those, and not without.
func chartUnits(found *scanner, values Values) []*Unit {
	var units []*Unit
	for _, chart := range found.charts {
		ciValues, _ := filepath.Glob(filepath.Join(chart, "ci", "*-values.yaml")) // The pattern is valid unless the chart's name has a bracket.
		if len(ciValues) == 0 {
			units = append(units, &Unit{Path: chart, name: chart, kind: chartUnit, Values: values})
		}

		for _, path := range ciValues {
			withFile := values
			withFile.Helm.Values = slices.Concat([]string{path}, values.Helm.Values)
			units = append(units, &Unit{Path: chart, name: path, kind: chartUnit, Values: withFile})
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
func (l *Layout) withoutBases(units []*Unit) []*Unit {
	return slices.DeleteFunc(units, func(unit *Unit) bool {
		isOnlyBase := unit.isBase && len(unit.Copies) == 0
		if isOnlyBase {
			l.leaveOut(unit.Path, AsBase)
		}
		return isOnlyBase
	})
}
