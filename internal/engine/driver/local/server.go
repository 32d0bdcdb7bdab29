// Package local is the driver for an API server that we start ourselves. It runs Cluster API's own webhooks
// and its ClusterClass and topology reconcilers in this process. It calls the reconcilers directly, so there
// is no work queue, no informer and no waiting. One such call is a pass.
//
// A Server outlives its cases, and a Driver belongs to one of them. The reconcilers'
// requests reach the API server through a stack of clients, each with one job:
//
//	probingClient        adds the trace's probe to the class (for the topology reconciler only)
//	hookMarkFilter       drops a patch that only prepares for a lifecycle hook
//	recordingClient      tells the pass what was written, and what was refused
//	statusHoldingClient  keeps the Cluster's status until the reconciler has finished
//	dryRunClient         leaves out the dry runs whose answer is known
//	cachingClient        answers reads as a manager's cache would
//
// The session's own requests go straight to the cachingClient.
package local

import (
	"context"
	"fmt"
	"net/http"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	"sigs.k8s.io/cluster-api/core/reconcilers/clusterclass"
	topologycluster "sigs.k8s.io/cluster-api/core/reconcilers/topology/cluster"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/classcheck/classcheck/internal/engine/backend"
	"github.com/classcheck/classcheck/internal/engine/driver"
	"github.com/classcheck/classcheck/internal/engine/extension"
	"github.com/classcheck/classcheck/internal/input"
)

// A Server is an API server with Cluster API's webhooks and reconcilers connected to it. It runs one case at a time.
type Server struct {
	api        backend.Server
	providers  *Providers
	extensions extension.Clients
	// cancel ends the context that the reconcilers were set up with.
	cancel context.CancelFunc

	cache              *cachingClient
	dryRuns            *dryRunClient
	classReconciler    *clusterclass.Reconciler
	topologyReconciler *topologycluster.Reconciler

	// crds are the providers' CRDs that the server has beside Cluster API's own.
	crds            input.CRDSet
	mapper          *meta.DefaultRESTMapper
	storageVersions map[schema.GroupKind]string

	// installed is the class from which the next case can start, or nil.
	installed *installation
	// stopWarming ends the requests of the last call of warm. It is nil before the first.
	stopWarming context.CancelFunc
}

// Start starts an API server, and connects Cluster API to it. Call AddCRDs next.
func Start(ctx context.Context, servers backend.Backend, providers *Providers) (*Server, error) {
	setGlobals()

	// The server lives until Stop, and so may outlive ctx.
	lifetime, cancel := context.WithCancel(logr.NewContext(context.WithoutCancel(ctx), logr.Discard()))
	s := &Server{
		providers:       providers,
		cancel:          cancel,
		mapper:          meta.NewDefaultRESTMapper(nil),
		storageVersions: map[schema.GroupKind]string{},
	}

	webhooks := http.NewServeMux()
	api, err := servers.Start(ctx, providers.route(s.webhookHandler(lifetime, webhooks)))
	if err != nil {
		cancel()
		return nil, err
	}
	s.api = api

	if err := s.connect(lifetime, webhooks); err != nil {
		s.Stop()
		return nil, fmt.Errorf("setting up Cluster API: %w", err)
	}
	return s, nil
}

// connect builds the stack of clients, and sets up the webhooks and reconcilers with it.
func (s *Server) connect(lifetime context.Context, webhooks *http.ServeMux) error {
	direct, err := driver.NewClient(s.api.Config(), s.providers.scheme, s.mapper)
	if err != nil {
		return err
	}
	s.cache = newCachingClient(direct)
	s.dryRuns = newDryRunClient(s.cache)
	stack := hookMarkFilter{recordingClient{statusHoldingClient{s.dryRuns}}}
	s.mapKinds()

	webhookServer := webhook.NewServer(webhook.Options{WebhookMux: webhooks})
	mgr, err := newManager(s.api.Config(), s.providers.scheme, s.mapper, stack, webhookServer)
	if err != nil {
		return err
	}
	if err := registerWebhooks(mgr, s.cache); err != nil {
		return err
	}
	for _, provider := range s.providers.list {
		if err := provider.SetupWebhooks(mgr); err != nil {
			return err
		}
	}

	s.classReconciler = &clusterclass.Reconciler{Client: stack, RuntimeClient: runtimeClient{}}
	if err := s.classReconciler.SetupWithManager(lifetime, quietManager{mgr}, controller.Options{}); err != nil {
		return err
	}
	s.topologyReconciler = &topologycluster.Reconciler{
		Client:        probingClient{stack},
		APIReader:     stack,
		ClusterCache:  clustercache.NewFakeEmptyClusterCache(),
		RuntimeClient: runtimeClient{},
	}
	return s.topologyReconciler.SetupWithManager(lifetime, quietManager{mgr}, controller.Options{})
}

// newManager returns a manager that is never started: it only serves to set up reconcilers and webhooks.
// Its own cache stays empty, so it hands out c as its client, unless c is nil.
func newManager(server *rest.Config, scheme *runtime.Scheme, mapper meta.RESTMapper, c client.Client, webhooks webhook.Server) (manager.Manager, error) {
	options := manager.Options{
		Scheme:         scheme,
		Logger:         logr.Discard(),
		MapperProvider: func(*rest.Config, *http.Client) (meta.RESTMapper, error) { return mapper, nil },
		Metrics:        metricsserver.Options{BindAddress: "0"},
		Controller:     config.Controller{SkipNameValidation: new(true)},
		WebhookServer:  webhooks,
	}
	if c != nil {
		options.NewClient = func(*rest.Config, client.Options) (client.Client, error) { return c, nil }
	}
	return manager.New(server, options)
}

// quietManager is a manager that records no events.
type quietManager struct{ manager.Manager }

func (quietManager) GetEventRecorderFor(string) record.EventRecorder { return &record.FakeRecorder{} }

// Share returns the configuration with which another client can reach the server.
func (s *Server) Share() *rest.Config {
	s.cache.share()
	return s.api.Config()
}

// IsShared reports whether Share was called. The other client may have changed the server's CRDs, or may still write.
func (s *Server) IsShared() bool { return s.cache.isShared() }

// Stop ends the server.
func (s *Server) Stop() {
	s.api.Stop()
	s.cancel()
}
