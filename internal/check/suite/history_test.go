package suite

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestAResultIsKeptOnlyForTheSameSuite(t *testing.T) {
	g := NewWithT(t)
	folder := t.TempDir()
	load := func(text string) *Case { return mustLoad(t, writeFile(t, folder, "a.test.yaml", text))[0] }
	history := &History{Watch: func(...string) {}}
	isKnown := func(c *Case) bool {
		_, isKnown := history.begin(c)
		return isKnown
	}

	first := load(smallestSuite)
	g.Expect(isKnown(first)).To(BeFalse())
	history.keep(Result{Case: first, Status: Passed})

	g.Expect(isKnown(load(smallestSuite))).To(BeTrue())
	g.Expect(isKnown(load(smallestSuite + "# Saved.\n"))).To(BeFalse())

	history.Changed([]string{first.File})
	g.Expect(isKnown(load(smallestSuite))).To(BeFalse())
}
