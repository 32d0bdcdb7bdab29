package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/check/lint/explore"
	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/safefile"
)

// initCommand returns the command `classcheck init`.
func (a *app) initCommand() *cobra.Command {
	var flags inputFlags
	command := &cobra.Command{
		Use:   "init [FILE] -f PATH [--crds PATH]",
		Short: "Write a first suite for a class",
		Long: `Write a suite with a test for each patch and each side of its condition, to FILE or else
to CLASS.test.yaml in the current folder. Long texts go into snapshots. If the input
has no Cluster, one is made up and written beside it. No file is ever overwritten.

The suite refers to the last --env-file, and gets a copy of each other value for ${VAR}.
A value that goes into a Secret is never copied; the suite has a stand-in for it.`,
		Example: "  classcheck init -f clusterclass.yaml -f cluster.yaml --crds config/crd --env-file vars.env",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, arguments []string) error {
			return a.init(command.Context(), &flags, arguments)
		},
	}

	a.addInputFlags(command, &flags)
	return command
}

// init writes a suite for the input and, if the input has no Cluster, a file with made-up ones.
func (a *app) init(ctx context.Context, flags *inputFlags, arguments []string) error {
	if err := requireFiles(flags.sources); err != nil {
		return err
	}
	if err := flags.requireTrace("init"); err != nil {
		return err
	}

	s, err := a.load(ctx, flags)
	a.printer.Notices(s.Notices...)
	if err != nil {
		return err
	}
	if len(s.Classes) == 0 {
		return errors.New("the input has no ClusterClass")
	}

	suitePath, err := newSuitePath(s.Classes[0], arguments)
	if err != nil {
		return err
	}
	d, err := newDraft(s, suitePath)
	if err != nil {
		return err
	}
	if err := d.selectOrWriteClusters(); err != nil {
		return err
	}

	if err := a.withEngine(ctx, &flags.engineFlags, d.write); err != nil {
		for _, file := range d.clusterFiles {
			_ = os.Remove(file) // We wrote it, and it is of no use without the suite.
		}
		return err
	}

	for _, file := range append(d.clusterFiles, suitePath) {
		a.printer.Status("wrote %s", file)
	}
	if len(d.snapshots) > 0 {
		a.printer.Status("wrote %s to %s", model.Count(len(d.snapshots), "snapshot"), filepath.Dir(d.snapshots[0]))
	}
	a.printer.Notices(append(d.warnings, d.notices()...)...)
	if len(flags.providers) > 0 {
		a.note("the suite starts a provider's manager, so run it with --enable-exec")
	}
	if len(flags.extensionCommands) > 0 {
		a.note("the suite starts an extension, so run it with --enable-exec")
	}
	return nil
}

// requireFiles returns an error if a suite could not read the input again, because some of it comes from a stream.
func requireFiles(sources input.Sources) error {
	for _, path := range slices.Concat(sources.Files, sources.CRDs, sources.EnvFiles) {
		if path == manifest.Stdin {
			return errors.New("a suite refers to its input, so that has to be in files and not on standard input")
		}
		if safefile.IsStream(path) {
			return fmt.Errorf("a suite refers to its input, so that has to be in files, and %s can be read only once", path)
		}
	}
	return nil
}

// newSuitePath returns where to write the suite: at the argument, or else in a file that is named
// after the class. It is an error if that file exists.
func newSuitePath(class *input.Class, arguments []string) (string, error) {
	path := filepath.Base(class.GetName()) + manifest.SuiteSuffix
	if len(arguments) > 0 {
		path = arguments[0]
	}

	if !strings.HasSuffix(path, manifest.SuiteSuffix) {
		return "", fmt.Errorf("the name of a suite must end in %s", manifest.SuiteSuffix)
	}
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s exists; name another file", path)
	}
	return path, suite.CheckSnapshotsAreFree(path)
}

// write runs the suite to learn what it can expect, and then saves it.
func (d *draft) write(ctx context.Context, running *engine.Engine) error {
	// The suite's commands are those of the flags. The extensions among them may be running already.
	runner := &suite.Runner{Engine: running, EnableExec: true, Extensions: d.flags.extensionCommands.list()}
	err := runner.Try(ctx, d.path, d.file(d.standIns()))
	if hasUnknownField(err) && !d.flags.isValidateSet() {
		// A new suite has to pass, so it can be strict only once the user has mended the input.
		d.validate = suite.ValidateWarn
		err = runner.Try(ctx, d.path, d.file(d.standIns()))
	}
	if err != nil {
		return d.causeOf(ctx, runner, err)
	}

	text, warnings, err := runner.Scaffold(ctx, d.path, d.file(d.standIns()), d.Secrets)
	if err != nil {
		return err
	}
	if err := safefile.Create(d.path, text, 0o644); err != nil {
		return err
	}

	// The suite is worth keeping even if a snapshot cannot be written.
	d.snapshots, err = runner.WriteSnapshots(ctx, d.path)
	if err != nil {
		warnings = append(warnings, model.Warningf(model.Position{File: d.path}, "%v", err))
	}
	d.warnings = warnings
	return nil
}

// hasUnknownField reports whether an error, which may be nil, has a refusal of strict validation.
func hasUnknownField(err error) bool {
	isUnknownField := func(problem model.Problem) bool { return problem.Reason == model.ReasonUnknownField }
	return err != nil && slices.ContainsFunc(model.ProblemsIn(err), isUnknownField)
}

// causeOf returns the error to show for a suite that did not run. The suite has values that init
// made up, so the user's input is blamed only if it fails without them.
func (d *draft) causeOf(ctx context.Context, runner *suite.Runner, suiteErr error) error {
	if len(d.standIns()) == 0 && len(d.examples) == 0 {
		return suiteErr
	}

	runs := runner.Engine.Run(ctx, d.clustersAndExamples())
	inputErr := runs.Err()
	switch {
	case isRejection(inputErr) && len(d.examples) > 0:
		return madeUpClusterError(runs)
	case inputErr != nil:
		return inputErr
	case len(d.standIns()) == 0:
		return suiteErr
	}

	// The stand-ins are the cause only if the suite runs without them.
	if err := runner.Try(ctx, d.path, d.file(nil)); err != nil {
		return err
	}
	return fmt.Errorf("the input is accepted, but not with the stand-in %q, which init puts in place of a Secret's value for %s; "+
		"give the real value as a ${VAR} in the last --env-file, which the suite refers to and does not copy",
		standIn, strings.Join(d.refusedStandIns(ctx, runner), ", "))
}

// refusedStandIns returns the stand-ins that each make the suite fail. If none does so alone, it returns all.
func (d *draft) refusedStandIns(ctx context.Context, runner *suite.Runner) []string {
	var refused []string
	for _, name := range d.standIns() {
		// This suite has real values, and is thrown away.
		if err := runner.Try(ctx, d.path, d.file([]string{name})); err != nil {
			refused = append(refused, name)
		}
	}
	if len(refused) == 0 {
		return d.standIns()
	}
	return refused
}

// madeUpClusterError returns the error for made-up Clusters that are rejected, and says that they are made up.
// It is a rejection only if the class or the flags are at fault, whatever the made-up values are.
func madeUpClusterError(runs engine.Runs) error {
	var problems []model.Problem
	isUsersFault := false
	for _, run := range runs {
		if run.Install.Err != nil {
			return runs.Err()
		}

		for _, step := range run.Clusters {
			for _, finding := range explore.Excuse(lint.Rejections(step.Err), step) {
				isInMadeUpCluster := finding.Position == step.Cluster.Position()
				isFromFlag := strings.HasPrefix(finding.File, varLabel(""))
				if isFromFlag || (finding.Severity == lint.Error && !isInMadeUpCluster) {
					isUsersFault = true
				}
			}
			if step.Err != nil {
				problems = append(problems, model.ProblemsIn(step.Err)...)
			}
		}
	}

	for i, problem := range problems {
		problems[i] = problem.WithHint(" (init made the Cluster up; give a real one with -f, or set a variable with --var)")
	}
	if isUsersFault {
		return model.Reject(problems...)
	}
	return model.Lack(problems...)
}
