// Package pool is the controller of classcheck-pool. It keeps each ClusterPool filled with spare
// Clusters, and gives them to ClusterClaims.
//
// One reconcile, called a pass, handles everything that goes by one pool's name: the pool, its claims
// and their Clusters. A pass reads from the API server, not from the cache, and passes never overlap,
// so its counts are exact. Owner references alone say whether a Cluster is a pool's or a claim's.
package pool

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

const (
	// finalizer keeps a pool or a claim until its Clusters are gone.
	finalizer = "pool.classcheck.dev/clusters"
	// poolLabel names the pool that made a Cluster. The controller watches only Clusters that have it.
	poolLabel = "pool.classcheck.dev/pool"
)

const (
	// passTimeout limits a pass. One worker serves all pools, so no pool may hold it for long.
	passTimeout = 2 * time.Minute
	// conflictRetry is the wait after a write that lost to someone else's.
	conflictRetry = 100 * time.Millisecond

	// minErrorRetry and maxErrorRetry bound the wait after a pass that failed. The wait has to stay
	// short, because controller-runtime ignores the RequeueAfter of such a pass.
	minErrorRetry = 20 * time.Millisecond
	maxErrorRetry = 30 * time.Second
)

// +kubebuilder:rbac:groups=pool.classcheck.dev,resources=clusterpools;clusterclaims,verbs=list;watch;patch
// +kubebuilder:rbac:groups=pool.classcheck.dev,resources=clusterpools/status;clusterclaims/status,verbs=update
// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=clusters,verbs=list;watch;create;patch;delete
// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=clusterclasses,verbs=get;list;watch

// NewManager returns a manager that runs the controller once it is started.
func NewManager(config *rest.Config, options ctrl.Options) (ctrl.Manager, error) {
	scheme, err := newScheme()
	if err != nil {
		return nil, err
	}
	hasPoolLabel, err := labels.Parse(poolLabel)
	if err != nil {
		return nil, err
	}

	options.Scheme = scheme
	options.Cache.ByObject = map[client.Object]cache.ByObject{&clusterv1.Cluster{}: {Label: hasPoolLabel}}
	manager, err := ctrl.NewManager(config, options)
	if err != nil {
		return nil, err
	}

	uncached, err := client.New(config, client.Options{
		Scheme:     scheme,
		HTTPClient: manager.GetHTTPClient(),
		Mapper:     manager.GetRESTMapper(),
	})
	if err != nil {
		return nil, err
	}

	rateLimiter := workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](minErrorRetry, maxErrorRetry)
	err = ctrl.NewControllerManagedBy(manager).
		For(&poolv1.ClusterPool{}).
		Watches(&poolv1.ClusterClaim{}, handler.EnqueueRequestsFromMapFunc(requestForPool)).
		WatchesMetadata(&clusterv1.Cluster{}, handler.EnqueueRequestsFromMapFunc(requestForPool)).
		WatchesMetadata(&clusterv1.ClusterClass{}, handler.EnqueueRequestsFromMapFunc(requestsForPausedClass(manager.GetCache())),
			builder.WithPredicates(predicate.AnnotationChangedPredicate{})).
		WithOptions(controller.Options{RateLimiter: rateLimiter}).
		Complete(reconciler{client: uncached})
	return manager, err
}

// newScheme returns a scheme with the kinds that the controller reads and writes.
func newScheme() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, clusterv1.AddToScheme, poolv1.AddToScheme)
	return scheme, kinds.AddToScheme(scheme)
}

// requestForPool maps a claim or a Cluster to the pool whose pass handles it.
func requestForPool(_ context.Context, object client.Object) []ctrl.Request {
	key := client.ObjectKey{Namespace: object.GetNamespace(), Name: object.GetLabels()[poolLabel]}
	if claim, ok := object.(*poolv1.ClusterClaim); ok {
		key.Name = claim.Spec.ClusterPoolName
	}
	return []ctrl.Request{{NamespacedName: key}}
}

// requestsForPausedClass returns a function that maps a paused class to all pools. An update is mapped both
// before and after, so it covers resuming too. Pausing is too rare to work out which pools use the class.
func requestsForPausedClass(cached client.Reader) handler.MapFunc {
	return func(ctx context.Context, class client.Object) []ctrl.Request {
		if !isClassPaused(class) {
			return nil
		}

		pools := &poolv1.ClusterPoolList{}
		claims := &poolv1.ClusterClaimList{}
		if err := errors.Join(cached.List(ctx, pools), cached.List(ctx, claims)); err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Listing the pools for a paused class")
		}

		var requests []ctrl.Request
		for _, pool := range pools.Items {
			requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&pool)})
		}
		for _, claim := range claims.Items {
			requests = append(requests, requestForPool(ctx, &claim)...) // A claim may outlive its pool.
		}
		return requests
	}
}

// A reconciler runs passes. It keeps nothing from one to the next.
type reconciler struct {
	// client reads from the API server, not from the cache.
	client client.Client
}

// Reconcile runs one pass for a pool's name. The pool itself need not exist.
func (r reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()

	p, err := newPass(ctx, r.client, request.NamespacedName)
	if err != nil {
		return ctrl.Result{}, err
	}

	mustWait, err := p.reconcilePause(ctx)
	if mustWait || err != nil {
		return p.result([]error{err})
	}
	if err := p.restoreBindings(ctx); err != nil {
		return p.result([]error{err})
	}

	// A claim that fails holds up neither the other claims nor the pool.
	errs := []error{p.restorePoolLabels(ctx)}
	for _, claim := range p.claims {
		errs = append(errs, p.reconcileClaim(ctx, claim))
	}
	errs = append(errs, p.reconcilePool(ctx))
	errs = append(errs, p.saveRecords(ctx))
	return p.result(errs)
}

// result turns the errors of a pass's steps into the answer for controller-runtime.
func (p *pass) result(errs []error) (ctrl.Result, error) {
	var result ctrl.Result
	if !p.requeueAt.IsZero() {
		result.RequeueAfter = max(time.Until(p.requeueAt), time.Millisecond)
	}

	var failures []error
	for _, err := range errs {
		if apierrors.IsConflict(err) {
			// Someone else has written to the object. That is usual, and not a failure.
			result.RequeueAfter = conflictRetry
			continue
		}
		failures = append(failures, err)
	}

	if err := errors.Join(failures...); err != nil {
		return ctrl.Result{}, err
	}
	return result, nil
}

// reconcilePool gives spares to the waiting claims, and then brings the pool to its size.
func (p *pass) reconcilePool(ctx context.Context) error {
	if p.pool == nil {
		return p.reportWaiting(ctx, reasonPoolNotFound, "there is no ClusterPool "+p.key.Name+" in the namespace "+p.key.Namespace)
	}
	if isDeleting(p.pool) {
		return errors.Join(
			p.finalizePool(ctx),
			p.reportWaiting(ctx, reasonPoolDeleting, "the ClusterPool "+p.key.Name+" is being deleted"),
		)
	}

	if err := p.addFinalizer(ctx, p.pool); err != nil {
		return err
	}
	if p.pool.Status.ObservedGeneration != p.pool.Generation {
		p.resetBackoff() // The change to the spec may have fixed what was failing.
	}

	steps := []func(context.Context) error{
		p.markNewlyAvailable,
		p.bindClaims,
		p.deleteUnavailable,
		p.deleteExcess,
		p.deleteOutdated,
		p.createMissing,
		p.reportPool,
	}
	for _, step := range steps {
		// The first error ends the pass: after a failed write, it cannot know what the server has.
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}
