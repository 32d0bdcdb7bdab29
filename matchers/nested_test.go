package matchers_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/classcheck/classcheck"
	. "github.com/classcheck/classcheck/matchers"
)

// These address parts of the class acme.
const (
	workersMachines  = "machineDeployment/*/infrastructure"
	trainingMachines = "machineDeployment/training/infrastructure"
	apiServerArgs    = "spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs"
)

// acme returns a case of the class acme, which ends with the test.
func acme(t *testing.T, options ...classcheck.Option) *classcheck.Case {
	running, stop := openAcme(options...)
	t.Cleanup(func() { _ = stop() })
	return running
}

// An outcome says what To and NotTo have to report. "" is a pass.
type outcome struct{ to, notTo types.GomegaMatcher }

// holds, fails and isAnError are the three outcomes, each with some words of the message.
func holds() outcome { return outcome{BeEmpty(), Not(BeEmpty())} }

func fails(message types.GomegaMatcher) outcome { return outcome{message, BeEmpty()} }

func isAnError(words string) outcome {
	return outcome{ContainSubstring(words), ContainSubstring(words)}
}

// expectOutcome runs a matcher under both To and NotTo.
func expectOutcome(t *testing.T, actual any, matcher types.GomegaMatcher, want outcome) {
	t.Helper()
	to, notTo := failures(actual, matcher)
	NewWithT(t).Expect(to).To(want.to)
	NewWithT(t).Expect(notTo).To(want.notTo)
}

func TestGomegasMatchersReadTheObject(t *testing.T) {
	topology := acme(t).Topology()
	const apps = "machineDeployment/apps"
	expect := func(matcher types.GomegaMatcher, want outcome) {
		t.Helper()
		expectOutcome(t, topology, HaveObject(apps, matcher), want)
	}

	expect(HaveField("Object", HaveKey("spec")), holds())
	expect(HaveField("GetNamespace()", "default"), holds())
	expect(WithTransform((*unstructured.Unstructured).GetKind, Equal("MachineDeployment")), holds())
	expect(WithTransform(client.Object.GetNamespace, Equal("other")), fails(ContainSubstring("default")))
	expect(HaveField("Spec.Replicas", 1), isAnError("put it in AsType"))
	expect(BeNil(), fails(And(ContainSubstring(">: "+apps), Not(ContainSubstring("apiVersion")))))

	expect(AsType[clusterv1.MachineDeployment](HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(1)))), holds())
	expect(AsType[clusterv1.MachineDeployment](HavePath("spec.replicas", 2)), fails(ContainSubstring("the topology controller sets it")))
	expect(AsType[clusterv1.MachineDeployment](HaveField("Spec.Replicas", 1)), isAnError("but as a *int32"))
	expect(AsType[clusterv1.MachineDeployment](HaveField("Spec.Replicas", HaveValue(Equal(1)))), isAnError("but as a int32"))
	expect(AsType[clusterv1.MachinePool](HaveField("Spec.Replicas", BeNil())), isAnError("the object is a MachineDeployment"))
}

func TestAStructInGomegasMatchersIsComparedAsJSON(t *testing.T) {
	type port struct {
		Name   string `json:"name"`
		Number int    `json:"number"`
	}
	web, ssh := port{"web", 80}, port{"ssh", 22}
	value := map[string]any{"ports": []port{web}, "byName": map[string]port{"web": web}}

	for _, matcher := range []types.GomegaMatcher{
		ContainElement(web), ContainElement(&web), ContainElements(web), ConsistOf([]port{web}), HaveExactElements(web),
		HaveEach(BeElementOf(web, ssh)), Equal([]port{web}), And(Not(ContainElement(ssh)), Or(BeEmpty(), ContainElement(Equal(web)))),
	} {
		expectOutcome(t, value, HavePath("ports", matcher), holds())
	}
	expectOutcome(t, value, HavePath("byName", HaveKeyWithValue("web", web)), holds())
	expectOutcome(t, value, HavePath("ports", ContainElement(port{"web", 81})), fails(ContainSubstring("81")))
}

func TestHaveNoObjectWith(t *testing.T) {
	topology := acme(t).Topology()
	expect := func(role string, matcher types.GomegaMatcher, want outcome) {
		t.Helper()
		expectOutcome(t, topology, HaveNoObjectWith(role, matcher), want)
	}

	expect(workersMachines, HavePath("spec.template.spec.size", "large"), fails(HavePrefix(trainingMachines)))
	expect(workersMachines, HavePath("spec.template.spec.size", "medium"), holds())
	expect(workersMachines, HavePath("spec.template.spec.gpus", 3), holds())
	expect("controlPlane", HavePath(apiServerArgs+"[*].name", "audit-log-maxage"), fails(ContainSubstring("extraArgs[1].name")))
	expect(workersMachines, HavePath("spec.template.spec.gpu", 2), isAnError(`did you mean "gpus"`))
	expect("machineDeployment/*/healthCheck", HavePath("kind", "x"), isAnError("no object has the role"))
	expect("controlPlane", HavePath(apiServerArgs, "audit-log-maxage"), isAnError("is a list"))
	expect(workersMachines, HavePath("spec.template.spec.gpus", "2"), isAnError("is a number"))
	expect(workersMachines, HaveField("Object", HavePath("spec.template.spec.gpus", 2)), isAnError("has to get the object itself"))
	expect(workersMachines, nil, isAnError("the matcher is nil"))
}

func TestNotRollOut(t *testing.T) {
	running := acme(t)
	expectOutcome(t, running.Topology(), NotRollOut("controlPlane"), isAnError("only an update"))

	updated, err := running.Update(t.Context(), classcheck.Variable("auditLog.keepDays", 7), classcheck.Variable("machineSize", "large"))
	NewWithT(t).Expect(updated, err).To(RollOut("controlPlane", "machineDeployment/apps"))

	expectOutcome(t, updated, NotRollOut("controlPlane"), fails(HavePrefix("want no rollout of controlPlane, got a rollout of controlPlane (")))
	expectOutcome(t, updated, NotRollOut("machineDeployment/*"), fails(ContainSubstring("got a rollout of machineDeployment/apps (")))
	expectOutcome(t, updated, NotRollOut("machineDeployment/training", "machinePool/*"), holds())
	expectOutcome(t, updated, NotRollOut("machineDeployment/trains"), isAnError("no object has the role"))
}

func TestAFailureNamesTheAuthorOfTheFieldThatDiffers(t *testing.T) {
	topology := acme(t, classcheck.Variable("auditLog.enabled", false)).Topology()
	const spec = "spec.template.spec"
	onlySizing := fails(And(ContainSubstring(`last written by patch "sizing"`), Not(MatchRegexp("nodeImage|accelerators"))))

	for _, matcher := range []types.GomegaMatcher{
		HavePath(spec, Include(map[string]any{"size": "small"})),
		HavePath("spec", HavePath("template.spec", HavePath("size", "small"))),
		HavePath(spec, HaveKeyWithValue("size", "small")),
		HavePath(spec, Not(HaveKey("size"))),
	} {
		expectOutcome(t, topology, HaveObject(trainingMachines, matcher), onlySizing)
	}
	expectOutcome(t, topology, HaveObject(trainingMachines, HavePath(spec, BeEmpty())), fails(MatchRegexp(`patch "sizing" \S+ wrote to size`)))

	const skipped = `patch "auditRetention" \S+ would have written it, but was skipped: enabledIf gives false, with auditLog.enabled = false`
	expectOutcome(t, topology, HaveObject("controlPlane", HavePath(apiServerArgs, HaveLen(2))), fails(MatchRegexp(skipped)))
	expectOutcome(t, topology, HaveObject("controlPlane", HavePath(apiServerArgs+"[0].value", "x")), fails(Not(ContainSubstring("auditRetention"))))
	expectOutcome(t, topology, HaveObject("machineDeployment/apps/infrastructure", HavePath(spec+".gpus", 1)),
		isAnError("would have written it, but its selector does not match this object"))
}
