// Package matchers has Gomega matchers for the objects that classcheck returns.
//
//	Expect(topology).To(HaveObject("machineDeployment/md-0/infrastructure",
//		HavePath("spec.template.spec.numCores", 8)))
//
// A role or a path that finds nothing fails the assertion under NotTo as well, so that
// a typing mistake cannot pass. Use [HaveNoObject] and [HaveNoPath] to assert absence.
package matchers

import (
	"errors"
	"fmt"

	"github.com/onsi/gomega/types"

	"github.com/classcheck/classcheck"
	"github.com/classcheck/classcheck/internal/check/expect"
	"github.com/classcheck/classcheck/internal/engine/handle"
	"github.com/classcheck/classcheck/internal/model"
)

// HaveObject succeeds if a [*classcheck.Topology] has an object with the role that satisfies
// all the matchers. If the role has * for a worker's name, every such object has to satisfy them.
// To say that none does, use [HaveNoObjectWith], since NotTo passes as soon as one does not.
//
// The matchers get an *unstructured.Unstructured, which is a client.Object. [AsType] gives them the provider's Go type.
//
//	Expect(topology).To(HaveObject("machineDeployment/*", HavePath("spec.replicas", 3)))
func HaveObject(role string, matchers ...types.GomegaMatcher) types.GomegaMatcher {
	return matcherFunc(func(actual any) (verdict, error) {
		verdicts, err := judgeObjects(actual, role, subject{}, matchers)
		return allOf(verdicts), err
	})
}

// HaveNoObjectWith succeeds if no object with the role satisfies all the matchers. The role has to address at least one.
//
// A [HavePath] among the matchers asks whether the object has the value anywhere at that path. An
// object that has nothing there does not have it, provided that it could, as for [HaveNoPath].
//
//	Expect(topology).To(HaveNoObjectWith("machineDeployment/*/bootstrap", HavePath("spec.template.spec.files[*].path", "/etc/motd")))
func HaveNoObjectWith(role string, matcher types.GomegaMatcher, more ...types.GomegaMatcher) types.GomegaMatcher {
	matchers := append([]types.GomegaMatcher{matcher}, more...)
	return matcherFunc(func(actual any) (verdict, error) {
		verdicts, err := judgeObjects(actual, role, subject{isSearched: true}, matchers)
		return anyOf(verdicts).negated(), err
	})
}

// judgeObjects returns a verdict for each object with a role: whether it satisfies all the matchers. Each subject starts as a copy of base.
func judgeObjects(actual any, role string, base subject, matchers []types.GomegaMatcher) ([]verdict, error) {
	topology, err := topologyOf(actual)
	if err != nil {
		return nil, err
	}
	parsedRole, err := model.ParseRoleOrOther(role)
	if err != nil {
		return nil, err
	}
	objects := topology.Select(parsedRole)
	if len(objects) == 0 {
		return nil, topology.NoSuchRole(parsedRole)
	}

	var verdicts []verdict
	for _, object := range objects {
		// The user's matchers get a copy, because a topology never changes.
		object.Unstructured = topology.HandOut(object)
		base.Object = object
		base.topology = topology

		result, err := base.satisfies(matchers)
		if err != nil {
			return nil, err
		}
		verdicts = append(verdicts, result)
	}
	return verdicts, nil
}

// HaveNoObject succeeds if a [*classcheck.Topology] has no object with the role.
// For a part of a worker, such as its health check, the worker has to exist.
//
//	Expect(topology).To(HaveNoObject("controlPlane/healthCheck"))
func HaveNoObject(role string) types.GomegaMatcher {
	return matcherFunc(func(actual any) (verdict, error) {
		topology, err := topologyOf(actual)
		if err != nil {
			return verdict{}, err
		}
		parsedRole, err := model.ParseRole(role)
		if err != nil {
			return verdict{}, err
		}

		if !topology.HasCluster() {
			return verdict{}, errors.New("there is no Cluster, and so no object could have the role " + role)
		}

		objects, err := expect.PresentObjects(topology.Topology, parsedRole)
		if err != nil {
			return verdict{}, err
		}
		if len(objects) > 0 {
			found := subject{Object: objects[0]}
			return mismatched(fmt.Sprintf("want no %s, got %s", role, found.title())), nil
		}
		return matched("no object has the role " + role), nil
	})
}

// topologyOf returns what is inside the actual value of an assertion, which has to be a topology.
func topologyOf(actual any) (handle.Contents, error) {
	topology, ok := actual.(*classcheck.Topology)
	if !ok {
		return handle.Contents{}, fmt.Errorf("want a *classcheck.Topology, got a %T", actual)
	}
	if topology == nil {
		return handle.Contents{}, handle.ErrNoTopology
	}
	return (*handle.Topology)(topology).Contents(), nil
}
