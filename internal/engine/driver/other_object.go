package driver

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/classcheck/classcheck/internal/engine/driver/trace"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// CreateOther sends one object that belongs to no class or Cluster. It returns a topology that
// has only that object, as the server and the webhooks have left it. No controller acts on it.
func (s *Session) CreateOther(ctx context.Context, object *manifest.Object) (*model.Topology, error) {
	endCall := s.driver.BeginCall()
	defer endCall()

	problems, created, err := s.createObject(ctx, object)
	if err != nil {
		return nil, err
	}
	if created == nil {
		return nil, model.Reject(problems...)
	}

	// The server may have made up the name.
	named := object.DeepCopy()
	named.SetName(created.GetName())
	result := trace.Result{Role: model.Other(object.GetKind(), cmp.Or(object.GetName(), object.GetGenerateName()))}
	if err := s.readBack(ctx, object.WithContent(named), &result); err != nil {
		return nil, fmt.Errorf("reading %s: %w", object.Title(), err)
	}

	members := []input.Member{{Role: result.Role, Object: object}}
	return &model.Topology{
		Objects:     []model.Object{{Role: result.Role, Unstructured: result.Stored, Schema: s.Class.Schema(result.Stored.GroupVersionKind())}},
		StableNames: strings.NewReplacer(),
		Trace:       sync.OnceValue(func() *model.Trace { return trace.OfMembers(members, []trace.Result{result}) }),
	}, nil
}
