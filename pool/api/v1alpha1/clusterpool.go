package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// ClusterPool keeps Clusters ready for the ClusterClaims in its namespace.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io="
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io/move-hierarchy="
// +kubebuilder:resource:categories=classcheck
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z0-9][-a-z0-9]{0,39}$')",message="the name starts those of Clusters, so it has at most 40 characters and no dot"
// +kubebuilder:printcolumn:name="Class",type=string,JSONPath=`.spec.topology.classRef.name`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.spec.topology.version`
// +kubebuilder:printcolumn:name="Size",type=integer,JSONPath=`.spec.size`
// +kubebuilder:printcolumn:name="Available",type=integer,JSONPath=`.status.available`
// +kubebuilder:printcolumn:name="Claimed",type=integer,JSONPath=`.status.claimed`
// +kubebuilder:printcolumn:name="Waiting",type=integer,JSONPath=`.status.waitingClaims`
// +kubebuilder:printcolumn:name="Healthy",type=string,JSONPath=`.status.conditions[?(@.type=="Healthy")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ClusterPool struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +required
	Spec ClusterPoolSpec `json:"spec"`
	// +optional
	Status ClusterPoolStatus `json:"status,omitzero"`
}

// ClusterPoolSpec says how many Clusters the pool keeps, and what they are made from.
// Changing what they are made from replaces the unclaimed Clusters.
//
// +kubebuilder:validation:XValidation:rule="!has(self.maxSize) || self.maxSize >= self.size",message="maxSize must be at least size"
type ClusterPoolSpec struct {
	// size is the number of unclaimed Clusters to keep. With 0, each Cluster is made when a claim asks for it.
	// +required
	// +kubebuilder:validation:Minimum=0
	Size int32 `json:"size"`

	// maxSize limits all Clusters together: unclaimed, claimed and being deleted. If it is unset, there is no limit.
	// +optional
	// +kubebuilder:validation:Minimum=1
	MaxSize *int32 `json:"maxSize,omitempty"`

	// topology is each Cluster's spec.topology.
	// +required
	Topology clusterv1.Topology `json:"topology"`

	// clusterNetwork is each Cluster's spec.clusterNetwork.
	// +optional
	ClusterNetwork clusterv1.ClusterNetwork `json:"clusterNetwork,omitzero"`

	// clusterLabels are put on each Cluster, for example so that a ClusterResourceSet installs its network.
	// +optional
	ClusterLabels map[string]string `json:"clusterLabels,omitempty"`

	// inventory has values that no two Clusters may share, such as an address. If it is set, each
	// Cluster takes one entry until it is gone, so the entries limit the pool as maxSize does.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=1000
	Inventory []InventoryEntry `json:"inventory,omitempty"`

	// availableTimeout is how long an unclaimed Cluster may be unavailable before it is replaced.
	// +optional
	// +kubebuilder:default="1h"
	// +kubebuilder:validation:XValidation:rule="duration(self) > duration('0s')",message="must be a positive duration, such as 45m or 2h"
	AvailableTimeout *metav1.Duration `json:"availableTimeout,omitempty"`
}

// InventoryEntry has the variables of one Cluster.
type InventoryEntry struct {
	// name identifies the entry while a Cluster holds it.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// variables are added to the topology's variables, and replace any that have the same name.
	// +required
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=100
	Variables []clusterv1.ClusterVariable `json:"variables"`
}

// ClusterPoolStatus is what the controller last saw.
type ClusterPoolStatus struct {
	// conditions are Ready, Healthy and Paused.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// observedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// available counts the Clusters that a claim could have now.
	// +optional
	Available int32 `json:"available"`

	// claimed counts the Clusters that claims hold.
	// +optional
	Claimed int32 `json:"claimed"`

	// total counts all Clusters that maxSize limits: unclaimed, claimed and being deleted.
	// +optional
	Total int32 `json:"total"`

	// waitingClaims counts the claims that are waiting for a Cluster.
	// +optional
	WaitingClaims int32 `json:"waitingClaims"`

	// failures counts the attempts to make a Cluster that have failed in a row.
	// +optional
	Failures int32 `json:"failures,omitempty"`

	// retryAt is the earliest time at which the pool tries again after a failure.
	// +optional
	RetryAt *metav1.Time `json:"retryAt,omitempty"`
}

// ClusterPoolList is a list of ClusterPools.
//
// +kubebuilder:object:root=true
type ClusterPoolList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []ClusterPool `json:"items"`
}
