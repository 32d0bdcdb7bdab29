package e2e

import (
	"context"
	"errors"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"github.com/classcheck/classcheck"
	"github.com/classcheck/classcheck/internal/engine/extension/extensiontest"
	. "github.com/classcheck/classcheck/matchers"
	"github.com/classcheck/classcheck/test/builder"
)

// The handlers of the three hooks that an external patch can name.
type (
	generator  = func(context.Context, *runtimehooksv1.GeneratePatchesRequest, *runtimehooksv1.GeneratePatchesResponse)
	discoverer = func(context.Context, *runtimehooksv1.DiscoverVariablesRequest, *runtimehooksv1.DiscoverVariablesResponse)
	validator  = func(context.Context, *runtimehooksv1.ValidateTopologyRequest, *runtimehooksv1.ValidateTopologyResponse)
)

// withExternalPatch returns an input whose class starts with an external patch that calls the handler generate.
// If that is disks.storage, an inline patch then appends to the list that it made.
func withExternalPatch(generate string, extensions ...classcheck.Extension) *classcheck.Input {
	GinkgoHelper()
	inline := builder.Patch("spare").EnabledIf(`{{ eq "disks.storage" "`+generate+`" }}`).
		On(builder.WorkerMachines("general")).Add("/spec/template/spec/words/-", "spare")
	external := builder.ExternalPatch("storage", clusterv1.ExternalPatchDefinition{
		DiscoverVariablesExtension: "variables.storage",
		GeneratePatchesExtension:   generate,
		ValidateTopologyExtension:  "limit.storage",
		Settings:                   map[string]string{"bus": "nvme"},
	})

	objects, err := builder.Objects(
		demoCluster.MachineDeployment("large", "general", builder.Override("disks", 3)),
		demoClass(builder.Typed(builder.V1Beta2)).Patch(external).Patch(inline))
	Expect(err).NotTo(HaveOccurred())
	return load(classcheck.Sources{Objects: objects, Extensions: extensions})
}

// beUnjudged matches an error that has all these texts and is no rejection: the input could not be judged.
func beUnjudged(texts ...string) OmegaMatcher {
	isRejection := func(err error) bool {
		_, ok := errors.AsType[*classcheck.RejectedError](err)
		return ok
	}
	matchers := []OmegaMatcher{Not(Satisfy(isRejection))}
	for _, text := range texts {
		matchers = append(matchers, MatchError(ContainSubstring(text)))
	}
	return And(matchers...)
}

// inProcess returns the extension storage as Go functions, with these handlers for GeneratePatches.
func inProcess(generators map[string]generator) classcheck.Extension {
	return classcheck.Extension{
		Name:              "storage",
		GeneratePatches:   generators,
		DiscoverVariables: map[string]discoverer{"variables": extensiontest.Variables},
		ValidateTopology:  map[string]validator{"limit": extensiontest.Limit},
	}
}

var _ = Describe("A Runtime Extension", ownServer, func() {
	var server *extensiontest.Server
	var remote classcheck.Extension
	BeforeEach(func(ctx SpecContext) {
		var err error
		server, err = extensiontest.Start(ctx)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(server.Stop)
		remote = classcheck.Extension{Name: "storage", URL: server.URL, CABundle: server.CABundle}
	})

	DescribeTable("supplies a variable, a patch and a check",
		func(ctx SpecContext, choose func() classcheck.Extension) {
			storage := choose()
			storage.Settings = map[string]string{"bus": "scsi", "zone": "a"}
			running := open(ctx, withExternalPatch("disks.storage", storage))
			Expect(running.Topology()).To(And(
				HaveObject(workerMachines, HavePath("spec.template.spec.words", []string{"disk-0", "spare"}),
					HavePath("spec.template.spec.text", "nvme in a")),
				HaveObject(largeMachines, HavePath("spec.template.spec.words", HaveLen(4)))))
			Expect(HaveObject(workerMachines, HavePath("spec.template.spec.words[0]", "other")).FailureMessage(running.Topology())).To(ContainSubstring(`patch "storage"`))

			Expect(running.Update(ctx, classcheck.Variable("disks", 2))).To(RollOut(worker))
			_, err := running.Update(ctx, classcheck.Variable("disks", "two"))
			Expect(err).To(BeRejected(classcheck.StageAdmit, "disks", "integer"))
			_, err = running.Update(ctx, classcheck.Variable("disks", 9))
			Expect(err).To(BeRejected(classcheck.StageReconcile, `patch "storage": limit.storage answers Failure: a machine has 8 slots`))
		},
		Entry("at a URL", func() classcheck.Extension { return remote }),
		Entry("in the process", func() classcheck.Extension { return inProcess(map[string]generator{"disks": extensiontest.Disks}) }))

	DescribeTable("leads to a clear error if it",
		func(ctx SpecContext, generate string, prepare func(), outcome OmegaMatcher) {
			if prepare != nil {
				prepare()
			}
			_, err := env.Apply(ctx, withExternalPatch(generate, remote))
			Expect(err).To(outcome)
		},
		Entry("is down", "disks.storage", func() { server.Stop() }, beUnjudged(`patch "storage"`, "discovering extension storage", "cannot be reached")),
		Entry("is untrusted", "disks.storage", func() { remote.CABundle = nil }, beUnjudged("is not trusted", "unknown authority")),
		Entry("is at another path", "disks.storage", func() { remote.URL += "/other" }, beUnjudged("/other/hooks.runtime.cluster.x-k8s.io/v1alpha1/discovery answers 404")),
		Entry("is slow", "slow.storage", nil, beUnjudged("calling slow.storage: no answer within its time-out of 1s")),
		Entry("was not named", "disks.other", nil, beUnjudged("say where extension other runs in Sources.Extensions")),
		Entry("answers Failure, which no policy ignores", "failing.storage", nil, BeRejected(classcheck.StageReconcile, "failing.storage answers Failure: out of disks")),
		Entry("lacks the handler", "disk.storage", nil, beRejectedSaying(classcheck.StageReconcile, `has no handler "disk"`, `did you mean "disks"?`)),
		Entry("has the handler for another hook", "limit.storage", nil, BeRejected(classcheck.StageReconcile, "is a handler for ValidateTopology")),
		Entry("is named without its handler", "storage", nil, BeRejected(classcheck.StageReconcile, "must be HANDLER.EXTENSION")))

	It("is passed over, with a warning, if its failure policy says so", func(ctx SpecContext) {
		topology, err := env.Apply(ctx, withExternalPatch("optional.storage", remote))
		Expect(topology, err).To(HaveObject(workerMachines, HaveNoPath("spec.template.spec.words")))
		Expect(topology.Warnings()).To(ConsistOf(HaveField("Message", ContainSubstring("its failure policy is Ignore"))))
	})

	// answering returns a handler that answers with this patch for every template that Disks would patch.
	answering := func(kind runtimehooksv1.PatchType, patch string) generator {
		return func(ctx context.Context, request *runtimehooksv1.GeneratePatchesRequest, response *runtimehooksv1.GeneratePatchesResponse) {
			extensiontest.Disks(ctx, request, response)
			for i := range response.Items {
				response.Items[i].PatchType = kind
				response.Items[i].Patch = []byte(patch)
			}
		}
	}
	panicking := func(context.Context, *runtimehooksv1.GeneratePatchesRequest, *runtimehooksv1.GeneratePatchesResponse) {
		panic("oops")
	}
	DescribeTable("is blamed for",
		func(ctx SpecContext, handler generator, outcome OmegaMatcher) {
			_, err := env.Apply(ctx, withExternalPatch("odd.storage", inProcess(map[string]generator{"odd": handler})))
			Expect(err).To(outcome)
		},
		Entry("a value in a merge patch that the CRD refuses", answering(runtimehooksv1.JSONMergePatchType, `{"spec": {"template": {"spec": {"tier": "gold"}}}}`),
			BeRejected(classcheck.StageReconcile, `patch "storage": spec.template.spec.tier: Unsupported value`)),
		Entry("a patch that does not apply", answering(runtimehooksv1.JSONPatchType, `[{"op": "move", "from": "/spec/a", "path": "/spec/b"}]`),
			BeRejected(classcheck.StageReconcile, `patch "storage"`, "the extension's answer does not apply")),
		Entry("a panic", panicking, beUnjudged("calling odd.storage: the handler panics: oops")))
})
