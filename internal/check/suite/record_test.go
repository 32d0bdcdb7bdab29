package suite

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
)

func TestRecord(t *testing.T) {
	runner := newRunner(t)
	topologyWith := func(variables string) *model.Topology {
		c := loadTests(t, "[{name: t, variables: "+variables+", expect: [{object: cluster, count: 1}]}]")[0]
		subject, ok := runner.Show(t.Context(), c)
		NewWithT(t).Expect(ok).To(BeTrue())
		return subject.Topology
	}
	slow := topologyWith("{}")
	fast := topologyWith("{fast: true}")

	for name, test := range map[string]struct {
		variables     map[string]any
		before, after *model.Topology
		rejection     error
		want          string
	}{
		"a value that an operation reads": {
			variables: map[string]any{"cores": int64(2)}, after: fast,
			want: "[{name: cores=2, variables: {cores: 2}, expect: [" + wantCores("2") + "]}]",
		},
		"a patch that is enabled": {
			variables: map[string]any{"fast": true}, before: slow, after: fast,
			want: `[{name: fast=true, variables: {fast: true}, expect: [{object: controlPlane, path: spec.text, equals: "yes"}]}]`,
		},
		"a patch that is disabled": {
			variables: map[string]any{"fast": false}, before: fast, after: slow,
			want: "[{name: fast=false, variables: {fast: false}, expect: [{object: controlPlane, path: spec.text, absent: true}]}]",
		},
		"a rejection, without its hint and without Secrets": {
			variables: map[string]any{"token": secretValue},
			rejection: model.Reject(model.Problem{Message: secretValue + " is bad.", Hint: "; see line 7"}),
			want:      `[{name: 'token="[redacted]"', variables: {token: "[redacted]"}, rejected: '\[redacted\] is bad\.'}]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			secrets := redact.New([]string{secretValue})
			NewWithT(t).Expect(Record("", test.variables, test.before, test.after, test.rejection, secrets)).To(MatchYAML(test.want))
		})
	}
}

func TestAScaffoldedSuitePassesAndHoldsNoSecret(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	runner := newRunner(t)
	file := fixtureFile(t)
	file.EnvFile = filepath.Base(writeFile(t, dir, "values.env", "TEXT="+secretValue+"\n"))
	file.Tests = []Test{{Name: "t", Settings: Settings{Variables: map[string]Value{"fast": Value("true")}}}}

	text, _, err := runner.Scaffold(t.Context(), filepath.Join(dir, "new.test.yaml"), file, redact.Redactor{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(text)).NotTo(ContainSubstring(secretValue))

	path := writeFile(t, dir, "new.test.yaml", string(text))
	snapshots, err := runner.WriteSnapshots(t.Context(), path)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(snapshots).To(HaveLen(1))
	g.Expect(os.ReadFile(snapshots[0])).NotTo(ContainSubstring(secretValue))

	results := runner.RunAll(t.Context(), mustLoad(t, path))
	g.Expect(results).To(HaveEach(HaveField("Status", Passed)))
	g.Expect(runner.Mutate(t.Context(), results)).To(HaveField("Survivors", BeEmpty()))
}

func TestWrittenYAMLKeepsTheOrderOfKeysAndOnlyNeededQuotes(t *testing.T) {
	g := NewWithT(t)
	text, err := MarshalYAML(Expectation{Object: "cluster", Equals: Value(`["plain", "yes", "1.30", 7]`)})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(text)).To(Equal("object: cluster\nequals:\n- plain\n- \"yes\"\n- \"1.30\"\n- 7\n"))
}
