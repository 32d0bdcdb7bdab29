package pool

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

// arrivalAnnotation has a claim's first resource version, which orders those of the same second.
const arrivalAnnotation = "pool.classcheck.dev/arrival"

// A pass has what belongs to one pool's name, and keeps it true as it writes.
type pass struct {
	client client.Client
	key    client.ObjectKey
	// pool is nil if there is none.
	pool *poolv1.ClusterPool
	// claims and clusters are oldest first.
	claims   []*poolv1.ClusterClaim
	clusters []*clusterv1.Cluster
	// taken has the inventory's entries that Clusters hold, orphaned ones too.
	taken map[string]bool
	// saved has the pool and the claims as the server has them.
	saved map[types.UID]client.Object
	// wake is when the next pass is due even if nothing changes.
	wake time.Time
}

// list returns all that a namespace has, whichever pool it belongs to.
func list(ctx context.Context, c client.Client, namespace string) (pools poolv1.ClusterPoolList, claims poolv1.ClusterClaimList, clusters clusterv1.ClusterList, err error) {
	here := client.InNamespace(namespace)
	err = errors.Join(c.List(ctx, &pools, here), c.List(ctx, &claims, here), c.List(ctx, &clusters, here))
	return pools, claims, clusters, err
}

func read(ctx context.Context, c client.Client, key client.ObjectKey) (*pass, error) {
	pools, claims, clusters, err := list(ctx, c, key.Namespace)
	if err != nil {
		return nil, err
	}
	p := &pass{client: c, key: key, taken: map[string]bool{}, saved: map[types.UID]client.Object{}}
	for _, pool := range pools.Items {
		if pool.Name == key.Name {
			p.pool, p.saved[pool.UID] = &pool, pool.DeepCopy()
		}
	}
	for _, claim := range claims.Items {
		if claim.Spec.ClusterPoolName == key.Name {
			p.claims, p.saved[claim.UID] = append(p.claims, &claim), claim.DeepCopy()
		}
	}
	for _, cluster := range clusters.Items {
		owner, labelled := metav1.GetControllerOf(&cluster), cluster.Labels[poolLabel] == key.Name
		// One whose owner has vanished counts until the garbage collector is done with it.
		if owner != nil && (p.saved[owner.UID] != nil || labelled && owner.APIVersion == poolv1.GroupVersion.String()) {
			p.add(&cluster)
		} else if labelled {
			p.taken[cluster.Annotations[entryAnnotation]] = true
		}
	}
	slices.SortStableFunc(p.claims, func(a, b *poolv1.ClusterClaim) int {
		first, second := arrival(a), arrival(b)
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(len(first), len(second)), cmp.Compare(first, second))
	})
	slices.SortStableFunc(p.clusters, func(a, b *clusterv1.Cluster) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	return p, nil
}

func (p *pass) add(cluster *clusterv1.Cluster) {
	p.clusters, p.taken[cluster.Annotations[entryAnnotation]] = append(p.clusters, cluster), true
}

// relabel puts back the label by which Clusters are watched.
func (p *pass) relabel(ctx context.Context) (err error) {
	for _, cluster := range p.clusters {
		err = errors.Join(err, patch(ctx, p.client, cluster, func() { metav1.SetMetaDataLabel(&cluster.ObjectMeta, poolLabel, p.key.Name) }))
	}
	return err
}

func arrival(claim *poolv1.ClusterClaim) string {
	if !controllerutil.ContainsFinalizer(claim, finalizer) {
		return claim.ResourceVersion
	}
	return claim.Annotations[arrivalAnnotation]
}

func where[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

// heldBy includes the Clusters that are being deleted.
func (p *pass) heldBy(owner client.Object) []*clusterv1.Cluster {
	return where(p.clusters, func(cluster *clusterv1.Cluster) bool { return metav1.IsControlledBy(cluster, owner) })
}

// due reports whether a time has come, and otherwise asks for a pass then.
func (p *pass) due(at time.Time) bool {
	if !at.After(time.Now()) {
		return true
	}
	if p.wake.IsZero() || at.Before(p.wake) {
		p.wake = at
	}
	return false
}

// patch changes an object's metadata, unless someone else has written since it was read.
func patch(ctx context.Context, c client.Client, object client.Object, change func()) error {
	before, _ := object.DeepCopyObject().(client.Object)
	if change(); equality.Semantic.DeepEqual(before, object) {
		return nil
	}
	return c.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// adopt comes before anything is made for a pool or a claim.
func (p *pass) adopt(ctx context.Context, object client.Object) error {
	err := patch(ctx, p.client, object, func() {
		if claim, is := object.(*poolv1.ClusterClaim); controllerutil.AddFinalizer(object, finalizer) && is {
			metav1.SetMetaDataAnnotation(&claim.ObjectMeta, arrivalAnnotation, claim.ResourceVersion)
		}
	})
	if err != nil {
		controllerutil.RemoveFinalizer(object, finalizer)
	}
	p.remember(object)
	return err
}

// save writes the status of a pool or a claim, if it has changed.
func (p *pass) save(ctx context.Context, object client.Object) error {
	if equality.Semantic.DeepEqual(p.saved[object.GetUID()], object) {
		return nil
	}
	defer p.remember(object)
	return client.IgnoreNotFound(p.client.Status().Update(ctx, object))
}

func (p *pass) remember(object client.Object) {
	p.saved[object.GetUID()], _ = object.DeepCopyObject().(client.Object)
}

// remove deletes Clusters, but none that has changed hands since it was read. They go on counting until they are gone.
func (p *pass) remove(ctx context.Context, why string, clusters ...*clusterv1.Cluster) error {
	for _, cluster := range where(clusters, func(cluster *clusterv1.Cluster) bool { return !deleting(cluster) }) {
		if err := p.client.Delete(ctx, cluster, client.Preconditions{ResourceVersion: &cluster.ResourceVersion}); client.IgnoreNotFound(err) != nil {
			return err
		}
		cluster.DeletionTimestamp = new(metav1.Now())
		ctrl.LoggerFrom(ctx).Info("Deleted a Cluster", "cluster", cluster.Name, "because", why)
	}
	return nil
}

func setCondition(conditions *[]metav1.Condition, generation int64, kind string, holds bool, reason, message string) {
	status := metav1.ConditionFalse
	if holds {
		status = metav1.ConditionTrue
	}
	const longest = 4000 // A refusal may quote a value of any length, and the schema takes 32,768 bytes.
	if runes := []rune(message); len(runes) > longest {
		message = string(runes[:longest]) + "…"
	}
	meta.SetStatusCondition(conditions, metav1.Condition{Type: kind, Status: status, Reason: reason, Message: message, ObservedGeneration: generation})
}

func ownedBy(owner client.Object, kind string) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: poolv1.GroupVersion.String(), Kind: kind, Name: owner.GetName(), UID: owner.GetUID(), Controller: new(true)}
}
