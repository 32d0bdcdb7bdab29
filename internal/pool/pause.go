package pool

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

// A pool and its claims pause while `clusterctl move` works on them. The mover does this, in order:
//
//  1. It pauses the Clusters on the source, and then their classes.
//  2. It creates the pools, claims and classes on the target in any order, and then the Clusters.
//  3. It deletes the Clusters on the source, and then the pools, claims and classes in any order.
//  4. It resumes the classes on the target, and then the Clusters.
//
// So on both sides there is a time when pools and claims lack their Clusters. The paused class explains
// most of that time. missingClustersTimeout covers the rest, when the class is missing too.

const (
	// deleteForMoveAnnotation replaces all annotations of an object just before clusterctl deletes it on the source.
	deleteForMoveAnnotation = "clusterctl.cluster.x-k8s.io/delete-for-move"
	// missingClustersTimeout is how long a pause lasts for Clusters that are missing, once nothing else shows a move.
	missingClustersTimeout = time.Minute
)

// isPaused reports whether Cluster API has been told to leave a Cluster alone.
func isPaused(cluster *clusterv1.Cluster) bool {
	return ptr.Deref(cluster.Spec.Paused, false)
}

// hasAnnotation reports whether an object has an annotation, with any value.
func hasAnnotation(object client.Object, key string) bool {
	_, found := object.GetAnnotations()[key]
	return found
}

// isClassPaused reports whether a class is paused, or was until clusterctl began to delete it.
func isClassPaused(class client.Object) bool {
	return hasAnnotation(class, clusterv1.PausedAnnotation) || hasAnnotation(class, deleteForMoveAnnotation)
}

// reconcilePause starts, keeps or ends a pause. If it returns true, the pass may do nothing else.
func (p *pass) reconcilePause(ctx context.Context) (bool, error) {
	for _, claim := range p.claims {
		restoreStatus(claim)
	}

	cause, err := p.findPauseCause(ctx)
	if err != nil {
		return true, err
	}
	if cause != "" {
		return true, p.reportPause(ctx, metav1.ConditionTrue, reasonPaused, cause)
	}
	if !p.wasPaused() {
		return false, nil
	}

	if !p.areClustersBack() && !p.isDue(p.waitingForClustersSince().Add(missingClustersTimeout)) {
		const message = "waiting up to a minute for Clusters that clusterctl may be moving"
		return true, p.reportPause(ctx, metav1.ConditionUnknown, reasonWaitingForClusters, message)
	}
	return false, p.endPause(ctx)
}

// findPauseCause says why the pool has to pause. It returns an empty string if nothing asks for that.
func (p *pass) findPauseCause(ctx context.Context) (string, error) {
	if p.pool != nil && hasAnnotation(p.pool, clusterv1.PausedAnnotation) {
		return "the ClusterPool has the annotation " + clusterv1.PausedAnnotation, nil
	}

	objects := p.owners()
	for _, cluster := range p.clusters {
		objects = append(objects, cluster)
	}
	for _, object := range objects {
		if hasAnnotation(object, deleteForMoveAnnotation) {
			return "clusterctl is deleting " + object.GetName() + " for a move", nil
		}
	}

	// A move pauses the Clusters first. While they all run, a paused class is no sign that this pool is moved.
	areAllRunning := len(p.clusters) > 0 && !slices.ContainsFunc(p.clusters, isPaused)
	if areAllRunning && !p.wasPaused() {
		return "", nil
	}
	return p.findPausedClass(ctx)
}

// findPausedClass says which class of the pool or of a Cluster is paused. It returns an empty string if none is.
func (p *pass) findPausedClass(ctx context.Context) (string, error) {
	clusters := slices.Clone(p.clusters)
	if p.pool != nil {
		clusters = append(clusters, newCluster(p.pool, poolv1.InventoryEntry{}))
	}

	seen := sets.New[client.ObjectKey]()
	for _, cluster := range clusters {
		key := cluster.GetClassKey()
		if key.Name == "" || seen.Has(key) {
			continue
		}
		seen.Insert(key)

		class := &clusterv1.ClusterClass{}
		if err := p.client.Get(ctx, key, class); client.IgnoreNotFound(err) != nil {
			return "", err
		}
		if isClassPaused(class) {
			return "the ClusterClass " + key.String() + " is paused, as it is during clusterctl move", nil
		}
	}
	return "", nil
}

// wasPaused reports whether an earlier pass has paused, here or on the management cluster that an object came from.
func (p *pass) wasPaused() bool {
	return slices.ContainsFunc(p.owners(), func(owner client.Object) bool {
		return hasJustArrived(owner) || meta.FindStatusCondition(*conditionsOf(owner), poolv1.Paused) != nil
	})
}

// areClustersBack reports whether the pool has Clusters, each bound claim has its own, and none is paused.
// A move is then over, or has been given up.
func (p *pass) areClustersBack() bool {
	if p.pool != nil && len(p.clusters) == 0 {
		return false
	}

	running := sets.New[string]()
	for _, cluster := range p.clusters {
		if isPaused(cluster) {
			return false
		}
		running.Insert(cluster.Name)
	}

	for _, claim := range p.claims {
		isBound := claim.Status.ClusterName != "" && endReason(claim) == ""
		if isBound && !running.Has(claim.Status.ClusterName) {
			return false
		}
	}
	return true
}

// waitingForClustersSince returns when the wait for missing Clusters began, which may be now.
func (p *pass) waitingForClustersSince() time.Time {
	since := time.Now()
	for _, owner := range p.owners() {
		paused := meta.FindStatusCondition(*conditionsOf(owner), poolv1.Paused)
		if paused != nil && paused.Reason == reasonWaitingForClusters && paused.LastTransitionTime.Time.Before(since) {
			since = paused.LastTransitionTime.Time
		}
	}
	return since
}

// reportPause sets the Paused condition of the pool and the claims, and tells the claims that have to wait.
// It first saves each one's record annotation. An operator may start clusterctl move as soon as
// the condition appears, and a move takes annotations along but no status.
func (p *pass) reportPause(ctx context.Context, status metav1.ConditionStatus, reason, message string) error {
	errs := p.saveRecordsDuringPause(ctx)

	for _, claim := range p.claims {
		isNewHere := meta.FindStatusCondition(claim.Status.Conditions, poolv1.Ready) == nil
		if isNewHere || claim.Status.ClusterName == "" {
			setClaimReady(claim, reasonPoolPaused, "the pool is paused; the condition Paused says why")
		}
	}

	for _, owner := range p.owners() {
		meta.SetStatusCondition(conditionsOf(owner), metav1.Condition{
			Type:               poolv1.Paused,
			Status:             status,
			Reason:             reason,
			Message:            message,
			ObservedGeneration: owner.GetGeneration(),
		})
		errs = errors.Join(errs, p.saveStatus(ctx, owner))
	}
	return errs
}

// endPause removes the Paused condition of the pool and the claims.
func (p *pass) endPause(ctx context.Context) error {
	var errs error
	for _, owner := range p.owners() {
		meta.RemoveStatusCondition(conditionsOf(owner), poolv1.Paused)
		errs = errors.Join(errs, p.saveStatus(ctx, owner))
	}
	return errs
}
