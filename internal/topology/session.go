package topology

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/classcheck/classcheck/internal/diagnose"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

const fieldOwner = client.FieldOwner("classcheck")

// A Session is a class on an empty server, and the Clusters made from it.
// Errors for which the input is to blame are of type *model.Rejection.
type Session struct {
	// OnPatch, if set, hears the name of each patch as it begins, and "" after the last.
	OnPatch func(name string)
	// Notices are the server's warnings so far.
	Notices []model.Notice
	// Class is the one that was last installed, and Stored is what the server holds of it, if anything.
	Class  *input.Class
	Stored *clusterv1.ClusterClass

	driver *Driver
	// problems are why the class cannot be used.
	problems []model.Problem
	// held has the classes and templates that the server took.
	held map[objectKey]*manifest.Object
	// sent has what the controller last asked to store for each object.
	sent map[objectKey]*unstructured.Unstructured
}

// NewSession starts on a server that is empty. Call Install next.
func (d *Driver) NewSession() *Session {
	return &Session{driver: d, held: map[objectKey]*manifest.Object{}, sent: map[objectKey]*unstructured.Unstructured{}}
}

// Create creates a Cluster and reconciles it until nothing changes. After a failed
// Install it goes as far as it can, and returns only the Cluster's own problems.
// With an error, the topology is nil or holds a trace of how far the work got.
func (s *Session) Create(ctx context.Context, cluster *input.Cluster) (*model.Topology, error) {
	defer s.driver.client.remember()()
	problems, err := s.admit(ctx, cluster.Object)
	switch {
	case err != nil:
		return nil, err
	case len(problems) > 0 || len(s.problems) > 0:
		return nil, model.Reject(append(problems, s.furtherClusterProblems(ctx, cluster, problems)...)...)
	}
	topology, _, err := s.settle(ctx, cluster)
	return topology, err
}

func (s *Session) admit(ctx context.Context, object *manifest.Object) ([]model.Problem, error) {
	if !s.driver.serves(object.GroupVersionKind()) {
		return nil, nil // The input already has a problem for that.
	}
	if faults := validation.IsDNS1123Label(object.GetNamespace()); len(faults) > 0 {
		return []model.Problem{object.Problem(model.StageAdmit, model.Keys("metadata", "namespace"), faults[0])}, nil
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: object.GetNamespace()}}
	err := s.driver.client.Get(ctx, client.ObjectKeyFromObject(namespace), namespace)
	if apierrors.IsNotFound(err) {
		err = s.driver.client.Create(ctx, namespace)
	}
	if err != nil {
		return nil, fmt.Errorf("creating namespace %s: %w", namespace.Name, err)
	}
	return s.send(ctx, object, func(ctx context.Context, object client.Object) error {
		return s.driver.client.Create(ctx, object, fieldOwner)
	})
}

// send makes one request with a copy of one of the user's objects.
func (s *Session) send(ctx context.Context, object *manifest.Object, request func(context.Context, client.Object) error) ([]model.Problem, error) {
	var p pass
	err := request(p.into(ctx), object.DeepCopy())
	for _, warning := range p.warnings {
		if object.GetKind() != "Cluster" || len(s.problems) == 0 || !diagnose.IsAboutClass(warning) {
			s.Notices = append(s.Notices, diagnose.Warned(object, s.Class, warning))
		}
	}
	if status, refused := refusalIn(err); refused {
		return diagnose.Refused(object, s.Class, status), nil
	}
	if err != nil {
		return nil, fmt.Errorf("sending %s: %w", object.Title(), err)
	}
	return nil, nil
}
