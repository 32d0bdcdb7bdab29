// Package v1alpha1 has the resources of classcheck-pool.
//
// +groupName=pool.classcheck.dev
// +kubebuilder:object:generate=true
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

//go:generate go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.21.0 object crd rbac:roleName=classcheck-pool paths=.;../../../internal/pool output:crd:dir=../../../config/pool/crd output:rbac:dir=../../../config/pool

// GroupVersion is the API group and version of ClusterPool and ClusterClaim.
var GroupVersion = schema.GroupVersion{Group: "pool.classcheck.dev", Version: "v1alpha1"}

// AddToScheme registers ClusterPool, ClusterClaim and their lists in a scheme.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &ClusterPool{}, &ClusterPoolList{}, &ClusterClaim{}, &ClusterClaimList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// The types of conditions.
const (
	// Ready is true for a pool that has spec.size available Clusters, and for a claim that holds a Cluster.
	Ready = "Ready"
	// Healthy is false for a pool whose last Cluster was refused or did not become available.
	Healthy = "Healthy"
	// Registered is true for a claim once its ManagedCluster has been created.
	Registered = "Registered"
	// Paused is on a pool and its claims only while the controller leaves them alone, as during clusterctl move.
	Paused = "Paused"
)
