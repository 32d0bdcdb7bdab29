// Package provider runs the binary with the Docker provider's real manager, and holds its answers to those of a
// management cluster that has the same manager. Run it with `make test-provider`. It needs no Docker.
//
// That manager always listens on the port 19000, so only one of it can run at a time.
package provider

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"
)

// The commands, without the flags that choose the backend and the provider.
var (
	renderV1Beta1 = []string{"render", "-f", "v1beta1.yaml", "-f", "common.yaml"}
	// The zone comes after north in the list, and before it in the alphabet.
	renderUnsorted = []string{"render", "-f", "v1beta2.yaml", "-f", "common.yaml", "--var", "zone=east"}
	diffVersions   = []string{"diff", "--base", "v1beta1.yaml", "--base", "common.yaml", "-f", "v1beta2.yaml", "-f", "common.yaml"}
)

// wantedInfrastructure is the spec of the DockerCluster. The class has the failure
// domains as a map. The port is not in the class, and the CRD has no default for it.
const wantedInfrastructure = `
controlPlaneEndpoint: {port: 6443}
failureDomains:
- {name: north, controlPlane: true}
- {name: south, controlPlane: false}
loadBalancer: {}
`

// A scenario is a command, and what it has to show wherever the provider's webhooks run.
type scenario struct {
	name    string
	command []string
	check   func(Gomega, result)
}

var scenarios = []scenario{
	{"a converted template with a default", renderV1Beta1, func(g Gomega, got result) {
		g.Expect(got.code).To(BeZero(), got.stderr)
		infrastructure := got.objects(g)["infrastructure"]
		g.Expect(infrastructure.APIVersion).To(Equal("infrastructure.cluster.x-k8s.io/v1beta2"))
		g.Expect(yaml.Marshal(infrastructure.Spec)).To(MatchYAML(wantedInfrastructure))
	}},
	{"a refusal", renderUnsorted, func(g Gomega, got result) {
		g.Expect(got.code).To(Equal(1), got.stderr)
		g.Expect(got.stderr).To(ContainSubstring("failure domains must be sorted by name"))
	}},
	{"a move to another version", diffVersions, func(g Gomega, got result) {
		g.Expect(got.code).To(BeZero(), got.stderr)
		g.Expect(got.stdout).To(HaveSuffix("\nCluster default/demo, unchanged\n"))
	}},
}

// TestCRDsAloneDoNoneOfIt shows that the scenarios depend on the manager.
func TestCRDsAloneDoNoneOfIt(t *testing.T) {
	g := NewWithT(t)
	crds := []string{"--crds", inProvider(t, "config")}

	unsorted := classcheck(t, renderUnsorted, crds)
	g.Expect(unsorted.code).To(BeZero(), unsorted.stderr)
	g.Expect(unsorted.objects(g)["infrastructure"].Spec).To(And(HaveKey("failureDomains"), Not(HaveKey("controlPlaneEndpoint"))))

	moved := classcheck(t, diffVersions, crds)
	g.Expect(moved.code).To(Equal(2), moved.stderr)
	g.Expect(moved.stdout + moved.stderr).To(ContainSubstring("only the provider's own webhook can convert"))
}

func TestManagerGivesTheAnswersOfAManagementCluster(t *testing.T) {
	components := buildComponents(t)

	// want has the management cluster's results, by scenario. Its manager ends with this subtest.
	want := make([]result, len(scenarios))
	hasAnswers := t.Run("existing", func(t *testing.T) {
		kubeconfig := installProvider(t, components)
		testApply(t, kubeconfig, components)

		flags := []string{"--backend", "existing", "--kubeconfig", kubeconfig, "--crds", components}
		for i, s := range scenarios {
			t.Run(s.name, func(t *testing.T) {
				t.Parallel()
				want[i] = classcheck(t, s.command, flags)
				s.check(NewWithT(t), want[i])
			})
		}
	})
	if !hasAnswers {
		return
	}

	// Each backend gets the manifests in another form.
	for backend, manifests := range map[string]string{"embedded": inProvider(t, "config"), "envtest": components} {
		flags := []string{"--backend", backend, "--provider", manifests + "='" + inProvider(t, "manager") + "'"}
		for i, s := range scenarios {
			t.Run(backend+"/"+s.name, func(t *testing.T) {
				g := NewWithT(t)
				got := classcheck(t, s.command, flags)
				s.check(g, got)
				g.Expect(got.objects(g)).To(BeComparableTo(want[i].objects(g)))
			})
		}
	}
}

// inProvider returns a path in the folder that scripts/docker-provider prints.
func inProvider(t *testing.T, name string) string {
	return filepath.Join(requiredVariable(t, "DOCKER_PROVIDER"), name)
}

// requiredVariable returns the value of an environment variable that scripts/test-provider sets.
func requiredVariable(t *testing.T, name string) string {
	value := os.Getenv(name)
	if value == "" {
		t.Fatalf("%s is not set; run `make test-provider`", name)
	}
	return value
}

// A result is how a command ended.
type result struct {
	code           int
	stdout, stderr string
}

// classcheck runs the binary in the folder testdata.
func classcheck(t *testing.T, command, flags []string) result {
	var stdout, stderr strings.Builder
	process := exec.CommandContext(t.Context(), "../../../bin/classcheck", slices.Concat(command, flags)...)
	process.Dir = "testdata"
	process.Stdout = &stdout
	process.Stderr = &stderr

	err := process.Run()
	if _, hasRun := errors.AsType[*exec.ExitError](err); err != nil && !hasRun {
		t.Fatal(err)
	}
	return result{code: process.ProcessState.ExitCode(), stdout: stdout.String(), stderr: stderr.String()}
}

// An object is one of the objects that render prints.
type object struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              map[string]any `json:"spec"`
}

// objects returns the objects that render has printed, by role. It leaves out a
// MachineDeployment's revision, which comes from a controller that only the management cluster has.
func (r result) objects(g Gomega) map[string]object {
	objects := map[string]object{}
	for _, document := range strings.Split(r.stdout, "---\n# ")[1:] {
		role, text, _ := strings.Cut(document, "\n")
		var parsed object
		g.Expect(yaml.UnmarshalStrict([]byte(text), &parsed)).To(Succeed())

		delete(parsed.Annotations, clusterv1.RevisionAnnotation)
		if len(parsed.Annotations) == 0 {
			parsed.Annotations = nil
		}
		objects[role] = parsed
	}
	return objects
}
