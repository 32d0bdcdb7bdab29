package config

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
)

// Resolve turns paths of the file into ones that can be opened.
func (c *Config) Resolve(paths ...string) []string {
	var resolved []string
	for _, each := range paths {
		if !filepath.IsAbs(each) {
			each = filepath.Join(c.Dir, each)
		}
		resolved = append(resolved, each)
	}
	return resolved
}

// EnvOf returns the values for ${VAR} that some of the file's keys give.
func (c *Config) EnvOf(values Values) (map[string]string, error) {
	env := map[string]string{}
	if values.EnvFile != "" {
		fromFile, err := manifest.ReadEnvFile(c.Resolve(values.EnvFile)[0])
		if err != nil {
			return nil, err
		}
		maps.Copy(env, fromFile)
	}

	for name, value := range values.Env {
		env[name] = string(value)
	}
	return env, nil
}

// ProviderSources returns the providers whose managers the file would have started.
func (c *Config) ProviderSources() []input.ProviderSource {
	var sources []input.ProviderSource
	for _, provider := range c.Providers {
		sources = append(sources, input.ProviderSource{Path: c.Resolve(provider.Path)[0], Dir: c.Dir, Command: suite.Strings(provider.Command)})
	}
	return sources
}

// ExtensionList returns the file's Runtime Extensions that have an address or a command, sorted by name.
func (c *Config) ExtensionList() ([]input.Extension, error) {
	var extensions []input.Extension
	for _, name := range slices.Sorted(maps.Keys(c.Extensions)) {
		declared := c.Extensions[name]
		if declared.URL == "" && len(declared.Command) == 0 {
			continue
		}

		extension := input.Extension{Name: name, URL: declared.URL, Dir: c.Dir, Command: suite.Strings(declared.Command), Settings: map[string]string{}}
		for key, value := range declared.Settings {
			extension.Settings[key] = string(value)
		}
		if declared.CAFile != "" {
			bundle, err := os.ReadFile(c.Resolve(declared.CAFile)[0])
			if err != nil {
				return nil, err
			}
			extension.CABundle = bundle
		}
		extensions = append(extensions, extension)
	}
	return extensions, nil
}

// Excludes reports whether check is to leave out a file or a folder.
func (c *Config) Excludes(file string) bool {
	return c.matches(c.Exclude, file)
}

// WithSeverities returns the findings with the severities that the file gives them, and without those that it turns off.
func (c *Config) WithSeverities(findings []lint.Finding) []lint.Finding {
	var kept []lint.Finding
	for _, finding := range findings {
		severity := c.severityOf(finding)
		if severity != Off {
			finding.Severity = lint.Severity(severity)
			kept = append(kept, finding)
		}
	}
	return kept
}

// severityOf returns the severity of the last entry that matches a finding, or else the finding's own.
func (c *Config) severityOf(finding lint.Finding) Severity {
	// To turn off the rule that names the cause of a refusal must not hide the refusal.
	id := finding.Rule
	if finding.IsRefusal {
		id = lint.Rejected
	}

	for _, rule := range slices.Backward(c.Rules) {
		if (rule.Rule == "" || rule.Rule == id) && (len(rule.Paths) == 0 || c.matches(rule.Paths, finding.File)) {
			return rule.Severity
		}
	}
	return Severity(finding.Severity)
}

// matches reports whether one of the patterns matches a file, or a folder above it.
func (c *Config) matches(patterns []string, file string) bool {
	if len(patterns) == 0 {
		return false
	}
	relative, err := filepath.Rel(manifest.CanonicalPath(c.Dir), filepath.Join(manifest.CanonicalPath(filepath.Dir(file)), filepath.Base(file)))
	if err != nil {
		return false
	}

	name := filepath.ToSlash(relative)
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = path.Clean(pattern)
		return pattern == "." || doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
	})
}
