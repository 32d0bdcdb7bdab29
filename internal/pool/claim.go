package pool

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

const (
	reasonBound   = "Bound"
	reasonExpired = "Expired"
)

func setReady(claim *poolv1.ClusterClaim, reason, message string) {
	setCondition(&claim.Status.Conditions, claim.Generation, poolv1.Ready, reason == reasonBound, reason, message)
}

// queue has the claims that have never had a Cluster.
func (p *pass) queue() []*poolv1.ClusterClaim {
	return where(p.claims, func(claim *poolv1.ClusterClaim) bool {
		return !deleting(claim) && claim.Status.ClusterName == "" && len(p.heldBy(claim)) == 0
	})
}

func (p *pass) tellQueue(ctx context.Context, reason, message string) (err error) {
	for _, claim := range p.queue() {
		setReady(claim, reason, message)
		err = errors.Join(err, p.save(ctx, claim))
	}
	return err
}

// serve binds with one write, which makes the claim the Cluster's owner. All else follows from that, in this pass or a later one.
func (p *pass) serve(ctx context.Context) error {
	queue, ready := p.queue(), where(p.spares(), available)
	for i := range min(len(queue), len(ready)) {
		claim, cluster := queue[i], ready[i]
		if !controllerutil.ContainsFinalizer(claim, finalizer) {
			return nil // It may be gone. The next pass knows, and no later claim overtakes it meanwhile.
		}
		if err := patch(ctx, p.client, cluster, func() {
			cluster.OwnerReferences = append(
				where(cluster.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.UID != p.pool.UID }), ownedBy(claim, "ClusterClaim"))
		}); err != nil {
			return err
		}
		ctrl.LoggerFrom(ctx).Info("Bound a Cluster", "cluster", cluster.Name, "claim", claim.Name)
		if err := p.record(ctx, claim); err != nil {
			return err
		}
	}
	return nil
}

// record names in a claim's status the Cluster that it has come to own.
func (p *pass) record(ctx context.Context, claim *poolv1.ClusterClaim) error {
	held := p.heldBy(claim)
	if claim.Status.ClusterName != "" || len(held) == 0 {
		return nil
	}
	// The name of the Secret is part of Cluster API's contract.
	claim.Status.ClusterName, claim.Status.KubeconfigSecretName, claim.Status.BoundAt = held[0].Name, held[0].Name+"-kubeconfig", new(metav1.Now().Rfc3339Copy())
	setReady(claim, reasonBound, "")
	return p.save(ctx, claim)
}

// tend does all for a claim but find it a Cluster.
func (p *pass) tend(ctx context.Context, claim *poolv1.ClusterClaim) error {
	if deleting(claim) {
		return p.release(ctx, claim)
	}
	if err := p.adopt(ctx, claim); err != nil {
		return err
	}
	if err := p.record(ctx, claim); err != nil || claim.Status.ClusterName == "" {
		return err
	}
	held, name := p.heldBy(claim), claim.Status.ClusterName
	switch {
	case p.expired(claim):
		setReady(claim, reasonExpired, "the lifetime has ended, and the Cluster "+name+" is deleted")
	case !slices.ContainsFunc(held, func(cluster *clusterv1.Cluster) bool { return cluster.Name == name && !deleting(cluster) }):
		setReady(claim, "ClusterLost", "someone has deleted or taken the Cluster "+name+"; make a new claim for another")
	default:
		setReady(claim, reasonBound, "")
		// Only a leader that went on past its lease could have bound a second.
		second := where(held, func(cluster *clusterv1.Cluster) bool { return cluster.Name != name })
		p.register(ctx, claim)
		return errors.Join(p.remove(ctx, "its claim has another", second...), p.save(ctx, claim))
	}
	// Saved first, so that nothing is deleted if the lifetime has just been extended.
	if err := p.save(ctx, claim); err != nil {
		return err
	}
	return errors.Join(p.unregister(ctx, claim), p.remove(ctx, "its claim has ended", held...))
}

// expired also keeps status.expiresAt up to date. An expired claim stays, since GitOps would put a deleted one back.
func (p *pass) expired(claim *poolv1.ClusterClaim) bool {
	if ready := meta.FindStatusCondition(claim.Status.Conditions, poolv1.Ready); ready != nil && ready.Reason == reasonExpired {
		return true
	}
	claim.Status.ExpiresAt = nil
	if claim.Spec.Lifetime == nil || claim.Status.BoundAt == nil {
		return false
	}
	claim.Status.ExpiresAt = new(metav1.NewTime(claim.Status.BoundAt.Add(claim.Spec.Lifetime.Duration)).Rfc3339Copy())
	return p.due(claim.Status.ExpiresAt.Time)
}
