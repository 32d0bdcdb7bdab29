package pool

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/rand"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

const (
	// blueprintAnnotation is a digest of what a Cluster was made from. Its spec cannot tell, since webhooks add defaults.
	blueprintAnnotation = "pool.classcheck.dev/blueprint"
	entryAnnotation     = "pool.classcheck.dev/inventory-entry"
)

// entries has one that is empty for a pool without an inventory.
func entries(pool *poolv1.ClusterPool) []poolv1.InventoryEntry {
	if len(pool.Spec.Inventory) == 0 {
		return []poolv1.InventoryEntry{{}}
	}
	return pool.Spec.Inventory
}

func newCluster(pool *poolv1.ClusterPool, entry poolv1.InventoryEntry) *clusterv1.Cluster {
	spec := clusterv1.ClusterSpec{Topology: pool.Spec.Topology, ClusterNetwork: pool.Spec.ClusterNetwork}
	spec.Topology.Variables = append(where(spec.Topology.Variables, func(shared clusterv1.ClusterVariable) bool {
		return !slices.ContainsFunc(entry.Variables, func(own clusterv1.ClusterVariable) bool { return own.Name == shared.Name })
	}), entry.Variables...)
	cluster := &clusterv1.Cluster{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: pool.Namespace, Name: pool.Name + "-" + rand.String(6),
			Labels:          labels.Merge(pool.Spec.ClusterLabels, labels.Set{poolLabel: pool.Name}),
			OwnerReferences: []metav1.OwnerReference{ownedBy(pool, "ClusterPool")},
		},
		Spec: *spec.DeepCopy(),
	}
	made, _ := json.Marshal([]any{cluster.Labels, cluster.Spec}) // It was decoded from JSON.
	cluster.Annotations = map[string]string{blueprintAnnotation: fmt.Sprintf("%.10x", sha256.Sum256(made))}
	if entry.Name != "" {
		cluster.Annotations[entryAnnotation] = entry.Name
	}
	return cluster
}

// current reports whether the pool would make the same Cluster today.
func current(pool *poolv1.ClusterPool, cluster *clusterv1.Cluster) bool {
	return slices.ContainsFunc(entries(pool), func(entry poolv1.InventoryEntry) bool {
		return entry.Name == cluster.Annotations[entryAnnotation] && newCluster(pool, entry).Annotations[blueprintAnnotation] == cluster.Annotations[blueprintAnnotation]
	})
}
