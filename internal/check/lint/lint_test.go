package lint

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/test/builder"
)

// JSON pointers to the fields that the templates of builder.Typed have for tests.
const (
	text   = "/spec/template/spec/text"
	number = "/spec/template/spec/number"
	words  = "/spec/template/spec/words"
	pairs  = "/spec/template/spec/pairs"
	nested = "/spec/template/spec/nested"
)

// sharedEngine is the one engine that all tests run on, so that they reuse its servers.
var sharedEngine = sync.OnceValue(func() *engine.Engine {
	running, err := engine.New(engine.Options{})
	utilruntime.Must(err)
	return running
})

// A fixture is a class with the worker classes general and gpu, and a Cluster with a general md-0.
type fixture struct {
	// variables maps names to schemas in YAML. A name that ends in ! is required.
	variables map[string]string
	patches   []builder.PatchBuilder
	// values are the variables of the Cluster, and overrides are those of md-0.
	values    map[string]any
	overrides []builder.Setting
	// machine has fields of the workers' machine template.
	machine map[string]any
	// generic chooses a provider whose CRDs take any fields.
	generic bool
	// edits are pairs of old and new text, for what the builder cannot say.
	edits []string
	// want has a part of each finding of the rule. If it is empty, no rule may find an error or a warning.
	want []string
}

type (
	schemas = map[string]string
	values  = map[string]any
)

// onWorkers starts a patch for the machines of the worker class general.
func onWorkers(name string) builder.PatchBuilder {
	return builder.Patch(name).On(builder.WorkerMachines("general"))
}

// patches saves spelling the type of a list of patches.
func patches(list ...builder.PatchBuilder) []builder.PatchBuilder { return list }

// writes is one patch that renders a template into a field of the workers' machines.
func writes(pointer, template string) []builder.PatchBuilder {
	return patches(onWorkers("p").Add(pointer, builder.FromTemplate(template)))
}

// enabledIf is one harmless patch with a condition.
func enabledIf(condition string) []builder.PatchBuilder {
	return patches(onWorkers("p").EnabledIf(condition).Add(text, "x"))
}

// withoutBraces starts a patch of the workers whose condition is plain text, which EnabledIf refuses.
func withoutBraces(name, condition string) builder.PatchBuilder {
	return onWorkers(name).Edit(func(patch *clusterv1.ClusterClassPatch) { patch.EnabledIf = condition })
}

// says saves spelling the type of a list of strings.
func says(parts ...string) []string { return parts }

// load builds the fixture and reads it as a YAML file, so that findings have lines.
func (f fixture) load(g Gomega) *input.Input {
	provider := builder.Typed(builder.V1Beta2)
	if f.generic {
		provider = builder.Generic(builder.V1Beta2)
	}
	for field, value := range f.machine {
		provider.Machine = provider.Machine.Set(field, value)
	}
	class := builder.Class("demo", provider).Worker("general", "gpu").Patch(f.patches...)
	for name, source := range f.variables {
		var schema variables.Schema
		g.Expect(yaml.UnmarshalStrict([]byte(source), &schema)).To(Succeed())
		variable := builder.Variable(strings.TrimSuffix(name, "!"), schema)
		if strings.HasSuffix(name, "!") {
			variable = variable.Required()
		}
		class = class.Variable(variable)
	}
	cluster := builder.Cluster("one", "demo").MachineDeployment("md-0", "general", f.overrides...)
	for name, value := range f.values {
		cluster = cluster.Variable(name, value)
	}
	objects, err := builder.Objects(class, cluster)
	g.Expect(err).NotTo(HaveOccurred())

	sources := input.Sources{Files: []string{"-"}}
	var file string
	for _, object := range objects {
		plain, err := model.Plain(object)
		g.Expect(err).NotTo(HaveOccurred())
		converted := &unstructured.Unstructured{Object: plain.(map[string]any)}
		if converted.GetKind() == "CustomResourceDefinition" {
			sources.Objects = append(sources.Objects, converted)
			continue
		}
		document, err := yaml.Marshal(plain)
		g.Expect(err).NotTo(HaveOccurred())
		file += "---\n" + string(document)
	}
	for i := 0; i < len(f.edits); i += 2 {
		g.Expect(file).To(ContainSubstring(f.edits[i]))
		file = strings.Replace(file, f.edits[i], f.edits[i+1], 1)
	}
	sources.Stdin = strings.NewReader(file)
	loaded, err := input.Load(sources)
	g.Expect(err).NotTo(HaveOccurred())
	return loaded
}

// check lints each fixture in a subtest, and compares the findings of one rule with those that it wants.
func check(t *testing.T, rule string, fixtures map[string]fixture) {
	t.Parallel()
	for name, f := range fixtures {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := NewWithT(t)
			loaded := f.load(g)
			runs := sharedEngine().Run(t.Context(), loaded.Clusters)
			found, err := Check(t.Context(), sharedEngine(), runs[0])
			g.Expect(err).NotTo(HaveOccurred())
			findings := Finish(found, input.Files(nil, loaded.Clusters))

			var got []string
			for _, finding := range findings {
				g.Expect(finding.Line).To(BeNumerically(">", 0), finding.String())
				isUnexpected := f.want == nil && finding.Severity != Info
				if finding.Rule == rule || isUnexpected {
					got = append(got, fmt.Sprintf("%s: %s [%s]", finding.Severity, finding.Text(), finding.Rule))
				}
			}
			var want []any
			for _, part := range f.want {
				want = append(want, ContainSubstring(part))
			}
			g.Expect(got).To(ConsistOf(want...))
		})
	}
}

func TestEveryRuleIsDocumented(t *testing.T) {
	g := NewWithT(t)
	pages, err := filepath.Glob("../../../docs/boot*.md")
	g.Expect(err).NotTo(HaveOccurred())

	var lines []string
	for _, name := range append(pages, "../../../docs/lint.md", "../../../docs/check.md") {
		page, err := os.ReadFile(name)
		g.Expect(err).NotTo(HaveOccurred())
		lines = append(lines, strings.Split(string(page), "\n")...)
	}
	for _, rule := range Rules() {
		g.Expect(lines).To(ContainElement("### " + rule))
	}
}
