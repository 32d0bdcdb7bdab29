package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck"
	. "github.com/classcheck/classcheck/matchers"
)

var _ = Describe("A v1beta1 class on kubeadm", func() {
	const maxAge = `spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs[?@.name=="audit-log-maxage"].value`
	var input *classcheck.Input
	BeforeEach(func() {
		input = load(classcheck.Sources{Files: []string{"testdata/v1beta1.yaml"}, CRDs: []string{"../../config/crd/typed"}})
	})

	It("is patched in v1beta1 and stored in v1beta2", func(ctx SpecContext) {
		Expect(env.Apply(ctx, input)).To(And(
			HaveObject("cluster", HavePath("spec.topology.classRef.name", "legacy")),
			HaveObject("controlPlane", HavePath("apiVersion", "controlplane.cluster.x-k8s.io/v1beta2"), HavePath(maxAge, "30")),
			HaveObject("controlPlane/healthCheck", HavePath("spec.checks.nodeStartupTimeoutSeconds", 900)),
			HaveObject("machinePool/mp-0/bootstrap", HavePath("kind", "KubeadmConfig"), HavePath("spec.preKubeadmCommands", []string{"true"}))))
	})

	It("takes an update", func(ctx SpecContext) {
		Expect(open(ctx, input).Update(ctx, classcheck.Variable("keepDays", 7))).To(HaveObject("controlPlane", HavePath(maxAge, "7")))
	})

	It("meets kubeadm's own webhook", ownServer, func(ctx SpecContext) {
		_, err := env.Apply(ctx, input, classcheck.Variable("extraFile", "/etc/motd"))
		Expect(err).To(BeRejected(classcheck.StageReconcile, "v1beta1.yaml:", `patch "extraFile"`, "path property must be unique"))
	})
})
