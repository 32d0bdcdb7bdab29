package pool

import (
	"cmp"
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

// arrivalAnnotation holds the first resource version of a claim. Creation times have whole seconds
// only, so this orders the claims of the same second.
const arrivalAnnotation = "pool.classcheck.dev/arrival"

// compareArrival orders claims as the server received them, also after a move.
func compareArrival(a, b *poolv1.ClusterClaim) int {
	versionA := firstResourceVersion(a)
	versionB := firstResourceVersion(b)
	return cmp.Or(
		firstCreationTime(a).Compare(firstCreationTime(b).Time),
		// Resource versions are decimal numbers, so the shorter is the smaller.
		cmp.Compare(len(versionA), len(versionB)),
		cmp.Compare(versionA, versionB),
	)
}

// firstResourceVersion returns the resource version that a claim had before the controller first wrote to it.
func firstResourceVersion(claim *poolv1.ClusterClaim) string {
	_, hasRecord := readRecord(claim)
	if !hasRecord && !controllerutil.ContainsFinalizer(claim, finalizer) {
		return claim.ResourceVersion
	}
	return claim.Annotations[arrivalAnnotation]
}

// noteArrival sets arrivalAnnotation on a claim, and does nothing for a pool. Call it before the claim
// gets its finalizer or its record. It does not save the claim.
func noteArrival(owner client.Object) {
	claim, isClaim := owner.(*poolv1.ClusterClaim)
	if !isClaim {
		return
	}
	if version := firstResourceVersion(claim); version != "" {
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, arrivalAnnotation, version)
	}
}

// waitingClaims returns the queue: the claims that have never had a Cluster, oldest first.
func (p *pass) waitingClaims() []*poolv1.ClusterClaim {
	return filter(p.claims, func(claim *poolv1.ClusterClaim) bool {
		return !isDeleting(claim) && claim.Status.ClusterName == "" && len(p.clustersOf(claim)) == 0
	})
}

// reportWaiting tells each waiting claim, in its Ready condition, why it has no Cluster.
func (p *pass) reportWaiting(ctx context.Context, reason, message string) error {
	var err error
	for _, claim := range p.waitingClaims() {
		setClaimReady(claim, reason, message)
		err = errors.Join(err, p.saveStatus(ctx, claim))
	}
	return err
}

// bindClaims gives the available spares to the waiting claims, in order.
//
// Binding is a single write, which makes the claim the Cluster's owner. Everything else follows from
// that, in this pass or a later one, so the controller may die at any point.
func (p *pass) bindClaims(ctx context.Context) error {
	waiting := p.waitingClaims()
	available := filter(p.spares(), isAvailable)

	for i := range min(len(waiting), len(available)) {
		claim := waiting[i]
		cluster := available[i]

		// A claim without the finalizer may be gone already. The next pass will know. Stopping here
		// keeps a later claim from overtaking it meanwhile.
		if !controllerutil.ContainsFinalizer(claim, finalizer) {
			return nil
		}

		if err := p.bind(ctx, cluster, claim); err != nil {
			return err
		}
		if err := p.recordBinding(ctx, claim); err != nil {
			return err
		}
	}
	return nil
}
