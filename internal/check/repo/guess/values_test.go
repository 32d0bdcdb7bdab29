package guess

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// acmeSchema is that of the object in which the tests put their variables.
const acmeSchema = `
type: object
properties:
  spec:
    type: object
    properties:
      text: {type: string}
      disk: {type: integer, minimum: 20}
      region: {type: string, enum: [north-1, south-1]}
      servers: {type: array, items: {type: string}}
`

// valuesFor returns the first guesses for an object that has one line in its spec.
func valuesFor(t *testing.T, line string, example map[string]string) *Values {
	t.Helper()
	g := NewWithT(t)
	path := filepath.Join(t.TempDir(), "cluster-template.yaml")
	text := "apiVersion: acme.io/v1\nkind: AcmeTemplate\nmetadata: {name: one}\nspec:\n  " + line + "\n"
	g.Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())

	source, err := manifest.Open(path, manifest.HelmOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	template, err := NewTemplate(source, nil, true)
	g.Expect(err).NotTo(HaveOccurred())

	var root crd.Schema
	g.Expect(yaml.Unmarshal([]byte(acmeSchema), &root)).To(Succeed())
	return NewValues(Options{
		Templates: []*Template{template},
		Objects:   template.Objects,
		Examples:  Examples{{Path: "example.env", values: example}},
		SchemaOf:  func(schema.GroupVersionKind) *crd.Schema { return &root },
	})
}

func TestFirstGuess(t *testing.T) {
	tests := map[string]struct {
		line    string
		example map[string]string
		want    map[string]string
	}{
		"an example":                   {"disk: ${DISK}", map[string]string{"DISK": "40"}, map[string]string{"DISK": "40"}},
		"an example that does not fit": {"disk: ${DISK}", map[string]string{"DISK": "4"}, map[string]string{"DISK": "20"}},
		"a default wins over examples": {"disk: ${DISK:=4}", map[string]string{"DISK": "40"}, map[string]string{}},
		"an empty default is tried":    {"text: a${NOTE:=}", nil, map[string]string{"NOTE": ""}},
		"one of a list of choices":     {"region: ${REGION}", nil, map[string]string{"REGION": "north-1"}},
		"a part of one of the choices": {"region: ${REGION}-1", nil, map[string]string{"REGION": "north"}},
		"a map of labels":              {"labels: ${EXTRA}", nil, map[string]string{"EXTRA": "{example: made-up}"}},
		"a list":                       {"servers: ${NAMES}", nil, map[string]string{"NAMES": "[example-names]"}},
		"a label for a version":        {"text: ${KUBERNETES_VERSION}", map[string]string{"KUBERNETES_VERSION": "stable-1.35"}, map[string]string{"KUBERNETES_VERSION": "v1.35.0"}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(valuesFor(t, test.line, test.example).All()).To(Equal(test.want))
		})
	}
}

func TestNoGuessIsTheClustersName(t *testing.T) {
	g := NewWithT(t)
	for values := valuesFor(t, "text: ${CLUSTR_NAME}", nil); values != nil; values = values.Without([]string{"CLUSTR_NAME"}) {
		g.Expect(values.All()["CLUSTR_NAME"]).NotTo(ContainSubstring(`"example"`))
		g.Expect(values.All()["CLUSTR_NAME"]).NotTo(Equal("example"))
	}
}

func TestBlame(t *testing.T) {
	tests := map[string]struct {
		line, field, message string
		isBlamed             bool
	}{
		"a refused value":                {"text: ${NAME}", "text", "Invalid value: too short", true},
		"none of the alternatives":       {"text: ${NAME}", "disk", `Invalid value: "": "spec.text" must validate at least one schema (anyOf)`, true},
		"another field":                  {"text: ${NAME}", "disk", "Invalid value: 4: too small", false},
		"a number in quotes":             {`disk: "${DISK}"`, "disk", "must be of type integer, not string", false},
		"a text that is no choice, ever": {"region: ${REGION}-2", "region", `Unsupported value: "example-region-2"`, false},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			values := valuesFor(t, test.line, nil)
			problem := values.options.Objects[0].Problem(model.StageAdmit, fieldpath.Keys("spec", test.field), test.message)
			blamed := values.Blame(lint.Rejections(model.Reject(problem))[0])
			isBlamed := len(blamed) > 0
			NewWithT(t).Expect(isBlamed).To(Equal(test.isBlamed))
		})
	}
}

func TestOnlyEnvFilesThatAreMeantToBeSharedAreExamples(t *testing.T) {
	g := NewWithT(t)
	for _, name := range []string{"envfile.example", ".envrc.sample", "example.env"} {
		g.Expect(IsExampleEnvFile(name)).To(BeTrue(), name)
	}
	for _, name := range []string{".env", ".envrc", "envfile", "prod.env"} {
		g.Expect(IsExampleEnvFile(name)).To(BeFalse(), name)
	}
}
