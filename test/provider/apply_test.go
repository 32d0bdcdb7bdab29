package provider

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// applyVariables are added to the class. Each has the default old, which the change turns into new.
const applyVariables = `  variables:
  - {name: untouched, required: false, schema: {openAPIV3Schema: {type: string, default: old}}}
  - {name: mine, required: false, schema: {openAPIV3Schema: {type: string, default: old}}}
`

// The variables of the Cluster's manifest.
const (
	zoneOnly    = "    - {name: zone, value: south}\n"
	zoneAndMine = zoneOnly + "    - {name: mine, value: chosen}\n"
)

// testApply holds both values of --apply to what kubectl does on the management cluster.
func testApply(t *testing.T, kubeconfig, components string) {
	tests := []struct {
		name, way, variables string
		// want has the new value of each variable that changes.
		want map[string]string
	}{
		{"server-same", "server-side", zoneAndMine, map[string]string{}},
		{"client-same", "client-side", zoneAndMine, map[string]string{"untouched": `"new"`}},
		{"server-removed", "server-side", zoneOnly, map[string]string{"mine": `"new"`}},
		{"client-removed", "client-side", zoneOnly, map[string]string{"mine": `"new"`, "untouched": `"new"`}},
	}

	for _, test := range tests {
		t.Run("apply/"+test.name, func(t *testing.T) {
			t.Parallel()
			g := NewWithT(t)
			before := writeSide(t, "old", zoneAndMine)
			after := writeSide(t, "new", test.variables)

			cluster := managementCluster{t: t, kubeconfig: kubeconfig, namespace: test.name, isServerSide: test.way == "server-side"}
			cluster.kubectl("create", "namespace", test.name)
			old := cluster.apply(before)
			changed := cluster.apply(after)
			for name, value := range old {
				if changed[name] == value {
					delete(changed, name)
				}
			}
			g.Expect(changed).To(Equal(test.want))

			got := classcheck(t, []string{"diff", "--base", before, "-f", after, "--apply", test.way, "-o", "json"}, []string{"--crds", components})
			g.Expect(got.code).To(BeZero(), got.stderr)
			g.Expect(changedVariables(g, got.stdout)).To(Equal(changed))
		})
	}
}

// writeSide writes a folder with class.yaml and cluster.yaml, and returns it.
func writeSide(t *testing.T, defaultValue, variables string) string {
	g := NewWithT(t)
	class, err := os.ReadFile("testdata/v1beta2.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	common, err := os.ReadFile("testdata/common.yaml")
	g.Expect(err).NotTo(HaveOccurred())

	// The Cluster is the last document.
	split := strings.LastIndex(string(common), "---\n")
	declared := strings.ReplaceAll(applyVariables, "default: old", "default: "+defaultValue)
	files := map[string]string{
		"class.yaml":   string(common[:split]) + "---\n" + strings.Replace(string(class), "  variables:\n", declared, 1),
		"cluster.yaml": strings.Replace(string(common[split:]), zoneOnly, variables, 1),
	}

	folder := t.TempDir()
	for name, text := range files {
		g.Expect(os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600)).To(Succeed())
	}
	return folder
}

// A managementCluster runs kubectl in one namespace.
type managementCluster struct {
	t                     *testing.T
	kubeconfig, namespace string
	isServerSide          bool
}

// kubectl runs a command that has to succeed, and returns its output.
func (c managementCluster) kubectl(arguments ...string) []byte {
	program := filepath.Join(requiredVariable(c.t, "KUBEBUILDER_ASSETS"), "kubectl")
	arguments = append(arguments, "--kubeconfig", c.kubeconfig, "--namespace", c.namespace, "--cache-dir", c.t.TempDir())

	var stderr strings.Builder
	command := exec.CommandContext(c.t.Context(), program, arguments...)
	command.Stderr = &stderr
	output, err := command.Output()
	NewWithT(c.t).Expect(err).NotTo(HaveOccurred(), stderr.String())
	return output
}

// apply applies a folder's class and, once Cluster API has seen that, its Cluster. It returns the stored variables as JSON.
func (c managementCluster) apply(folder string) map[string]string {
	g := NewWithT(c.t)
	applyFile := func(name string) {
		arguments := []string{"apply", "--filename", filepath.Join(folder, name)}
		if c.isServerSide {
			arguments = append(arguments, "--server-side")
		}
		c.kubectl(arguments...)
	}

	applyFile("class.yaml")
	g.Eventually(func() bool {
		var class clusterv1.ClusterClass
		g.Expect(json.Unmarshal(c.kubectl("get", "clusterclass", "boxes", "--output", "json"), &class)).To(Succeed())
		return class.Status.ObservedGeneration == class.Generation
	}, startTimeout, 200*time.Millisecond).Should(BeTrue())
	applyFile("cluster.yaml")

	var cluster clusterv1.Cluster
	g.Expect(json.Unmarshal(c.kubectl("get", "cluster", "demo", "--output", "json"), &cluster)).To(Succeed())
	values := map[string]string{}
	for _, variable := range cluster.Spec.Topology.Variables {
		values[variable.Name] = string(variable.Value.Raw)
	}
	return values
}

// changedVariables returns the new value of each variable that a diff in JSON shows as changed.
func changedVariables(g Gomega, output string) map[string]string {
	var report struct {
		Clusters []struct {
			Changes []struct {
				Fields []struct {
					Path  string
					After json.RawMessage
				}
			}
		}
	}
	g.Expect(json.Unmarshal([]byte(output), &report)).To(Succeed())

	values := map[string]string{}
	for _, change := range report.Clusters[0].Changes {
		for _, field := range change.Fields {
			name := strings.TrimSuffix(strings.TrimPrefix(field.Path, "spec.topology.variables["), "].value")
			values[name] = string(field.After)
		}
	}
	return values
}
