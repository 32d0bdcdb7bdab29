package engine

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/classcheck/classcheck/internal/engine/driver/local"
	"github.com/classcheck/classcheck/internal/input"
)

// pools is the serverSource for the servers that we start ourselves. A server's webhooks are fixed when
// it starts, so there is one pool of servers for each set of providers' managers that a class comes with.
type pools struct {
	options Options
	// plain is the pool for the classes that come with no manager.
	plain *pool

	// mu is held while a manager starts, so that it starts only once.
	mu sync.Mutex
	// byProviders has the other pools, by the IDs of their providers.
	byProviders map[string]*pool
	// managers and startErrors are by the ID of the provider. A manager that did not start is not tried again.
	managers    map[string]*runningManager
	startErrors map[string]error
	isStopped   bool
}

// newPools checks the options. It starts nothing yet.
func newPools(options Options) (*pools, error) {
	plain, err := newPool(options)
	if err != nil {
		return nil, err
	}

	return &pools{
		options:     options,
		plain:       plain,
		byProviders: map[string]*pool{},
		managers:    map[string]*runningManager{},
		startErrors: map[string]error{},
	}, nil
}

// ForgetFeatureGates lets the cases of a further engine have other feature gates. All earlier engines must have stopped.
func ForgetFeatureGates() { local.ForgetFeatureGates() }

func (p *pools) isExclusive() bool { return p.plain.isExclusive() }

func (p *pools) acquire(ctx context.Context, class *input.Class) (*acquiredServer, error) {
	if err := local.UseFeatureGates(class.FeatureGates); err != nil {
		return nil, err
	}
	if len(class.Providers) == 0 {
		return p.plain.acquire(ctx, class)
	}

	servers, managers, err := p.poolFor(ctx, class)
	if err != nil {
		return nil, err
	}
	server, err := servers.acquire(ctx, class)
	if err != nil {
		return nil, err
	}

	server.fault = func() error {
		var errs []error
		for _, manager := range managers {
			errs = append(errs, manager.process.Err())
		}
		return errors.Join(errs...)
	}
	return server, nil
}

// poolFor returns the managers of a class's providers, and the pool whose servers call them. It starts what is not there yet.
func (p *pools) poolFor(ctx context.Context, class *input.Class) (*pool, []*runningManager, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isStopped {
		return nil, nil, errStopped
	}

	var ids []string
	var managers []*runningManager
	var webhooks []local.Manager
	for _, provider := range class.Providers {
		manager, err := p.managerOf(ctx, provider, class.FeatureGates)
		if err != nil {
			return nil, nil, err
		}
		ids = append(ids, provider.ID)
		managers = append(managers, manager)
		webhooks = append(webhooks, manager.webhooks)
	}

	key := strings.Join(ids, " ")
	if p.byProviders[key] == nil {
		servers, err := newPool(p.options, webhooks...)
		if err != nil {
			return nil, nil, err
		}
		p.byProviders[key] = servers
	}
	return p.byProviders[key], managers, nil
}

// managerOf returns a provider's manager, and starts it on the first call. The caller holds p.mu.
func (p *pools) managerOf(ctx context.Context, provider *input.Provider, gates input.FeatureGates) (*runningManager, error) {
	if manager := p.managers[provider.ID]; manager != nil {
		return manager, nil
	}
	if err := p.startErrors[provider.ID]; err != nil {
		return nil, err
	}

	manager, err := startManager(ctx, provider, gates, p.options)
	if err != nil {
		// If this caller gave up, the next may still succeed.
		if ctx.Err() == nil {
			p.startErrors[provider.ID] = err
		}
		return nil, err
	}

	// A start that was cut short may have missed a kind that the manager converts.
	if ctx.Err() != nil {
		return nil, errors.Join(context.Cause(ctx), manager.process.Stop())
	}
	p.managers[provider.ID] = manager
	return manager, nil
}

func (p *pools) stop() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.isStopped = true

	errs := []error{p.plain.stop()}
	for _, servers := range p.byProviders {
		errs = append(errs, servers.stop())
	}
	for _, manager := range p.managers {
		errs = append(errs, manager.process.Stop())
	}
	return errors.Join(errs...)
}
