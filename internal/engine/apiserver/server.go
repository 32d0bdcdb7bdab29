// Package apiserver runs Kubernetes' own API server code inside the process: custom
// resources with their validation, defaulting and server-side apply, admission and
// conversion webhooks, and a few core kinds. It opens no port and writes no file.
//
// A request comes in through a pipe (transport.go), is handled by Kubernetes' code as
// kubernetes.go configures it, and ends in a map that stands in for etcd (etcd.go).
package apiserver

import (
	"context"
	"fmt"
	"net/http"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/rest"
	"k8s.io/utils/lru"
)

// Options say what a server serves. The server changes none of these objects.
type Options struct {
	// CRDs are taken as valid. Their webhooks must be for their storage versions.
	CRDs []*apiextensionsv1.CustomResourceDefinition
	// Mutating and Validating must have their defaults set, and give their webhooks by URL.
	Mutating   []*admissionv1.MutatingWebhookConfiguration
	Validating []*admissionv1.ValidatingWebhookConfiguration
	// Webhooks answers all admission and conversion calls, by path.
	Webhooks http.Handler
}

// A Server is an API server in this process. It runs until Stop.
type Server struct {
	config *rest.Config
	etcd   *memoryEtcd
	crds   *crdRegistry
	// decoded is the cache of the server's cachingDecoders. It is emptied with the objects, since nothing reads those again.
	decoded *lru.Cache
	stop    func()
}

// Start returns a server that is ready for requests. The server goes on running when ctx ends.
func Start(ctx context.Context, options Options) (*Server, error) {
	serverCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	listener := newPipeListener()
	transport := &http.Transport{DialContext: listener.dial, DisableCompression: true, MaxIdleConnsPerHost: 16}
	// A negative QPS turns off the clients' rate limit.
	config := &rest.Config{Host: "http://embedded", Transport: transport, QPS: -1}
	etcd := newMemoryEtcd()
	decoded := lru.New(decoderCacheSize)

	extensions, err := newExtensionsServer(serverCtx, options, etcd, decoded, rest.CopyConfig(config))
	if err != nil {
		cancel()
		return nil, fmt.Errorf("starting the embedded server: %w", err)
	}
	crdInformer := extensions.Informers.Apiextensions().V1().CustomResourceDefinitions().Informer()
	crds := newCRDRegistry(crdInformer.GetIndexer(), etcd)

	handler := crds.wrap(withLazyDiscovery(serverCtx, extensions.GenericAPIServer))
	httpServer := &http.Server{Handler: handler} //nolint:gosec // Only this process can connect, so slow clients are no concern.
	go httpServer.Serve(listener)                //nolint:errcheck // It fails only when Stop closes the listener.

	stop := func() {
		cancel()
		_ = httpServer.Close()
		_ = listener.Close()
		transport.CloseIdleConnections()
		extensions.GenericAPIServer.Destroy()
	}
	if err := crds.add(options.CRDs, storageVersionOnly); err != nil {
		stop()
		return nil, err
	}
	return &Server{config: config, etcd: etcd, crds: crds, decoded: decoded, stop: stop}, nil
}

// Config returns a new configuration for clients in this process.
func (s *Server) Config() *rest.Config {
	return rest.CopyConfig(s.config)
}

// Add serves further CRDs, which are taken as valid. One may replace another of its name that has no objects.
func (s *Server) Add(crds []*apiextensionsv1.CustomResourceDefinition) error {
	return s.crds.add(crds, allVersions)
}

// Mark remembers which objects there are, for Rewind.
func (s *Server) Mark() {
	s.etcd.mark()
}

// Rewind removes all objects that were created after Mark, except CRDs. If an object that was
// there at Mark has changed or is gone, it removes nothing and returns false.
func (s *Server) Rewind() bool {
	s.decoded.Clear()
	return s.etcd.rewind(crdPrefix)
}

// Wipe removes every object but the CRDs, without admission or finalizers.
func (s *Server) Wipe() {
	s.decoded.Clear()
	s.etcd.wipe(crdPrefix)
}

// Stop ends the server and its watches.
func (s *Server) Stop() {
	s.stop()
}
