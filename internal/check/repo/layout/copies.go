package layout

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// minSimilarity is the share of their values that a source and a stale copy of it have in common.
const minSimilarity = 0.9

// withoutCopies takes the files that were generated from a kustomization or a chart out of the units, and gives them to their sources.
// A file that has the very same objects is a copy. One that has nearly the same is a stale copy, unless the source has a fresh one.
func withoutCopies(units []*Unit) []*Unit {
	contents := map[*Unit]sets.Set[string]{}
	var sources, files []*Unit
	for _, unit := range units {
		if unit.Err != nil || !unit.hasRoot() {
			continue
		}
		contents[unit] = contentOf(unit)
		if unit.kind != fileUnit {
			sources = append(sources, unit)
		} else if unit.declared == nil {
			files = append(files, unit)
		}
	}

	// Of a base and an overlay that changes nothing, the overlay is the source.
	isTaken := map[*Unit]bool{}
	for _, wantsBase := range []bool{false, true} {
		for _, source := range sources {
			for _, file := range files {
				if source.isBase == wantsBase && !isTaken[file] && contents[source].Equal(contents[file]) {
					source.addCopy(file)
					isTaken[file] = true
				}
			}
		}
	}

	for _, file := range files {
		if isTaken[file] {
			continue
		}
		if source := likeliestSource(file, sources, contents); source != nil {
			source.StaleCopy = file
		}
	}
	return slices.DeleteFunc(units, func(unit *Unit) bool { return isTaken[unit] })
}

// addCopy records a file that was generated from the unit. Users know the first such file, so it gives the unit its name.
func (u *Unit) addCopy(file *Unit) {
	if len(u.Copies) == 0 && u.declared == nil {
		u.name = file.Path
	}
	u.Copies = append(u.Copies, file)
}

// likeliestSource returns the source without a copy that is most like a file, or nil if none is much like it.
func likeliestSource(file *Unit, sources []*Unit, contents map[*Unit]sets.Set[string]) *Unit {
	var best *Unit
	bestSimilarity := minSimilarity
	for _, source := range sources {
		if len(source.Copies) > 0 || source.StaleCopy != nil {
			continue
		}
		shared := contents[file].Intersection(contents[source]).Len()
		similarity := float64(shared) / float64(contents[file].Union(contents[source]).Len())
		if similarity > bestSimilarity {
			best = source
			bestSimilarity = similarity
		}
	}
	return best
}

// contentOf returns every value of a unit, each with its object and its path.
func contentOf(unit *Unit) sets.Set[string] {
	content := sets.New[string]()
	for _, object := range unit.Objects {
		for _, leaf := range fieldpath.Path(nil).Leaves(object.Object) {
			content.Insert(object.Title() + " " + leaf.Path.String() + " " + model.JSON(leaf.Value))
		}
	}
	// The objects have each marker as text, whether or not it had quotes.
	return content.Insert(unit.BareVariables()...)
}
