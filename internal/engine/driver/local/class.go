package local

import (
	"context"
	"fmt"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/classcheck/classcheck/internal/engine/driver"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// InstallClass installs a class, unless the server still has it from the last case.
func (d *Driver) InstallClass(ctx context.Context, s *driver.Session, class *input.Class) error {
	isFirst := s.Class == nil
	if isFirst && d.server.installed != nil {
		d.resumeInstallation(s, class)
		return nil
	}

	if err := d.serveKinds(ctx, class); err != nil {
		return err
	}

	s.Class = class
	s.Stored = nil
	if class.IsFlavor() {
		// Its objects are sent with its Cluster.
		return s.FinishInstall(class.Problems, nil)
	}

	problems, err := d.putObjects(ctx, s, sendingOrder(class, isFirst))
	if err != nil {
		return err
	}
	if err := s.FinishInstall(problems, d.reconcileClass(ctx, s)); err != nil {
		return err
	}

	if isFirst {
		d.keepInstallation(s)
	}
	return nil
}

// sendingOrder lists a class and its templates. The templates come first, except for a case's first
// class: nothing acts on that yet, and while it is admitted, the server can set up the templates' kinds.
func sendingOrder(class *input.Class, isFirst bool) []*manifest.Object {
	if isFirst {
		return append([]*manifest.Object{class.Object}, class.Templates...)
	}
	return append(slices.Clone(class.Templates), class.Object)
}

// putObjects sends the session's class and its templates, and returns all the problems that are known after that.
func (d *Driver) putObjects(ctx context.Context, s *driver.Session, objects []*manifest.Object) ([]model.Problem, error) {
	problems := slices.Clone(s.Class.Problems)
	for _, object := range objects {
		found, err := s.Put(ctx, object)
		if err != nil {
			return nil, err
		}

		problems = append(problems, found...)
		if object == s.Class.Object && len(found) > 0 && !driver.IsPastLimit(found[0]) {
			problems = append(problems, d.checkRefusedClass(ctx, s, found)...)
		}
	}
	return problems, nil
}

// reconcileClass reconciles the session's class until a pass writes nothing or fails, and sets s.Stored.
func (d *Driver) reconcileClass(ctx context.Context, s *driver.Session) error {
	key := client.ObjectKeyFromObject(s.Class)

	var p *pass
	var reconcileErr error
	for range driver.MaxPasses {
		p = &pass{driver: d, session: s}
		reconcileErr = p.run(ctx, d.server.classReconciler, key)
		if p.fault != nil {
			return fmt.Errorf("reconciling %s: %w", s.Class.Title(), p.fault)
		}
		if reconcileErr != nil || p.writes == 0 {
			break
		}
	}

	class := &clusterv1.ClusterClass{}
	if err := d.server.cache.Get(ctx, key, class); err != nil {
		return client.IgnoreNotFound(err) // A class that is not there was refused, which is known.
	}
	s.Stored = class

	switch {
	case len(p.extensionProblems) > 0:
		return model.Reject(p.extensionProblems...)
	case reconcileErr != nil:
		return model.Reject(s.Class.Problem(model.StageReconcile, nil, reconcileErr.Error()))
	case annotations.HasPaused(class):
		return driver.PausedClass(s.Class)
	default:
		return nil
	}
}
