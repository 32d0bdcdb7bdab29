package pool

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

// spares are the unclaimed Clusters that a claim may get once they are available.
func (p *pass) spares() []*clusterv1.Cluster {
	return where(p.heldBy(p.pool), func(cluster *clusterv1.Cluster) bool { return !deleting(cluster) && current(p.pool, cluster) })
}

// lacking is negative if there are too many spares.
func (p *pass) lacking() int { return int(p.pool.Spec.Size) + len(p.queue()) - len(p.spares()) }

// room has the inventory's entries that a further Cluster could take, and none if the pool is full.
func (p *pass) room() []poolv1.InventoryEntry {
	if limit := p.pool.Spec.MaxSize; limit != nil && len(p.clusters) >= int(*limit) {
		return nil
	}
	return where(entries(p.pool), func(entry poolv1.InventoryEntry) bool { return entry.Name == "" || !p.taken[entry.Name] })
}

// dropExcess deletes the spares that are too many, the least advanced first.
func (p *pass) dropExcess(ctx context.Context) error {
	spares, excess := p.spares(), -p.lacking()
	if limit := p.pool.Spec.MaxSize; limit != nil {
		excess = max(excess, len(spares)+len(p.claimed())-int(*limit))
	}
	spares = slices.Concat(where(spares, available), where(spares, unavailable))
	return p.remove(ctx, "the pool has too many", spares[len(spares)-min(len(spares), max(0, excess)):]...)
}

// dropOutdated keeps a Cluster whose successor would be refused, so that taking a mistake back costs nothing.
func (p *pass) dropOutdated(ctx context.Context) error {
	outdated := where(p.heldBy(p.pool), func(cluster *clusterv1.Cluster) bool { return !deleting(cluster) && !current(p.pool, cluster) })
	if p.lacking() <= 0 {
		return p.remove(ctx, "the pool has changed", outdated...)
	}
	if p.backingOff() {
		return nil
	}
	var refusal error
	all := entries(p.pool)
	replaceable := where(outdated, func(cluster *clusterv1.Cluster) bool {
		own := slices.IndexFunc(all, func(entry poolv1.InventoryEntry) bool { return entry.Name == cluster.Annotations[entryAnnotation] })
		err := p.create(ctx, newCluster(p.pool, all[max(0, own)]), client.DryRunAll)
		refusal = cmp.Or(refusal, err)
		return err == nil
	})
	// With room, growing meets the refusal itself, or gets by without that entry.
	if refusal != nil && len(replaceable) == 0 && len(p.room()) == 0 {
		return p.refused(ctx, refusal)
	}
	return p.remove(ctx, "the pool has changed", replaceable...)
}

func (p *pass) claimed() []*clusterv1.Cluster {
	unclaimed := p.heldBy(p.pool)
	return where(p.clusters, func(cluster *clusterv1.Cluster) bool {
		return !deleting(cluster) && !slices.Contains(unclaimed, cluster)
	})
}

func (p *pass) grow(ctx context.Context) error {
	for p.lacking() > 0 && len(p.room()) > 0 && !p.backingOff() && !p.probing() {
		room := p.room()
		cluster := newCluster(p.pool, room[int(p.pool.Status.Failures)%len(room)]) // One bad entry must not stop the pool.
		if err := p.create(ctx, cluster); err != nil {
			return p.refused(ctx, err)
		}
		if healthy := meta.FindStatusCondition(p.pool.Status.Conditions, poolv1.Healthy); healthy != nil && healthy.Reason == reasonRefused {
			p.recover()
		}
		p.add(cluster)
		ctrl.LoggerFrom(ctx).Info("Created a Cluster", "cluster", cluster.Name)
	}
	return nil
}

// create looks for the class first. Cluster API would admit a Cluster without one, and only warn.
func (p *pass) create(ctx context.Context, cluster *clusterv1.Cluster, options ...client.CreateOption) error {
	if err := p.client.Get(ctx, cluster.GetClassKey(), &clusterv1.ClusterClass{}); err != nil {
		return err
	}
	return p.client.Create(ctx, cluster, options...)
}

// report saves the pool's status, and tells the queue what it waits for.
//
//nolint:gosec // No namespace holds two billion objects.
func (p *pass) report(ctx context.Context) error {
	status, spares := &p.pool.Status, p.spares()
	ready, coming := where(spares, available), where(spares, unavailable)
	status.ObservedGeneration, status.WaitingClaims = p.pool.Generation, int32(len(p.queue()))
	status.Available, status.Claimed, status.Total = int32(len(ready)), int32(len(p.claimed())), int32(len(p.clusters))

	reason, message := "Provisioning", "Clusters are being made"
	if healthy := meta.FindStatusCondition(status.Conditions, poolv1.Healthy); status.Failures > 0 && healthy != nil {
		reason, message = "PoolFailing", healthy.Message
	} else if len(coming) == 0 && len(p.room()) == 0 {
		reason, message = "PoolFull", "maxSize or the inventory allows no further Cluster until one is gone"
	}
	forPool := message
	if reason == "Provisioning" && len(coming) > 0 {
		forPool = fmt.Sprintf("the Cluster %s is not available yet: %s", coming[0].Name, hindrance(coming[0]))
	}
	if status.Available >= p.pool.Spec.Size {
		setCondition(&status.Conditions, p.pool.Generation, poolv1.Ready, true, "Ready", "")
	} else {
		setCondition(&status.Conditions, p.pool.Generation, poolv1.Ready, false, reason, forPool)
	}
	if err := p.save(ctx, p.pool); err != nil {
		return err
	}
	return p.tellQueue(ctx, reason, "waiting for the ClusterPool "+p.pool.Name+": "+message)
}
