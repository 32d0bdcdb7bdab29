package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/classcheck/classcheck/internal/check/config"
	"github.com/classcheck/classcheck/internal/engine/backend"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/suggest"
	"github.com/classcheck/classcheck/internal/safefile"
)

// The functions in this file put what .classcheck.yaml holds into the flags that the user has not given.

// noConfig is the value of --config with which no file is read.
const noConfig = "none"

// configFlags are the flags about the configuration file.
type configFlags struct {
	configPath string
	// enableExec allows the commands that the file or a suite names.
	enableExec bool
	// config is the file once it is read. It is empty if there is none.
	config *config.Config
	// configExtensions are the file's extensions, as far as they may be used.
	configExtensions []input.Extension
	// unstartedProviders are the paths of the file's providers whose managers may not be started.
	unstartedProviders []string
}

// addConfigFlags adds the flags to a command.
func (f *configFlags) addConfigFlags(command *cobra.Command) {
	command.Flags().StringVar(&f.configPath, "config", "", "read `FILE` in place of "+config.FileName+", or nothing with "+noConfig)
	command.Flags().BoolVar(&f.enableExec, "enable-exec", false, "run the commands that the configuration or a suite names, such as a provider's manager")
}

// readConfig reads the file that --config names, or else the one that applies in a folder.
func (f *configFlags) readConfig(folder string) error {
	f.config = &config.Config{Dir: folder}
	if f.configPath == noConfig {
		return nil
	}

	path := f.configPath
	if path == "" {
		found, err := config.Find(folder)
		if found == "" {
			return err
		}
		path = found
	}

	loaded, err := config.Load(path)
	if err != nil {
		return err
	}
	f.config = loaded
	return nil
}

// configureEngine reads the configuration, and fills in the flags that all commands have.
func (a *app) configureEngine(flags *engineFlags, folder string) error {
	if err := flags.readConfig(folder); err != nil {
		return err
	}
	c := flags.config
	// An existing cluster has its own gates, managers and extensions.
	if flags.backend == backend.Existing {
		for _, provider := range c.ProviderSources() {
			flags.unstartedProviders = append(flags.unstartedProviders, provider.Path)
		}
		return nil
	}

	gates := maps.Clone(c.FeatureGates)
	if gates != nil {
		maps.Copy(gates, flags.featureGates)
		flags.featureGates = gates
	}
	flags.skipExternalPatches = flags.skipExternalPatches || c.SkipExternalPatches

	for _, provider := range c.ProviderSources() {
		switch {
		case slices.ContainsFunc(flags.providers.paths(), func(path string) bool { return safefile.Same(path, provider.Path) }):
		case flags.enableExec:
			flags.providers = append(flags.providers, provider)
		default:
			flags.unstartedProviders = append(flags.unstartedProviders, provider.Path)
			a.noteNotStarted(c, provider.Command)
		}
	}

	extensions, err := c.ExtensionList()
	for _, extension := range extensions {
		if len(extension.Command) > 0 && !flags.enableExec {
			a.noteNotStarted(c, extension.Command)
			continue
		}
		flags.configExtensions = append(flags.configExtensions, extension)
	}
	return err
}

// noteNotStarted says that one of the configuration's commands is not run. What is missing without it gets its own warning.
func (a *app) noteNotStarted(c *config.Config, command []string) {
	a.printer.Notices(model.Notef(model.Position{File: c.Path}, "%s is not started without --enable-exec", command[0]))
}

// configureSettings is configureEngine for a command that has the input flags. It leaves the files and Helm's values alone.
func (a *app) configureSettings(command *cobra.Command, flags *inputFlags, folder string) error {
	if err := a.configureEngine(&flags.engineFlags, folder); err != nil {
		return err
	}
	c := flags.config
	sources := &flags.sources

	if len(sources.CRDs) == 0 {
		sources.CRDs = c.Resolve(c.CRDs...)
	}
	for _, path := range flags.unstartedProviders {
		if !slices.Contains(sources.CRDs, path) {
			sources.CRDs = append(sources.CRDs, path)
		}
	}
	if len(sources.CRDsFrom) == 0 {
		sources.CRDsFrom = c.CRDsFrom
	}
	sources.Namespace = cmp.Or(sources.Namespace, c.Namespace)
	sources.CAPIVersion = cmp.Or(sources.CAPIVersion, c.CAPIVersion)

	// These flags can be set to their defaults, so it counts whether they are given.
	for name, value := range map[string]string{
		"allow-missing-crds": trueOrEmpty(c.AllowMissingCRDs),
		"no-substitute":      trueOrEmpty(c.NoSubstitute),
		"strict":             trueOrEmpty(c.Strict),
		"test-data":          trueOrEmpty(c.TestData),
		"validate":           c.Validate,
		"max-bootstrap-size": string(c.MaxBootstrapSize),
	} {
		if value != "" && command.Flags().Lookup(name) != nil && !command.Flags().Changed(name) {
			_ = command.Flags().Set(name, value) // The file's values have been checked.
		}
	}

	var err error
	flags.configEnv, err = c.EnvOf(c.Values)
	return err
}

// trueOrEmpty returns the text that sets a boolean flag, or "" to leave it alone.
func trueOrEmpty(isSet bool) string {
	if isSet {
		return "true"
	}
	return ""
}

// configureInput is configureSettings for a command that takes files. Those may be one of the configuration's targets.
func (a *app) configureInput(command *cobra.Command, flags *inputFlags) error {
	if err := a.configureSettings(command, flags, "."); err != nil {
		return err
	}
	target, err := flags.chooseTarget()
	if err != nil {
		return err
	}

	c := flags.config
	sources := &flags.sources
	if flags.target != "" || len(sources.Files) == 0 {
		sources.Files = slices.Concat(c.Resolve(target.Files...), sources.Files)
	}
	sources.NoSubstitute = sources.NoSubstitute || (target.NoSubstitute && !command.Flags().Changed("no-substitute"))
	if slices.ContainsFunc(sources.Files, manifest.IsChart) {
		sources.HelmValues = slices.Concat(c.Resolve(c.HelmValues...), c.Resolve(target.HelmValues...), sources.HelmValues)
		sources.HelmSet = slices.Concat(c.HelmSet, target.HelmSet, sources.HelmSet)
	}

	env, err := c.EnvOf(target.Values)
	maps.Copy(flags.configEnv, env)
	return err
}

// chooseTarget returns the configuration's target that --target names. Without that flag it
// is the only one that has all files of -f, which may be none. It is empty if there is no such target.
func (f *inputFlags) chooseTarget() (config.Target, error) {
	var names []string
	var fitting []config.Target
	for _, target := range f.config.Targets {
		if target.Title() == f.target {
			return target, nil
		}
		names = append(names, target.Title())

		isForeign := func(path string) bool {
			return !slices.ContainsFunc(f.config.Resolve(target.Files...), func(own string) bool { return safefile.Same(own, path) })
		}
		if !slices.ContainsFunc(f.sources.Files, isForeign) {
			fitting = append(fitting, target)
		}
	}

	switch {
	case f.target != "":
		return config.Target{}, fmt.Errorf("--target: %s lists no target %q%s", config.FileName, f.target, suggest.Hint(f.target, names))
	case len(fitting) == 1:
		return fitting[0], nil
	case len(fitting) > 1 && len(f.sources.Files) == 0:
		return config.Target{}, fmt.Errorf("no input; give files with -f, or choose with --target among %s", strings.Join(names, ", "))
	default:
		return config.Target{}, nil
	}
}
