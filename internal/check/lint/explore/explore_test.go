package explore

import (
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/yaml"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/test/builder"
)

// sharedEngine is the one engine that all tests run on, so that they reuse its servers.
var sharedEngine = sync.OnceValue(func() *engine.Engine {
	running, err := engine.New(engine.Options{})
	utilruntime.Must(err)
	return running
})

// schemaOf parses the schema of a variable from YAML.
func schemaOf(g Gomega, text string) *variables.Schema {
	var schema variables.Schema
	g.Expect(yaml.UnmarshalStrict([]byte(text), &schema)).To(Succeed())
	return &schema
}

// demoClass starts the class demo, which has the worker class general.
func demoClass() builder.ClassBuilder {
	return builder.Class("demo", builder.Typed(builder.V1Beta2)).Worker("general")
}

// workerPatch is a patch that sets one field of the workers' machines.
func workerPatch(field string, value builder.Source) builder.PatchBuilder {
	return builder.Patch(field).On(builder.WorkerMachines("general")).Add("/spec/template/spec/"+field, value)
}

// loadCluster loads a class and a Cluster of it, and returns the Cluster.
func loadCluster(g Gomega, class builder.ClassBuilder, cluster builder.ClusterBuilder) *input.Cluster {
	objects, err := builder.Objects(class, cluster)
	g.Expect(err).NotTo(HaveOccurred())

	var sources input.Sources
	for _, object := range objects {
		plain, err := model.Plain(object)
		g.Expect(err).NotTo(HaveOccurred())
		sources.Objects = append(sources.Objects, &unstructured.Unstructured{Object: plain.(map[string]any)})
	}
	loaded, err := input.Load(sources)
	g.Expect(err).NotTo(HaveOccurred())
	return loaded.Clusters[0]
}

func TestRunNamesOnlyTheChangesThatAFailureNeeds(t *testing.T) {
	g := NewWithT(t)
	// The case that fails also sets note and debug, which have nothing to do with it.
	class := demoClass().
		Variable(builder.String("mode").OneOf("plain", "odd").Default("plain"), builder.String("note").Default("none")).
		Variable(builder.Boolean("debug").Default(false)).
		Patch(workerPatch("flag", builder.FromTemplate(`{{ if eq .mode "odd" }}neither{{ else }}true{{ end }}`)))
	cluster := loadCluster(g, class, builder.Cluster("one", "demo"))
	options := Options{Limit: 50}

	result, err := Run(t.Context(), sharedEngine(), cluster, nil, options)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(result.Findings).To(ConsistOf(And(
		HaveField("Rule", lint.Rejected),
		HaveField("Hint", HaveSuffix(` (found with mode="odd")`)),
	)))

	again, err := Run(t.Context(), sharedEngine(), cluster, result.Findings, options)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(again.Findings).To(BeEmpty(), "a known failure is left out")
}

func TestRunCountsWhatAValidationRuleRefuses(t *testing.T) {
	g := NewWithT(t)
	size := schemaOf(g, `{type: integer, maximum: 9, x-kubernetes-validations: [{rule: self == 9}]}`)
	class := demoClass().Variable(builder.Variable("size", *size))
	cluster := loadCluster(g, class, builder.Cluster("one", "demo"))

	result, err := Run(t.Context(), sharedEngine(), cluster, nil, Options{Limit: 50})

	// The made-up size of 1 is taken back first. That leaves no size, and its bounds 0 and 9.
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(result).To(Equal(Result{Derived: 3, Tried: 3, Refused: 1}))
}

func TestRunIsNoPassIfEveryCaseIsRefused(t *testing.T) {
	g := NewWithT(t)
	size := schemaOf(g, `{type: integer, x-kubernetes-validations: [{rule: self == 9, message: only nine}]}`)
	class := demoClass().Variable(builder.Variable("size", *size).Required())
	cluster := loadCluster(g, class, builder.Cluster("one", "demo").Variable("size", 8))

	result, err := Run(t.Context(), sharedEngine(), cluster, nil, Options{Limit: 50})

	g.Expect(result).To(Equal(Result{Derived: 2, Tried: 2, Refused: 2}))
	g.Expect(err).To(BeAssignableToTypeOf(&model.Incomplete{}))
	g.Expect(err).To(MatchError(MatchRegexp("every case was refused.*only nine")))
}

func TestAnAddedWorkerDoesNotTakeTheNameOfTheUsers(t *testing.T) {
	g := NewWithT(t)
	cluster := loadCluster(g, demoClass().Worker("gpu"), builder.Cluster("one", "demo").MachineDeployment("example-1", "general"))

	g.Expect(Run(t.Context(), sharedEngine(), cluster, nil, Options{Limit: 50})).To(Equal(Result{Derived: 1, Tried: 1}))
}

func TestTheOutcomesEndWithTheFirstRunaway(t *testing.T) {
	cases := []values{{"n": 0}, {"n": 1}, {"n": 2}, {"n": 3}}
	runaway := outcome{runaway: &lint.Finding{}}
	// The cache has every case, so the engine starts no server.
	idle, err := engine.New(engine.Options{})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	e := &explorer{engine: idle, outcomes: map[digest]outcome{
		digestOf(cases[0]): {},
		digestOf(cases[1]): runaway,
		digestOf(cases[2]): runaway,
		digestOf(cases[3]): {},
	}}

	NewWithT(t).Expect(e.tryAll(t.Context(), cases)).To(Equal([]outcome{{}, runaway}))
}

func TestFailureKeyIgnoresWhatDependsOnTheValues(t *testing.T) {
	g := NewWithT(t)
	keyAt := func(path fieldpath.Path, message string) failureKey {
		problem := model.Problem{Path: path, Field: path.String(), Message: message}
		return failureKeyOf(lint.Finding{Problem: problem, Rule: lint.Rejected})
	}
	pairs := fieldpath.Keys("spec", "pairs")

	first := keyAt(pairs.Item(0).Child("name"), "too long")
	g.Expect(keyAt(pairs.Item(1).Child("name"), "too short")).To(Equal(first))
	g.Expect(keyAt(pairs.Item(0).Child("value"), "too long")).NotTo(Equal(first))
}

func TestWithValuesSetsExactlyTheWantedVariables(t *testing.T) {
	g := NewWithT(t)
	given := builder.Cluster("one", "demo").Variable("kept", "a").Variable("changed", "b").Variable("dropped", "c")
	cluster := loadCluster(g, demoClass(), given)
	wanted := values{"kept": "a", "changed": "x", "added": true}

	g.Expect(withValues(cluster, wanted).Variables()).To(Equal(wanted))
	g.Expect(cluster.Variables()).To(Equal(values{"kept": "a", "changed": "b", "dropped": "c"}))
}
