package pool

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

const (
	// clusterSetLabel puts a ManagedCluster in one of Open Cluster Management's cluster sets.
	clusterSetLabel = "cluster.open-cluster-management.io/clusterset"
	// optOutAnnotation is "false" on a claim that wants no ManagedCluster.
	optOutAnnotation = "cluster.open-cluster-management.io/createmanagedcluster"
	// claimAnnotation holds the UID of the claim that a ManagedCluster was made for. An owner reference
	// cannot say so, because a ManagedCluster has no namespace and a claim has one.
	claimAnnotation = "pool.classcheck.dev/claim-uid"
	// importAnnotation names a ManagedCluster's Cluster as NAMESPACE/NAME. Without it, Open Cluster
	// Management's importer looks for the Cluster in a namespace of the Cluster's own name.
	importAnnotation = "cluster.x-k8s.io/cluster"

	// registerRetry is the wait before another attempt to create a ManagedCluster.
	registerRetry = time.Minute
)

// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclusters,verbs=get;create;patch;delete

// The hub's webhook requires these permissions of whoever sets hubAcceptsClient or a cluster set.
// +kubebuilder:rbac:groups=register.open-cluster-management.io,resources=managedclusters/accept,verbs=update
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclustersets/join,verbs=create

// emptyManagedCluster returns a ManagedCluster that has only the name of a claim's Cluster. It is
// unstructured, so that modules which need ours do not need Open Cluster Management too.
func emptyManagedCluster(claim *poolv1.ClusterClaim) *unstructured.Unstructured {
	managed := &unstructured.Unstructured{}
	managed.SetAPIVersion("cluster.open-cluster-management.io/v1")
	managed.SetKind("ManagedCluster")
	managed.SetName(claim.Status.ClusterName)
	return managed
}

// newManagedCluster returns the ManagedCluster to create for a bound claim.
func (p *pass) newManagedCluster(claim *poolv1.ClusterClaim) *unstructured.Unstructured {
	// Only the pool chooses the cluster set. The controller may join any set, but whoever makes a claim may not.
	managedLabels := labels.Merge(claim.Labels, nil)
	delete(managedLabels, clusterSetLabel)
	if p.pool != nil && p.pool.Labels[clusterSetLabel] != "" {
		managedLabels[clusterSetLabel] = p.pool.Labels[clusterSetLabel]
	}

	managed := emptyManagedCluster(claim)
	managed.SetLabels(managedLabels)
	managed.SetAnnotations(map[string]string{claimAnnotation: string(claim.UID), importAnnotation: clusterKeyOf(claim)})
	managed.Object["spec"] = map[string]any{"hubAcceptsClient": true}
	return managed
}

// clusterKeyOf returns the value of importAnnotation for a bound claim.
func clusterKeyOf(claim *poolv1.ClusterClaim) string {
	return claim.Namespace + "/" + claim.Status.ClusterName
}

// isLeftFromMove reports whether the controller made a ManagedCluster for this claim's Cluster under another
// UID of the claim. A claim finds one when it is moved back to a management cluster where it has been before.
func isLeftFromMove(managed *unstructured.Unstructured, claim *poolv1.ClusterClaim) bool {
	isForSameCluster := managed.GetAnnotations()[importAnnotation] == clusterKeyOf(claim)
	return isForSameCluster && hasAnnotation(managed, claimAnnotation) && !isMadeFor(managed, claim)
}

// annotate sets an annotation of a ManagedCluster on the server.
func (p *pass) annotate(ctx context.Context, managed *unstructured.Unstructured, key, value string) error {
	return p.patchMetadata(ctx, managed, func() {
		managed.SetAnnotations(labels.Merge(managed.GetAnnotations(), labels.Set{key: value}))
	})
}

// isMadeFor reports whether the controller made a ManagedCluster for this claim.
func isMadeFor(managed *unstructured.Unstructured, claim *poolv1.ClusterClaim) bool {
	return managed.GetAnnotations()[claimAnnotation] == string(claim.UID)
}

// register makes a bound claim's Cluster known to Open Cluster Management. It tries in each pass until
// it has succeeded once. A failure shows in the claim's Registered condition, and holds up nothing else.
func (p *pass) register(ctx context.Context, claim *poolv1.ClusterClaim) error {
	if !meta.IsStatusConditionTrue(claim.Status.Conditions, poolv1.Registered) {
		if reason, message := p.createManagedCluster(ctx, claim); reason != "" {
			setClaimCondition(claim, poolv1.Registered, false, reason, message)
			p.requeueBy(time.Now().Add(registerRetry))
			return nil
		}
	}
	setClaimCondition(claim, poolv1.Registered, true, reasonRegistered, "created the ManagedCluster "+claim.Status.ClusterName)
	return p.addImportAnnotation(ctx, claim)
}

// addImportAnnotation adds importAnnotation to a claim's ManagedCluster if it has none, as those that
// earlier versions of the controller made.
func (p *pass) addImportAnnotation(ctx context.Context, claim *poolv1.ClusterClaim) error {
	managed := emptyManagedCluster(claim)
	if err := p.client.Get(ctx, client.ObjectKeyFromObject(managed), managed); err != nil {
		return ignoreMissing(err)
	}
	if !isMadeFor(managed, claim) || hasAnnotation(managed, importAnnotation) {
		return nil
	}
	return ignoreMissing(p.annotate(ctx, managed, importAnnotation, clusterKeyOf(claim)))
}

// createManagedCluster creates a claim's ManagedCluster, unless an earlier pass has. It returns the
// reason and the message for a failure, and empty strings for success.
func (p *pass) createManagedCluster(ctx context.Context, claim *poolv1.ClusterClaim) (reason, message string) {
	if claim.Annotations[optOutAnnotation] == "false" {
		return reasonOptedOut, "the claim's annotation " + optOutAnnotation + " is false"
	}

	managed := p.newManagedCluster(claim)
	err := p.client.Create(ctx, managed)
	if apierrors.IsAlreadyExists(err) {
		managed, err = p.adoptManagedCluster(ctx, claim)
	}

	switch {
	case meta.IsNoMatchError(err) || apierrors.IsNotFound(err):
		return reasonNotInstalled, "Open Cluster Management's CRD is not installed"
	case err != nil:
		return reasonRefused, err.Error()
	case !isMadeFor(managed, claim):
		return reasonNameTaken, "someone else has made a ManagedCluster " + managed.GetName()
	}
	return "", ""
}

// adoptManagedCluster returns the existing ManagedCluster with the name of a claim's Cluster. If that is
// left from a move, it makes it the claim's again.
func (p *pass) adoptManagedCluster(ctx context.Context, claim *poolv1.ClusterClaim) (*unstructured.Unstructured, error) {
	managed := emptyManagedCluster(claim)
	if err := p.client.Get(ctx, client.ObjectKeyFromObject(managed), managed); err != nil {
		return nil, err
	}
	if !isLeftFromMove(managed, claim) {
		return managed, nil
	}
	return managed, p.annotate(ctx, managed, claimAnnotation, string(claim.UID))
}

// unregister deletes a claim's ManagedCluster, if it has one. It does not wait until that is gone,
// because the hub may keep a ManagedCluster for a long time once its cluster is out of reach.
func (p *pass) unregister(ctx context.Context, claim *poolv1.ClusterClaim) error {
	if claim.Status.ClusterName == "" {
		return nil
	}

	managed := emptyManagedCluster(claim)
	if err := p.client.Get(ctx, client.ObjectKeyFromObject(managed), managed); err != nil {
		return ignoreMissing(err)
	}
	if !isMadeFor(managed, claim) || isDeleting(managed) {
		return nil
	}

	err := p.client.Delete(ctx, managed, client.Preconditions{UID: new(managed.GetUID())})
	return ignoreMissing(err)
}

// ignoreMissing returns nil for an error which says that an object, or its CRD, does not exist.
func ignoreMissing(err error) error {
	if meta.IsNoMatchError(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}
