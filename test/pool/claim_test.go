package pool

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/classcheck/classcheck/pool"
	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

// A fakeT stands in for a test in pool.Claim. It records the failure and the clean-up, so that a spec can check them.
type fakeT struct {
	pool.T
	failure string
	cleanup func()
}

func (t *fakeT) Cleanup(cleanup func())             { t.cleanup = cleanup }
func (t *fakeT) Fatalf(format string, parts ...any) { t.failure = fmt.Sprintf(format, parts...) }

// byCreation orders claims by their creation time, and within a second as the server stored them.
func byCreation(a, b *poolv1.ClusterClaim) int {
	return cmp.Or(
		a.CreationTimestamp.Compare(b.CreationTimestamp.Time),
		cmp.Compare(must(strconv.Atoi(a.ResourceVersion)), must(strconv.Atoi(b.ResourceVersion))))
}

var _ = Describe("A claim", func() {
	var ns testNamespace
	BeforeEach(func() { ns = newTestNamespace(nil) })

	It("is served in order among 50, with a Cluster of its own and within maxSize", func() {
		stopRecording := ns.recordHistory()
		Eventually(read(ns.createPool("size: 3, maxSize: 8, topology: " + minimalTopology))).Should(haveAvailable(3))

		// Start with a new second, so that the first three claims share a creation time.
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
		claims := make([]*poolv1.ClusterClaim, 50)
		var jobs sync.WaitGroup
		for i := range claims {
			jobs.Go(func() {
				defer GinkgoRecover()
				claims[i] = ns.createClaim(fmt.Sprint("job-", i))
			})
		}
		jobs.Wait()
		slices.SortFunc(claims, byCreation)
		Eventually(read(claims[49].DeepCopy())).Should(haveCondition(poolv1.Ready, "PoolFull"))

		var order []string
		for _, claim := range claims {
			Expect(metav1.IsControlledBy(ns.waitForCluster(claim), claim)).To(BeTrue())
			Expect(admin.Delete(ctx, claim)).To(Succeed())
			order = append(order, claim.Name)
		}
		Eventually(ns.clusters).Should(And(HaveLen(3), HaveEach(HaveField("OwnerReferences", ConsistOf(HaveField("Kind", "ClusterPool"))))))

		h := stopRecording(len(claims))
		Expect(h.served).To(Equal(order))
		Expect(h.owners).To(And(HaveLen(50), HaveEach(HaveLen(1))))
		Expect(h.mostClusters).To(Equal(8))
	})

	It("keeps its Cluster when the leader dies between the two writes of binding", func() {
		stopRecording := ns.recordHistory()
		Eventually(read(ns.createPool("size: 2, maxSize: 2, topology: " + minimalTopology))).Should(haveAvailable(2))

		// The barrier refuses the second write, which puts the Cluster's name in the claim's status.
		barrier := mustCreate("", `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: barrier}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [pool.classcheck.dev], apiVersions: ["*"], operations: [UPDATE], resources: [clusterclaims/status]}]
  validations: [{expression: "!has(object.status.clusterName)"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: barrier}
spec: {policyName: barrier, validationActions: [Deny]}`)[1]
		DeferCleanup(func() { Expect(client.IgnoreNotFound(admin.Delete(ctx, barrier))).To(Succeed()) })

		// A new policy takes a moment to be enforced.
		probe := ns.createClaim("probe", func(claim *poolv1.ClusterClaim) { claim.Spec.ClusterPoolName = "none" })
		setClusterName := client.RawPatch(types.MergePatchType, []byte(`{"status": {"clusterName": "x"}}`))
		Eventually(func() error {
			return admin.Status().Patch(ctx, probe, setClusterName, client.DryRunAll)
		}).Should(MatchError(ContainSubstring("barrier")))

		first := ns.createClaim("first")
		Eventually(ns.clusters).Should(ContainElement(HaveField("OwnerReferences", ConsistOf(HaveField("UID", first.UID)))))
		old := primary.leaders()
		Expect(old).To(HaveLen(1))
		old[0].kill()
		Expect(read(first)()).To(HaveField("Status.ClusterName", ""))
		remove(barrier)
		second := ns.createClaim("second")

		names := []string{ns.waitForCluster(first).Name, ns.waitForCluster(second).Name}
		Expect(primary.leaders()).To(HaveLen(1))
		Expect(stopRecording(2).owners).To(Equal(map[string][]string{names[0]: {"first"}, names[1]: {"second"}}))
		primary.startReplica()
	})

	It("gives a spec a Cluster with the patched values, and releases it", func() {
		ns.createPool(`size: 0, topology: {classRef: {name: demo}, version: v1.34.1, variables: [{name: image, value: bsd}, {name: cores, value: 6}],
  workers: {machineDeployments: [{name: md-0, class: general, replicas: 0}]}}`)
		waitCtx, cancel := context.WithTimeout(ctx, 2*time.Minute)
		defer cancel()
		DeferCleanup(func() { Eventually(ns.clusters).Should(BeEmpty()) })
		cluster := pool.Claim(waitCtx, GinkgoT(), primary.config, pool.Request{Namespace: ns.Name, Pool: "ci"})
		Expect(string(cluster.Kubeconfig)).To(Equal(readFile(primary.kubeconfig)))

		workers := &clusterv1.MachineDeploymentList{}
		Expect(admin.List(ctx, workers, client.InNamespace(ns.Name), client.MatchingLabels{clusterv1.ClusterNameLabel: cluster.Name})).To(Succeed())
		Expect(workers.Items).To(HaveLen(1))
		machine := must(read(referred(ns.Name, workers.Items[0].Spec.Template.Spec.InfrastructureRef))())
		Expect(machine.Object).To(HaveKeyWithValue("spec", HaveKeyWithValue("template", HaveKeyWithValue("spec",
			And(HaveKeyWithValue("text", "bsd"), HaveKeyWithValue("number", int64(6)))))))
	})

	It("waits for a missing pool and says why", func() {
		claim := ns.createClaim("early")
		Eventually(read(claim)).Should(haveCondition(poolv1.Ready, "PoolNotFound", "no ClusterPool ci"))

		Eventually(func() string { // A busy controller may not have answered when the wait ends.
			waitCtx, cancel := context.WithTimeout(ctx, 5*time.Second)
			defer cancel()
			test := &fakeT{T: GinkgoT(), cleanup: func() {}}
			pool.Claim(waitCtx, test, primary.config, pool.Request{Namespace: ns.Name, Pool: "ci"})
			test.cleanup()
			return test.failure
		}).Should(ContainSubstring("PoolNotFound"))

		ns.createPool("size: 0, topology: " + minimalTopology)
		ns.waitForCluster(claim)
		Expect(ns.clusters()).To(HaveLen(1))
	})

	It("that is deleted ends a spec's wait at once", func() {
		test := &fakeT{T: GinkgoT()}
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			pool.Claim(ctx, test, primary.config, pool.Request{Namespace: ns.Name, Pool: "ci"})
		}()
		Eventually(func() string { return primary.kubectl("", "delete", "poolclaims", "--all", "--namespace", ns.Name) }).Should(ContainSubstring("deleted"))
		Eventually(ended).Should(BeClosed())
		Expect(test.failure).To(ContainSubstring("not found"))
	})

	It("loses its Cluster at the end of its lifetime or when someone deletes it, and gets no second", func() {
		ns.createPool("size: 0, topology: " + minimalTopology)
		brief := ns.createClaim("brief")
		lost := ns.createClaim("lost")
		cluster := ns.waitForCluster(brief)

		// The controller puts back the label by which it finds the Cluster.
		change(cluster, `{"metadata": {"labels": {"pool.classcheck.dev/pool": null}}}`)
		Eventually(read(cluster)).Should(HaveField("Labels", HaveKeyWithValue("pool.classcheck.dev/pool", "ci")))

		remove(ns.waitForCluster(lost))
		change(brief, `{"spec": {"lifetime": "%s"}}`, time.Since(brief.Status.BoundAt.Time).Round(time.Second)+3*time.Second)
		Eventually(existence(cluster)).Should(Equal("gone"))
		Expect(time.Now()).To(BeTemporally(">=", must(read(brief)()).Status.ExpiresAt.Time))

		// A longer lifetime comes too late now.
		change(brief, `{"spec": {"lifetime": "9h"}}`)
		Consistently(ns.clusters).Should(BeEmpty())
		Expect(read(brief)()).To(haveCondition(poolv1.Ready, "Expired"))
		Expect(read(lost)()).To(haveCondition(poolv1.Ready, "ClusterLost"))
	})
})
