package suite

import (
	"slices"

	"github.com/classcheck/classcheck/internal/check/expect"
	"github.com/classcheck/classcheck/internal/model"
)

// verdictOn runs a check on an object, or on the view of a machine's bootstrap data.
// If the check has an expression that is at fault, the case cannot be judged.
func (j *judge) verdictOn(c check, root expect.Match) expect.Verdict {
	var verdict expect.Verdict
	if expression, isExpression := c.Want.(*expect.Expression); isExpression {
		verdict = j.evaluate(c, expression, root)
	} else {
		verdict = c.RunOn(root)
	}

	if slices.ContainsFunc(verdict.Failures, func(failure expect.Failure) bool { return failure.IsMistake }) {
		j.result.hasMistake = true
	}
	return verdict
}

// evaluate runs the expression of a check within the time limit.
func (j *judge) evaluate(c check, expression *expect.Expression, root expect.Match) expect.Verdict {
	cluster := j.printedTopology().Cluster()
	var verdict expect.Verdict
	var mistake error
	err := j.timeLimit(model.Problem{Message: "the expression " + expression.String()}, func() {
		verdict, mistake = expression.JudgeAt(c.Path, root, expect.Root(cluster.Object, expect.ObjectSchema(cluster.Schema)))
	})
	// After a time-out the work may go on, so its results are not read.
	if err == nil && mistake == nil {
		return verdict
	}
	if err == nil {
		err = mistake
	}
	j.result.Status = Unjudged
	return expect.Verdict{Failures: []expect.Failure{{Text: err.Error()}}}
}
