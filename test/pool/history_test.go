package pool

import (
	"slices"
	"sync/atomic"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A history sums up every state that a namespace's Clusters went through. It comes from a watch,
// because polling would miss a state that lasts only a moment.
type history struct {
	// existing has the names of the Clusters that exist now.
	existing map[string]bool
	// names are those of all Clusters that ever existed.
	names []string
	// mostClusters is the largest number of Clusters that existed at once.
	mostClusters int
	// served has the names of the claims, in the order in which they got a Cluster.
	served []string
	// owners has, by the name of a Cluster, all claims that ever owned it.
	owners map[string][]string
}

// recordHistory starts to watch the namespace's Clusters. The function that it returns waits until
// the given number of bindings has been seen, and then ends the watch.
func (ns testNamespace) recordHistory() (stop func(bindings int) history) {
	return ns.recordHistoryOn(primary)
}

// recordHistoryOn is like recordHistory, for any management cluster.
func (ns testNamespace) recordHistoryOn(m *management) (stop func(bindings int) history) {
	options := &client.ListOptions{Namespace: ns.Name, Raw: &metav1.ListOptions{ResourceVersion: "0"}}
	events := must(m.client.Watch(ctx, &clusterv1.ClusterList{}, options))

	h := history{existing: map[string]bool{}, owners: map[string][]string{}}
	var seenBindings atomic.Int64
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for event := range events.ResultChan() {
			h.add(event)
			seenBindings.Store(int64(len(h.served)))
		}
	}()

	return func(bindings int) history {
		Eventually(seenBindings.Load).Should(BeNumerically(">=", bindings))
		events.Stop()
		<-ended
		return h
	}
}

// add records one event of the watch.
func (h *history) add(event watch.Event) {
	cluster, ok := event.Object.(*clusterv1.Cluster)
	if !ok {
		return
	}

	if !slices.Contains(h.names, cluster.Name) {
		h.names = append(h.names, cluster.Name)
	}
	if event.Type == watch.Deleted {
		delete(h.existing, cluster.Name)
	} else {
		h.existing[cluster.Name] = true
	}
	h.mostClusters = max(h.mostClusters, len(h.existing))

	for _, owner := range cluster.OwnerReferences {
		if owner.Kind == "ClusterClaim" && !slices.Contains(h.owners[cluster.Name], owner.Name) {
			h.owners[cluster.Name] = append(h.owners[cluster.Name], owner.Name)
			h.served = append(h.served, owner.Name)
		}
	}
}
