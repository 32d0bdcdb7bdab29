//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/classcheck/classcheck/internal/input/capimanifests/stock"
)

const (
	// startTimeout limits each wait while the cluster starts.
	startTimeout = 2 * time.Minute
	// featureGates are the same as those of the embedded backend.
	featureGates = "ClusterTopology=true,KubeadmBootstrapFormatIgnition=true,MachineTaintPropagation=true,RuntimeSDK=true"
)

// buildManifests builds a provider's manifests. It takes a lock, because kustomize keeps its schemas in globals.
func buildManifests(ctx context.Context, provider stock.Provider, version string) (stock.Manifests, error) {
	kustomizeLock.Lock()
	defer kustomizeLock.Unlock()
	return provider.Build(ctx, version)
}

var kustomizeLock sync.Mutex

// A cluster is a management cluster of local processes.
type cluster struct {
	// assets, managers and logs are the folders that the flags name.
	assets, managers, logs string
	// version is the release of the managers. It is empty for the one that go.mod requires.
	version string
	// noRateLimit turns off the feature gate ReconcilerRateLimiting.
	noRateLimit bool

	// folder is a temporary one, which has the file kubeconfig.
	folder, kubeconfig string
	// server is etcd and kube-apiserver.
	server *envtest.Environment
	// webhooks has the port and the certificate of each of stock.Providers, in that order.
	webhooks []*envtest.WebhookInstallOptions
	// processes are kube-controller-manager and Cluster API's managers.
	processes []*exec.Cmd
}

// start brings the cluster up, and returns once its webhooks listen. Call stop even if it fails.
func (c *cluster) start(ctx context.Context) error {
	if err := c.startAPIServer(); err != nil {
		return err
	}

	// Each manager watches kinds of the others, so all CRDs come first.
	for _, provider := range stock.Providers {
		if err := c.install(ctx, provider); err != nil {
			return fmt.Errorf("installing %s: %w", provider.Name, err)
		}
	}

	if err := c.startControllers(); err != nil {
		return err
	}
	return c.waitForWebhooks(ctx)
}

// startAPIServer makes the folders, starts etcd and kube-apiserver, and writes the kubeconfig.
func (c *cluster) startAPIServer() error {
	folder, err := os.MkdirTemp("", "classcheck-management-")
	if err != nil {
		return err
	}
	c.folder = folder
	if err := os.MkdirAll(c.logs, 0o750); err != nil {
		return err
	}

	c.server = &envtest.Environment{
		UseExistingCluster:       new(false),
		Scheme:                   runtime.NewScheme(), // By default, two clusters would write to the same scheme at once.
		BinaryAssetsDirectory:    c.assets,
		ControlPlaneStartTimeout: startTimeout,
		// The API server may wait a minute for open requests, and envtest gives it only 20 seconds by default.
		ControlPlaneStopTimeout: 2 * time.Minute,
	}
	if _, err := c.server.Start(); err != nil {
		return err
	}

	c.kubeconfig = filepath.Join(c.folder, "kubeconfig")
	return os.WriteFile(c.kubeconfig, c.server.KubeConfig, 0o600)
}

// startControllers starts kube-controller-manager and Cluster API's managers.
func (c *cluster) startControllers() error {
	err := c.launch(filepath.Join(c.assets, "kube-controller-manager"),
		// Without these two, no namespace is ever gone, and no object is deleted with its owner.
		"--controllers=namespace,garbagecollector",
		"--leader-elect=false", "--secure-port=0", "--kube-api-qps=200", "--kube-api-burst=400")
	if err != nil {
		return err
	}

	gates := featureGates
	if c.noRateLimit {
		gates += ",ReconcilerRateLimiting=false"
	}
	for i, provider := range stock.Providers {
		err := c.launch(filepath.Join(c.managers, provider.Name),
			"--feature-gates="+gates, "--health-addr=0", "--diagnostics-address=0",
			"--webhook-port="+strconv.Itoa(c.webhooks[i].LocalServingPort),
			"--webhook-cert-dir="+c.webhooks[i].LocalServingCertDir)
		if err != nil {
			return err
		}
	}
	return nil
}

// install creates a provider's CRDs and webhook configurations. All its webhooks, including those for
// conversion, point at a port of its own.
func (c *cluster) install(ctx context.Context, provider stock.Provider) error {
	manifests, err := buildManifests(ctx, provider, c.version)
	if err != nil {
		return err
	}

	webhooks := &envtest.WebhookInstallOptions{MutatingWebhooks: manifests.Mutating, ValidatingWebhooks: manifests.Validating, IgnoreSchemeConvertible: true}
	c.webhooks = append(c.webhooks, webhooks)
	if err := webhooks.Install(c.server.Config); err != nil {
		return err
	}

	_, err = envtest.InstallCRDs(c.server.Config, envtest.CRDInstallOptions{
		CRDs:           manifests.CRDs,
		WebhookOptions: *webhooks,
		Scheme:         runtime.NewScheme(),
		MaxTime:        startTimeout,
	})
	return err
}

// launch starts a controller against the cluster, with its output in a log file.
func (c *cluster) launch(program string, arguments ...string) error {
	log, err := os.Create(filepath.Join(c.logs, filepath.Base(program)+".log"))
	if err != nil {
		return err
	}

	arguments = append(arguments, "--kubeconfig="+c.kubeconfig)
	process := exec.Command(program, arguments...) //nolint:gosec,noctx // The user names the folder, and stop ends the process.
	process.Stdout = log
	process.Stderr = log
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C must not reach it: the command may still need it to clean up.
	if err := process.Start(); err != nil {
		return errors.Join(err, log.Close())
	}

	c.processes = append(c.processes, process)
	return log.Close()
}

// waitForWebhooks waits until every manager accepts connections on its webhook port.
func (c *cluster) waitForWebhooks(ctx context.Context) error {
	for i, webhooks := range c.webhooks {
		address := net.JoinHostPort(webhooks.LocalServingHost, strconv.Itoa(webhooks.LocalServingPort))
		isListening := func(ctx context.Context) (bool, error) {
			connection, err := new(net.Dialer).DialContext(ctx, "tcp", address)
			return err == nil && connection.Close() == nil, nil
		}
		if err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, startTimeout, true, isListening); err != nil {
			return fmt.Errorf("waiting for the webhooks of %s: %w", stock.Providers[i].Name, err)
		}
	}
	return nil
}

// stop ends whatever start has started, and removes the temporary files.
func (c *cluster) stop() (err error) {
	for _, process := range c.processes {
		_ = process.Process.Kill() // It may have ended.
		_ = process.Wait()
	}
	for _, webhooks := range c.webhooks {
		err = errors.Join(err, webhooks.Cleanup())
	}
	if c.server != nil {
		err = errors.Join(err, c.server.Stop())
	}
	return errors.Join(err, os.RemoveAll(c.folder))
}
