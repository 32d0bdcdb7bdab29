package pool

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

// The reasons of a pool's Ready condition. A claim shows all but the first too.
const (
	reasonReady        = "Ready"
	reasonProvisioning = "Provisioning"
	reasonPoolFailing  = "PoolFailing"
	reasonPoolFull     = "PoolFull"
	reasonDeleting     = "Deleting"
)

// The reasons of a pool's Healthy condition.
const (
	reasonHealthy             = "Healthy"
	reasonClusterRefused      = "ClusterRefused"
	reasonClusterNotAvailable = "ClusterNotAvailable"
)

// The reasons that only a claim's Ready condition has.
const (
	reasonBound        = "Bound"
	reasonExpired      = "Expired"
	reasonClusterLost  = "ClusterLost"
	reasonPoolNotFound = "PoolNotFound"
	reasonPoolDeleting = "PoolDeleting"
	reasonPoolPaused   = "PoolPaused"
)

// The reasons of the Paused condition.
const (
	reasonPaused             = "Paused"
	reasonWaitingForClusters = "WaitingForClusters"
)

// The reasons of a claim's Registered condition.
const (
	reasonRegistered   = "Registered"
	reasonOptedOut     = "OptedOut"
	reasonNotInstalled = "NotInstalled"
	reasonRefused      = "Refused"
	reasonNameTaken    = "NameTaken"
)

// maxMessageLength is the number of characters at which a condition's message is cut. A refusal may
// quote a value of any length, and the schema allows 32,768 bytes.
const maxMessageLength = 4000

// reportPool saves the pool's counts and its Ready condition, and tells the waiting claims what they wait for.
//
//nolint:gosec // The counts fit in an int32: no namespace holds two billion objects.
func (p *pass) reportPool(ctx context.Context) error {
	spares := p.spares()
	provisioning := filter(spares, isUnavailable)

	status := &p.pool.Status
	status.ObservedGeneration = p.pool.Generation
	status.WaitingClaims = int32(len(p.waitingClaims()))
	status.Available = int32(len(spares) - len(provisioning))
	status.Claimed = int32(len(p.claimedClusters()))
	status.Total = int32(len(p.clusters))

	reason, message := p.whyWaiting(len(provisioning))
	switch {
	case status.Available >= p.pool.Spec.Size:
		p.setPoolCondition(poolv1.Ready, true, reasonReady, "")
	case reason == reasonProvisioning && len(provisioning) > 0:
		oldest := provisioning[0]
		detail := fmt.Sprintf("the Cluster %s is not available yet: %s", oldest.Name, whyUnavailable(oldest))
		p.setPoolCondition(poolv1.Ready, false, reason, detail)
	default:
		p.setPoolCondition(poolv1.Ready, false, reason, message)
	}

	if err := p.saveStatus(ctx, p.pool); err != nil {
		return err
	}
	return p.reportWaiting(ctx, reason, "waiting for the ClusterPool "+p.pool.Name+": "+message)
}

// whyWaiting says what stands between the pool and a further available Cluster, given the number of
// spares that are on their way.
func (p *pass) whyWaiting(provisioning int) (reason, message string) {
	healthy := meta.FindStatusCondition(p.pool.Status.Conditions, poolv1.Healthy)
	switch {
	case p.pool.Status.Failures > 0 && healthy != nil:
		return reasonPoolFailing, healthy.Message
	case provisioning == 0 && p.isFull():
		return reasonPoolFull, "maxSize or the inventory allows no further Cluster until one is gone"
	default:
		return reasonProvisioning, "Clusters are being made"
	}
}

// setPoolCondition sets a condition of the pool. It does not save the status.
func (p *pass) setPoolCondition(conditionType string, isTrue bool, reason, message string) {
	condition := newCondition(conditionType, isTrue, reason, message)
	condition.ObservedGeneration = p.pool.Generation
	meta.SetStatusCondition(&p.pool.Status.Conditions, condition)
}

// setClaimCondition sets a condition of a claim. It does not save the status.
func setClaimCondition(claim *poolv1.ClusterClaim, conditionType string, isTrue bool, reason, message string) {
	condition := newCondition(conditionType, isTrue, reason, message)
	condition.ObservedGeneration = claim.Generation
	meta.SetStatusCondition(&claim.Status.Conditions, condition)
}

// setClaimReady sets a claim's Ready condition, which is true only for reasonBound.
func setClaimReady(claim *poolv1.ClusterClaim, reason, message string) {
	setClaimCondition(claim, poolv1.Ready, reason == reasonBound, reason, message)
}

// conditionsOf returns the conditions of a pool or a claim, for reading or changing.
func conditionsOf(owner client.Object) *[]metav1.Condition {
	switch owner := owner.(type) {
	case *poolv1.ClusterPool:
		return &owner.Status.Conditions
	case *poolv1.ClusterClaim:
		return &owner.Status.Conditions
	default:
		panic(fmt.Sprintf("a %T is neither a pool nor a claim", owner))
	}
}

// newCondition returns a condition whose message fits the schema.
func newCondition(conditionType string, isTrue bool, reason, message string) metav1.Condition {
	status := metav1.ConditionFalse
	if isTrue {
		status = metav1.ConditionTrue
	}
	if runes := []rune(message); len(runes) > maxMessageLength {
		message = string(runes[:maxMessageLength]) + "…"
	}
	return metav1.Condition{Type: conditionType, Status: status, Reason: reason, Message: message}
}

// statusTime returns a time as the server will store it, in whole seconds. Otherwise a status would
// seem to have changed in every pass.
func statusTime(at time.Time) *metav1.Time {
	return new(metav1.NewTime(at).Rfc3339Copy())
}
