package topology

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/classcheck/classcheck/internal/diagnose"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

const fieldOwner = client.FieldOwner("classcheck")

// A Session is one class on an empty server, and the Clusters made from it.
// Errors for which the input is to blame are of type *model.Rejection.
type Session struct {
	// OnPatch, if set, hears the name of each patch as it begins, and "" after the last.
	OnPatch func(name string)
	// Notices are the server's warnings so far.
	Notices []model.Notice
	// Stored is the class as the server holds it, or nil if it was refused.
	Stored *clusterv1.ClusterClass

	driver *Driver
	class  *input.Class
	// problems are why the class cannot be used.
	problems []model.Problem
	// sent has what the controller last asked to store for each object.
	sent map[objectKey]*unstructured.Unstructured
}

// NewSession starts on a server that is empty. Call Install next.
func (d *Driver) NewSession(class *input.Class) *Session {
	return &Session{driver: d, class: class, sent: map[objectKey]*unstructured.Unstructured{}}
}

// Install creates the class and its templates, and reconciles the class.
func (s *Session) Install(ctx context.Context) error {
	defer s.driver.client.remember()()
	problems := slices.Clone(s.class.Problems)
	for _, object := range append(slices.Clone(s.class.Templates), s.class.Object) {
		found, err := s.admit(ctx, object)
		if err != nil {
			return err
		}
		if problems = append(problems, found...); object == s.class.Object && len(found) > 0 {
			problems = append(problems, s.furtherClassProblems(ctx, found)...)
		}
	}
	err := s.settleClass(ctx)
	if rejection, ok := errors.AsType[*model.Rejection](err); ok && len(problems) == 0 {
		problems = rejection.Problems // Otherwise they only follow from a template that is missing.
	} else if err != nil && !ok {
		return err
	}
	s.problems = problems
	return model.Reject(problems...)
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
	default:
		return s.settle(ctx, cluster, true)
	}
}

// Update changes the variables of a Cluster that Create made, and reconciles it again.
// It returns the Cluster's source with the edits made, once the server has taken them.
func (s *Session) Update(ctx context.Context, cluster *input.Cluster, edits []input.Edit) (*input.Cluster, *model.Topology, error) {
	defer s.driver.client.remember()()
	stored, err := s.get(ctx, cluster.GroupVersionKind(), client.ObjectKeyFromObject(cluster))
	if err != nil {
		return cluster, nil, err
	}
	edited := cluster
	for _, edit := range edits {
		if _, err := edit.Apply(stored, s.class); err != nil {
			return cluster, nil, err
		}
		// The source lacks a variable that the server defaulted, so there may be nothing to unset in it.
		if source, err := edited.Edited(edit); err == nil {
			edited = source
		}
	}
	if err := s.reportProvisioned(ctx, cluster); err != nil {
		return cluster, nil, err
	}
	problems, err := s.send(ctx, edited.WithContent(stored), func(ctx context.Context, object client.Object) error {
		return s.driver.client.Update(ctx, object, fieldOwner)
	})
	if err != nil || len(problems) > 0 {
		return cluster, nil, errors.Join(err, model.Reject(problems...))
	}
	topology, err := s.settle(ctx, edited, false)
	return edited, topology, err
}

// reportProvisioned plays the control plane provider. Until the control plane
// reports a version, Cluster API puts off changes to the workers.
func (s *Session) reportProvisioned(ctx context.Context, source *input.Cluster) error {
	cluster := &clusterv1.Cluster{}
	if err := s.driver.client.Get(ctx, client.ObjectKeyFromObject(source), cluster); err != nil {
		return err
	}
	controlPlane, err := s.follow(ctx, cluster.Namespace, cluster.Spec.ControlPlaneRef)
	if err != nil {
		return err
	}
	status := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"status":{"version":%q}}`, model.Keys("spec", "version").Text(controlPlane.Object)))
	if err := s.driver.client.Status().Patch(ctx, controlPlane, status); !apierrors.IsNotFound(err) {
		return err
	}
	return s.driver.client.Patch(ctx, controlPlane, status) // The CRD has no status subresource.
}

func (s *Session) admit(ctx context.Context, object *manifest.Object) ([]model.Problem, error) {
	kind := object.GroupVersionKind()
	if _, err := s.driver.client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version); err != nil {
		return nil, nil //nolint:nilerr // The input already has a problem for a version that is not served.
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
			s.Notices = append(s.Notices, diagnose.Warned(object, s.class, warning))
		}
	}
	if status, refused := refusalIn(err); refused {
		return diagnose.Refused(object, s.class, status), nil
	}
	if err != nil {
		return nil, fmt.Errorf("sending %s: %w", object.Title(), err)
	}
	return nil, nil
}
