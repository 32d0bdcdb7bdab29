package local

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/input"
)

// A server sets up each kind at the first request for it, one at a time. The functions here warm
// it up: they make those requests on another core, in the order in which a case will need the kinds.

// Warm warms a server up for the kinds of a class and its topologies.
func (s *Server) Warm(ctx context.Context, class *input.Class) {
	if class.IsFlavor() {
		s.warm(ctx, class.Kinds())
		return
	}

	core := clusterv1.GroupVersion
	// A kind that is first asked for in its storage version is set up again for any other. So ask for the user's version.
	written := class.GroupVersionKind().GroupVersion()

	kinds := []schema.GroupVersionKind{written.WithKind("ClusterClass")}
	kinds = append(kinds, class.References()...)
	kinds = append(kinds, written.WithKind("Cluster"), core.WithKind("MachineDeployment"), core.WithKind("MachinePool"))
	kinds = append(kinds, class.Kinds()...)
	kinds = append(kinds, core.WithKind("MachineHealthCheck"), core.WithKind("Machine"))
	s.warm(ctx, kinds)
}

// warm asks for each kind in the background. It stops the requests of any earlier call.
func (s *Server) warm(ctx context.Context, kinds []schema.GroupVersionKind) {
	if s.stopWarming != nil {
		s.stopWarming()
	}
	ctx, s.stopWarming = context.WithCancel(ctx)

	var resources []schema.GroupVersionResource
	for _, kind := range kinds {
		if mapping, err := s.mapper.RESTMapping(kind.GroupKind(), kind.Version); err == nil {
			resources = append(resources, mapping.Resource)
		}
	}

	// This cannot fail, since the server's client was made from the same configuration.
	reader := metadata.NewForConfigOrDie(s.api.Config())
	go func() {
		for _, resource := range resources {
			// There is no such object. Only the request counts.
			_, _ = reader.Resource(resource).Namespace(metav1.NamespaceDefault).Get(ctx, "none", metav1.GetOptions{})
		}
	}()
}
