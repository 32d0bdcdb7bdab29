package pool

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var _ = Describe("Deleting", func() {
	disposable := map[string]string{"open-cluster-management.io/managed-by": "clusterpools"}

	It("a pool leaves the claimed Cluster, and the last claim takes a labelled namespace along", func() {
		s := newSpace(disposable)
		pool, claim := s.pool("size: 1, topology: "+bare), s.claim("job")
		claimed := s.bound(claim)
		Eventually(s.clusters).Should(HaveLen(2))
		remove(pool, client.PropagationPolicy(metav1.DeletePropagationForeground))
		Consistently(s.clusters).Should(ConsistOf(And(HaveField("UID", claimed.UID), HaveField("DeletionTimestamp", BeNil()))))
		Expect(fate(s.Namespace)()).To(Equal("there"))
		remove(claim)
		Eventually(fate(s.Namespace)).Should(Equal("gone"))
	})

	DescribeTable("everything leaves the namespace", func(labels map[string]string, withStranger bool) {
		s := newSpace(labels)
		survivors := []client.Object{s.Namespace}
		if withStranger {
			survivors = append(survivors, apply(s.Name, "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\n"+
				"metadata: {name: ci-copy, labels: {pool.classcheck.dev/pool: ci}}\nspec: {topology: "+bare+"}")...)
		}
		pool, claim := s.pool("size: 1, topology: "+bare), s.claim("job")
		Expect(s.bound(claim).Name).NotTo(Equal("ci-copy"))
		remove(claim)
		remove(pool)
		Expect(s.clusters()).To(HaveLen(len(survivors) - 1))
		for _, survivor := range survivors {
			Expect(fate(survivor)()).To(Equal("there"))
		}
	},
		Entry("that has no label", nil, false),
		Entry("whose label has another value", map[string]string{"open-cluster-management.io/managed-by": "someone"}, false),
		Entry("that has a Cluster which only looks like the pool's, and that Cluster", disposable, true))

	It("a claim with --cascade=orphan leaves its Cluster to no one, with its entry of the inventory", func() {
		s := newSpace(nil)
		s.pool("size: 0, topology: " + bare + ", inventory: [{name: a, variables: []}, {name: b, variables: []}]")
		claim := s.claim("job")
		cluster := s.bound(claim)
		remove(claim, client.PropagationPolicy(metav1.DeletePropagationOrphan))
		Expect(s.bound(s.claim("next")).Annotations).To(HaveKeyWithValue("pool.classcheck.dev/inventory-entry", "b"))
		Expect(fate(cluster)()).To(Equal("there"))
	})
})
