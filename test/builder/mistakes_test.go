package builder_test

import (
	"reflect"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/test/builder"
)

// The faultless parts that the tests of mistakes start from.
var (
	typed      = builder.Typed(builder.V1Beta2)
	demo       = builder.Class("demo", typed).Worker("general")
	one        = builder.Cluster("one", "demo")
	anyKind    = builder.Template("example.com/v1", "T", "t")
	onPlane    = builder.Patch("p").On(builder.ControlPlane())
	fromSource = builder.FromVariable("v")
)

// withProvider returns a class with a worker and a pool, whose provider a function has changed.
func withProvider(change func(*builder.Provider)) builder.ClassBuilder {
	provider := builder.Typed(builder.V1Beta2)
	change(&provider)
	return builder.Class("demo", provider).Worker("general").Pool("burst")
}

// patchOn returns a patch with one operation.
func patchOn(target builder.Target) builder.PatchBuilder {
	return builder.Patch("p").On(target).Add("/spec/x", 1)
}

// expectMistakes checks that each builder fails with an error that has the text.
func expectMistakes(t *testing.T, faulty map[string]builder.Builder) {
	t.Helper()
	for want, given := range faulty {
		t.Run(want, func(t *testing.T) {
			NewWithT(t).Expect(builder.Objects(given)).Error().To(MatchError(ContainSubstring(want)))
		})
	}
}

func TestZeroValuesAreErrors(t *testing.T) {
	var zero builder.TemplateBuilder
	noKind, _ := builder.CRDs(schema.GroupVersionKind{}, builder.V1Beta2, builder.Schema{})
	expectMistakes(t, map[string]builder.Builder{
		"argument 1 of Objects is nil":             nil,
		"of Objects is nil":                        (*builder.ClassBuilder)(nil),
		"start it with Class(name, provider)":      builder.ClassBuilder{},
		"start it with Cluster(name, class)":       builder.ClusterBuilder{},
		"start it with Template(apiVersion":        zero,
		`Template("example.com/v1", "T", ""): it`:  anyKind.Named(""),
		`Template("a/b/c", "T", "t"): it`:          builder.Template("a/b/c", "T", "t"),
		`Class("demo", provider): the Provider`:    builder.Class("demo", builder.Provider{}),
		"has an empty Contract":                    builder.Class("demo", builder.Typed("")),
		"Provider.CRDs[1] is nil":                  withProvider(func(p *builder.Provider) { p.CRDs[1] = nil }),
		"Provider.CRDs[1] lacks a group":           withProvider(func(p *builder.Provider) { p.CRDs[1] = noKind }),
		"Provider.CRDs[2] lacks a group":           withProvider(func(p *builder.Provider) { p.CRDs[2] = &apiextensionsv1.CustomResourceDefinition{} }),
		"Provider.ControlPlane: the Template":      withProvider(func(p *builder.Provider) { p.ControlPlane = zero }),
		"Provider.ControlPlaneMachine: the":        withProvider(func(p *builder.Provider) { p.ControlPlaneMachine = zero.Set("a", 1) }),
		"Provider.Machine: the Template":           withProvider(func(p *builder.Provider) { p.Machine = zero }),
		"Provider.MachinePool: the Template":       withProvider(func(p *builder.Provider) { p.MachinePool = zero }),
		"Provider.Bootstrap: the Template":         withProvider(func(p *builder.Provider) { p.Bootstrap = zero }),
		`WorkerClass("a").Machine: the Template`:   demo.WorkerClass(builder.WorkerClass("a").Machine(zero)),
		`PoolClass("a").Bootstrap: the Template`:   demo.PoolClass(builder.PoolClass("a").Bootstrap(zero)),
		"WorkerClass: a MachineDeployment class":   demo.WorkerClass(builder.WorkerClassBuilder{}),
		"Pool or PoolClass: a MachinePool class":   demo.Pool(""),
		"Variable: a variable has no name":         demo.Variable(builder.VariableBuilder{}),
		`Variable("v"): the schema is a zero`:      demo.Variable(builder.Variable("v", clusterv1.JSONSchemaProps{})),
		"variable v: OneOf(): it needs":            demo.Variable(builder.String("v").OneOf()),
		"Patch: a patch has no name":               demo.Patch(builder.PatchBuilder{}),
		"patch p: On: a Target is a zero value":    demo.Patch(patchOn(builder.Target{})),
		"On(Selector): it needs an apiVersion":     demo.Patch(patchOn(builder.Selector(clusterv1.PatchSelector{}))),
		`Add("/a"): the Source is empty`:           demo.Patch(onPlane.Add("/a", builder.Source{})),
		`Replace("/a"): the Source is empty`:       demo.Patch(onPlane.Replace("/a", builder.FromVariable(""))),
		`Remove(""): the path has to be`:           demo.Patch(onPlane.Remove("")),
		`ExternalPatch("p"): the definition`:       demo.Patch(builder.ExternalPatch("p", clusterv1.ExternalPatchDefinition{})),
		`Cluster("one", ""): the class is empty`:   builder.Cluster("one", ""),
		`Version(""): the version is empty`:        one.Version(""),
		`Variable(""): the name is empty`:          one.Variable("", 1),
		`("a", "b"): a Setting is a zero value`:    one.MachineDeployment("a", "b", builder.Setting{}),
		`MachineDeployment("", ""): it needs`:      one.Worker(builder.MachineDeploymentBuilder{}),
		`MachinePool("", ""): it needs`:            one.Pool(builder.MachinePoolBuilder{}),
		"ControlPlaneRef: the reference needs":     one.ControlPlaneRef(clusterv1.ContractVersionedObjectReference{}),
		`one: Label("", "a"): the key is empty`:    one.Label("", "a"),
		`ControlPlaneAnnotation("", "a"): the key`: demo.ControlPlaneAnnotation("", "a"),
		`T t: Label(""): the key is empty`:         anyKind.Label("", "a"),
		"ClusterClass demo: Edit(nil)":             demo.Edit(nil),
		"Cluster one: Edit(nil)":                   one.Edit(nil),
		"T t: Edit(nil)":                           anyKind.Edit(nil),
		"patch p: Edit(nil)":                       demo.Patch(onPlane.Remove("/a").Edit(nil)),
		`MachineDeployment("a", "b"): Edit(nil)`:   one.Worker(builder.MachineDeployment("a", "b").Edit(nil)),
		`MachinePool("a", "b"): Edit(nil)`:         one.Pool(builder.MachinePool("a", "b").Edit(nil)),
	})
}

func TestMistakesNameTheCall(t *testing.T) {
	hosted := withProvider(func(p *builder.Provider) { p.ControlPlaneMachine = builder.TemplateBuilder{} })
	withMachine := func(template builder.TemplateBuilder) builder.Builder {
		return demo.WorkerClass(builder.WorkerClass("gpu").Machine(template))
	}
	expectMistakes(t, map[string]builder.Builder{
		"On(ControlPlaneMachines()): the control plane has no machines": hosted.Patch(patchOn(builder.ControlPlaneMachines())),
		`On(WorkerMachines("gpu")): no MachineDeployment class matches`: demo.Patch(patchOn(builder.WorkerMachines("gpu"))),
		`On(WorkerBootstrap("gpu-*")): no MachineDeployment class`:      demo.Patch(patchOn(builder.WorkerBootstrap("gpu-*"))),
		`On(PoolMachines("*")): the class has no MachinePool classes`:   demo.Patch(patchOn(builder.PoolMachines("*"))),
		"no MachinePool class matches; the class has burst":             hosted.Patch(patchOn(builder.PoolBootstrap("general"))),
		"patch p: call On before":                                       demo.Patch(builder.Patch("p").Add("/spec/x", 1)),
		"On(ControlPlane()): no Add, Replace or Remove follows":         demo.Patch(onPlane),
		`Add("spec.x"): the path has to be a JSON pointer`:              demo.Patch(onPlane.Add("spec.x", 1)),
		`EnabledIf(".audit"): without {{ }}`:                            demo.Patch(onPlane.Remove("/a").EnabledIf(".audit")),
		`EnabledIf("{ .audit }"): without {{ }}`:                        demo.Patch(onPlane.Remove("/a").EnabledIf("{ .audit }")),
		`ExternalPatch("p"): On, Add, Replace and Remove are for`:       demo.Patch(builder.ExternalPatch("p", extension).Remove("/a")),

		`Set("spec.template.spec.a"): the path starts below spec.template.spec; write "a"`: anyKind.Set("spec.template.spec.a", 1),

		`Set("spec.template.metadata"): the path starts below`: anyKind.Set("spec.template.metadata", 1),
		`Set("/spec/template/spec/a"): the path is not a JSON`: anyKind.Set("/spec/template/spec/a", 1),
		`Set("disks[0].size"): the path cannot have an index`:  anyKind.Set("disks[0].size", 1),
		`Set("pairs.0.name"): the path cannot have an index`:   withMachine(typed.Machine.Named("gpu").Set("pairs.0.name", "a")),
		`Set("a..b"): the path has an empty name`:              anyKind.Set("a..b", 1),
		`Set(""): the path has an empty name`:                  anyKind.Set("", 1),
		`building T t: Set("a.b"): value cannot be set`:        anyKind.Set("a", 1).Set("a.b", 2),
		"differs from the one of Provider.Machine; give it":    withMachine(typed.Machine.Set("number", 8)),
		"Edit: it changes the apiVersion, the kind or the":     anyKind.Edit(func(u *unstructured.Unstructured) { u.SetName("u") }),

		"Between(1, 2): only a number has bounds, and the variable is of type string": demo.Variable(builder.String("v").Between(1, 2)),

		"Between(2, 1): the minimum is above":      demo.Variable(builder.Integer("v").Between(2, 1)),
		"variable v: Default: json: unsupported":   demo.Variable(builder.String("v").Default(func() {})),
		`Cluster one: Variable("v"): json`:         one.Variable("v", make(chan int)),
		"a builder.Setting is not a JSON value":    one.Variable("v", builder.Override("v", 1)),
		"Version: a PlainCluster has no topology":  builder.PlainCluster("one").Version("v1.34.1"),
		"Variable: a PlainCluster has no topology": builder.PlainCluster("one").Variable("v", 1),
	})
}

func TestASourceInALiteralIsAnError(t *testing.T) {
	const cause = ": FromVariable and FromTemplate work only as the whole value"
	for _, literal := range []any{
		&fromSource,
		(*builder.Source)(nil),
		map[string]any{"a": []any{1, fromSource}},
		[1]builder.Source{builder.FromTemplate("a")},
		struct{ Size *builder.Source }{&fromSource},
		struct{ builder.Source }{fromSource},
	} {
		expectMistakes(t, map[string]builder.Builder{`patch p: Add("/a")` + cause: demo.Patch(onPlane.Add("/a", literal))})
	}

	inEdit := func(template *unstructured.Unstructured) { template.Object["a"] = fromSource }
	expectMistakes(t, map[string]builder.Builder{
		"variable v: Default" + cause:       demo.Variable(builder.String("v").Default(fromSource)),
		"variable v: OneOf" + cause:         demo.Variable(builder.String("v").OneOf("a", fromSource)),
		`Set("a")` + cause:                  anyKind.Set("a", fromSource),
		"Edit" + cause:                      anyKind.Edit(inEdit),
		`Variable("v")` + cause:             one.Variable("v", fromSource),
		`ControlPlaneOverride("v")` + cause: one.ControlPlaneOverride("v", fromSource),
		`Override("v")` + cause:             one.MachinePool("a", "b", builder.Override("v", fromSource)),
	})
}

func TestWhatLooksLikeAMistakeStillBuilds(t *testing.T) {
	type hidden struct {
		*hidden
		Skipped builder.Source `json:"-"`
	}
	cycle := &hidden{}
	cycle.hidden = cycle

	class := demo.
		Variable(builder.Variable("v", clusterv1.JSONSchemaProps{Type: "number"}).Between(1, 1)).
		Patch(onPlane.Add("/a", nil).Add("/b", cycle).Add("/c", struct{}{})).
		WorkerClass(builder.WorkerClass("keys").Machine(typed.Machine.Named("keys").Set("nested.0.1.2", "a")))
	for _, condition := range []string{"", "true", "false", "yes", " True\n", "{{ .v }}"} {
		class = class.Patch(onPlane.Remove("/a").EnabledIf(condition))
	}
	for _, pattern := range []string{"*", "gen*", "*ral", "general*"} {
		class = class.Patch(patchOn(builder.WorkerMachines(pattern)))
	}
	template := anyKind.Set("template", "ubuntu").Set("spec.templates", 1).Set("ports.80", "http")
	NewWithT(t).Expect(builder.Objects(class, &template)).NotTo(BeEmpty())
}

func TestEveryMistakeIsReportedOnce(t *testing.T) {
	class := withProvider(func(p *builder.Provider) { p.Bootstrap = p.Bootstrap.Set("", 1) }).Variable(builder.String("v").OneOf())
	NewWithT(t).Expect(builder.Objects(class, one.Version(""))).Error().To(MatchError(
		`building ClusterClass demo: Provider.Bootstrap: Set(""): the path has an empty name
building ClusterClass demo: variable v: OneOf(): it needs at least one value
building Cluster one: Version(""): the version is empty`))
}

func TestNoMethodPanicsOnZeroValues(t *testing.T) {
	for _, receiver := range []any{
		demo, one, anyKind, onPlane, builder.ClassBuilder{}, builder.ClusterBuilder{}, builder.TemplateBuilder{},
		builder.PatchBuilder{}, builder.VariableBuilder{}, builder.WorkerClassBuilder{}, builder.PoolClassBuilder{},
		builder.MachineDeploymentBuilder{}, builder.MachinePoolBuilder{},
	} {
		for description, method := range reflect.ValueOf(receiver).Methods() {
			var arguments []reflect.Value
			for argument := range method.Type().Ins() {
				arguments = append(arguments, reflect.Zero(argument))
			}
			if method.Type().IsVariadic() {
				last := len(arguments) - 1
				arguments[last] = reflect.Zero(arguments[last].Type().Elem())
			}

			NewWithT(t).Expect(func() {
				_, _ = builder.Objects(wholeOf(method.Call(arguments)[0].Interface()))
			}).NotTo(Panic(), "%T.%s", receiver, description.Name)
		}
	}
}

// wholeOf returns a Builder that has the given part, or nil if it is neither a part nor a Builder.
func wholeOf(part any) builder.Builder {
	switch part := part.(type) {
	case builder.Builder:
		return part
	case builder.PatchBuilder:
		return demo.Patch(part)
	case builder.VariableBuilder:
		return demo.Variable(part)
	case builder.WorkerClassBuilder:
		return demo.WorkerClass(part)
	case builder.PoolClassBuilder:
		return demo.PoolClass(part)
	case builder.MachineDeploymentBuilder:
		return one.Worker(part)
	case builder.MachinePoolBuilder:
		return one.Pool(part)
	}
	return nil
}
