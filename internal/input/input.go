// Package input turns the user's objects into what Cluster API needs: classes with
// their templates and CRDs, and the Clusters that use them.
//
// Load is the way in. It reads the Sources into an ObjectSet, follows the references
// between the objects, and returns an Input. An Edit then makes changed copies of a Cluster.
package input

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

// An Input holds the classes and Clusters that the user gave.
// It is never changed once it is loaded, so cases can share it.
type Input struct {
	// Classes and Clusters are sorted by namespace and name. A flavor is not among the Classes.
	Classes  []*Class
	Clusters []*Cluster
	// WithoutCluster is what a server needs for an input that has no Cluster. It is nil without Sources.AllObjects.
	WithoutCluster *Class
	// Notices are about the input as a whole. Each class and Cluster has its own too.
	Notices []model.Notice
	// Secrets hides the values of the input's Secrets.
	Secrets redact.Redactor
	// Substituted are the ${VAR}s that went into the files.
	Substituted map[string]string
	// Supplied names the ${VAR}s that were not given, and got the value that clusterctl supplies.
	Supplied []string
	// Included are the files that kustomizations and charts led to.
	Included []string
	// Texts are all manifests that were opened, those that do not parse too. Pages quote from them.
	Texts []*manifest.File
	// Unapplied are the objects that no class and no Cluster uses.
	Unapplied []*manifest.Object
}

// WithClasses returns a copy in which each class is replaced by what change returns for it.
// The copy's Clusters use the new classes.
func (in *Input) WithClasses(change func(*Class) *Class) *Input {
	changed := *in

	changed.Classes = make([]*Class, len(in.Classes))
	for i, class := range in.Classes {
		changed.Classes[i] = change(class)
	}

	changed.Clusters = nil
	for _, cluster := range in.Clusters {
		copied := *cluster
		copied.classes = changed.Classes
		if cluster.Class != nil {
			copied.Class = changed.Classes[slices.Index(in.Classes, cluster.Class)]
		}
		changed.Clusters = append(changed.Clusters, &copied)
	}
	return &changed
}

// Class returns the class that a Cluster would get by that namespace and name, or nil.
func (in *Input) Class(namespace, name string) *Class {
	return findClass(in.Classes, Key{Kind: classKind, Namespace: namespace, Name: name})
}

// Cluster returns the Cluster called NAMESPACE/NAME, or nil.
func (in *Input) Cluster(fullName string) *Cluster {
	for _, cluster := range in.Clusters {
		if cluster.FullName() == fullName {
			return cluster
		}
	}
	return nil
}

// Select returns the Clusters called NAME or NAMESPACE/NAME, or all if name is
// empty. Finding none is an error.
func (in *Input) Select(name string) ([]*Cluster, error) {
	if len(in.Clusters) == 0 {
		return nil, model.Lack(model.Problem{Message: "the input has no Cluster with a spec.topology; add one with -f"})
	}

	var selected []*Cluster
	var names []string
	for _, cluster := range in.Clusters {
		if name == "" || name == cluster.GetName() || name == cluster.FullName() {
			selected = append(selected, cluster)
		}
		names = append(names, cluster.GetName(), cluster.FullName())
	}

	if len(selected) == 0 {
		hint := cmp.Or(suggest.Hint(name, names), "; it has "+joinFullNames(in.Clusters))
		return nil, model.Lack(model.Problem{Message: fmt.Sprintf("the input has no Cluster %q%s", name, hint)})
	}
	return selected, nil
}

// SelectOne is like Select, but finding several Clusters is an error too.
// howToChoose names the flag or option with which the user can pick one.
func (in *Input) SelectOne(name, howToChoose string) (*Cluster, error) {
	clusters, err := in.Select(name)
	if err != nil {
		return nil, err
	}
	if len(clusters) > 1 {
		return nil, fmt.Errorf("the input has the Clusters %s; choose one with %s", joinFullNames(clusters), howToChoose)
	}
	return clusters[0], nil
}

// joinFullNames lists Clusters for a message.
func joinFullNames(clusters []*Cluster) string {
	names := make([]string, len(clusters))
	for i, cluster := range clusters {
		names[i] = cluster.FullName()
	}
	return strings.Join(names, ", ")
}

// Files returns the files that hold the given classes and Clusters, the Clusters' classes,
// and all their templates. Each file comes once, in no particular order.
func Files(classes []*Class, clusters []*Cluster) []*manifest.File {
	files := map[string]*manifest.File{}

	classes = slices.Clone(classes)
	for _, cluster := range clusters {
		files[cluster.File.Name] = cluster.File
		if cluster.Class != nil {
			classes = append(classes, cluster.Class)
		}
	}

	for _, class := range classes {
		for _, object := range append(slices.Clip(class.Templates), class.Object) {
			// An object that was built in Go has no text.
			if object.File.Text != "" {
				files[object.File.Name] = object.File
			}
		}
	}
	return slices.Collect(maps.Values(files))
}

// GroupByClass lists each class once, first those of the Clusters and then the further ones, and finds the Clusters of each.
func GroupByClass(clusters []*Cluster, further []*Class) (order []*Class, clustersOf map[*Class][]*Cluster) {
	clustersOf = map[*Class][]*Cluster{}
	for _, cluster := range clusters {
		if clustersOf[cluster.Class] == nil {
			order = append(order, cluster.Class)
		}
		clustersOf[cluster.Class] = append(clustersOf[cluster.Class], cluster)
	}

	for _, class := range further {
		if !slices.Contains(order, class) {
			order = append(order, class)
		}
	}
	return order, clustersOf
}
