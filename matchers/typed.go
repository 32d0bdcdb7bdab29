package matchers

import (
	"fmt"
	"reflect"

	gomega "github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"

	"github.com/classcheck/classcheck/internal/engine/handle"
	"github.com/classcheck/classcheck/internal/model"
)

// AsType decodes the object of a [HaveObject] into the Go type T, and succeeds if the *T satisfies all the matchers.
// As with [classcheck.Topology.Into], it is an error if T is the type of another kind or version.
//
//	Expect(topology).To(HaveObject("machineDeployment/*", AsType[clusterv1.MachineDeployment](
//		HaveField("Spec.Template.Spec.Version", "v1.34.1"))))
func AsType[T any](matcher types.GomegaMatcher, more ...types.GomegaMatcher) types.GomegaMatcher {
	matchers := append([]types.GomegaMatcher{matcher}, more...)
	return matcherFunc(func(actual any) (verdict, error) {
		object, isObject := findSubject(actual)
		if !isObject {
			return verdict{}, fmt.Errorf("AsType wants the object of a HaveObject, got a %T", actual)
		}

		typed := new(T)
		if err := handle.Decode(object.Unstructured, typed); err != nil {
			return verdict{}, err
		}
		return object.runOn(typed, matchers)
	})
}

// checkGoValue returns an error if only a Go type keeps a value from being the expected one, as an
// int32 is never the int 1. The negation of such a matcher could not fail. expected is a matcher or a value.
func checkGoValue(expected, actual any) error {
	switch typed := expected.(type) {
	case *gomega.NotMatcher:
		return checkGoValue(typed.Matcher, actual)
	case *gomega.AndMatcher:
		return checkEach(typed.Matchers, func(part types.GomegaMatcher) error { return checkGoValue(part, actual) })
	case *gomega.HaveFieldMatcher:
		return checkPart(typed.Expected, actual, func(probe types.GomegaMatcher) types.GomegaMatcher {
			return &gomega.HaveFieldMatcher{Field: typed.Field, Expected: probe}
		})
	case *gomega.HaveValueMatcher:
		return checkPart(typed.Matcher, actual, func(probe types.GomegaMatcher) types.GomegaMatcher {
			return &gomega.HaveValueMatcher{Matcher: probe}
		})
	case *gomega.EqualMatcher:
		return checkGoValue(typed.Expected, actual)
	case types.GomegaMatcher:
		return nil
	}

	if !reflect.DeepEqual(expected, actual) && expected != nil && sameJSON(expected, actual) {
		return fmt.Errorf("the value is %s, but as a %T, which Gomega never takes for the expected %T; "+
			"use BeEquivalentTo, and HaveValue for a pointer", model.Brief(expected), actual, expected)
	}
	return nil
}

// checkPart is checkGoValue for the part of a value that one of Gomega's matchers picks. pick returns that matcher around another.
func checkPart(expected, actual any, pick func(types.GomegaMatcher) types.GomegaMatcher) error {
	var err error
	probe := matcherFunc(func(part any) (verdict, error) {
		err = checkGoValue(expected, part)
		return matched(""), nil
	})
	_, _ = pick(probe).Match(actual) // The user's own matcher reports a part that is missing.
	return err
}

// sameJSON reports whether two Go values are written alike as JSON.
func sameJSON(a, b any) bool {
	plainA, errA := model.Plain(a)
	plainB, errB := model.Plain(b)
	return errA == nil && errB == nil && model.Equal(plainA, plainB)
}
