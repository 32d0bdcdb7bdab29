package pool

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

func TestClaimsAreOrderedByArrival(t *testing.T) {
	now := time.Now()
	unseen := func(age time.Duration, version string) *poolv1.ClusterClaim {
		return &poolv1.ClusterClaim{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: *statusTime(now.Add(-age)), ResourceVersion: version}}
	}
	written := unseen(0, "500")
	written.Finalizers = []string{finalizer}
	written.Annotations = map[string]string{arrivalAnnotation: "7"}

	for name, test := range map[string]struct{ first, second *poolv1.ClusterClaim }{
		"by creation time":                      {unseen(time.Minute, "9"), unseen(0, "1")},
		"within a second, by resource version":  {unseen(0, "11"), unseen(0, "12")},
		"with resource versions as numbers":     {unseen(0, "99"), unseen(0, "100")},
		"by the version before the first write": {written, unseen(0, "8")},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(compareArrival(test.first, test.second)).To(Equal(-1))
		})
	}
}

func TestTheOldestClaimGetsTheOldestAvailableSpare(t *testing.T) {
	f := newFixture(t)
	early := f.claim("z-early", time.Hour)
	middle := f.claim("m-middle", time.Minute)
	late := f.claim("a-late", 0)
	f.store(early, middle, late,
		f.spare("unavailable", 30*time.Minute), f.availableSpare("old", 20*time.Minute), f.availableSpare("new", time.Minute))

	f.runPass()

	for claim, want := range map[*poolv1.ClusterClaim]string{early: "old", middle: "new", late: ""} {
		f.Expect(f.refresh(claim)).To(Succeed())
		f.Expect(claim.Status.ClusterName).To(Equal(want), claim.Name)
	}
	f.Expect(early.Status.KubeconfigSecretName).To(Equal("old-kubeconfig"))
	f.Expect(late).To(haveCondition(poolv1.Ready, "Provisioning"))
}

func TestAClaimThatVanishesBeforeItHasTheFinalizerGetsNoCluster(t *testing.T) {
	f := newFixture(t)
	claim := f.claim("job", 0)
	f.store(f.availableSpare("spare", time.Minute), claim)
	f.intercept(interceptor.Funcs{
		Patch: func(ctx context.Context, c client.WithWatch, object client.Object, patch client.Patch, options ...client.PatchOption) error {
			f.Expect(client.IgnoreNotFound(c.Delete(ctx, claim))).To(Succeed())
			return c.Patch(ctx, object, patch, options...)
		},
	})

	_, err := f.tryPass()

	f.Expect(err).To(MatchError(ContainSubstring(`"job" not found`)))
	f.Expect(f.clusters()).To(HaveEach(HaveField("OwnerReferences", ConsistOf(HaveField("UID", f.pool.UID)))))
}

func TestABoundClaimKeepsItsClusterUntilItEnds(t *testing.T) {
	for name, test := range map[string]struct {
		lifetime     time.Duration
		hasExpired   bool
		isOrphaned   bool
		wantReason   string
		wantClusters int
	}{
		"within its lifetime":             {lifetime: 2 * time.Hour, wantReason: "Bound", wantClusters: 1},
		"past its lifetime":               {lifetime: time.Minute, wantReason: "Expired"},
		"extended after it has expired":   {lifetime: 2 * time.Hour, hasExpired: true, wantReason: "Expired"},
		"whose Cluster someone has taken": {lifetime: 2 * time.Hour, isOrphaned: true, wantReason: "ClusterLost", wantClusters: 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.pool.Spec.Size = 0
			claim, cluster := f.boundClaim("job")
			claim.Spec.Lifetime = &metav1.Duration{Duration: test.lifetime}
			if test.hasExpired {
				setClaimReady(claim, reasonExpired, "")
			}
			if test.isOrphaned {
				cluster.OwnerReferences = nil
			}
			f.store(claim, cluster)

			f.runPass()

			f.Expect(f.refresh(claim)).To(Succeed())
			f.Expect(claim).To(haveCondition(poolv1.Ready, test.wantReason))
			f.Expect(f.clusters()).To(HaveLen(test.wantClusters))
		})
	}
}

func TestASecondClusterOfAClaimIsDeleted(t *testing.T) {
	f := newFixture(t)
	f.pool.Spec.Size = 0
	claim, cluster := f.boundClaim("job")
	f.store(claim, cluster, f.availableSpare("extra", time.Hour))

	// This is the work of a leader that has lost its lease, and does not know of the first Cluster.
	stale, err := newPass(t.Context(), f.client, client.ObjectKeyFromObject(f.pool))
	f.Expect(err).NotTo(HaveOccurred())
	f.Expect(stale.bind(t.Context(), stale.clustersOf(stale.pool)[0], claim)).To(Succeed())

	f.runPass()

	f.Expect(f.clusterNames()).To(ConsistOf("job"))
}

func TestAnExpiredClaimKeepsItsClusterIfItHasJustBeenChanged(t *testing.T) {
	f := newFixture(t)
	f.pool.Spec.Size = 0
	claim, cluster := f.boundClaim("job")
	claim.Spec.Lifetime = &metav1.Duration{Duration: time.Minute}
	f.store(claim, cluster)
	f.intercept(interceptor.Funcs{
		SubResourceUpdate: func(ctx context.Context, c client.Client, _ string, object client.Object, options ...client.SubResourceUpdateOption) error {
			if object.GetUID() == claim.UID {
				claim.Spec.Lifetime.Duration = 9 * time.Hour
				f.Expect(c.Update(ctx, claim)).To(Succeed())
			}
			return c.Status().Update(ctx, object, options...)
		},
	})

	result := f.runPass()

	f.Expect(f.clusterNames()).To(ConsistOf("job"))
	f.Expect(result.RequeueAfter).To(Equal(conflictRetry))
}

func TestOnlyThePoolChoosesTheClusterSet(t *testing.T) {
	for poolSet, want := range map[string]map[string]string{
		"":   {"pull": "123"},
		"ci": {"pull": "123", clusterSetLabel: "ci"},
	} {
		f := newFixture(t)
		f.pool.Labels = map[string]string{clusterSetLabel: poolSet}
		claim, _ := f.boundClaim("job")
		claim.Labels = map[string]string{"pull": "123", clusterSetLabel: "production"}

		p := &pass{pool: f.pool}
		f.Expect(p.newManagedCluster(claim).GetLabels()).To(Equal(want))
	}
}

func TestAManagedClusterThatIsAnothersIsLeftAlone(t *testing.T) {
	for madeFor, test := range map[string]struct {
		wantReason string
		wantGone   bool
	}{
		"job":     {wantReason: "Registered", wantGone: true},
		"another": {wantReason: "NameTaken"},
	} {
		t.Run("made for "+madeFor, func(t *testing.T) {
			f := newFixture(t)
			claim, cluster := f.boundClaim("job")
			managed := emptyManagedCluster(claim)
			managed.SetAnnotations(map[string]string{claimAnnotation: madeFor})
			f.store(claim, cluster, managed)

			f.runPass()
			f.Expect(f.refresh(claim)).To(Succeed())
			f.Expect(claim).To(haveCondition(poolv1.Registered, test.wantReason))

			f.Expect(f.client.Delete(t.Context(), claim)).To(Succeed())
			f.runPass()
			f.Expect(apierrors.IsNotFound(f.refresh(managed))).To(Equal(test.wantGone))
		})
	}
}

func TestAnExistingManagedClusterGetsTheImportAnnotation(t *testing.T) {
	for name, test := range map[string]struct {
		annotations map[string]string
		want        string
	}{
		"the claim's":         {annotations: map[string]string{claimAnnotation: "job"}, want: "team/job"},
		"with a user's value": {annotations: map[string]string{claimAnnotation: "job", importAnnotation: "other/job"}, want: "other/job"},
		"someone else's":      {},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			claim, cluster := f.boundClaim("job")
			setClaimCondition(claim, poolv1.Registered, true, reasonRegistered, "")
			managed := emptyManagedCluster(claim)
			managed.SetAnnotations(test.annotations)
			f.store(claim, cluster, managed)

			f.runPass()

			f.Expect(f.refresh(managed)).To(Succeed())
			f.Expect(managed.GetAnnotations()[importAnnotation]).To(Equal(test.want))
		})
	}
}

func TestTheLastOwnerTakesOnlyAnUnusedLabelledNamespaceAlong(t *testing.T) {
	f := newFixture(t)
	stranger := f.spare("stranger", 0)
	stranger.OwnerReferences = nil
	otherClaim := f.claim("other", 0)
	otherClaim.Spec.ClusterPoolName = "other"

	for name, test := range map[string]struct {
		managedBy string
		others    []client.Object
		wantGone  bool
	}{
		"labelled and empty":           {managedBy: "clusterpools", wantGone: true},
		"managed by someone else":      {managedBy: "someone"},
		"with another pool's claim":    {managedBy: "clusterpools", others: []client.Object{otherClaim}},
		"with a Cluster that is alien": {managedBy: "clusterpools", others: []client.Object{stranger}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.pool.DeletionTimestamp = ago(0)
			namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
				Name:   testNamespace,
				Labels: map[string]string{managedByLabel: test.managedBy},
			}}
			f.store(append(test.others, namespace)...)

			f.runPass()

			f.Expect(f.refresh(f.pool)).To(Satisfy(apierrors.IsNotFound))
			f.Expect(apierrors.IsNotFound(f.refresh(namespace))).To(Equal(test.wantGone))
		})
	}
}
