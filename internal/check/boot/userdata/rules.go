package userdata

import (
	"crypto/sha256"
	"slices"
	"sync"

	"k8s.io/utils/lru"

	"github.com/classcheck/classcheck/internal/check/boot"
	"github.com/classcheck/classcheck/internal/engine/driver/bootstrap"
)

// JinjaRule is the id of the rule about Jinja.
const JinjaRule = "bootstrap-jinja"

// Rules are the rules about the data as a whole.
var Rules = []boot.Rule{
	{
		ID:      "bootstrap-failed",
		Summary: "Cluster API cannot make the data that a machine boots with.",
		Check:   checkFailures,
	},
	{
		ID:      "bootstrap-syntax",
		Summary: "A value breaks the syntax of the data that a machine boots with.",
		Check:   ruleFor(func(e *examination, _ Machine) []boot.Fault { return e.syntaxErrors }),
	},
	{
		ID:      "bootstrap-changed-value",
		Summary: "The data that a machine boots with does not hold a value as it was given.",
		Check:   ruleFor(func(e *examination, _ Machine) []boot.Fault { return e.changedValues }),
	},
	{
		ID:      JinjaRule,
		Summary: "cloud-init takes some text for Jinja and cannot render it, or nothing renders Jinja under Ignition.",
		Check:   ruleFor((*examination).jinjaErrorsOn),
	},
	{
		ID:      "bootstrap-size",
		Summary: "The data that a machine boots with is larger than the limit that was set.",
		Check:   checkSize,
	},
}

// An examination has what the rules need to know of one machine's data. The places of its faults start at the kubeadm configuration.
type examination struct {
	// size is 0 if there is no data.
	size int
	// largest is the longest value of the configuration.
	largest value

	failures      []boot.Fault
	syntaxErrors  []boot.Fault
	changedValues []boot.Fault
	jinjaErrors   []boot.Fault
	// unfilledJinja has the Jinja tags in data for Ignition, where no cloud-init fills them in.
	unfilledJinja []boot.Fault
}

// maxExaminations is how many examinations are remembered.
const maxExaminations = 512

// examinations remembers examinations by a hash of the machine's input, on which alone they depend.
// All rules ask about each machine, groups of workers are often alike, and so are most cases of --explore.
var examinations = sync.OnceValue(func() *lru.Cache { return lru.New(maxExaminations) })

// examine returns the examination of the machine's data, which must not be changed.
func (m Machine) examine() *examination {
	text := m.inputJSON()
	key := sha256.Sum256([]byte(text))
	if remembered, found := examinations().Get(key); found {
		return remembered.(*examination)
	}

	result := &examination{}
	if input, err := decodeInput(text); err == nil {
		result = newExamination(input)
	}
	examinations().Add(key, result)
	return result
}

// newExamination has a machine's data made, and looks at it.
func newExamination(input bootstrap.Machine) *examination {
	text, err := bootstrap.Generate(input)
	if err != nil {
		return &examination{failures: failures(input)}
	}

	values := valuesOf(input)
	result := &examination{size: len(text), largest: longestOf(values), jinjaErrors: jinjaErrors(text, values)}
	result.unfilledJinja = unfilledJinja(input, values)
	parsed, err := parse(input.Config.Format, text)
	if err != nil {
		result.syntaxErrors = syntaxErrors(input)
		return result
	}
	result.changedValues = changedValues(input, values, parsed)
	return result
}

// ruleFor returns the check of a rule whose faults are part of each machine's examination.
func ruleFor(faultsOf func(*examination, Machine) []boot.Fault) func(*boot.Cluster) []boot.Fault {
	return func(cluster *boot.Cluster) []boot.Fault {
		var faults []boot.Fault
		for _, machine := range machinesOf(cluster) {
			for _, fault := range faultsOf(machine.examine(), machine) {
				fault.Place = machine.placeOf(fault.Place)

				// The two machines of a control plane share most of their configuration.
				isSame := func(other boot.Fault) bool {
					return other.Role == fault.Role && other.Path.Equal(fault.Path) && other.Message == fault.Message
				}
				if !slices.ContainsFunc(faults, isSame) {
					faults = append(faults, fault)
				}
			}
		}
		return faults
	}
}

// placeOf turns a place in the machine's kubeadm configuration into one in the object that has it.
// A place that has a role is in an object already.
func (m Machine) placeOf(inConfig boot.Place) boot.Place {
	if inConfig.Role != "" {
		return inConfig
	}
	place := m.group.At()
	place.Path = place.Path.Join(inConfig.Path)
	return place
}
