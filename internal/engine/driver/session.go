package driver

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/classcheck/classcheck/internal/engine/diagnose"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// fieldOwner is the field manager of the writes that stand for the user's.
const fieldOwner = client.FieldOwner(model.FieldManager)

// A Session is one case on a server: a class, and the Clusters made from it.
//
// The engine calls Install, Create, Update and TakeBack, one at a time. Where the input is to blame,
// their errors are of type *model.Rejection. Most other exported methods are for the session's Driver.
type Session struct {
	// OnPatch, if set, hears the name of each patch as it begins, and "" after the last.
	OnPatch func(name string)
	// Notices are the warnings so far.
	Notices []model.Notice
	// Class is the class that was last installed.
	Class *input.Class
	// Stored is Class as the server holds it, or nil if the server refused it.
	Stored *clusterv1.ClusterClass

	driver Driver
	client client.Client

	// classProblems are the reasons why Class cannot be used.
	classProblems []model.Problem
	// accepted has the classes and templates that the server took, as the user wrote them.
	accepted map[ObjectKey]*manifest.Object
	// beforeUpdate is what TakeBack goes back to. It is nil unless an update is running or has just failed.
	beforeUpdate *checkpoint
	// takeBackErr is the error of every update after one that could not be taken back.
	takeBackErr error
	// writtenBack is the Cluster's topology after writeBack, until an update succeeds.
	writtenBack *model.Topology
	// reportedVersion is the Kubernetes version that we last put into the control plane's status.
	reportedVersion string

	// seenVariables is the set that SeenVariables lists.
	seenVariables map[string]bool

	// mu guards namespaces, which the engine reads while abandoned work may still be running.
	mu sync.Mutex
	// namespaces has the server's namespace for each of the input's.
	namespaces map[string]string
	// awaited is what Awaited returns.
	awaited atomic.Pointer[string]
}

// NewSession starts a case on a server that is empty, and that c reaches. Call Install next.
func NewSession(driver Driver, c client.Client) *Session {
	return &Session{
		driver:        driver,
		client:        c,
		accepted:      map[ObjectKey]*manifest.Object{},
		seenVariables: map[string]bool{},
		namespaces:    map[string]string{},
	}
}

// Await records what the session waits for, so that a time-out can name it.
// done clears the record, unless ctx has ended and so the wait was in vain.
func (s *Session) Await(ctx context.Context, what string) (done func()) {
	s.awaited.Store(&what)
	return func() {
		if ctx.Err() == nil {
			s.awaited.Store(nil)
		}
	}
}

// Awaited says what the session waits for, or last waited for in vain. It is empty if there
// is no such thing. It may be called while other work runs.
func (s *Session) Awaited() string {
	what := s.awaited.Load()
	if what == nil {
		return ""
	}
	return *what
}

// Create creates a Cluster and reconciles it until nothing changes. After a failed
// Install it goes as far as it can, and returns only the Cluster's own problems.
// With an error, the topology is nil or holds a trace of how far the work got.
func (s *Session) Create(ctx context.Context, cluster *input.Cluster) (*model.Topology, error) {
	endCall := s.driver.BeginCall()
	defer endCall()

	if s.Class.IsFlavor() {
		return s.createFlavor(ctx, cluster.Class)
	}

	s.seeVariables(cluster)
	if s.lacksSeenVariables() && len(s.classProblems) == 0 {
		if err := s.driver.InstallClass(ctx, s, s.Class); err != nil {
			return nil, err
		}
	}
	s.noteAssumedVariables(cluster)

	problems, created, err := s.createObject(ctx, cluster.Object)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(problems, IsPastLimit) || slices.ContainsFunc(s.classProblems, IsPastLimit) {
		return nil, model.Reject(problems...)
	}
	onTarget := s.Class.ProblemsOnTarget(cluster.Object)
	if created == nil || len(s.classProblems) > 0 {
		more := s.driver.CheckRefusedCluster(ctx, s, cluster, problems)
		return nil, model.Reject(slices.Concat(problems, more, onTarget)...)
	}
	if len(onTarget) > 0 {
		return nil, model.Reject(onTarget...)
	}

	topology, _, err := s.settle(ctx, cluster, created.GetResourceVersion())
	return topology, err
}

// createObject creates one of the user's objects. It returns the server's objections, or else the object as it was created.
func (s *Session) createObject(ctx context.Context, object *manifest.Object) (problems []model.Problem, created client.Object, err error) {
	if !s.serves(object.GroupVersionKind()) {
		return nil, nil, nil // The input already has a problem for that.
	}
	if faults := validation.IsDNS1123Label(object.GetNamespace()); len(faults) > 0 {
		problem := object.Problem(model.StageAdmit, fieldpath.Keys("metadata", "namespace"), faults[0])
		return []model.Problem{problem}, nil, nil
	}

	problems, err = s.send(ctx, object, func(ctx context.Context, content client.Object) error {
		if err := s.client.Create(ctx, content, fieldOwner, s.fieldValidation()); err != nil {
			return err
		}
		created = content
		return nil
	})
	return problems, created, err
}

// send makes one request with a copy of one of the user's objects. The server's warnings
// become notices, and a refusal becomes problems. Any other failure is the error.
func (s *Session) send(ctx context.Context, object *manifest.Object, request func(context.Context, client.Object) error) ([]model.Problem, error) {
	if problems := s.checkLimits(object); len(problems) > 0 {
		return problems, nil
	}
	content, err := s.toServer(ctx, object.Unstructured)
	if err != nil {
		return nil, err
	}

	var warnings []string
	err = request(withWarnings(ctx, &warnings), content)
	s.noteWarnings(object, warnings)
	if err == nil {
		return nil, nil
	}

	status, isRefusal := AsRefusal(err)
	if !isRefusal {
		return nil, fmt.Errorf("sending %s: %w", object.Title(), err)
	}
	problems := diagnose.Refused(object, s.Class, status)
	for i := range problems {
		problems[i].Message = s.WithInputNamespaces(problems[i].Message)
		problems[i].Hint = s.WithInputNamespaces(problems[i].Hint)
	}
	return problems, nil
}

// fieldValidation says what the server is to do with an unknown field in one of the user's objects.
func (s *Session) fieldValidation() client.FieldValidation {
	if s.Class.Strict {
		return metav1.FieldValidationStrict
	}
	return metav1.FieldValidationWarn
}

// noteWarnings turns the server's warnings about an object into notices. It leaves
// out those that only tell a Cluster of a class whose problems are already known.
func (s *Session) noteWarnings(object *manifest.Object, warnings []string) {
	isClusterOfBadClass := object.GetKind() == "Cluster" && len(s.classProblems) > 0
	for _, warning := range warnings {
		if isClusterOfBadClass && diagnose.IsAboutClass(warning) {
			continue
		}
		if diagnose.RecommendsUnserved(object, s.Class, warning) {
			continue
		}
		s.Notices = append(s.Notices, diagnose.Warned(object, s.Class, warning))
	}
}

// serves reports whether the server knows a kind in that version.
func (s *Session) serves(kind schema.GroupVersionKind) bool {
	_, err := s.client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	return err == nil
}

// get reads an object. The result is not nil, even with an error.
func (s *Session) get(ctx context.Context, kind schema.GroupVersionKind, key client.ObjectKey) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	err := s.client.Get(ctx, key, object)
	return object, err
}

// GetReferenced reads the object that a reference names, at its storage version. namespace is one of the server's.
func (s *Session) GetReferenced(ctx context.Context, namespace string, ref clusterv1.ContractVersionedObjectReference) (*unstructured.Unstructured, error) {
	kind := ref.GroupKind()
	version := s.driver.Kind(kind).StorageVersion
	return s.get(ctx, kind.WithVersion(version), client.ObjectKey{Namespace: namespace, Name: ref.Name})
}
