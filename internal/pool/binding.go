package pool

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

// These annotations say which claim a Cluster was given to. A move keeps them, while it gives the claim a new UID.
const (
	boundToAnnotation    = "pool.classcheck.dev/bound-to"
	boundToUIDAnnotation = "pool.classcheck.dev/bound-to-uid"
)

// bind makes a claim the owner of one of the pool's Clusters.
func (p *pass) bind(ctx context.Context, cluster *clusterv1.Cluster, claim *poolv1.ClusterClaim) error {
	err := p.patchMetadata(ctx, cluster, func() {
		cluster.OwnerReferences = append(p.ownersBesidesPool(cluster), controllerReference(claim, "ClusterClaim"))
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, boundToAnnotation, claim.Name)
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, boundToUIDAnnotation, string(claim.UID))
	})
	if err != nil {
		return err
	}
	ctrl.LoggerFrom(ctx).Info("Bound a Cluster", "cluster", cluster.Name, "claim", claim.Name)
	return nil
}

// ownersBesidesPool returns a Cluster's owner references without the one to the pool.
func (p *pass) ownersBesidesPool(cluster *clusterv1.Cluster) []metav1.OwnerReference {
	return filter(cluster.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.UID != p.pool.UID })
}

// restoreBindings keeps a Cluster that was bound at the start of a move from being handed out twice.
// clusterctl notes the owners before it pauses anything, so such a Cluster arrives as the pool's.
// It goes back to its claim, or is orphaned if the claim was too new to be moved.
func (p *pass) restoreBindings(ctx context.Context) error {
	if p.pool == nil {
		return nil
	}

	for _, cluster := range p.clustersOf(p.pool) {
		claimName := cluster.Annotations[boundToAnnotation]
		if claimName == "" {
			continue
		}

		var err error
		index := slices.IndexFunc(p.claims, func(claim *poolv1.ClusterClaim) bool { return claim.Name == claimName })
		if index >= 0 {
			err = p.bind(ctx, cluster, p.claims[index])
		} else {
			ctrl.LoggerFrom(ctx).Info("Orphaning a Cluster that was moved without its claim", "cluster", cluster.Name, "claim", claimName)
			err = p.patchMetadata(ctx, cluster, func() { cluster.OwnerReferences = p.ownersBesidesPool(cluster) })
		}
		if err != nil {
			return err
		}
	}

	p.clusters = filter(p.clusters, p.isResponsibleFor)
	return nil
}

// recordBinding writes into a claim's status which Cluster it owns. It does nothing if the status
// names one already, or if the claim owns none.
func (p *pass) recordBinding(ctx context.Context, claim *poolv1.ClusterClaim) error {
	owned := p.clustersOf(claim)
	if claim.Status.ClusterName != "" || len(owned) == 0 {
		return nil
	}

	setBinding(claim, owned[0].Name, statusTime(time.Now()))
	setClaimReady(claim, reasonBound, "")
	return p.saveStatus(ctx, claim)
}

// setBinding names a claim's Cluster in its status. It does not save the status.
func setBinding(claim *poolv1.ClusterClaim, clusterName string, boundAt *metav1.Time) {
	claim.Status.ClusterName = clusterName
	claim.Status.KubeconfigSecretName = clusterName + "-kubeconfig" // The name is part of Cluster API's contract.
	claim.Status.BoundAt = boundAt
}
