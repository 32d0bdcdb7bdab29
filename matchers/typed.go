package matchers

import (
	"fmt"

	"github.com/onsi/gomega/types"

	"github.com/classcheck/classcheck/internal/engine/handle"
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
