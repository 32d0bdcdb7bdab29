package matchers

import (
	"errors"

	"github.com/onsi/gomega/types"

	"github.com/classcheck/classcheck/internal/check/boot/userdata"
	"github.com/classcheck/classcheck/internal/check/expect"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// HaveBootstrapData succeeds if the cloud-init or Ignition data of each machine with the role satisfies all the matchers.
// The actual value is a [*classcheck.Topology]. It is an error if a machine gets no data that it can read, or does not use kubeadm.
//
// A role is controlPlane, controlPlane/init, controlPlane/join, machineDeployment/NAME or machinePool/NAME, and NAME may be *.
// The matchers get a map with the keys format, size, text, config, files and kubeadm.
//
//	Expect(topology).To(HaveBootstrapData("controlPlane",
//		HavePath(`files[?@.path=="/etc/motd"].content`, ContainSubstring("welcome")),
//		HavePath("size", BeNumerically("<=", 16384))))
func HaveBootstrapData(role string, matchers ...types.GomegaMatcher) types.GomegaMatcher {
	return matcherFunc(func(actual any) (verdict, error) {
		topology, err := topologyOf(actual)
		if err != nil {
			return verdict{}, err
		}
		parsedRole, err := userdata.ParseRole(role)
		if err != nil {
			return verdict{}, err
		}
		machines, err := userdata.SelectAll(topology.Topology, parsedRole)
		if err != nil {
			return verdict{}, err
		}

		var verdicts []verdict
		for _, machine := range machines {
			result, err := dataSatisfies(machine, topology.Secrets, matchers)
			heading := "the bootstrap data of " + string(machine.Role) + ":\n"
			if err != nil {
				return verdict{}, errors.New(heading + indent(topology.Secrets.Text(err.Error())))
			}
			result.text = heading + indent(topology.Secrets.Text(result.text))
			verdicts = append(verdicts, result)
		}
		return allOf(verdicts), nil
	})
}

// dataSatisfies applies all the matchers to the data of one machine.
func dataSatisfies(machine userdata.Machine, secrets redact.Redactor, matchers []types.GomegaMatcher) (verdict, error) {
	view, err := machine.View(secrets)
	if err != nil {
		return verdict{}, err
	}
	if len(matchers) == 0 {
		return matched("it exists"), nil
	}

	root := expect.Root(view, machine.ViewSchema())
	var verdicts []verdict
	for _, matcher := range matchers {
		result, err := subject{}.runNested(matcher, root)
		if err != nil {
			return verdict{}, err
		}
		verdicts = append(verdicts, result)
	}
	return allOf(verdicts), nil
}
