package pool

import (
	"context"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	clusterctlcluster "sigs.k8s.io/cluster-api/cmd/clusterctl/client/cluster"
	clusterctlconfig "sigs.k8s.io/cluster-api/cmd/clusterctl/client/config"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// labelProviderCRDs labels the CRDs of Cluster API and of the test provider, as `clusterctl init` would
// have. It leaves the pool's CRDs as their manifests have them.
func (m *management) labelProviderCRDs() {
	GinkgoHelper()
	crds := &apiextensionsv1.CustomResourceDefinitionList{}
	Expect(m.client.List(ctx, crds)).To(Succeed())

	addLabel := client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"labels": {"`+clusterctlv1.ClusterctlLabel+`": ""}}}`))
	var group errgroup.Group
	for _, crd := range crds.Items {
		if !strings.HasSuffix(crd.Name, ".cluster.x-k8s.io") {
			continue
		}
		Expect(m.client.Patch(ctx, &crd, addLabel)).To(Succeed())

		// The first list of a kind takes a second, and the mover would list them one after another.
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(schema.GroupVersionKind{Group: crd.Spec.Group, Version: crd.Status.StoredVersions[0], Kind: crd.Spec.Names.ListKind})
		group.Go(func() error { return m.client.List(ctx, list) })
	}
	Expect(group.Wait()).To(Succeed())
}

// clusterctl returns clusterctl's client for a management cluster. It reads no configuration of the user's.
func (m *management) clusterctl() clusterctlcluster.Client {
	GinkgoHelper()
	reader := clusterctlconfig.NewMemoryReader()
	Expect(reader.Init(ctx, "")).To(Succeed())
	configuration := must(clusterctlconfig.New(ctx, "", clusterctlconfig.InjectReader(reader)))

	c := clusterctlcluster.New(clusterctlcluster.Kubeconfig{Path: m.kubeconfig}, configuration)
	Expect(c.ProviderInventory().EnsureCustomResourceDefinitions(ctx)).To(Succeed())
	return c
}

// move runs the mover of `clusterctl move`. The mover calls the hooks before it creates an object on
// the target, and before it resumes one there.
func move(namespace string, source, target *management, hooks ...clusterctlcluster.ResourceMutatorFunc) {
	GinkgoHelper()
	moveCtx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	const dryRun = false
	Expect(source.clusterctl().ObjectMover().Move(moveCtx, namespace, target.clusterctl(), dryRun, hooks...)).To(Succeed())
}
