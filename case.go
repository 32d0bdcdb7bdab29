package classcheck

import (
	"context"
	"errors"
	"slices"

	"k8s.io/client-go/rest"

	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/engine/handle"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// A Case is a Cluster that stays on its server, so that it can be updated.
// [Env.Open] makes one. Only one goroutine may use it at a time.
type Case struct {
	// input is what the case was opened with. Its notices go with every topology and rejection.
	input *input.Input
	// cluster is the Cluster's source after the last step that succeeded, and own has its objects. Both are nil if the input has no Cluster.
	cluster *input.Cluster
	own     *model.Topology
	// others has the objects outside the class, which no update changes.
	others *model.Topology
	// lease holds the server.
	lease *engine.Lease
	// topology has own and others together.
	topology *Topology
	// secrets are the Secrets of the input, and of each input that the option Classes brought to a step that succeeded.
	// A pointer keeps Case comparable, as the public API promises.
	secrets *redact.Redactor
}

// Topology returns the objects after the last step that succeeded.
func (c *Case) Topology() *Topology { return c.topology }

// Update changes the stored Cluster or its class, and reconciles until the change is complete.
// An update that fails is wholly taken back, so the case goes on as if it had never been tried.
// Topologies that were returned earlier stay as they were.
func (c *Case) Update(ctx context.Context, options ...Option) (*Topology, error) {
	config, err := applyOptions(options)
	if err != nil {
		return nil, err
	}
	if c.cluster == nil {
		return nil, errors.New("the case has no Cluster to update; change its objects through RESTConfig")
	}
	if config.cluster != "" {
		return nil, errors.New("an update cannot choose another Cluster")
	}
	earlierSecrets := c.secrets
	c.addSecretsOf(config.change.Classes)

	step := c.lease.Update(ctx, c.cluster, c.own, config.change)
	if step.Err != nil {
		err := c.publicError(step.Err, step.Notices)
		c.secrets = earlierSecrets
		return nil, err
	}

	c.cluster = step.Cluster
	c.setTopology(step.Topology, step.Notices)
	return c.topology, nil
}

// RESTConfig lets clients in this process reach the case's server until Close.
func (c *Case) RESTConfig() *rest.Config { return c.lease.Config() }

// Close gives the server back. It may be called more than once.
func (c *Case) Close() { c.lease.Close() }

// addSecretsOf makes the case hide the Secrets of a further input. classes may be nil.
func (c *Case) addSecretsOf(classes *input.Input) {
	if classes != nil {
		c.secrets = new(c.secrets.And(classes.Secrets))
	}
}

// publicError converts the error of a step. A rejection gets the warnings about the input and about that step.
func (c *Case) publicError(err error, notices []model.Notice) error {
	return publicError(*c.secrets, err, slices.Concat(c.input.Notices, notices))
}

// setTopology stores the result of a step that succeeded. own is nil if there is no Cluster.
func (c *Case) setTopology(own *model.Topology, notices []model.Notice) {
	all := c.others
	if own != nil {
		all = own.Joined(c.others)
	}

	c.own = own
	c.topology = newTopology(handle.Contents{
		Topology: all,
		Notices:  slices.Concat(c.input.Notices, notices),
		Secrets:  *c.secrets,
	})
}
