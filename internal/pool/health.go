package pool

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// wasAvailableAnnotation marks a Cluster that has been available at least once.
const wasAvailableAnnotation = "pool.classcheck.dev/was-available"

// isAvailable reports whether Cluster API finds a Cluster available, and has judged its latest spec.
// A paused Cluster is never available.
func isAvailable(cluster *clusterv1.Cluster) bool {
	if isPaused(cluster) {
		return false
	}
	condition := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ClusterAvailableCondition)
	return condition != nil && condition.Status == metav1.ConditionTrue && condition.ObservedGeneration == cluster.Generation
}

// isUnavailable is the opposite of isAvailable, for use with filter.
func isUnavailable(cluster *clusterv1.Cluster) bool {
	return !isAvailable(cluster)
}

// wasAvailable reports whether a pass has ever seen a Cluster available.
func wasAvailable(cluster *clusterv1.Cluster) bool {
	return cluster.Annotations[wasAvailableAnnotation] != ""
}

// whyUnavailable returns Cluster API's own explanation of why a Cluster is not available.
func whyUnavailable(cluster *clusterv1.Cluster) string {
	// The condition that is nearest to the cause comes first.
	for _, conditionType := range []string{clusterv1.ClusterTopologyReconciledCondition, clusterv1.ClusterAvailableCondition} {
		condition := meta.FindStatusCondition(cluster.Status.Conditions, conditionType)
		if condition != nil && condition.Status != metav1.ConditionTrue && condition.Message != "" {
			return condition.Message
		}
	}
	return "Cluster API has not reported on it"
}

// markNewlyAvailable annotates the spares that are available for the first time. Such a Cluster shows
// that the pool works, so it ends the back-off.
func (p *pass) markNewlyAvailable(ctx context.Context) error {
	for _, cluster := range p.spares() {
		if !isAvailable(cluster) || wasAvailable(cluster) {
			continue
		}

		p.resetBackoff()
		if err := p.saveStatus(ctx, p.pool); err != nil {
			return err
		}

		err := p.patchMetadata(ctx, cluster, func() {
			metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, wasAvailableAnnotation, "true")
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// deleteUnavailable deletes the spares that have been unavailable for too long, and backs off.
func (p *pass) deleteUnavailable(ctx context.Context) error {
	timedOut := filter(p.spares(), p.hasTimedOut)

	// A Cluster from before the end of the last back-off is part of the failure that began it.
	isNewFailure := slices.ContainsFunc(timedOut, func(cluster *clusterv1.Cluster) bool {
		return !cluster.CreationTimestamp.Before(p.pool.Status.RetryAt)
	})
	if isNewFailure {
		first := timedOut[0]
		message := fmt.Sprintf("the Cluster %s was not available for %s: %s", first.Name, p.availableTimeout(), whyUnavailable(first))
		if err := p.recordFailure(ctx, reasonClusterNotAvailable, message, maxBackoffAfterTimeout); err != nil {
			return err
		}
	}
	return p.deleteClusters(ctx, "it was not available in time", timedOut...)
}

// hasTimedOut reports whether a Cluster has been unavailable for longer than the pool allows. The time
// runs from its creation or, if it has been available, from when that ended or it was last resumed.
func (p *pass) hasTimedOut(cluster *clusterv1.Cluster) bool {
	if isAvailable(cluster) || isPaused(cluster) {
		return false
	}

	since := cluster.CreationTimestamp
	condition := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ClusterAvailableCondition)
	if condition != nil && wasAvailable(cluster) {
		if condition.Status == metav1.ConditionTrue {
			return false // Cluster API just has not judged the latest spec yet.
		}
		since = condition.LastTransitionTime
	}

	paused := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.PausedCondition)
	if paused != nil && wasAvailable(cluster) {
		if paused.Status == metav1.ConditionTrue {
			return false // Cluster API has not resumed its work yet.
		}
		if since.Before(&paused.LastTransitionTime) {
			since = paused.LastTransitionTime
		}
	}
	return p.isDue(since.Add(p.availableTimeout()))
}

// availableTimeout returns how long a spare may be unavailable. The CRD has a default, so it is always set.
func (p *pass) availableTimeout() time.Duration {
	return p.pool.Spec.AvailableTimeout.Duration
}
