// Package serve is the web server of `classcheck serve`. It has a live page with a form for
// a class's variables, and an API that renders for other programs.
package serve

import (
	"context"
	"errors"
	"net"
	"net/http"
	"runtime"
	"sync"
	"time"

	"github.com/classcheck/classcheck/internal/engine"
)

const (
	// slotsPerCore is how many renders may run or wait for each core, before a client is told to come back.
	slotsPerCore = 4
	// readTimeout is the time that a client has to send its request.
	readTimeout = 15 * time.Second
	// idleTimeout is how long a connection stays open between two requests.
	idleTimeout    = time.Minute
	maxHeaderBytes = 64 << 10
)

// A Server renders one input, with the changes that each request asks for.
type Server struct {
	Engine *engine.Engine
	Files  *Files
	// Hosts are the names by which the server may be reached, beside localhost and IP addresses.
	Hosts []string
	// Timeout is the engine's time-out for one step. It decides how long a response may take.
	Timeout time.Duration
	// Env has the values for ${VAR} that were given as flags. A copied test repeats them.
	Env map[string]string
	// StopsAtRunaway is for a server behind a Proxy. Only the end of its process frees the core that a runaway template holds.
	StopsAtRunaway bool

	// slots holds a token for each render that is running or waiting for the engine.
	slots chan struct{}
	// unfinished maps each *input.Class on which a lint rule did not finish to the lint.Finding that says so.
	unfinished sync.Map
}

// ErrRunaway is what Serve returns once a template has run past the time-out, if StopsAtRunaway is set.
var ErrRunaway = errors.New("a template is still running")

// Serve answers requests until ctx ends.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	handler := s.Handler()
	server := newHTTPServer(handler, s.Timeout)
	if !s.StopsAtRunaway {
		return serveUntilDone(ctx, server, listener)
	}

	// Shutdown lets the requests that are under way finish, the one that found the runaway too.
	stopped := make(chan struct{})
	stop := sync.OnceFunc(func() {
		_ = server.Shutdown(ctx)
		close(stopped)
	})
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(w, r)
		if s.Engine.Timeouts() > 0 {
			go stop()
		}
	})

	if err := serveUntilDone(ctx, server, listener); err != nil || ctx.Err() != nil {
		return err
	}
	<-stopped
	return ErrRunaway
}

// newHTTPServer returns a server with limits that suit renders. timeout is the engine's, for one step.
func newHTTPServer(handler http.Handler, timeout time.Duration) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: readTimeout,
		ReadTimeout:       readTimeout,
		IdleTimeout:       idleTimeout,
		// A render has two steps, installing the class and creating the Cluster, and may have to
		// wait for the other renders on its core. After that, a lint rule may take its own time-out.
		WriteTimeout:   readTimeout + (2*slotsPerCore+1)*timeout,
		MaxHeaderBytes: maxHeaderBytes,
	}
}

// serveUntilDone runs a server until ctx ends, or until it is shut down.
func serveUntilDone(ctx context.Context, server *http.Server, listener net.Listener) error {
	stop := context.AfterFunc(ctx, func() { _ = server.Close() })
	defer stop()

	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Handler returns the handler for all requests. None of its routes serves a file by name.
func (s *Server) Handler() http.Handler {
	s.slots = make(chan struct{}, slotsPerCore*runtime.GOMAXPROCS(0))

	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", s.handlePage)
	routes.HandleFunc("GET /revision", s.handleRevision)
	routes.HandleFunc("POST /form", jsonHandler(s, s.handleForm))
	routes.HandleFunc("POST /view", jsonHandler(s, s.handleView))
	routes.HandleFunc("POST /api/v1/render", jsonHandler(s, s.handleRender))
	return guard(s.Hosts, routes)
}

// tryTakeSlot takes a slot for a render, or returns false if all are taken. The caller frees it with freeSlot.
func (s *Server) tryTakeSlot() bool {
	select {
	case s.slots <- struct{}{}:
		return true
	default:
		return false
	}
}

// freeSlot gives back a slot that tryTakeSlot has taken.
func (s *Server) freeSlot() { <-s.slots }
