package pool

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

const (
	clusterSetLabel  = "cluster.open-cluster-management.io/clusterset"
	optOutAnnotation = "cluster.open-cluster-management.io/createmanagedcluster"
	// claimAnnotation has the UID of the claim that a ManagedCluster was made for. It has no namespace, so a claim cannot own it.
	claimAnnotation = "pool.classcheck.dev/claim-uid"
)

// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclusters,verbs=get;create;delete

// The hub's webhook asks for these of whoever sets hubAcceptsClient or a cluster set.
// +kubebuilder:rbac:groups=register.open-cluster-management.io,resources=managedclusters/accept,verbs=update
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclustersets/join,verbs=create

// managedCluster is untyped, which keeps Open Cluster Management out of the modules that need ours.
func managedCluster(claim *poolv1.ClusterClaim) *unstructured.Unstructured {
	managed := &unstructured.Unstructured{}
	managed.SetAPIVersion("cluster.open-cluster-management.io/v1")
	managed.SetKind("ManagedCluster")
	managed.SetName(claim.Status.ClusterName)
	return managed
}

// register tries until it has succeeded once. What goes wrong is in the claim's condition, and holds up nothing else.
func (p *pass) register(ctx context.Context, claim *poolv1.ClusterClaim) {
	reason, message := "Registered", "created the ManagedCluster "+claim.Status.ClusterName
	if !meta.IsStatusConditionTrue(claim.Status.Conditions, poolv1.Registered) {
		if obstacle, detail := p.createManagedCluster(ctx, claim); obstacle != "" {
			reason, message = obstacle, detail
			p.due(time.Now().Add(time.Minute))
		}
	}
	setCondition(&claim.Status.Conditions, claim.Generation, poolv1.Registered, reason == "Registered", reason, message)
}

func (p *pass) createManagedCluster(ctx context.Context, claim *poolv1.ClusterClaim) (obstacle, detail string) {
	if claim.Annotations[optOutAnnotation] == "false" {
		return "OptedOut", "the claim's annotation " + optOutAnnotation + " is false"
	}
	managed, set := managedCluster(claim), labels.Merge(claim.Labels, nil)
	delete(set, clusterSetLabel) // We may join any set, and whoever makes a claim may not.
	if p.pool != nil && p.pool.Labels[clusterSetLabel] != "" {
		set[clusterSetLabel] = p.pool.Labels[clusterSetLabel]
	}
	managed.SetLabels(set)
	managed.SetAnnotations(map[string]string{claimAnnotation: string(claim.UID)})
	managed.Object["spec"] = map[string]any{"hubAcceptsClient": true}
	err := p.client.Create(ctx, managed)
	if apierrors.IsAlreadyExists(err) {
		managed = managedCluster(claim)
		err = p.client.Get(ctx, client.ObjectKeyFromObject(managed), managed)
	}
	switch {
	case meta.IsNoMatchError(err) || apierrors.IsNotFound(err):
		return "NotInstalled", "Open Cluster Management's CRD is not installed"
	case err != nil:
		return "Refused", err.Error()
	case managed.GetAnnotations()[claimAnnotation] != string(claim.UID):
		return "NameTaken", "someone else has made a ManagedCluster " + managed.GetName()
	}
	return "", ""
}

// unregister does not wait: the hub may keep a ManagedCluster for long once its cluster is out of reach.
func (p *pass) unregister(ctx context.Context, claim *poolv1.ClusterClaim) error {
	if claim.Status.ClusterName == "" {
		return nil
	}
	managed := managedCluster(claim)
	err := p.client.Get(ctx, client.ObjectKeyFromObject(managed), managed)
	if err == nil && managed.GetAnnotations()[claimAnnotation] == string(claim.UID) && !deleting(managed) {
		err = p.client.Delete(ctx, managed, client.Preconditions{UID: new(managed.GetUID())})
	}
	if meta.IsNoMatchError(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}
