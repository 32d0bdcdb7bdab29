//go:build external

package provider

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck"
	. "github.com/classcheck/classcheck/matchers"
	"github.com/classcheck/classcheck/test/builder"
)

var _ = Describe("The builder", func() {
	provider := builder.Typed(builder.V1Beta2)

	It("makes a shared class with a worker class for GPUs", func(ctx SpecContext) {
		taint := clusterv1.MachineTaint{Key: "gpu", Effect: "NoSchedule", Propagation: "Always"}
		class := builder.Class("demo", provider).InNamespace("classes").
			ControlPlaneNodeDrainTimeout(60).
			WorkerClass(builder.WorkerClass("gpu").Machine(provider.Machine.Named("gpu").Set("number", 16)).Taint(taint))
		cluster := builder.Cluster("one", "demo").InNamespace("team").ClassNamespace("classes").
			Worker(builder.MachineDeployment("md-0", "gpu").Replicas(3)).
			Edit(func(cluster *clusterv1.Cluster) {
				cluster.Spec.Topology.ControlPlane.Metadata.Labels = map[string]string{"team": "ml"}
			})
		objects, err := builder.Objects(class, cluster)
		Expect(err).NotTo(HaveOccurred())
		input, err := classcheck.Load(classcheck.Sources{Objects: objects})
		Expect(err).NotTo(HaveOccurred())

		env, err := classcheck.Start(ctx, classcheck.Options{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(env.Stop)

		Expect(env.Apply(ctx, input)).To(And(
			HaveObject("controlPlane",
				HavePath("metadata.labels.team", "ml"),
				HavePath("spec.machineTemplate.spec.deletion.nodeDrainTimeoutSeconds", 60)),
			HaveObject("machineDeployment/md-0", HavePath("spec.replicas", 3), HavePath("spec.template.spec.taints[0].key", "gpu")),
			HaveObject("machineDeployment/md-0/infrastructure", HavePath("spec.template.spec.number", 16))))
	})

	It("names the call that made a mistake", func() {
		class := builder.Class("demo", provider).Worker("general").
			Patch(builder.Patch("disk").On(builder.WorkerMachines("general")).
				Add("/spec/template/spec/words", []any{builder.FromVariable("disk")}))

		Expect(builder.Objects(class)).Error().To(MatchError(ContainSubstring(`patch disk: Add("/spec/template/spec/words"): FromVariable`)))
	})
})
