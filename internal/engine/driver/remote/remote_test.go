package remote

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/classcheck/classcheck/internal/engine/driver"
	"github.com/classcheck/classcheck/internal/engine/driver/drivertest"
	"github.com/classcheck/classcheck/internal/model"
)

// The tests here run on synctest's clock, so that an hour takes no time.

// fixedClient has one class and one Cluster, under any name.
type fixedClient struct {
	client.Client
	class   clusterv1.ClusterClass
	cluster clusterv1.Cluster
}

func (c *fixedClient) Get(_ context.Context, _ client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	switch into := object.(type) {
	case *clusterv1.ClusterClass:
		c.class.DeepCopyInto(into)
	case *clusterv1.Cluster:
		c.cluster.DeepCopyInto(into)
	}
	return nil
}

// clusterWith returns a Cluster of generation 2 with that condition TopologyReconciled.
func clusterWith(status metav1.ConditionStatus, generation int64, reason, message string) *clusterv1.Cluster {
	cluster := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Generation: 2}}
	cluster.Spec.ControlPlaneRef = clusterv1.ContractVersionedObjectReference{APIGroup: "example.com", Kind: "ControlPlane", Name: "one"}
	cluster.Status.Conditions = []metav1.Condition{{
		Type: clusterv1.ClusterTopologyReconciledCondition, Status: status, ObservedGeneration: generation, Reason: reason, Message: message,
	}}
	return cluster
}

// outcome describes how a wait has ended.
func outcome(ctx context.Context, s *driver.Session, err error) string {
	switch {
	case err == nil:
		return "done"
	case ctx.Err() != nil:
		return "waiting for " + s.Awaited()
	default:
		return "failed: " + err.Error()
	}
}

func anHour(t *testing.T) context.Context {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	t.Cleanup(cancel)
	return ctx
}

func TestConditionWatcher(t *testing.T) {
	source := drivertest.Load(t, drivertest.Class(), drivertest.Cluster()).Clusters[0]
	reconciled := clusterWith(metav1.ConditionTrue, 2, "", "")
	stale := clusterWith(metav1.ConditionTrue, 1, "", "")
	failed := clusterWith(metav1.ConditionFalse, 2, clusterv1.ClusterTopologyReconciledFailedReason, "bad patch")
	transient := clusterWith(metav1.ConditionFalse, 2, clusterv1.ClusterTopologyReconciledFailedReason, "connection refused")
	creationDeferred := clusterWith(metav1.ConditionFalse, 2, "ClusterUpgrading", "Cluster is upgrading\n  * md creation deferred")
	upgradeDeferred := clusterWith(metav1.ConditionFalse, 2, "MachineDeploymentsUpgradeDeferred", "")

	type states = []*clusterv1.Cluster
	for name, c := range map[string]struct {
		isNew  bool
		states states
		want   string
	}{
		"reconciled":                    {true, states{{}, reconciled}, "^done"},
		"an earlier generation":         {false, states{stale}, "^waiting"},
		"a failure that lasts":          {true, states{failed}, "^failed: .*bad patch"},
		"a failure that passes":         {true, states{failed, reconciled}, "^done"},
		"a failure of the cluster":      {true, states{failed, transient}, "^waiting .*last failure is: connection refused"},
		"a failure that is then hidden": {true, states{failed, creationDeferred}, "^failed: .*bad patch"},
		"an update that goes on":        {false, states{failed, creationDeferred}, "^waiting .*upgrading; md creation deferred"},
		"an upgrade that is deferred":   {false, states{upgradeDeferred}, "^done"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				events := watch.NewFakeWithChanSize(len(c.states), false)
				for _, state := range c.states {
					events.Modify(state)
				}
				d := newDriver(nil, nil)
				watcher := &conditionWatcher{driver: d, session: driver.NewSession(d, nil), source: source, isNew: c.isNew}

				ctx := anHour(t)
				_, err := watcher.readEvents(ctx, events)
				NewWithT(t).Expect(outcome(ctx, watcher.session, err)).To(MatchRegexp(c.want))
			})
		})
	}
}

func TestAwaitClass(t *testing.T) {
	source := drivertest.Load(t, drivertest.Class()).Classes[0]

	for name, c := range map[string]struct {
		condition metav1.Condition
		want      string
	}{
		"reconciled":               {metav1.Condition{Status: metav1.ConditionTrue}, "^done"},
		"a failure that lasts":     {metav1.Condition{Status: metav1.ConditionFalse, Message: "bad variable"}, "^failed: .*bad variable"},
		"a failure of the cluster": {metav1.Condition{Status: metav1.ConditionFalse, Message: "connection refused"}, "^waiting .*connection refused"},
		"another generation":       {metav1.Condition{Status: metav1.ConditionFalse, ObservedGeneration: 1}, "^waiting .*has not seen the class"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server := &fixedClient{}
				c.condition.Type = clusterv1.ClusterClassVariablesReadyCondition
				server.class.Status.Conditions = []metav1.Condition{c.condition}
				d := newDriver(nil, server)
				s := driver.NewSession(d, server)
				s.Class = source

				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				err := d.awaitClass(ctx, s)
				NewWithT(t).Expect(outcome(ctx, s, err)).To(MatchRegexp(c.want))
			})
		})
	}
}

func TestRetryWhileUpgrading(t *testing.T) {
	source := drivertest.Load(t, drivertest.Class(), drivertest.Cluster()).Clusters[0]
	busy := model.Problem{Message: "busy", Reason: model.ReasonUpgradeInProgress}
	wrong := model.Problem{Message: "wrong"}

	for name, c := range map[string]struct {
		firstAnswer error
		reason      string
		wantWrites  int
	}{
		"machines are busy":       {model.Reject(busy), "ClusterUpgrading", 2},
		"the upgrade is deferred": {model.Reject(busy), "MachineDeploymentsUpgradeDeferred", 1},
		"more is wrong":           {model.Reject(busy, wrong), "ClusterUpgrading", 1},
		"something else is wrong": {model.Reject(wrong), "ClusterUpgrading", 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server := &fixedClient{cluster: *clusterWith(metav1.ConditionFalse, 2, c.reason, "")}
				d := newDriver(nil, server)

				writes := 0
				err := d.RetryWhileUpgrading(anHour(t), driver.NewSession(d, server), source, func() error {
					writes++
					if writes == 1 {
						return c.firstAnswer
					}
					return nil
				})
				NewWithT(t).Expect(writes).To(Equal(c.wantWrites))
				NewWithT(t).Expect(err == nil).To(Equal(c.wantWrites == 2))
			})
		})
	}
}

func TestARefusedClassIsOfferedAgainUntilTheWebhooksCacheHasCaughtUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		refusedFor := func(lag time.Duration) ([]model.Problem, error) {
			start := time.Now()
			return putAgain(anHour(t), &driver.Session{}, func() ([]model.Problem, error) {
				if time.Since(start) < lag {
					return []model.Problem{{Message: "in use"}}, nil
				}
				return nil, nil
			})
		}

		g := NewWithT(t)
		g.Expect(refusedFor(2 * time.Second)).To(BeEmpty())
		g.Expect(refusedFor(time.Minute)).To(ConsistOf(HaveField("Message", "in use")))
	})
}
