package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"

	"github.com/spf13/cobra"

	"github.com/classcheck/classcheck/internal/cli/supervisor"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/serve"
)

// serveCommandName is the name of the command that serves the live page.
const serveCommandName = "serve"

// serveFlags are the flags of `classcheck serve`.
type serveFlags struct {
	inputFlags
	listen       string
	allowedHosts []string
}

// serveCommand returns the command `classcheck serve`.
func (a *app) serveCommand() *cobra.Command {
	var flags serveFlags
	command := &cobra.Command{
		Use:   serveCommandName + " -f PATH [--crds PATH]",
		Short: "Try a class's variables in a browser",
		Long: `Serve a page with a form for the class's variables, which renders again as values change or
files are saved, and POST /api/v1/render for other programs. For a class that has
no Cluster, one is made up. The server asks for no password.`,
		Example: "  classcheck serve -f manifests --crds config/crd",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if a.worker == nil && supervisor.Supported {
				return a.serveThroughWorkers(command.Context(), &flags)
			}
			return a.serve(command.Context(), &flags)
		},
	}

	a.addInputFlags(command, &flags.inputFlags)
	command.Flags().StringVar(&flags.listen, "listen", "127.0.0.1:8080", "listen at `HOST:PORT`; port 0 takes a free one")
	command.Flags().StringArrayVar(&flags.allowedHosts, "allow-host", nil, "also answer requests for the host `NAME`, beside localhost and IP addresses; repeatable")
	return command
}

// hosts returns the names under which the server answers, beside localhost and IP addresses.
func (f *serveFlags) hosts() []string {
	host, _, _ := net.SplitHostPort(f.listen) // Listening reports a wrong address.
	return append(slices.Clone(f.allowedHosts), host)
}

// serve renders for the live page, in this process, until it is interrupted.
func (a *app) serve(ctx context.Context, flags *serveFlags) error {
	paths := flags.sourcePaths()
	if slices.Contains(paths, manifest.Stdin) {
		return errors.New("the input is read again when it changes, so it has to be in files and not on standard input")
	}
	if err := flags.requireTrace("serve"); err != nil {
		return err
	}

	files := &serve.Files{
		Paths: paths,
		Load: func() (*input.Input, []*input.Cluster, error) {
			return a.loadForServing(ctx, &flags.inputFlags)
		},
	}

	// Later errors are shown on the page, but the first load must succeed. What is wrong from the
	// start is more likely in the flags than in a file that is about to be mended.
	if a.worker == nil || !a.worker.Service.IsRestart {
		loaded, _, err := files.Load()
		a.printer.Notices(loaded.Notices...)
		if err != nil {
			return err
		}
	}

	env, err := parseEnv("--env", flags.env)
	if err != nil {
		return err
	}
	server := &serve.Server{Files: files, Hosts: flags.hosts(), Timeout: flags.timeout, Env: env, StopsAtRunaway: a.worker != nil}

	err = a.withEngine(ctx, &flags.engineFlags, func(ctx context.Context, running *engine.Engine) error {
		listener, err := a.listenerFor(ctx, flags)
		if err != nil {
			return err
		}
		server.Engine = running
		return server.Serve(ctx, listener)
	})
	switch {
	case errors.Is(err, errInterrupted):
		return nil // An interrupt is the ordinary way to end this command.
	case errors.Is(err, serve.ErrRunaway):
		return exitCode(exitToBeReplaced)
	default:
		return err
	}
}

// loadForServing reads the input, and returns the Clusters that the page offers.
// It returns an input even with an error.
func (a *app) loadForServing(ctx context.Context, flags *inputFlags) (*input.Input, []*input.Cluster, error) {
	s, err := a.load(ctx, flags)
	if err != nil {
		return s.Input, nil, err
	}

	_, err = s.selectOrMakeUpClusters()
	return s.Input, s.clustersAndExamples(), err
}

// listenerFor returns the socket for this process's requests. A worker has it from its supervisor.
// Any other process listens at the address of --listen, and prints its URL.
func (a *app) listenerFor(ctx context.Context, flags *serveFlags) (net.Listener, error) {
	if a.worker != nil {
		return net.FileListener(a.worker.Service.Listener)
	}

	var config net.ListenConfig
	listener, err := config.Listen(ctx, "tcp", flags.listen)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}

	if address, isTCP := listener.Addr().(*net.TCPAddr); isTCP && !address.IP.IsLoopback() {
		a.printer.Notices(model.Warningf(model.Position{}, "whoever can reach this address can read the class and the Cluster"))
	}
	fmt.Fprintf(a.printer.Stdout, "http://%s/\n", listener.Addr())
	return listener, nil
}
