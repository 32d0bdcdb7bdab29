package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/classcheck/classcheck/internal/check/config"
	"github.com/classcheck/classcheck/internal/check/repo"
	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/engine/backend"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/report"
	"github.com/classcheck/classcheck/internal/report/html"
	"github.com/classcheck/classcheck/internal/safefile"
)

// checkFlags are the flags of `classcheck check`.
type checkFlags struct {
	lintFlags
	baseRef     string
	testData    bool
	writeConfig bool
}

// checkCommand returns the command `classcheck check`.
func (a *app) checkCommand() *cobra.Command {
	var flags checkFlags
	command := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Judge every class, plain flavor and suite of a repository",
		Long: `Find the CRDs, classes, Clusters, plain flavors and suites at or below DIR, by default the
current folder, and judge each. A ${VAR} that is not given gets a value from the repository's
examples, or a made-up one. The environment is never read, and nothing is written.

The exit code is 1 if a target failed, or else 2 if one could not be judged.`,
		Example: `  classcheck check
  classcheck check --base-ref origin/main -o github`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, arguments []string) error {
			root := "."
			if len(arguments) > 0 {
				root = filepath.Clean(arguments[0])
			}
			if err := a.configureSettings(command, &flags.inputFlags, root); err != nil {
				return err
			}
			if err := flags.files.clear(slices.Concat(flags.sourcePaths(), flags.connectionPaths())); err != nil {
				return err
			}

			return a.check(command.Context(), &flags, root)
		},
	}

	set := command.Flags()
	set.SortFlags = false
	set.StringVar(&flags.baseRef, "base-ref", "", "fail only on findings that the commit `REF` does not have, and review what has changed since")
	set.BoolVar(&flags.testData, "test-data", false, "judge the data of tests too, such as that below test/e2e")
	set.BoolVar(&flags.writeConfig, "write-config", false, "write what was found to "+config.FileName+", for editing")
	flags.addLintFlags(command)
	flags.addSettingFlags(command, suite.ValidateStrict, suite.ValidateWarn)
	flags.addBootstrapSizeFlag(command)
	flags.addReportFlags(command, report.Formats(report.Repository{}))
	return command
}

// check judges the repository at root, and reports the result.
func (a *app) check(ctx context.Context, flags *checkFlags, root string) error {
	search, err := flags.search("check")
	if err != nil {
		return err
	}
	options, err := a.repositoryOptions(&flags.inputFlags, root)
	if err != nil {
		return err
	}
	options.TestData = flags.testData
	options.Strict = flags.strict
	options.Explore = search

	if flags.writeConfig && flags.config.Path != "" {
		return fmt.Errorf("--write-config: %s is there already, and is not overwritten", flags.config.Path)
	}

	result, err := repo.Check(ctx, options)
	if err != nil {
		// Nothing has been judged, so this is no verdict even if a file that a flag names is at fault.
		a.printer.Error(err)
		return exitCode(exitUnjudged)
	}
	a.printer.Hide(result.Secrets)
	if flags.baseRef != "" {
		if err := result.Since(ctx, flags.baseRef); err != nil {
			return err
		}
		a.printer.Hide(result.Secrets)
	}

	results := report.Repository{Result: result, BaseRef: flags.baseRef, Verbose: a.printer.Verbose}
	a.printer.Notices(slices.DeleteFunc(result.Notes, func(notice model.Notice) bool { return notice.Kind == model.Note && !results.Verbose })...)
	for _, line := range results.LeftOutLines() {
		a.note("%s", line)
	}
	if len(result.Targets) == 0 {
		return model.Lack(model.Problem{Position: model.Position{File: root}, Message: "there is no class, plain Cluster or suite here to judge"})
	}

	if flags.writeConfig {
		if err := a.writeConfig(result, root); err != nil {
			return err
		}
	}
	page := html.Page{Title: "classcheck check", Files: result.Files, Texts: result.Texts}
	if err := a.writeReports(&flags.reportFlags, results, page); err != nil {
		return err
	}

	switch {
	case result.Count(suite.Failed) > 0:
		return exitCode(exitAtFault)
	case slices.ContainsFunc(result.Targets, (*repo.Target).IsError):
		return exitCode(exitUnjudged)
	default:
		return nil
	}
}

// repositoryOptions checks the flags that check and diff share, and turns them into options.
func (a *app) repositoryOptions(flags *inputFlags, root string) (repo.Options, error) {
	settings, err := flags.settings()
	if err != nil {
		return repo.Options{}, err
	}
	settings.Streams = &manifest.Streams{}
	if slices.Contains(settings.CRDs, manifest.Stdin) {
		return repo.Options{}, errors.New("check does not read standard input; give --crds a file")
	}

	return repo.Options{
		Root:       root,
		Config:     flags.config,
		Settings:   settings,
		EnableExec: flags.enableExec,
		KeepsCRDs:  flags.backend != backend.Embedded,
		WithEngine: func(ctx context.Context, work func(context.Context, *engine.Engine) error) error {
			defer engine.ForgetFeatureGates()
			return a.withEngine(ctx, &flags.engineFlags, work)
		},
		Progress: func(total int) (step, finish func()) {
			progress := a.startProgress("cases", total)
			return progress.step, progress.finish
		},
	}, nil
}

// writeConfig writes what a check has found to a new configuration file.
func (a *app) writeConfig(result *repo.Result, root string) error {
	text, err := result.Draft()
	if err != nil {
		return err
	}

	path := filepath.Join(root, config.FileName)
	if err := safefile.Create(path, text, 0o644); err != nil {
		return err
	}
	a.printer.Status("wrote %s", path)
	return nil
}
