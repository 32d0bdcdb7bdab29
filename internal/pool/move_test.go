package pool

import (
	"encoding/json"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

// These tests stop a move at moments that are too short for a spec with the real mover to hit.

// class returns the fixture's class as the server has it.
func (f *fixture) class() *clusterv1.ClusterClass {
	class := &clusterv1.ClusterClass{ObjectMeta: metav1.ObjectMeta{Namespace: testNamespace, Name: "demo"}}
	f.Expect(f.refresh(class)).To(Succeed())
	return class
}

// replaceAnnotations leaves a stored object with only this annotation, as clusterctl does before it deletes one.
func (f *fixture) replaceAnnotations(object client.Object, key string) {
	f.Expect(f.refresh(object)).To(Succeed())
	object.SetAnnotations(map[string]string{key: ""})
	f.Expect(f.client.Update(f.t.Context(), object)).To(Succeed())
}

// asMoved turns a pool or a claim into what clusterctl creates on the target.
func (f *fixture) asMoved(owner client.Object) {
	atSource := newRecord(owner)
	atSource.UID = "at-source"
	encoded, err := json.Marshal(atSource)
	f.Expect(err).NotTo(HaveOccurred())

	owner.SetAnnotations(map[string]string{recordAnnotation: string(encoded)})
	owner.SetCreationTimestamp(*ago(0))
	if claim, isClaim := owner.(*poolv1.ClusterClaim); isClaim {
		claim.Status = poolv1.ClusterClaimStatus{}
	}
}

// paused pauses a Cluster that is not stored yet.
func paused(cluster *clusterv1.Cluster) *clusterv1.Cluster {
	cluster.Spec.Paused = new(true)
	return cluster
}

func TestTheSourceMakesAndDeletesNothingAtAnyStepOfAMove(t *testing.T) {
	f := newFixture(t)
	claim, claimed := f.boundClaim("job")
	spare := paused(f.availableSpare("spare", time.Minute))
	managed := (&pass{}).newManagedCluster(claim)
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: testNamespace, Labels: map[string]string{managedByLabel: managedByPools}}}
	f.store(claim, paused(claimed), spare, managed, namespace)
	expectAfterPass := func(clusters ...string) {
		t.Helper()
		f.runPass()
		f.Expect(f.clusterNames()).To(ConsistOf(clusters))
		f.Expect(f.refresh(managed)).To(Succeed())
		f.Expect(f.refresh(namespace)).To(Succeed())
	}
	expectAfterPass("job", "spare")

	f.replaceAnnotations(f.class(), clusterv1.PausedAnnotation)
	expectAfterPass("job", "spare")

	f.replaceAnnotations(spare, deleteForMoveAnnotation)
	expectAfterPass("job", "spare")

	f.Expect(f.client.Delete(t.Context(), spare)).To(Succeed())
	f.Expect(f.client.Delete(t.Context(), claimed)).To(Succeed())
	expectAfterPass()

	f.replaceAnnotations(f.class(), deleteForMoveAnnotation)
	expectAfterPass()

	f.Expect(f.client.Delete(t.Context(), f.class())).To(Succeed())
	expectAfterPass()

	for _, owner := range []client.Object{f.pool, claim} {
		f.replaceAnnotations(owner, deleteForMoveAnnotation)
		f.Expect(f.client.Delete(t.Context(), owner)).To(Succeed())
		expectAfterPass()

		f.Expect(f.refresh(owner)).To(Succeed())
		owner.SetFinalizers(nil)
		f.Expect(f.client.Update(t.Context(), owner)).To(Succeed())
		expectAfterPass()
	}
}

func TestAPausedClusterIsNeitherBoundNorDeleted(t *testing.T) {
	f := newFixture(t)
	expired, claimed := f.boundClaim("expired")
	expired.Spec.Lifetime = &metav1.Duration{Duration: time.Minute}
	waiting := f.claim("waiting", 0)
	f.store(expired, waiting, paused(claimed), paused(f.availableSpare("spare", time.Minute)), paused(f.spare("slow", 2*time.Hour)))

	f.runPass()

	f.Expect(f.clusterNames()).To(ConsistOf("expired", "spare", "slow"))
	f.Expect(f.refresh(waiting)).To(Succeed())
	f.Expect(waiting.Status.ClusterName).To(BeEmpty())
	f.Expect(f.pool.Status.Failures).To(BeZero())
}

func TestAPausedClassDoesNotStopAPoolWhoseClustersRun(t *testing.T) {
	f := newFixture(t)
	claim := f.claim("job", 0)
	f.store(claim, f.availableSpare("spare", time.Minute))
	f.replaceAnnotations(f.class(), clusterv1.PausedAnnotation)

	f.runPass()

	f.Expect(f.refresh(claim)).To(Succeed())
	f.Expect(claim).To(haveCondition(poolv1.Ready, "Bound"))
}

func TestAnAnnotationPausesThePool(t *testing.T) {
	f := newFixture(t)
	f.pool.Annotations = map[string]string{clusterv1.PausedAnnotation: ""}
	claim := f.claim("job", 0)
	f.store(claim, f.availableSpare("spare", time.Minute))

	f.runPass()
	f.Expect(f.refresh(claim)).To(Succeed())
	f.Expect(claim).To(And(haveCondition(poolv1.Ready, "PoolPaused"), haveCondition(poolv1.Paused, "Paused")))
	f.Expect(f.clusterNames()).To(ConsistOf("spare"))

	f.replaceAnnotations(f.pool, "other")
	f.runPass()
	f.Expect(f.refresh(claim)).To(Succeed())
	f.Expect(claim).To(And(haveCondition(poolv1.Ready, "Bound"), Not(haveCondition(poolv1.Paused, "Paused"))))
}

func TestTheTargetWaitsForTheClustersButNotForever(t *testing.T) {
	f := newFixture(t)
	claim, _ := f.boundClaim("job")
	f.asMoved(f.pool)
	f.asMoved(claim)
	f.store(claim) // The target has the class already, and it is not paused.

	result := f.runPass()
	f.Expect(f.clusters()).To(BeEmpty())
	f.Expect(f.pool).To(haveCondition(poolv1.Paused, "WaitingForClusters"))
	f.Expect(result.RequeueAfter).To(BeNumerically("~", missingClustersTimeout, 5*time.Second))

	meta.FindStatusCondition(f.pool.Status.Conditions, poolv1.Paused).LastTransitionTime = *ago(missingClustersTimeout)
	f.Expect(f.client.Status().Update(t.Context(), f.pool)).To(Succeed())
	f.runPass()
	f.Expect(f.clusters()).To(HaveLen(1))

	f.runPass() // The wait does not start again.
	f.Expect(f.refresh(claim)).To(Succeed())
	f.Expect(claim).To(And(haveCondition(poolv1.Ready, "ClusterLost"), Not(haveCondition(poolv1.Paused, "WaitingForClusters"))))
}

func TestAClaimOfAnEarlierVersionGetsARecord(t *testing.T) {
	f := newFixture(t)
	claim, cluster := f.boundClaim("job")
	f.store(claim, cluster)

	f.runPass()

	f.Expect(f.refresh(claim)).To(Succeed())
	stored, _ := readRecord(claim)
	f.Expect(stored).To(And(HaveField("ClusterName", "job"), HaveField("BoundAt", Equal(claim.Status.BoundAt))))
}

func TestAClaimWithTheRecordOfAnotherIsNew(t *testing.T) {
	f := newFixture(t)
	claim, _ := f.boundClaim("pattern")
	f.asMoved(claim)
	claim.Name = "job"
	f.store(claim, f.availableSpare("spare", time.Minute))

	f.runPass()

	f.Expect(f.refresh(claim)).To(Succeed())
	f.Expect(claim.Status.ClusterName).To(Equal("spare"))
}

func TestMovedClaimsKeepTheirOrder(t *testing.T) {
	f := newFixture(t)
	early := f.claim("z-early", time.Hour)
	late := f.claim("a-late", time.Minute)
	f.asMoved(early)
	f.asMoved(late)
	late.CreationTimestamp = *ago(time.Second)
	f.store(late, early, f.availableSpare("spare", time.Minute))

	f.runPass()

	f.Expect(f.refresh(early)).To(Succeed())
	f.Expect(early.Status.ClusterName).To(Equal("spare"))
}

func TestAClusterThatWasBoundAsTheMoveBeganIsNotHandedOutAgain(t *testing.T) {
	for boundTo, wantOwners := range map[string]OmegaMatcher{
		"moved":       ConsistOf(HaveField("Name", "moved")),
		"left-behind": BeEmpty(),
	} {
		t.Run("bound to "+boundTo, func(t *testing.T) {
			f := newFixture(t)
			cluster := f.availableSpare("used", time.Minute)
			cluster.Annotations[boundToAnnotation] = boundTo
			f.store(cluster, f.claim("first-in-line", time.Hour), f.claim("moved", time.Minute))

			f.runPass()

			f.Expect(f.refresh(cluster)).To(Succeed())
			f.Expect(cluster.OwnerReferences).To(wantOwners)
		})
	}
}

func TestAMoveDoesNotCountTowardsTheAvailableTimeout(t *testing.T) {
	for name, pausedCondition := range map[string]metav1.Condition{
		"about to be resumed": {Type: clusterv1.PausedCondition, Status: metav1.ConditionTrue, LastTransitionTime: *ago(2 * time.Hour)},
		"just resumed":        {Type: clusterv1.PausedCondition, Status: metav1.ConditionFalse, LastTransitionTime: *ago(0)},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			cluster := f.spare("moved", 2*time.Hour)
			cluster.Annotations[wasAvailableAnnotation] = "true"
			cluster.Status.Conditions = []metav1.Condition{pausedCondition}
			f.store(cluster)

			f.runPass()

			f.Expect(f.clusterNames()).To(ConsistOf("moved"))
		})
	}
}

func TestAClaimThatIsMovedBackTakesOverItsManagedCluster(t *testing.T) {
	f := newFixture(t)
	claim, cluster := f.boundClaim("job")
	managed := emptyManagedCluster(claim)
	managed.SetAnnotations(map[string]string{claimAnnotation: "before-the-moves", importAnnotation: "team/job"})
	f.store(claim, cluster, managed)

	f.runPass()

	f.Expect(f.refresh(managed)).To(Succeed())
	f.Expect(isMadeFor(managed, claim)).To(BeTrue())
}

func TestClaimsThatAreMadeDuringAPauseKeepTheirOrderInAMove(t *testing.T) {
	source := newFixture(t)
	source.pool.Annotations = map[string]string{clusterv1.PausedAnnotation: ""}
	early := source.claim("z-early", time.Minute)
	late := source.claim("a-late", time.Minute)
	late.CreationTimestamp = early.CreationTimestamp
	early.ResourceVersion = "10"
	late.ResourceVersion = "20"
	source.store(early, late)
	source.runPass()

	for _, claim := range []*poolv1.ClusterClaim{late, early} {
		source.Expect(source.refresh(claim)).To(Succeed())
		source.Expect(claim.Finalizers).To(BeEmpty(), "a job that gives up has to be able to delete its claim")
		claim.UID += "-at-target"
		claim.CreationTimestamp = *ago(0)
		claim.Status = poolv1.ClusterClaimStatus{}
	}
	late.ResourceVersion = "1"
	early.ResourceVersion = "2"
	target := newFixture(t)
	target.store(late, early, target.spare("slow", time.Minute))
	target.runPass() // It adds the finalizers, which must not change the order.
	target.Expect(target.client.Create(t.Context(), target.availableSpare("spare", time.Minute))).To(Succeed())

	target.runPass()

	target.Expect(target.refresh(early)).To(Succeed())
	target.Expect(early.Status.ClusterName).To(Equal("spare"))
}

func TestAClaimOfAnEarlierVersionGetsARecordDuringAPause(t *testing.T) {
	f := newFixture(t)
	f.pool.Annotations = map[string]string{clusterv1.PausedAnnotation: ""}
	claim, _ := f.boundClaim("job")
	setClaimReady(claim, reasonExpired, "")
	f.store(claim)

	f.runPass()

	f.Expect(f.refresh(claim)).To(Succeed())
	stored, _ := readRecord(claim)
	f.Expect(stored).To(And(HaveField("ClusterName", "job"), HaveField("EndReason", "Expired")))
}

func TestAMovedClusterIsKeptIfTheTargetHasBoundItsClaimAlready(t *testing.T) {
	f := newFixture(t)
	f.pool.Spec.Size = 0
	claim, cluster := f.boundClaim("job")
	moved := cluster.DeepCopy()
	moved.Name = "moved"
	moved.Annotations = map[string]string{boundToAnnotation: "job", boundToUIDAnnotation: "job-at-source"}
	f.store(claim, cluster, moved)

	f.runPass()

	f.Expect(f.clusterNames()).To(ConsistOf("job", "moved"))
	f.Expect(f.refresh(claim)).To(Succeed())
	f.Expect(claim.Status.ClusterName).To(Equal("job"))
	f.Expect(claim.Status.Conditions).To(ContainElement(HaveField("Message", HavePrefix("the claim also owns moved,"))))

	f.Expect(f.client.Delete(t.Context(), claim)).To(Succeed())
	f.runPass()
	f.Expect(f.clusterNames()).To(BeEmpty())
}
