package layout

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

// linkClusters gives each Cluster that has a topology to the target of its class. The Clusters of one
// unit make one case. It returns a target for each Cluster whose class is not in the repository.
func (l *Layout) linkClusters(clusters []Part, targets []*Target) []*Target {
	classes := slices.DeleteFunc(slices.Clone(targets), func(target *Target) bool { return target.Type != Class || target.Err != nil })

	type caseKey struct {
		class *Target
		unit  *Unit
	}
	var order []caseKey
	cases := map[caseKey]*Case{}

	var orphans []*Target
	for _, cluster := range clusters {
		class := classOf(cluster, classes)
		if class == nil {
			orphans = append(orphans, l.orphanTarget(cluster, classes)...)
			continue
		}

		key := caseKey{class: class, unit: cluster.Unit}
		if cases[key] == nil {
			order = append(order, key)
			cases[key] = &Case{Parts: slices.Clone(class.Cases[0].Parts), Pins: map[string]string{}}
			if cluster.Unit != class.Unit {
				cases[key].Parts = append(cases[key].Parts, slices.DeleteFunc(partsOf(cluster.Unit), func(part Part) bool {
					return !isSecret(part) || hasNamesake(class.Cases[0].Parts, part)
				})...)
			}
		}
		pins, _ := pinsFor(cluster, class.root)
		maps.Copy(cases[key].Pins, pins)
		cases[key].Parts = append(cases[key].Parts, cluster)
	}

	// A class keeps its case without a Cluster only if it has no other.
	for _, key := range order {
		key.class.Cases = nil
	}
	for _, key := range order {
		key.class.Cases = append(key.class.Cases, *cases[key])
	}
	return orphans
}

// classNameOf returns the name of a Cluster's class, as its template has it.
func classNameOf(cluster Part) string {
	return input.NewCluster(cluster.Object()).ClassKey().Name
}

// pinsFor returns the values with which a Cluster names a class, and whether there are any.
func pinsFor(cluster, class Part) (map[string]string, bool) {
	wanted := classNameOf(cluster)
	name := class.Object().GetName()
	if wanted == name {
		return nil, true
	}

	inCluster := cluster.Unit.VariableOf(wanted)
	inClass := class.Unit.VariableOf(name)
	switch {
	case inCluster != "" && inClass != "":
		return map[string]string{inCluster: "example-class", inClass: "example-class"}, true
	case inCluster != "" && class.Unit.Unmarked(name) == name:
		return map[string]string{inCluster: name}, true
	case inClass != "" && cluster.Unit.Unmarked(wanted) == wanted:
		return map[string]string{inClass: wanted}, true
	default:
		return nil, false
	}
}

// classOf returns the class that a Cluster most likely means, or nil if it can name none.
//
// Providers call all their classes ${CLUSTER_CLASS_NAME}, and a team may have one name in each environment. So among those
// that the Cluster can name, it goes by what the user has listed together, by the namespace, by how near
// the files are and how alike their names, and last by how many of the Cluster's variables and workers the class has.
func classOf(cluster Part, classes []*Target) *Target {
	candidates := slices.DeleteFunc(slices.Clone(classes), func(class *Target) bool {
		pins, canName := pinsFor(cluster, class.root)
		// A Cluster that spells out a name means a class of any name only if it knows that class's workers and variables.
		isLongShot := len(pins) == 1 && class.Unit.VariableOf(class.root.Object().GetName()) != "" && misfits(cluster, class.root) > 0
		return !canName || (isLongShot && cluster.Unit != class.Unit && !areListedTogether(cluster.Unit, class.Unit))
	})
	if len(candidates) == 0 {
		return nil
	}

	wantedNamespace := cmp.Or(input.NewCluster(cluster.Object()).ClassKey().Namespace, "default")
	rank := func(class *Target) []int {
		pins, _ := pinsFor(cluster, class.root)
		namespace := class.root.Object().GetNamespace()
		return []int{
			unless(cluster.Unit == class.Unit),
			unless(areListedTogether(cluster.Unit, class.Unit)),
			unless(len(pins) == 0 || cluster.Unit.VariableOf(classNameOf(cluster)) != ""),
			unless(namespace == "" || class.Unit.VariableOf(namespace) != "" || namespace == wantedNamespace),
			distance(cluster.Unit.knownPath(), class.Unit.knownPath()),
			-wordsOf(cluster.Unit).Intersection(wordsOf(class.Unit)).Len(),
			unless(wordsOf(cluster.Unit).Equal(wordsOf(class.Unit))),
			misfits(cluster, class.root),
			wordsOf(class.Unit).Len(),
			len(pins),
		}
	}
	return slices.MinFunc(candidates, func(a, b *Target) int { return slices.Compare(rank(a), rank(b)) })
}

// unless returns 0 for true and 1 for false, so that what is true sorts first.
func unless(condition bool) int {
	if condition {
		return 0
	}
	return 1
}

// areListedTogether reports whether one of the user's entries has both units.
func areListedTogether(a, b *Unit) bool {
	return a.declared != nil && a.declared == b.declared
}

// knownPath returns the path of the unit's first copy, or else its own.
func (u *Unit) knownPath() string {
	if len(u.Copies) > 0 {
		return u.Copies[0].Path
	}
	return u.Path
}

// word matches a word of a file's name.
var word = regexp.MustCompile(`[a-z0-9]+`)

// wordsOf returns the words that tell a unit's name from those of other flavors.
func wordsOf(unit *Unit) sets.Set[string] {
	words := sets.New(word.FindAllString(strings.ToLower(filepath.Base(unit.knownPath())), -1)...)
	return words.Delete("cluster", "class", "clusterclass", "template", "topology", "example", "yaml", "yml", "json")
}

// misfits counts the variables and worker classes of a Cluster that a class does not have.
func misfits(cluster, class Part) int {
	count := 0
	for _, list := range []struct {
		keys  []string
		field string
	}{
		{[]string{"variables"}, "name"},
		{[]string{"workers", "machineDeployments"}, "class"},
		{[]string{"workers", "machinePools"}, "class"},
	} {
		used := textsAt(cluster, fieldpath.Keys("spec", "topology").Child(list.keys...), list.field)
		count += used.Difference(textsAt(class, fieldpath.Keys("spec").Child(list.keys...), list.field)).Len()
	}
	return count
}

// textsAt returns one field of each item of a list.
func textsAt(part Part, list fieldpath.Path, field string) sets.Set[string] {
	texts := sets.New[string]()
	for _, item := range list.Items(part.Object().Object) {
		texts.Insert(item.Child(field).Text(part.Object().Object))
	}
	return texts
}

// number matches a number in a name.
var number = regexp.MustCompile(`\d+`)

// orphanTarget returns the target for a Cluster whose class is not in the repository, unless it is only an illustration.
// It is at fault if it names none, or nearly one that is there. Otherwise its class may be installed from elsewhere.
func (l *Layout) orphanTarget(cluster Part, classes []*Target) []*Target {
	var names []string
	for _, class := range classes {
		names = append(names, class.Unit.Unmarked(class.root.Object().GetName()))
	}
	name := cluster.Unit.Unmarked(classNameOf(cluster))
	// A class that differs in a number is another version, to which the Cluster has not moved yet.
	isOtherVersion := func(other string) bool {
		return number.ReplaceAllString(other, "") == number.ReplaceAllString(name, "")
	}
	hint := suggest.Hint(name, slices.DeleteFunc(names, isOtherVersion))
	if hint == "" && l.mayBeFragment(cluster.Unit) {
		l.leaveOut(cluster.Unit.Path, AsFragment)
		return nil
	}

	problem := cluster.Object().Problem(model.StageReconcile, input.ClassNamePath(cluster.Object()), fmt.Sprintf("the repository has no ClusterClass %q", name))
	problem.Object = cluster.Unit.Unmarked(problem.Object)
	problem.Hint = cmp.Or(hint, "; if it comes from elsewhere, list its file with this one under targets in .classcheck.yaml")

	target := &Target{Name: cluster.Unit.name, Type: Class, Unit: cluster.Unit, root: cluster, Err: model.Lack(problem)}
	if name == "" {
		problem.Message = "the class is named in spec.topology.classRef.name in v1beta2, and in spec.topology.class in v1beta1"
		problem.Hint = ""
	}
	if hint != "" || name == "" {
		target.Err = model.Reject(problem)
	}
	return []*Target{target}
}
