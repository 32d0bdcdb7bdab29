package layout

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// The documents from which the tests put their repositories together.
const (
	plainCluster = `apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: one}
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AcmeCluster, name: one}
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: AcmePlane, name: one}
`
	acmeCluster = `apiVersion: infrastructure.cluster.x-k8s.io/v1
kind: AcmeCluster
metadata: {name: one}
`
	acmePlane = `apiVersion: controlplane.cluster.x-k8s.io/v1
kind: AcmePlane
metadata: {name: one}
`
	workers = `apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: workers}
spec: {clusterName: one}
`
	flavor = plainCluster + "---\n" + acmeCluster + "---\n" + acmePlane

	class = `apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: ${CLUSTER_CLASS_NAME}
spec: {}
`
	topologyCluster = `apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: one}
spec:
  topology:
    version: v1.34.0
    classRef:
      name: ${CLUSTER_CLASS_NAME}
`
)

// files maps the paths of a repository to their texts.
type files = map[string]string

// find writes a repository into a new current folder, and returns its layout.
func find(t *testing.T, repository files, declared ...Declared) *Layout {
	t.Helper()
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	for path, text := range repository {
		g.Expect(os.MkdirAll(filepath.Dir(path), 0o750)).To(Succeed())
		g.Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	}

	found, err := Find(t.Context(), Options{Root: ".", Excludes: func(string) bool { return false }, Declared: declared})
	g.Expect(err).NotTo(HaveOccurred())
	return found
}

// describe returns a line for each target, with its files or the word "broken".
func describe(found *Layout) []string {
	lines := []string{}
	for _, target := range found.Targets {
		detail := strings.Join(target.Files(), " ")
		if target.Err != nil {
			detail = "broken"
		}
		lines = append(lines, fmt.Sprintf("%s %s: %s", target.Type, target.Name, detail))
	}
	return lines
}

func TestFind(t *testing.T) {
	tests := map[string]struct {
		files   files
		targets []string
		leftOut []LeftOut
	}{
		"a flavor in several files": {
			files:   files{"one/cluster.yaml": plainCluster, "one/acme.yaml": acmeCluster, "one/md.yaml": workers},
			targets: []string{"flavor one/cluster.yaml: one/acme.yaml one/cluster.yaml one/md.yaml"},
		},
		"a cluster template borrows from no other file": {
			files:   files{"templates/cluster-template.yaml": plainCluster, "templates/acme.yaml": acmeCluster},
			targets: []string{"flavor templates/cluster-template.yaml: templates/cluster-template.yaml"},
			leftOut: []LeftOut{{"templates/acme.yaml", AsUnused}},
		},
		"classes of one name go by their files' names": {
			files: files{
				"templates/clusterclass-gpu.yaml": class, "templates/cluster-template-gpu.yaml": topologyCluster,
				"templates/clusterclass-edge.yaml": class, "templates/cluster-template-edge.yaml": topologyCluster,
			},
			targets: []string{
				"class templates/clusterclass-edge.yaml: templates/cluster-template-edge.yaml templates/clusterclass-edge.yaml",
				"class templates/clusterclass-gpu.yaml: templates/cluster-template-gpu.yaml templates/clusterclass-gpu.yaml",
			},
		},
		"a generated copy and its source are one target": {
			files:   files{"src/kustomization.yaml": "resources: [all.yaml]", "src/all.yaml": flavor, "templates/cluster-template.yaml": flavor},
			targets: []string{"flavor templates/cluster-template.yaml: src/all.yaml src/kustomization.yaml templates/cluster-template.yaml"},
		},
		"a base is judged through its overlay": {
			files:   files{"base/kustomization.yaml": "resources: [all.yaml]", "base/all.yaml": flavor, "prod/kustomization.yaml": "resources: [../base]"},
			targets: []string{"flavor prod: base/all.yaml base/kustomization.yaml prod/kustomization.yaml"},
			leftOut: []LeftOut{{"base", AsBase}},
		},
		"a flavor that another builds on is a target too": {
			files: files{"flavors/a/kustomization.yaml": "resources: [all.yaml]", "flavors/a/all.yaml": flavor, "flavors/b/kustomization.yaml": "resources: [../a]"},
			targets: []string{
				"flavor flavors/a: flavors/a/all.yaml flavors/a/kustomization.yaml",
				"flavor flavors/b: flavors/a/all.yaml flavors/a/kustomization.yaml flavors/b/kustomization.yaml",
			},
		},
		"an overlay with a slip in the path of its base": {
			files:   files{"shared/kustomization.yaml": "resources: [all.yaml]", "shared/all.yaml": flavor, "prod/kustomization.yaml": "resources: [../sharde]"},
			targets: []string{"flavor prod: broken", "flavor shared: shared/all.yaml shared/kustomization.yaml"},
		},
		"an overlay that does not parse": {
			files:   files{"base/kustomization.yaml": "resources: [all.yaml]", "base/all.yaml": flavor, "prod/kustomization.yaml": "resources\n- ../base\nnamespace: a"},
			targets: []string{"flavor base: base/all.yaml base/kustomization.yaml", "flavor prod: broken"},
		},
		"a base that has lost its Cluster's file": {
			files:   files{"base/kustomization.yaml": "resources: [cluster.yaml]", "prod/kustomization.yaml": "resources: [../base]"},
			targets: []string{"flavor base: broken"},
		},
		"a broken kustomization of something else": {
			files:   files{"apps/kustomization.yaml": "resources: [shop.yaml]"},
			leftOut: []LeftOut{{"apps", AsBroken}},
		},
		"a Cluster with a wrong group": {
			files:   files{"one.yaml": strings.Replace(flavor, "cluster.x-k8s.io/v1beta2", "cluster.k8s.io/v1beta2", 1)},
			targets: []string{"flavor one.yaml: broken"},
		},
		"workers with a misspelt kind": {
			files:   files{"one.yaml": flavor + "---\n" + strings.Replace(workers, "Deployment", "Deploymnet", 1)},
			targets: []string{"flavor one.yaml: broken"},
		},
		"workers that name no Cluster": {
			files:   files{"one.yaml": flavor, "md.yaml": strings.Replace(workers, "clusterName", "clustername", 1)},
			targets: []string{"flavor one.yaml: md.yaml one.yaml"},
		},
		"an empty cluster template": {
			files:   files{"templates/cluster-template.yaml": ""},
			targets: []string{"flavor templates/cluster-template.yaml: broken"},
		},
		"a fragment in the manual": {
			files:   files{"docs/cluster.yaml": plainCluster},
			leftOut: []LeftOut{{"docs/cluster.yaml", AsFragment}},
		},
		"objects that another kustomization applies": {
			files: files{
				"a/kustomization.yaml": "resources: [cluster.yaml]", "a/cluster.yaml": plainCluster,
				"b/kustomization.yaml": "resources: [acme.yaml]", "b/acme.yaml": acmeCluster,
			},
			targets: []string{"flavor a: a/cluster.yaml a/kustomization.yaml b/acme.yaml b/kustomization.yaml"},
		},
		"clusterctl's metadata, and another project's template": {
			files: files{
				"metadata.yaml": "apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3\nreleaseSeries: []",
				"policy.yaml":   "apiVersion: example.com/v1\nkind: PolicyTemplate\nspec: {{ a }}",
			},
		},
		"a name for the reader to fill in": {
			files:   files{"one.yaml": strings.ReplaceAll(flavor, "name: one", "name: <name>")},
			leftOut: []LeftOut{{"one.yaml", AsTemplate}},
		},
		"test data": {
			files:   files{"test/e2e/one.yaml": flavor},
			leftOut: []LeftOut{{"test", AsTestData}},
		},
		"an environment called test": {
			files:   files{"test/one.yaml": flavor, "prod-eu/README.md": ""},
			targets: []string{"flavor test/one.yaml: test/one.yaml"},
		},
		"a chart whose dependencies are not there": {
			files:   files{"umbrella/Chart.yaml": "dependencies: [{name: cluster, repository: file://../cluster}]"},
			leftOut: []LeftOut{{"umbrella", AsUnfetched}},
		},
	}

	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			found := find(t, test.files)
			g.Expect(describe(found)).To(HaveExactElements(test.targets))
			g.Expect(found.LeftOut).To(ConsistOf(test.leftOut))
		})
	}
}

func TestAListedClusterGetsNewWorkersBesideIt(t *testing.T) {
	found := find(t, files{"one.yaml": flavor, "md.yaml": workers}, Declared{Name: "one", Paths: []string{"one.yaml"}})
	NewWithT(t).Expect(describe(found)).To(Equal([]string{"flavor one: md.yaml one.yaml"}))
}

func TestAListedSourceKeepsItsCopy(t *testing.T) {
	text := strings.ReplaceAll(flavor, "{name: one}", "\n  name: one\n  labels:\n    team: ${TEAM}")
	source := Declared{Name: "one", Paths: []string{"src"}, Values: Values{Env: map[string]string{"TEAM": "red"}}}
	found := find(t, files{"src/kustomization.yaml": "resources: [all.yaml]", "src/all.yaml": text, "cluster-template.yaml": text}, source)
	NewWithT(t).Expect(describe(found)).To(Equal([]string{"flavor one: cluster-template.yaml src/all.yaml src/kustomization.yaml"}))
}

func TestAChartMayHaveItsClusterInAPackedDependency(t *testing.T) {
	g := NewWithT(t)
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	g.Expect(archive.WriteHeader(&tar.Header{Name: "cluster/templates/all.yaml", Size: int64(len(flavor))})).To(Succeed())
	g.Expect(archive.Write([]byte(flavor))).To(Equal(len(flavor)))
	g.Expect(archive.Close()).To(Succeed())
	g.Expect(compressor.Close()).To(Succeed())

	chart := t.TempDir()
	g.Expect(chartMayHaveRoot(chart)).To(BeFalse())
	g.Expect(os.WriteFile(filepath.Join(chart, "cluster-1.0.0.tgz"), packed.Bytes(), 0o600)).To(Succeed())
	g.Expect(chartMayHaveRoot(chart)).To(BeTrue())
}
