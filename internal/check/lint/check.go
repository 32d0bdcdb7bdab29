package lint

import (
	"context"
	"slices"

	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/model"
)

// Check applies every rule to one class and its Clusters.
//
// Rules run the class's templates on made-up values, so each rule has the engine's time-out.
// If one does not finish, the error is a *model.Incomplete, and the findings are those of the rules before it.
func Check(ctx context.Context, running *engine.Engine, run engine.Run) ([]Finding, error) {
	return applyRules(ctx, running, run, rules, false)
}

// CheckValues is Check with only the rules whose result depends on a Cluster's values.
func CheckValues(ctx context.Context, running *engine.Engine, run engine.Run) ([]Finding, error) {
	selected := slices.DeleteFunc(slices.Clone(rules), func(r rule) bool { return !r.dependsOnValues })
	return applyRules(ctx, running, run, selected, true)
}

// applyRules collects the findings of the selected rules. The rejections are among them even with an error.
// isExplored is set if the run is one of the many cases of a search.
func applyRules(ctx context.Context, running *engine.Engine, run engine.Run, selected []rule, isExplored bool) ([]Finding, error) {
	rejections := Rejections(engine.Runs{run}.Err())
	if run.Class == nil {
		return rejections, nil
	}

	if run.Install.IsPastLimit() {
		return rejections, model.Lack(run.Class.Problem("", nil, "no further rule is applied until it is within the limits"))
	}

	run, findings := withoutClustersPastLimit(run)
	c, err := prepare(ctx, running, run)
	if err != nil {
		return rejections, err
	}
	c.isExplored = isExplored

	for _, rule := range selected {
		if run.Class.IsFlavor() && !rule.appliesToFlavors {
			continue
		}
		found, err := c.apply(ctx, running, rule)
		if err != nil && rule.id == Rejected {
			return rejections, err
		}
		if err != nil {
			return findings, err
		}
		findings = append(findings, found...)
	}
	return withOneFindingPerCause(findings), nil
}

// withoutClustersPastLimit returns a run without the Clusters that are too large, and the rejections of those.
// Some rules look at a refused Cluster too, and would spend long on thousands of workers.
func withoutClustersPastLimit(run engine.Run) (engine.Run, []Finding) {
	var rejections []Finding
	for _, step := range run.Clusters {
		if step.IsPastLimit() {
			rejections = append(rejections, Rejections(step.Err)...)
		}
	}
	run.Clusters = slices.DeleteFunc(slices.Clone(run.Clusters), engine.Step.IsPastLimit)
	return run, rejections
}

// prepare builds the class for the rules, and the trace of each Cluster. Each of those has the
// time-out to itself, so that the time of a rule is not used up by the traces of many Clusters.
func prepare(ctx context.Context, running *engine.Engine, run engine.Run) (*class, error) {
	for _, step := range run.Clusters {
		if step.Topology == nil {
			continue
		}
		place := model.Problem{Position: step.Cluster.Position(), Object: step.Cluster.Title(), Message: "tracing the patches"}
		_, err := engine.Bounded(ctx, running, place, func(context.Context, func(model.Problem)) *model.Trace {
			return step.Topology.Trace()
		})
		if err != nil {
			return nil, err
		}
	}

	place := model.Problem{Position: run.Class.Position(), Object: run.Class.Title(), Message: "reading the templates"}
	c, err := engine.Bounded(ctx, running, place, func(context.Context, func(model.Problem)) *class {
		return newClass(run)
	})
	if err != nil {
		return nil, err
	}

	for _, step := range run.Clusters {
		if !isAccepted(step) {
			continue
		}
		cluster, err := newBootCluster(step.Cluster, step.Topology)
		if err != nil {
			return nil, err
		}
		c.bootClusters = append(c.bootClusters, cluster)
	}
	return c, nil
}

// apply returns the findings of one rule. After an error the class must not be used, since the rule may still be running.
func (c *class) apply(ctx context.Context, running *engine.Engine, r rule) ([]Finding, error) {
	place := model.Problem{Position: c.Position(), Object: c.Title(), Message: "the rule " + r.id}
	findings, err := engine.Bounded(ctx, running, place, func(ctx context.Context, moveTo func(model.Problem)) []Finding {
		c.evaluator = evaluator{ctx: ctx, engine: running, place: place, moveTo: moveTo}
		return r.check(c)
	})

	for i := range findings {
		findings[i].Rule = r.id
	}
	return findings, err
}
