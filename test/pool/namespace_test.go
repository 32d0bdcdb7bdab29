package pool

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	gomegatypes "github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

const (
	// minimalTopology is the smallest topology that the class demo accepts.
	minimalTopology = `{classRef: {name: demo}, version: v1.34.1, variables: [{name: image, value: linux}]}`
	// apiVersionLine is the first line of a ClusterPool or a ClusterClaim.
	apiVersionLine = "apiVersion: pool.classcheck.dev/v1alpha1\n"
)

// A testNamespace is the namespace of one spec. It has the class demo, and its pool is called ci.
type testNamespace struct{ *corev1.Namespace }

// newTestNamespace creates a namespace with these labels, and waits until its class can be used.
func newTestNamespace(labels map[string]string) testNamespace {
	GinkgoHelper()
	ns := testNamespace{&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "pool-", Labels: labels}}}
	Expect(admin.Create(ctx, ns.Namespace)).To(Succeed())

	class := mustCreate(ns.Name, readFile("../../cmd/classcheck/testdata/base/class.yaml"))[0]
	Eventually(read(&clusterv1.ClusterClass{ObjectMeta: ns.meta(class.GetName())})).Should(haveCondition("VariablesReady", "VariablesReady"))
	return ns
}

// meta returns the metadata of an object with this name in the namespace.
func (ns testNamespace) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: ns.Name, Name: name}
}

// createPool creates the pool from the fields of its spec, in YAML. The result has only the name; read fills in the rest.
func (ns testNamespace) createPool(spec string) *poolv1.ClusterPool {
	GinkgoHelper()
	mustCreate(ns.Name, apiVersionLine+"kind: ClusterPool\nmetadata: {name: ci}\nspec: {"+spec+"}")
	return &poolv1.ClusterPool{ObjectMeta: ns.meta("ci")}
}

// createClaim creates a claim on the pool, after applying the changes to it.
func (ns testNamespace) createClaim(name string, changes ...func(*poolv1.ClusterClaim)) *poolv1.ClusterClaim {
	GinkgoHelper()
	claim := &poolv1.ClusterClaim{ObjectMeta: ns.meta(name), Spec: poolv1.ClusterClaimSpec{ClusterPoolName: "ci"}}
	for _, change := range changes {
		change(claim)
	}
	Expect(admin.Create(ctx, claim)).To(Succeed())
	return claim
}

// waitForCluster waits until a claim has a Cluster, and returns that Cluster.
func (ns testNamespace) waitForCluster(claim *poolv1.ClusterClaim) *clusterv1.Cluster {
	GinkgoHelper()
	Eventually(read(claim)).Should(haveCondition(poolv1.Ready, "Bound"))
	return must(read(&clusterv1.Cluster{ObjectMeta: ns.meta(claim.Status.ClusterName)})())
}

// clusters lists the Clusters in the namespace.
func (ns testNamespace) clusters() []clusterv1.Cluster {
	GinkgoHelper()
	return ns.clustersOn(primary)
}

// clustersOn lists the Clusters in the namespace of this name on any management cluster.
func (ns testNamespace) clustersOn(m *management) []clusterv1.Cluster {
	GinkgoHelper()
	list := &clusterv1.ClusterList{}
	Expect(m.client.List(ctx, list, client.InNamespace(ns.Name))).To(Succeed())
	return list.Items
}

// read returns a function that brings an object up to date, for Eventually.
func read[T client.Object](object T) func() (T, error) {
	return readOn(primary, object)
}

// readOn is like read, for any management cluster.
func readOn[T client.Object](m *management, object T) func() (T, error) {
	return func() (T, error) { return object, m.client.Get(ctx, client.ObjectKeyFromObject(object), object) }
}

// existence returns a function that says whether an object is "there", "deleting" or "gone", for Eventually.
func existence(object client.Object) func() (string, error) {
	return func() (string, error) {
		_, err := read(object)()
		switch {
		case apierrors.IsNotFound(err):
			return "gone", nil
		case err != nil:
			return "", err
		case object.GetDeletionTimestamp() != nil:
			return "deleting", nil
		default:
			return "there", nil
		}
	}
}

// change sends a merge patch, which it formats as fmt.Sprintf does.
func change(object client.Object, patch string, arguments ...any) {
	GinkgoHelper()
	Expect(admin.Patch(ctx, object, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, patch, arguments...)))).To(Succeed())
}

// remove deletes an object, and waits until it is gone.
func remove(object client.Object, options ...client.DeleteOption) {
	GinkgoHelper()
	Expect(admin.Delete(ctx, object, options...)).To(Succeed())
	Eventually(existence(object)).Should(Equal("gone"))
}

// haveCondition matches an object with a condition of this type and reason, whose message has all the given texts.
func haveCondition(kind, reason string, inMessage ...string) gomegatypes.GomegaMatcher {
	matchers := []gomegatypes.GomegaMatcher{HaveField("Type", kind), HaveField("Reason", reason)}
	for _, text := range inMessage {
		matchers = append(matchers, HaveField("Message", ContainSubstring(text)))
	}
	return HaveField("Status.Conditions", ContainElement(And(matchers...)))
}

// haveAvailable matches a pool with this many available Clusters.
func haveAvailable(count int) gomegatypes.GomegaMatcher {
	return HaveField("Status.Available", BeEquivalentTo(count))
}
