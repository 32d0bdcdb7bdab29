package diff

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// The documents from which the tests put both sides together.
const (
	webClass = `apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: web}
spec:
  infrastructure:
    templateRef: {apiVersion: acme.io/v1, kind: NetTemplate, name: net}
  variables:
  - {name: cores, schema: {openAPIV3Schema: {type: integer, default: 2}}}
  - {name: disk, schema: {openAPIV3Schema: {type: object, properties: {size: {default: 10}, kind: {default: ssd}}}}}
`
	netTemplate = `apiVersion: acme.io/v1
kind: NetTemplate
metadata: {name: net}
spec: {template: {spec: {}}}
`
	bareCluster = `apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: shop}
`
	shopCluster = bareCluster + `spec:
  topology:
    classRef: {name: web}
    version: v1.34.1
`
)

var (
	wholeClass  = joined(webClass, netTemplate)
	blogCluster = strings.Replace(shopCluster, "shop", "blog", 1)
)

func joined(documents ...string) string { return strings.Join(documents, "---\n") }

// dumped returns a Cluster as a server in a namespace gives it, with the labels of Flux and of a team.
func dumped(cluster, namespace string) string {
	labels := "{topology.cluster.x-k8s.io/owned: '', kustomize.toolkit.fluxcd.io/name: fleet, team: red}"
	return strings.Replace(cluster, "metadata: {", "metadata: {namespace: "+namespace+", labels: "+labels+", ", 1)
}

// sourcesOf returns sources that have a text in a file.
func sourcesOf(t *testing.T, text string) input.Sources {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input.yaml")
	NewWithT(t).Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return input.Sources{Files: []string{path}, AllowMissingCRDs: true}
}

func mustLoad(t *testing.T, base, next string) (before, after *input.Input) {
	t.Helper()
	sides, err := Load(sourcesOf(t, base), sourcesOf(t, next), false)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return sides.Before, sides.After
}

func clusterNames(side *input.Input) string {
	var names []string
	for _, cluster := range side.Clusters {
		names = append(names, cluster.FullName())
	}
	return strings.Join(names, " ")
}

func TestWhichClustersEachSideHas(t *testing.T) {
	for name, test := range map[string]struct {
		base, next    string
		before, after string
		notice        string
	}{
		"the base's Cluster gets a new class": {
			base: joined(wholeClass, shopCluster), next: wholeClass, before: "default/shop", after: "default/shop",
		},
		"a second Cluster is created": {
			base: joined(wholeClass, shopCluster), next: joined(wholeClass, blogCluster), before: "default/shop", after: "default/blog default/shop",
			notice: "Cluster shop is only in the base",
		},
		"a base with only the class has the Cluster running": {
			base: wholeClass, next: joined(wholeClass, shopCluster), before: "default/shop", after: "default/shop",
		},
		"a base without the class has not": {
			base: netTemplate, next: joined(wholeClass, shopCluster), after: "default/shop",
		},
		"a dump is running": {
			base: joined(wholeClass, shopCluster), next: joined(wholeClass, dumped(blogCluster, "east"), shopCluster),
			before: "default/shop east/blog", after: "default/shop east/blog",
		},
		"a manifest without a namespace goes to each namesake": {
			base: joined(wholeClass, dumped(shopCluster, "east"), dumped(shopCluster, "west")), next: joined(wholeClass, shopCluster),
			before: "east/shop west/shop", after: "east/shop west/shop",
		},
		"a dump of an unknown class is left out": {
			base: netTemplate, next: dumped(shopCluster, "east"), before: "east/shop", notice: "neither side has ClusterClass east/web",
		},
		"a Cluster that loses its topology stays in sight": {
			base: joined(wholeClass, shopCluster), next: joined(wholeClass, bareCluster), before: "default/shop", after: "default/shop",
		},
		"a template that is left out stays": {
			base: joined(wholeClass, shopCluster), next: webClass, before: "default/shop", after: "default/shop",
			notice: "NetTemplate net is only in the base; it stays, since applying deletes nothing, and ClusterClass web still needs it",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			before, after := mustLoad(t, test.base, test.next)
			g.Expect(clusterNames(before)).To(Equal(test.before))
			g.Expect(clusterNames(after)).To(Equal(test.after))

			if test.notice == "" {
				g.Expect(after.Notices).To(BeEmpty())
				return
			}
			g.Expect(after.Notices).To(ConsistOf(HaveField("Message", ContainSubstring(test.notice))))
		})
	}
}

func TestARunningClusterCannotTakeAClass(t *testing.T) {
	g := NewWithT(t)
	_, after := mustLoad(t, bareCluster, joined(wholeClass, shopCluster))
	g.Expect(after.Clusters[0].Problems).To(ConsistOf(HaveField("Message", ContainSubstring("lets no running one take a class"))))

	annotation := "annotations: {unsafe.topology.cluster.x-k8s.io/disable-update-class-name-check: ''}, "
	_, after = mustLoad(t, bareCluster, joined(wholeClass, strings.Replace(shopCluster, "metadata: {", "metadata: {"+annotation, 1)))
	g.Expect(after.Clusters[0].Problems).To(BeEmpty())
}

func TestAManifestOverADumpKeepsOnlyTheToolsLabels(t *testing.T) {
	_, after := mustLoad(t, joined(wholeClass, dumped(shopCluster, "east")), shopCluster)
	NewWithT(t).Expect(after.Clusters[0].GetLabels()).To(Equal(map[string]string{"kustomize.toolkit.fluxcd.io/name": "fleet"}))
}

func TestStoredDefaultsAreLeftToTheServer(t *testing.T) {
	for name, test := range map[string]struct{ stored, written, want string }{
		"a default":                     {stored: "{name: cores, value: 2}", want: `{}`},
		"another value":                 {stored: "{name: cores, value: 4}", want: `{"cores":4}`},
		"a default that is written too": {stored: "{name: cores, value: 2}", written: "{name: cores, value: 3}", want: `{"cores":2}`},
		"a property's default":          {stored: "{name: disk, value: {size: 10, kind: hdd}}", want: `{"disk":{"kind":"hdd"}}`},
	} {
		withVariable := func(variable string) string { return shopCluster + "    variables: [" + variable + "]\n" }
		before, _ := mustLoad(t, joined(wholeClass, dumped(withVariable(test.stored), "east")), withVariable(test.written))
		NewWithT(t).Expect(model.JSON(before.Clusters[0].Variables())).To(Equal(test.want), name)
	}
}

func TestOnlyAFaultInTheNewInputIsARejection(t *testing.T) {
	const broken = "kind: [\n"
	for name, test := range map[string]struct {
		base, next  string
		isRejection bool
	}{
		"a broken new input": {base: wholeClass, next: broken, isRejection: true},
		"a broken base":      {base: broken, next: wholeClass},
		"a namespace that only the new input names": {
			base: joined(wholeClass, shopCluster), next: strings.Replace(shopCluster, "metadata: {", "metadata: {namespace: east, ", 1),
		},
		"an empty base":      {base: "", next: wholeClass},
		"an empty new input": {base: wholeClass, next: ""},
	} {
		_, err := Load(sourcesOf(t, test.base), sourcesOf(t, test.next), false)
		_, isRejection := errors.AsType[*model.Rejection](err)
		NewWithT(t).Expect(err).To(HaveOccurred(), name)
		NewWithT(t).Expect(isRejection).To(Equal(test.isRejection), name)
	}
}
