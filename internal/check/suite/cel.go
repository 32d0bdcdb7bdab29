package suite

import (
	"github.com/classcheck/classcheck/internal/check/expect"
)

// verdictOn runs a check on an object, or on the view of a machine's bootstrap data.
// If the check has an expression that is at fault, the case cannot be judged.
func (j *judge) verdictOn(c check, root expect.Match) expect.Verdict {
	expression, isExpression := c.Want.(*expect.Expression)
	if !isExpression {
		return c.RunOn(root)
	}

	cluster := j.printedTopology().Cluster()
	verdict, err := expression.JudgeAt(c.Path, root, expect.Root(cluster.Object, expect.ObjectSchema(cluster.Schema)))
	if err != nil {
		j.result.Status = Unjudged
		return expect.Verdict{Failures: []expect.Failure{{Text: err.Error()}}}
	}
	return verdict
}
