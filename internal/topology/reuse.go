package topology

import (
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/cel/environment"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/topology/install"
)

// An installation is a class that was accepted on an empty server. The next case of that class starts from it.
type installation struct {
	class   *input.Class
	stored  *clusterv1.ClusterClass
	notices []model.Notice
	held    map[objectKey]*manifest.Object
	places  map[string]string
	memory  memory
}

// keep is not for a class whose variables an extension may define otherwise next time.
func (s *Session) keep() {
	if d := s.driver; d.server != nil && !s.Class.DiscoversVariables() {
		d.server.Mark()
		d.installed = &installation{s.Class, s.Stored, slices.Clone(s.Notices), maps.Clone(s.held), maps.Clone(s.places), d.client.recall()}
	}
}

// resume reports whether the server has the class already.
func (s *Session) resume(class *input.Class) bool {
	kept := s.driver.installed
	if kept == nil || s.Class != nil {
		return false
	}
	s.Class, s.Stored, s.Notices, s.held = class, kept.stored, slices.Clone(kept.notices), maps.Clone(kept.held)
	s.crds = class.CRDs.For(s.driver.providers.Converts)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.places = maps.Clone(kept.places)
	return true
}

// Holds reports whether the server's last case was of this class.
func (d *Driver) Holds(class *input.Class) bool {
	return d.installed != nil && d.installed.class == class
}

// Reset readies the server for a case of a class.
func (d *Driver) Reset(ctx context.Context, class *input.Class) error {
	if d.Holds(class) && d.server.Rewind() {
		d.client.own(d.installed.memory)
		return nil
	}
	d.installed = nil
	d.client.own(nil)
	return d.server.Wipe(ctx)
}

// Warm has the server get ready for the kinds of a topology, which it would otherwise do at the
// first request for each. It returns at once, so that this goes on beside the first of them.
func (d *Driver) Warm(ctx context.Context, class *input.Class) {
	var kinds []schema.GroupVersionKind
	for _, kind := range []string{"ClusterClass", "Cluster", "MachineDeployment", "MachinePool", "MachineHealthCheck", "Machine"} {
		kinds = append(kinds, clusterv1.GroupVersion.WithKind(kind))
	}
	// A kind that is first asked for in its storage version is set up again for any other.
	kinds[0], kinds[1] = class.GroupVersionKind(), class.GroupVersionKind().GroupVersion().WithKind("Cluster")
	kinds = slices.Concat(class.References(), kinds[:4], class.Kinds(), kinds[4:])
	d.warming.Go(func() {
		for _, kind := range kinds {
			object := &unstructured.Unstructured{}
			object.SetGroupVersionKind(kind)
			_ = d.client.Client.Get(ctx, client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: "none"}, object) // There is none.
		}
	})
}

// Preheat builds what all servers share.
func Preheat() {
	install.CRDs()
	environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
	Scheme()
}
