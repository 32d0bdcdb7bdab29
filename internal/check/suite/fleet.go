package suite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

// A test for a fleet is one whose key cluster is * or a label selector. It makes a case of each Cluster that it selects.

// allClusters selects every Cluster of the input.
const allClusters = "*"

// parseFleet returns the selector of the test at path, or nil if that is for one Cluster. No name has a selector's operators.
func (d *decoder) parseFleet(path fieldpath.Path, test Test) labels.Selector {
	if test.Cluster == allClusters {
		return labels.Everything()
	}
	if !strings.ContainsAny(test.Cluster, "=!(,<>") {
		if test.KnownFailures != nil {
			d.fail(path.Child("knownFailures"), `this is for a test whose cluster is "*" or a label selector; use knownFailure`)
		}
		return nil
	}

	selector, err := labels.Parse(test.Cluster)
	if err != nil {
		d.fail(path.Child("cluster"), "this is neither a name nor a label selector: "+err.Error())
	}
	return selector
}

// expandFleets replaces each case for a fleet with one for each of its Clusters.
// One whose input cannot be read, or has no such Cluster, stays as it is, and says so when it runs.
func (d *decoder) expandFleets(cases []*Case) []*Case {
	clustersOf := map[string][]*input.Cluster{}

	var expanded []*Case
	for _, c := range cases {
		if c.fleet == nil {
			expanded = append(expanded, c)
			continue
		}

		key := model.JSON(c.sources)
		if _, isRead := clustersOf[key]; !isRead {
			clustersOf[key] = readClusters(c.sources)
		}
		expanded = append(expanded, d.casesOfFleet(c, clustersOf[key])...)
	}
	return expanded
}

// readClusters returns the Clusters of an input. Their names and labels need no CRD and no manager.
func readClusters(sources input.Sources) []*input.Cluster {
	sources.CRDs = nil
	sources.CRDsFrom = nil
	sources.Providers = nil
	sources.AllowMissingCRDs = true

	loaded, err := input.Load(sources)
	if err != nil {
		return nil
	}
	return loaded.Clusters
}

// casesOfFleet returns a case for each of the Clusters that a case selects.
func (d *decoder) casesOfFleet(c *Case, clusters []*input.Cluster) []*Case {
	var cases []*Case
	var names []string
	workerGroups := map[string]bool{}
	for _, cluster := range clusters {
		if !c.fleet.Matches(labels.Set(cluster.GetLabels())) {
			continue
		}

		single := *c
		single.fleet = nil
		single.fleetWorkers = workerGroups
		single.Name += " [" + cluster.FullName() + "]"
		single.test.Cluster = cluster.FullName()
		single.test.KnownFailure = cmp.Or(c.test.KnownFailures[cluster.FullName()], c.test.KnownFailures[cluster.GetName()], c.test.KnownFailure)
		cases = append(cases, &single)

		names = append(names, cluster.GetName(), cluster.FullName())
		for _, role := range cluster.Workers() {
			workerGroups[role.Group()] = true
		}
	}
	if len(cases) == 0 {
		return []*Case{c}
	}

	d.validateSelectorKeys(c, clusters)
	for _, name := range slices.Sorted(maps.Keys(c.test.KnownFailures)) {
		first := slices.Index(names, name)
		switch {
		case first < 0:
			d.fail(c.path.Child("knownFailures", name), "the test selects no such Cluster"+suggest.Hint(name, names))
		case slices.Contains(names[first+1:], name):
			d.fail(c.path.Child("knownFailures", name), "several Clusters have this name; write NAMESPACE/NAME")
		}
	}
	return cases
}

// validateSelectorKeys reports a key of a selector that no Cluster has, if one has a key much like it. With != such a slip would select all.
func (d *decoder) validateSelectorKeys(c *Case, clusters []*input.Cluster) {
	var keys []string
	for _, cluster := range clusters {
		keys = slices.AppendSeq(keys, maps.Keys(cluster.GetLabels()))
	}

	requirements, _ := c.fleet.Requirements()
	for _, requirement := range requirements {
		if hint := suggest.Hint(requirement.Key(), keys); hint != "" && !slices.Contains(keys, requirement.Key()) {
			d.fail(c.path.Child("cluster"), "no Cluster has the label "+requirement.Key()+hint)
		}
	}
}

// isForOtherClusters reports whether a role stands for all workers of a kind that this Cluster lacks, and another of its fleet has.
func (j *judge) isForOtherClusters(role model.Role) bool {
	return role.Worker() == "*" && j.result.fleetWorkers[role.Group()] && len(j.topology.Select(role.Owner())) == 0
}

// selectCluster returns the Cluster of the input that a case is about.
func (c *Case) selectCluster(loaded *input.Input) (*input.Cluster, error) {
	if c.fleet != nil {
		return nil, fmt.Errorf("cluster: %q selects none of the input's %s", c.test.Cluster, model.Count(len(loaded.Clusters), "Cluster"))
	}
	if c.test.NewCluster != "" {
		return loaded.NewCluster(c.test.NewCluster)
	}
	return loaded.SelectOne(c.test.Cluster, `the test's key cluster, which takes "*" for all`)
}
