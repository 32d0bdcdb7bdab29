package explore

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/test/builder"
)

func TestAnEmptyStringIsAdviceOnlyInAFreeTextField(t *testing.T) {
	for name, test := range map[string]struct {
		variable builder.VariableBuilder
		want     lint.Severity
	}{
		"free text":       {builder.String("tier").Required(), lint.Info},
		"one of a choice": {builder.String("tier").OneOf("basic", "").Required(), lint.Error},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			class := demoClass().Variable(test.variable).Patch(workerPatch("tier", builder.FromVariable("tier")))
			cluster := loadCluster(g, class, builder.Cluster("one", "demo").Variable("tier", "basic"))

			result, err := Run(t.Context(), sharedEngine(), cluster, nil, Options{Limit: 50})

			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(result.Findings).To(ConsistOf(And(HaveField("Severity", test.want), HaveField("Hint", HaveSuffix(`(found with tier="")`)))))
		})
	}
}
