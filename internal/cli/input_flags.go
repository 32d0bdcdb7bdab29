package cli

import (
	"errors"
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
	// vars has the values of --var, as NAME=VALUE.
	vars []string
	// cluster is the name of the one Cluster to run. If it is empty, all are run.
	cluster string
	// judgesPlainClusters is set for the commands that take a Cluster without a topology, if the input has no class.
	judgesPlainClusters bool
	// maxBootstrapSize is 0 for no limit. Only the commands that look at bootstrap data have its flag.
	maxBootstrapSize sizeValue
}

// addInputFlags adds the flags, and those of the engine, to a command.
func (f *inputFlags) addInputFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringArrayVarP(&f.sources.Files, "filename", "f", nil, "a file, folder or kustomization at `PATH`, or - for standard input; repeatable")
	flags.StringArrayVar(&f.sources.CRDs, "crds", nil, "the providers' CRDs at `PATH`, read like -f; repeatable")
	flags.BoolVar(&f.sources.AllowMissingCRDs, "allow-missing-crds", false, "go on without a schema where a CRD is missing")
	addCAPIVersionFlag(command, &f.sources.CAPIVersion)
	flags.StringArrayVar(&f.sources.EnvFiles, "env-file", nil, "values for ${VAR} from `FILE`; wins over the environment; repeatable")
	flags.StringArrayVar(&f.env, "env", nil, "a value for ${VAR} as `KEY=VALUE`; wins over --env-file; repeatable")
	flags.BoolVar(&f.sources.NoSubstitute, "no-substitute", false, "take ${VAR} and $$ as they are written, as Helm and kubectl do")
	flags.StringArrayVar(&f.vars, "var", nil, "set a topology variable as `NAME=VALUE`; the value is YAML unless the variable is a string; repeatable")
	flags.StringVarP(&f.sources.Namespace, "namespace", "n", "", "the `NAMESPACE` of objects that name none, and the value of ${NAMESPACE}")
	flags.StringVar(&f.cluster, "cluster", "", "only the Cluster called `[NAMESPACE/]NAME`")
	addChoice(command, &f.validate, "validate", "", "what an unknown field does, as in kubectl", suite.ValidateWarn, suite.ValidateStrict)
	f.isValidateSet = func() bool { return flags.Changed("validate") }

	f.addEngineFlags(command)
}

// sourcePaths returns the paths that the flags name for manifests, CRDs and env files.
func (f *inputFlags) sourcePaths() []string {
	return slices.Concat(f.sources.Files, f.sources.CRDs, f.sources.EnvFiles, f.providers.paths())
}

// sources returns where the input comes from: what the flags name, and this process's standard
// input and environment.
func (a *app) sources(flags *inputFlags) (input.Sources, error) {
	if len(flags.sources.Files) == 0 {
		return input.Sources{}, errors.New("no input; give the class and a Cluster with -f")
	}

	extensions, err := flags.parseExtensions()
	if err != nil {
		return input.Sources{}, err
	}
	env, err := parseEnv("--env", flags.env)
	if err != nil {
		return input.Sources{}, err
	}

	sources := flags.sources
	sources.Providers = flags.providers
	sources.MaxBootstrapSize = int(flags.maxBootstrapSize)
	sources.Strict = flags.validate == suite.ValidateStrict
	sources.FeatureGates = input.FeatureGates(flags.featureGates)
	sources.Stdin = a.stdin
	sources.Extensions = extensions
	sources.SkipExternalPatches = flags.skipExternalPatches
	// On an existing cluster, nothing would tell when a provider has finished with a plain Cluster.
	if flags.judgesPlainClusters && flags.backend != backend.Existing {
		sources.PlainClusters = input.PlainClustersWithoutClass
	}
	sources.Env = env
	sources.Environment = map[string]string{}
	for _, pair := range a.environment {
		key, value, _ := strings.Cut(pair, "=")
		sources.Environment[key] = value
	}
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
