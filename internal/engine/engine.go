// Package engine hands out servers to cases, and bounds the time that a case may take.
// The library and the command line both go through it.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/classcheck/classcheck/internal/backend"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/topology"
)

// DefaultTimeout bounds a case unless the user says otherwise.
const DefaultTimeout = time.Minute

// maxIdle is how many embedded servers are kept for later cases.
const maxIdle = 4

var errStopped = errors.New("the environment is stopped")

// Options have a usable zero value.
type Options struct {
	Backend string
	// Timeout bounds each step of a case, but not the wait for a server.
	Timeout time.Duration
	// Watch, if set, hears what each lease is working on, so that a crash can be
	// blamed. An empty problem means that the lease is idle.
	Watch func(lease int, working model.Problem)
}

// An Engine is safe for concurrent use.
type Engine struct {
	options Options
	backend backend.Backend
	// turns bounds the cases that run at once.
	turns chan struct{}

	mu       sync.Mutex
	idle     []*station // oldest first
	stations map[*station]bool
	leases   int
	stopped  bool
}

// A station is a server with Cluster API connected.
type station = topology.Driver

// New starts nothing yet: servers start when a case needs one.
func New(options Options) (*Engine, error) {
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	if options.Timeout < 0 {
		return nil, fmt.Errorf("the time-out must be positive, not %s", options.Timeout)
	}
	servers, err := backend.New(options.Backend, topology.Base())
	if err != nil {
		return nil, err
	}
	parallel := runtime.GOMAXPROCS(0)
	if servers.Exclusive() {
		parallel = 1
	}
	return &Engine{options: options, backend: servers, turns: make(chan struct{}, parallel), stations: map[*station]bool{}}, nil
}

// Lease waits for a turn on an empty server that has the class's CRDs. The caller must Close it.
func (e *Engine) Lease(ctx context.Context, class *input.Class) (*Lease, error) {
	if len(class.Lacks) > 0 {
		return nil, model.Lack(slices.Concat(class.Lacks, class.Problems)...)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	select {
	case e.turns <- struct{}{}:
	case <-ctx.Done():
		return nil, fmt.Errorf("waiting for a server that another case holds: %w", context.Cause(ctx))
	}
	endTurn := sync.OnceFunc(func() { <-e.turns })
	leased, err := e.station(ctx, class.CRDs)
	if err != nil {
		endTurn()
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.leases++
	return &Lease{engine: e, number: e.leases, station: leased, session: leased.NewSession(), endTurn: endTurn}, nil
}

func (e *Engine) station(ctx context.Context, crds input.CRDSet) (*station, error) {
	reused, err := e.takeIdle(crds)
	if err != nil {
		return nil, err
	}
	if reused != nil {
		if err := reused.Wipe(ctx); err != nil {
			e.discard(reused)
			return nil, err
		}
		return reused, nil
	}

	invalid := make(chan error, 1)
	go func() { invalid <- crds.Validate(ctx) }()
	driver, err := topology.Start(ctx, e.backend, crds)
	if rejection := <-invalid; rejection != nil {
		if err == nil {
			driver.Stop()
		}
		return nil, rejection
	}
	if err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.stopped {
		driver.Stop()
		return nil, errStopped
	}
	e.stations[driver] = true
	return driver, nil
}

// takeIdle returns nil if no idle station has those CRDs, and then leaves room for a new one.
func (e *Engine) takeIdle(crds input.CRDSet) (*station, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.stopped {
		return nil, errStopped
	}
	i := slices.IndexFunc(e.idle, func(s *station) bool { return s.Has(crds) })
	if i < 0 {
		if e.backend.Exclusive() {
			e.trimIdle(0)
		}
		return nil, nil //nolint:nilnil // Having none is no error.
	}
	found := e.idle[i]
	e.idle = slices.Delete(e.idle, i, i+1)
	return found, nil
}

func (e *Engine) release(s *station) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.stations[s] {
		e.idle = append(e.idle, s)
		e.trimIdle(max(maxIdle, cap(e.turns)))
	}
}

func (e *Engine) trimIdle(keep int) {
	for len(e.idle) > keep {
		e.idle[0].Stop()
		delete(e.stations, e.idle[0])
		e.idle = slices.Delete(e.idle, 0, 1)
	}
}

func (e *Engine) discard(s *station) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.stations[s] {
		s.Stop()
		delete(e.stations, s)
	}
}

// Stop ends all servers, also those that are leased. It may be called again.
func (e *Engine) Stop() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	for s := range e.stations {
		s.Stop()
	}
	e.stations, e.idle, e.stopped = nil, nil, true
	return e.backend.Stop()
}
