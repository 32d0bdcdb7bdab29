package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ClusterClaim takes one Cluster from a pool. The Cluster is deleted with the claim.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io="
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io/move-hierarchy="
// +kubebuilder:resource:categories=classcheck,shortName=poolclaim;poolclaims
// +kubebuilder:printcolumn:name="Pool",type=string,JSONPath=`.spec.clusterPoolName`
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.status.clusterName`
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Expires",type=string,JSONPath=`.status.expiresAt`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ClusterClaim struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +required
	Spec ClusterClaimSpec `json:"spec"`
	// +optional
	Status ClusterClaimStatus `json:"status,omitzero"`
}

// ClusterClaimSpec says which pool the Cluster comes from, and how long it lasts.
type ClusterClaimSpec struct {
	// clusterPoolName is the name of a ClusterPool in the claim's namespace.
	// +required
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a claim cannot move to another pool"
	ClusterPoolName string `json:"clusterPoolName"`

	// lifetime is how long the claim keeps its Cluster, counted from when it got it. Then the Cluster is deleted.
	// The lifetime may be changed until it has ended. If it is unset, the Cluster lasts as long as the claim.
	// +optional
	// +kubebuilder:validation:XValidation:rule="duration(self) > duration('0s')",message="must be a positive duration, such as 45m or 2h"
	Lifetime *metav1.Duration `json:"lifetime,omitempty"`
}

// ClusterClaimStatus says which Cluster the claim has got, or why it has none.
type ClusterClaimStatus struct {
	// conditions are Ready, Registered and Paused.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// clusterName is the name of the claim's Cluster, in the claim's namespace. A claim never gets a second Cluster.
	// +optional
	ClusterName string `json:"clusterName,omitempty"`

	// kubeconfigSecretName is the name of the Secret that has the Cluster's kubeconfig, under the key "value".
	// +optional
	KubeconfigSecretName string `json:"kubeconfigSecretName,omitempty"`

	// boundAt is when the claim got its Cluster.
	// +optional
	BoundAt *metav1.Time `json:"boundAt,omitempty"`

	// expiresAt is when the lifetime ends.
	// +optional
	ExpiresAt *metav1.Time `json:"expiresAt,omitempty"`
}

// ClusterClaimList is a list of ClusterClaims.
//
// +kubebuilder:object:root=true
type ClusterClaimList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []ClusterClaim `json:"items"`
}
