package pool

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// patchMetadata calls change, and sends the server whatever that did to the object. It fails with a
// conflict if someone else has written since the object was read.
func (p *pass) patchMetadata(ctx context.Context, object client.Object, change func()) error {
	before, _ := object.DeepCopyObject().(client.Object)
	change()
	if equality.Semantic.DeepEqual(before, object) {
		return nil
	}
	return p.client.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// restorePoolLabels puts poolLabel back on Clusters that have lost it, because they are watched by it.
func (p *pass) restorePoolLabels(ctx context.Context) error {
	var errs error
	for _, cluster := range p.clusters {
		err := p.patchMetadata(ctx, cluster, func() { metav1.SetMetaDataLabel(&cluster.ObjectMeta, poolLabel, p.key.Name) })
		errs = errors.Join(errs, err)
	}
	return errs
}

// addFinalizer puts the finalizer on a pool or a claim, which has to happen before anything is made for
// it. The same write records a claim's place in the queue.
func (p *pass) addFinalizer(ctx context.Context, object client.Object) error {
	err := p.patchMetadata(ctx, object, func() {
		noteArrival(object)
		controllerutil.AddFinalizer(object, finalizer)
	})
	if err != nil {
		// Later steps must not take the object for one that has the finalizer.
		controllerutil.RemoveFinalizer(object, finalizer)
	}

	p.rememberStored(object)
	return err
}

// saveStatus writes the status of a pool or a claim, if it has changed.
func (p *pass) saveStatus(ctx context.Context, object client.Object) error {
	if equality.Semantic.DeepEqual(p.stored[object.GetUID()], object) {
		return nil
	}

	err := p.client.Status().Update(ctx, object)
	p.rememberStored(object)
	return client.IgnoreNotFound(err)
}

// rememberStored keeps a copy of a pool or a claim, for saveStatus to compare with.
func (p *pass) rememberStored(object client.Object) {
	stored, _ := object.DeepCopyObject().(client.Object)
	p.stored[object.GetUID()] = stored
}

// createCluster creates a Cluster if its class exists. It looks for the class itself, because Cluster
// API would admit a Cluster without one, and only warn.
func (p *pass) createCluster(ctx context.Context, cluster *clusterv1.Cluster, options ...client.CreateOption) error {
	if err := p.client.Get(ctx, cluster.GetClassKey(), &clusterv1.ClusterClass{}); err != nil {
		return err
	}
	return p.client.Create(ctx, cluster, options...)
}

// deleteClusters deletes Clusters, and logs why. It fails with a conflict for one that has changed since
// it was read, which may have a new owner. Deleted Clusters count towards maxSize until they are gone.
//
// It skips a paused Cluster, which clusterctl may be about to move. Cluster API would not remove it anyway.
func (p *pass) deleteClusters(ctx context.Context, why string, clusters ...*clusterv1.Cluster) error {
	for _, cluster := range clusters {
		if isDeleting(cluster) || isPaused(cluster) {
			continue
		}

		err := p.client.Delete(ctx, cluster, client.Preconditions{ResourceVersion: &cluster.ResourceVersion})
		if client.IgnoreNotFound(err) != nil {
			return err
		}
		cluster.DeletionTimestamp = new(metav1.Now())
		ctrl.LoggerFrom(ctx).Info("Deleted a Cluster", "cluster", cluster.Name, "because", why)
	}
	return nil
}
