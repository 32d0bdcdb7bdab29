package remote

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/cluster-api/util/conditions"

	"github.com/classcheck/classcheck/internal/engine/driver"
	"github.com/classcheck/classcheck/internal/engine/wording"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

const (
	// classPollInterval is how often a class is read while we wait for its controller.
	classPollInterval = 50 * time.Millisecond
	// classRetryInterval is how often a refused update of a class is offered again.
	classRetryInterval = 500 * time.Millisecond
	// failureGracePeriod is how long a controller's failure has to last to count as the input's fault.
	// A controller tries again once a second.
	failureGracePeriod = 3 * time.Second
)

// InstallClass sends the templates and then the class, and waits for the ClusterClass controller.
func (d *Driver) InstallClass(ctx context.Context, s *driver.Session, class *input.Class) error {
	if err := checkNoExtensions(class); err != nil {
		return err
	}
	if err := d.discoverKinds(ctx, class); err != nil {
		return err
	}

	isUpdate := s.Class != nil
	s.Class = class
	s.Stored = nil
	problems := slices.Clone(class.Problems)
	for _, object := range append(slices.Clone(class.Templates), class.Object) {
		put := func() ([]model.Problem, error) { return s.Put(ctx, object) }
		found, err := put()
		if err == nil && len(found) > 0 && isUpdate && object == class.Object {
			found, err = putAgain(ctx, s, put)
		}
		if err != nil {
			return err
		}
		problems = append(problems, found...)
	}

	if len(problems) > 0 {
		// The controller might wait for ever for what was refused.
		return s.FinishInstall(problems, nil)
	}
	return s.FinishInstall(nil, d.awaitClass(ctx, s))
}

// putAgain offers a refused update of a class until it is accepted, or has been refused for failureGracePeriod.
// The webhook reads Clusters from a cache, which may not yet show that one has stopped using what the class drops.
func putAgain(ctx context.Context, s *driver.Session, put func() ([]model.Problem, error)) ([]model.Problem, error) {
	// The first try has given all notices.
	notices := slices.Clone(s.Notices)
	defer func() { s.Notices = notices }()

	start := time.Now()
	var problems []model.Problem
	err := wait.PollUntilContextCancel(ctx, classRetryInterval, false, func(context.Context) (bool, error) {
		var err error
		problems, err = put()
		return len(problems) == 0 || time.Since(start) > failureGracePeriod, err
	})
	return problems, err
}

// awaitClass waits until the controller accepts the session's class, or has failed on it for failureGracePeriod.
func (d *Driver) awaitClass(ctx context.Context, s *driver.Session) error {
	done := s.Await(ctx, "the ClusterClass controller, which has not seen the class; does it run, with the feature gate ClusterTopology?")
	defer done()

	var failingSince time.Time
	return wait.PollUntilContextCancel(ctx, classPollInterval, true, func(ctx context.Context) (bool, error) {
		class := &clusterv1.ClusterClass{}
		if err := d.client.Get(ctx, s.KeyOnServer(s.Class), class); err != nil {
			return false, err
		}
		if annotations.HasPaused(class) {
			return false, driver.PausedClass(s.Class)
		}
		if driver.IsReconciled(class) {
			s.Stored = class
			return true, nil
		}

		condition := conditions.Get(class, clusterv1.ClusterClassVariablesReadyCondition)
		isCurrent := condition != nil && condition.ObservedGeneration == class.Generation
		if !isCurrent || condition.Status == metav1.ConditionTrue {
			return false, nil
		}

		failure := s.WithInputNamespaces(condition.Message)
		s.Await(ctx, "the ClusterClass controller, which reports: "+failure)
		if failingSince.IsZero() || wording.IsTransient(failure) {
			failingSince = time.Now()
		}
		if time.Since(failingSince) > failureGracePeriod {
			return false, model.Reject(s.Class.Problem(model.StageReconcile, nil, failure))
		}
		return false, nil
	})
}
