package classcheck

import (
	"context"
	"errors"
	"strings"
	"time"

	"k8s.io/client-go/rest"

	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/engine/backend"
	"github.com/classcheck/classcheck/internal/engine/driver"
	"github.com/classcheck/classcheck/internal/engine/handle"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// A Backend is the kind of API server on which cases run.
type Backend string

const (
	// Embedded runs in the process. It needs no download, opens no port and writes no file.
	Embedded Backend = backend.Embedded
	// Envtest runs the kube-apiserver and etcd in the folder that KUBEBUILDER_ASSETS
	// names. Cases take turns on it.
	Envtest Backend = backend.Envtest
	// Existing is the management cluster that [Options.RESTConfig] names, with its own controllers. Each case
	// moves to a fresh namespace. A provider that has working credentials there will make real machines.
	Existing Backend = backend.Existing
)

// Options configure an [Env]. The zero value is ready to use.
type Options struct {
	// Backend chooses the API server. If it is empty, Embedded is used.
	Backend Backend
	// Timeout is the longest that it may take to install one class, to create one Cluster, or to make
	// one update. If it is zero, it is one minute. A patch template that is still running at the
	// time-out cannot be stopped, and keeps its goroutine. On Envtest, which has one server,
	// it is also the longest that a case waits for another to give that server back.
	Timeout time.Duration
	// Providers bring their webhooks to Embedded and Envtest.
	Providers []Provider

	// RESTConfig says how to reach the management cluster, and is required for Existing.
	// With any other backend, it is an error to set RESTConfig, InstallCRDs or KeepNamespaces.
	RESTConfig *rest.Config
	// InstallCRDs creates the input's CRDs where the cluster has none for a kind. They stay there.
	InstallCRDs bool
	// KeepNamespaces leaves the cases' namespaces and their Clusters on the cluster.
	KeepNamespaces bool
}

// An Env runs cases. A case is one Cluster with its class. Each gets a server, or a
// namespace, that has nothing else in it. An Env is safe for concurrent use.
type Env handle.Env

// engine returns the engine inside the Env.
func (e *Env) engine() *engine.Engine { return (*handle.Env)(e).Engine() }

// Start makes an environment. Its servers start when cases need them, and run until [Env.Stop].
func Start(ctx context.Context, options Options) (*Env, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	engineOptions := engine.Options{
		Backend:    string(options.Backend),
		Timeout:    options.Timeout,
		BoundsWait: true,
		Existing: backend.ExistingOptions{
			Config:         options.RESTConfig,
			InstallCRDs:    options.InstallCRDs,
			KeepNamespaces: options.KeepNamespaces,
		},
	}
	for _, provider := range options.Providers {
		engineOptions.Providers = append(engineOptions.Providers, driver.Provider(provider))
	}

	started, err := engine.New(engineOptions)
	if err != nil {
		return nil, publicError(redact.Redactor{}, err, nil)
	}
	return (*Env)(handle.NewEnv(started)), nil
}

// Stop ends all servers, including those of open cases. On Existing it waits until the cases' namespaces are gone.
func (e *Env) Stop() error { return e.engine().Stop() }

// Apply creates the input's Cluster with its class, reconciles it until nothing changes,
// and returns the objects. If Cluster API refuses the input, or never stops changing
// the objects, the error is a [*RejectedError]. With [Sources.AllObjects], the input needs no Cluster.
func (e *Env) Apply(ctx context.Context, in *Input, options ...Option) (*Topology, error) {
	opened, err := e.open(ctx, in, options)
	if err != nil {
		return nil, err
	}
	opened.Close()
	return opened.topology, nil
}

// Open is like Apply, but leaves the Cluster running so that it can be updated. The case keeps
// its server until it is closed. Envtest has only one server, so there other cases wait
// until then, for at most [Options.Timeout].
func (e *Env) Open(ctx context.Context, in *Input, options ...Option) (*Case, error) {
	opened, err := e.open(ctx, in, options)
	if err != nil {
		return nil, err
	}
	opened.lease.Keep()
	return opened, nil
}

// open creates the Cluster on a server. The caller has to close the case that it returns, or keep its lease.
func (e *Env) open(ctx context.Context, in *Input, options []Option) (*Case, error) {
	if e == nil || e.engine() == nil {
		return nil, errors.New("the Env is nil or empty; get one from Start")
	}
	if err := in.check("the Input"); err != nil {
		return nil, err
	}
	config, err := applyOptions(options)
	if err != nil {
		return nil, err
	}

	opened := &Case{input: in.loaded, secrets: new(in.loaded.Secrets)}
	opened.addSecretsOf(config.change.Classes)

	class := in.loaded.WithoutCluster
	var clusters []*input.Cluster
	if class == nil || len(options) > 0 {
		opened.cluster, err = config.clusterIn(in.loaded)
		if err != nil {
			return nil, opened.publicError(err, nil)
		}
		class = opened.cluster.Class
		clusters = []*input.Cluster{opened.cluster}
	}

	run, lease := e.engine().Open(ctx, class, clusters)
	runs := engine.Runs{run}
	if err := runs.Err(); err != nil {
		if lease != nil {
			lease.Close()
		}
		return nil, opened.publicError(err, runs.Notices())
	}

	opened.lease = lease
	opened.others = othersOf(run)
	opened.setTopology(runs.Topology(), runs.Notices())
	return opened, nil
}

// othersOf returns the objects of a run that stand outside its class, as a topology without a Cluster.
func othersOf(run engine.Run) *model.Topology {
	var each []*model.Topology
	for _, step := range run.Others {
		each = append(each, step.Topology)
	}

	empty := &model.Topology{StableNames: strings.NewReplacer(), Trace: func() *model.Trace { return &model.Trace{} }}
	return empty.Joined(each...)
}
