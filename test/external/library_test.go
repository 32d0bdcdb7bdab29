//go:build external

package provider

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/classcheck/classcheck"
	. "github.com/classcheck/classcheck/matchers"
	"github.com/classcheck/classcheck/test/builder"
)

// machineTemplate stands for the Go type that a provider has for its machine template.
type machineTemplate struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Template struct {
			Spec struct {
				Number int    `json:"number"`
				Text   string `json:"text"`
			} `json:"spec"`
		} `json:"template"`
	} `json:"spec"`
}

// pair stands for the Go type of an item in one of the provider's lists.
type pair struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

var _ = Describe("A provider's class", Ordered, func() {
	const (
		machines    = "machineDeployment/md-0/infrastructure"
		allMachines = "machineDeployment/*/infrastructure"
	)
	var env *classcheck.Env
	var input *classcheck.Input

	BeforeAll(func(ctx SpecContext) {
		disk := clusterv1.JSONSchemaProps{Type: "object", Properties: map[string]clusterv1.JSONSchemaProps{"size": {Type: "integer"}, "type": {Type: "string"}}}
		class := builder.Class("demo", builder.Typed(builder.V1Beta2)).Worker("general").
			Variable(builder.Variable("disk", disk).Default(map[string]any{"size": 20, "type": "ssd"}), builder.Boolean("gpu").Default(false)).
			Patch(builder.Patch("disk").On(builder.WorkerMachines("general")).
				Add("/spec/template/spec/number", builder.FromVariable("disk.size")).
				Add("/spec/template/spec/text", builder.FromVariable("disk.type")).
				Add("/spec/template/spec/pairs", []pair{{Name: "bus", Value: "virtio"}})).
			Patch(builder.Patch("gpu").EnabledIf("{{ .gpu }}").On(builder.WorkerMachines("general")).Add("/spec/template/spec/flag", true))
		objects, err := builder.Objects(class, builder.Cluster("one", "demo").MachineDeployment("md-0", "general").MachineDeployment("md-1", "general"))
		Expect(err).NotTo(HaveOccurred())
		input, err = classcheck.Load(classcheck.Sources{Objects: objects})
		Expect(err).NotTo(HaveOccurred())

		env, err = classcheck.Start(ctx, classcheck.Options{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(env.Stop)
	})

	It("gives objects in the provider's own types", func(ctx SpecContext) {
		topology, err := env.Apply(ctx, input)
		Expect(err).NotTo(HaveOccurred())

		var template machineTemplate
		Expect(topology.Into(machines, &template)).To(Succeed())
		Expect(template.Spec.Template.Spec.Number).To(Equal(20))

		Expect(topology).To(HaveObject(allMachines,
			AsType[machineTemplate](HaveField("Spec.Template.Spec.Text", "ssd")),
			WithTransform((*unstructured.Unstructured).GetNamespace, Equal("default")),
			HavePath("spec.template.spec.pairs", ContainElement(pair{Name: "bus", Value: "virtio"}))))
	})

	It("says what does not happen", func(ctx SpecContext) {
		running, err := env.Open(ctx, input)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(running.Close)

		Expect(running.Topology()).To(HaveNoObjectWith(allMachines, HavePath("spec.template.spec.flag", true)))
		Expect(running.Update(ctx, classcheck.Variable("gpu", true))).To(NotRollOut("controlPlane"))
	})

	It("takes small changes", func(ctx SpecContext) {
		inZoneB := classcheck.EditCluster(func(cluster *clusterv1.Cluster) {
			cluster.Spec.Topology.Workers.MachineDeployments[0].FailureDomain = "b"
		})

		Expect(env.Apply(ctx, input, classcheck.Variable("disk.size", 50), inZoneB)).To(And(
			HaveObject(machines, HavePath("spec.template.spec", Include(map[string]any{"number": 50, "text": "ssd"}))),
			HaveObject("machineDeployment/md-0", HavePath("spec.template.spec.failureDomain", "b"))))
	})

	It("has objects judged without a class", func(ctx SpecContext) {
		identity := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"user": "admin"}}}
		identity.SetGroupVersionKind(schema.GroupVersionKind{Group: "acme.example.com", Version: "v1", Kind: "Identity"})
		identity.SetName("admin")
		definition, _ := builder.CRDs(identity.GroupVersionKind(), builder.V1Beta2, builder.Schema{})

		alone, err := classcheck.Load(classcheck.Sources{Objects: []client.Object{definition, identity}, AllObjects: true})
		Expect(err).NotTo(HaveOccurred())
		Expect(env.Apply(ctx, alone)).To(HaveObject("other/Identity/admin", HavePath("spec.user", "admin")))
	})

	It("is led to the cause of a failure", func(ctx SpecContext) {
		failure := InterceptGomegaFailure(func() {
			Expect(env.Apply(ctx, input)).To(HaveObject(machines, HavePath("spec.template.spec.flag", true)))
		})
		Expect(failure).To(MatchError(ContainSubstring(`patch "gpu" would have written it, but was skipped: enabledIf gives false, with gpu = false`)))

		_, err := classcheck.Load(classcheck.Sources{Files: []string{"templates/clusterclass/cluster-template.yaml"}})
		Expect(err).To(MatchError(ContainSubstring("give it in Sources.Env")))
		Expect(env.Apply(ctx, input, nil)).Error().To(MatchError("option 1 of 1 is nil"))
	})
})
