package local

import (
	"context"
	"encoding/json"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/classcheck/classcheck/internal/model"
)

// statusHoldingClient keeps the topology reconciler's patches of a Cluster's status from the server, and shows
// the reconciler their result. The reconciler makes three for a new Cluster, and only it reads the status in between.
// So one write, when it has finished, does as well.
type statusHoldingClient struct{ client.Client }

// A heldStatus is the state of a statusHoldingClient while one Cluster settles.
type heldStatus struct {
	cluster client.ObjectKey
	// status is nil unless there is one that the server does not have yet.
	status *clusterv1.ClusterStatus
}

// heldFor returns the held status of the pass in a context, if object is the Cluster that it is for. Otherwise it returns nil.
func heldFor(ctx context.Context, object client.Object) (*heldStatus, *clusterv1.Cluster) {
	held := passFrom(ctx).heldStatus
	cluster, isCluster := object.(*clusterv1.Cluster)
	if held == nil || !isCluster || client.ObjectKeyFromObject(cluster) != held.cluster {
		return nil, nil
	}
	return held, cluster
}

func (c statusHoldingClient) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	if err := c.Client.Get(ctx, key, object, options...); err != nil {
		return err
	}
	if held, cluster := heldFor(ctx, object); held != nil && held.status != nil {
		held.status.DeepCopyInto(&cluster.Status)
	}
	return nil
}

func (c statusHoldingClient) Status() client.SubResourceWriter {
	return holdingWriter{SubResourceWriter: c.Client.Status(), reader: c}
}

// holdingWriter is the status writer of a statusHoldingClient.
type holdingWriter struct {
	client.SubResourceWriter
	reader client.Reader
}

// Patch applies a merge patch to the held status. Like the server, it overwrites object with the result.
func (w holdingWriter) Patch(ctx context.Context, object client.Object, patch client.Patch, options ...client.SubResourcePatchOption) error {
	held, cluster := heldFor(ctx, object)
	if held == nil || patch.Type() != types.MergePatchType {
		return w.SubResourceWriter.Patch(ctx, object, patch, options...)
	}

	data, err := patch.Data(object)
	if err != nil {
		return err
	}
	if err := w.reader.Get(ctx, held.cluster, cluster); err != nil {
		return err
	}
	patched, err := jsonpatch.MergePatch([]byte(model.JSON(clusterv1.Cluster{Status: cluster.Status})), data)
	if err != nil {
		return err
	}

	var result clusterv1.Cluster
	if err := json.Unmarshal(patched, &result); err != nil {
		return err
	}
	held.status = &result.Status
	held.status.DeepCopyInto(&cluster.Status)
	return nil
}

// send writes the held status, if there is one. h may be nil.
func (h *heldStatus) send(ctx context.Context, c client.Client) error {
	if h == nil || h.status == nil {
		return nil
	}
	stored := &clusterv1.Cluster{}
	if err := c.Get(ctx, h.cluster, stored); err != nil {
		return err
	}

	changed := stored.DeepCopy()
	changed.Status = *h.status
	h.status = nil
	return c.Status().Patch(ctx, changed, client.MergeFrom(stored))
}
