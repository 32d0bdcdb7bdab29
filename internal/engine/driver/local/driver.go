package local

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/classcheck/classcheck/internal/engine/driver"
	"github.com/classcheck/classcheck/internal/engine/extension"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// SessionOptions have a usable zero value.
type SessionOptions struct {
	// NoShortcuts sends every dry run and every write of a status to the server, and keeps nothing for later cases.
	NoShortcuts bool
	// Extensions starts the extensions that have a command.
	Extensions extension.Launcher
}

// A Driver is the driver.Driver of one case on a Server.
type Driver struct {
	server  *Server
	options SessionOptions

	// usedCRDs are those that the case's classes have used.
	usedCRDs input.CRDSet
	// applied has what the topology reconciler last asked the server to store for each object.
	applied map[driver.ObjectKey]*unstructured.Unstructured
	// generatedNames are the names of the latest Cluster's objects.
	generatedNames map[model.Role]string
}

// NewSession starts a case on a server that is new, or was Reset.
func (s *Server) NewSession(options SessionOptions) *driver.Session {
	s.extensions.Launcher = options.Extensions
	return driver.NewSession(newDriver(s, options), s.cache)
}

// newDriver returns a driver that has seen no object yet.
func newDriver(server *Server, options SessionOptions) *Driver {
	return &Driver{
		server:         server,
		options:        options,
		applied:        map[driver.ObjectKey]*unstructured.Unstructured{},
		generatedNames: map[model.Role]string{},
	}
}

// BeginCall turns the cache on for the call, where it is off because the server is shared.
func (d *Driver) BeginCall() (end func()) { return d.server.cache.beginCall() }

// Kind never reports a controller: only Cluster API's two reconcilers run here.
func (d *Driver) Kind(kind schema.GroupKind) driver.KindInfo {
	return driver.KindInfo{
		StorageVersion: d.server.storageVersions[kind],
		HasWebhooks:    d.server.providers.validatesUpdates(kind),
		HasKnownLimits: true,
	}
}

// Namespace keeps the input's name, since the case has the server to itself.
func (d *Driver) Namespace(ctx context.Context, name string, isRequired bool) (string, error) {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
	err := d.server.cache.Get(ctx, client.ObjectKeyFromObject(namespace), namespace)
	if apierrors.IsNotFound(err) {
		err = d.server.cache.Create(ctx, namespace)
	}

	// A mere reference to a namespace that cannot exist is left for admission to report.
	if err != nil && isRequired {
		return "", fmt.Errorf("creating namespace %s: %w", name, err)
	}
	return name, nil
}

// RetryWhileUpgrading writes once. There are no machines here, so waiting would change nothing.
func (d *Driver) RetryWhileUpgrading(_ context.Context, _ *driver.Session, _ *input.Cluster, write func() error) error {
	return write()
}
