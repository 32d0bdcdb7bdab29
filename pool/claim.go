// Package pool claims a Cluster from classcheck-pool for a test.
package pool

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

// T is a *testing.T, or Ginkgo's GinkgoT().
type T interface {
	Helper()
	Cleanup(func())
	Errorf(format string, arguments ...any)
	Fatalf(format string, arguments ...any)
}

// A Request names a ClusterPool.
type Request struct {
	Namespace, Pool string
	// Lifetime ends the Cluster of a test that was killed. It is four hours by default.
	Lifetime time.Duration
}

// A Cluster is one that a test has to itself.
type Cluster struct {
	Namespace, Name string
	Kubeconfig      []byte
}

// Claim waits for a Cluster until ctx ends, and releases it when the test does. If it gets none, it fails the test with the reason.
func Claim(ctx context.Context, t T, management *rest.Config, request Request) Cluster {
	t.Helper()
	cluster, err := claim(ctx, t, management, request)
	if err != nil {
		t.Fatalf("claiming a Cluster from the pool %s/%s: %v", request.Namespace, request.Pool, err)
	}
	return cluster
}

func claim(ctx context.Context, t T, management *rest.Config, request Request) (cluster Cluster, err error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), poolv1.AddToScheme(scheme)); err != nil {
		return cluster, err
	}
	c, err := client.New(management, client.Options{Scheme: scheme})
	if err != nil {
		return cluster, err
	}
	if request.Lifetime == 0 {
		request.Lifetime = 4 * time.Hour
	}
	made := &poolv1.ClusterClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: request.Namespace, GenerateName: request.Pool + "-"},
		Spec:       poolv1.ClusterClaimSpec{ClusterPoolName: request.Pool, Lifetime: &metav1.Duration{Duration: request.Lifetime}},
	}
	if err := c.Create(ctx, made); err != nil {
		return cluster, err
	}
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		if err := client.IgnoreNotFound(c.Delete(ctx, made)); err != nil {
			t.Errorf("releasing the ClusterClaim %s/%s: %v", made.Namespace, made.Name, err)
		}
	})

	var obstacle error
	if err := wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		found, final, err := clusterOf(ctx, c, client.ObjectKeyFromObject(made))
		if err == nil || ctx.Err() == nil {
			cluster, obstacle = found, err
		}
		return err == nil || final, nil
	}); err != nil {
		return cluster, errors.Join(err, obstacle)
	}
	return cluster, obstacle
}

// clusterOf says with an error whether it is final, so that waiting would not help.
func clusterOf(ctx context.Context, c client.Client, key client.ObjectKey) (cluster Cluster, final bool, err error) {
	made, secret := &poolv1.ClusterClaim{}, &corev1.Secret{}
	if err := c.Get(ctx, key, made); err != nil {
		return cluster, apierrors.IsNotFound(err) || apierrors.IsForbidden(err), err
	}
	if ready := meta.FindStatusCondition(made.Status.Conditions, poolv1.Ready); ready == nil {
		return cluster, false, errors.New("the claim has no status; is classcheck-pool running?")
	} else if ready.Status != metav1.ConditionTrue {
		return cluster, made.Status.ClusterName != "", fmt.Errorf("%s: %s", ready.Reason, ready.Message)
	}
	err = c.Get(ctx, client.ObjectKey{Namespace: key.Namespace, Name: made.Status.KubeconfigSecretName}, secret)
	return Cluster{key.Namespace, made.Status.ClusterName, secret.Data["value"]}, apierrors.IsForbidden(err), err
}
