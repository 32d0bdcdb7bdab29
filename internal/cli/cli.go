// Package cli is the classcheck command: it reads flags, calls the engine and prints.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/classcheck/classcheck/internal/cli/supervisor"
	"github.com/classcheck/classcheck/internal/engine/provider"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/report"
)

// The exit codes, one for each of the three outcomes.
const (
	// exitFine means that the input passed.
	exitFine = 0
	// exitAtFault means that the input is at fault.
	exitAtFault = 1
	// exitUnjudged means that the input could not be judged.
	exitUnjudged = 2
)

// exitCode is an error that sets the exit code and prints nothing. A command returns it when its
// report has already told the user what is wrong.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// app holds what the commands need from their process.
type app struct {
	stdin io.Reader
	// printer writes to standard output and standard error.
	printer *report.Printer
	// environment has the process's environment variables, as KEY=VALUE.
	environment []string
	// arguments are the command line, without the program's name.
	arguments []string
	// worker is nil in the process that the user started.
	worker *supervisor.Worker
	// extensions is nil until extensionLauncher is called.
	extensions *provider.Extensions
	// watching is nil without --watch.
	watching *watching
}

// Main runs the command line of this process and returns its exit code.
//
// For most commands it is called twice. In the process that the user started, it starts a worker
// process and supervises it. In the worker, it runs the command.
func Main() int {
	a := &app{
		stdin: os.Stdin,
		printer: &report.Printer{
			Stdout: os.Stdout,
			Stderr: os.Stderr,
			Colour: isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "",
		},
		environment: os.Environ(),
	}

	a.worker = supervisor.AsWorker()
	if a.worker != nil {
		a.printer.Stderr = a.worker.Stderr
	}
	tuneCollector()

	ctx := context.Background()
	arguments := os.Args[1:]
	if a.worker == nil && supervisor.Supported && mayRunTemplates(arguments) && !a.startsOwnWorkers(arguments) {
		return a.runInWorker(ctx, arguments)
	}

	code := a.run(ctx, arguments)
	// This is not deferred. After a panic the supervisor would take the exit for a normal one, and print nothing.
	if a.worker != nil {
		a.worker.Finish()
	}
	return code
}

// mayRunTemplates reports whether a command line needs a worker, because it may run a class's
// templates. In doubt it says yes, since a worker can run any command.
func mayRunTemplates(arguments []string) bool {
	if len(arguments) == 0 {
		return false
	}

	switch arguments[0] {
	case "", "version", "help", "-h", "--help", "completion", cobra.ShellCompRequestCmd, cobra.ShellCompNoDescRequestCmd:
		return false
	default:
		return true
	}
}

// startsOwnWorkers reports whether a command line is that of serve, which goes on with a new worker when one dies.
func (a *app) startsOwnWorkers(arguments []string) bool {
	if !slices.Contains(arguments, serveCommandName) {
		return false
	}
	command, _, err := a.rootCommand().Find(arguments)
	return err == nil && command.Name() == serveCommandName
}

// runInWorker runs a command line in a worker process, and returns the exit code.
// A worker of --watch leaves a memo, and is replaced if it asks for that or if the input has killed it.
func (a *app) runInWorker(ctx context.Context, arguments []string) int {
	var memo string
	for {
		code, err := supervisor.Run(ctx, arguments, supervisor.Service{Memo: &memo})
		if err != nil {
			code = a.fail(err)
		}
		if memo == "" || (code != exitToBeReplaced && !isRejection(err)) {
			return code
		}
	}
}

// run runs a command line in this process, and returns the exit code.
func (a *app) run(ctx context.Context, arguments []string) int {
	defer a.stopExtensions()

	a.arguments = arguments
	root := a.rootCommand()
	root.SetArgs(arguments)

	command, err := root.ExecuteContextC(ctx)
	if err != nil {
		clearReportsAfterError(command, arguments)
		return a.fail(err)
	}
	return exitFine
}

// fail prints an error, and returns the exit code that goes with it.
func (a *app) fail(err error) int {
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}

	a.printer.Error(err)
	if isRejection(err) && !model.IsUncertain(err) {
		return exitAtFault
	}
	return exitUnjudged
}

// isRejection reports whether err says that the input is at fault.
func isRejection(err error) bool {
	_, rejected := errors.AsType[*model.Rejection](err)
	return rejected
}

// rootCommand returns the command classcheck, with all its subcommands.
func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "classcheck",
		Short: "See and test what Cluster API makes of a ClusterClass, without a cluster",
		Long: `classcheck runs Cluster API's own webhooks and topology controllers on a ClusterClass,
against Kubernetes' own API server code, inside this program.

Results go to standard output, everything else to standard error.
Exit codes: 0 fine, 1 the input is at fault, 2 it could not be judged.`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}

	root.PersistentFlags().BoolVar(&a.printer.Verbose, "verbose", false, "also print the notes that ask nothing of you")
	root.SetIn(a.stdin)
	root.SetOut(a.printer.Stdout)
	root.SetErr(a.printer.Stderr)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
	})

	root.AddCommand(
		a.checkCommand(),
		a.renderCommand(),
		a.explainCommand(),
		a.describeCommand(),
		a.migrateCommand(),
		a.bootstrapCommand(),
		a.lintCommand(),
		a.testCommand(),
		a.diffCommand(),
		a.initCommand(),
		a.serveCommand(),
		a.versionCommand(),
	)
	return root
}
