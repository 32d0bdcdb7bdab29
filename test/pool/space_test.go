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
	bare = `{classRef: {name: demo}, version: v1.34.1, variables: [{name: image, value: linux}]}`
	head = "apiVersion: pool.classcheck.dev/v1alpha1\n"
)

// A space is a namespace with the class demo. Its pool is called ci.
type space struct{ *corev1.Namespace }

func newSpace(labels map[string]string) space {
	GinkgoHelper()
	s := space{&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "pool-", Labels: labels}}}
	Expect(admin.Create(ctx, s.Namespace)).To(Succeed())
	class := apply(s.Name, file("../../cmd/classcheck/testdata/base/class.yaml"))[0]
	Eventually(read(&clusterv1.ClusterClass{ObjectMeta: s.meta(class.GetName())})).Should(haveCondition("VariablesReady", "VariablesReady"))
	return s
}

func (s space) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: s.Name, Name: name}
}

func (s space) pool(spec string) *poolv1.ClusterPool {
	GinkgoHelper()
	apply(s.Name, head+"kind: ClusterPool\nmetadata: {name: ci}\nspec: {"+spec+"}")
	return &poolv1.ClusterPool{ObjectMeta: s.meta("ci")}
}

func (s space) claim(name string, changes ...func(*poolv1.ClusterClaim)) *poolv1.ClusterClaim {
	GinkgoHelper()
	claim := &poolv1.ClusterClaim{ObjectMeta: s.meta(name), Spec: poolv1.ClusterClaimSpec{ClusterPoolName: "ci"}}
	for _, change := range changes {
		change(claim)
	}
	Expect(admin.Create(ctx, claim)).To(Succeed())
	return claim
}

// bound waits for a claim's Cluster.
func (s space) bound(claim *poolv1.ClusterClaim) *clusterv1.Cluster {
	GinkgoHelper()
	Eventually(read(claim)).Should(haveCondition(poolv1.Ready, "Bound"))
	return must(read(&clusterv1.Cluster{ObjectMeta: s.meta(claim.Status.ClusterName)})())
}

func (s space) clusters() []clusterv1.Cluster {
	GinkgoHelper()
	list := &clusterv1.ClusterList{}
	Expect(admin.List(ctx, list, client.InNamespace(s.Name))).To(Succeed())
	return list.Items
}

// read returns a function that brings an object up to date, for Eventually.
func read[T client.Object](object T) func() (T, error) {
	return func() (T, error) { return object, admin.Get(ctx, client.ObjectKeyFromObject(object), object) }
}

// fate returns a function that says "there", "deleting" or "gone".
func fate(object client.Object) func() (string, error) {
	return func() (string, error) {
		if _, err := read(object)(); apierrors.IsNotFound(err) {
			return "gone", nil
		} else if err != nil || object.GetDeletionTimestamp() != nil {
			return "deleting", err
		}
		return "there", nil
	}
}

func change(object client.Object, patch string, arguments ...any) {
	GinkgoHelper()
	Expect(admin.Patch(ctx, object, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, patch, arguments...)))).To(Succeed())
}

// remove deletes an object, and waits until it is gone.
func remove(object client.Object, options ...client.DeleteOption) {
	GinkgoHelper()
	Expect(admin.Delete(ctx, object, options...)).To(Succeed())
	Eventually(fate(object)).Should(Equal("gone"))
}

func haveCondition(kind, reason string, inMessage ...string) gomegatypes.GomegaMatcher {
	matchers := []gomegatypes.GomegaMatcher{HaveField("Type", kind), HaveField("Reason", reason)}
	for _, text := range inMessage {
		matchers = append(matchers, HaveField("Message", ContainSubstring(text)))
	}
	return HaveField("Status.Conditions", ContainElement(And(matchers...)))
}

func haveAvailable(count int) gomegatypes.GomegaMatcher {
	return HaveField("Status.Available", BeEquivalentTo(count))
}
