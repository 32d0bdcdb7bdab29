// Command classcheck-pool keeps pools of Clusters, and binds them to claims.
package main

import (
	"errors"
	"flag"
	"log/slog"
	"os"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"

	"github.com/classcheck/classcheck/internal/pool"
)

func main() {
	logger := logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, nil))
	ctrl.SetLogger(logger)
	klog.SetLogger(logger)
	if err := run(); err != nil {
		logger.Error(err, "Stopping")
		os.Exit(1)
	}
}

func run() error {
	// Two that worked at once could pass maxSize, so there is no flag to turn the election off.
	options := ctrl.Options{LeaderElection: true, LeaderElectionID: "classcheck-pool", LeaderElectionReleaseOnCancel: true}
	flag.StringVar(&options.LeaderElectionNamespace, "leader-election-namespace", "classcheck-pool", "the namespace of the Lease")
	flag.StringVar(&options.HealthProbeBindAddress, "health-address", ":8081", "where /healthz and /readyz are served")
	flag.StringVar(&options.Metrics.BindAddress, "metrics-address", ":8080", "where /metrics is served; 0 for nowhere")
	flag.Parse()

	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	manager, err := pool.NewManager(config, options)
	if err != nil {
		return err
	}
	if err := errors.Join(manager.AddHealthzCheck("ping", healthz.Ping), manager.AddReadyzCheck("ping", healthz.Ping)); err != nil {
		return err
	}
	return manager.Start(ctrl.SetupSignalHandler())
}
