package cli

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/engine/backend"
	"github.com/classcheck/classcheck/internal/input"
)

// inputFlags are the flags of every command that reads a class.
type inputFlags struct {
	engineFlags
	// sources has the flags that need no parsing. app.sources completes it.
	sources input.Sources
	// validate is the value of --validate, and isValidateSet tells whether the user gave it.
	validate      string
	isValidateSet func() bool
	// env has the values of --env, as KEY=VALUE.
	env []string
	// target is the name of the configuration's target to read. configEnv has the configuration's values for ${VAR}.
	target    string
	configEnv map[string]string
	// vars has the values of --var, as NAME=VALUE.
	vars []string
	// unsetVars has the values of --unset-var.
	unsetVars []string
	// cluster is the name of the one Cluster to run. If it is empty, all are run.
	cluster string
	// judgesPlainClusters is set for the commands that take a Cluster without a topology, if the input has no class.
	judgesPlainClusters bool
	// maxBootstrapSize is 0 for no limit. Only the commands that look at bootstrap data have its flag.
	maxBootstrapSize sizeValue
}

// addInputFlags adds the flags, and those of the engine, to a command. It has the configuration read before the command runs.
func (a *app) addInputFlags(command *cobra.Command, f *inputFlags) {
	command.PreRunE = func(command *cobra.Command, _ []string) error { return a.configureInput(command, f) }

	flags := command.Flags()
	flags.SortFlags = false
	flags.StringArrayVarP(&f.sources.Files, "filename", "f", nil, "a file, folder, kustomization or Helm chart at `PATH`, or - for standard input; repeatable")
	flags.StringVar(&f.target, "target", "", "the files and values of the configuration's target `NAME`")
	flags.BoolVar(&f.sources.AllowMissingCRDs, "allow-missing-crds", false, "go on without a schema where a CRD is missing")
	flags.StringArrayVar(&f.vars, "var", nil, "set a topology variable, or a part such as disk.size, as `NAME=VALUE`; the value is YAML unless it is for a string; repeatable")
	flags.StringArrayVar(&f.unsetVars, "unset-var", nil, "remove the topology variable `NAME`, which then has its default if there is one; repeatable")
	flags.StringVar(&f.cluster, "cluster", "", "only the Cluster called `[NAMESPACE/]NAME`")
	f.addSettingFlags(command, suite.ValidateWarn, suite.ValidateStrict)
}

// addSettingFlags adds those of the flags that check has too. The first choice for --validate is its default.
func (f *inputFlags) addSettingFlags(command *cobra.Command, validateChoices ...string) {
	flags := command.Flags()
	flags.StringArrayVar(&f.sources.CRDs, "crds", nil, "the providers' CRDs in a file, folder or kustomization at `PATH`; repeatable")
	flags.StringArrayVar(&f.sources.CRDsFrom, "crds-from", nil,
		"the CRDs of a provider's release `TYPE-NAME:VERSION`, such as infrastructure-docker:v1.14.2, through clusterctl; repeatable")
	addCAPIVersionFlag(command, &f.sources.CAPIVersion)
	flags.StringArrayVar(&f.sources.EnvFiles, "env-file", nil, "values for ${VAR} from `FILE`; repeatable")
	flags.StringArrayVar(&f.env, "env", nil, "a value for ${VAR} as `KEY=VALUE`; wins over --env-file; repeatable")
	flags.BoolVar(&f.sources.NoSubstitute, "no-substitute", false, "take ${VAR} and $$ as they are written, as Helm and kubectl do")
	flags.StringArrayVar(&f.sources.HelmValues, "values", nil, "render charts with the values in `FILE`, as helm does; repeatable")
	flags.StringArrayVar(&f.sources.HelmSet, "set", nil, "render charts with `KEY=VALUE`, as helm does; repeatable")
	flags.StringVarP(&f.sources.Namespace, "namespace", "n", "", "the `NAMESPACE` of objects that name none, and the value of ${NAMESPACE}")
	addChoice(command, &f.validate, "validate", "", "what an unknown field does, as in kubectl", validateChoices...)
	f.isValidateSet = func() bool { return flags.Changed("validate") }

	f.addEngineFlags(command)
}

// sourcePaths returns the paths that the flags name for manifests, CRDs and env files.
func (f *inputFlags) sourcePaths() []string {
	return slices.Concat(f.sources.Files, f.sources.CRDs, f.sources.EnvFiles, f.sources.HelmValues, f.providers.paths())
}

// sources returns where the input comes from: what the flags name, and this process's standard
// input and environment.
func (a *app) sources(flags *inputFlags) (input.Sources, error) {
	if len(flags.sources.Files) == 0 {
		return input.Sources{}, errors.New("no input; give the class and a Cluster with -f")
	}

	sources, err := flags.settings()
	if err != nil {
		return input.Sources{}, err
	}

	sources.Stdin = a.stdin
	// On an existing cluster, nothing would tell when a provider has finished with a plain Cluster.
	if flags.judgesPlainClusters && flags.backend != backend.Existing {
		sources.PlainClusters = input.PlainClustersWithoutClass
	}
	for _, pair := range a.environment {
		key, value, _ := strings.Cut(pair, "=")
		if _, isConfigured := sources.Environment[key]; !isConfigured {
			sources.Environment[key] = value
		}
	}
	return sources, nil
}

// settings returns what the flags and the configuration say of the input. Its Environment has only the configuration's values.
func (f *inputFlags) settings() (input.Sources, error) {
	extensions, err := f.parseExtensions()
	if err != nil {
		return input.Sources{}, err
	}
	env, err := parseEnv("--env", f.env)
	if err != nil {
		return input.Sources{}, err
	}

	sources := f.sources
	sources.Providers = f.providers
	sources.MaxBootstrapSize = int(f.maxBootstrapSize)
	sources.Strict = f.validate == suite.ValidateStrict
	sources.FeatureGates = input.FeatureGates(f.featureGates)
	sources.Extensions = extensions
	sources.SkipExternalPatches = f.skipExternalPatches
	sources.Env = env
	sources.Environment = map[string]string{}
	maps.Copy(sources.Environment, f.configEnv)
	return sources, nil
}

// parseEnv parses the KEY=VALUE pairs of a flag such as --env. The last value for a key wins.
func parseEnv(flag string, pairs []string) (map[string]string, error) {
	env := map[string]string{}
	for _, pair := range pairs {
		key, value, isPair := strings.Cut(pair, "=")
		if !isPair || key == "" {
			// The error does not quote the text, which may be a credential.
			return nil, errors.New(flag + " takes KEY=VALUE")
		}
		env[key] = value
	}
	return env, nil
}

// variableEdits returns the edits of --var and --unset-var.
func (f *inputFlags) variableEdits() ([]input.Edit, error) {
	edits, err := f.setEdits()
	for _, name := range f.unsetVars {
		edits = append(edits, unsetEdit(name))
	}
	return edits, err
}

// setEdits returns the edits of --var.
func (f *inputFlags) setEdits() ([]input.Edit, error) {
	for _, name := range f.unsetVars {
		setsItOrAPart := func(pair string) bool {
			return strings.HasPrefix(pair, name+"=") || strings.HasPrefix(pair, name+".") || strings.HasPrefix(pair, name+"[")
		}
		if slices.ContainsFunc(f.vars, setsItOrAPart) {
			return nil, errors.New("--var and --unset-var both name " + name)
		}
	}
	return parseVariables("--var", f.vars)
}

// unsetEdit returns the edit of one --unset-var.
func unsetEdit(name string) input.Edit {
	return input.Variable{Name: name, Unset: true, MayBeUnset: true}.By("--unset-var " + name)
}

// parseVariables turns the NAME=VALUE pairs of a flag such as --var into edits of a Cluster.
func parseVariables(flag string, pairs []string) ([]input.Edit, error) {
	var edits []input.Edit
	for _, pair := range pairs {
		name, value, isPair := strings.Cut(pair, "=")
		if !isPair || name == "" {
			return nil, errors.New(flag + " takes NAME=VALUE")
		}
		// Writing the value as JSON would silently replace any bytes that are not UTF-8.
		if !utf8.ValidString(value) {
			return nil, errors.New(flag + " " + name + ": the value is not UTF-8")
		}

		variable := input.Variable{Name: name, Value: input.Text(value)}
		edits = append(edits, variable.By(flag+" "+name))
	}
	return edits, nil
}
