package pool

import (
	"context"
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

// A pass is one reconcile of a pool's name. It reads the pool, the claims and the Clusters once, and
// updates its copies as it writes, so that later steps see what earlier ones did.
type pass struct {
	client client.Client
	// key is the namespace and the name of the pool.
	key client.ObjectKey

	// pool is nil if no pool has that name.
	pool *poolv1.ClusterPool
	// claims are those that name the pool, oldest first.
	claims []*poolv1.ClusterClaim
	// clusters are those of the pool and of its claims, oldest first.
	clusters []*clusterv1.Cluster

	// takenEntries has the names of the inventory's entries that Clusters hold. Orphaned Clusters count too.
	takenEntries map[string]bool
	// stored has the pool and the claims as the server has them, to tell whether a status needs saving.
	stored map[types.UID]client.Object
	// requeueAt is when the next pass is due even if nothing changes. It is zero for never.
	requeueAt time.Time
}

// namespaceContents are all pools, claims and Clusters of a namespace, whichever pool they belong to.
type namespaceContents struct {
	pools    poolv1.ClusterPoolList
	claims   poolv1.ClusterClaimList
	clusters clusterv1.ClusterList
}

// listNamespace reads a namespace's contents from the server.
func listNamespace(ctx context.Context, c client.Client, namespace string) (*namespaceContents, error) {
	contents := &namespaceContents{}
	inNamespace := client.InNamespace(namespace)
	err := errors.Join(
		c.List(ctx, &contents.pools, inNamespace),
		c.List(ctx, &contents.claims, inNamespace),
		c.List(ctx, &contents.clusters, inNamespace),
	)
	return contents, err
}

// newPass reads everything that belongs to a pool's name.
func newPass(ctx context.Context, c client.Client, key client.ObjectKey) (*pass, error) {
	contents, err := listNamespace(ctx, c, key.Namespace)
	if err != nil {
		return nil, err
	}
	p := &pass{client: c, key: key, takenEntries: map[string]bool{}, stored: map[types.UID]client.Object{}}

	for _, pool := range contents.pools.Items {
		if pool.Name == key.Name {
			p.pool = &pool
			p.rememberStored(&pool)
		}
	}

	for _, claim := range contents.claims.Items {
		if claim.Spec.ClusterPoolName == key.Name {
			p.claims = append(p.claims, &claim)
			p.rememberStored(&claim)
		}
	}
	slices.SortStableFunc(p.claims, compareArrival)

	for _, cluster := range contents.clusters.Items {
		switch {
		case p.isResponsibleFor(&cluster):
			p.addCluster(&cluster)
		case cluster.Labels[poolLabel] == key.Name:
			// An orphaned Cluster is left alone, but it still uses the values of its entry.
			p.takenEntries[cluster.Annotations[entryAnnotation]] = true
		}
	}
	slices.SortStableFunc(p.clusters, func(a, b *clusterv1.Cluster) int {
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	})
	return p, nil
}

// isResponsibleFor reports whether a Cluster belongs to the pool or to one of its claims.
func (p *pass) isResponsibleFor(cluster *clusterv1.Cluster) bool {
	owner := metav1.GetControllerOf(cluster)
	if owner == nil {
		return false
	}
	if p.stored[owner.UID] != nil {
		return true
	}

	// A Cluster whose pool or claim has vanished counts until the garbage collector is done with it.
	return cluster.Labels[poolLabel] == p.key.Name && owner.APIVersion == poolv1.GroupVersion.String()
}

// addCluster makes a Cluster, and the entry that it holds, count for the rest of the pass.
func (p *pass) addCluster(cluster *clusterv1.Cluster) {
	p.clusters = append(p.clusters, cluster)
	p.takenEntries[cluster.Annotations[entryAnnotation]] = true
}

// owners returns the pool, if it exists, and the claims.
func (p *pass) owners() []client.Object {
	var owners []client.Object
	if p.pool != nil {
		owners = append(owners, p.pool)
	}
	for _, claim := range p.claims {
		owners = append(owners, claim)
	}
	return owners
}

// clustersOf returns the Clusters that a pool or a claim owns, including those that are being deleted.
func (p *pass) clustersOf(owner client.Object) []*clusterv1.Cluster {
	return filter(p.clusters, func(cluster *clusterv1.Cluster) bool { return metav1.IsControlledBy(cluster, owner) })
}

// isDue reports whether a time has come. If it has not, it asks for another pass at that time.
func (p *pass) isDue(at time.Time) bool {
	if !at.After(time.Now()) {
		return true
	}
	p.requeueBy(at)
	return false
}

// requeueBy asks for another pass no later than at a time.
func (p *pass) requeueBy(at time.Time) {
	if p.requeueAt.IsZero() || at.Before(p.requeueAt) {
		p.requeueAt = at
	}
}

// isDeleting reports whether an object has been deleted, and is waiting for its finalizers.
func isDeleting(object metav1.Object) bool {
	return object.GetDeletionTimestamp() != nil
}

// filter returns a new slice with the items for which keep is true.
func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
