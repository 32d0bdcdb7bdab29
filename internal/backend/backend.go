// Package backend provides the API servers on which cases run.
package backend

import (
	"context"
	"fmt"
	"net/http"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/rest"
)

// The names by which users choose a backend.
const (
	Embedded = "embedded"
	Envtest  = "envtest"
)

// Base is what every server of a backend serves. Its webhooks, those for
// conversion too, are given by service and path. Backends do not change it.
type Base struct {
	// CRDs are in an order in which their objects can be deleted.
	CRDs       []*apiextensionsv1.CustomResourceDefinition
	Mutating   []*admissionv1.MutatingWebhookConfiguration
	Validating []*admissionv1.ValidatingWebhookConfiguration
}

// A Backend starts servers.
type Backend interface {
	// Start returns an empty server that serves crds beside the base, and calls webhooks.
	Start(ctx context.Context, crds []*apiextensionsv1.CustomResourceDefinition, webhooks http.Handler) (Server, error)
	// Exclusive reports whether a server must be stopped before the next starts.
	Exclusive() bool
	// Stop releases what the backend holds, once its servers are stopped.
	Stop() error
}

// A Server is used by one case at a time.
type Server interface {
	Config() *rest.Config
	// Add serves CRDs for further kinds.
	Add(ctx context.Context, crds []*apiextensionsv1.CustomResourceDefinition) error
	// Wipe removes what the last case left.
	Wipe(ctx context.Context) error
	Stop()
}

// New returns the backend with that name; the empty name is Embedded.
func New(name string, base Base) (Backend, error) {
	switch name {
	case "", Embedded:
		return newEmbedded(base), nil
	case Envtest:
		return newEnvtest(base)
	default:
		return nil, fmt.Errorf("unknown backend %q: choose %s or %s", name, Embedded, Envtest)
	}
}
