package suite

import (
	"cmp"
	"context"
	"fmt"

	"github.com/classcheck/classcheck/internal/check/explain"
	"github.com/classcheck/classcheck/internal/model"
)

// Show returns the topologies that a page draws for a case: that of each step that fails or, if none
// does, the last. It runs the case again, because results hold no objects.
func (r *Runner) Show(ctx context.Context, c *Case) []explain.Subject {
	e := r.execute(ctx, c, nil)
	if len(e.result.Failures) > 0 {
		return e.failedSteps
	}
	if !hasObjects(e.topology) {
		return nil
	}

	subject := explain.NewSubject(e.cluster, e.topology)
	subject.Title += ", as of the test " + model.JSON(c.Name)
	subject.ID = c.FailureID(0)
	return []explain.Subject{subject}
}

// FailureID returns the ID of the highlight that Show makes for one of the case's failures.
func (c *Case) FailureID(index int) string {
	return fmt.Sprintf("%s, %s, failure %d", c.Position, c.Name, index)
}

// hasObjects reports whether there is anything to draw. The topology of a refused Cluster has only a trace.
func hasObjects(topology *model.Topology) bool {
	return topology != nil && len(topology.Objects) > 0
}

// highlight marks a failure in the topology of the judge's step, for Show.
func (j *judge) highlight(place explain.Highlight) {
	if !hasObjects(j.topology) {
		return
	}

	when := cmp.Or(j.step.title, "as created")
	if j.isBeforeStep {
		when = "before " + when
	}
	e := j.execution
	title := fmt.Sprintf("%s in the test %s, %s", explain.TitleOf(e.cluster), model.JSON(j.result.Name), when)

	if len(e.failedSteps) == 0 || e.failedSteps[len(e.failedSteps)-1].Title != title {
		subject := explain.NewSubject(e.cluster, j.topology)
		subject.ID = "the step of " + place.ID
		subject.Title = title
		e.failedSteps = append(e.failedSteps, subject)
	}
	subject := &e.failedSteps[len(e.failedSteps)-1]
	subject.Highlights = append(subject.Highlights, place)
}
