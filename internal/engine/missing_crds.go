package engine

import (
	"errors"
	"slices"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// hintAtMissingCRDs adds a hint to each problem of a rejection that a default in a missing CRD could have
// prevented. Without it, the user would be told to mend a class that may be correct. Any other error stays as it is.
func hintAtMissingCRDs(class *input.Class, err error) error {
	rejection, isRejection := errors.AsType[*model.Rejection](err)
	if !isRejection || len(class.MissingCRDs) == 0 {
		return err
	}

	problems := slices.Clone(rejection.Problems)
	for i, problem := range problems {
		if class.MayLackDefault(problem) {
			problems[i].Hint += " (unless the missing CRD has a default for it)"
		}
	}
	return model.Reject(problems...)
}
