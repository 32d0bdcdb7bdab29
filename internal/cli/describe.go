package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/classcheck/classcheck/internal/check/describe"
	"github.com/classcheck/classcheck/internal/check/describe/clusterschema"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/engine/backend"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/report"
	"github.com/classcheck/classcheck/internal/report/html"
)

// describeFlags are the flags of `classcheck describe`.
type describeFlags struct {
	inputFlags
	format string
	// checkedFile, if set, is compared with the output.
	checkedFile string
}

// describeCommand returns the command `classcheck describe`.
func (a *app) describeCommand() *cobra.Command {
	var flags describeFlags
	command := &cobra.Command{
		Use:   "describe [CLASS...] -f PATH",
		Short: "Print the reference of a class's variables, or a JSON Schema for its Clusters",
		Long: `Print each variable and property of a class with its type, default, limits and
description, and the patches and fields that it reaches. It needs no Cluster, no CRDs
and no templates. A CLASS is NAME or NAMESPACE/NAME; by default, all are described.

-o markdown is for a repository's documentation. With -o jsonschema, an editor can
complete and check a Cluster of the class.`,
		Example: `  classcheck describe -f clusterclass.yaml
  classcheck describe -f clusterclass.yaml -o markdown > docs/variables.md
  classcheck describe -f clusterclass.yaml -o markdown --check docs/variables.md
  classcheck describe -f clusterclass.yaml -o jsonschema > cluster.schema.json`,
		RunE: func(command *cobra.Command, classNames []string) error {
			if err := flags.check(command, classNames); err != nil {
				return err
			}
			return a.describe(command.Context(), &flags, classNames)
		},
	}

	a.addInputFlags(command, &flags.inputFlags)
	addChoice(command, &flags.format, "output", "o", "the format", report.Formats(report.Reference{})...)
	command.Flags().StringVar(&flags.checkedFile, "check", "", "print nothing, and exit 1 unless `FILE` has what would be printed")
	return command
}

// check refuses the flags and arguments that do not go together.
func (f *describeFlags) check(command *cobra.Command, classNames []string) error {
	switch {
	case f.backend == backend.Existing:
		return errors.New("describe judges the variables on a server of its own, and cannot use --backend existing")
	case len(f.vars)+len(f.unsetVars) > 0:
		return errors.New("describe shows a class, which --var and --unset-var do not change")
	case f.cluster != "" && len(classNames) > 0:
		return errors.New("choose the class either by its name or with --cluster")
	case command.Flags().Changed("check") && f.checkedFile == "":
		return errors.New("--check takes the name of a file")
	default:
		return nil
	}
}

// describe prints the reference of the chosen classes, or compares it with a file.
func (a *app) describe(ctx context.Context, flags *describeFlags, classNames []string) error {
	subjects, err := a.admitVariables(ctx, flags, classNames)
	if err != nil {
		return err
	}

	var reference report.Reference
	for _, subject := range subjects {
		class := subject.Describe()
		if class.HasUnreadPatches {
			a.printer.Notices(model.Warningf(subject.Class.Position(), "a patch of %s does not parse; classcheck lint says which", subject.Class.Title()))
		}
		reference.Classes = append(reference.Classes, class)
	}
	if flags.format == report.JSONSchema {
		reference.Schema, err = clusterschema.New(subjects)
		if err != nil {
			return err
		}
	}

	if flags.checkedFile != "" {
		return a.checkIsCurrent(flags.checkedFile, flags.format, reference)
	}
	return a.printer.Report(flags.format, reference, html.Page{})
}

// admitVariables loads the input, and has Cluster API judge the variables of the chosen classes.
func (a *app) admitVariables(ctx context.Context, flags *describeFlags, classNames []string) ([]describe.Subject, error) {
	if len(flags.sources.Files) == 0 {
		return nil, errors.New("no input; give the class with -f")
	}
	sources, err := a.sources(&flags.inputFlags)
	if err != nil {
		return nil, err
	}

	in, err := describe.Load(sources)
	a.printer.Hide(in.Secrets)
	// The notes are about Clusters and the objects beside them, which play no part here.
	a.printer.Notices(slices.DeleteFunc(in.Notices, func(notice model.Notice) bool { return notice.Kind == model.Note })...)
	if err != nil {
		return nil, err
	}

	classes, err := chooseClasses(in, flags.cluster, classNames)
	if err != nil {
		return nil, err
	}

	var subjects []describe.Subject
	err = a.withEngine(ctx, &flags.engineFlags, func(ctx context.Context, running *engine.Engine) error {
		for _, class := range classes {
			subject, warnings, err := in.Admit(ctx, running, class)
			a.printer.Notices(warnings...)
			if err != nil {
				return err
			}
			subjects = append(subjects, subject)
		}
		return nil
	})
	return subjects, err
}

// chooseClasses returns the class of the Cluster that --cluster names, or else the classes that the arguments name.
func chooseClasses(in *describe.Input, cluster string, classNames []string) ([]*input.Class, error) {
	if cluster == "" {
		return in.Choose(classNames)
	}
	class, err := in.ClassOf(cluster)
	return []*input.Class{class}, err
}

// checkIsCurrent returns a rejection at the first line in which a file differs from a report.
// The encoding and the line ends do not count, since git and shells change them on Windows.
func (a *app) checkIsCurrent(path, format string, reference report.Reference) error {
	var wanted strings.Builder
	printer := *a.printer
	printer.Stdout = &wanted
	if err := printer.Report(format, reference, html.Page{}); err != nil {
		return err
	}

	found, err := manifest.ReadText(path)
	if err != nil {
		return fmt.Errorf("--check: %w", err)
	}
	if found == wanted.String() {
		return nil
	}

	return model.Reject(model.Problem{
		Position: model.Position{File: path, Line: firstDifferentLine(found, wanted.String())},
		Message:  fmt.Sprintf("this file is not what describe -o %s prints now; write it again, with the same command but without --check", format),
	})
}

// firstDifferentLine returns the number of the line on which two texts part, counted from 1.
func firstDifferentLine(a, b string) int {
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	return 1 + strings.Count(a[:shared], "\n")
}
