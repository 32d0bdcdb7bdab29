package cli

import (
	"cmp"
	"context"
	"errors"
	"net"

	"github.com/classcheck/classcheck/internal/cli/supervisor"
	"github.com/classcheck/classcheck/internal/serve"
)

// exitToBeReplaced is the exit code with which a worker of serve or of --watch asks for a new one. Users never see it.
const exitToBeReplaced = 75

// serveThroughWorkers runs serve in the process that the user started. It passes each request
// on to a worker, and starts another worker when a template has killed or blocked the last.
func (a *app) serveThroughWorkers(ctx context.Context, flags *serveFlags) error {
	ctx, stopCatching := supervisor.Interruptible(ctx)
	defer stopCatching()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	inner, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	defer inner.Close() //nolint:errcheck // This process accepts nothing on it.
	socket, err := inner.File()
	if err != nil {
		return err
	}
	defer socket.Close() //nolint:errcheck // The same.

	proxy := &serve.Proxy{Worker: inner.Addr().String(), Hosts: flags.hosts(), Timeout: flags.timeout}
	current := a.startServeWorker(ctx, proxy, supervisor.Service{Listener: socket})
	if !current.isReady {
		return current.wait()
	}

	listener, err := a.listenerFor(ctx, flags)
	if err != nil {
		stop()
		_ = current.wait()
		return err
	}
	served := make(chan error, 1)
	go func() {
		served <- proxy.Serve(ctx, listener)
		stop()
	}()

	for {
		err := current.wait()
		code, hasExited := errors.AsType[exitCode](err)
		switch {
		case ctx.Err() != nil:
			return <-served
		case !current.isReady, hasExited && code != exitToBeReplaced:
			return err
		case !hasExited:
			a.printer.Error(err)
			proxy.ReportCrash(err)
		}
		current = a.startServeWorker(ctx, proxy, supervisor.Service{Listener: socket, IsRestart: true})
	}
}

// A serveWorker is one process that renders for serve.
type serveWorker struct {
	// isReady is false if it ended before it took requests, as for a mistake in the flags.
	isReady bool
	// wait returns when it has ended: with its exitCode, or with the error that says what killed it.
	wait func() error
}

// startServeWorker starts a worker, and returns once that takes requests or has ended.
func (a *app) startServeWorker(ctx context.Context, proxy *serve.Proxy, service supervisor.Service) serveWorker {
	alive, markEnded := context.WithCancel(ctx)
	ended := make(chan error, 1)
	go func() {
		defer markEnded()
		code, err := supervisor.Run(ctx, a.arguments, service)
		ended <- cmp.Or[error](err, exitCode(code))
	}()

	return serveWorker{
		isReady: proxy.WaitForWorker(alive) == nil,
		wait:    func() error { return <-ended },
	}
}
