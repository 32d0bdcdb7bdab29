package pool

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

const (
	// provenAnnotation is on a Cluster that has been available.
	provenAnnotation = "pool.classcheck.dev/was-available"
	reasonRefused    = "ClusterRefused"

	firstPause = 10 * time.Second
	// A refusal costs no machines.
	longestAfterRefusal = time.Minute
	longestAfterTimeout = time.Hour
)

func available(cluster *clusterv1.Cluster) bool {
	condition := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ClusterAvailableCondition)
	return condition != nil && condition.Status == metav1.ConditionTrue && condition.ObservedGeneration == cluster.Generation
}

func unavailable(cluster *clusterv1.Cluster) bool { return !available(cluster) }

func unproven(cluster *clusterv1.Cluster) bool { return cluster.Annotations[provenAnnotation] == "" }

// hindrance is Cluster API's own account, the nearest to the cause first.
func hindrance(cluster *clusterv1.Cluster) string {
	for _, kind := range []string{clusterv1.ClusterTopologyReconciledCondition, clusterv1.ClusterAvailableCondition} {
		if condition := meta.FindStatusCondition(cluster.Status.Conditions, kind); condition != nil && condition.Status != metav1.ConditionTrue && condition.Message != "" {
			return condition.Message
		}
	}
	return "Cluster API has not reported on it"
}

// noteAvailable ends the back-off when a Cluster is available for the first time.
func (p *pass) noteAvailable(ctx context.Context) error {
	for _, cluster := range where(where(p.spares(), available), unproven) {
		p.recover()
		if err := p.save(ctx, p.pool); err != nil {
			return err
		}
		if err := patch(ctx, p.client, cluster, func() { metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, provenAnnotation, "true") }); err != nil {
			return err
		}
	}
	return nil
}

// dropUnavailable deletes the spares that have been unavailable for too long.
func (p *pass) dropUnavailable(ctx context.Context) error {
	timeout := p.pool.Spec.AvailableTimeout.Duration // The CRD has a default.
	failed := where(where(p.spares(), unavailable), func(cluster *clusterv1.Cluster) bool {
		since := cluster.CreationTimestamp
		if condition := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ClusterAvailableCondition); condition != nil && !unproven(cluster) {
			if condition.Status == metav1.ConditionTrue {
				return false // It is only behind the spec.
			}
			since = condition.LastTransitionTime
		}
		return p.due(since.Add(timeout))
	})
	// Clusters from before the last pause are part of the failure that began it.
	if retryAt := p.pool.Status.RetryAt; slices.ContainsFunc(failed, func(cluster *clusterv1.Cluster) bool { return !cluster.CreationTimestamp.Before(retryAt) }) {
		message := fmt.Sprintf("the Cluster %s was not available for %s: %s", failed[0].Name, timeout, hindrance(failed[0]))
		if err := p.fail(ctx, "ClusterNotAvailable", message, longestAfterTimeout); err != nil {
			return err
		}
	}
	return p.remove(ctx, "it was not available in time", failed...)
}

// refused takes any answer of the server as a failure of the pool, since a webhook that is down needs a pause too.
func (p *pass) refused(ctx context.Context, err error) error {
	if _, answered := errors.AsType[*apierrors.StatusError](err); !answered {
		return err
	}
	return p.fail(ctx, reasonRefused, err.Error(), longestAfterRefusal)
}

// fail saves the back-off at once, so that it holds for the next leader too.
func (p *pass) fail(ctx context.Context, reason, message string, longestPause time.Duration) error {
	status := &p.pool.Status
	status.Failures++
	status.RetryAt = new(metav1.NewTime(time.Now().Add(min(longestPause, firstPause<<min(status.Failures-1, 16)))).Rfc3339Copy())
	p.due(status.RetryAt.Time)
	setCondition(&status.Conditions, p.pool.Generation, poolv1.Healthy, false, reason, message)
	return p.save(ctx, p.pool)
}

func (p *pass) recover() {
	status := &p.pool.Status
	status.Failures, status.RetryAt, status.ObservedGeneration = 0, nil, p.pool.Generation
	setCondition(&status.Conditions, p.pool.Generation, poolv1.Healthy, true, "Healthy", "")
}

func (p *pass) backingOff() bool {
	return p.pool.Status.RetryAt != nil && !p.due(p.pool.Status.RetryAt.Time)
}

// probing reports whether a failing pool has its one attempt under way, or the remains of the last, unless those are stuck.
func (p *pass) probing() bool {
	return p.pool.Status.Failures > 0 && slices.ContainsFunc(where(p.heldBy(p.pool), unproven), func(cluster *clusterv1.Cluster) bool {
		if deleting(cluster) {
			return !p.due(cluster.DeletionTimestamp.Add(p.pool.Spec.AvailableTimeout.Duration))
		}
		return current(p.pool, cluster)
	})
}
