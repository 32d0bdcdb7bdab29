package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/classcheck/classcheck/internal/check/lint/explore"
	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/migrate"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/report"
	"github.com/classcheck/classcheck/internal/report/html"
)

// migrateFlags are the flags of `classcheck migrate`.
type migrateFlags struct {
	inputFlags
	write, partial bool
	suites         []string
	search         explore.Options
}

// migrateCommand returns the command `classcheck migrate`.
func (a *app) migrateCommand() *cobra.Command {
	var flags migrateFlags
	command := &cobra.Command{
		Use:   "migrate -f PATH [--crds PATH] [--write]",
		Short: "Move a class or a flavor to v1beta2, and prove that nothing changes",
		Long: `Convert the objects of Cluster API and of kubeadm's providers from v1beta1, with the patches
for them, and print the changes as a unified diff. Comments, key order, quotes and ${VAR}s stay.

Cluster API then has to make the same objects from the old input and the new, for many values.
What cannot be converted or proved is listed, and exits 1.`,
		Example: "  classcheck migrate -f clusterclass.yaml -f cluster.yaml --crds config --env-file vars.env --write",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := flags.check(); err != nil {
				return err
			}
			return a.withEngine(command.Context(), &flags.engineFlags, func(ctx context.Context, running *engine.Engine) error {
				return a.migrate(ctx, running, &flags)
			})
		},
	}

	a.addInputFlags(command, &flags.inputFlags)
	set := command.Flags()
	set.BoolVar(&flags.write, "write", false, "change the files, all or none, in place of printing the diff")
	set.BoolVar(&flags.partial, "partial", false, "with --write, change them even if something is not converted or not proved")
	set.StringArrayVar(&flags.suites, "suite", nil, "take further cases from the suites at or below `PATH`, by default the current folder; repeatable")
	set.IntVar(&flags.search.Limit, "explore-limit", 100, "the most cases of the search through each class's variables")
	return command
}

// check refuses flags that make no sense for a migration.
func (f *migrateFlags) check() error {
	switch {
	case f.partial && !f.write:
		return errors.New("--partial needs --write")
	case f.search.Limit < 1:
		return errors.New("--explore-limit must be at least 1")
	case f.cluster != "" || len(f.vars)+len(f.unsetVars) > 0:
		return errors.New("migrate converts all of its input as it is written, so it takes no --cluster, --var or --unset-var")
	default:
		return f.requireTrace("migrate")
	}
}

// migrate converts the input, proves the result, and prints or writes it.
func (a *app) migrate(ctx context.Context, running *engine.Engine, flags *migrateFlags) error {
	sources, err := a.sources(&flags.inputFlags)
	if err != nil {
		return err
	}

	// The current folder need not have a suite.
	cases, _, _ := suite.Load(".")
	if len(flags.suites) > 0 {
		cases, _, err = suite.Load(flags.suites...)
		if err != nil {
			return err
		}
	}

	result, err := migrate.Run(ctx, migrate.Options{
		Sources: sources,
		Suites:  cases,
		Explore: flags.search,
		Engine:  running,
		Progress: func(total int) (step, finish func()) {
			progress := a.startProgress("cases", total)
			return progress.step, progress.finish
		},
	})
	a.printer.Hide(result.Secrets)
	if err != nil {
		return err
	}
	return a.finishMigration(result, flags)
}

// finishMigration prints or writes a result, and says what has been proved.
func (a *app) finishMigration(result *migrate.Result, flags *migrateFlags) error {
	isWritten := flags.write && !result.IsRendered && (len(result.Problems) == 0 || flags.partial)
	if isWritten {
		if err := result.Write(); err != nil {
			return fmt.Errorf("--write: %w", err)
		}
		for _, f := range result.Files {
			a.printer.Status("wrote %s", f.Path)
		}
	} else if err := a.printer.Report("text", report.Migration{Result: result}, html.Page{}); err != nil {
		return err
	}

	a.printer.Notices(result.Notices...)
	for _, problem := range result.Proof.Unreached {
		a.printer.Notices(model.Notice{Kind: model.Warning, Problem: problem})
	}
	if len(result.Problems) > 0 {
		a.printer.Error(model.Reject(result.Problems...))
	}
	a.printer.Status("%s", report.Migration{Result: result}.Outcome(flags.write && !isWritten))

	if len(result.Problems) > 0 {
		return exitCode(exitAtFault)
	}
	return nil
}
