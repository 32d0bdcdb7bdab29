package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"

	"github.com/spf13/cobra"

	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/serve"
)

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
		Use:   "serve -f PATH [--crds PATH]",
		Short: "Try a class's variables in a browser",
		Long: `Serve a page with a form for the class's variables, which renders again as values change or
files are saved, and POST /api/v1/render for other programs. For a class that has
no Cluster, one is made up. The server asks for no password.`,
		Example: "  classcheck serve -f manifests --crds config/crd",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			a.startSpare(command.Context(), &flags.engineFlags)
			return a.serve(command.Context(), &flags)
		},
	}

	a.addInputFlags(command, &flags.inputFlags)
	command.Flags().StringVar(&flags.listen, "listen", "127.0.0.1:8080", "listen at `HOST:PORT`; port 0 takes a free one")
	command.Flags().StringArrayVar(&flags.allowedHosts, "allow-host", nil, "also answer requests for the host `NAME`, beside localhost and IP addresses; repeatable")
	return command
}

// serve serves the live page until it is interrupted.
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
	loaded, _, err := files.Load()
	a.printer.Notices(loaded.Notices...)
	if err != nil {
		return err
	}

	err = a.withEngine(ctx, &flags.engineFlags, func(ctx context.Context, running *engine.Engine) error {
		return a.listenAndServe(ctx, running, files, flags)
	})
	if errors.Is(err, errInterrupted) {
		return nil // An interrupt is the ordinary way to end this command.
	}
	return err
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

// listenAndServe listens at the address of --listen, prints its URL, and serves until ctx ends.
func (a *app) listenAndServe(ctx context.Context, running *engine.Engine, files *serve.Files, flags *serveFlags) error {
	var config net.ListenConfig
	listener, err := config.Listen(ctx, "tcp", flags.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}

	if address, isTCP := listener.Addr().(*net.TCPAddr); isTCP && !address.IP.IsLoopback() {
		a.printer.Notices(model.Warningf(model.Position{}, "whoever can reach this address can read the class and the Cluster"))
	}
	fmt.Fprintf(a.printer.Stdout, "http://%s/\n", listener.Addr())

	host, _, _ := net.SplitHostPort(flags.listen) // Listen has accepted the address.
	server := &serve.Server{
		Engine:  running,
		Files:   files,
		Hosts:   append(flags.allowedHosts, host),
		Timeout: flags.timeout,
	}
	return server.Serve(ctx, listener)
}
