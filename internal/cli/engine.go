package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/classcheck/classcheck/internal/cli/supervisor"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/model"
)

// errInterrupted is the error of a command that a signal, such as Ctrl-C, has stopped.
var errInterrupted = errors.New("interrupted")

// withEngine makes an engine, and calls work with it and with a context that an interrupt ends.
// By the time it returns it has stopped every server and deleted every namespace, also after an interrupt.
func (a *app) withEngine(ctx context.Context, flags *engineFlags, work func(context.Context, *engine.Engine) error) error {
	if a.watching != nil {
		return a.watching.work(ctx, work)
	}

	running, err := a.newEngine(flags)
	if err != nil {
		return err
	}
	if running.Management != nil {
		a.note("using the cluster at %s", running.Management.Config.Host)
	}

	ctx, stopCatching := supervisor.Interruptible(ctx)
	defer stopCatching()
	secondInterrupt, stopCounting := supervisor.SecondInterrupt()
	defer stopCounting()
	if a.worker != nil {
		// Deleting our namespaces on an existing cluster may take minutes, and an interrupt must not cut that short.
		a.worker.WaitForCleanUp(running.Management != nil)
		stopWatching := context.AfterFunc(ctx, a.worker.Interrupted)
		defer stopWatching()
	}

	err = work(ctx, running)
	if ctx.Err() != nil {
		err = errInterrupted
	}

	stopErr := a.stopEngine(running, secondInterrupt)
	if err == nil {
		return stopErr
	}

	// The error of the work decides the exit code, but the user must also hear what was left behind.
	if stopErr != nil {
		a.printer.Error(stopErr)
	}
	return err
}

// newEngine makes the engine that the flags describe. In a worker, the engine tells the
// supervisor what it is working on.
func (a *app) newEngine(flags *engineFlags) (*engine.Engine, error) {
	options, err := flags.engineOptions()
	if err != nil {
		return nil, err
	}

	options.Extensions = a.extensionLauncher(flags)
	if a.worker != nil {
		options.Watch = a.worker.Watch
		options.OnCases = a.worker.AllowCases
	}
	return engine.New(options)
}

// stopEngine stops the engine. An existing cluster may take minutes to delete our namespaces,
// so it says what it is waiting for, and stops waiting when giveUp is closed.
func (a *app) stopEngine(running *engine.Engine, giveUp <-chan struct{}) error {
	cluster := running.Management
	if cluster == nil || len(cluster.Remaining()) == 0 {
		return running.Stop()
	}

	remaining := func() string { return strings.Join(cluster.Remaining(), ", ") }
	if cluster.KeepNamespaces {
		a.note("kept the namespaces %s; delete their Clusters first", remaining())
	} else {
		a.note("waiting until the namespaces %s are gone; a second Ctrl-C leaves them", remaining())
	}

	stopped := make(chan error, 1)
	go func() { stopped <- running.Stop() }()

	select {
	case err := <-stopped:
		return err
	case <-giveUp:
		return fmt.Errorf("left the namespaces %s on the cluster; delete their Clusters first", remaining())
	}
}

// note prints a note that is about no particular file.
func (a *app) note(format string, arguments ...any) {
	a.printer.Notices(model.Notef(model.Position{}, format, arguments...))
}
