package diff

import (
	"errors"
	"os"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// Sides are what a management cluster holds before and after a change.
type Sides struct {
	// After is never nil, even with an error. It has the notices, Secrets and texts of both sides.
	Before, After *input.Input

	// baseFiles and newFiles name the files that each side's objects were read from.
	baseFiles, newFiles []string
	// baseIsEmpty is set if the base has no class, template or Cluster.
	baseIsEmpty bool
	// unmatched are the hand-written Clusters of the new input for which the base has no manifest.
	unmatched []*input.Cluster
	// baseObjects are the objects that Before was resolved from.
	baseObjects *input.ObjectSet
	// inheritedFiles are those of the objects that After has only from the base.
	inheritedFiles map[*manifest.File]bool
	// reportNotices are warnings about the base that belong in the report.
	reportNotices []model.Notice
}

// isDumped reports whether an object of the base comes from `kubectl get`.
func (s *Sides) isDumped(object *manifest.Object) bool {
	return s.baseObjects != nil && s.baseObjects.IsDumped(s.baseObjects.KeyOf(object))
}

// AreEqual reports whether the change leaves every class and every Cluster as it is.
func (s *Sides) AreEqual() bool {
	isSameCluster := func(old, cluster *input.Cluster) bool {
		if old.Class != nil && cluster.Class != nil && cluster.Class.IsFlavor() {
			return isUnchanged(old.Class, cluster.Class)
		}
		return model.Equal(old.Object.Object, cluster.Object.Object)
	}
	return slices.EqualFunc(s.Before.Classes, s.After.Classes, isUnchanged) && slices.EqualFunc(s.Before.Clusters, s.After.Clusters, isSameCluster)
}

// Load applies next over base. As with kubectl apply, what only base has stays. Each side has
// its own CRDs, and the other's for the kinds that it lacks. The error is as that of input.Load.
//
// With isFresh, the new side has the base's classes only if it has none itself, and likewise the Clusters.
func Load(base, next input.Sources, isFresh bool) (Sides, error) {
	shareStreams(&base, &next)
	sides, err := load(base, next, isFresh)
	if err != nil {
		return sides, err
	}
	return sides, checkBaseHasObjects(sides, base.Files)
}

// shareStreams lets what can be read only once serve both sides.
func shareStreams(base, next *input.Sources) {
	next.Streams = &manifest.Streams{}
	base.Streams = next.Streams
}

// checkBaseHasObjects refuses a base that the user named and that holds nothing, as when the command
// that was to write it has failed. Every Cluster would count as created.
func checkBaseHasObjects(sides Sides, paths []string) error {
	if !sides.baseIsEmpty || slices.Equal(paths, []string{os.DevNull}) {
		return nil
	}
	return model.Lack(model.Problem{Message: "the base has no class, template or Cluster; if nothing runs yet, say so with --base " + os.DevNull})
}

// load is Load for a base that may be empty. The two sides must share their streams.
func load(base, next input.Sources, isFresh bool) (Sides, error) {
	after, afterObjects, err := input.Read(next)
	sides := Sides{After: after}
	if err != nil {
		return sides, err
	}
	if !slices.ContainsFunc(afterObjects.All(), mayBeInTopology) {
		return sides, model.Lack(model.Problem{Message: "the new input has no class, template or Cluster, so there is no change to judge"})
	}
	sides.newFiles = fileNames(after, afterObjects)

	// Both sides have the same managers, and each manager needs its own CRDs.
	oldCRDs := slices.DeleteFunc(readOldCRDs(base, after), afterObjects.IsProvidersCRD)
	base.CRDs = nil
	base.Strict = false // The base is running already, and the change may be the one that mends its unknown fields.
	before, beforeObjects, err := input.Read(base)
	after.Notices = append(after.Notices, before.Notices...)
	after.Secrets = after.Secrets.And(before.Secrets)
	after.Texts = append(before.Texts, after.Texts...)
	if rejection, ok := errors.AsType[*model.Rejection](err); ok {
		// The change is not to blame for a fault in the base.
		return sides, model.Lack(rejection.Problems...)
	}
	if err != nil {
		return sides, err
	}
	before.Secrets = after.Secrets

	if err := checkNamespaceIsGiven(after, before, slices.Concat(afterObjects.All(), beforeObjects.All())); err != nil {
		return sides, err
	}
	if err := checkNamespacesAreKnown(afterObjects, beforeObjects); err != nil {
		return sides, err
	}

	sides.Before = before
	sides.baseFiles = fileNames(before, beforeObjects)
	sides.baseIsEmpty = !slices.ContainsFunc(beforeObjects.All(), mayBeInTopology)
	sides.baseObjects = beforeObjects
	oldCRDs = append(oldCRDs, beforeObjects.CRDs()...)
	if isFresh {
		sides.resolveApart(beforeObjects, afterObjects, oldCRDs, next.AllowMissingCRDs)
	} else {
		sides.overlay(beforeObjects, afterObjects, oldCRDs, next.AllowMissingCRDs)
	}
	return sides, checkStreamsHaveText(next.Streams, slices.Concat(next.Files, base.Files))
}

// mayBeInTopology reports whether an object is one of Cluster API's, or a template. A provider's template may be in any group.
func mayBeInTopology(object *manifest.Object) bool {
	kind := object.GroupVersionKind()
	return strings.HasSuffix(kind.Group, input.ClusterKind.Group) || strings.HasSuffix(kind.Kind, "Template")
}

// checkNamespaceIsGiven refuses to take "default" for ${NAMESPACE} if a class or a Cluster is in another namespace.
// With a wrong guess, a change to it would count as a new object, which rolls nothing.
func checkNamespaceIsGiven(after, before *input.Input, objects []*manifest.Object) error {
	if !slices.Contains(slices.Concat(after.Supplied, before.Supplied), manifest.NamespaceVariable) {
		return nil
	}

	for _, object := range objects {
		isClassOrCluster := object.GetKind() == clusterv1.ClusterKind || object.GetKind() == clusterv1.ClusterClassKind
		if namespace := object.GetNamespace(); isClassOrCluster && namespace != "" && namespace != metav1.NamespaceDefault {
			message := "${NAMESPACE} has no value, and may stand for this namespace; give it with --namespace, or keep every ${...} as text with --no-substitute"
			return model.Lack(object.Problem("", fieldpath.Keys("metadata", "namespace"), message))
		}
	}
	return nil
}

// readOldCRDs returns the CRDs at the base's own paths for them. If those cannot be read,
// it adds a warning to after, and the new CRDs have to do.
func readOldCRDs(base input.Sources, after *input.Input) []*manifest.Object {
	_, objects, err := input.Read(input.Sources{CRDs: base.CRDs, Rename: base.Rename})
	if err != nil {
		problem := model.ProblemsIn(err)[0].WithHint(" (so the base is read with the new CRDs)")
		after.Notices = append(after.Notices, model.Notice{Kind: model.Warning, Problem: problem})
		return nil
	}
	return objects.CRDs()
}

// checkStreamsHaveText refuses a pipe that gave nothing. The shell does not tell that the command behind it has failed.
func checkStreamsHaveText(streams *manifest.Streams, paths []string) error {
	var problems []model.Problem
	for _, path := range paths {
		if file := streams.Kept(path); file != nil && file.Text == "" && path != os.DevNull {
			problems = append(problems, model.Problem{
				Position: model.Position{File: file.Name},
				Message:  "it is empty; did the command that writes it fail?",
			})
		}
	}
	return model.Lack(problems...)
}

// fileNames lists the files that an input's objects come from, and those that its kustomizations led to.
func fileNames(read *input.Input, objects *input.ObjectSet) []string {
	names := slices.Clone(read.Included)
	for file := range filesOf(objects.All()) {
		names = append(names, file.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// overlay applies the new objects over the old ones, and resolves both sides.
func (s *Sides) overlay(beforeObjects, afterObjects *input.ObjectSet, oldCRDs []*manifest.Object, allowMissingCRDs bool) {
	before := s.Before
	after := s.After

	// Make the new objects look as they will when they are applied.
	adoptNamespaces(afterObjects, beforeObjects)
	keepToolMetadata(afterObjects, beforeObjects)

	// Give each side the objects that only the other names, but that it has too.
	applied := afterObjects.All()
	inherited := afterObjects.AddMissing(beforeObjects.All())
	s.inheritedFiles = filesOf(inherited)
	isBaseFile := filesOf(beforeObjects.All())
	beforeObjects.AddMissing(alreadyRunning(applied, beforeObjects))
	beforeObjects.AddWebhooksOf(afterObjects)

	before.Resolve(beforeObjects, newCatalog(oldCRDs, afterObjects.CRDs(), allowMissingCRDs))
	after.Resolve(afterObjects, newCatalog(afterObjects.CRDs(), oldCRDs, allowMissingCRDs))
	for _, class := range after.Classes {
		class.UpgradesCRDs = true
	}

	// Settle which Clusters are compared, and tell the user what is left out.
	refuseMistypedTemplates(after, inherited, applied)
	refuseAddedTopologies(before, after, beforeObjects)
	keepRemovedTopologies(before, after, afterObjects)
	skipUnrelatedClusters(before, after)
	after.Notices = slices.Concat(after.Notices, afterObjects.NotApplied(applied), onlyInBaseNotices(after, inherited, applied))

	for _, cluster := range after.Clusters {
		old := before.Cluster(cluster.FullName())
		if !cluster.Dumped && (old == nil || !isBaseFile[old.File]) {
			s.unmatched = append(s.unmatched, cluster)
		}
	}
	for i, cluster := range before.Clusters {
		if successor := after.Cluster(cluster.FullName()); successor != nil {
			before.Clusters[i] = withoutStoredDefaults(cluster, successor)
		}
	}
}

// resolveApart resolves each side by itself, for a fresh comparison. A side that has no Cluster, or no class, takes the other's.
func (s *Sides) resolveApart(beforeObjects, afterObjects *input.ObjectSet, oldCRDs []*manifest.Object, allowMissingCRDs bool) {
	adoptNamespaces(afterObjects, beforeObjects)
	given := afterObjects.All()
	switch {
	case !slices.ContainsFunc(given, input.IsClass) && slices.ContainsFunc(beforeObjects.All(), input.IsClass):
		afterObjects.AddMissing(beforeObjects.All())
	case len(afterObjects.OfKind(input.ClusterKind)) == 0:
		afterObjects.AddMissing(beforeObjects.OfKind(input.ClusterKind))
	}
	beforeObjects.AddMissing(alreadyRunning(given, beforeObjects))
	beforeObjects.AddWebhooksOf(afterObjects)

	s.Before.Resolve(beforeObjects, newCatalog(oldCRDs, afterObjects.CRDs(), allowMissingCRDs))
	s.After.Resolve(afterObjects, newCatalog(afterObjects.CRDs(), oldCRDs, allowMissingCRDs))
	skipUnrelatedClusters(s.Before, s.After)
	s.After.Unapplied = afterObjects.Unused()
	s.Before.Unapplied = slices.DeleteFunc(beforeObjects.Unused(), func(old *manifest.Object) bool {
		// What stands beside a Cluster that has been taken over is not gone.
		return slices.ContainsFunc(s.After.Clusters, func(cluster *input.Cluster) bool { return cluster.File == old.File }) &&
			!slices.Contains(s.After.Unapplied, old)
	})
}

// newCatalog returns a catalog of one side's own CRDs, with the other side's for the kinds that it lacks.
func newCatalog(own, others []*manifest.Object, allowMissing bool) *input.Catalog {
	catalog := input.NewCatalog(others, allowMissing)
	catalog.Override(own)
	return catalog
}
