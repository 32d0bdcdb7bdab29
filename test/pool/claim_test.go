package pool

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/classcheck/classcheck/pool"
	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

// A history has every state that a namespace's Clusters went through.
type history struct {
	most int
	// served are the claims in the order in which they came to own a Cluster, and owners those of each Cluster.
	served []string
	owners map[string][]string
}

// watch's end waits until it has seen that many bindings.
func (s space) watch() (end func(bindings int) history) {
	events := must(admin.Watch(ctx, &clusterv1.ClusterList{}, &client.ListOptions{Namespace: s.Name, Raw: &metav1.ListOptions{ResourceVersion: "0"}}))
	h, ended := history{owners: map[string][]string{}}, make(chan struct{})
	var seen atomic.Int64
	go func() {
		defer close(ended)
		existing := map[string]bool{}
		for event := range events.ResultChan() {
			cluster, is := event.Object.(*clusterv1.Cluster)
			if !is {
				continue
			}
			if existing[cluster.Name] = true; event.Type == watch.Deleted {
				delete(existing, cluster.Name)
			}
			h.most = max(h.most, len(existing))
			for _, owner := range cluster.OwnerReferences {
				if owner.Kind == "ClusterClaim" && !slices.Contains(h.owners[cluster.Name], owner.Name) {
					h.owners[cluster.Name], h.served = append(h.owners[cluster.Name], owner.Name), append(h.served, owner.Name)
					seen.Add(1)
				}
			}
		}
	}()
	return func(bindings int) history {
		Eventually(seen.Load).Should(BeNumerically(">=", bindings))
		events.Stop()
		<-ended
		return h
	}
}

// lastWords is a test that keeps its failure and its clean-up for the spec.
type lastWords struct {
	pool.T
	failure string
	cleanup func()
}

func (l *lastWords) Cleanup(cleanup func())             { l.cleanup = cleanup }
func (l *lastWords) Fatalf(format string, parts ...any) { l.failure = fmt.Sprintf(format, parts...) }

var _ = Describe("A claim", func() {
	var s space
	BeforeEach(func() { s = newSpace(nil) })

	It("is served in order among 50, with a Cluster of its own and within maxSize", func() {
		end := s.watch()
		Eventually(read(s.pool("size: 3, maxSize: 8, topology: " + bare))).Should(haveAvailable(3))
		claims := make([]*poolv1.ClusterClaim, 50)
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second))) // The first three share a creation time.
		var jobs sync.WaitGroup
		for i := range claims {
			jobs.Go(func() {
				defer GinkgoRecover()
				claims[i] = s.claim(fmt.Sprint("job-", i))
			})
		}
		jobs.Wait()
		// Within a second, the order is that in which the server stored them.
		slices.SortFunc(claims, func(a, b *poolv1.ClusterClaim) int {
			return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(must(strconv.Atoi(a.ResourceVersion)), must(strconv.Atoi(b.ResourceVersion))))
		})
		Eventually(read(claims[49].DeepCopy())).Should(haveCondition(poolv1.Ready, "PoolFull"))
		var order []string
		for _, claim := range claims {
			Expect(metav1.IsControlledBy(s.bound(claim), claim)).To(BeTrue())
			Expect(admin.Delete(ctx, claim)).To(Succeed())
			order = append(order, claim.Name)
		}
		Eventually(s.clusters).Should(And(HaveLen(3), HaveEach(HaveField("OwnerReferences", ConsistOf(HaveField("Kind", "ClusterPool"))))))
		h := end(len(claims))
		Expect(h.served).To(Equal(order))
		Expect(h.owners).To(And(HaveLen(50), HaveEach(HaveLen(1))))
		Expect(h.most).To(Equal(8))
	})

	It("keeps its Cluster when the leader dies between the two writes of binding", func() {
		end := s.watch()
		Eventually(read(s.pool("size: 2, maxSize: 2, topology: " + bare))).Should(haveAvailable(2))
		barrier := apply("", `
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
		probe := s.claim("probe", func(claim *poolv1.ClusterClaim) { claim.Spec.ClusterPoolName = "none" })
		Eventually(func() error {
			return admin.Status().Patch(ctx, probe, client.RawPatch(types.MergePatchType, []byte(`{"status": {"clusterName": "x"}}`)), client.DryRunAll)
		}).Should(MatchError(ContainSubstring("barrier")))

		first := s.claim("first")
		Eventually(s.clusters).Should(ContainElement(HaveField("OwnerReferences", ConsistOf(HaveField("UID", first.UID)))))
		old := leaders()
		Expect(old).To(HaveLen(1))
		old[0].kill()
		Expect(read(first)()).To(HaveField("Status.ClusterName", ""))
		remove(barrier)
		second := s.claim("second")

		names := []string{s.bound(first).Name, s.bound(second).Name}
		Expect(leaders()).To(HaveLen(1))
		Expect(end(2).owners).To(Equal(map[string][]string{names[0]: {"first"}, names[1]: {"second"}}))
		startReplica()
	})

	It("gives a spec a Cluster with the patched values, and releases it", func() {
		s.pool(`size: 0, topology: {classRef: {name: demo}, version: v1.34.1, variables: [{name: image, value: bsd}, {name: cores, value: 6}],
  workers: {machineDeployments: [{name: md-0, class: general, replicas: 0}]}}`)
		patience, cancel := context.WithTimeout(ctx, 2*time.Minute)
		defer cancel()
		DeferCleanup(func() { Eventually(s.clusters).Should(BeEmpty()) })
		cluster := pool.Claim(patience, GinkgoT(), config, pool.Request{Namespace: s.Name, Pool: "ci"})
		Expect(string(cluster.Kubeconfig)).To(Equal(file(kubeconfig)))

		workers := &clusterv1.MachineDeploymentList{}
		Expect(admin.List(ctx, workers, client.InNamespace(s.Name), client.MatchingLabels{clusterv1.ClusterNameLabel: cluster.Name})).To(Succeed())
		Expect(workers.Items).To(HaveLen(1))
		machine := must(read(referred(s.Name, workers.Items[0].Spec.Template.Spec.InfrastructureRef))())
		Expect(machine.Object).To(HaveKeyWithValue("spec", HaveKeyWithValue("template", HaveKeyWithValue("spec",
			And(HaveKeyWithValue("text", "bsd"), HaveKeyWithValue("number", int64(6)))))))
	})

	It("waits for a missing pool and says why", func() {
		claim := s.claim("early")
		Eventually(read(claim)).Should(haveCondition(poolv1.Ready, "PoolNotFound", "no ClusterPool ci"))

		Eventually(func() string { // A busy controller may not have answered when the wait ends.
			patience, cancel := context.WithTimeout(ctx, 5*time.Second)
			defer cancel()
			test := &lastWords{T: GinkgoT(), cleanup: func() {}}
			pool.Claim(patience, test, config, pool.Request{Namespace: s.Name, Pool: "ci"})
			test.cleanup()
			return test.failure
		}).Should(ContainSubstring("PoolNotFound"))

		s.pool("size: 0, topology: " + bare)
		s.bound(claim)
		Expect(s.clusters()).To(HaveLen(1))
	})

	It("that is deleted ends a spec's wait at once", func() {
		test, ended := &lastWords{T: GinkgoT()}, make(chan struct{})
		go func() {
			defer close(ended)
			pool.Claim(ctx, test, config, pool.Request{Namespace: s.Name, Pool: "ci"})
		}()
		Eventually(func() string { return kubectl("", "delete", "poolclaims", "--all", "--namespace", s.Name) }).Should(ContainSubstring("deleted"))
		Eventually(ended).Should(BeClosed())
		Expect(test.failure).To(ContainSubstring("not found"))
	})

	It("loses its Cluster at the end of its lifetime or by another's hand, and gets no second", func() {
		s.pool("size: 0, topology: " + bare)
		brief, robbed := s.claim("brief"), s.claim("robbed")
		cluster := s.bound(brief)
		change(cluster, `{"metadata": {"labels": {"pool.classcheck.dev/pool": null}}}`)
		Eventually(read(cluster)).Should(HaveField("Labels", HaveKeyWithValue("pool.classcheck.dev/pool", "ci")))
		remove(s.bound(robbed))
		change(brief, `{"spec": {"lifetime": "%s"}}`, time.Since(brief.Status.BoundAt.Time).Round(time.Second)+3*time.Second)
		Eventually(fate(cluster)).Should(Equal("gone"))
		Expect(time.Now()).To(BeTemporally(">=", must(read(brief)()).Status.ExpiresAt.Time))
		change(brief, `{"spec": {"lifetime": "9h"}}`)
		Consistently(s.clusters).Should(BeEmpty())
		Expect(read(brief)()).To(haveCondition(poolv1.Ready, "Expired"))
		Expect(read(robbed)()).To(haveCondition(poolv1.Ready, "ClusterLost"))
	})
})
