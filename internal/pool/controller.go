// Package pool is the controller of classcheck-pool.
//
// One pass handles a pool's name: the pool, its claims and their Clusters. It reads past the cache,
// and passes never overlap, so it counts exactly. Owner references alone say whose a Cluster is.
package pool

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

const (
	finalizer = "pool.classcheck.dev/clusters"
	poolLabel = "pool.classcheck.dev/pool"
)

// +kubebuilder:rbac:groups=pool.classcheck.dev,resources=clusterpools;clusterclaims,verbs=list;watch;patch
// +kubebuilder:rbac:groups=pool.classcheck.dev,resources=clusterpools/status;clusterclaims/status,verbs=update
// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=clusters,verbs=list;watch;create;patch;delete
// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=clusterclasses,verbs=get

// NewManager returns a manager that has the controller.
func NewManager(config *rest.Config, options ctrl.Options) (ctrl.Manager, error) {
	options.Scheme = runtime.NewScheme()
	pooled, err := labels.Parse(poolLabel)
	if err := errors.Join(err, clientgoscheme.AddToScheme(options.Scheme), clusterv1.AddToScheme(options.Scheme), poolv1.AddToScheme(options.Scheme)); err != nil {
		return nil, err
	}
	options.Cache.ByObject = map[client.Object]cache.ByObject{&clusterv1.Cluster{}: {Label: pooled}}
	manager, err := ctrl.NewManager(config, options)
	if err != nil {
		return nil, err
	}
	live, err := client.New(config, client.Options{Scheme: options.Scheme, HTTPClient: manager.GetHTTPClient(), Mapper: manager.GetRESTMapper()})
	if err != nil {
		return nil, err
	}
	return manager, ctrl.NewControllerManagedBy(manager).
		For(&poolv1.ClusterPool{}).
		Watches(&poolv1.ClusterClaim{}, handler.EnqueueRequestsFromMapFunc(poolOf)).
		WatchesMetadata(&clusterv1.Cluster{}, handler.EnqueueRequestsFromMapFunc(poolOf)).
		// An error drops a pass's wish to be woken, so the pause after one has to stay short.
		WithOptions(controller.Options{RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](20*time.Millisecond, 30*time.Second)}).
		Complete(reconciler{live})
}

func poolOf(_ context.Context, object client.Object) []ctrl.Request {
	key := client.ObjectKey{Namespace: object.GetNamespace(), Name: object.GetLabels()[poolLabel]}
	if claim, is := object.(*poolv1.ClusterClaim); is {
		key.Name = claim.Spec.ClusterPoolName
	}
	return []ctrl.Request{{NamespacedName: key}}
}

type reconciler struct{ client.Client }

func (r reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	// One worker serves all pools, so none may keep it.
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	p, err := read(ctx, r.Client, request.NamespacedName)
	if err != nil {
		return ctrl.Result{}, err
	}
	errs := []error{p.relabel(ctx)}
	for _, claim := range p.claims {
		errs = append(errs, p.tend(ctx, claim))
	}
	errs = append(errs, p.supply(ctx))

	var result ctrl.Result
	if !p.wake.IsZero() {
		result.RequeueAfter = max(time.Until(p.wake), time.Millisecond)
	}
	for i, err := range errs {
		if apierrors.IsConflict(err) { // Someone else has written, which is usual.
			errs[i], result.RequeueAfter = nil, 100*time.Millisecond
		}
	}
	if err := errors.Join(errs...); err != nil {
		return ctrl.Result{}, err
	}
	return result, nil
}

// supply serves the queue from the pool, and then brings the pool to its size.
func (p *pass) supply(ctx context.Context) error {
	switch {
	case p.pool == nil:
		return p.tellQueue(ctx, "PoolNotFound", "there is no ClusterPool "+p.key.Name+" in the namespace "+p.key.Namespace)
	case deleting(p.pool):
		return errors.Join(p.drain(ctx), p.tellQueue(ctx, "PoolDeleting", "the ClusterPool "+p.key.Name+" is being deleted"))
	}
	if err := p.adopt(ctx, p.pool); err != nil {
		return err
	}
	if p.pool.Status.ObservedGeneration != p.pool.Generation {
		p.recover() // The change may be the cure.
	}
	// After a write that failed, the pass no longer knows what there is.
	for _, step := range []func(context.Context) error{p.noteAvailable, p.serve, p.dropUnavailable, p.dropExcess, p.dropOutdated, p.grow, p.report} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func deleting(object metav1.Object) bool { return object.GetDeletionTimestamp() != nil }
