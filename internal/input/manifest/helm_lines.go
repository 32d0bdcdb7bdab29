package manifest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/classcheck/classcheck/internal/model"
)

// helm starts each document of its output with a comment that names the template. The functions
// in this file use that to locate the objects in the chart's own files, which the user can edit.

// sourceComment captures the name of the template at the start of a document.
var sourceComment = regexp.MustCompile(`^(?:---\n)?# Source: ([^\s/]+/\S+)\n`)

// maxChartDepth is how many folders below the current one the chart of piped output is looked for.
const maxChartDepth = 6

// locateInTemplates moves the objects of helm's output, and the problems of reading it, to the templates that they
// came from. pathOf returns the path for a template's name. A document that names no template stays where it is.
func (r *Reader) locateInTemplates(output *File, objects []*Object, err error, pathOf func(source string) string) ([]*Object, error) {
	// For each line of the output, these have its template and its line there.
	lineCount := strings.Count(output.Text, "\n") + 1
	templates := make([]*File, lineCount+1)
	lines := make([]int, lineCount+1)

	for _, document := range split(output.Text) {
		match := sourceComment.FindStringSubmatch(document.text)
		if match == nil {
			continue
		}
		template := r.openTemplate(pathOf(match[1]))
		// Without the template's text, a comment that silences a finding works only in the output.
		if template.Text == "" && strings.Contains(document.text, "classcheck:ignore") {
			continue
		}

		for i, line := range matchLines(template.Text, strings.TrimSuffix(document.text, "\n")) {
			templates[document.line+i] = template
			lines[document.line+i] = line
		}
	}

	// The objects count the lines of the substituted output.
	originalLines := lines[1:]
	if len(objects) > 0 && objects[0].File.originalLines != nil {
		originalLines = nil
		for _, line := range objects[0].File.originalLines {
			originalLines = append(originalLines, lines[min(line, lineCount)])
		}
	}
	for _, object := range objects {
		if template := templates[object.Position().Line]; template != nil {
			object.File = &File{Name: template.Name, Text: template.Text, originalLines: originalLines}
		}
	}

	rejection, isRejection := errors.AsType[*model.Rejection](err)
	if !isRejection {
		return objects, err
	}
	problems := slices.Clone(rejection.Problems)
	for i, problem := range problems {
		if line := min(problem.Line, lineCount); templates[line] != nil {
			problems[i].Position = model.Position{File: templates[line].Name, Line: lines[line]}
		}
	}
	return objects, model.Reject(problems...)
}

// openTemplate returns a chart's template. It has no text if it cannot be read, as in a packed dependency.
func (r *Reader) openTemplate(path string) *File {
	file, err := openText(path)
	if err != nil {
		return &File{Name: path}
	}
	r.Included = append(r.Included, canonicalPath(path))
	r.Texts = append(r.Texts, file)
	return file
}

// matchLines returns, for each line of a rendered document, the line of its template that gave it. That is 0 for an empty template.
func matchLines(template, rendered string) []int {
	written := trimmedLines(template)
	output := trimmedLines(rendered)
	lines := make([]int, len(output))
	if template == "" {
		return lines
	}

	for _, change := range difflib.NewMatcherWithJunk(written, output, false, nil).GetOpCodes() {
		next := change.I1
		for j := change.J1; j < change.J2; j++ {
			if change.Tag == 'e' {
				lines[j] = change.I1 + (j - change.J1) + 1
				continue
			}
			found := findAction(written[next:change.I2], output[j])
			if found < 0 {
				// A loop repeats its lines, and one action may give many.
				lines[j] = repeatedLine(written, output[j], firstOutputLine(written, next, change.I2)) + 1
				continue
			}
			next += found
			lines[j] = next + 1
		}
	}
	return lines
}

// trimmedLines returns the lines of a text without their indentation, which a template's functions may change.
func trimmedLines(text string) []string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return lines
}

// findAction returns the index of the first of a template's lines that can give a rendered line, or -1.
func findAction(written []string, rendered string) int {
	return slices.IndexFunc(written, func(line string) bool { return canRender(line, rendered) })
}

// canRender reports whether a template's line is a rendered one, or starts like it and goes on with an action.
func canRender(written, rendered string) bool {
	start, _, hasAction := strings.Cut(written, "{{")
	start = strings.TrimRight(start, ` "'`)
	return written == rendered || (hasAction && start != "" && strings.HasPrefix(rendered, start))
}

// controlLine matches a template's line that only steers, and gives no text.
var controlLine = regexp.MustCompile(`^\{\{-?\s*(if|else|range|with|end|/\*|\$\w+ :?=)[^}]*\}\}$`)

// firstOutputLine returns the index of the first of some lines that can give text, or else that of the first line.
func firstOutputLine(written []string, start, end int) int {
	for i := start; i < end; i++ {
		if !controlLine.MatchString(written[i]) {
			return i
		}
	}
	return min(start, len(written)-1)
}

// repeatedLine returns the index of the nearest line, from one index back, that can give a rendered line. It returns that index if there is none.
func repeatedLine(written []string, rendered string, from int) int {
	for i := from; i >= 0; i-- {
		if canRender(written[i], rendered) {
			return i
		}
	}
	return from
}

// readStream is readFile for standard input or a pipe, which may hold the output of `helm template`.
func (r *Reader) readStream(file *File, mode readMode) ([]*Object, error) {
	objects, err := r.readFile(file, mode, namedByUser)
	if mode != forEverything || !strings.Contains(file.Text, "# Source: ") {
		return objects, err
	}

	charts := chartsByName()
	pathOf := func(source string) string {
		name, _, _ := strings.Cut(source, "/")
		if folders := charts[name]; len(folders) == 1 {
			return templatePath(folders[0], source)
		}
		return filepath.FromSlash(source)
	}
	return r.locateInTemplates(file, objects, err, pathOf)
}

// chartsByName returns the folders of the charts at or below the current folder.
func chartsByName() map[string][]string {
	charts := map[string][]string{}
	// What cannot be listed has no chart that could be read.
	_ = filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil //nolint:nilerr // The search goes on elsewhere.
		}
		if path != "." && (IsHidden(path) || strings.Count(path, string(filepath.Separator)) >= maxChartDepth) {
			return filepath.SkipDir
		}
		if !IsChart(path) {
			return nil
		}

		var chart struct{ Name string }
		data, _ := os.ReadFile(filepath.Join(path, ChartFile)) //nolint:gosec // It is below the current folder.
		if kubeyaml.Unmarshal(data, &chart) == nil {
			charts[chart.Name] = append(charts[chart.Name], path)
		}
		return filepath.SkipDir
	})
	return charts
}
