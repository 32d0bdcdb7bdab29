package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/classcheck/classcheck/internal/engine/backend"
	"github.com/classcheck/classcheck/internal/engine/driver/local"
	"github.com/classcheck/classcheck/internal/engine/provider"
	"github.com/classcheck/classcheck/internal/input"
)

// defaultMaxIdle is how many servers are kept for later cases, unless more cases than that run at once.
const defaultMaxIdle = 4

var errStopped = errors.New("the environment is stopped")

// A pool has servers with the same webhooks. Starting one is slow, so it keeps them for later cases.
type pool struct {
	backend     backend.Backend
	providers   *local.Providers
	extensions  *provider.Extensions
	maxIdle     int
	noShortcuts bool

	mu sync.Mutex
	// running has all servers, whether a case holds them or not.
	running map[*local.Server]bool
	// idle has those that no case holds, the longest unused first.
	idle      []*local.Server
	isStopped bool
}

// newPool returns an empty pool. Its servers call the managers, beside the providers in the options.
func newPool(options Options, managers ...local.Manager) (*pool, error) {
	providers, err := local.NewProviders(options.Providers, managers...)
	if err != nil {
		return nil, err
	}
	servers, err := backend.New(options.Backend, providers.Base)
	if err != nil {
		return nil, err
	}

	return &pool{
		backend:     servers,
		providers:   providers,
		extensions:  options.Extensions,
		maxIdle:     max(defaultMaxIdle, options.Parallel),
		noShortcuts: options.NoShortcuts,
		running:     map[*local.Server]bool{},
	}, nil
}

func (p *pool) isExclusive() bool { return p.backend.Exclusive() }

func (p *pool) acquire(ctx context.Context, class *input.Class) (*acquiredServer, error) {
	server, err := p.serverFor(ctx, class)
	if err != nil {
		return nil, err
	}
	return &acquiredServer{
		session: server.NewSession(local.SessionOptions{NoShortcuts: p.noShortcuts, Extensions: p.extensions}),
		config:  server.Share,
		runs:    p.providers.Runs,
		release: func(isAbandoned bool) { p.release(server, isAbandoned) },
	}, nil
}

// serverFor returns an idle server that suits a class, or else a new one.
func (p *pool) serverFor(ctx context.Context, class *input.Class) (*local.Server, error) {
	crds, err := p.providers.CRDsFor(class)
	if err != nil {
		return nil, err
	}

	server, found, err := p.takeIdle(class, crds)
	if err != nil {
		return nil, err
	}
	if found {
		if err := server.Reset(ctx, class); err != nil {
			p.discard(server)
			return nil, err
		}
		return server, nil
	}

	server, err = p.start(ctx, crds)
	if err != nil {
		return nil, err
	}
	server.Warm(ctx, class)
	return server, nil
}

// takeIdle takes the idle server that has the class, or else one that has its CRDs.
// If there is neither, it makes room for a new server.
func (p *pool) takeIdle(class *input.Class, crds input.CRDSet) (server *local.Server, found bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isStopped {
		return nil, false, errStopped
	}

	i := slices.IndexFunc(p.idle, func(server *local.Server) bool { return server.HasClass(class) })
	if i < 0 {
		i = slices.IndexFunc(p.idle, func(server *local.Server) bool { return server.HasCRDs(crds) })
	}
	if i < 0 {
		if p.isExclusive() {
			p.trimIdle(0)
		}
		return nil, false, nil
	}

	server = p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	return server, true, nil
}

// start starts a server with these CRDs.
func (p *pool) start(ctx context.Context, crds input.CRDSet) (*local.Server, error) {
	// The CRDs are validated while the server starts.
	validated := make(chan error, 1)
	go func() { validated <- crds.Validate(ctx) }()

	server, err := local.Start(ctx, p.backend, p.providers)
	if err != nil {
		return nil, cmp.Or(<-validated, err)
	}
	if err := <-validated; err != nil {
		server.Stop()
		return nil, err
	}
	if err := server.AddCRDs(ctx, crds); err != nil {
		server.Stop()
		return nil, err
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isStopped {
		server.Stop()
		return nil, errStopped
	}
	p.running[server] = true
	return server, nil
}

// release takes a server back from a case. It keeps the server only if nothing can still write to it.
func (p *pool) release(server *local.Server, isAbandoned bool) {
	if isAbandoned || server.IsShared() || p.noShortcuts {
		p.discard(server)
		return
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running[server] {
		p.idle = append(p.idle, server)
		p.trimIdle(p.maxIdle)
	}
}

// trimIdle stops the longest unused servers until at most keep are idle. The caller holds p.mu.
func (p *pool) trimIdle(keep int) {
	for len(p.idle) > keep {
		oldest := p.idle[0]
		oldest.Stop()
		delete(p.running, oldest)
		p.idle = slices.Delete(p.idle, 0, 1)
	}
}

// discard stops a server that is not idle, unless the pool has already stopped it.
func (p *pool) discard(server *local.Server) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running[server] {
		server.Stop()
		delete(p.running, server)
	}
}

func (p *pool) stop() error {
	p.mu.Lock()
	defer p.mu.Unlock()

	for server := range p.running {
		server.Stop()
	}
	p.running = nil
	p.idle = nil
	p.isStopped = true
	return p.backend.Stop()
}
