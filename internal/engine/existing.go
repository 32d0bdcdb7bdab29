package engine

import (
	"context"
	"errors"
	"time"

	"k8s.io/client-go/rest"

	"github.com/classcheck/classcheck/internal/engine/backend"
	"github.com/classcheck/classcheck/internal/engine/driver/remote"
	"github.com/classcheck/classcheck/internal/input"
)

// existingCluster is the serverSource that gives each case namespaces of its own on the user's management cluster.
type existingCluster struct {
	management *backend.Management
	// timeout bounds the check that the cluster answers.
	timeout time.Duration
}

func (e existingCluster) acquire(ctx context.Context, class *input.Class) (*acquiredServer, error) {
	if len(class.Providers) > 0 {
		return nil, errors.New("an existing cluster calls its own providers' webhooks, so no manager is started for it; leave out the provider")
	}
	if len(class.Others) > 0 || class.IsFlavor() {
		return nil, errors.New("on an existing cluster, controllers would act on objects outside a class, so none are sent there")
	}
	if len(class.FeatureGates) > 0 {
		return nil, errors.New("an existing cluster has its own feature gates, which classcheck cannot set; leave them out")
	}

	ctx, cancel := context.WithTimeout(ctx, e.timeout)
	defer cancel()
	if err := e.management.Check(ctx); err != nil {
		return nil, err
	}

	session, err := remote.NewSession(e.management)
	if err != nil {
		return nil, err
	}
	return &acquiredServer{
		session: session,
		runs:    func(input.Webhook) bool { return true },
		config:  func() *rest.Config { return rest.CopyConfig(e.management.Config) },
		release: func(bool) { e.management.Release(session.Namespaces()...) },
	}, nil
}

func (existingCluster) isExclusive() bool { return false }

func (e existingCluster) stop() error { return e.management.Stop() }
