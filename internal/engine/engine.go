// Package engine hands out servers to cases, and bounds the time that a case may take.
// The library and the command line both go through it.
//
// A case is one class with the Clusters made from it. It holds a Lease on a server that has nothing
// else on it, or on namespaces of its own. The work itself is done by a Session of package driver.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"

	"github.com/classcheck/classcheck/internal/engine/backend"
	"github.com/classcheck/classcheck/internal/engine/driver"
	"github.com/classcheck/classcheck/internal/engine/extension"
	"github.com/classcheck/classcheck/internal/engine/provider"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// DefaultTimeout bounds each step of a case unless the user says otherwise.
const DefaultTimeout = time.Minute

// Options have a usable zero value.
type Options struct {
	// Backend is one of the names in package backend. It is the embedded one if left empty.
	Backend string
	// Existing is only for the backend of that name.
	Existing backend.ExistingOptions
	// Providers bring their own webhooks. They are not for an existing cluster.
	Providers []driver.Provider
	// Extensions, if set, starts the extensions that have a command, and the caller stops it. Otherwise the engine has its own.
	Extensions *provider.Extensions
	// NoShortcuts gives each case a new server, sends every dry run and status to it, and keeps all Clusters of a class on one.
	// That is slower, and must give the same result. On an existing cluster there are no shortcuts to turn off.
	NoShortcuts bool
	// Parallel bounds the cases that run at once. It is the number of cores if left zero.
	Parallel int
	// OnCases, if set, hears how many cases are about to run at once, so that memory can be allowed for them.
	OnCases func(count int)
	// Timeout bounds each step of a case, but not the wait for a server. It is DefaultTimeout if left zero.
	Timeout time.Duration
	// BoundsWait makes Timeout bound that wait too, on a backend that has only one server. It is for callers that keep cases open.
	BoundsWait bool
	// Watch, if set, hears what each lease is working on, so that a crash can be
	// blamed. An empty problem means that the lease is idle.
	Watch func(lease int, working model.Problem)
}

// An Engine runs cases. It is safe for concurrent use.
type Engine struct {
	// Management is nil unless the backend is an existing cluster, where there is no trace.
	Management *backend.Management

	// Extensions starts the extensions that have a command.
	Extensions *provider.Extensions

	options Options
	// ownsExtensions is set if Stop has to end Extensions.
	ownsExtensions bool
	servers        serverSource
	// slots bounds the cases that run at once. Each running case has put one element into it.
	slots chan struct{}
	// leaseCount numbers the leases for Options.Watch.
	leaseCount atomic.Int32
	// turns counts the cases that have got a slot.
	turns atomic.Int32
	// timeouts counts the steps that were abandoned at the time-out.
	timeouts atomic.Int32
	// hasUnboundedWork is set once Bounded has abandoned work at the time-out.
	hasUnboundedWork atomic.Bool
}

// A serverSource gives each case a server, or a part of one, with nothing else in it.
type serverSource interface {
	// acquire starts a session on a server that can take the class.
	acquire(ctx context.Context, class *input.Class) (*acquiredServer, error)
	// isExclusive reports whether one case has to end before the next begins.
	isExclusive() bool
	// stop ends all cases, and cleans up after them.
	stop() error
}

// An acquiredServer is what a serverSource gives to one case.
type acquiredServer struct {
	session *driver.Session
	// config lets another client reach the server.
	config func() *rest.Config
	// release ends the case. isAbandoned says that the session's work was given up, and may still be running.
	release func(isAbandoned bool)
	// runs reports whether a webhook runs without a manager of ours: in this process, or on an existing cluster.
	runs func(input.Webhook) bool
	// fault, if set, returns an error once a manager that the server calls has failed.
	fault func() error
}

// New checks the options. It starts nothing yet: servers start when a case needs one.
func New(options Options) (*Engine, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	options.Parallel = cmp.Or(options.Parallel, runtime.GOMAXPROCS(0))

	if options.Backend != backend.Existing {
		return newLocalEngine(options)
	}

	management, err := backend.NewManagement(options.Existing, driver.Scheme())
	if err != nil {
		return nil, err
	}
	e := newEngine(options, existingCluster{management: management, timeout: options.Timeout})
	e.Management = management
	return e, nil
}

// newLocalEngine returns an engine for the backends whose servers we start ourselves.
func newLocalEngine(options Options) (*Engine, error) {
	ownsExtensions := options.Extensions == nil
	if ownsExtensions {
		options.Extensions = provider.NewExtensions(options.Timeout)
	}
	servers, err := newPools(options)
	if err != nil {
		return nil, err
	}

	e := newEngine(options, servers)
	e.Extensions = options.Extensions
	e.ownsExtensions = ownsExtensions
	return e, nil
}

// validate fails for options that contradict each other.
func (o Options) validate() error {
	isExisting := o.Backend == backend.Existing
	switch {
	case o.Timeout < 0:
		return fmt.Errorf("the time-out must be positive, not %s", o.Timeout)
	case isExisting && len(o.Providers) > 0:
		return errors.New("an existing cluster calls its own webhooks, so Providers must be empty")
	case !isExisting && o.Existing != backend.ExistingOptions{}:
		return errors.New("a kubeconfig, and the options that go with it, are only for the backend " + backend.Existing)
	default:
		return nil
	}
}

// newEngine returns an engine that runs Options.Parallel cases at once, if the servers allow for that.
func newEngine(options Options, servers serverSource) *Engine {
	concurrency := options.Parallel
	if servers.isExclusive() {
		concurrency = 1
	}
	return &Engine{options: options, servers: servers, slots: make(chan struct{}, concurrency)}
}

// Lease waits until another case may run, and gives it an empty server that can take the class. The caller must Close the lease.
func (e *Engine) Lease(ctx context.Context, class *input.Class) (*Lease, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	// An extension starts before the case does, so that it has a time-out of its own.
	if e.Extensions != nil {
		if err := extension.StartCommands(ctx, e.Extensions, class); err != nil {
			return nil, err
		}
	}

	if err := e.takeSlot(ctx); err != nil {
		return nil, err
	}
	freeSlot := sync.OnceFunc(func() { <-e.slots })
	e.announceCases(len(e.slots))

	server, err := e.servers.acquire(ctx, class)
	if err != nil {
		freeSlot()
		return nil, err
	}
	return &Lease{engine: e, number: int(e.leaseCount.Add(1)), server: server, freeSlot: freeSlot}, nil
}

// takeSlot waits until another case may run. Where the wait is bounded, it gives up once one case has held the
// server for a whole time-out. A long queue of cases that each finish in time is no reason to give up.
func (e *Engine) takeSlot(ctx context.Context) error {
	var ticks <-chan time.Time
	if e.options.BoundsWait && e.servers.isExclusive() {
		ticks = time.Tick(e.options.Timeout)
	}

	for {
		turn := e.turns.Load()
		select {
		case e.slots <- struct{}{}:
			e.turns.Add(1)
			return nil
		case <-ctx.Done():
			return fmt.Errorf("waiting for a server that another case holds: %w", context.Cause(ctx))
		case <-ticks:
			if e.turns.Load() == turn {
				return fmt.Errorf("envtest has one server, and another case has held it for the time-out of %s; close that case first", e.options.Timeout)
			}
		}
	}
}

// Stop ends all servers, also those that are leased. On an existing cluster it
// waits until the cases' namespaces are gone. It may be called again.
func (e *Engine) Stop() error {
	err := e.servers.stop()
	if e.ownsExtensions {
		return errors.Join(err, e.Extensions.Stop())
	}
	return err
}
