package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/classcheck/classcheck"
	. "github.com/classcheck/classcheck/matchers"
	"github.com/classcheck/classcheck/test/builder"
)

// identityKind belongs to no class.
var identityKind = schema.GroupVersionKind{Group: "acme.example.com", Version: "v1", Kind: "Identity"}

// newIdentity returns an object of that kind, called admin.
func newIdentity() *unstructured.Unstructured {
	identity := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"user": "admin"}}}
	identity.SetGroupVersionKind(identityKind)
	identity.SetName("admin")
	return identity
}

var _ = Describe("Objects outside the class", ownServer, func() {
	identityCRD, _ := builder.CRDs(identityKind, builder.V1Beta2, builder.Schema{})
	settings := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "settings"}, Data: map[string]string{"a": "b"}}
	withDemo := func(objects ...client.Object) []client.Object {
		GinkgoHelper()
		demo, err := builder.Objects(demoCluster, demoClass(builder.Typed(builder.V1Beta2)))
		Expect(err).NotTo(HaveOccurred())
		return append(demo, objects...)
	}

	It("are in the warnings unless they are asked for", func(ctx SpecContext) {
		topology, err := env.Apply(ctx, load(classcheck.Sources{Objects: withDemo(identityCRD, newIdentity())}))
		Expect(err).NotTo(HaveOccurred())
		Expect(topology.Warnings()).To(ConsistOf(And(HaveField("Object", "Identity admin"), HaveField("Message", ContainSubstring("AllObjects")))))
	})

	It("are sent beside the Cluster in every case, and outlast an update", func(ctx SpecContext) {
		input := load(classcheck.Sources{Objects: withDemo(identityCRD, newIdentity(), settings), AllObjects: true})
		Expect(env.Apply(ctx, input)).To(HaveObject("other/ConfigMap/settings", HavePath("data.a", "b")))

		updated, err := open(ctx, input).Update(ctx, classcheck.Replicas("controlPlane", 3))
		Expect(updated, err).To(And(HaveObject("other/Identity/admin", HavePath("spec.user", "admin")), RollOutNothing()))
		Expect(updated.Warnings()).To(BeEmpty())
	})

	It("may have a CRD whose plural is not the one that Cluster API would guess", func(ctx SpecContext) {
		renamed := identityCRD.DeepCopy()
		renamed.Spec.Names.Plural = "identitys"
		renamed.Name = "identitys." + identityKind.Group

		// The cases share a server, on which each CRD has to take the place of the last.
		for _, crd := range []client.Object{identityCRD, renamed, identityCRD} {
			input := load(classcheck.Sources{Objects: []client.Object{crd, newIdentity()}, AllObjects: true})
			Expect(env.Apply(ctx, input)).To(HaveObject("other/Identity/admin"))
		}
	})

	It("are stored and refused as Kubernetes does it, if they are Secrets", func(ctx SpecContext) {
		withKey := func(key string) *classcheck.Input {
			secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "token"}, StringData: map[string]string{key: "b"}}
			return load(classcheck.Sources{Objects: []client.Object{secret}, AllObjects: true})
		}
		Expect(env.Apply(ctx, withKey("a"))).To(HaveObject("other/Secret/token", HavePath("data.a", "Yg==")))
		Expect(env.Apply(ctx, withKey("a b"))).Error().To(MatchError(ContainSubstring("a valid config key must consist of")))
	})

	It("can be made by the spec's own client, with only CRDs in the input", func(ctx SpecContext) {
		running := open(ctx, load(classcheck.Sources{Objects: []client.Object{identityCRD}, AllObjects: true}))
		c, err := client.New(running.RESTConfig(), client.Options{})
		Expect(err).NotTo(HaveOccurred())

		Expect(client.NewNamespacedClient(c, "default").Create(ctx, newIdentity())).To(Succeed())
		Expect(running.Update(ctx, classcheck.Version("v1.35.0"))).Error().To(MatchError(ContainSubstring("no Cluster to update")))
	})
})
