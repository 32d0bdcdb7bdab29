package pool

import (
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

// importAnnotation tells Open Cluster Management's importer which Cluster a ManagedCluster stands for.
const importAnnotation = "cluster.x-k8s.io/cluster"

// managedCluster returns an empty ManagedCluster of Open Cluster Management with this name.
func managedCluster(name string) *unstructured.Unstructured {
	return named("cluster.open-cluster-management.io/v1", "ManagedCluster", "", name)
}

var _ = Describe("A ManagedCluster", Ordered, func() {
	const clusterSet = "cluster.open-cluster-management.io/clusterset"
	var ns testNamespace
	var pool *poolv1.ClusterPool
	BeforeAll(func() {
		ns = newTestNamespace(nil)
		pool = ns.createPool("size: 1, topology: " + minimalTopology)
		change(pool, `{"metadata": {"labels": {%q: "ci", "other": "label"}}}`, clusterSet)
	})

	It("is made once the CRD is there, with the labels, and goes with the claim", func() {
		claim := ns.createClaim("job", func(claim *poolv1.ClusterClaim) {
			claim.Labels = map[string]string{"pull": "123", clusterSet: "production"}
		})
		managed := managedCluster(ns.waitForCluster(claim).Name)
		Eventually(read(claim)).Should(haveCondition(poolv1.Registered, "NotInstalled"))

		primary.installCRDs(filepath.Join(*ocm, "cluster/v1"))
		change(claim, `{"metadata": {"annotations": {"wake": "up"}}}`)
		Eventually(read(claim)).Should(haveCondition(poolv1.Registered, "Registered"))
		Expect(must(read(managed)()).GetLabels()).To(Equal(map[string]string{"pull": "123", clusterSet: "ci"}))
		Expect(managed.Object).To(HaveKeyWithValue("spec", HaveKeyWithValue("hubAcceptsClient", true)))
		Expect(managed.GetAnnotations()).To(HaveKeyWithValue(importAnnotation, ns.Name+"/"+claim.Status.ClusterName))
		remove(claim)
		Expect(existence(managed)()).To(Equal("gone"))
	})

	It("gets the importer's annotation if it lacks it, and is not made a second time", func() {
		claim := ns.createClaim("once")
		Eventually(read(claim)).Should(haveCondition(poolv1.Registered, "Registered"))
		managed := managedCluster(claim.Status.ClusterName)
		change(managed, `{"metadata": {"annotations": {%q: null}}}`, importAnnotation)
		change(claim, `{"metadata": {"annotations": {"wake": "early"}}}`)
		Eventually(read(managed)).Should(HaveField("GetAnnotations()", HaveKeyWithValue(importAnnotation, ns.Name+"/"+managed.GetName())))

		remove(managed)
		change(claim, `{"metadata": {"annotations": {"wake": "up"}}}`)
		Consistently(existence(managed)).Should(Equal("gone"))
		remove(claim)
	})

	It("is not made for a claim that opts out, and another's is left alone", func() {
		const optOut = "cluster.open-cluster-management.io/createmanagedcluster"
		claim := ns.createClaim("opted-out", func(claim *poolv1.ClusterClaim) { claim.Annotations = map[string]string{optOut: "false"} })
		Eventually(read(claim)).Should(haveCondition(poolv1.Registered, "OptedOut"))

		theirs := managedCluster(claim.Status.ClusterName)
		theirs.Object["spec"] = map[string]any{"hubAcceptsClient": false}
		Expect(admin.Create(ctx, theirs)).To(Succeed())
		before := theirs.GetResourceVersion()
		change(claim, `{"metadata": {"annotations": {%q: null}}}`, optOut)
		Eventually(read(claim)).Should(haveCondition(poolv1.Registered, "NameTaken"))
		remove(claim)
		Expect(must(read(theirs)()).GetResourceVersion()).To(Equal(before))
	})
})
