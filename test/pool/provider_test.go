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
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// stalled has the namespaces in which the provider does nothing.
var stalled sync.Map

// playProvider reports what the contract asks of a provider, and leaves it to Cluster API to find the Cluster available.
func playProvider() (stop func()) {
	running, stop := context.WithCancel(ctx)
	credentials, done := file(kubeconfig), map[types.UID]bool{}
	go wait.UntilWithContext(running, func(ctx context.Context) {
		clusters := &clusterv1.ClusterList{}
		_ = admin.List(ctx, clusters) // The next round tries again.
		for _, cluster := range clusters.Items {
			if _, waits := stalled.Load(cluster.Namespace); !waits && !done[cluster.UID] && cluster.Spec.ControlPlaneRef.Kind == "TestControlPlane" {
				done[cluster.UID] = provision(ctx, &cluster, credentials) == nil
			}
		}
	}, 200*time.Millisecond)
	return stop
}

// provision lets the management cluster answer Cluster API's probe of the workload cluster.
func provision(ctx context.Context, cluster *clusterv1.Cluster, credentials string) error {
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Namespace, Name: cluster.Name + "-kubeconfig", Labels: map[string]string{clusterv1.ClusterNameLabel: cluster.Name}},
		StringData: map[string]string{"value": credentials},
	}
	if err := client.IgnoreAlreadyExists(admin.Create(ctx, secret)); err != nil {
		return err
	}
	report := func(reference clusterv1.ContractVersionedObjectReference, status string) error {
		return admin.Status().Patch(ctx, referred(cluster.Namespace, reference), client.RawPatch(types.MergePatchType, []byte(`{"status": `+status+`}`)))
	}
	return errors.Join(
		report(cluster.Spec.InfrastructureRef, `{"initialization": {"provisioned": true}}`),
		report(cluster.Spec.ControlPlaneRef, `{"initialization": {"controlPlaneInitialized": true}, "version": "`+cluster.Spec.Topology.Version+`"}`))
}

// referred names an object of the test provider.
func referred(namespace string, reference clusterv1.ContractVersionedObjectReference) *unstructured.Unstructured {
	return named(reference.APIGroup+"/v1beta2", reference.Kind, namespace, reference.Name)
}

func named(apiVersion, kind, namespace, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion(apiVersion)
	object.SetKind(kind)
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}
