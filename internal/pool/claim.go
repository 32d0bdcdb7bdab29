package pool

import (
	"context"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

// reconcileClaim does everything for a claim except find it a Cluster, which bindClaims does.
func (p *pass) reconcileClaim(ctx context.Context, claim *poolv1.ClusterClaim) error {
	if isDeleting(claim) {
		return p.finalizeClaim(ctx, claim)
	}
	if err := p.addFinalizer(ctx, claim); err != nil {
		return err
	}
	if err := p.recordBinding(ctx, claim); err != nil {
		return err
	}

	name := claim.Status.ClusterName
	if name == "" {
		return nil
	}

	if p.checkExpiry(claim) {
		return p.endClaim(ctx, claim, reasonExpired, "the lifetime has ended, and the Cluster "+name+" is deleted")
	}

	owned := p.clustersOf(claim)
	hasItsCluster := slices.ContainsFunc(owned, func(cluster *clusterv1.Cluster) bool {
		return cluster.Name == name && !isDeleting(cluster)
	})
	if !hasItsCluster {
		return p.endClaim(ctx, claim, reasonClusterLost, "someone has deleted or taken the Cluster "+name+"; make a new claim for another")
	}

	surplus, moved := p.furtherClustersOf(claim)
	message := ""
	if len(moved) > 0 {
		message = "the claim also owns " + strings.Join(moved, " and ") + ", from another management cluster; it is deleted with the claim"
	}
	setClaimReady(claim, reasonBound, message)

	registerErr := p.register(ctx, claim)
	return errors.Join(registerErr, p.deleteClusters(ctx, "its claim has another", surplus...), p.saveStatus(ctx, claim))
}

// furtherClustersOf returns the Clusters that a claim owns besides the one in its status, in two groups.
//
// A surplus Cluster was bound by a replica of the controller that had already lost the leadership.
// The claim's status never named it, so nobody uses it and it can be deleted.
// A moved Cluster belonged to a claim of the same name on another management cluster, and may be in use.
func (p *pass) furtherClustersOf(claim *poolv1.ClusterClaim) (surplus []*clusterv1.Cluster, movedNames []string) {
	for _, cluster := range p.clustersOf(claim) {
		if cluster.Name == claim.Status.ClusterName {
			continue
		}
		if cluster.Annotations[boundToUIDAnnotation] == string(claim.UID) {
			surplus = append(surplus, cluster)
		} else {
			movedNames = append(movedNames, cluster.Name)
		}
	}
	return surplus, movedNames
}

// endClaim says in a claim's status why it has ended, and deletes its ManagedCluster and its Clusters.
// The claim itself stays, because GitOps would put a deleted one back.
func (p *pass) endClaim(ctx context.Context, claim *poolv1.ClusterClaim, reason, message string) error {
	// The status is saved first. If the lifetime has just been extended, that write conflicts, and nothing is deleted.
	setClaimReady(claim, reason, message)
	if err := p.saveStatus(ctx, claim); err != nil {
		return err
	}
	return errors.Join(p.unregister(ctx, claim), p.deleteClusters(ctx, "its claim has ended", p.clustersOf(claim)...))
}

// endReason returns why a claim has ended, or an empty string if it has not.
func endReason(claim *poolv1.ClusterClaim) string {
	ready := meta.FindStatusCondition(claim.Status.Conditions, poolv1.Ready)
	if ready != nil && (ready.Reason == reasonExpired || ready.Reason == reasonClusterLost) {
		return ready.Reason
	}
	return ""
}

// checkExpiry brings a claim's status.expiresAt up to date, and reports whether its lifetime has ended.
// A claim that has once expired stays so.
func (p *pass) checkExpiry(claim *poolv1.ClusterClaim) bool {
	if endReason(claim) == reasonExpired {
		return true
	}

	if claim.Spec.Lifetime == nil || claim.Status.BoundAt == nil {
		claim.Status.ExpiresAt = nil
		return false
	}
	claim.Status.ExpiresAt = statusTime(claim.Status.BoundAt.Add(claim.Spec.Lifetime.Duration))
	return p.isDue(claim.Status.ExpiresAt.Time)
}
