package repo

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/config"
	"github.com/classcheck/classcheck/internal/check/repo/guess"
	"github.com/classcheck/classcheck/internal/check/repo/layout"
	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/input/manifest"
)

// draftHeader starts the file that Draft returns.
const draftHeader = `# What ` + "`classcheck check`" + ` has found, for editing. It goes on finding what is not listed here;
# to leave something out, put its path under exclude. Flags win over this file.
# The values under env are guesses, and none is from a Secret. Replace them with real ones, or delete them.
`

// Draft returns a configuration file that lists what the check has found: the CRDs, the targets and the values that they took.
// It is for the repository's root. With it, check gives the same verdict, and the other commands need fewer flags.
func (r *Result) Draft() ([]byte, error) {
	settings := r.options.Settings
	file := config.File{
		APIVersion:   suite.APIVersion,
		Kind:         config.Kind,
		TestData:     r.options.TestData,
		CRDs:         r.relative(r.CRDPaths),
		CRDsFrom:     settings.CRDsFrom,
		Namespace:    settings.Namespace,
		CAPIVersion:  settings.CAPIVersion,
		FeatureGates: settings.FeatureGates,
	}
	file.NoSubstitute = settings.NoSubstitute

	var refused []string
	for _, target := range r.Targets {
		if target.source == nil {
			continue
		}
		entry := r.entryOf(target)
		// Several targets of one unit have one entry.
		index := slices.IndexFunc(file.Targets, func(other config.Target) bool { return sharesUnit(other, entry) })
		if index < 0 {
			file.Targets = append(file.Targets, entry)
		} else {
			merge(&file.Targets[index], entry)
		}

		for _, each := range target.outcomes {
			refused = append(refused, each.refused...)
		}
	}

	text, err := suite.MarshalYAML(file)
	if err != nil {
		return nil, err
	}
	return []byte(draftHeader + string(text) + draftFooter(refused)), nil
}

// entryOf returns the entry that lists a class or a flavor, with the guesses that its cases took.
// It leaves out the numbers of machines, which stay unknown, and all that a Secret has.
func (r *Result) entryOf(target *Target) config.Target {
	entry := config.Target{Name: r.relative([]string{target.source.Unit.Name()})[0]}
	entry.Env = map[string]suite.Text{}
	for _, unit := range target.source.Units() {
		entry.Files = append(entry.Files, r.relative([]string{unit.Path})...)
		if unit.IsChart() {
			entry.HelmValues = r.relative(unit.Values.Helm.Values)
		}
	}
	if entry.Name == entry.Files[0] {
		entry.Name = ""
	}

	for _, each := range target.outcomes {
		for _, g := range each.guesses {
			if isWorthWriting(g, each, target.source) {
				entry.Env[g.Name] = suite.Text(g.Value)
			}
		}
	}
	return entry
}

// isWorthWriting reports whether a guess can be written down as the user's own value, without changing the verdict.
func isWorthWriting(g guess.Guess, o *outcome, target *layout.Target) bool {
	_, isSupplied := manifest.SuppliedByClusterctl(g.Name)
	isOptional := slices.ContainsFunc(target.Units(), func(unit *layout.Unit) bool { return slices.Contains(unit.Optional, g.Name) })
	isSecret := g.File != "" && o.secrets.Text(g.Value) != g.Value
	return !g.IsDefault && !isSupplied && !isOptional && !isSecret && !slices.Contains(o.refused, g.Name) && strings.ToLower(g.Name) != g.Name
}

// sharesUnit reports whether two entries read one of their files in the same way.
func sharesUnit(a, b config.Target) bool {
	return slices.Equal(a.HelmValues, b.HelmValues) && slices.ContainsFunc(a.Files, func(path string) bool { return slices.Contains(b.Files, path) })
}

// merge adds the files and the values of one entry to another.
func merge(into *config.Target, entry config.Target) {
	for _, path := range entry.Files {
		if !slices.Contains(into.Files, path) {
			into.Files = append(into.Files, path)
		}
	}
	maps.Copy(into.Env, entry.Env)
}

// draftFooter returns the comments that show what else the file can hold.
func draftFooter(refused []string) string {
	var text strings.Builder
	if len(refused) > 0 {
		text.WriteString("# No value that classcheck knows was accepted for these.\n# env:\n")
		for _, name := range slices.Compact(slices.Sorted(slices.Values(refused))) {
			fmt.Fprintf(&text, "#   %s: VALUE\n", name)
		}
	}
	text.WriteString("# exclude: [templates/experimental]\n# rules:\n# - {rule: unused-variable, paths: [templates/legacy], severity: \"off\"}\n")
	return text.String()
}

// relative returns paths as the configuration at the repository's root spells them.
func (r *Result) relative(paths []string) []string {
	var converted []string
	for _, path := range paths {
		inRoot := filepath.Join(manifest.CanonicalPath(filepath.Dir(path)), filepath.Base(path))
		if relative, err := filepath.Rel(manifest.CanonicalPath(r.options.Root), inRoot); err == nil {
			path = relative
		}
		converted = append(converted, filepath.ToSlash(path))
	}
	return converted
}
