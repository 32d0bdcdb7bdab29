package manifest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/classcheck/classcheck/internal/model"
)

// ChartFile is the file that makes a folder a Helm chart.
const ChartFile = "Chart.yaml"

// helmTimeout bounds one run of helm, whose templates can loop.
const helmTimeout = time.Minute

// HelmOptions say how charts are rendered.
type HelmOptions struct {
	// Values and Set are the values of helm's flags of those names.
	Values, Set []string
	// Namespace is the release's. It may be empty.
	Namespace string
}

// IsChart reports whether a folder is a Helm chart.
func IsChart(folder string) bool {
	info, err := os.Stat(filepath.Join(folder, ChartFile))
	return err == nil && info.Mode().IsRegular()
}

// chartFolder returns the folder to render if a path is a chart, or a chart's Chart.yaml.
func chartFolder(path string, info fs.FileInfo) (string, bool) {
	if info.IsDir() {
		return path, IsChart(path)
	}
	return filepath.Dir(path), filepath.Base(path) == ChartFile
}

// readChart returns the objects that `helm template` gives. Helm substitutes no ${VAR}, so nor does this.
func (r *Reader) readChart(folder string) ([]*Object, error) {
	r.Charts = append(r.Charts, folder)
	output, err := runHelm(folder, r.Helm)
	if err != nil {
		return nil, err
	}

	file, err := readText(filepath.Join(folder, ChartFile), bytes.NewReader(output))
	if err != nil {
		return nil, err
	}
	objects, err := decodeObjects(file, file.Text, &r.budget)
	for _, object := range objects {
		object.isLiteral = true
	}

	inChart := func(source string) string { return templatePath(folder, source) }
	return r.locateInTemplates(file, objects, err, inChart)
}

// templatePath returns the file that helm means by a name such as CHART/templates/class.yaml.
// The first segment is the chart's name, which need not be that of its folder.
func templatePath(folder, source string) string {
	_, inChart, _ := strings.Cut(source, "/")
	return filepath.Join(folder, filepath.FromSlash(inChart))
}

// runHelm renders a chart with the helm on PATH. That reaches no cluster and downloads nothing.
func runHelm(folder string, options HelmOptions) ([]byte, error) {
	arguments := []string{"template", "release-name", canonicalPath(folder), "--include-crds", "--skip-tests"}
	for _, values := range options.Values {
		// helm would download a URL, and wait for standard input.
		if _, err := os.Stat(values); err != nil {
			return nil, err
		}
		arguments = append(arguments, "--values", canonicalPath(values))
	}
	for _, assignment := range options.Set {
		arguments = append(arguments, "--set", assignment)
	}
	// Without the flag, helm takes the namespace of the kubeconfig's context.
	arguments = append(arguments, "--namespace", cmp.Or(options.Namespace, "default"))

	ctx, cancel := context.WithTimeout(context.Background(), helmTimeout)
	defer cancel()
	output, err := exec.CommandContext(ctx, "helm", arguments...).Output() //nolint:gosec // The arguments are the user's own.

	chart := model.Position{File: filepath.Join(folder, ChartFile)}
	exit, hasExited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return output, nil
	case errors.Is(err, exec.ErrNotFound):
		return nil, model.Lack(readProblem(chart, "this is a Helm chart, and there is no helm on PATH; install it"))
	case ctx.Err() != nil:
		return nil, model.Lack(readProblem(chart, "helm has not rendered the chart within "+helmTimeout.String()))
	case hasExited:
		return nil, explainHelmError(folder, string(exit.Stderr))
	default:
		return nil, err
	}
}

var (
	// helmPosition captures the first template that an error of helm names, and its line if there is one.
	helmPosition = regexp.MustCompile(`([^\s("]+/templates/[^\s:)"]+)(?::(\d+))?`)
	// helmAdvice matches what helm adds to an error, and what comes before it.
	helmAdvice = regexp.MustCompile(`(?s)^.*?Error: |Use --debug.*`)
)

// explainHelmError turns helm's message into a problem at the template's line.
// A chart that asks for values or for its dependencies is not at fault.
func explainHelmError(folder, stderr string) error {
	message := strings.Join(strings.Fields(helmAdvice.ReplaceAllString(stderr, "")), " ")
	message = strings.ReplaceAll(message, canonicalPath(folder), folder)
	problem := readProblem(model.Position{File: filepath.Join(folder, ChartFile)}, "helm: "+message)

	match := helmPosition.FindStringSubmatch(message)
	if match != nil {
		problem.File = templatePath(folder, match[1])
		problem.Line, _ = strconv.Atoi(match[2]) // It is 0 if there is none.
	}

	switch {
	case strings.HasPrefix(message, "execution error"), strings.HasPrefix(message, "values don't meet"), strings.Contains(message, "nil pointer evaluating"):
		return model.Lack(problem.WithHint("; give values with --values or --set"))
	case match == nil:
		return model.Lack(problem)
	default:
		return model.Reject(problem)
	}
}
