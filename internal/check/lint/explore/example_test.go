package explore

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/test/builder"
)

func TestExampleHasRequiredValuesThatFitTheirFields(t *testing.T) {
	g := NewWithT(t)
	class := demoClass().
		Variable(builder.String("tier").Required(), builder.String("optional"), builder.String("defaulted").Required().Default("a")).
		Patch(workerPatch("tier", builder.FromVariable("tier")))
	cluster := loadCluster(g, class, builder.Cluster("one", "demo"))

	example := Example(cluster.Class)

	// Only the CRD says that a tier is basic or premium.
	g.Expect(example.Variables()).To(Equal(values{"tier": "basic"}))
	g.Expect(example.Workers()).To(HaveLen(1))
}

func TestExcuse(t *testing.T) {
	cluster := loadCluster(NewWithT(t), demoClass(), builder.Cluster("one", "demo"))
	readsCluster := model.Position{File: "class.yaml", Line: 1}
	readsDefault := model.Position{File: "class.yaml", Line: 2}
	run := &model.Run{Operations: []*model.Operation{
		{Position: readsCluster, Reads: []model.Read{{Source: model.FromCluster}}},
		{Position: readsDefault, Reads: []model.Read{{Source: model.FromDefault}}},
	}}
	trace := &model.Trace{Objects: []*model.ObjectTrace{{Runs: []*model.Run{run}}}}
	step := engine.Step{Cluster: cluster, Topology: &model.Topology{Trace: func() *model.Trace { return trace }}}

	invalidAt := func(position model.Position) model.Problem {
		return model.Problem{Position: position, Reason: model.ReasonInvalidValue}
	}
	for name, test := range map[string]struct {
		rule    string
		problem model.Problem
		want    lint.Severity
	}{
		"the Cluster is refused":     {lint.Rejected, model.Problem{Stage: model.StageAdmit, Object: cluster.Title()}, lint.Warning},
		"the class is refused":       {lint.Rejected, model.Problem{Stage: model.StageAdmit, Object: cluster.Class.Title()}, lint.Error},
		"a made-up value is invalid": {lint.Rejected, invalidAt(readsCluster), lint.Info},
		"a default is invalid":       {lint.Rejected, invalidAt(readsDefault), lint.Error},
		"no value would do":          {lint.Rejected, model.Problem{Position: readsCluster}, lint.Error},
		"another rule":               {"lost-write", invalidAt(readsCluster), lint.Error},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			finding := lint.Finding{Problem: test.problem, Rule: test.rule, Severity: lint.Error}

			excused := Excuse([]lint.Finding{finding}, step)[0]

			g.Expect(excused.Severity).To(Equal(test.want))
			lacksHint := excused.Hint == ""
			g.Expect(lacksHint).To(Equal(test.want == lint.Error), "only an excused finding has a hint")
		})
	}
}

func TestExampleSetsWhatThePatchesNeed(t *testing.T) {
	g := NewWithT(t)
	disks := schemaOf(g, `{type: array, items: {type: object, properties: {size: {type: integer}}}}`)
	class := demoClass().
		Variable(builder.String("needed"), builder.String("guarded"), builder.Variable("disks", *disks)).
		Patch(workerPatch("text", builder.FromTemplate("{{ .needed }}{{ if .guarded }}{{ .guarded }}{{ end }}"))).
		Patch(workerPatch("number", builder.FromVariable("disks[1].size")))
	cluster := loadCluster(g, class, builder.Cluster("one", "demo"))

	example := Example(cluster.Class)

	g.Expect(model.JSON(example.Variables())).To(MatchJSON(`{"needed": "example", "disks": [{}, {"size": 1}]}`))
	g.Expect(sharedEngine().Run(t.Context(), []*input.Cluster{example}).Err()).To(Succeed())
}

func TestExampleKeepsToTheVariablesRules(t *testing.T) {
	g := NewWithT(t)
	source := schemaOf(g, `{type: object, properties: {id: {type: string}, zone: {type: string}, mode: {type: string}, size: {type: integer}},
		x-kubernetes-validations: [{rule: "has(self.id) && has(self.zone)"}, {rule: "self.mode == 'fast'"}, {rule: "self.size > 40"}]}`)
	class := demoClass().Variable(builder.Variable("source", *source).Required())
	cluster := loadCluster(g, class, builder.Cluster("one", "demo"))

	example := Example(cluster.Class)

	g.Expect(model.JSON(example.Variables())).To(MatchJSON(`{"source": {"id": "example", "zone": "example", "mode": "fast", "size": 41}}`))
	g.Expect(sharedEngine().Run(t.Context(), []*input.Cluster{example}).Err()).To(Succeed())
}
