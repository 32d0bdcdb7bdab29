package cli

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/lint/explore"
	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/model/redact"
	"github.com/classcheck/classcheck/internal/safefile"
)

// standIn is what init writes in place of a value from a Secret.
const standIn = "not-the-real-value"

// A draft is the suite that init is about to write. It reads the same input as the flags do.
type draft struct {
	*selection
	// path is where the suite will be.
	path string
	// envFile is the env file that the suite refers to, if any.
	envFile string
	// env has the values for ${VAR} that the input used and that envFile does not give.
	// The suite has to state them, because it sees nothing of the environment.
	env map[string]string
	// validate is the suite's key of that name.
	validate string
	// clusterFiles are the files that were written for made-up Clusters.
	clusterFiles []string
	// snapshots are the files that were written for the suite, and warnings say what it does not test.
	snapshots []string
	warnings  []model.Notice
}

// newDraft starts a suite for the loaded input.
func newDraft(s *selection, path string) (*draft, error) {
	d := &draft{selection: s, path: path, env: maps.Clone(s.Substituted), validate: suite.ValidateStrict}
	if s.flags.isValidateSet() {
		d.validate = s.flags.validate
	}

	envFiles := s.flags.sources.EnvFiles
	if len(envFiles) == 0 {
		return d, nil
	}

	// A suite has one env file, so it gets the last, which wins over the others.
	d.envFile = envFiles[len(envFiles)-1]
	inEnvFile, err := manifest.ReadEnvFile(d.envFile)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(d.env, func(name, value string) bool {
		fromFile, isInFile := inEnvFile[name]
		return isInFile && fromFile == value
	})
	return d, nil
}

// selectOrWriteClusters selects the Clusters for the suite. If the input has none,
// it makes one up for each class, and writes them to a file beside the suite.
func (d *draft) selectOrWriteClusters() error {
	if len(d.Clusters) > 0 || d.flags.cluster != "" {
		return d.selectClusters()
	}

	var text strings.Builder
	text.WriteString("# Made up by `classcheck init`. Put in realistic values.\n")
	for _, class := range d.Classes {
		example, err := explore.Example(class).Edited(d.edits...)
		if err != nil {
			return err
		}
		if len(d.Classes) > 1 {
			example.SetName(example.GetName() + "-" + class.GetName())
		}
		d.examples = append(d.examples, example)

		data, err := model.YAML(d.withoutSecretVariables(example))
		if err != nil {
			return err
		}
		text.WriteString("---\n" + d.escapeDollars(string(data)))
	}

	path := strings.TrimSuffix(d.path, manifest.SuiteSuffix) + ".cluster.yaml"
	if err := safefile.Create(path, []byte(text.String()), 0o644); err != nil {
		return err
	}
	d.clusterFiles = []string{path}
	return nil
}

// escapeDollars returns the text that the suite reads as the given one, once it has substituted ${VAR}.
func (d *draft) escapeDollars(text string) string {
	if d.flags.sources.NoSubstitute {
		return text
	}
	return strings.ReplaceAll(text, "$", "$$")
}

// withoutSecretVariables returns the content of a made-up Cluster with stand-ins in its variables.
// A variable can hold a secret from --var, or from a ${VAR} in the class's own example.
func (d *draft) withoutSecretVariables(example *input.Cluster) map[string]any {
	content := example.DeepCopy().Object
	for _, item := range fieldpath.Keys("spec", "topology", "variables").Items(content) {
		entry, _ := item.Lookup(content)
		if variable, isMap := entry.(map[string]any); isMap {
			variable["value"] = d.withStandIns(variable["value"])
		}
	}
	return content
}

// withStandIns returns a decoded JSON value with the stand-in in place of each secret.
func (d *draft) withStandIns(value any) any {
	return model.ReplaceText(redact.Copy(d.Secrets, value), strings.NewReplacer(redact.Mark, standIn).Replace)
}

// envLabel and varLabel name a ${VAR} and a variable from --var, in messages and in lists of stand-ins.
func envLabel(name string) string { return "${" + name + "}" }
func varLabel(name string) string { return "--var " + name }

// standIns returns the sorted labels of the values that hold a secret, and so must not be written.
func (d *draft) standIns() []string {
	labels := map[string]bool{}
	for name, value := range d.env {
		if d.Secrets.Hides(value) {
			labels[envLabel(name)] = true
		}
	}
	for _, cluster := range d.clustersAndExamples() {
		for name, value := range d.variablesFromFlags(cluster) {
			if d.Secrets.Hides(value) {
				labels[varLabel(name)] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(labels))
}

// variablesFromFlags returns the variables that --var or --unset-var has changed in a Cluster. One that is unset is nil.
func (d *draft) variablesFromFlags(cluster *input.Cluster) map[string]any {
	variables := map[string]any{}
	for _, pair := range d.flags.vars {
		name, _, _ := strings.Cut(pair, "=")
		variables[input.VariableOf(name)] = cluster.Variables()[input.VariableOf(name)]
	}
	for _, name := range d.flags.unsetVars {
		variables[input.VariableOf(name)] = cluster.Variables()[input.VariableOf(name)]
	}
	return variables
}

// file returns the suite, with a test for each Cluster and no expectations yet.
// standIns has the labels of the values to replace.
func (d *draft) file(standIns []string) suite.File {
	sources := d.flags.sources
	file := suite.File{
		Files:               allRelativeToSuite(d.path, slices.Concat(sources.Files, d.clusterFiles)),
		CRDs:                allRelativeToSuite(d.path, sources.CRDs),
		CRDsFrom:            sources.CRDsFrom,
		Values:              allRelativeToSuite(d.path, sources.HelmValues),
		Providers:           suiteProviders(d.path, d.flags.providers),
		Validate:            d.validate,
		FeatureGates:        d.flags.featureGates,
		Env:                 map[string]suite.Text{},
		Namespace:           sources.Namespace,
		AllowMissingCRDs:    sources.AllowMissingCRDs,
		NoSubstitute:        sources.NoSubstitute,
		CAPIVersion:         sources.CAPIVersion,
		Extensions:          d.suiteExtensions(d.path),
		SkipExternalPatches: d.flags.skipExternalPatches,
	}
	for _, assignment := range sources.HelmSet {
		file.Set = append(file.Set, strings.ReplaceAll(d.Secrets.Text(assignment), redact.Mark, standIn))
	}
	if d.envFile != "" {
		file.EnvFile = relativeToSuite(d.path, d.envFile)
	}
	for name, value := range d.env {
		if slices.Contains(standIns, envLabel(name)) {
			value = standIn
		}
		file.Env[name] = suite.Text(value)
	}

	clusters := d.clustersAndExamples()
	hasSeveralClusters := len(d.Clusters) > 1 || len(clusters) > 1
	for _, cluster := range clusters {
		test := d.testOf(cluster, standIns)
		if hasSeveralClusters {
			test.Cluster = cluster.FullName()
		}
		file.Tests = append(file.Tests, test)
	}
	return file
}

// testOf returns a test for a Cluster, which sets the variables that --var has set.
func (d *draft) testOf(cluster *input.Cluster, standIns []string) suite.Test {
	variables := map[string]suite.Value{}
	for name, value := range d.variablesFromFlags(cluster) {
		if slices.Contains(standIns, varLabel(name)) {
			value = d.withStandIns(value)
		}
		variables[name] = suite.Value(model.JSON(value))
	}

	return suite.Test{
		Name:     "the Cluster " + cluster.FullName() + " is accepted",
		Settings: suite.Settings{Variables: variables},
	}
}

// notices tell which values the suite has that the user did not type, and for which it has stand-ins.
func (d *draft) notices() []model.Notice {
	standIns := d.standIns()
	typed, _ := parseEnv("--env", d.flags.env) // Loading the input has checked the flag.

	var copied []string
	for _, name := range slices.Sorted(maps.Keys(d.env)) {
		_, isTyped := typed[name]
		isNamespace := name == "NAMESPACE" && d.flags.sources.Namespace != ""
		if !isTyped && !isNamespace && !slices.Contains(standIns, envLabel(name)) {
			copied = append(copied, envLabel(name))
		}
	}
	origin := "the environment"
	if len(d.flags.sources.EnvFiles) > 1 {
		origin += " or an earlier --env-file"
	}

	at := model.Position{File: d.path}
	var notices []model.Notice
	if d.validate == suite.ValidateWarn && !d.flags.isValidateSet() {
		notices = append(notices, model.Warningf(at, "the input has unknown fields, which kubectl would refuse and `classcheck lint` lists; "+
			"once they are gone, change the suite's validate to strict"))
	}
	if len(copied) > 0 {
		notices = append(notices, model.Warningf(at,
			"copied from %s: %s; before you commit the suite, check that none of it is private", origin, strings.Join(copied, ", ")))
	}
	if len(standIns) > 0 {
		notices = append(notices, model.Notef(at, "the suite has %q in place of a Secret's value for %s", standIn, strings.Join(standIns, ", ")))
	}
	return notices
}

// suiteExtensions returns --extension, --extension-ca and --extension-command as a suite states them.
func (s *selection) suiteExtensions(suitePath string) map[string]suite.Extension {
	caFile := ""
	if s.flags.extensionCA != "" {
		caFile = relativeToSuite(suitePath, s.flags.extensionCA)
	}

	extensions := map[string]suite.Extension{}
	for _, pair := range s.flags.extensions {
		name, url, _ := strings.Cut(pair, "=")
		extensions[name] = suite.Extension{URL: url, CAFile: caFile}
	}
	for _, extension := range s.flags.extensionCommands {
		extensions[extension.Name] = suite.Extension{Command: suiteCommand(suitePath, extension.Command)}
	}
	return extensions
}

// relativeToSuite returns a path as a suite states it: from the suite's folder, and with forward
// slashes. It is absolute if there is no relative path.
func relativeToSuite(suitePath, path string) string {
	folder, _ := filepath.Abs(filepath.Dir(suitePath))
	absolute, _ := filepath.Abs(path)

	relative, err := filepath.Rel(folder, absolute)
	if err != nil {
		return filepath.ToSlash(absolute)
	}
	return filepath.ToSlash(relative)
}

// allRelativeToSuite is relativeToSuite for several paths.
func allRelativeToSuite(suitePath string, paths []string) []string {
	var relative []string
	for _, path := range paths {
		relative = append(relative, relativeToSuite(suitePath, path))
	}
	return relative
}
