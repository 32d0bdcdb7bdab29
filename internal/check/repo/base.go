package repo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/config"
	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/input/gitref"
	"github.com/classcheck/classcheck/internal/model"
)

// A fingerprint is what stays the same of a finding while the lines around it change.
type fingerprint struct {
	file, rule, text string
	severity         lint.Severity
}

// changingParts matches what differs between two messages about one fault: a place in a file, the index of an item, and the count of further ones.
var changingParts = regexp.MustCompile(`[^\s(]+\.(ya?ml|json|tpl)(:\d+)?|\[\d+\]|/\d+\b| \(likewise [^)]*\)`)

// fingerprintOf returns the fingerprint of a finding. It leaves out the object's name, since a template is changed by renaming it.
func fingerprintOf(finding lint.Finding) fingerprint {
	text := changingParts.ReplaceAllString(finding.Field+": "+finding.Message, "")
	return fingerprint{file: finding.File, rule: finding.Rule, severity: finding.Severity, text: text}
}

// withoutFile returns the fingerprint that the finding has in any file.
func (f fingerprint) withoutFile() fingerprint {
	f.file = ""
	return f
}

// Since moves the findings that a commit has too out of the verdict and into Old, and reviews the targets that have changed.
func (r *Result) Since(ctx context.Context, ref string) error {
	tree, err := gitref.Checkout(ctx, ref, []string{r.options.Root})
	if err != nil {
		return fmt.Errorf("--base-ref: %w", err)
	}
	defer tree.Remove() //nolint:errcheck // At worst a temporary folder stays.

	reviewer, err := r.newReviewer(ctx, tree)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		r.noteNoBase(ref, tree, err)
		return nil
	}
	if err := reviewer.review(ctx); err != nil || !slices.ContainsFunc(r.Findings, isWorthComparing) {
		return err
	}

	reviewer.base.wants = func(name string) bool { return r.mayShareFindingsWith(reviewer.inWorkTree(name)) }
	base, err := reviewer.base.check(ctx)
	if err != nil {
		return fmt.Errorf("--base-ref: %w", err)
	}

	r.dropOld(base, reviewer.inWorkTree)
	for _, target := range r.Targets {
		target.excuseIfUnchanged(tree, ref)
	}
	r.settle()
	return nil
}

// Compare returns a result whose Reviews compare new Clusters of each target with those of a commit. It has the Secrets even with an error.
func Compare(ctx context.Context, options Options, ref string) (*Result, error) {
	tree, err := gitref.Checkout(ctx, ref, []string{options.Root})
	if err != nil {
		return nil, fmt.Errorf("--base-ref: %w", err)
	}
	defer tree.Remove() //nolint:errcheck // At worst a temporary folder stays.

	// The check finds the values that each target takes.
	c, err := newChecker(ctx, options)
	if err != nil {
		return nil, err
	}
	if len(c.layout.Targets) == 0 {
		return nil, errors.New("there is no class or plain Cluster here; name the input with -f")
	}
	c.wants = func(name string) bool { return !slices.Contains(c.layout.Suites, name) }
	result, err := c.check(ctx)
	if err != nil {
		return nil, err
	}

	reviewer, err := result.newReviewer(ctx, tree)
	if err != nil {
		return result, fmt.Errorf("--base-ref: %s", tree.Rename(err.Error()))
	}
	reviewer.skipsUpdates = true
	return result, reviewer.review(ctx)
}

// newReviewer finds the targets of a commit that is checked out.
func (r *Result) newReviewer(ctx context.Context, tree *gitref.Tree) (*reviewer, error) {
	root, place := tree.Find(r.options.Root)
	if place != gitref.InCommit {
		return nil, fmt.Errorf("it has no %s", r.options.Root)
	}
	options, err := r.options.inCommit(tree, root)
	if err != nil {
		return nil, err
	}
	base, err := newChecker(ctx, options)

	inWorkTree := func(path string) string {
		if relative, err := filepath.Rel(root, path); err == nil && tree.Rename(path) != path {
			return filepath.Join(r.options.Root, relative)
		}
		return path
	}
	return &reviewer{result: r, base: base, inWorkTree: inWorkTree, rename: tree.Rename}, err
}

// noteNoBase warns that a commit cannot be checked.
func (r *Result) noteNoBase(ref string, tree *gitref.Tree, err error) {
	r.Notes = append(r.Notes, model.Warningf(model.Position{}, "every finding counts as new, since %s cannot be checked: %s", ref, tree.Rename(err.Error())))
}

// isWorthComparing reports whether it matters if a finding is new.
func isWorthComparing(finding lint.Finding) bool { return finding.Severity != lint.Info }

// inCommit returns the options with which a commit's files are checked. A file of values that the commit lacks serves both sides.
//
// The commit keeps its own targets, values and version of Cluster API, since a change to those can bring a fault.
// The rest of the configuration is today's, and so is all of it if the commit has none.
func (o Options) inCommit(tree *gitref.Tree, root string) (Options, error) {
	if path, place := tree.Find(o.Config.Path); o.Config.Path != "" && place == gitref.InCommit {
		if own, err := config.Load(path); err == nil {
			o = o.withInputOf(own)
		}
	}

	find := func(paths []string) []string {
		found := slices.Clone(paths)
		for i, path := range paths {
			if inCommit, place := tree.Find(path); place == gitref.InCommit {
				found[i] = inCommit
			} else if absolute, err := filepath.Abs(path); err == nil {
				found[i] = absolute
			}
		}
		return found
	}
	findValues := func(values config.Values) config.Values {
		values.HelmValues = find(o.Config.Resolve(values.HelmValues...))
		if values.EnvFile != "" {
			values.EnvFile = find(o.Config.Resolve(values.EnvFile))[0]
		}
		return values
	}

	old := *o.Config
	old.Dir, _ = tree.Find(o.Config.Dir)
	old.Values = findValues(old.Values)
	old.Targets = nil
	for _, target := range o.Config.Targets {
		target.Values = findValues(target.Values)
		target.Files = slices.DeleteFunc(slices.Clone(target.Files), func(path string) bool {
			_, err := os.Stat(old.Resolve(path)[0])
			return err != nil
		})
		if len(target.Files) > 0 {
			old.Targets = append(old.Targets, target)
		}
	}

	base := o
	base.Root = root
	base.Config = &old
	base.Settings.CRDs = find(o.Settings.CRDs)
	base.Settings.EnvFiles = find(o.Settings.EnvFiles)
	base.Settings.HelmValues = find(o.Settings.HelmValues)

	var err error
	base.Settings.Environment, err = old.EnvOf(old.Values)
	return base, err
}

// withInputOf returns the options with the targets, the values and the version of Cluster API of another configuration.
func (o Options) withInputOf(other *config.Config) Options {
	if o.Settings.CAPIVersion == o.Config.CAPIVersion {
		o.Settings.CAPIVersion = other.CAPIVersion
	}

	mixed := *o.Config
	mixed.Targets = other.Targets
	mixed.Values = other.Values
	o.Config = &mixed
	return o
}

// mayShareFindingsWith reports whether the base's target of a name is worth judging. It is not if today's target of that name is clean.
func (r *Result) mayShareFindingsWith(name string) bool {
	index := slices.IndexFunc(r.Targets, func(target *Target) bool { return target.Name == name })
	return index < 0 || slices.ContainsFunc(r.Targets[index].Findings, isWorthComparing)
}

// dropOld moves to Old each finding of which the base has one like it. Each of the base's stands for one only, so a second fault of a kind is new.
func (r *Result) dropOld(base *Result, inWorkTree func(string) string) {
	// A file that is gone may have moved, so its findings count wherever they are now.
	left := map[fingerprint]int{}
	for _, finding := range base.allFindings() {
		finding.File = inWorkTree(finding.File)
		key := fingerprintOf(finding)
		if _, err := os.Stat(finding.File); err != nil {
			key = key.withoutFile()
		}
		left[key]++
	}

	isOld := map[string]bool{}
	for _, finding := range r.allFindings() {
		for _, key := range []fingerprint{fingerprintOf(finding), fingerprintOf(finding).withoutFile()} {
			if left[key] > 0 {
				left[key]--
				isOld[finding.String()] = true
				break
			}
		}
	}

	var old []lint.Finding
	for _, target := range r.Targets {
		target.Findings = slices.DeleteFunc(target.Findings, func(finding lint.Finding) bool {
			switch {
			case !isOld[finding.String()]:
				return false
			case finding.Rule == lint.NotJudged:
				target.wasUnjudged = true
				return false
			default:
				old = append(old, finding)
				return true
			}
		})
	}
	r.Old = Joined(old)
}

// allFindings returns the findings of all targets, each once, and without joining those of one line.
func (r *Result) allFindings() []lint.Finding {
	var all []lint.Finding
	for _, target := range r.Targets {
		all = append(all, target.Findings...)
	}
	return lint.Sort(all)
}

// excuseIfUnchanged lowers the error of a target that could not be judged in the base either, unless its files have changed since.
func (t *Target) excuseIfUnchanged(tree *gitref.Tree, ref string) {
	if t.Status != suite.Unjudged || !t.wasUnjudged || slices.ContainsFunc(t.Files, tree.HasChangedBelow) {
		return
	}

	t.isExcused = true
	for i, finding := range t.Findings {
		t.Findings[i].Severity = lint.Warning
		t.Findings[i].Hint = strings.TrimSpace(finding.Hint) + " (as in " + ref + ", and unchanged since)"
	}
}
