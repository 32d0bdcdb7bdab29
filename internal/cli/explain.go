package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/classcheck/classcheck/internal/check/expect"
	"github.com/classcheck/classcheck/internal/check/explain"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/report"
	"github.com/classcheck/classcheck/internal/report/html"
)

// explainFlags are the flags of `classcheck explain`.
type explainFlags struct {
	inputFlags
	format string
}

// explainCommand returns the command `classcheck explain`.
func (a *app) explainCommand() *cobra.Command {
	var flags explainFlags
	command := &cobra.Command{
		Use:   "explain [ROLE [PATH]] -f PATH [--crds PATH]",
		Short: "Show who wrote each value",
		Long: `Show each field's value, its source (template, patch, default or topology) with file
and line, the variables that its patch read, and the values that it had before.

ROLE is one of these, where NAME may be *:
  cluster
  infrastructure
  controlPlane[/infrastructure|/healthCheck]
  machineDeployment/NAME[/infrastructure|/bootstrap|/healthCheck]
  machinePool/NAME[/infrastructure|/bootstrap]`,
		Example: `  classcheck explain controlPlane -f manifests --crds config/crd
  classcheck explain 'machineDeployment/*/infrastructure' spec.template.spec.disk -f manifests --crds config/crd`,
		Args: cobra.MaximumNArgs(2),
		RunE: func(command *cobra.Command, arguments []string) error {
			return a.explain(command.Context(), &flags, arguments)
		},
	}

	a.addInputFlags(command, &flags.inputFlags)
	addChoice(command, &flags.format, "output", "o", "the format", report.Formats(report.Explanation{})...)
	return command
}

// explain runs the input, and prints the source of each field that the arguments ask for.
func (a *app) explain(ctx context.Context, flags *explainFlags, arguments []string) error {
	question, err := parseExplainArguments(arguments)
	if err != nil {
		return err
	}
	if err := flags.requireTrace("explain"); err != nil {
		return err
	}

	page := html.Page{Title: "classcheck explain", Chosen: question.Role}
	s, runs, err := a.reconcileThen(ctx, &flags.inputFlags, func(ctx context.Context, running *engine.Engine, runs engine.Runs) error {
		if flags.format == report.HTML {
			drawClusters(ctx, &page, running, runs)
		}
		return nil
	})
	if err != nil {
		return err
	}
	objects, err := explain.Answer(topologiesOf(runs), question)
	if err != nil {
		return err
	}

	page.Texts = s.Texts
	return a.printer.Report(flags.format, report.Explanation(objects), page)
}

// parseExplainArguments parses [ROLE [PATH]].
func parseExplainArguments(arguments []string) (explain.Question, error) {
	if len(arguments) == 0 {
		return explain.Question{}, nil
	}

	role, err := model.ParseRole(arguments[0])
	if err != nil {
		return explain.Question{}, err
	}
	if len(arguments) == 1 {
		return explain.Question{Role: role}, nil
	}

	path, err := expect.ParsePath(arguments[1])
	if err != nil {
		return explain.Question{}, err
	}
	return explain.Question{Role: role, Path: &path}, nil
}
