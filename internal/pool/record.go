package pool

import (
	"context"
	"encoding/json"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

// recordAnnotation holds the record of a pool or a claim, as JSON.
const recordAnnotation = "pool.classcheck.dev/record"

// A record is what a pool or a claim has to remember after a move. It is kept in an annotation, because
// clusterctl creates each object anew: without its status, and with a new UID and creation time.
type record struct {
	// Name and UID identify the object that the record was written on.
	Name string    `json:"name"`
	UID  types.UID `json:"uid"`
	// CreatedAt is the creation time on the first management cluster.
	CreatedAt metav1.Time `json:"createdAt"`

	// ClusterName and BoundAt are those of a claim's status.
	ClusterName string       `json:"clusterName,omitempty"`
	BoundAt     *metav1.Time `json:"boundAt,omitempty"`
	// EndReason is the reason of the Ready condition of a claim that has ended.
	EndReason string `json:"endReason,omitempty"`
}

// readRecord returns the record of a pool or a claim, and whether it has one. A record with another name
// does not count: it came along when someone used one object as the pattern for another.
func readRecord(owner client.Object) (record, bool) {
	var stored record
	err := json.Unmarshal([]byte(owner.GetAnnotations()[recordAnnotation]), &stored)
	if err != nil || stored.Name != owner.GetName() {
		return record{}, false
	}
	return stored, true
}

// newRecord returns the record that a pool or a claim should have now.
func newRecord(owner client.Object) record {
	current := record{Name: owner.GetName(), UID: owner.GetUID(), CreatedAt: firstCreationTime(owner)}
	if claim, isClaim := owner.(*poolv1.ClusterClaim); isClaim {
		current.ClusterName = claim.Status.ClusterName
		current.BoundAt = claim.Status.BoundAt
		current.EndReason = endReason(claim)
	}
	return current
}

// hasJustArrived reports whether a pool or a claim still has the record from another management cluster.
func hasJustArrived(owner client.Object) bool {
	stored, found := readRecord(owner)
	return found && stored.UID != owner.GetUID()
}

// firstCreationTime returns when a pool or a claim was created, before any move.
func firstCreationTime(owner client.Object) metav1.Time {
	if stored, found := readRecord(owner); found {
		return stored.CreatedAt
	}
	return owner.GetCreationTimestamp()
}

// restoreStatus gives a claim that has just arrived the binding from its record. It does not save the status.
func restoreStatus(claim *poolv1.ClusterClaim) {
	if !hasJustArrived(claim) || claim.Status.ClusterName != "" {
		return
	}
	stored, _ := readRecord(claim)
	if stored.ClusterName == "" {
		return
	}

	setBinding(claim, stored.ClusterName, stored.BoundAt)
	if stored.EndReason != "" {
		setClaimReady(claim, stored.EndReason, "the claim ended before it was moved")
	}
}

// saveRecords brings the records of the pool and the claims up to date.
func (p *pass) saveRecords(ctx context.Context) error {
	var errs error
	for _, owner := range p.owners() {
		isActive := controllerutil.ContainsFinalizer(owner, finalizer) && !isDeleting(owner)
		if isActive || hasJustArrived(owner) {
			errs = errors.Join(errs, p.saveRecord(ctx, owner))
		}
	}
	return errs
}

// saveRecordsDuringPause brings the records up to date for the move that may follow a pause. It adds no
// finalizer, so a claim that is made during the pause can still be deleted at once.
//
// It leaves alone what clusterctl is deleting, and what has just arrived: the status of that may not be saved yet.
func (p *pass) saveRecordsDuringPause(ctx context.Context) error {
	var errs error
	for _, owner := range p.owners() {
		if isDeleting(owner) || hasAnnotation(owner, deleteForMoveAnnotation) || hasJustArrived(owner) {
			continue
		}
		errs = errors.Join(errs, p.saveRecord(ctx, owner))
	}
	return errs
}

// saveRecord writes the record of a pool or a claim, if it has changed.
func (p *pass) saveRecord(ctx context.Context, owner client.Object) error {
	encoded, err := json.Marshal(newRecord(owner))
	if err != nil {
		return err
	}

	err = p.patchMetadata(ctx, owner, func() {
		noteArrival(owner)
		owner.SetAnnotations(labels.Merge(owner.GetAnnotations(), labels.Set{recordAnnotation: string(encoded)}))
	})
	return client.IgnoreNotFound(err)
}
