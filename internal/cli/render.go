package cli

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/report"
	"github.com/classcheck/classcheck/internal/report/html"
)

// renderFlags are the flags of `classcheck render`.
type renderFlags struct {
	inputFlags
	format    string
	outputDir string
}

// renderCommand returns the command `classcheck render`.
func (a *app) renderCommand() *cobra.Command {
	var flags renderFlags
	command := &cobra.Command{
		Use:   "render -f PATH [--crds PATH]",
		Short: "Print the objects that Cluster API makes of a class",
		Long: `Print each Cluster and the objects that Cluster API makes for it, at their storage
versions and without status. The random part of a name is replaced by one that
is the same in every run.`,
		Example: `  classcheck render -f clusterclass.yaml -f cluster.yaml --crds config/crd
  classcheck render -f manifests --crds config/crd --env-file vars.env -o tree
  classcheck render -f manifests --crds config/crd --var workerNumCores=8 --output-dir out`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.render(command.Context(), &flags)
		},
	}

	flags.judgesPlainClusters = true
	a.addInputFlags(command, &flags.inputFlags)
	addChoice(command, &flags.format, "output", "o", "the format", report.Formats(report.Objects{})...)
	command.Flags().StringVar(&flags.outputDir, "output-dir", "", "write a file for each object below `DIR`, and print nothing")
	return command
}

// render runs the input, and prints the objects or writes them to files.
func (a *app) render(ctx context.Context, flags *renderFlags) error {
	if flags.outputDir != "" && flags.format == "tree" {
		return errors.New("--output-dir writes yaml or json, not a tree")
	}

	s, runs, err := a.reconcile(ctx, &flags.inputFlags)
	if err != nil {
		return err
	}

	objects := report.Objects{Topologies: topologiesOf(runs)}
	if flags.outputDir != "" {
		return a.writeObjects(objects, flags.outputDir, flags.format, s.filesRead())
	}
	return a.printer.Report(flags.format, objects, html.Page{})
}

// filesRead returns the paths that the flags name, and those of the files that the objects came from.
func (s *selection) filesRead() []string {
	paths := slices.Concat(s.flags.sourcePaths(), s.Included)
	for _, file := range input.Files(s.Classes, s.Clusters) {
		paths = append(paths, file.Name)
	}

	// The shell may have opened a file as standard input. This name leads to it.
	if slices.Contains(paths, manifest.Stdin) {
		paths = append(paths, os.Stdin.Name())
	}
	return paths
}

// writeObjects writes a file for each object below folder, and warns of the other files there.
func (a *app) writeObjects(objects report.Objects, folder, format string, inputs []string) error {
	written, otherFiles, err := objects.WriteFiles(folder, format, inputs)
	if err != nil {
		return err
	}

	for _, file := range otherFiles {
		a.printer.Notices(model.Warningf(model.Position{File: file}, "this file is not from this run"))
	}
	a.printer.Status("wrote %d files below %s", written, folder)
	return nil
}
