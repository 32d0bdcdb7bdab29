package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/classcheck/classcheck/internal/backend"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/extension"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/report"
)

// engineFlags are the same on every command that runs Cluster API.
type engineFlags struct {
	backend     string
	timeout     time.Duration
	extensions  []string
	extensionCA string
	kubeconfig  string
	existing    backend.ExistingOptions
}

func (f *engineFlags) addEngineTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&f.extensions, "extension", nil, "call a Runtime Extension, given as `NAME=URL`; repeatable")
	flags.StringVar(&f.extensionCA, "extension-ca", "", "trust only the authorities in `FILE` for --extension")
	addChoice(command, &f.backend, "backend", "", "the API server", backend.Embedded, backend.Envtest, backend.Existing)
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "for --backend existing, the management cluster in `FILE`; its providers may make real machines")
	flags.BoolVar(&f.existing.InstallCRDs, "install-crds", false, "for --backend existing, create the input's CRDs that the cluster lacks")
	flags.BoolVar(&f.existing.KeepNamespaces, "keep-namespaces", false, "for --backend existing, leave the cases on the cluster")
	flags.DurationVar(&f.timeout, "timeout", engine.DefaultTimeout, "the time that one class or one Cluster may take")
}

func (f *engineFlags) namedExtensions() (configs []extension.Config, err error) {
	var authorities []byte
	if f.extensionCA != "" && len(f.extensions) == 0 {
		return nil, errors.New("--extension-ca goes with --extension")
	} else if f.extensionCA != "" {
		if authorities, err = os.ReadFile(f.extensionCA); err != nil || len(authorities) == 0 {
			return nil, fmt.Errorf("--extension-ca: %w", cmp.Or(err, errors.New("the file is empty")))
		}
	}
	for _, pair := range f.extensions {
		name, url, isPair := strings.Cut(pair, "=")
		if !isPair {
			return nil, errors.New("--extension takes NAME=URL")
		}
		configs = append(configs, extension.Config{Name: name, URL: url, CABundle: authorities})
	}
	_, err = extension.NewSet(configs)
	return configs, err
}

// needTrace refuses the existing backend for something that rests on the trace.
func (f *engineFlags) needTrace(what string) error {
	if f.backend == backend.Existing {
		return fmt.Errorf("%s needs the trace of the patches, which only Cluster API in this process gives; use --backend embedded or envtest", what)
	}
	return nil
}

func (f *engineFlags) options() (options engine.Options, err error) {
	options = engine.Options{Backend: f.backend, Timeout: f.timeout, Existing: f.existing}
	switch isExisting := f.backend == backend.Existing; {
	case f.timeout <= 0:
		err = fmt.Errorf("--timeout must be positive, not %s", f.timeout)
	case isExisting && f.kubeconfig == "":
		err = errors.New("--backend existing needs --kubeconfig FILE; none is picked up by itself, since the cluster's providers may make real machines")
	case isExisting:
		options.Existing.Config, err = backend.ReadKubeconfig(f.kubeconfig)
	case f.kubeconfig != "" || f.existing != backend.ExistingOptions{}:
		err = errors.New("--kubeconfig, --install-crds and --keep-namespaces go with --backend existing")
	}
	return options, err
}

var errInterrupted = errors.New("interrupted")

// withEngine has stopped every server, and deleted every namespace, by the time it returns, also after an interrupt.
func (a *app) withEngine(ctx context.Context, flags engineFlags, work func(context.Context, *engine.Engine) error) error {
	options, err := flags.options()
	if err != nil {
		return err
	}
	if a.worker != nil {
		options.Watch = a.worker.Watch
	}
	running, err := engine.New(options)
	if err != nil {
		return err
	}
	note := func(format string, args ...any) {
		report.Notices(a.stderr, []model.Notice{model.Notef(model.Position{}, format, args...)})
	}
	if running.Management != nil {
		note("using the cluster at %s", running.Management.Config.Host)
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err = work(ctx, running); ctx.Err() != nil {
		err = errInterrupted
	}
	if running.Management != nil && !flags.existing.KeepNamespaces {
		note("waiting until the namespaces that were made there are gone")
	} else if running.Management != nil && len(running.Management.Namespaces()) > 0 {
		note("kept the namespaces %s; delete their Clusters first", strings.Join(running.Management.Namespaces(), ", "))
	}
	if stopErr := running.Stop(); err == nil {
		err = stopErr
	} else if stopErr != nil {
		report.Error(a.stderr, stopErr)
	}
	return err
}
