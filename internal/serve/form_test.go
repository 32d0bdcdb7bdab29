package serve

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/model/redact"
	"github.com/classcheck/classcheck/internal/report/html"
)

// exampleForm returns the form for a Cluster with some variables, which are given as JSON.
func exampleForm(g Gomega, values string) *form {
	var root variables.Schema
	g.Expect(yaml.UnmarshalStrict([]byte(`
required: [image, disk]
properties:
  image: {type: string, example: "1.30"}
  zones: {type: array}
  disk:
    type: object
    required: [size]
    default: {size: 20, type: ssd}
    properties:
      size: {type: integer, default: 10}
      type: {type: string, default: ssd}
  proxy:
    type: object
    required: [host]
    properties:
      host: {type: string}
      port: {type: integer, default: 3128}
  nics:
    type: array
    items: {type: object, properties: {mtu: {type: integer}}}
`), &root)).To(Succeed())

	var own map[string]any
	g.Expect(utiljson.Unmarshal([]byte(values), &own)).To(Succeed())
	settings := input.NewSettings()
	settings.Version = "v1.34.1"
	settings.Variables[model.RoleCluster] = own
	return newForm(&root, []string{"disk", "image", "nics", "proxy", "zones"}, []model.Role{model.RoleControlPlane}, settings)
}

// typing returns the edit that types a text into a field.
func typing(key, text string) edit { return edit{Key: key, Action: actionType, Text: text} }

// shownFields returns the fields of a form as the page has them, by their keys.
func shownFields(f *form, secrets redact.Redactor) map[string]html.Field {
	byKey := map[string]html.Field{}
	pending, _ := f.onPage(secrets)
	for len(pending) > 0 {
		byKey[pending[0].Key] = pending[0]
		pending = slices.Concat(pending[1:], pending[0].Fields)
	}
	return byKey
}

func TestAnEmptyFieldSaysWhatHolds(t *testing.T) {
	for _, test := range []struct{ values, key, placeholder, note, tags string }{
		{`{}`, "image", "1.30", "Unset; the grey text is an example.", "required"},
		{`{}`, "zones", "", "An array, in YAML.", ""},
		{`{}`, "disk", "", "", "default"},
		{`{}`, "disk.type", "ssd", "Empty means the default.", ""},
		{`{}`, "disk.size", "20", "This default holds only while all of disk is unset.", ""},
		{`{"disk": {"type": "hdd"}}`, "disk.size", "10", "Empty means the default.", ""},
		{`{}`, "proxy", "", "", "unset"},
		{`{}`, "proxy.port", "", "The default, 3128, is not in force while proxy is unset.", ""},
		{`{}`, "proxy.host", "", "", "required if proxy is set"},
		{`{"proxy": {}}`, "proxy.port", "3128", "Empty means the default.", ""},
		{`{"proxy": {}}`, "proxy.host", "", "", "required"},
	} {
		g := NewWithT(t)
		shown := shownFields(exampleForm(g, test.values), redact.Redactor{})[test.key]
		g.Expect([]string{shown.Placeholder, shown.Note, strings.Join(shown.Tags, ", ")}).To(Equal([]string{test.placeholder, test.note, test.tags}), "%v", test)
	}
}

func TestEditsChangeVariables(t *testing.T) {
	tests := []struct {
		name string
		// original and want are JSON. want has the variables that differ afterwards.
		original  string
		edits     []edit
		want      string
		wantFault string
	}{
		{name: "the same value is no change", original: `{"disk": {"size": 5}}`, edits: []edit{typing("disk.size", "5")}, want: `null`},
		{name: "a string is not parsed", original: `{}`, edits: []edit{typing("image", "12")}, want: `{"image": "12"}`},
		{name: "two quotes are the empty string", original: `{}`, edits: []edit{typing("image", `""`)}, want: `{"image": ""}`},
		{name: "an empty field unsets", original: `{"image": "a"}`, edits: []edit{typing("image", "")}, want: `{"image": null}`},
		{name: "a list is YAML", original: `{}`, edits: []edit{typing("zones", "- a")}, want: `{"zones": ["a"]}`},
		{name: "a property makes its object", original: `{}`, edits: []edit{typing("disk.size", "5")}, want: `{"disk": {"size": 5}}`},
		{name: "the other properties stay", original: `{"disk": {"size": 5, "typo": 1}}`, edits: []edit{typing("disk.size", "null")}, want: `{"disk": {"typo": 1}}`},
		{name: "the last property takes its object along", original: `{"disk": {"size": 5}}`, edits: []edit{typing("disk.size", "")}, want: `{"disk": null}`},
		{name: "an object that was empty stays", original: `{"disk": {}}`, edits: []edit{typing("disk.size", "")}, want: `null`},
		{name: "an object is set to {}", original: `{}`, edits: []edit{{Key: "proxy", Action: actionSetEmpty}}, want: `{"proxy": {}}`},
		{name: "an object is unset", original: `{"proxy": {"host": "a"}}`, edits: []edit{{Key: "proxy", Action: actionRemove}}, want: `{"proxy": null}`},
		{name: "a whole list is typed", original: `{}`, edits: []edit{typing("nics", "[{mtu: 1}]")}, want: `{"nics": [{"mtu": 1}]}`},
		{
			name:     "a typed text moves up with its item",
			original: `{"nics": [{"mtu": 1}]}`,
			edits:    []edit{{Key: "nics", Action: actionAdd}, typing("nics[1].mtu", "2"), {Key: "nics[0]", Action: actionRemove}, {Key: "nics", Action: actionAdd}},
			want:     `{"nics": [{"mtu": 2}, {}]}`,
		},
		{name: "a field that is gone is passed over", original: `{}`, edits: []edit{typing("nics[3].mtu", "2"), typing("other", "2")}, want: `null`},
		{name: "broken YAML is a fault", original: `{}`, edits: []edit{typing("zones", "[")}, want: `null`, wantFault: "zones"},
		{name: "broken YAML stays as text", original: `{}`, edits: []edit{typing("nics", "["), {Key: "nics", Action: actionShowFields}}, want: `null`, wantFault: "nics"},
		{name: "replicas are whole", original: `{}`, edits: []edit{typing("controlPlane replicas", "1.5")}, want: `null`, wantFault: "controlPlane replicas"},
		{name: "replicas fit their field", original: `{}`, edits: []edit{typing("controlPlane replicas", "3000000000")}, want: `null`, wantFault: "controlPlane replicas"},
		{name: "a version is needed", original: `{}`, edits: []edit{typing("topology version", "")}, want: `null`, wantFault: "topology version"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			g := NewWithT(t)
			f := exampleForm(g, test.original)
			before, _ := f.settings()

			g.Expect(f.apply(test.edits)).To(Succeed())
			after, found := f.settings()

			g.Expect(model.JSON(after.Since(before).Variables[model.RoleCluster])).To(MatchJSON(test.want))
			if test.wantFault == "" {
				g.Expect(found).To(BeEmpty())
			} else {
				g.Expect(found).To(HaveKey(test.wantFault))
			}
		})
	}
}

func TestASecretStaysOutOfTheFormAndInTheCluster(t *testing.T) {
	g := NewWithT(t)
	secrets := redact.New([]string{"tigerlily"})
	f := exampleForm(g, `{"proxy": {"host": "tigerlily", "tigerlily": 1}}`)
	g.Expect(model.JSON(shownFields(f, secrets))).NotTo(ContainSubstring("tigerlily"))

	g.Expect(f.apply([]edit{
		{Key: "controlPlane overrides", Action: actionAdd, Text: "proxy"},
		typing("controlPlane overrides proxy.port", "1"),
		{Key: "proxy", Action: actionShowYAML},
	})).To(Succeed())

	g.Expect(model.JSON(shownFields(f, secrets))).NotTo(ContainSubstring("tigerlily"))
	settings, _ := f.settings()
	g.Expect(model.JSON(settings.Variables[model.RoleControlPlane])).To(MatchJSON(`{"proxy": {"host": "tigerlily", "port": 1, "tigerlily": 1}}`))
}

func TestARefusalGoesToTheNearestField(t *testing.T) {
	nics := fieldpath.Keys("nics")
	for _, test := range []struct {
		refused fieldpath.Path
		want    []string
	}{
		{fieldpath.Keys("disk", "type"), []string{"disk.type"}},
		{fieldpath.Keys("zones", "a"), []string{"zones"}},
		{fieldpath.Keys("disk"), []string{"disk"}},
		{nics.Item(0).Child("mtu"), []string{"nics[0].mtu"}},
		{nics.Item(1).Child("mtu"), []string{"nics"}},
		{fieldpath.Keys("other"), nil},
	} {
		g := NewWithT(t)
		finding := lint.Finding{Problem: model.Problem{Message: "wrong", Variables: []fieldpath.Path{test.refused}}}
		cluster := input.NewCluster(manifest.Built(&unstructured.Unstructured{}, ""))

		// The same finding twice gives one message.
		found := exampleForm(g, `{"nics": [{}]}`).faultsOf([]lint.Finding{finding, finding}, cluster)

		want := faults{}
		for _, key := range test.want {
			want[key] = []string{"wrong"}
		}
		g.Expect(found).To(Equal(want), test.refused.String())
	}
}
