package matchers

import (
	"errors"
	"fmt"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/classcheck/classcheck"
)

// BeRejected succeeds if an error is a [*classcheck.RejectedError] of that stage whose text
// has all the given parts. An error that kept classcheck from judging the input fails
// the assertion either way.
//
//	_, err := env.Apply(ctx, input, classcheck.Variable("workerMemoryMB", 512))
//	Expect(err).To(BeRejected(classcheck.StageAdmit, "workerMemoryMB"))
func BeRejected(stage classcheck.Stage, parts ...string) types.GomegaMatcher {
	return judge(func(actual any) (verdict, error) {
		if actual == nil {
			return verdict{false, fmt.Sprintf("want a rejection at stage %s, but the input was accepted", stage)}, nil
		}
		err, isError := actual.(error)
		if !isError {
			return verdict{}, fmt.Errorf("want an error, got a %T", actual)
		}
		rejection, rejected := errors.AsType[*classcheck.RejectedError](err)
		if !rejected {
			return verdict{}, fmt.Errorf("the input could not be judged: %w", err)
		}
		got := fmt.Sprintf("got one at stage %s:\n%s", rejection.Stage, indent(rejection.Error()))
		if rejection.Stage != stage {
			return verdict{false, fmt.Sprintf("want a rejection at stage %s, %s", stage, got)}, nil
		}
		for _, part := range parts {
			if !strings.Contains(rejection.Error(), part) {
				return verdict{false, fmt.Sprintf("want a rejection that says %q, %s", part, got)}, nil
			}
		}
		return verdict{true, "want no such rejection, " + got}, nil
	})
}
