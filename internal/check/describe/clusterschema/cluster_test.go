package clusterschema

import (
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/classcheck/classcheck/internal/check/describe"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

func TestSchemaAgreesWithClusterAPI(t *testing.T) {
	g := NewWithT(t)
	running := startEngine(t)
	sources := input.Sources{Files: []string{"testdata"}, AllowMissingCRDs: true}
	subject := subjectsOf(t, running, sources)[0]

	in, err := input.Load(sources)
	g.Expect(err).NotTo(HaveOccurred())
	run, lease := running.Open(t.Context(), in.Classes[0], nil)
	g.Expect(run.Install.Err).NotTo(HaveOccurred())
	defer lease.Close()

	clusters := map[string]*unstructured.Unstructured{}
	for _, cluster := range in.Clusters {
		clusters[cluster.GetName()] = cluster.Unstructured
	}
	topology := fieldpath.Keys("spec", "topology")

	lax := newComparison(t, lease, subject)
	lax.compareValues(clusters["values"], func(name string) bool { return name == "image" })
	lax.compareMutants(clusters["new"], topology, *stride)
	lax.compareMutants(clusters["old"], topology, *stride)
	t.Logf("both accept %d, both refuse %d, only Cluster API refuses %d", lax.accepted, lax.refused, lax.missed)
	g.Expect(lax.accepted).To(BeNumerically(">", 100))
	g.Expect(lax.missed).To(BeNumerically("<", lax.refused/10))

	impossible := clusters["new"].DeepCopy()
	override := map[string]any{"name": "impossible", "value": map[string]any{"table": int64(1)}}
	g.Expect(unstructured.SetNestedSlice(impossible.Object, []any{override}, "spec", "topology", "controlPlane", "variables", "overrides")).To(Succeed())
	g.Expect(lax.compare("a bound beyond int32", impossible)).NotTo(Succeed())

	subject.Class.Strict = true
	strict := newComparison(t, lease, subject)
	g.Expect(strict.compare("no change", clusters["new"])).To(Succeed())
	g.Expect(unstructured.SetNestedField(clusters["new"].Object, "text", "spec", "topology", "unknown")).To(Succeed())
	g.Expect(lax.compare("an unknown field", clusters["new"])).To(Succeed())
	g.Expect(strict.compare("an unknown field", clusters["new"])).NotTo(Succeed())
}

// subjectOf returns a class that has a required string variable of each name, without asking Cluster API.
func subjectOf(className string, variableNames ...string) describe.Subject {
	class := &unstructured.Unstructured{}
	class.SetName(className)

	subject := describe.Subject{Class: &input.Class{Object: manifest.Built(class, "")}}
	for _, name := range variableNames {
		subject.Variables = append(subject.Variables, describe.Definition{Name: name, IsRequired: true, Schema: variables.Schema{Type: "string"}})
	}
	return subject
}

func TestSchemaChoosesByClassAndKind(t *testing.T) {
	partial := subjectOf("partial", "zone")
	partial.Skipped = []string{"storage"}
	validator := validatorOf(t, subjectOf("a", "image"), subjectOf("b", "a/b~c"), subjectOf("bare"), partial)

	clusterWith := func(topology string) string {
		return `{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, metadata: {name: one}, spec: {topology: {version: v1.34.1, ` + topology + `}}}`
	}
	for document, isValid := range map[string]bool{
		clusterWith(`class: a, variables: [{name: image, value: x}]`): true,
		clusterWith(`class: b, variables: [{name: image, value: x}]`): false,
		clusterWith(`class: b, variables: [{name: a/b~c, value: x}]`): true,
		clusterWith(`class: a`):                                                                     false,
		clusterWith(`class: a, variables: []`):                                                      false,
		clusterWith(`class: c`):                                                                     false,
		clusterWith(`class: bare`):                                                                  true,
		clusterWith(`class: bare, variables: [{name: image, value: x}]`):                            false,
		clusterWith(`class: bare, workers: {machinePools: [{name: mp, class: burst}]}`):             false,
		clusterWith(`class: partial, variables: [{name: zone, value: x}, {name: disks, value: 1}]`): true,
		clusterWith(`class: partial, variables: [{name: zone, value: 1}]`):                          false,
		`{apiVersion: cluster.x-k8s.io/v1beta3, kind: Cluster}`:                                     false,
		`{apiVersion: postgresql.cnpg.io/v1, kind: Cluster}`:                                        true,
		`{apiVersion: v1, kind: Secret}`:                                                            true,
	} {
		var decoded any
		g := NewWithT(t)
		g.Expect(yaml.Unmarshal([]byte(document), &decoded)).To(Succeed())
		err := validator.Validate(decoded)
		g.Expect(err == nil).To(Equal(isValid), "%s: %v", document, err)
	}
}

func TestDefaultsMayFillAnEmptyListOfVariables(t *testing.T) {
	g := NewWithT(t)
	var cluster any
	g.Expect(yaml.Unmarshal([]byte(`{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: one},
  spec: {topology: {classRef: {name: a}, version: v1.34.1, variables: []}}}`), &cluster)).To(Succeed())

	subject := subjectOf("a", "image")
	subject.Variables[0].IsRequired = false
	g.Expect(validatorOf(t, subject).Validate(cluster)).NotTo(Succeed())

	subject.Variables[0].Schema.Default = &apiextensionsv1.JSON{Raw: []byte(`"linux"`)}
	g.Expect(validatorOf(t, subject).Validate(cluster)).To(Succeed())
}

func TestTwoClassesOfOneNameHaveNoSchema(t *testing.T) {
	_, err := New([]describe.Subject{subjectOf("a", "image"), subjectOf("a")})
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring(`different classes called "a"`)))
}
