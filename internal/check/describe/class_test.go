package describe

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
)

// describeSpec describes the class that has a spec, without asking Cluster API.
func describeSpec(t *testing.T, version, spec string) Class {
	t.Helper()
	var content map[string]any
	NewWithT(t).Expect(yaml.Unmarshal([]byte(spec), &content)).To(Succeed())
	object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "cluster.x-k8s.io/" + version, "spec": content}}

	subject := Subject{Class: &input.Class{Object: manifest.Built(object, "")}}
	declared, _, _ := lint.Declared(subject.Class)
	for _, variable := range declared {
		definition := Definition{Name: variable.Name, IsRequired: ptr.Deref(variable.Required, false), Schema: variable.Schema.OpenAPIV3Schema}
		subject.Variables = append(subject.Variables, definition)
	}
	return subject.Describe()
}

// fieldsByName returns some fields and all their parts.
func fieldsByName(fields []Field) map[string]Field {
	all := map[string]Field{}
	for _, field := range fields {
		all[field.Name] = field
		for name, part := range fieldsByName(field.Parts) {
			all[name] = part
		}
	}
	return all
}

// pathsOf returns the paths that a field reaches.
func pathsOf(field Field) []string {
	var paths []string
	for _, write := range field.Writes {
		paths = append(paths, write.Path)
	}
	return paths
}

func TestDefaultIsNotInForceWhileAnObjectAroundItIsUnset(t *testing.T) {
	fields := fieldsByName(describeSpec(t, "v1beta2", `
variables:
- name: optional
  schema:
    openAPIV3Schema:
      type: object
      properties:
        a: {type: integer, default: 1}
        inner: {type: object, default: {}, properties: {b: {type: integer, default: 2}}}
        list: {type: array, items: {type: object, properties: {c: {type: integer, default: 3}}}}
- name: needed
  required: true
  schema:
    openAPIV3Schema: {type: object, required: [a], properties: {a: {type: integer, default: 1}}}
- name: preset
  schema:
    openAPIV3Schema:
      type: object
      default: {a: false}
      properties: {a: {type: boolean, default: true}, b: {type: integer, default: 2}}
`).Variables)

	g := NewWithT(t)
	for name, want := range map[string]*Exception{
		"optional.a":         {Unset: "optional"},
		"optional.inner.b":   {Unset: "optional"},
		"optional.list[*].c": nil,
		"needed.a":           nil,
		"preset.a":           {Unset: "preset", Value: false},
		"preset.b":           nil,
	} {
		g.Expect(fields).To(HaveKey(name))
		g.Expect(fields[name].Exception).To(Equal(want), name)
	}
	g.Expect(fields["needed"].IsRequired).To(BeTrue())
	g.Expect(fields["needed.a"].IsRequired).To(BeFalse())
}

func TestUsesAreListedAtTheFieldsThatTheyRead(t *testing.T) {
	fields := fieldsByName(describeSpec(t, "v1beta2", `
variables:
- name: proxy
  schema:
    openAPIV3Schema: {type: object, properties: {url: {type: string}, user: {type: string}}}
- name: disks
  schema:
    openAPIV3Schema: {type: array, items: {type: object, properties: {size: {type: integer}, name: {type: string}}}}
- name: keys
  schema:
    openAPIV3Schema: {type: array, items: {type: string}}
- name: open
  schema:
    openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {known: {type: string}}}
- name: whole
  schema:
    openAPIV3Schema: {type: object, properties: {a.b: {type: string}}}
patches:
- name: all
  enabledIf: '{{ if .proxy }}true{{ end }}'
  definitions:
  - jsonPatches:
    - {op: add, path: /url, valueFrom: {template: '{{ with .proxy }}{{ .url }}{{ .url }}{{ end }}'}}
    - {op: add, path: /typo, valueFrom: {template: '{{ .proxy.usr }}'}}
    - {op: add, path: /sizes, valueFrom: {template: '{{ range .disks }}{{ .size }}{{ end }}'}}
    - {op: add, path: /first, valueFrom: {variable: 'disks[0].size'}}
    - {op: add, path: /keys, valueFrom: {template: '{{ range .keys }}{{ . }}{{ end }}'}}
    - {op: add, path: /other, valueFrom: {variable: open.other}}
    - {op: add, path: /whole, valueFrom: {variable: whole}}
`).Variables)

	g := NewWithT(t)
	for name, want := range map[string][]string{
		"proxy":         nil,
		"proxy.url":     {"/url"},
		"disks":         nil,
		"disks[*].size": {"/sizes", "/first"},
		"keys":          {"/keys"},
		"open":          {"/other"},
		"whole":         {"/whole"},
	} {
		g.Expect(pathsOf(fields[name])).To(Equal(want), name)
	}
	g.Expect(fields["proxy"].Switches).To(Equal([]string{"all"}))
	g.Expect(fields[`whole["a.b"]`].PartOf).To(Equal("whole"))

	var unread []string
	for name, field := range fields {
		if field.IsUnread {
			unread = append(unread, name)
		}
	}
	g.Expect(unread).To(ConsistOf("proxy.user", "disks[*].name", "open.known"))
}

func TestNothingIsCalledUnreadIfATemplateDoesNotParse(t *testing.T) {
	class := describeSpec(t, "v1beta2", `
variables: [{name: a, schema: {openAPIV3Schema: {type: string}}}]
patches: [{name: broken, enabledIf: '{{ .a'}]
`)
	NewWithT(t).Expect(class.HasUnreadPatches).To(BeTrue())
	NewWithT(t).Expect(class.Variables[0].IsUnread).To(BeFalse())
}

func TestSelectorsBecomeRoles(t *testing.T) {
	class := describeSpec(t, "v1beta1", `
infrastructure: {ref: {apiVersion: v1, kind: Network}}
controlPlane:
  ref: {apiVersion: v1, kind: Control}
  machineInfrastructure: {ref: {apiVersion: v1, kind: Machine}}
workers:
  machineDeployments:
  - {class: linux-small, template: {infrastructure: {ref: {apiVersion: v1, kind: Machine}}}}
  - {class: linux-large, template: {infrastructure: {ref: {apiVersion: v1, kind: Machine}}}}
  - {class: windows-large, template: {infrastructure: {ref: {apiVersion: v1, kind: Machine}}}}
  machinePools:
  - {class: burst, template: {bootstrap: {ref: {apiVersion: v1, kind: Join}}}}
patches:
- name: all
  definitions:
  - selector: {apiVersion: v1, kind: Machine, matchResources: {controlPlane: true, machineDeploymentClass: {names: ['*']}}}
    jsonPatches: [{op: remove, path: /a}]
  - selector: {apiVersion: v1, kind: Machine, matchResources: {machineDeploymentClass: {names: ['win*', '*-small']}}}
    jsonPatches: [{op: remove, path: /b}]
  - selector: {apiVersion: v1, kind: Join, matchResources: {machinePoolClass: {names: [burst]}}}
    jsonPatches: [{op: remove, path: /c}]
  - selector: {apiVersion: v2, kind: Network, matchResources: {infrastructureCluster: true}}
    jsonPatches: [{op: remove, path: /d}]
`)

	var roles [][]string
	for _, write := range class.Patches[0].Writes {
		roles = append(roles, write.Roles)
	}
	NewWithT(t).Expect(roles).To(Equal([][]string{
		{"controlPlane/infrastructure", "machineDeployment/*/infrastructure"},
		{"machineDeployment/linux-small/infrastructure", "machineDeployment/windows-large/infrastructure"},
		{"machinePool/burst/bootstrap"},
		nil,
	}))
}
