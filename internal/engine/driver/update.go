package driver

import (
	"cmp"
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/classcheck/classcheck/internal/engine/diagnose"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/model"
)

// Update changes a Cluster that Create made, or its class, or both, and reconciles until the change is complete.
// before is the Cluster's last topology. Update returns the Cluster's source with the change made, and its new topology.
//
// After an error the source is nil, the topology is nil or holds a trace, and the caller must call TakeBack.
func (s *Session) Update(ctx context.Context, cluster *input.Cluster, before *model.Topology, change input.Change) (*input.Cluster, *model.Topology, error) {
	if s.takeBackErr != nil {
		return nil, nil, s.takeBackErr
	}
	endCall := s.driver.BeginCall()
	defer endCall()

	before = cmp.Or(s.writtenBack, before)
	var err error
	s.beforeUpdate, err = s.newCheckpoint(ctx, cluster, before)
	if err != nil {
		return nil, nil, err
	}

	target, err := s.prepareUpdate(ctx, cluster, before, change)
	if err != nil {
		return nil, nil, err
	}
	s.seeVariables(target)
	if err := s.writeChange(ctx, cluster, target.Class, change); err != nil {
		return nil, nil, err
	}
	s.noteAssumedVariables(target)
	topology, err := s.settleInStages(ctx, target, before)
	if err != nil {
		return nil, topology, err
	}

	s.beforeUpdate = nil
	s.writtenBack = nil
	return target, topology, nil
}

// prepareUpdate gets the server ready for a change, and returns the Cluster's source with the change made.
func (s *Session) prepareUpdate(ctx context.Context, cluster *input.Cluster, before *model.Topology, change input.Change) (*input.Cluster, error) {
	target, err := s.changedSource(ctx, cluster, change)
	if err != nil {
		return nil, err
	}
	if err := model.Reject(target.Problems...); err != nil {
		return nil, err
	}
	if err := model.Reject(target.Class.ProblemsOnTarget(target.Object)...); err != nil {
		return nil, err
	}

	if err := s.reportControlPlaneVersion(ctx, before); err != nil {
		return nil, err
	}
	if hasNewManifest(cluster, change) {
		if err := retry.RetryOnConflict(ConflictBackoff, func() error { return s.handOverToApply(ctx, cluster) }); err != nil {
			return nil, err
		}
	}
	return target, nil
}

// isRebase reports whether a class is another than the Cluster's, and not just a new edition of it.
func isRebase(cluster *input.Cluster, class *input.Class) bool {
	return client.ObjectKeyFromObject(class) != client.ObjectKeyFromObject(cluster.Class)
}

// hasNewManifest reports whether a change applies a manifest that differs from the Cluster's source.
func hasNewManifest(cluster *input.Cluster, change input.Change) bool {
	return change.Manifest != nil && !model.Equal(cluster.Object.Object, change.Manifest.Object.Object)
}

// writeChange sends the class and the Cluster.
func (s *Session) writeChange(ctx context.Context, cluster *input.Cluster, class *input.Class, change input.Change) error {
	var classErr error
	if class != s.Class || s.lacksSeenVariables() || len(s.classProblems) > 0 {
		classErr = s.driver.InstallClass(ctx, s, class)
	}
	if classErr == nil {
		return s.writeCluster(ctx, cluster, change)
	}

	// A class cannot drop what a Cluster still uses. Where the same change stops using it, the other order succeeds.
	_, isRejection := errors.AsType[*model.Rejection](classErr)
	if !isRejection || isRebase(cluster, class) {
		return classErr
	}
	if s.writeCluster(ctx, cluster, change) != nil {
		return classErr
	}
	return s.driver.InstallClass(ctx, s, class)
}

// StoredCluster returns the Cluster with the content that the server holds, in the input's namespaces.
func (s *Session) StoredCluster(ctx context.Context, cluster *input.Cluster) (*input.Cluster, error) {
	return s.changedStoredCluster(ctx, cluster, input.Change{})
}

// changedStoredCluster returns StoredCluster with a change made. It writes nothing.
func (s *Session) changedStoredCluster(ctx context.Context, cluster *input.Cluster, change input.Change) (*input.Cluster, error) {
	stored, err := s.get(ctx, cluster.GroupVersionKind(), s.KeyOnServer(cluster))
	if err != nil {
		return nil, err
	}
	source := cluster.WithContent(s.fromServer(stored))
	return cluster.WithSource(source).Changed(change)
}

// changedSource returns the Cluster's source with a change made. Edits are checked against the stored Cluster.
func (s *Session) changedSource(ctx context.Context, cluster *input.Cluster, change input.Change) (*input.Cluster, error) {
	stored, err := s.changedStoredCluster(ctx, cluster, change)
	if err != nil || change.Manifest != nil {
		return stored, err
	}

	source := cluster.Object
	for _, edit := range change.Edits {
		// An edit may fail here: the source lacks a variable that the server defaulted, so there may be nothing to unset.
		if edited, err := stored.WithSource(source).Edited(edit); err == nil {
			source = edited.Object
		}
	}
	return stored.WithSource(source), nil
}

// writeCluster changes the stored Cluster, and tries again while the server is only busy with it.
func (s *Session) writeCluster(ctx context.Context, cluster *input.Cluster, change input.Change) error {
	return s.driver.RetryWhileUpgrading(ctx, s, cluster, func() error {
		return retry.RetryOnConflict(ConflictBackoff, func() error { return s.writeClusterOnce(ctx, cluster, change) })
	})
}

// writeClusterOnce makes edits to the stored Cluster, as kubectl edit does, or applies a manifest.
func (s *Session) writeClusterOnce(ctx context.Context, cluster *input.Cluster, change input.Change) error {
	changed, err := s.changedStoredCluster(ctx, cluster, change)
	if err != nil {
		return err
	}

	var problems []model.Problem
	switch {
	case len(change.Edits) > 0:
		problems, err = s.send(ctx, changed.Object, func(ctx context.Context, content client.Object) error {
			return s.client.Update(ctx, content, fieldOwner, s.fieldValidation())
		})
	case change.IsClientSide:
		problems, err = s.applyClientSide(ctx, cluster, changed)
	case len(change.Unset) > 0:
		problems, err = s.applyAndUnset(ctx, cluster, changed, change.Unset)
	case hasNewManifest(cluster, change):
		problems, err = s.applyManifest(ctx, cluster, changed)
	}
	if err != nil {
		return err
	}
	return model.Reject(problems...)
}

// handOverToApply gives the fields that Create set to the next apply, which can then remove
// them. What the server filled in belongs to nobody, and so stays.
func (s *Session) handOverToApply(ctx context.Context, cluster *input.Cluster) error {
	stored, err := s.get(ctx, cluster.GroupVersionKind(), s.KeyOnServer(cluster))
	if err != nil {
		return err
	}
	if err := csaupgrade.UpgradeManagedFields(stored, sets.New(string(fieldOwner)), string(fieldOwner)); err != nil {
		return err
	}
	return s.client.Update(ctx, stored, fieldOwner)
}

// applyManifest applies a Cluster server-side. Unless the class is strict, it drops unknown
// fields with a warning, as a create does, because server-side apply would refuse them.
func (s *Session) applyManifest(ctx context.Context, old, manifest *input.Cluster) ([]model.Problem, error) {
	content, err := s.toServer(ctx, manifest.Unstructured)
	if err != nil {
		return nil, err
	}
	unknownFields, err := crd.Prune(s.Class.Schema(content.GroupVersionKind()), content.Object)
	if err != nil {
		return nil, err
	}
	if s.Class.Strict && len(unknownFields) > 0 {
		return diagnose.UnknownFields(manifest.Object, s.Class, unknownFields), nil
	}
	for _, field := range unknownFields {
		s.Notices = append(s.Notices, diagnose.Dropped(manifest.Object, s.Class, field))
	}

	// A refusal may be about a stored default, which the manifest does not have.
	// So it is explained with an object that has the stored variables too.
	stored, err := s.StoredCluster(ctx, old)
	if err != nil {
		return nil, err
	}
	problems, err := s.send(ctx, manifest.WithVariablesOf(stored).Object, func(ctx context.Context, _ client.Object) error {
		return s.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(content), fieldOwner, client.ForceOwnership)
	})
	return diagnose.StoredValues(problems, manifest.Variables(), stored.Variables()), err
}
