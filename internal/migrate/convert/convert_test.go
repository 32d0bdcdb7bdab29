package convert

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/migrate/yamledit"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// deployment returns a MachineDeployment in v1beta1 whose machines have some fields.
func deployment(t *testing.T, fields string) map[string]any {
	t.Helper()
	value, err := manifest.ParseValue("apiVersion: cluster.x-k8s.io/v1beta1\nkind: MachineDeployment\nspec:\n  template:\n    spec:\n      " + fields)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	object, _ := value.(map[string]any)
	return object
}

func TestObjectFindsWhereAFieldGoes(t *testing.T) {
	g := NewWithT(t)
	machine := fieldpath.Keys("spec", "template", "spec")
	old := deployment(t, "nodeDrainTimeout: 5m")

	result := Object(old, old)
	g.Expect(result.Problems).To(BeEmpty())
	g.Expect(result.Moves).To(ConsistOf(yamledit.Move{From: machine.Child("nodeDrainTimeout"), To: machine.Child("deletion", "nodeDrainTimeoutSeconds")}))

	withVariable := Object(old, deployment(t, "nodeDrainTimeout: ${DRAIN}"))
	g.Expect(withVariable.Problems).To(ConsistOf(HaveField("Message", ContainSubstring("its ${VAR} cannot stay"))))
}

func TestAVariableThatIsEmptyJustNowKeepsItsField(t *testing.T) {
	result := Object(deployment(t, `failureDomain: ""`), deployment(t, `failureDomain: "${ZONE:=}"`))
	_, isKept := fieldpath.Keys("spec", "template", "spec", "failureDomain").Lookup(result.New)
	NewWithT(t).Expect(isKept).To(BeTrue())
}

func TestWithArgumentLists(t *testing.T) {
	g := NewWithT(t)
	got, isConverted := withArgumentLists("node:\n  kubeletExtraArgs:\n    v: \"{{ .v }}\"\n    a: b\n{{- if .x }}\n    x: z\n{{- end }}\n  name: one\n", false)
	g.Expect(isConverted).To(BeTrue())
	g.Expect(got).To(Equal("node:\n  kubeletExtraArgs:\n    - name: a\n      value: b\n    - name: v\n      value: \"{{ .v }}\"\n" +
		"{{- if .x }}\n    - name: x\n      value: z\n{{- end }}\n  name: one\n"))

	_, isConverted = withArgumentLists("{{ toYaml .args }}", true)
	g.Expect(isConverted).To(BeFalse())
}

func TestATemplatesArgumentsAreSortedForEveryValueOrRefused(t *testing.T) {
	g := NewWithT(t)
	got, isConverted := withArgumentLists("z: a\n{{- if .x }}\nc: b\n{{- else }}\nb: c\n{{- end }}\nd: e\n", true)
	g.Expect(isConverted).To(BeTrue())
	g.Expect(got).To(Equal("{{- if .x }}\n- name: c\n  value: b\n{{- else }}\n- name: b\n  value: c\n{{- end }}\n- name: d\n  value: e\n- name: z\n  value: a\n"))

	const overMap = "{{- range $k, $v := .m }}\n{{ $k }}: {{ $v }}\n{{- end }}\n"
	for template, isSure := range map[string]bool{
		overMap:            true,
		"a: b\n" + overMap: false,
		"{{- range .list }}\n{{ .name }}: {{ .value }}\n{{- end }}\n": false,
		"m: x\n{{- if .x }}\na: x\nz: x\n{{- end }}\n":                false,
		"m: x\n{{- if .x }}\nm: y\n{{- end }}\n":                      false,
	} {
		_, isConverted = withArgumentLists(template, true)
		g.Expect(isConverted).To(Equal(isSure), template)
	}
}

func TestWithNewBuiltins(t *testing.T) {
	got := withNewBuiltins("{{ .builtin.cluster.topology.class }} {{ .builtin.cluster.topology.classNamespace }} {{ .builtin.machineDeployment.class }}")
	NewWithT(t).Expect(got).To(Equal("{{ .builtin.cluster.topology.classRef.name }} {{ .builtin.cluster.topology.classRef.namespace }} {{ .builtin.machineDeployment.class }}"))
}
