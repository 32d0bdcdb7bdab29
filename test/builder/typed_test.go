package builder_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/classcheck/classcheck"
	"github.com/classcheck/classcheck/internal/model"
	. "github.com/classcheck/classcheck/matchers"
	"github.com/classcheck/classcheck/test/builder"
)

var contracts = []builder.Contract{builder.V1Beta1, builder.V1Beta2}

// open reconciles the sources' Cluster, and keeps the case open until the test ends.
func open(t *testing.T, sources classcheck.Sources) *classcheck.Case {
	t.Helper()
	g := NewWithT(t)
	input, err := classcheck.Load(sources)
	g.Expect(err).NotTo(HaveOccurred())
	env, err := classcheck.Start(t.Context(), classcheck.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(env.Stop()).To(Succeed()) })

	running, err := env.Open(t.Context(), input)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(running.Close)
	return running
}

// openBuilt is open for what builders make.
func openBuilt(t *testing.T, builders ...builder.Builder) *classcheck.Case {
	t.Helper()
	objects, err := builder.Objects(builders...)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return open(t, classcheck.Sources{Objects: objects})
}

func TestTypedKindsKeepAllThatClusterAPIWrites(t *testing.T) {
	wantMachines := map[builder.Contract]map[string]any{
		builder.V1Beta1: {"taints": taints, "readinessGates": gates, "nodeDrainTimeout": "1s", "nodeVolumeDetachTimeout": "2s", "nodeDeletionTimeout": "3s"},
		builder.V1Beta2: {"spec": map[string]any{"taints": taints, "readinessGates": gates, "deletion": map[string]int{
			"nodeDrainTimeoutSeconds": 1, "nodeVolumeDetachTimeoutSeconds": 2, "nodeDeletionTimeoutSeconds": 3,
		}}},
	}
	for _, contract := range contracts {
		t.Run(string(contract), func(t *testing.T) {
			g := NewWithT(t)
			class := ourFullClass(builder.Typed(contract)).Edit(func(class *clusterv1.ClusterClass) {
				// The second patch needs an extension.
				class.Spec.Patches = class.Spec.Patches[:1]
			})
			cluster := ourFullCluster().Edit(func(cluster *clusterv1.Cluster) {
				cluster.Spec.Topology.ControlPlane.Rollout.After = metav1.Date(2030, time.May, 1, 0, 0, 0, 0, time.UTC)
			})

			topology := openBuilt(t, class, cluster).Topology()
			g.Expect(topology.Warnings()).To(BeEmpty())
			g.Expect(topology).To(HaveObject("controlPlane",
				HavePath("spec", Include(map[string]any{"replicas": 3, "version": "v1.33.0"})),
				HavePath("spec.rollout.after", "2030-05-01T00:00:00Z"),
				HavePath("spec.machineTemplate.metadata.labels.cl", "cl"),
				HavePath("spec.machineTemplate", Include(wantMachines[contract]))))
		})
	}
}

// The files in testdata have an object of each kind, with every field that its page in Cluster API's book names.
func TestTypedKindsStoreEveryFieldOfTheContract(t *testing.T) {
	for _, contract := range contracts {
		t.Run(string(contract), func(t *testing.T) {
			g := NewWithT(t)
			provider := builder.Typed(contract)
			// The server has only the kinds that the class can create. A pool of machines adds the machine's own kind.
			class := builder.Class("demo", provider).Worker("general").Pool("burst").PoolClass(builder.PoolClass("single").Machine(provider.Machine))
			cluster := builder.Cluster("one", "demo").MachineDeployment("md-0", "general").MachinePool("mp-0", "burst")
			server, err := client.New(openBuilt(t, class, cluster).RESTConfig(), client.Options{FieldValidation: "Strict"})
			g.Expect(err).NotTo(HaveOccurred())
			data, err := os.ReadFile(filepath.Join("testdata", string(contract)+".yaml"))
			g.Expect(err).NotTo(HaveOccurred())

			for document := range strings.SplitSeq(string(data), "---\n") {
				want := &unstructured.Unstructured{}
				g.Expect(yaml.Unmarshal([]byte(document), want)).To(Succeed())
				stored := want.DeepCopy()
				stored.SetNamespace("default")
				stored.SetName("full")
				g.Expect(server.Create(t.Context(), stored)).To(Succeed())
				stored.Object["status"] = want.DeepCopy().Object["status"]
				g.Expect(server.Status().Update(t.Context(), stored)).To(Succeed())

				for _, part := range []string{"spec", "status"} {
					g.Expect(model.JSON(stored.Object[part])).To(MatchJSON(model.JSON(want.Object[part])), want.GetKind())
				}
			}
		})
	}
}

// Cluster API's package of contracts is internal, so the test reads the paths from its source.
func TestTypedKindsHaveEveryPathThatClusterAPIUses(t *testing.T) {
	g := NewWithT(t)
	module, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/cluster-api").Output()
	g.Expect(err).NotTo(HaveOccurred())
	pathLiteral := regexp.MustCompile(`(?:Path|\[\]string)\{"((?:spec|status)", "[^}]*)"\}`)

	for file, kind := range map[string]string{
		"bootstrap.go":                           builder.TestBootstrapConfig,
		"bootstrap_config_template.go":           builder.TestBootstrapConfigTemplate,
		"controlplane.go":                        builder.TestControlPlane,
		"controlplane_template.go":               builder.TestControlPlaneTemplate,
		"infrastructure_cluster.go":              builder.TestInfrastructureCluster,
		"infrastructure_cluster_template.go":     builder.TestInfrastructureClusterTemplate,
		"infrastructure_machine.go":              builder.TestInfrastructureMachine,
		"infrastructure_machine_template.go":     builder.TestInfrastructureMachineTemplate,
		"infrastructure_machinepool_template.go": builder.TestInfrastructureMachinePoolTemplate,
	} {
		source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(module)), "internal", "contract", file))
		g.Expect(err).NotTo(HaveOccurred())
		literals := pathLiteral.FindAllStringSubmatch(string(source), -1)
		g.Expect(literals).NotTo(BeEmpty(), file)

		for _, literal := range literals {
			keys := strings.Split(literal[1], `", "`)
			if !hasField(builder.V1Beta1, kind, keys) && !hasField(builder.V1Beta2, kind, keys) {
				t.Errorf("%s lacks %s in both contracts", kind, strings.Join(keys, "."))
			}
		}
	}
}

// hasField reports whether a kind of Typed declares a field.
func hasField(contract builder.Contract, kind string, keys []string) bool {
	for _, definition := range builder.Typed(contract).CRDs {
		if definition.Spec.Names.Kind != kind {
			continue
		}
		schema := *definition.Spec.Versions[0].Schema.OpenAPIV3Schema
		for _, key := range keys {
			schema = schema.Properties[key]
		}
		return schema.Type != ""
	}
	return false
}
