package report

import (
	"cmp"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"codeberg.org/chavacava/garif"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// sarifLog and sarifRun are the top of a SARIF file. They replace the library's types, which
// leave out an empty list of results. In SARIF, a missing list means that the tool did not run.
type (
	sarifLog struct {
		Schema  string               `json:"$schema"`
		Version garif.LogFileVersion `json:"version"`
		Runs    []sarifRun           `json:"runs"`
	}
	sarifRun struct {
		Tool    *garif.Tool     `json:"tool"`
		Results []*garif.Result `json:"results"`
	}
)

// sarifSchema is the address of SARIF's JSON Schema, as the standard gives it.
const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

var sarifLevels = map[lint.Severity]garif.ResultLevel{
	lint.Error:   garif.ResultLevel_Error,
	lint.Warning: garif.ResultLevel_Warning,
	lint.Info:    garif.ResultLevel_Note,
}

// sarifEscapes keeps a message plain text. SARIF takes braces for placeholders and brackets for links.
var sarifEscapes = strings.NewReplacer("{", "{{", "}", "}}", "[", `\[`, "]", `\]`)

// sarif writes the checklist as a SARIF log, with a result for each remark. inputs are the files that were checked.
func (c checklist) sarif(w io.Writer, inputs []*manifest.File) error {
	start := c.start(inputs)
	driver := garif.NewDriver("classcheck")
	run := sarifRun{Tool: garif.NewTool(driver), Results: []*garif.Result{}}

	listedRules := map[string]bool{}
	for _, e := range c.entries {
		for _, r := range e.remarks {
			if !listedRules[e.rule] {
				listedRules[e.rule] = true
				driver.Rules = append(driver.Rules, sarifRule(e.rule))
			}
			run.Results = append(run.Results, sarifResult(e, r, cmp.Or(e.position, start)))
		}
	}
	return JSON(w, sarifLog{Schema: sarifSchema, Version: garif.Version210, Runs: []sarifRun{run}})
}

// start returns the place for a remark that has none: the first test, or else the top of the first input.
func (c checklist) start(inputs []*manifest.File) model.Position {
	if len(c.entries) > 0 && c.entries[0].position.Line > 0 {
		return c.entries[0].position
	}
	if len(inputs) == 0 {
		return model.Position{}
	}

	names := convertAll(inputs, func(file *manifest.File) string { return file.Name })
	return model.Position{File: slices.Min(names), Line: 1}
}

// sarifRule describes a lint rule or a kind of check. GitHub asks for all three texts.
func sarifRule(id string) *garif.ReportingDescriptor {
	summary := lint.Summary(id)
	help := "The section " + id + " of classcheck's docs/lint.md, docs/check.md or docs/boot-*.md says how to fix it."
	if summary == "" || id == testRule {
		summary = cmp.Or(summary, checkSummaries[id])
		help = "See classcheck's docs/suites.md."
	}
	summary = sarifEscapes.Replace(summary)

	rule := garif.NewRule(id)
	rule.ShortDescription = garif.NewMultiformatMessageString(summary)
	rule.FullDescription = garif.NewMultiformatMessageString(summary)
	rule.Help = garif.NewMultiformatMessageString(summary + " " + help)
	return rule
}

// sarifResult converts one remark. GitHub refuses a whole log if one result has no location. So a remark
// about a whole file is placed at its top, and one about no file, such as a flag, at the fallback.
func sarifResult(e entry, r remark, fallback model.Position) *garif.Result {
	text := e.describe(r)
	position := r.Position
	if r.Line == 0 && !isFile(r.File) && fallback.File != "" {
		position = fallback
		text = strings.TrimPrefix(r.File+": "+text, ": ")
	}

	result := garif.NewResult(garif.NewMessageFromText(sarifEscapes.Replace(text)))
	result.RuleId = e.rule
	result.Level = sarifLevels[r.severity]
	location := garif.NewLocation().WithURI(fileURI(cmp.Or(position.File, "."))).WithLineColumn(max(position.Line, 1), 1)
	result.Locations = []*garif.Location{location}
	return result
}

// isFile reports whether the name in a position is that of a file, and not a label.
func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// fileURI writes a path as a URI, which is relative if the path is.
func fileURI(file string) string {
	uri := url.URL{Path: filepath.ToSlash(file)}
	if filepath.IsAbs(file) {
		uri.Scheme = "file"
	}
	return uri.String()
}
