package classcheck_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	clusterv1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/classcheck/classcheck"
)

func TestNilIsAnError(t *testing.T) {
	g := NewWithT(t)
	env := start(t)
	input := load(t, plainClass, oneCluster)
	errorOf := func(_ any, err error) error { return err }
	ctx := t.Context()

	g.Expect(errorOf(env.Apply(ctx, nil))).To(MatchError(HavePrefix("the Input is nil")))
	g.Expect(errorOf(env.Open(ctx, &classcheck.Input{}))).To(MatchError(HavePrefix("the Input is nil or empty")))
	g.Expect(errorOf(env.Apply(ctx, input, classcheck.Version("v1.35.0"), nil))).To(MatchError("option 2 of 2 is nil"))
	g.Expect(errorOf(env.Apply(ctx, input, classcheck.Classes(&classcheck.Input{})))).To(MatchError(ContainSubstring("option Classes")))
	g.Expect(errorOf(env.Apply(ctx, input, classcheck.EditCluster(nil)))).To(MatchError("EditCluster: the function is nil"))
	g.Expect(errorOf((*classcheck.Env)(nil).Apply(ctx, input))).To(MatchError(HavePrefix("the Env is nil")))
	g.Expect(errorOf(classcheck.Load(classcheck.Sources{Objects: []client.Object{(*corev1.Secret)(nil)}}))).To(MatchError(HaveSuffix("Objects[0]: it is nil")))
}

func TestErrorsNameTheOptionsOfGo(t *testing.T) {
	g := NewWithT(t)
	files := []string{"templates/clusterclass/clusterclass-ionos.yaml", "templates/clusterclass/cluster-template.yaml"}

	_, err := classcheck.Load(classcheck.Sources{Files: files})
	g.Expect(err).To(MatchError(And(ContainSubstring("Sources.Env"), Not(ContainSubstring("--")))))

	input, err := classcheck.Load(classcheck.Sources{Files: files, EnvFiles: []string{"templates/clusterclass/example.env"}})
	g.Expect(err).NotTo(HaveOccurred())
	_, err = start(t).Apply(t.Context(), input)
	g.Expect(err).To(MatchError(And(ContainSubstring("Sources.CRDs"), Not(ContainSubstring("--")))))
}

func TestIntoRefusesATypeThatWouldHideValues(t *testing.T) {
	g := NewWithT(t)
	topology, err := start(t).Apply(t.Context(), load(t, plainClass, oneCluster))
	g.Expect(err).NotTo(HaveOccurred())
	const worker = "machineDeployment/md-0"

	g.Expect(topology.Into(worker, &clusterv1.MachineSet{})).To(MatchError(HaveSuffix("the object is a MachineDeployment, and the Go type is v1beta2.MachineSet")))
	g.Expect(topology.Into(worker, &clusterv1beta1.MachineDeployment{})).To(MatchError(ContainSubstring("is stored as v1beta2")))
	g.Expect(topology.Into(worker, &struct{ corev1.Secret }{})).To(MatchError(ContainSubstring(`unknown field "spec"`)))
	g.Expect(topology.Into(worker, clusterv1.MachineDeployment{})).To(MatchError(ContainSubstring("want a pointer")))
	g.Expect(topology.Into(worker, &clusterv1.MachineDeploymentSpec{})).To(MatchError(HaveSuffix("the Go type is v1beta2.MachineDeploymentSpec")))
	g.Expect(topology.Into(worker, new(*clusterv1.MachinePool))).To(MatchError(HaveSuffix("leave out a * or an &")))
	g.Expect(topology.Into(worker, new(any))).To(MatchError(HaveSuffix("leave out a * or an &")))
	g.Expect((*classcheck.Topology)(nil).Into(worker, &clusterv1.MachineDeployment{})).To(MatchError(HavePrefix("the topology is nil")))
	var misplaced struct {
		Replicas int `json:"replicas"`
	}
	g.Expect(topology.Into(worker, &misplaced)).To(MatchError(HaveSuffix("a MachineDeployment has no field replicas")))
	g.Expect(topology.Into(worker, nil)).To(MatchError(ContainSubstring("want a pointer")))

	var part struct {
		Kind string `json:"kind"`
	}
	g.Expect(topology.Into(worker, &part)).To(Succeed())
	g.Expect(part.Kind).To(Equal("MachineDeployment"))
}
