package e2e

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/classcheck/classcheck"
	. "github.com/classcheck/classcheck/matchers"
	"github.com/classcheck/classcheck/test/builder"
)

// diskCRD returns the CRD of DiskMachineTemplate, with both versions. Its contract label names that of kind.
func diskCRD(kind schema.GroupVersionKind) *apiextensionsv1.CustomResourceDefinition {
	crdOf := func(kind schema.GroupVersionKind) *apiextensionsv1.CustomResourceDefinition {
		_, template := builder.CRDs(kind.GroupVersion().WithKind("DiskMachine"), builder.V1Beta2, builder.Schema{})
		return template
	}
	definition := crdOf(kind)
	definition.Spec.Versions = slices.Concat(crdOf(oldDisks).Spec.Versions, crdOf(newDisks).Spec.Versions)
	definition.Spec.Versions[0].Storage = false
	return definition
}

// diskClass returns an input whose workers use one version of DiskMachineTemplate. A patch writes the
// variable size to field. If edit is not nil, it changes the template first.
func diskClass(kind schema.GroupVersionKind, field string, edit func(builder.TemplateBuilder) builder.TemplateBuilder) *classcheck.Input {
	GinkgoHelper()
	provider := builder.Typed(builder.V1Beta2)
	provider.CRDs = append(provider.CRDs, diskCRD(kind))
	provider.Machine = builder.Template(kind.GroupVersion().String(), kind.Kind, "disk")
	if edit != nil {
		provider.Machine = edit(provider.Machine)
	}

	patch := builder.Patch("size").On(builder.WorkerMachines("general")).Add("/spec/template/spec/"+field, builder.FromVariable("size"))
	return built(demoCluster, demoClass(provider).Variable(builder.Integer("size").Default(2048)).Patch(patch))
}

var _ = Describe("A provider's own webhooks", ownServer, Ordered, ContinueOnFailure, func() {
	disks := classcheck.Provider{AddToScheme: addDisksToScheme, SetupWebhooks: setUpDiskWebhooks}
	var withDisks *classcheck.Env
	BeforeAll(func(ctx SpecContext) {
		withDisks = start(ctx, classcheck.Options{Backend: classcheck.Backend(*backend), Providers: []classcheck.Provider{disks}})
	})

	It("default a value", func(ctx SpecContext) {
		input := diskClass(newDisks, "giB", nil)
		Expect(withDisks.Apply(ctx, input)).To(HaveObject(workerMachines, HavePath("spec.template.spec", map[string]any{"giB": 2048, "bus": "virtio"})))
		Expect(env.Apply(ctx, input)).To(HaveObject(workerMachines, HaveNoPath("spec.template.spec.bus")))
	})

	It("refuse a value", func(ctx SpecContext) {
		_, err := withDisks.Apply(ctx, diskClass(newDisks, "giB", nil), classcheck.Variable("size", 13))
		Expect(err).To(BeRejected(classcheck.StageReconcile, workerMachines, "no disk has 13 GiB"))
	})

	It("judge an object of its own, with no class or Cluster", func(ctx SpecContext) {
		alone := func(giB int) *classcheck.Input {
			objects, err := builder.Objects(builder.Template(newDisks.GroupVersion().String(), newDisks.Kind, "disk").Set("giB", giB))
			Expect(err).NotTo(HaveOccurred())
			return load(classcheck.Sources{Objects: append(objects, diskCRD(newDisks)), AllObjects: true})
		}

		Expect(withDisks.Apply(ctx, alone(12))).To(HaveObject("other/DiskMachineTemplate/disk", HavePath("spec.template.spec.bus", "virtio")))
		Expect(withDisks.Apply(ctx, alone(13))).Error().To(BeRejected(classcheck.StageAdmit, "no disk has 13 GiB"))
	})

	It("convert what is patched in one version to the one that is stored", func(ctx SpecContext) {
		Expect(withDisks.Apply(ctx, diskClass(oldDisks, "miB", nil))).To(HaveObject(workerMachines,
			HavePath("apiVersion", newDisks.GroupVersion().String()), HavePath("spec.template.spec", map[string]any{"giB": 2, "bus": "virtio"})))
	})

	It("let the controller replace a template, and refuse an edit in place", func(ctx SpecContext) {
		running, err := withDisks.Open(ctx, diskClass(newDisks, "giB", nil))
		Expect(err).NotTo(HaveOccurred())
		defer running.Close()
		Expect(running.Update(ctx, classcheck.Variable("size", 4))).To(RollOut(worker))

		setBus := func(t builder.TemplateBuilder) builder.TemplateBuilder { return t.Set("bus", "scsi") }
		_, err = running.Update(ctx, classcheck.Classes(diskClass(newDisks, "giB", setBus)))
		Expect(err).To(BeRejected(classcheck.StageAdmit, "spec.template.spec.bus", "immutable"))
		Expect(err).To(MatchError(ContainSubstring("disk-v2")))
	})

	It("are called as the provider's manifests say", func(ctx SpecContext) {
		configured := disks
		configured.Manifests = []string{"testdata/disk-webhooks.yaml"}
		withManifests := start(ctx, classcheck.Options{Providers: []classcheck.Provider{configured}})
		Expect(withManifests.Apply(ctx, diskClass(newDisks, "giB", nil), classcheck.Variable("size", 13))).
			To(HaveObject(workerMachines, HavePath("spec.template.spec", map[string]any{"giB": 13, "bus": "virtio"})))

		configured.Manifests = []string{"testdata/v1beta1.yaml"}
		_, err := classcheck.Start(ctx, classcheck.Options{Providers: []classcheck.Provider{configured}})
		Expect(err).To(MatchError(ContainSubstring("there is no webhook configuration in testdata/v1beta1.yaml")))
	})
})
