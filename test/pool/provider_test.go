package pool

import (
	"context"
	"errors"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// stalled has the namespaces in which the provider does nothing.
var stalled sync.Map

// playProvider does a provider's work for every Cluster of the test class, until it is stopped.
// It only reports what the contract asks for. Cluster API itself then finds the Cluster available.
func (m *management) playProvider() (stop func()) {
	providerCtx, stop := context.WithCancel(ctx)
	credentials := readFile(m.kubeconfig)
	provisioned := map[types.UID]bool{}

	provisionAll := func(ctx context.Context) {
		clusters := &clusterv1.ClusterList{}
		_ = m.client.List(ctx, clusters) // The next round tries again.
		for _, cluster := range clusters.Items {
			_, isStalled := stalled.Load(cluster.Namespace)
			isPaused := ptr.Deref(cluster.Spec.Paused, false)
			if isStalled || isPaused || provisioned[cluster.UID] || cluster.Spec.ControlPlaneRef.Kind != "TestControlPlane" {
				continue
			}
			err := m.provision(ctx, &cluster, credentials)
			provisioned[cluster.UID] = err == nil
		}
	}
	go wait.UntilWithContext(providerCtx, provisionAll, 200*time.Millisecond)
	return stop
}

// provision gives a Cluster a kubeconfig, and reports its infrastructure and its control plane as ready.
// The kubeconfig is the management cluster's own, so that Cluster API's probe of the workload cluster gets an answer.
func (m *management) provision(ctx context.Context, cluster *clusterv1.Cluster, credentials string) error {
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: cluster.Namespace,
			Name:      cluster.Name + "-kubeconfig",
			Labels:    map[string]string{clusterv1.ClusterNameLabel: cluster.Name},
		},
		StringData: map[string]string{"value": credentials},
	}
	if err := client.IgnoreAlreadyExists(m.client.Create(ctx, secret)); err != nil {
		return err
	}

	report := func(reference clusterv1.ContractVersionedObjectReference, status string) error {
		patch := client.RawPatch(types.MergePatchType, []byte(`{"status": `+status+`}`))
		return m.client.Status().Patch(ctx, referred(cluster.Namespace, reference), patch)
	}
	return errors.Join(
		report(cluster.Spec.InfrastructureRef, `{"initialization": {"provisioned": true}}`),
		report(cluster.Spec.ControlPlaneRef, `{"initialization": {"controlPlaneInitialized": true}, "version": "`+cluster.Spec.Topology.Version+`"}`))
}

// referred returns an empty object for a reference to one of the test provider's objects.
func referred(namespace string, reference clusterv1.ContractVersionedObjectReference) *unstructured.Unstructured {
	return named(reference.APIGroup+"/v1beta2", reference.Kind, namespace, reference.Name)
}

// named returns an object that has only a type and a name, for reading or patching the real one.
func named(apiVersion, kind, namespace, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion(apiVersion)
	object.SetKind(kind)
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}
