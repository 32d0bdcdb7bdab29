package pool

import (
	"os"
	"path/filepath"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

var _ = Describe("clusterctl move", Ordered, func() {
	var (
		target *management
		ns     testNamespace
		// These are the pool and the claims as they were before the move.
		pool           *poolv1.ClusterPool
		bound, expired *poolv1.ClusterClaim
		// spare is the name of the unclaimed Cluster.
		spare string
	)

	BeforeAll(func() {
		ns = newTestNamespace(map[string]string{"open-cluster-management.io/managed-by": "clusterpools"})
		pool = ns.createPool("size: 1, topology: " + minimalTopology)
		bound = ns.createClaim("bound", withLifetime(time.Hour))
		expired = ns.createClaim("expired", withLifetime(time.Second))

		target = setUpManagement("second", os.Getenv("E2E_SECOND_KUBECONFIG"))
		target.installCRDs(filepath.Join(*ocm, "cluster/v1"))
		target.startReplica()
		target.labelProviderCRDs()
		primary.labelProviderCRDs()

		Eventually(read(expired)).Should(haveCondition(poolv1.Ready, "Expired"))
		change(expired, `{"spec": {"lifetime": "9h"}}`) // It comes too late, also after a move.
		Eventually(read(bound)).Should(HaveField("Status.ExpiresAt", Not(BeNil())))
		Eventually(read(pool)).Should(And(haveAvailable(1), HaveField("Status.Total", int32(2))))
		for _, cluster := range ns.clusters() {
			if metav1.IsControlledBy(&cluster, pool) {
				spare = cluster.Name
			}

			// A Secret owns a new Cluster's objects for a while. The mover skips them until the garbage collector has removed that owner.
			for _, reference := range []clusterv1.ContractVersionedObjectReference{cluster.Spec.InfrastructureRef, cluster.Spec.ControlPlaneRef} {
				Eventually(read(referred(ns.Name, reference))).Should(HaveField("GetOwnerReferences()", ConsistOf(HaveField("UID", cluster.UID))))
			}
		}
	})

	It("takes a pool and its claims along, and makes or loses no Cluster on either side", func() {
		stopAtSource := ns.recordHistoryOn(primary)
		stopAtTarget := ns.recordHistoryOn(target)
		movedPool := &poolv1.ClusterPool{ObjectMeta: ns.meta(pool.Name)}
		movedBound := &poolv1.ClusterClaim{ObjectMeta: ns.meta(bound.Name)}
		movedExpired := &poolv1.ClusterClaim{ObjectMeta: ns.meta(expired.Name)}

		// The Clusters are held back until the target's controller has seen their owners without them.
		waitForController := sync.OnceFunc(func() {
			Eventually(readOn(target, movedPool)).Should(HaveField("Status.Conditions", Not(BeEmpty())))
			Eventually(readOn(target, movedBound)).Should(HaveField("Status.Conditions", Not(BeEmpty())))
		})
		move(ns.Name, primary, target, func(object *unstructured.Unstructured) error {
			if object.GetKind() == clusterv1.ClusterKind {
				waitForController()
			}
			return nil
		})

		Eventually(readOn(target, movedPool)).Should(And(haveAvailable(1), HaveField("Status.Claimed", int32(1))))
		Eventually(readOn(target, movedBound)).Should(And(
			haveCondition(poolv1.Ready, "Bound"),
			HaveField("Status.ClusterName", bound.Status.ClusterName),
			HaveField("Status.KubeconfigSecretName", bound.Status.KubeconfigSecretName),
			HaveField("Status.ExpiresAt", Equal(bound.Status.ExpiresAt))))
		Expect(readOn(target, movedExpired)()).To(haveCondition(poolv1.Ready, "Expired"))
		Expect(ns.clustersOn(target)).To(ConsistOf(
			beLiveCluster(spare, movedPool),
			beLiveCluster(bound.Status.ClusterName, movedBound)))
		Expect(stopAtTarget(1).names).To(ConsistOf(spare, bound.Status.ClusterName))

		Expect(primary.kubectl("", "get", "clusterpools,poolclaims,clusters,clusterclasses", "--namespace", ns.Name, "-o", "name")).To(BeEmpty())
		Expect(existence(ns.Namespace)()).To(Equal("there"))
		Expect(stopAtSource(1).names).To(ConsistOf(spare, bound.Status.ClusterName))
	})

	It("leaves a pool on the target that registers, serves and releases", func() {
		Eventually(readOn(target, managedCluster(bound.Status.ClusterName))).
			Should(HaveField("GetAnnotations()", HaveKeyWithValue(importAnnotation, ns.Name+"/"+bound.Status.ClusterName)))

		next := &poolv1.ClusterClaim{ObjectMeta: ns.meta("next"), Spec: poolv1.ClusterClaimSpec{ClusterPoolName: pool.Name}}
		Expect(target.client.Create(ctx, next)).To(Succeed())
		Eventually(readOn(target, next)).Should(HaveField("Status.ClusterName", spare))

		target.kubectl("", "delete", "poolclaim", bound.Name, "--namespace", ns.Name, "--timeout=2m")
		Expect(ns.clustersOn(target)).To(And(HaveLen(2), Not(ContainElement(HaveField("Name", bound.Status.ClusterName)))))
	})
})

// withLifetime returns a change for createClaim that sets the lifetime.
func withLifetime(lifetime time.Duration) func(*poolv1.ClusterClaim) {
	return func(claim *poolv1.ClusterClaim) { claim.Spec.Lifetime = &metav1.Duration{Duration: lifetime} }
}

// beLiveCluster matches a Cluster with this name and this owner that is not being deleted.
func beLiveCluster(name string, owner client.Object) OmegaMatcher {
	return And(
		HaveField("Name", name),
		HaveField("OwnerReferences", ConsistOf(HaveField("UID", owner.GetUID()))),
		HaveField("DeletionTimestamp", BeNil()))
}
