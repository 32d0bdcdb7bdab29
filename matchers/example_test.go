package matchers_test

import (
	"context"
	"fmt"

	. "github.com/onsi/gomega"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck"
	. "github.com/classcheck/classcheck/matchers"
)

// g prints a failure, where a real test would fail.
var g = NewGomega(func(message string, _ ...int) { fmt.Println(message) })

// openAcme creates a Cluster of a small class with kubeadm. It has the workers apps, training and batch.
func openAcme(options ...classcheck.Option) (running *classcheck.Case, stop func() error) {
	input, err := classcheck.Load(classcheck.Sources{Files: []string{"../cmd/classcheck/testdata/acme"}})
	g.Expect(err).NotTo(HaveOccurred())
	env, err := classcheck.Start(context.Background(), classcheck.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	running, err = env.Open(context.Background(), input, options...)
	g.Expect(err).NotTo(HaveOccurred())
	return running, env.Stop
}

func ExampleAsType() {
	running, stop := openAcme()
	defer stop() //nolint:errcheck // Embedded servers always stop.

	fmt.Println(g.Expect(running.Topology()).To(HaveObject("machineDeployment/*", AsType[clusterv1.MachineDeployment](
		HaveField("Spec.Template.Spec.Version", "v1.34.1"),
		WithTransform(func(workers *clusterv1.MachineDeployment) int32 { return *workers.Spec.Replicas }, BeNumerically(">", 0)),
	))))
	// Output: true
}

// A struct and Include both compare as JSON, so neither minds that a number in an object is an int64.
func ExampleHavePath_itemOfAList() {
	running, stop := openAcme()
	defer stop() //nolint:errcheck // Embedded servers always stop.

	const arguments = "spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs"
	fmt.Println(g.Expect(running.Topology()).To(HaveObject("controlPlane",
		HavePath(arguments, ContainElement(bootstrapv1.Arg{Name: "audit-log-maxage", Value: new("30")})),
		HavePath(arguments, ContainElement(Include(map[string]any{"name": "audit-log-maxage"}))),
		HavePath(arguments+`[?@.name=="audit-log-maxage"].value`, "30"),
	)))
	// Output: true
}

// A failure names the patch that would have written the value, and says why it did not.
func ExampleHavePath_skippedPatch() {
	running, stop := openAcme(classcheck.UnsetVariable("adminCIDRs"))
	defer stop() //nolint:errcheck // Embedded servers always stop.

	g.Expect(running.Topology()).To(HaveObject("infrastructure", HavePath("spec.loadBalancer.allowedCIDRs", HaveLen(1))))
	// Output:
	// infrastructure (AcmeCluster):
	//     there is no spec.loadBalancer.allowedCIDRs: spec.loadBalancer has only scheme
	//         no patch wrote it
	//         patch "adminAccess" (../cmd/classcheck/testdata/acme/class.yaml:129) would have written it, but was skipped: enabledIf gives nothing, with adminCIDRs unset
}

func ExampleHaveNoObjectWith() {
	running, stop := openAcme()
	defer stop() //nolint:errcheck // Embedded servers always stop.

	// One of the two MachineDeployments has GPUs, so NotTo(HaveObject(…)) would not be the way to find it.
	g.Expect(running.Topology()).To(HaveNoObjectWith("machineDeployment/*/infrastructure", HavePath("spec.template.spec.gpus", 2)))
	// Output:
	// machineDeployment/training/infrastructure (AcmeMachineTemplate):
	//     spec.template.spec.gpus: want anything but 2
	//         last written by patch "accelerators" (../cmd/classcheck/testdata/acme/class.yaml:177)
}

func ExampleNotRollOut() {
	running, stop := openAcme()
	defer stop() //nolint:errcheck // Embedded servers always stop.

	updated, err := running.Update(context.Background(), classcheck.Variable("httpProxy", "http://proxy.example.org"))
	fmt.Println(g.Expect(updated, err).To(NotRollOut("controlPlane")))
	fmt.Println(updated.Rollouts())
	// Output:
	// true
	// [machineDeployment/apps machineDeployment/training machinePool/batch]
}
