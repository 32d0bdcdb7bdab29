package repo

import (
	"maps"
	"slices"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/check/repo/layout"
	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// A Result is the verdict on a repository.
type Result struct {
	// Targets has the classes and flavors by name, and then the suites.
	Targets []*Target
	// Findings are those of all targets, sorted, and each once.
	Findings []lint.Finding
	// Old are the findings that the base has too. There are none without a base.
	Old     []lint.Finding
	LeftOut []layout.LeftOut
	// Reviews say what has changed since the base.
	Reviews []*Review
	// Notes ask nothing of the user.
	Notes []model.Notice `redact:"-"`
	// CRDPaths are where the CRDs were found.
	CRDPaths []string `redact:"-"`
	// Files are those that the findings are about. Their comments may silence findings.
	Files []*manifest.File `redact:"-"`
	// Texts are all files that a message may point into, such as kustomize patches, suites and the base's files.
	Texts []*manifest.File `redact:"-"`
	// Secrets hides the values of all targets' Secrets.
	Secrets redact.Redactor `redact:"-"`

	options Options
	checker *checker
}

// A Target is a class, a flavor or a suite, with its verdict.
type Target struct {
	Name   string `redact:"-"`
	Type   layout.Type
	Files  []string `redact:"-"`
	Status suite.Status
	// IsPartial is set if the target was judged only in part.
	IsPartial bool
	// Findings are the target's own. Another target may have the same.
	Findings []lint.Finding

	// source is nil for a suite.
	source   *layout.Target
	outcomes []*outcome
	// wasUnjudged is set if it could not be judged in the base either. isExcused is set if it also has not changed since.
	wasUnjudged, isExcused bool
}

// IsError reports whether the target could not be judged, and the base does not excuse that.
func (t *Target) IsError() bool { return t.Status == suite.Unjudged && !t.isExcused }

// Count returns how many targets have a status.
func (r *Result) Count(status suite.Status) int {
	count := 0
	for _, target := range r.Targets {
		if target.Status == status {
			count++
		}
	}
	return count
}

// IsFailure reports whether a finding fails its target.
func (r *Result) IsFailure(finding lint.Finding) bool {
	isBad := finding.Severity == lint.Error || (r.options.Strict && finding.Severity == lint.Warning)
	return isBad && finding.Rule != lint.NotJudged
}

// finish gathers what the cases have found, and gives each target its status.
func (r *Result) finish(c *checker) {
	files := map[string]*manifest.File{}
	raw := map[*Target][]lint.Finding{}
	for _, target := range r.Targets {
		if target.source != nil && target.source.Err != nil {
			broken := &outcome{}
			broken.setError(target.source.Err)
			target.outcomes = []*outcome{broken}
		}

		raw[target] = target.rawFindings()
		if c.Settings.Strict {
			raw[target] = withStrictFields(raw[target])
		}
		for _, each := range target.outcomes {
			r.Notes = append(r.Notes, each.notes...)
			r.Secrets = r.Secrets.And(each.secrets)
			for _, file := range each.files {
				files[file.Name] = file
			}
		}
	}
	r.Files = slices.Collect(maps.Values(files))
	r.moveToSources(raw)

	// A comment may silence a finding of one target, and have nothing to silence in another that reads the same file.
	var all []lint.Finding
	for _, target := range r.Targets {
		all = append(all, raw[target]...)
	}
	badComments := slices.DeleteFunc(lint.Silence(all, r.Files), func(finding lint.Finding) bool { return finding.Rule != lint.BadIgnore })

	for _, target := range r.Targets {
		own := slices.DeleteFunc(lint.Silence(raw[target], r.Files), func(finding lint.Finding) bool { return finding.Rule == lint.BadIgnore })
		for _, finding := range badComments {
			if slices.Contains(target.Files, finding.File) {
				own = append(own, finding)
			}
		}
		target.IsPartial = slices.ContainsFunc(raw[target], isAboutExtent)
		target.Findings = lint.Sort(c.Config.WithSeverities(own))
	}

	for _, problem := range c.crds.Problems {
		r.Notes = append(r.Notes, model.Notice{Problem: problem, Kind: model.Note})
	}
	r.Notes = append(r.Notes, c.shared.Notices...)
	r.settle()
}

// rawFindings returns the findings of all cases, with one for each case that could not be judged.
func (t *Target) rawFindings() []lint.Finding {
	var findings []lint.Finding
	for _, each := range t.outcomes {
		findings = append(findings, each.findings...)
		if each.err == nil {
			continue
		}

		for _, problem := range model.ProblemsIn(each.err) {
			if problem.File == "" {
				problem.File = t.Files[0]
			}
			finding := lint.Finding{Problem: problem, Rule: lint.PartlyJudged, Severity: lint.Warning}
			if t.isUnjudged() {
				finding = lint.Finding{Problem: problem, Rule: lint.NotJudged, Severity: lint.Error}
			}
			findings = append(findings, finding)
		}
	}
	return findings
}

// isUnjudged reports whether none of the target's cases could be judged.
func (t *Target) isUnjudged() bool {
	return !slices.ContainsFunc(t.outcomes, func(each *outcome) bool { return each.err == nil })
}

// moveToSources replaces each finding in a stale copy with the same one in its source, where the user would mend it.
func (r *Result) moveToSources(findings map[*Target][]lint.Finding) {
	for _, target := range r.Targets {
		if target.source == nil || target.source.Unit.StaleCopy == nil {
			continue
		}
		stale := target.source.Unit.StaleCopy.Path
		r.Notes = append(r.Notes, model.Notef(model.Position{File: stale}, "it seems to be generated from %s, but differs from it", target.source.Unit.Path))

		for _, other := range r.Targets {
			for i, finding := range findings[other] {
				isSame := func(original lint.Finding) bool {
					return fingerprintOf(original).withoutFile() == fingerprintOf(finding).withoutFile()
				}
				if index := slices.IndexFunc(findings[target], isSame); index >= 0 && finding.File == stale {
					findings[other][i] = findings[target][index]
				}
			}
		}
	}
}

// settle works out the statuses and the list of all findings from the targets' own.
func (r *Result) settle() {
	var all []lint.Finding
	for _, target := range r.Targets {
		all = append(all, target.Findings...)
		switch {
		case slices.ContainsFunc(target.Findings, r.IsFailure):
			target.Status = suite.Failed
		case target.isUnjudged():
			target.Status = suite.Unjudged
		default:
			target.Status = suite.Passed
		}
	}
	r.Findings = Joined(all)
}
