package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/engine/backend"
	"github.com/classcheck/classcheck/internal/input"
)

// engineFlags are the flags of every command that runs Cluster API.
type engineFlags struct {
	configFlags
	backend      string
	timeout      time.Duration
	parallel     int
	noShortcuts  bool
	providers    providerFlag
	featureGates featureGatesFlag
	// extensions has the values of --extension, as NAME=URL.
	extensions []string
	// extensionCA is the path of the file with the authorities that the extensions are trusted by.
	extensionCA         string
	extensionCommands   extensionCommandFlag
	skipExternalPatches bool
	// kubeconfig and existing are only for the existing backend.
	kubeconfig string
	existing   backend.ExistingOptions
}

// addEngineFlags adds the flags to a command.
func (f *engineFlags) addEngineFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.Var(&f.providers, "provider", "run a provider's webhooks: read PATH like --crds, and start its manager with COMMAND; repeatable")
	flags.Var(&f.featureGates, "feature-gates", "set feature gates of the management cluster; repeatable")
	flags.StringArrayVar(&f.extensions, "extension", nil, "call a Runtime Extension, given as `NAME=URL`; repeatable")
	flags.StringVar(&f.extensionCA, "extension-ca", "", "trust only the authorities in `FILE` for --extension")
	flags.Var(&f.extensionCommands, "extension-command", "start a Runtime Extension with COMMAND, and call it; repeatable")
	flags.BoolVar(&f.skipExternalPatches, "skip-external-patches", false, "leave out the patches of the extensions that no flag names, and judge the rest")
	addChoice(command, &f.backend, "backend", "", "the API server", backend.Embedded, backend.Envtest, backend.Existing)
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "for --backend existing, the management cluster in `FILE`; its providers may make real machines")
	flags.BoolVar(&f.existing.InstallCRDs, "install-crds", false, "for --backend existing, create the input's CRDs that the cluster lacks")
	flags.BoolVar(&f.existing.KeepNamespaces, "keep-namespaces", false, "for --backend existing, leave the cases on the cluster")
	flags.DurationVar(&f.timeout, "timeout", engine.DefaultTimeout, "the time that one class or one Cluster may take")
	flags.IntVar(&f.parallel, "parallel", 0, "run at most `N` cases at once; by default one for each core")
	flags.BoolVar(&f.noShortcuts, "no-shortcuts", false, "give each case a new server and send it every request; slower, with the same result")
	f.addConfigFlags(command)
}

// connectionPaths returns the files that are read to reach a cluster or an extension. One that is not given is "".
func (f *engineFlags) connectionPaths() []string {
	return []string{f.kubeconfig, f.extensionCA}
}

// engineOptions checks the flags, and turns them into the options of the engine.
func (f *engineFlags) engineOptions() (engine.Options, error) {
	if f.timeout <= 0 {
		return engine.Options{}, fmt.Errorf("--timeout must be positive, not %s", f.timeout)
	}

	if f.parallel < 0 {
		return engine.Options{}, fmt.Errorf("--parallel must be positive, not %d", f.parallel)
	}
	existing, err := f.existingOptions()
	if err != nil {
		return engine.Options{}, err
	}
	return engine.Options{Backend: f.backend, Timeout: f.timeout, Parallel: f.parallel, NoShortcuts: f.noShortcuts, Existing: existing}, nil
}

// existingOptions returns the options of the existing backend, with the kubeconfig read.
// For another backend they are empty, and it is an error to have given any.
func (f *engineFlags) existingOptions() (backend.ExistingOptions, error) {
	var none backend.ExistingOptions
	if f.backend != backend.Existing {
		if f.kubeconfig != "" || f.existing != none {
			return none, errors.New("--kubeconfig, --install-crds and --keep-namespaces go with --backend existing")
		}
		return none, nil
	}

	if f.kubeconfig == "" {
		return none, errors.New("--backend existing needs --kubeconfig FILE; none is picked up by itself, since the cluster's providers may make real machines")
	}
	config, err := backend.ReadKubeconfig(f.kubeconfig)
	if err != nil {
		return none, err
	}

	options := f.existing
	options.Config = config
	return options, nil
}

// parseExtensions returns the Runtime Extensions that --extension and --extension-command name.
func (f *engineFlags) parseExtensions() ([]input.Extension, error) {
	caBundle, err := f.readExtensionCA()
	if err != nil {
		return nil, err
	}

	extensions := f.extensionCommands.list()
	for _, pair := range f.extensions {
		name, url, isPair := strings.Cut(pair, "=")
		if !isPair {
			return nil, errors.New("--extension takes NAME=URL")
		}
		extensions = append(extensions, input.Extension{Name: name, URL: url, CABundle: caBundle})
	}

	for _, extension := range f.configExtensions {
		if !slices.ContainsFunc(extensions, func(given input.Extension) bool { return given.Name == extension.Name }) {
			extensions = append(extensions, extension)
		}
	}
	return extensions, input.ValidateExtensions(extensions)
}

// readExtensionCA returns the content of the file that --extension-ca names, or nil without that flag.
func (f *engineFlags) readExtensionCA() ([]byte, error) {
	if f.extensionCA == "" {
		return nil, nil
	}
	if len(f.extensions) == 0 {
		return nil, errors.New("--extension-ca goes with --extension")
	}

	caBundle, err := os.ReadFile(f.extensionCA)
	if err != nil {
		return nil, fmt.Errorf("--extension-ca: %w", err)
	}
	if len(caBundle) == 0 {
		return nil, errors.New("--extension-ca: the file is empty")
	}
	return caBundle, nil
}

// requireTrace returns an error if the backend gives no trace of the patches. feature names
// the command or the flag that needs one.
func (f *engineFlags) requireTrace(feature string) error {
	if f.backend == backend.Existing {
		return fmt.Errorf("%s needs the trace of the patches, which only Cluster API in this process gives; use --backend embedded or envtest", feature)
	}
	return nil
}
