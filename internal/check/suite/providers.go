package suite

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/safefile"
)

// providersPath is the list of providers in a suite.
var providersPath = fieldpath.Keys("providers")

// validateProviders reports each provider that lacks its path or its command.
func (d *decoder) validateProviders(providers []Provider) {
	for i, provider := range providers {
		if provider.Path == "" || len(provider.Command) == 0 {
			d.fail(providersPath.Item(i), "a provider needs a path and a command, such as {path: config, command: [bin/manager]}")
		}
	}
}

// providerSources converts a suite's providers.
func providerSources(suiteFile string, providers []Provider) []input.ProviderSource {
	var sources []input.ProviderSource
	for _, provider := range providers {
		sources = append(sources, input.ProviderSource{
			Path:    resolvePath(suiteFile, provider.Path),
			Dir:     filepath.Dir(suiteFile),
			Command: Strings(provider.Command),
		})
	}
	return sources
}

// withProviders returns a case's sources with the providers to start: the runner's, and the suite's for other paths.
// It fails if the suite's commands would be needed and are not allowed.
func (r *Runner) withProviders(c *Case, sources input.Sources) (input.Sources, error) {
	declared := sources.Providers
	sources.Providers = slices.Clone(r.Providers)

	for i, provider := range declared {
		isReplaced := slices.ContainsFunc(r.Providers, func(given input.ProviderSource) bool { return safefile.Same(given.Path, provider.Path) })
		switch {
		case isReplaced:
		case r.Engine.Management != nil:
			// An existing cluster runs its own managers, so only the CRDs are of use.
			sources.CRDs = append(slices.Clip(sources.CRDs), provider.Path)
		case r.EnableExec:
			sources.Providers = append(sources.Providers, provider)
		default:
			message := fmt.Sprintf("the suite starts %s, which needs --enable-exec; or give a manager with --provider %s=COMMAND", provider.Command[0], provider.Path)
			return sources, model.Lack(model.Problem{Position: c.suite.Locate(providersPath.Item(i)), Message: message})
		}
	}
	return sources, nil
}
