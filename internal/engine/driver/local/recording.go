package local

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/classcheck/classcheck/internal/engine/driver"
	"github.com/classcheck/classcheck/internal/engine/driver/trace"
	"github.com/classcheck/classcheck/internal/model"
)

// A pass is one call of a reconciler, and the record of what happened in it.
// It travels in the context, where the reconciler's clients find it.
type pass struct {
	driver  *Driver
	session *driver.Session

	// recording is what the patch engine did.
	recording trace.Recording
	// dryRuns is the dryRunClient's state in this pass. If it is nil, every dry run goes to the server.
	dryRuns *passDryRuns
	// heldStatus is the statusHoldingClient's state. If it is nil, every write of a status goes to the server.
	heldStatus *heldStatus

	// writes counts the successful writes, except those of a Cluster's status.
	writes int
	// sent has every object that the reconciler applied, in dry runs too.
	sent []*unstructured.Unstructured
	// stored has those of sent that the server kept.
	stored []*unstructured.Unstructured
	// refusals has those of sent that the server refused.
	refusals []refusal
	// extensionProblems are the refusals of runtime extensions.
	extensionProblems []model.Problem
	// fault is a failure of the server or of an extension, for which the input is not to blame.
	fault error
}

// A refusal is an object that the server would not take, with the server's own words. The reconciler would strip those of the cause.
type refusal struct {
	sent   *unstructured.Unstructured
	status metav1.Status
}

type passKey struct{}

// run calls a reconciler for one object, and returns the reconciler's error.
func (p *pass) run(ctx context.Context, reconciler reconcile.Reconciler, key client.ObjectKey) error {
	_, err := reconciler.Reconcile(p.into(ctx), reconcile.Request{NamespacedName: key})
	return err
}

// into returns a context whose requests and log lines are recorded in p.
func (p *pass) into(ctx context.Context) context.Context {
	return p.recording.Into(context.WithValue(ctx, passKey{}, p))
}

// passFrom returns the pass in a context. If there is none, as in a webhook, it returns one that nobody reads.
func passFrom(ctx context.Context) *pass {
	if p, ok := ctx.Value(passKey{}).(*pass); ok {
		return p
	}
	return &pass{}
}

// dryRunOnly reports whether the rest of the pass must change nothing. That is so
// after the first refusal, where a real controller would have stopped.
func (p *pass) dryRunOnly() bool { return len(p.refusals) > 0 }

// recordFault keeps the error of a request, unless it is one that the input may have caused.
func (p *pass) recordFault(err error) {
	_, isRefusal := driver.AsRefusal(err)
	if err != nil && !isRefusal && !meta.IsNoMatchError(err) {
		p.fault = err
	}
}

// recordingClient records a reconciler's requests in the pass of their context.
//
// It hides a refused Apply from the reconciler, so that one pass finds all the objects
// that the server refuses. From then on it lets no request change anything.
type recordingClient struct{ client.Client }

func (c recordingClient) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	// An object without a kind is no fault of the server.
	if _, err := c.GroupVersionKindFor(object); err != nil {
		return err
	}

	err := c.Client.Get(ctx, key, object, options...)
	passFrom(ctx).recordFault(err)
	return err
}

func (c recordingClient) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	err := c.Client.List(ctx, list, options...)
	passFrom(ctx).recordFault(err)
	return err
}

func (c recordingClient) Create(ctx context.Context, object client.Object, options ...client.CreateOption) error {
	return c.write(ctx, object, false, func() error { return c.Client.Create(ctx, object, options...) })
}

func (c recordingClient) Update(ctx context.Context, object client.Object, options ...client.UpdateOption) error {
	return c.write(ctx, object, false, func() error { return c.Client.Update(ctx, object, options...) })
}

func (c recordingClient) Delete(ctx context.Context, object client.Object, options ...client.DeleteOption) error {
	return c.write(ctx, object, false, func() error { return c.Client.Delete(ctx, object, options...) })
}

func (c recordingClient) Patch(ctx context.Context, object client.Object, patch client.Patch, options ...client.PatchOption) error {
	return c.write(ctx, object, false, func() error { return c.Client.Patch(ctx, object, patch, options...) })
}

func (c recordingClient) Status() client.SubResourceWriter {
	return statusWriter{
		SubResourceWriter: c.Client.Status(),
		around: func(ctx context.Context, object client.Object, request func() error) error {
			return c.write(ctx, object, true, request)
		},
	}
}

// Apply is how the topology reconciler writes every object but the Cluster.
func (c recordingClient) Apply(ctx context.Context, configuration runtime.ApplyConfiguration, options ...client.ApplyOption) error {
	p := passFrom(ctx)
	if p.dryRunOnly() {
		options = append(slices.Clip(options), client.DryRunAll)
	}
	object, isUnstructured := appliedObject(configuration)
	if !isUnstructured {
		return c.Client.Apply(ctx, configuration, options...)
	}

	sent := object.DeepCopy() // The answer overwrites the original.
	p.sent = append(p.sent, sent)

	err := c.Client.Apply(ctx, configuration, options...)
	p.recordFault(err)
	if status, isRefusal := driver.AsRefusal(err); isRefusal {
		p.refusals = append(p.refusals, refusal{sent: sent, status: status})
		return nil
	}
	if err != nil {
		return err
	}

	if !isDryRun(options) {
		p.writes++
		p.stored = append(p.stored, sent)
	}
	return nil
}

// write makes and records a request that may change an object.
func (c recordingClient) write(ctx context.Context, object client.Object, isStatus bool, request func() error) error {
	kind, err := c.GroupVersionKindFor(object)
	if err != nil {
		return err
	}
	p := passFrom(ctx)
	if p.dryRunOnly() {
		return nil
	}

	if err := request(); err != nil {
		p.recordFault(err)
		return err
	}

	// A Cluster's status only reports on the pass, and so calls for no further one.
	isClusterStatus := isStatus && kind.Kind == "Cluster"
	if !isClusterStatus {
		p.writes++
	}
	return nil
}
