package linter

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/engine/driver/drivertest"
)

func TestARejectionIsAFindingAndNoError(t *testing.T) {
	g := NewWithT(t)
	running, err := engine.New(engine.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	defer running.Stop() //nolint:errcheck // The test is over.

	loaded := drivertest.Load(t, drivertest.Class(), drivertest.Cluster().Variable("size", "huge"))
	result, err := Run(t.Context(), running, loaded.Clusters, nil)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(result.Findings).To(ContainElement(And(HaveField("Rule", lint.Rejected), HaveField("Message", ContainSubstring(`"huge"`)))))
}
