package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/classcheck/classcheck/internal/check/config"
	"github.com/classcheck/classcheck/internal/check/lint/linter"
	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/filewatch"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// errNeedsNewWorker ends a round of --watch that this process cannot run.
var errNeedsNewWorker = errors.New("the configuration or the feature gates have changed, and hold for a whole process; start the command again")

// A watching is the state of a command that runs with --watch. One run of the command is a round.
type watching struct {
	// engine serves all rounds, so that its servers stay.
	engine *engine.Engine
	files  *filewatch.Watcher
	tests  *suite.History
	lints  *linter.History
	// gates are the feature gates of the first round of tests, or nil before that.
	gates input.FeatureGates
}

// A watchMemo is what a worker of --watch leaves for the one that takes its place.
type watchMemo struct {
	// Seen are the files as they were for the last round. The next worker waits until they differ, since
	// that round may have killed this one. Without any, it runs at once.
	Seen filewatch.Revisions
}

// addWatchFlag adds --watch to a command.
func addWatchFlag(command *cobra.Command, watch *bool) {
	command.Flags().BoolVar(watch, "watch", false, "stay, and run again what a saved file can affect, until Ctrl-C")
}

// watch runs a round, and another after each change to the paths or to the files that a round has read, until it is interrupted.
func (a *app) watch(ctx context.Context, flags *engineFlags, reports reportFiles, paths []string, round func(context.Context) error) error {
	if slices.Contains(paths, manifest.Stdin) {
		return errors.New("--watch reads the input again when it changes, so it has to be in files and not on standard input")
	}

	files := &filewatch.Watcher{Outputs: []string{os.Stdout.Name()}}
	for _, report := range reports.list {
		files.Outputs = append(files.Outputs, report.path)
	}
	if a.worker != nil {
		var memo watchMemo
		_ = json.Unmarshal([]byte(*a.worker.Service.Memo), &memo) // The first worker has none.
		files.Seen = memo.Seen
		files.OnChange = a.leaveMemo
		a.leaveMemo(files.Seen)
	}
	runsAtOnce := len(files.Seen) == 0
	files.Add(append(paths, flags.configToWatch())...)

	err := a.withEngine(ctx, flags, func(ctx context.Context, running *engine.Engine) error {
		a.watching = &watching{engine: running, files: files, tests: &suite.History{Watch: files.Add}, lints: &linter.History{}}
		return a.runRounds(ctx, flags, runsAtOnce, round)
	})
	switch {
	case errors.Is(err, errInterrupted):
		return nil // An interrupt is the ordinary way to end this command.
	case errors.Is(err, errNeedsNewWorker) && a.worker != nil:
		a.leaveMemo(nil)
		return exitCode(exitToBeReplaced)
	default:
		return err
	}
}

// configToWatch returns the path of the configuration, or else the path at which one may be saved.
func (f *configFlags) configToWatch() string { return cmp.Or(f.config.Path, config.FileName) }

// checkConfig reads the configuration file again, and returns any mistake in it.
// Call it before asking for a new worker, which would exit on that mistake and so end the watch.
func (f *configFlags) checkConfig() error {
	trial := configFlags{configPath: f.configPath}
	return trial.readConfig(".")
}

// leaveMemo tells the supervisor what the next worker has to know.
func (a *app) leaveMemo(seen filewatch.Revisions) {
	a.worker.Remember(model.JSON(watchMemo{Seen: seen}))
}

// runRounds runs rounds until ctx ends, or until another process has to go on.
func (a *app) runRounds(ctx context.Context, flags *engineFlags, runsAtOnce bool, round func(context.Context) error) error {
	for isFirst := true; ; isFirst = false {
		if !isFirst || !runsAtOnce {
			if err := a.waitForChange(ctx, flags); err != nil {
				return err
			}
		}

		a.printer.ResetWarnings()
		err := round(ctx)
		if ctx.Err() != nil || errors.Is(err, errNeedsNewWorker) {
			return err
		}
		if err != nil {
			a.fail(err)
		}
		// Work that was abandoned keeps a core busy, and only the end of the process stops it.
		if a.watching.engine.HasRunaway() && a.worker != nil && flags.checkConfig() == nil {
			return exitCode(exitToBeReplaced)
		}
	}
}

// waitForChange returns once a file has been saved, and a round can run.
func (a *app) waitForChange(ctx context.Context, flags *engineFlags) error {
	isConfigChanged := false
	for {
		a.printer.Status("waiting for a change; Ctrl-C ends")
		changed, err := a.watching.files.Wait(ctx)
		if err != nil {
			return err
		}
		a.watching.tests.Changed(changed)
		a.printer.Status("")
		a.printer.Status("changed: %s", model.List(filewatch.Names(changed)))

		isConfigChanged = isConfigChanged || slices.Contains(changed, flags.configToWatch())
		if !isConfigChanged {
			return nil
		}
		if err := flags.checkConfig(); err != nil {
			a.printer.Error(err)
			continue
		}
		return errNeedsNewWorker
	}
}

// work runs one round's work on the watch's engine. Unlike withEngine, it leaves the servers running.
func (w *watching) work(ctx context.Context, work func(context.Context, *engine.Engine) error) error {
	err := work(ctx, w.engine)
	if ctx.Err() != nil {
		return errInterrupted
	}
	return err
}

// useGates returns errNeedsNewWorker if an earlier round has had other feature gates.
func (w *watching) useGates(gates input.FeatureGates) error {
	if w.gates != nil && !maps.Equal(w.gates, gates) {
		return errNeedsNewWorker
	}
	w.gates = gates
	return nil
}

// noteReused says how many results of a round come from an earlier one. nouns is what they are results for.
func (a *app) noteReused(count int, nouns string) {
	if count > 0 {
		a.printer.Status("not run again, since no change affects them: %d of the %s", count, nouns)
	}
}
