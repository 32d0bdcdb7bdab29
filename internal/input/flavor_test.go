package input

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/model"
)

// The documents of a plain Cluster.
const (
	plainCluster = `apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: shop}
spec:
  infrastructureRef: {apiGroup: acme.io, kind: Net, name: shop}
`
	shopNet = `apiVersion: acme.io/v1
kind: Net
metadata: {name: shop}
`
	shopWorkers = `apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: a}
spec:
  clusterName: shop
  template:
    spec:
      infrastructureRef: {apiGroup: acme.io, kind: NetTemplate, name: net}
`
)

// loadFlavor loads documents that have one plain Cluster.
func loadFlavor(t *testing.T, documents ...string) *Class {
	t.Helper()
	sources := sourcesOf(append(documents, plainNetCRDs)...)
	sources.PlainClusters = PlainClustersWithoutClass
	loaded, err := Load(sources)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return loaded.Clusters[0].Class
}

func TestAFlavorGivesItsObjectsRoles(t *testing.T) {
	g := NewWithT(t)
	for _, workers := range []string{shopWorkers, replaced(shopWorkers, "{name: a}", "{name: a, namespace: prod}")} {
		flavor := loadFlavor(t, plainCluster, shopNet, workers, netTemplate)
		g.Expect(flavor.Problems).To(BeEmpty())
		g.Expect(flavor.Members).To(HaveExactElements(
			HaveField("Role", model.RoleCluster),
			HaveField("Role", model.RoleInfrastructure),
			HaveField("Role", model.MachineDeployment("a")),
			HaveField("Role", model.MachineDeployment("a").Infrastructure()),
		))
	}
}

func TestAFlavorsReferencesHaveToResolve(t *testing.T) {
	for want, workers := range map[string]string{
		"the input has no NetTemplate default/nett": replaced(shopWorkers, "name: net}", "name: nett}"),
		"the input has no Cluster default/shpo":     replaced(shopWorkers, "clusterName: shop", "clusterName: shpo"),
		"this must be a template":                   replaced(shopWorkers, "NetTemplate, name: net", "Net, name: shop"),
	} {
		flavor := loadFlavor(t, plainCluster, shopNet, workers, netTemplate)
		NewWithT(t).Expect(problemTexts(flavor.Problems)).To(ConsistOf(ContainSubstring(want)))
	}
}

func TestAVersionInAnAPIGroupIsLeftToAdmission(t *testing.T) {
	flavor := loadFlavor(t, replaced(plainCluster, "acme.io", "acme.io/v1"), shopNet)
	NewWithT(t).Expect(flavor.Problems).To(BeEmpty())
}

func TestVersionSuffix(t *testing.T) {
	g := NewWithT(t)
	g.Expect(VersionSuffix("RKE2ControlPlaneTemplate")).To(Equal("+rke2r1"))
	g.Expect(VersionSuffix("KubeadmControlPlaneTemplate")).To(BeEmpty())
}
