package migrate

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/classcheck/classcheck/internal/check/lint/explore"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/migrate/convert"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

var classCount = flag.Int("classes", 4, "how many classes the property test generates")

var sharedEngine = sync.OnceValue(func() *engine.Engine {
	running, err := engine.New(engine.Options{})
	utilruntime.Must(err)
	return running
})

// classText is a class and its Cluster. It takes the patches, and the API server's arguments in the template.
const classText = `apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata: {name: web}
spec:
  infrastructure:
    ref: {apiVersion: acme.io/v1, kind: NetTemplate, name: web}
  controlPlane:
    ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: web}
    machineInfrastructure:
      ref: {apiVersion: acme.io/v1, kind: BoxTemplate, name: web}
  variables:
  - {name: a, required: false, schema: {openAPIV3Schema: {type: boolean, default: false}}}
  - {name: b, required: false, schema: {openAPIV3Schema: {type: boolean, default: false}}}
  - {name: word, required: false, schema: {openAPIV3Schema: {type: string, enum: ["7", x], default: "7"}}}
  - {name: wait, required: false, schema: {openAPIV3Schema: {type: string, enum: [1m30s, 2h], default: 1m30s}}}
  patches:
%s---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlaneTemplate
metadata: {name: web}
spec:
  template:
    spec:
      machineTemplate: {}
      kubeadmConfigSpec:
        preKubeadmCommands: [echo]
        files: [{path: /etc/base, content: x}]
        clusterConfiguration:
          apiServer:
            extraArgs: {%s}
---
{apiVersion: acme.io/v1, kind: NetTemplate, metadata: {name: web}, spec: {template: {spec: {}}}}
---
{apiVersion: acme.io/v1, kind: BoxTemplate, metadata: {name: web}, spec: {template: {spec: {}}}}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: shop}
spec:
  topology: {class: web, version: v1.34.1}
`

// patchText returns a patch with one operation on the control plane. path starts below the template's spec.
func patchText(name, condition, path, value string) string {
	return fmt.Sprintf(`  - name: %s
    enabledIf: %q
    definitions:
    - selector: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, matchResources: {controlPlane: true}}
      jsonPatches:
      - {op: add, path: /spec/template/spec/%s, %s}
`, name, condition, path, value)
}

const argumentsPath = "kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs"

// randomClass returns a class with a few patches on arguments, files and time-outs.
func randomClass(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }

	var patches strings.Builder
	for i := range 2 + random.IntN(3) {
		condition := pick("{{ .a }}", "{{ if .b }}true{{ end }}", "{{ not .a }}", "{{ and .a .b }}", "{{ true }}")
		path, value := argumentsPath+"/"+pick("alpha", "kappa", "omega"), pick(`value: "1"`, "valueFrom: {variable: word}", `valueFrom: {template: "v{{ .word }}"}`)
		switch random.IntN(6) {
		case 0:
			path, value = "kubeadmConfigSpec/files/-", fmt.Sprintf("value: {path: /etc/%d, content: x}", i)
		case 1:
			path = pick("machineTemplate/nodeDrainTimeout", "kubeadmConfigSpec/clusterConfiguration/apiServer/timeoutForControlPlane")
			value = pick("value: 10m", "valueFrom: {variable: wait}")
		case 2:
			path, value = argumentsPath, `value: {sigma: "2", beta: "3"}`
		}
		patches.WriteString(patchText(fmt.Sprint("p", i), condition, path, value))
	}
	return fmt.Sprintf(classText, strings.ReplaceAll(patches.String(), "    enabledIf: \"{{ true }}\"\n", ""), pick("mu: m", "kappa: k", "zeta: z, delta: d"))
}

// sourcesOf writes a text to a file, and returns the sources for that.
func sourcesOf(t *testing.T, text string) input.Sources {
	t.Helper()
	path := filepath.Join(t.TempDir(), "class.yaml")
	NewWithT(t).Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return input.Sources{Files: []string{path}, AllowMissingCRDs: true}
}

// migrated runs a migration of a text.
func migrated(t *testing.T, text string, sabotage func(*convert.Result)) *Result {
	t.Helper()
	result, err := Run(t.Context(), Options{Sources: sourcesOf(t, text), Explore: explore.Options{Limit: 2}, Engine: sharedEngine(), sabotage: sabotage})
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), text)
	return result
}

// controlPlanesOf returns the control plane's spec for every pair of values of the two switches, whatever cases the proof has chosen.
func controlPlanesOf(t *testing.T, text string) []any {
	t.Helper()
	g := NewWithT(t)
	loaded, err := input.Load(sourcesOf(t, text))
	g.Expect(err).NotTo(HaveOccurred())

	var specs []any
	for i := range 4 {
		cluster, err := loaded.Clusters[0].Edited(input.Variable{Name: "a", Value: i&1 != 0}.By(""), input.Variable{Name: "b", Value: i&2 != 0}.By(""))
		g.Expect(err).NotTo(HaveOccurred())
		runs := sharedEngine().Run(t.Context(), []*input.Cluster{cluster})
		g.Expect(runs.Err()).NotTo(HaveOccurred(), text)

		printed := &model.Topology{Objects: runs.Topology().Printable()}
		specs = append(specs, printed.Select(model.RoleControlPlane)[0].Object["spec"])
	}
	return specs
}

func TestAGeneratedClassIsProvedEqualOrRefused(t *testing.T) {
	proved := 0
	for seed := range uint64(*classCount) { //nolint:gosec // The count is small.
		text := randomClass(rand.New(rand.NewPCG(seed, 0)))
		result := migrated(t, text, nil)
		if len(result.Problems) > 0 {
			t.Logf("seed %d is refused: %s", seed, result.Problems[0])
			continue
		}

		proved++
		NewWithT(t).Expect(controlPlanesOf(t, result.Files[0].New)).To(Equal(controlPlanesOf(t, text)), "seed %d gives\n%s", seed, result.Files[0].New)
	}
	NewWithT(t).Expect(proved).To(BeNumerically(">", *classCount/2), "a migration that refuses everything proves nothing")
}

func TestTheProofCatchesABrokenConversion(t *testing.T) {
	text := fmt.Sprintf(classText, patchText("first", "{{ .a }}", argumentsPath+"/alpha", `value: "1"`), "kappa: k")

	// The argument is appended, and no longer put at the start. That shows only in a case in which the patch runs.
	result := migrated(t, text, func(r *convert.Result) {
		operation, _ := fieldpath.Keys("spec", "patches").Item(0).Child("definitions").Item(0).Child("jsonPatches").Item(0).Lookup(r.New)
		if fields, isClass := operation.(map[string]any); isClass {
			fields["path"] = "/spec/template/spec/" + argumentsPath + "/-"
		}
	})
	NewWithT(t).Expect(result.Problems).To(ConsistOf(HaveField("Message", `the migration gives ["kappa","alpha"] in place of ["alpha","kappa"]`)))
}

func TestWhatTheNewTextLosesIsReported(t *testing.T) {
	addition := patchText("first", "{{ .a }}", argumentsPath+"/alpha", `value: "1"`)
	overwrite := patchText("first", "{{ .a }}", argumentsPath+"/kappa", `value: "1"`)
	inPath := strings.NewReplacer("path: /", `path: "/`, "/kappa", `/${ARG:=alpha}"`).Replace(overwrite)
	for name, c := range map[string]struct{ patch, arguments, problem, warning string }{
		"a variable in a key":  {patch: addition, arguments: `"${ARG:=mu}": x`, problem: "a use of ARG would be lost"},
		"a variable in a path": {patch: inPath, arguments: "kappa: k", problem: "depends on a ${VAR}"},
		"other quotes":         {patch: overwrite, arguments: `kappa: '${RE:=k}'`, warning: "in double quotes"},
		"a comment":            {patch: strings.Replace(overwrite, `"1"}`, `"1"} # why`, 1), arguments: "kappa: k", warning: "# why"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			result := migrated(t, fmt.Sprintf(classText, c.patch, c.arguments), nil)
			if c.problem != "" {
				g.Expect(result.Problems).To(ContainElement(HaveField("Message", ContainSubstring(c.problem))))
				return
			}
			g.Expect(result.Problems).To(BeEmpty())
			g.Expect(result.Notices).To(ContainElement(HaveField("Message", ContainSubstring(c.warning))))
		})
	}
}

func TestAFileWithOldMacLineEndsIsRefused(t *testing.T) {
	text := fmt.Sprintf(classText, patchText("first", "{{ .a }}", argumentsPath+"/alpha", `value: "1"`), "kappa: k")
	result := migrated(t, strings.ReplaceAll(text, "\n", "\r"), nil)
	NewWithT(t).Expect(result.Problems).To(ConsistOf(HaveField("Message", ContainSubstring("neither LF nor CRLF"))))
}
