package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck"
	. "github.com/classcheck/classcheck/matchers"
	"github.com/classcheck/classcheck/test/builder"
)

var _ = Describe("EditCluster", func() {
	addLabel := classcheck.EditCluster(func(cluster *clusterv1.Cluster) {
		cluster.Spec.Topology.ControlPlane.Metadata.Labels = map[string]string{"team": "web"}
	})
	hasLabel := HaveObject("controlPlane", HavePath("metadata.labels.team", "web"))

	It("changes a new Cluster and a running one", func(ctx SpecContext) {
		input := built(demoCluster, demoClass(builder.Typed(builder.V1Beta2)))
		Expect(env.Apply(ctx, input, addLabel)).To(hasLabel)

		running := open(ctx, input)
		Expect(running.Update(ctx, classcheck.EditCluster(func(*clusterv1.Cluster) { panic("oh") }))).Error().To(MatchError("EditCluster: the function panicked: oh"))
		Expect(running.Update(ctx, addLabel)).To(hasLabel)
	})

	It("converts a Cluster that is written in v1beta1", ownServer, func(ctx SpecContext) {
		input := load(classcheck.Sources{Files: []string{"testdata/v1beta1.yaml"}, CRDs: []string{"../../config/crd/typed"}})
		Expect(env.Apply(ctx, input, addLabel)).To(hasLabel)
		Expect(open(ctx, input).Update(ctx, addLabel)).To(And(hasLabel, RollOutNothing()))
	})
})
