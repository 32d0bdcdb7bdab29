package matchers

import (
	"github.com/onsi/gomega/types"

	"github.com/classcheck/classcheck/internal/check/expect"
	"github.com/classcheck/classcheck/internal/model"
)

// RollOut succeeds if an update replaces the machines of exactly these roles. The actual value is the
// [*classcheck.Topology] of an update, or of one stage of it. Where a provider decides whether
// machines are replaced, they count as replaced.
//
// A role is controlPlane, machineDeployment/NAME or machinePool/NAME, and NAME may be *.
// To say that a role does not roll out, use [NotRollOut], since NotTo also passes if it rolls out with another.
//
//	Expect(running.Update(ctx, classcheck.Variable("workerNumCores", 8))).To(RollOut("machineDeployment/*"))
func RollOut(role string, more ...string) types.GomegaMatcher {
	return rolloutMatcher(append([]string{role}, more...), expect.Rollouts)
}

// RollOutNothing succeeds if the update or stage that a [*classcheck.Topology] comes from replaces no machine.
func RollOutNothing() types.GomegaMatcher { return rolloutMatcher(nil, expect.Rollouts) }

// NotRollOut succeeds if an update replaces the machines of none of these roles, whatever it does to others.
//
//	Expect(running.Update(ctx, classcheck.Variable("workerNumCores", 8))).To(NotRollOut("controlPlane"))
func NotRollOut(role string, more ...string) types.GomegaMatcher {
	return rolloutMatcher(append([]string{role}, more...), expect.NoRollouts)
}

// rolloutMatcher returns a matcher that parses some roles, and has compare hold a topology's rollouts to them.
func rolloutMatcher(roles []string, compare func(*model.Topology, []model.Role) (matches bool, text string, err error)) types.GomegaMatcher {
	return matcherFunc(func(actual any) (verdict, error) {
		topology, err := topologyOf(actual)
		if err != nil {
			return verdict{}, err
		}

		var parsedRoles []model.Role
		for _, role := range roles {
			parsed, err := model.ParseOwners(role)
			if err != nil {
				return verdict{}, err
			}
			parsedRoles = append(parsedRoles, parsed)
		}

		matches, text, err := compare(topology.Topology, parsedRoles)
		return verdict{matches: matches, text: text}, err
	})
}
