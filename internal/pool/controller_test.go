package pool

import (
	"context"
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

// These tests set up moments that the specs in test/pool cannot bring about, or only by waiting for hours.

func ago(d time.Duration) *metav1.Time { return new(metav1.NewTime(time.Now().Add(-d)).Rfc3339Copy()) }

// A scene is a pool of one, whose Clusters may be unavailable for an hour.
type scene struct {
	*WithT
	t      *testing.T
	pool   *poolv1.ClusterPool
	client client.WithWatch
}

func newScene(t *testing.T) *scene {
	t.Helper()
	return &scene{WithT: NewWithT(t), t: t, pool: &poolv1.ClusterPool{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ci", Name: "ci", UID: "pool", Finalizers: []string{finalizer}},
		Spec: poolv1.ClusterPoolSpec{
			Size: 1, AvailableTimeout: &metav1.Duration{Duration: time.Hour},
			Topology: clusterv1.Topology{ClassRef: clusterv1.ClusterClassRef{Name: "demo"}, Version: "v1.34.1"},
		},
	}}
}

func (s *scene) spare(age time.Duration) *clusterv1.Cluster {
	cluster := newCluster(s.pool, poolv1.InventoryEntry{})
	cluster.CreationTimestamp = *ago(age)
	return cluster
}

func (s *scene) store(objects ...client.Object) {
	scheme := runtime.NewScheme()
	s.Expect(errors.Join(clusterv1.AddToScheme(scheme), poolv1.AddToScheme(scheme))).To(Succeed())
	class := &clusterv1.ClusterClass{ObjectMeta: metav1.ObjectMeta{Namespace: "ci", Name: "demo"}}
	s.client = fake.NewClientBuilder().WithScheme(scheme).WithStatusSubresource(s.pool, &poolv1.ClusterClaim{}).WithObjects(s.pool, class).WithObjects(objects...).Build()
}

// pass returns the Clusters that there are afterwards.
func (s *scene) pass() ([]clusterv1.Cluster, error) {
	key, clusters := client.ObjectKeyFromObject(s.pool), &clusterv1.ClusterList{}
	_, err := reconciler{s.client}.Reconcile(s.t.Context(), ctrl.Request{NamespacedName: key})
	s.Expect(errors.Join(s.client.List(s.t.Context(), clusters), s.client.Get(s.t.Context(), key, s.pool))).To(Succeed())
	return clusters.Items, err
}

func TestAClaimThatVanishesBeforeItIsAdoptedGetsNoCluster(t *testing.T) {
	s := newScene(t)
	spare := s.spare(time.Minute)
	spare.Status.Conditions = []metav1.Condition{{Type: clusterv1.ClusterAvailableCondition, Status: metav1.ConditionTrue}}
	claim := &poolv1.ClusterClaim{ObjectMeta: metav1.ObjectMeta{Namespace: "ci", Name: "job", UID: "claim"}, Spec: poolv1.ClusterClaimSpec{ClusterPoolName: "ci"}}
	s.store(spare, claim)
	s.client = interceptor.NewClient(s.client, interceptor.Funcs{
		Patch: func(ctx context.Context, c client.WithWatch, object client.Object, patch client.Patch, options ...client.PatchOption) error {
			s.Expect(client.IgnoreNotFound(c.Delete(ctx, claim))).To(Succeed())
			return c.Patch(ctx, object, patch, options...)
		},
	})
	clusters, err := s.pass()
	s.Expect(err).To(MatchError(ContainSubstring(`"job" not found`)))
	s.Expect(clusters).To(HaveEach(HaveField("OwnerReferences", ConsistOf(HaveField("UID", s.pool.UID)))))
}

func TestAFailingPoolWaitsForTheLastAttemptToGoUnlessThatIsStuck(t *testing.T) {
	for deletedFor, clusters := range map[time.Duration]int{time.Minute: 1, 2 * time.Hour: 2} {
		s := newScene(t)
		s.pool.Status.Failures, s.pool.Status.RetryAt = 1, ago(time.Second)
		last := s.spare(5 * time.Hour)
		last.Finalizers, last.DeletionTimestamp = []string{clusterv1.ClusterFinalizer}, ago(deletedFor)
		s.store(last)
		s.Expect(s.pass()).To(HaveLen(clusters), "deleted for %s", deletedFor)
	}
}

func TestClustersFromBeforeAPauseAreNoFurtherFailure(t *testing.T) {
	for age, failures := range map[time.Duration]int32{3 * time.Hour: 1, 90 * time.Minute: 2} {
		s := newScene(t)
		s.pool.Status.Failures, s.pool.Status.RetryAt = 1, ago(2*time.Hour)
		late := s.spare(age)
		s.store(late)
		s.Expect(s.pass()).NotTo(ContainElement(HaveField("Name", late.Name)))
		s.Expect(s.pool.Status.Failures).To(Equal(failures), "%s old", age)
	}
}
