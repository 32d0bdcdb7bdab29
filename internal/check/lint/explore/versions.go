package explore

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/classcheck/classcheck/internal/check/boot/flags"
	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
)

// versionKey is the key under which a case has another version of Kubernetes. No variable has a dot in its name.
const versionKey = "topology.version"

// versionOf returns the version of Kubernetes that a Cluster asks for.
func versionOf(cluster *input.Cluster) string {
	return input.TopologyVersion(cluster.Object)
}

// OtherVersions returns the versions to try beside a Cluster's own: those that
// its class lists, or else the first release of each minor whose flags we know.
// There are none if neither a patch nor kubeadm depends on the version.
func OtherVersions(cluster *input.Cluster) []string {
	class := cluster.Class
	usesKubeadm := slices.ContainsFunc(class.Templates, func(template *manifest.Object) bool {
		return strings.HasPrefix(template.GetKind(), "Kubeadm")
	})
	if !usesKubeadm && len(lint.ReadsOf(class).PatchesOnVersion) == 0 {
		return nil
	}

	own := versionOf(cluster)
	if listed := class.KubernetesVersions(); len(listed) > 0 {
		return slices.DeleteFunc(listed, func(other string) bool { return other == own })
	}

	// Some control planes insist on their suffix, such as +rke2r1.
	suffix := ""
	if index := strings.Index(own, "+"); index >= 0 {
		suffix = own[index:]
	}

	var versions []string
	for _, minor := range flags.Minors() {
		prefix := fmt.Sprintf("v%d.%d.", minor.Major(), minor.Minor())
		if !strings.HasPrefix(own, prefix) {
			versions = append(versions, prefix+"0"+suffix)
		}
	}
	return versions
}

// versionChanges returns each base case at each version.
func versionChanges(versions []string, minimal, full values) []recipe {
	var recipes []recipe
	for _, other := range versions {
		recipes = append(recipes, recipeOf(minimal).withKey(versionKey, other), recipeOf(full).withKey(versionKey, other))
	}
	return recipes
}

// severityAt returns the severity of a finding that shows only at another version than the Cluster's.
//
// A class that lists no versions has not promised to work on all. Only a patch that reads the version shows that it is meant for several.
func (e *explorer) severityAt(other string, finding lint.Finding) lint.Severity {
	class := e.cluster.Class
	if len(class.KubernetesVersions()) > 0 || finding.Severity == lint.Info {
		return finding.Severity
	}

	own, err := version.ParseGeneric(versionOf(e.cluster))
	isLater := err == nil && own.LessThan(version.MustParseGeneric(other))
	readsVersion := slices.Contains(e.reads.PatchesOnVersion, finding.Patch)

	switch {
	case finding.Rule == lint.GarbledValue:
		// A map from versions to images has only the versions that are in use.
		return lint.Info
	case readsVersion && isLater && finding.Rule != lint.Rejected:
		return finding.Severity
	case readsVersion, isLater && e.cluster.MadeUp.Whole:
		return lint.Warning
	default:
		return lint.Info
	}
}
