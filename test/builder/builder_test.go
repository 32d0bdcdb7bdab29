package builder_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/model"
	. "github.com/classcheck/classcheck/matchers"
	"github.com/classcheck/classcheck/test/builder"
)

func TestKubernetesTakesEveryCRD(t *testing.T) {
	definitions := slices.Concat(
		builder.IonosCRDs(),
		builder.Generic(builder.V1Beta1).CRDs,
		builder.Generic(builder.V1Beta2).CRDs,
		builder.Typed(builder.V1Beta1).CRDs,
		builder.Typed(builder.V1Beta2).CRDs,
	)
	for _, definition := range definitions {
		NewWithT(t).Expect(crd.Validate(t.Context(), definition)).To(BeEmpty(), definition.Name)
	}
}

func TestCRDsMakesAKindAndItsTemplate(t *testing.T) {
	g := NewWithT(t)
	spec := &apiextensionsv1.JSONSchemaProps{Type: "object", Properties: map[string]apiextensionsv1.JSONSchemaProps{"size": {Type: "string"}}}
	object, template := builder.CRDs(schema.GroupVersionKind{Group: "example.com", Version: "v1alpha3", Kind: "Proxy"}, builder.V1Beta1, builder.Schema{Spec: spec})
	spec.Properties["size"] = apiextensionsv1.JSONSchemaProps{Type: "changed later"}

	const root = "spec.versions[0].schema.openAPIV3Schema.properties.spec.properties."
	g.Expect(object).To(And(HavePath("metadata.name", "proxies.example.com"), HavePath(root+"size.type", "string")))
	g.Expect(template).To(And(HavePath("spec.names.kind", "ProxyTemplate"), HavePath(root+"template.properties.spec.properties.size.type", "string")))
	g.Expect([]any{object, template}).To(HaveEach(HavePath("metadata.labels", map[string]string{"cluster.x-k8s.io/v1beta1": "v1alpha3"})))
}

func TestBranchesOfABuilderAreIndependent(t *testing.T) {
	g := NewWithT(t)
	// Three items leave room in a slice for a fourth, which two branches would share.
	trunk := builder.Class("demo", builder.Generic(builder.V1Beta2)).Worker("a").Worker("b").Worker("c")
	left := trunk.Worker("left")
	right := trunk.Worker("right")

	g.Expect(left.Build()).To(HavePath("spec.workers.machineDeployments[3].class", "left"))
	g.Expect(right.Build()).To(HavePath("spec.workers.machineDeployments[3].class", "right"))
	g.Expect(trunk.Build()).To(HavePath("spec.workers.machineDeployments", HaveLen(3)))
}

func TestBuiltObjectsShareNothing(t *testing.T) {
	g := NewWithT(t)
	given := map[string]string{"key": "given"}
	provider := builder.Generic(builder.V1Beta2)
	provider.InfrastructureCluster = provider.InfrastructureCluster.Set("tags", given)
	class := builder.Class("demo", provider).Worker("general").Variable(builder.Integer("n").Between(1, 2).Default(1)).
		Patch(builder.Patch("p").On(builder.WorkerMachines("general")).Add("/spec/x", given))
	cluster := builder.Cluster("one", "demo").Variable("n", given)
	first, err := builder.Objects(class, cluster)
	g.Expect(err).NotTo(HaveOccurred())
	want := model.JSON(first)

	// Change everything that the builders were given, and everything that they returned.
	given["key"] = "changed"
	provider.CRDs[0].Name = "changed"
	for _, object := range first {
		switch object := object.(type) {
		case *clusterv1.ClusterClass:
			definition := object.Spec.Patches[0].Definitions[0]
			definition.Selector.MatchResources.MachineDeploymentClass.Names[0] = "changed"
			definition.JSONPatches[0].Value.Raw[2] = 'X'
			*object.Spec.Variables[0].Schema.OpenAPIV3Schema.Minimum = 9
		case *clusterv1.Cluster:
			object.Spec.Topology.Variables[0].Value.Raw[2] = 'X'
			*object.Spec.Topology.ControlPlane.Replicas = 9
		case *apiextensionsv1.CustomResourceDefinition:
			clear(object.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties)
		case *unstructured.Unstructured:
			g.Expect(unstructured.SetNestedField(object.Object, "changed", "spec", "template", "spec", "tags", "key")).To(Succeed())
		}
	}
	g.Expect(builder.Objects(class, cluster)).To(WithTransform(model.JSON, Equal(want)))
}

// These types can be compared with == and used as keys of maps, which callers may rely on.
var _ = map[struct {
	builder.Setting
	builder.Source
	builder.Schema
}]bool{}

func TestBranchesShareNoMapsAndNoArguments(t *testing.T) {
	g := NewWithT(t)
	check := *workerCheck.DeepCopy()
	worker := builder.WorkerClass("gpu").Label("a", "trunk").HealthCheck(check)
	trunk := demo.ControlPlaneLabel("a", "trunk").WorkerClass(worker)
	first, err := trunk.Build()
	g.Expect(err).NotTo(HaveOccurred())
	want := first.DeepCopy()

	worker.Label("a", "branch")
	trunk.ControlPlaneLabel("a", "branch")
	*check.Checks.NodeStartupTimeoutSeconds = 1
	first.Spec.Workers.MachineDeployments[1].Metadata.Labels["a"] = "changed"
	g.Expect(trunk.Build()).To(Equal(want))
}

func TestEditsRunLastAndShareNothing(t *testing.T) {
	g := NewWithT(t)
	held := map[string]string{"key": "held"}
	class := demo.Edit(func(class *clusterv1.ClusterClass) { class.Labels = held }).Label("key", "method").
		Patch(onPlane.Remove("/a").Edit(func(patch *clusterv1.ClusterClassPatch) { patch.EnabledIf = "faulty" }))
	cluster := one.Edit(func(cluster *clusterv1.Cluster) { cluster.Labels = held }).
		Worker(builder.MachineDeployment("a", "b").Edit(func(worker *clusterv1.MachineDeploymentTopology) { worker.FailureDomain = "north" })).
		Pool(builder.MachinePool("a", "b").Edit(func(pool *clusterv1.MachinePoolTopology) { pool.Taints = taints }))
	template := anyKind.Annotation("a", "b").Edit(func(template *unstructured.Unstructured) { template.Object["extra"] = held })
	objects, err := builder.Objects(cluster, template, class)
	g.Expect(err).NotTo(HaveOccurred())
	held["key"] = "changed"

	g.Expect(objects[0]).To(And(
		HavePath("metadata.labels.key", "held"),
		HavePath("spec.topology.workers.machineDeployments[0].failureDomain", "north"),
		HavePath("spec.topology.workers.machinePools[0].taints", taints)))
	g.Expect(objects[1]).To(And(HavePath("extra.key", "held"), HavePath("spec.template.metadata.annotations.a", "b")))
	g.Expect(objects[2]).To(And(HavePath("metadata.labels.key", "held"), HavePath("spec.patches[0].enabledIf", "faulty")))
}

func TestPatchesReachWorkerClassesOfDifferentKinds(t *testing.T) {
	generic := builder.Generic(builder.V1Beta2)
	provider := builder.Typed(builder.V1Beta2)
	provider.CRDs = append(provider.CRDs, generic.CRDs...)
	selector := clusterv1.PatchSelector{APIVersion: "bootstrap.cluster.x-k8s.io/v1beta2", Kind: builder.TestBootstrapConfigTemplate}
	selector.MatchResources.MachineDeploymentClass = &clusterv1.PatchSelectorMatchMachineDeploymentClass{Names: []string{"general", "gpu"}}
	class := builder.Class("demo", provider).Worker("general", "spare").WorkerClass(builder.WorkerClass("gpu").Machine(generic.Machine)).
		Patch(builder.Patch("all").On(builder.WorkerMachines("*"), builder.Selector(selector)).Add("/spec/template/spec/number", 8))

	g := NewWithT(t)
	g.Expect(class.Build()).To(HavePath("spec.patches[0].definitions", HaveLen(3)))
	g.Expect(openBuilt(t, class, one.MachineDeployment("a", "general").MachineDeployment("b", "gpu")).Topology()).To(And(
		HaveObject("machineDeployment/b/infrastructure", HavePath("kind", builder.GenericInfrastructureMachineTemplate)),
		HaveObject("machineDeployment/*/infrastructure", HavePath("spec.template.spec.number", 8)),
		HaveObject("machineDeployment/*/bootstrap", HavePath("spec.template.spec.number", 8))))
}
