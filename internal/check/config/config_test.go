package config

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/model"
)

// load reads a file that has some text after its apiVersion and kind.
func load(t *testing.T, text string) (*Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), FileName)
	NewWithT(t).Expect(os.WriteFile(path, []byte("apiVersion: classcheck.dev/v1alpha1\nkind: Config\n"+text), 0o600)).To(Succeed())
	return Load(path)
}

func TestLoadNamesEachMistake(t *testing.T) {
	for text, want := range map[string]string{
		"exlude: [a]":     `did you mean "exclude"?`,
		"exclude: [/etc]": "must be a pattern for a relative path",
		"rules: [{rule: lost-writ, severity: info}]": `did you mean "lost-write"?`,
		"rules: [{severity: info}]":                  "needs a rule, paths or both",
		"rules: [{paths: [a], severity: low}]":       "must be one of error, warning, info, off",
		"targets: [{name: a, files: []}]":            "a target needs files",
		"targets: [{files: [a]}, {files: [a]}]":      "an earlier target is called a too",
	} {
		_, err := load(t, text)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)), text)
	}
}

func TestTheLastMatchingRuleCounts(t *testing.T) {
	g := NewWithT(t)
	c, err := load(t, "rules:\n- {rule: lost-write, severity: off}\n- {paths: [new], severity: error}\n")
	g.Expect(err).NotTo(HaveOccurred())

	at := func(path string) lint.Finding {
		return lint.Finding{Rule: "lost-write", Severity: lint.Warning, Problem: model.Problem{Position: model.Position{File: c.Resolve(path)[0]}}}
	}
	refusal := at("old/refused.yaml")
	refusal.IsRefusal = true

	raised := at("new/deep/a.yaml")
	raised.Severity = lint.Error
	g.Expect(c.WithSeverities([]lint.Finding{at("old/a.yaml"), at("newer/a.yaml"), at("new/deep/a.yaml"), refusal})).To(Equal([]lint.Finding{raised, refusal}))
}

func TestFindStopsAtTheTopOfTheWorkTree(t *testing.T) {
	g := NewWithT(t)
	outside := t.TempDir()
	folder := filepath.Join(outside, "repository", "templates")
	g.Expect(os.MkdirAll(folder, 0o750)).To(Succeed())
	g.Expect(os.Mkdir(filepath.Join(folder, "..", ".git"), 0o750)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(outside, FileName), nil, 0o600)).To(Succeed())
	g.Expect(Find(folder)).To(BeEmpty())

	inside := filepath.Join(outside, "repository", FileName)
	g.Expect(os.WriteFile(inside, nil, 0o600)).To(Succeed())
	g.Expect(Find(folder)).To(Equal(inside))
}
