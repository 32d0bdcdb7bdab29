package framework

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck"
	"github.com/classcheck/classcheck/internal/check/suite"
)

// runSuite runs a suite of one test on the acme class, with further keys, and returns what its spec would fail with.
func runSuite(t *testing.T, input SuitesInput, keys string) error {
	g := NewWithT(t)
	acme, err := filepath.Abs("../../cmd/classcheck/testdata/acme")
	g.Expect(err).NotTo(HaveOccurred())

	folder := t.TempDir()
	g.Expect(os.CopyFS(folder, os.DirFS(acme))).To(Succeed())
	text := "apiVersion: classcheck.dev/v1alpha1\nkind: Suite\nfiles: [class.yaml, cluster.yaml]\n" +
		"tests: [{name: one, expect: [{object: cluster, count: 1}]}]\n" + keys
	g.Expect(os.WriteFile(filepath.Join(folder, "a.test.yaml"), []byte(text), 0o600)).To(Succeed())

	cases, _, err := suite.Load(folder)
	g.Expect(err).NotTo(HaveOccurred())
	env, err := classcheck.Start(t.Context(), input.Options)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(env.Stop()).To(Succeed()) })

	return runCase(t.Context(), input.runnerOn(env), cases[0])
}

func TestASuiteThatNamesACommandNeedsEnableExec(t *testing.T) {
	g := NewWithT(t)
	keys := "crds: [crds]\nextensions: {storage: {command: [./extension]}}\n"

	err := runSuite(t, SuitesInput{}, keys)
	g.Expect(err).To(MatchError(ContainSubstring("the suite starts ./extension, which needs SuitesInput.EnableExec")))
	g.Expect(err).NotTo(MatchError(ContainSubstring(" --")))

	g.Expect(runSuite(t, SuitesInput{EnableExec: true}, keys)).To(Succeed())
}

func TestASuiteWithoutCRDsIsToldOfItsOwnKey(t *testing.T) {
	err := runSuite(t, SuitesInput{}, "")
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("give the provider's CRDs under the suite's crds")))
}
