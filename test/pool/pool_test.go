package pool

import (
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

var _ = Describe("A pool", func() {
	var s space
	BeforeEach(func() { s = newSpace(nil) })

	It("replaces the unclaimed Clusters when it changes, unless the change is refused, and shrinks", func() {
		pool := s.pool("size: 2, topology: " + bare)
		claimed := s.bound(s.claim("job"))
		Eventually(read(pool)).Should(And(haveAvailable(2), HaveField("Status.Claimed", int32(1)), haveCondition(poolv1.Ready, "Ready")))

		change(pool, `{"spec": {"topology": {"classRef": {"name": "typo"}}}}`)
		Eventually(read(pool)).Should(haveCondition(poolv1.Healthy, "ClusterRefused", `"typo" not found`))
		change(pool, `{"spec": {"topology": {"classRef": {"name": "demo"}, "variables": [{"name": "image", "value": 7}]}}}`)
		Eventually(read(pool)).Should(And(haveCondition(poolv1.Healthy, "ClusterRefused", "variables[image]"), haveAvailable(0)))
		late := s.claim("late")
		Eventually(read(late)).Should(haveCondition(poolv1.Ready, "PoolFailing", "variables[image]"))
		Expect(s.clusters()).To(And(HaveLen(3), HaveEach(HaveField("DeletionTimestamp", BeNil()))))
		Expect(read(pool)()).To(HaveField("Status.Failures", BeNumerically("<=", 2)))
		remove(late)

		change(pool, `{"spec": {"topology": {"version": "v1.35.0", "variables": [{"name": "image", "value": "bsd"}]}}}`)
		renewed := HaveField("Spec.Topology.Version", "v1.35.0")
		Eventually(s.clusters).Should(ConsistOf(And(HaveField("UID", claimed.UID), Not(renewed)), renewed, renewed))
		change(pool, `{"spec": {"size": 1}}`)
		Eventually(s.clusters).Should(ConsistOf(HaveField("UID", claimed.UID), renewed))
		Expect(read(pool)()).To(haveCondition(poolv1.Healthy, "Healthy"))
	})

	It("backs off from Clusters that never become available, tries one at a time, and recovers", func() {
		stalled.Store(s.Name, true)
		pool := s.pool("size: 3, availableTimeout: 12s, topology: " + bare)
		Eventually(s.clusters).Should(HaveLen(3))
		Eventually(read(pool)).Should(haveCondition(poolv1.Healthy, "ClusterNotAvailable", "for 12s", "InfrastructureReady"))
		Eventually(s.clusters).Should(BeEmpty())
		retryAt := must(read(pool)()).Status.RetryAt.Time
		Eventually(s.clusters).Should(ConsistOf(HaveField("CreationTimestamp.Time", BeTemporally(">=", retryAt))))
		Consistently(s.clusters).Should(HaveLen(1))
		stalled.Delete(s.Name)
		Eventually(read(pool)).Should(And(haveAvailable(3), haveCondition(poolv1.Healthy, "Healthy")))
	})

	It("gets by without an entry of its inventory that is refused", func() {
		pool := s.pool("size: 1, topology: " + bare + ", inventory: [{name: a, variables: [{name: cores, value: 1}]}, {name: b, variables: [{name: cores, value: 2}]}]")
		Eventually(read(pool)).Should(haveAvailable(1))
		change(pool, `{"spec": {"inventory": [{"name": "a", "variables": [{"name": "cores", "value": 0}]}, {"name": "b", "variables": [{"name": "cores", "value": 2}]}]}}`)
		Eventually(s.clusters).Should(ConsistOf(HaveField("Annotations", HaveKeyWithValue("pool.classcheck.dev/inventory-entry", "b"))))
	})

	It("gives each IONOS Cluster of the example an address of its own", func() {
		apply(s.Name, regexp.MustCompile(`\$\{\w+:=([^}]*)}`).ReplaceAllString(file("../../templates/clusterclass/clusterclass-ionos.yaml"), "$1"))
		apply(s.Name, strings.Replace(file("../../config/pool/examples/ionos-pool.yaml"), "size: 1\n  maxSize: 3", "size: 4", 1))
		apply(s.Name, file("../../config/pool/examples/ionos-claim.yaml")+"---\n"+file("../../config/pool/examples/job-role.yaml"))
		Eventually(s.clusters).Should(And(HaveLen(3), HaveEach(HaveField("Spec.InfrastructureRef.Name", Not(BeEmpty())))))
		var addresses []any
		for _, cluster := range s.clusters() {
			Expect(cluster.Labels).To(HaveKeyWithValue("cni", "default"))
			Expect(cluster.Spec.ClusterNetwork.Pods).To(Equal(clusterv1.NetworkRanges{CIDRBlocks: []string{"192.168.0.0/16"}}))
			addresses = append(addresses, must(read(named("infrastructure.cluster.x-k8s.io/v1alpha1", "IonosCloudCluster", s.Name, cluster.Spec.InfrastructureRef.Name))()).Object["spec"])
		}
		host := func(address string) any {
			return HaveKeyWithValue("controlPlaneEndpoint", HaveKeyWithValue("host", address))
		}
		Expect(addresses).To(ConsistOf(host("203.0.113.10"), host("203.0.113.11"), host("203.0.113.12")))
	})

	It("is refused by the server when it is wrong, as a claim is", func() {
		for text, cause := range map[string]string{
			"ClusterPool\nmetadata: {name: a}\nspec: {size: 3, maxSize: 2, topology: " + bare + "}":           "maxSize must be at least size",
			"ClusterPool\nmetadata: {name: a}\nspec: {size: -1, topology: " + bare + "}":                      "spec.size",
			"ClusterPool\nmetadata: {name: a.b}\nspec: {size: 1, topology: " + bare + "}":                     "no dot",
			"ClusterPool\nmetadata: {name: a}\nspec: {size: 1, availableTimeout: 0s, topology: " + bare + "}": "positive duration",
			"ClusterPool\nmetadata: {name: a}\nspec: {size: 1, topology: {version: v1.34.1}}":                 "classRef",
			"ClusterClaim\nmetadata: {name: a}\nspec: {}":                                                     "clusterPoolName",
			"ClusterClaim\nmetadata: {name: a}\nspec: {clusterPoolName: a, lifetime: 1d}":                     "positive duration",
		} {
			Expect(create(s.Name, head+"kind: "+text)).Error().To(MatchError(ContainSubstring(cause)))
		}
	})
})
