package repo

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/check/lint/explore"
	"github.com/classcheck/classcheck/internal/check/lint/linter"
	"github.com/classcheck/classcheck/internal/check/repo/guess"
	"github.com/classcheck/classcheck/internal/check/repo/layout"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/engine/extension"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// maxAttempts bounds how often a case is run with further guesses.
const maxAttempts = 4

// An outcome is what came of one case. It holds no objects.
type outcome struct {
	// findings are neither silenced nor given the configuration's severities yet.
	findings []lint.Finding
	notes    []model.Notice
	// files may have comments that silence findings.
	files   []*manifest.File
	secrets redact.Redactor
	// err says why the case could not be judged.
	err error
	// isUnread is set if the case could not even be read with its values.
	isUnread bool

	// guesses are those that the case was judged with, and refused are the names of those that were refused all the same.
	guesses []guess.Guess
	refused []string
	values  *guess.Values
	// refusedDefaults are the refusals of templates' empty defaults.
	refusedDefaults []model.Problem
}

// judgeCase lints a case. While a guess is to blame for a finding, it tries the next. It keeps the attempt with the fewest such findings.
func (c *checker) judgeCase(ctx context.Context, running *engine.Engine, j job) *outcome {
	values := c.firstValues(j)

	var best *outcome
	var refusedDefaults []model.Problem
	for attempt := 0; attempt < maxAttempts && values != nil; attempt++ {
		current, blamed := c.attempt(ctx, running, j, values)
		if best == nil || (!current.isUnread && current.err == nil && current.isBetterThan(best)) {
			best = current
		}
		refusedDefaults = append(refusedDefaults, current.refusedDefaults...)
		values = values.Without(blamed)
	}

	// The template's own default is worth a warning, even though another value has passed.
	for _, problem := range refusedDefaults {
		best.warn(lint.EmptyDefault, problem)
	}
	return best
}

// isBetterThan reports whether an attempt says more about the input than an earlier one, whose guesses were to blame for something.
func (o *outcome) isBetterThan(earlier *outcome) bool {
	return earlier.err != nil || len(o.refused) < len(earlier.refused) || len(earlier.refused) == 0
}

// firstValues makes the first guesses for a case. The preferred examples come before the repository's.
func (c *checker) firstValues(j job, preferred ...guess.Example) *guess.Values {
	examples := slices.Concat(preferred, c.layout.Examples.For(j.target.source.Unit.Path))
	options := guess.Options{Given: map[string]string{}, Examples: examples, SchemaOf: c.shared.Schema}
	maps.Copy(options.Given, j.Pins)
	for _, unit := range j.Units() {
		options.Templates = append(options.Templates, unit.Template)
	}
	for _, part := range j.Parts {
		options.Objects = append(options.Objects, part.Object())
	}

	values := guess.NewValues(options)
	if j.target.Type != layout.Class || len(values.Guesses()) == 0 {
		return values
	}

	// Only the class tells what its Clusters' variables can hold, and it can be read only once its own ${VAR}s have values.
	loaded, err := c.load(j, values)
	if err != nil || len(loaded.Classes) == 0 {
		return values
	}
	options.Variables = explore.PlausibleVariables(loaded.Classes[0])
	return guess.NewValues(options)
}

// load reads the objects of a case with some values. The input has its Secrets even with an error.
func (c *checker) load(j job, values *guess.Values) (*input.Input, error) {
	var secrets redact.Redactor
	objectsOf := map[*layout.Unit][]*manifest.Object{}
	for _, unit := range j.Units() {
		all := values.All()
		maps.Copy(all, unit.Values.Env)

		content, err := unit.Source.Read(all, unit.IsLiteral)
		secrets = secrets.And(content.Secrets)
		if err == nil && len(content.Objects) != len(unit.Objects) {
			err = model.Lack(model.Problem{Position: model.Position{File: unit.Path}, Message: "the value of a ${VAR} adds or hides an object"})
		}
		if err != nil {
			return &input.Input{Secrets: secrets}, err
		}
		objectsOf[unit] = content.Objects
	}

	var objects []*manifest.Object
	for _, part := range j.Parts {
		objects = append(objects, objectsOf[part.Unit][part.Index])
	}
	loaded, err := c.shared.Load(objects, lint.GatesTurnedOn(c.layout.Examples.IsTrue))
	loaded.Secrets = secrets
	return loaded, err
}

// attempt lints a case with one set of values. It returns the names of the guesses that are to blame for anything.
func (c *checker) attempt(ctx context.Context, running *engine.Engine, j job, values *guess.Values) (*outcome, []string) {
	loaded, err := c.load(j, values)
	o := &outcome{secrets: loaded.Secrets, guesses: values.Guesses(), values: values}
	if err != nil {
		// The unit could be read with markers, so an example's value may have broken its YAML.
		o.setError(err)
		o.isUnread = true
		return o, namesFromExamples(o.guesses)
	}

	extension.DiscoverVariables(ctx, running.Extensions, loaded.Classes)
	clusters := loaded.Clusters
	for _, cluster := range clusters {
		cluster.MadeUp.Replicas = values.SetsReplicas()
	}
	if len(clusters) == 0 {
		clusters = []*input.Cluster{explore.Example(loaded.Classes[0])}
	}
	o.files = input.Files(loaded.Classes, clusters)

	result, err := linter.Run(ctx, running, clusters, c.Explore)
	if err != nil {
		o.setError(err)
		return o, nil
	}

	blamed := o.addFindings(withUnknownDefaults(result.Findings, loaded.Classes), values)
	o.addNotices(slices.Concat(loaded.Notices, result.Notices))
	for _, problem := range result.Unjudged {
		o.warn(lint.PartlyJudged, problem)
	}
	for _, problem := range values.ShellVariables() {
		o.warn(lint.MadeUpValue, problem)
	}
	for _, run := range result.Runs {
		if run.Class != nil {
			c.addMissingCRDs(o, run.Class)
		}
	}
	return o, blamed
}

// namesFromExamples returns the names of the guesses that are not made up.
func namesFromExamples(guesses []guess.Guess) []string {
	var names []string
	for _, each := range guesses {
		if each.File != "" {
			names = append(names, each.Name)
		}
	}
	return names
}

// setError records why a case got no further. What is at fault becomes findings.
func (o *outcome) setError(err error) {
	if isFault(err) {
		o.findings = append(o.findings, lint.Rejections(err)...)
		return
	}
	o.err = err
}

// isFault reports whether an error says that the input is at fault. A kustomization that needs a download is not.
func isFault(err error) bool {
	rejection, isRejection := errors.AsType[*model.Rejection](err)
	needsDownload := func(problem model.Problem) bool { return problem.Reason == model.ReasonRemoteResource }
	return isRejection && !slices.ContainsFunc(rejection.Problems, needsDownload)
}
