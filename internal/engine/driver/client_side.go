package driver

import (
	"context"
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// applyClientSide applies a Cluster as kubectl does by default, with the three-way merge that it uses for custom
// resources. The old manifest stands for the annotation in which kubectl keeps what it last applied.
// The patch has each list whole that differs from the stored one, so the Cluster loses the defaults in those.
func (s *Session) applyClientSide(ctx context.Context, old, manifest *input.Cluster) ([]model.Problem, error) {
	lastApplied, err := s.toServer(ctx, old.Unstructured)
	if err != nil {
		return nil, err
	}
	stored, err := s.get(ctx, manifest.GroupVersionKind(), s.KeyOnServer(manifest))
	if err != nil {
		return nil, err
	}

	return s.send(ctx, manifest.Object, func(ctx context.Context, content client.Object) error {
		var documents [3][]byte
		for i, object := range []client.Object{lastApplied, content, stored} {
			documents[i], err = json.Marshal(object)
			if err != nil {
				return err
			}
		}

		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(documents[0], documents[1], documents[2])
		if err != nil {
			return err
		}
		return s.client.Patch(ctx, content, client.RawPatch(types.MergePatchType, patch), fieldOwner, s.fieldValidation())
	})
}

// applyAndUnset does in one write what a server-side apply and then an edit would do. The
// Cluster keeps the defaults that it was stored with, except those of the named variables.
func (s *Session) applyAndUnset(ctx context.Context, old, manifest *input.Cluster, names []string) ([]model.Problem, error) {
	stored, err := s.StoredCluster(ctx, old)
	if err != nil {
		return nil, err
	}

	defaults := stored
	for name := range stored.Variables() {
		if _, wasApplied := old.Variables()[name]; !wasApplied && !slices.Contains(names, name) {
			continue
		}
		defaults, err = defaults.Edited(input.Variable{Name: name, Unset: true}.By(""))
		if err != nil {
			return nil, err
		}
	}

	// The merge removes the list only if that was applied before.
	return s.applyClientSide(ctx, old.WithVariablesOf(stored), manifest.WithVariablesOf(defaults))
}
