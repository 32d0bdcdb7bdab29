package pool

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

const managedByLabel, managedByPools = "open-cluster-management.io/managed-by", "clusterpools"

// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get;delete

func (p *pass) release(ctx context.Context, claim *poolv1.ClusterClaim) error {
	if err := p.unregister(ctx, claim); err != nil {
		return err
	}
	setReady(claim, "Deleting", "waiting until the Cluster is gone")
	return p.finalize(ctx, claim)
}

func (p *pass) drain(ctx context.Context) error {
	setCondition(&p.pool.Status.Conditions, p.pool.Generation, poolv1.Ready, false, "Deleting", "waiting until the unclaimed Clusters are gone")
	return p.finalize(ctx, p.pool)
}

// finalize deletes the Clusters of a pool or a claim, and lets it go once they are gone.
func (p *pass) finalize(ctx context.Context, owner client.Object) error {
	held := p.heldBy(owner)
	switch {
	case controllerutil.ContainsFinalizer(owner, metav1.FinalizerOrphanDependents):
		return nil // The garbage collector is setting its Clusters free, as kubectl delete --cascade=orphan asks.
	case len(held) > 0:
		return errors.Join(p.remove(ctx, "its owner is being deleted", held...), p.save(ctx, owner))
	case !controllerutil.ContainsFinalizer(owner, finalizer):
		return nil
	}
	// The namespace goes first. Afterwards, nothing would remind the next leader of it.
	if err := p.dropNamespace(ctx, owner); err != nil {
		return err
	}
	return client.IgnoreNotFound(patch(ctx, p.client, owner, func() { controllerutil.RemoveFinalizer(owner, finalizer) }))
}

// dropNamespace deletes a labelled namespace if last is its last pool or claim, and no Cluster would go with it.
func (p *pass) dropNamespace(ctx context.Context, last client.Object) error {
	namespace := &corev1.Namespace{}
	if err := p.client.Get(ctx, client.ObjectKey{Name: p.key.Namespace}, namespace); err != nil || deleting(namespace) || namespace.Labels[managedByLabel] != managedByPools {
		return err
	}
	pools, claims, clusters, err := list(ctx, p.client, namespace.Name)
	if err != nil {
		return err
	}
	remains := func(other client.Object) bool {
		return other.GetUID() != last.GetUID() && (!deleting(other) || controllerutil.ContainsFinalizer(other, finalizer))
	}
	if slices.ContainsFunc(pools.Items, func(pool poolv1.ClusterPool) bool { return remains(&pool) }) ||
		slices.ContainsFunc(claims.Items, func(claim poolv1.ClusterClaim) bool { return remains(&claim) }) {
		return nil
	}
	if len(clusters.Items) > 0 {
		ctrl.LoggerFrom(ctx).Info("Keeping the namespace, since it has a Cluster that is not a pool's", "cluster", clusters.Items[0].Name)
		return nil
	}
	ctrl.LoggerFrom(ctx).Info("Deleting the namespace, whose last pool and claim are gone")
	return p.client.Delete(ctx, namespace, client.Preconditions{ResourceVersion: &namespace.ResourceVersion})
}
