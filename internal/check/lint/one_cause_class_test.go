package lint

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/test/builder"
)

// findingsOf lints the fixture's Cluster. If isMadeUp is set, all of that Cluster counts as made up.
func (f fixture) findingsOf(t *testing.T, isMadeUp bool) []Finding {
	g := NewWithT(t)
	loaded := f.load(g)
	if isMadeUp {
		loaded.Clusters[0].MadeUp = input.MadeUp{Whole: true, Variables: []string{"v"}}
	}

	runs := sharedEngine().Run(t.Context(), loaded.Clusters)
	found, err := Check(t.Context(), sharedEngine(), runs[0])
	g.Expect(err).NotTo(HaveOccurred())
	return Finish(found, input.Files(nil, loaded.Clusters))
}

func TestAnUnsetVariableIsOneFinding(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	f := fixture{
		variables: schemas{"v": "type: string"},
		patches: patches(
			onWorkers("p").Add(text, builder.FromVariable("v")),
			builder.Patch("q").On(builder.ControlPlane()).Add(text, builder.FromVariable("v"))),
	}
	isUnset := And(HaveField("Rule", "unset-variable"), HaveField("Hint", ContainSubstring("likewise in q")))

	g.Expect(f.findingsOf(t, false)).To(ConsistOf(And(isUnset, HaveField("Severity", Error))))
	g.Expect(f.findingsOf(t, true)).To(ConsistOf(And(isUnset, HaveField("Severity", Warning))))

	// The finding stands for Cluster API's refusal, which no comment may silence.
	f.edits = []string{"  patches:\n", "  patches: # classcheck:ignore unset-variable\n"}
	g.Expect(f.findingsOf(t, false)).To(ContainElement(And(isUnset, HaveField("Severity", Error))))
}

func TestAMisspeltRequiredFieldIsOneFinding(t *testing.T) {
	t.Parallel()
	f := fixture{edits: []string{"    version: v", "    vrsion: v"}}

	NewWithT(t).Expect(f.findingsOf(t, false)).To(ConsistOf(And(
		HaveField("Rule", Rejected),
		HaveField("Field", "spec.topology.vrsion"),
		HaveField("Message", ContainSubstring("required version")))))
}

func TestAnOperationThatFailsForSeveralClustersIsOneFinding(t *testing.T) {
	failure := func(object string, line int) Finding {
		problem := model.Problem{Position: model.Position{File: "class.yaml", Line: line}, Object: object, Patch: "p", Message: "no"}
		return Finding{Problem: problem, Rule: Rejected, Severity: Error}
	}

	findings := Finish([]Finding{failure("Cluster b", 3), failure("Cluster a", 3), failure("Cluster c", 3), failure("Cluster a", 9)}, nil)

	NewWithT(t).Expect(findings).To(HaveExactElements(
		And(HaveField("Object", "Cluster a"), HaveField("Hint", " (likewise for 2 more)")),
		And(HaveField("Line", 9), HaveField("Hint", ""))))
}

func TestAWriteThatIsLostOnlyForAMadeUpValueIsNoFinding(t *testing.T) {
	g := NewWithT(t)
	cluster := &input.Cluster{MadeUp: input.MadeUp{Variables: []string{"v"}}}
	object := tracedObject{cluster: cluster}
	reads := func(name string) *model.Operation {
		return &model.Operation{Reads: []model.Read{{Source: model.FromCluster, Path: fieldpath.Keys(name)}}}
	}

	g.Expect(isLossOfMadeUpValue(object, reads("v"), model.Loss{Copied: true, Wrote: false})).To(BeTrue())
	g.Expect(isLossOfMadeUpValue(object, reads("given"), model.Loss{Copied: true, Wrote: false})).To(BeFalse(), "the user chose false")
	g.Expect(isLossOfMadeUpValue(object, reads("v"), model.Loss{Copied: true, Wrote: "example"})).To(BeFalse(), "any text is lost")
	g.Expect(isLossOfMadeUpValue(object, reads("v"), model.Loss{Wrote: false})).To(BeFalse(), "the field is never copied")
}
