package topology

import (
	"context"
	"fmt"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimecatalog "sigs.k8s.io/cluster-api/api/runtime/catalog"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	runtimeclient "sigs.k8s.io/cluster-api/exp/runtime/client"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/classcheck/classcheck/internal/topology/trace"
)

// probingClient shows the topology reconciler each class with the trace's probe in it.
type probingClient struct{ client.Client }

func (c probingClient) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	err := c.Client.Get(ctx, key, object, options...)
	if class, isClass := object.(*clusterv1.ClusterClass); isClass && err == nil {
		trace.AddProbe(class)
	}
	return err
}

// noExtensions is the Runtime SDK of a management cluster that has only the trace's probe registered.
type noExtensions struct {
	runtimeclient.Client // the methods that only the ExtensionConfig controller calls
}

func (noExtensions) GetAllExtensions(context.Context, runtimecatalog.Hook, client.Object) ([]string, error) {
	return nil, nil
}

func (noExtensions) CallAllExtensions(context.Context, runtimecatalog.Hook, client.Object, runtimehooksv1.RequestObject, runtimehooksv1.ResponseObject) error {
	return nil
}

func (noExtensions) CallExtension(ctx context.Context, _ runtimecatalog.Hook, _ client.Object, name string,
	request runtimehooksv1.RequestObject, _ runtimehooksv1.ResponseObject, _ ...runtimeclient.CallExtensionOption,
) error {
	if patches, ok := request.(*runtimehooksv1.GeneratePatchesRequest); ok && name == trace.ProbeExtension {
		trace.Probe(ctx, patches)
		return nil
	}
	return fmt.Errorf("classcheck calls no Runtime Extension, and so not %s", name)
}
