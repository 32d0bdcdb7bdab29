package matchers_test

import (
	"errors"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/classcheck/classcheck"
	. "github.com/classcheck/classcheck/matchers"
	"github.com/classcheck/classcheck/test/builder"
)

const (
	machines = "machineDeployment/a/infrastructure"
	header   = machines + " (TestInfrastructureMachineTemplate):\n"
	token    = "a-token-that-must-not-show"
)

func render(t *testing.T) *classcheck.Topology {
	g := NewWithT(t)
	provider := builder.Typed(builder.V1Beta2)
	provider.Machine = provider.Machine.Set("flag", true).Set("text", strings.Repeat("long ", 30)+"end").Set("words", []string{"gone"})
	objects, err := builder.Objects(
		builder.Class("demo", provider).Worker("general").Variable(builder.Integer("cores").Default(2)).Patch(
			builder.Patch("sizing").On(builder.WorkerMachines("*")).Add("/spec/template/spec/number", builder.FromVariable("cores")).
				Remove("/spec/template/spec/words").On(builder.ControlPlane()).Add("/spec/template/spec/text", "Bearer "+token)),
		builder.Cluster("one", "demo").MachineDeployment("a", "general").MachineDeployment("b", "general", builder.Override("cores", 4)))
	g.Expect(err).NotTo(HaveOccurred())
	input, err := classcheck.Load(classcheck.Sources{Objects: append(objects, &corev1.Secret{StringData: map[string]string{"token": token}})})
	g.Expect(err).NotTo(HaveOccurred())
	env, err := classcheck.Start(t.Context(), classcheck.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(env.Stop()).To(Succeed()) })
	topology, err := env.Apply(t.Context(), input)
	g.Expect(err).NotTo(HaveOccurred())
	return topology
}

// failures returns what To and NotTo each say; "" is a pass.
func failures(actual any, matcher types.GomegaMatcher) (to, notTo string) {
	NewGomega(func(message string, _ ...int) { to = message }).Expect(actual).To(matcher)
	NewGomega(func(message string, _ ...int) { notTo = message }).Expect(actual).NotTo(matcher)
	return to, notTo
}

func TestTopologyMatchers(t *testing.T) {
	topology := render(t)
	onMachines := func(matcher types.GomegaMatcher) types.GomegaMatcher { return HaveObject(machines, matcher) }
	const same = "the same as To"

	for name, test := range map[string]struct {
		matcher   types.GomegaMatcher
		to, notTo string
	}{
		"an equal value": {
			onMachines(HavePath("spec.template.spec.number", 2)),
			"", header + "    spec.template.spec.number: want anything but 2\n        last written by patch \"sizing\"",
		},
		"a value from the template": {
			onMachines(HavePath("spec.template.spec.flag", "true")),
			header + "    spec.template.spec.flag: want \"true\" (a string), got true (a boolean)\n        no patch wrote it; it comes from the template", "",
		},
		"a map, of which only the differing path is shown": {
			HaveObject("infrastructure", HavePath("spec", map[string]string{"tier": "premium"})),
			"infrastructure (TestInfrastructureCluster):\n    spec.tier: want \"premium\", got \"basic\"\n        no patch wrote it; it is a default", "",
		},
		"a long string": {
			onMachines(HavePath("spec.template.spec.text", strings.Repeat("long ", 30)+"END")),
			header + `    spec.template.spec.text: from character 121, want "…long long long long long long END", got "…long long long long long long end"` +
				"\n        no patch wrote it; it comes from the template", "",
		},
		"a matcher, for every worker": {
			HaveObject("machineDeployment/*/infrastructure", HavePath("spec.template.spec.number", BeNumerically(">", 3))),
			header + "    spec.template.spec.number:\n        Expected\n            <int64>: 2\n        to be >\n            <int>: 3\n        last written by patch \"sizing\"", "",
		},
		"a part of a map": {
			onMachines(HavePath("spec.template", Include(map[string]any{"spec": map[string]int{"number": 3}}))),
			header + "    spec.template:\n        spec.number: want 3, got 2\n            last written by patch \"sizing\"", "",
		},
		"a secret": {
			HaveObject("controlPlane", HavePath("spec.text", "x")),
			"controlPlane (TestControlPlane):\n    spec.text: want \"x\", got \"Bearer [redacted]\"\n        last written by patch \"sizing\"", "",
		},
		"a missing path": {
			onMachines(HavePath("spec.template.spec.nmber", 2)),
			header + "    there is no spec.template.spec.nmber: spec.template.spec has no field \"nmber\"; did you mean \"number\"?\n        no patch wrote it", same,
		},
		"a path that a patch removed": {
			onMachines(HavePath("spec.template.spec.words[0]", "gone")),
			header + "    there is no spec.template.spec.words[0]: spec.template.spec has only flag, number, text, tier\n" +
				"        it was removed or lost after patch \"sizing\" acted on it", same,
		},
		"a missing object": {
			HaveObject("machinePool/*"),
			"no object has the role machinePool/*; Cluster one has " + strings.Join(topology.Roles(), ", "), same,
		},
		"an absent field": {onMachines(HaveNoPath("spec.template.spec.nested.a.b")), "", header + "    there is no spec.template.spec.nested.a.b"},
		"a field that is not absent": {
			onMachines(HaveNoPath("spec.template.spec.number")),
			header + "    spec.template.spec.number: want nothing, got 2\n        last written by patch \"sizing\"", "",
		},
		"a misspelt absent field": {
			onMachines(HaveNoPath("spec.template.spec.wrds")),
			header + "    there can be no spec.template.spec.wrds: the CRD has no field \"wrds\" there; did you mean \"words\"?", same,
		},
		"an absent object":         {HaveNoObject("machineDeployment/a/healthCheck"), "", "no object has the role machineDeployment/a/healthCheck"},
		"an object that is there":  {HaveNoObject("controlPlane"), "want no controlPlane, got controlPlane (TestControlPlane)", ""},
		"a path without an object": {HavePath("spec", 1), "a topology has no paths; choose an object with HaveObject", same},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			to, notTo := failures(topology, test.matcher)
			g.Expect(to).To(Equal(test.to))
			g.Expect(notTo).To(Equal(strings.Replace(test.notTo, same, test.to, 1)))
		})
	}

	t.Run("a secret in an object that was taken out of the topology", func(t *testing.T) {
		g := NewWithT(t)
		object, err := topology.Object("controlPlane")
		g.Expect(err).NotTo(HaveOccurred())

		for _, matcher := range []types.GomegaMatcher{HavePath("spec.text", "x"), HavePath("spec.text", Equal("x")), HavePath("spec.text", BeNumerically(">", 1))} {
			to, _ := failures(object, matcher)
			g.Expect(to).To(And(ContainSubstring("[redacted]"), Not(ContainSubstring("token"))))
		}
	})

	for name, matcher := range map[string]types.GomegaMatcher{
		"is not a role":                       HaveNoObject("controlplane"),
		"no object has the role":              HaveNoObject("machineDeployment/c/healthCheck"),
		"is not a path":                       onMachines(HavePath("spec[", 1)),
		"the expected value does not marshal": onMachines(HavePath("spec", func() {})),
		`has no field "lables"`:               onMachines(HaveNoPath("metadata.lables.team")),
	} {
		t.Run(name, func(t *testing.T) {
			to, notTo := failures(topology, matcher)
			NewWithT(t).Expect([]string{to, notTo}).To(HaveEach(ContainSubstring(name)))
		})
	}
}

func TestBeRejected(t *testing.T) {
	g := NewWithT(t)
	rejection := &classcheck.RejectedError{Stage: classcheck.StageAdmit, Problems: []classcheck.Problem{{Message: "too small"}}}
	said := func(actual error, stage classcheck.Stage, part string) []string {
		to, notTo := failures(actual, BeRejected(stage, part))
		return []string{to, notTo}
	}
	g.Expect(said(rejection, classcheck.StageAdmit, "small")).To(HaveExactElements("", HavePrefix("want no such rejection")))
	g.Expect(said(rejection, classcheck.StageAdmit, "large")).To(HaveExactElements("want a rejection that says \"large\", got one at stage admit:\n    too small", ""))
	g.Expect(said(rejection, classcheck.StageSettle, "small")).To(HaveExactElements(HavePrefix("want a rejection at stage settle, got one at stage admit"), ""))
	g.Expect(said(nil, classcheck.StageAdmit, "")).To(HaveExactElements(HaveSuffix("the input was accepted"), ""))
	g.Expect(said(errors.New("too small"), classcheck.StageAdmit, "small")).To(HaveEach(HavePrefix("the input could not be judged")))
}
