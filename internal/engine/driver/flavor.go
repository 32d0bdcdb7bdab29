package driver

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/classcheck/classcheck/internal/engine/driver/trace"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/capimanifests"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// createFlavor sends a plain Cluster and all its objects, and reads them back. No controller acts on them.
//
// If the server refuses only providers' objects, the topology is returned beside the
// error, with those objects as they were written. The rest of it can still be judged.
func (s *Session) createFlavor(ctx context.Context, flavor *input.Class) (*model.Topology, error) {
	var problems []model.Problem
	isRefused := map[*manifest.Object]bool{}
	hasAllBuiltins := true

	for _, object := range slices.Concat([]*manifest.Object{flavor.Object}, flavor.Templates) {
		found, _, err := s.createObject(ctx, object)
		if err != nil {
			return nil, err
		}
		problems = append(problems, found...)

		kind := object.GroupVersionKind()
		isRefused[object] = len(found) > 0 || !s.serves(kind)
		if isRefused[object] && capimanifests.CRD(kind.GroupKind()) != nil {
			hasAllBuiltins = false
		}
	}
	if !hasAllBuiltins {
		return nil, model.Reject(problems...)
	}

	topology, err := s.collectFlavor(ctx, flavor, isRefused)
	if err != nil {
		return nil, fmt.Errorf("reading the objects of %s: %w", flavor.Title(), err)
	}
	return topology, model.Reject(problems...)
}

// collectFlavor reads a flavor's objects from the server.
func (s *Session) collectFlavor(ctx context.Context, flavor *input.Class, isRefused map[*manifest.Object]bool) (*model.Topology, error) {
	// The user has chosen every name, so none needs a stand-in.
	topology := &model.Topology{StableNames: strings.NewReplacer()}

	var results []trace.Result
	for _, member := range flavor.Members {
		result := trace.Result{Role: member.Role, Written: member.Unstructured, Stored: member.Unstructured}
		if !isRefused[member.Object] {
			if err := s.readBack(ctx, member.Object, &result); err != nil {
				return nil, err
			}
		}

		results = append(results, result)
		schema := flavor.Schema(result.Stored.GroupVersionKind())
		topology.Objects = append(topology.Objects, model.Object{Role: member.Role, Unstructured: result.Stored, Schema: schema})
	}

	topology.Trace = sync.OnceValue(func() *model.Trace { return trace.OfMembers(flavor.Members, results) })
	return topology, nil
}

// readBack puts one of the user's objects into a result as the server has it: in its own version, and in the storage version.
func (s *Session) readBack(ctx context.Context, object *manifest.Object, result *trace.Result) error {
	kind := object.GroupVersionKind()
	written, err := s.get(ctx, kind, s.KeyOnServer(object))
	if err != nil {
		return err
	}
	result.Written = written
	result.Stored = written

	storageVersion := s.driver.Kind(kind.GroupKind()).StorageVersion
	if storageVersion == kind.Version || kind.Group == "" {
		return nil
	}
	result.Stored, err = s.get(ctx, kind.GroupKind().WithVersion(storageVersion), s.KeyOnServer(object))
	return err
}
