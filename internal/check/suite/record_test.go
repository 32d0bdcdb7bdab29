package suite

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/check/explain"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
)

func TestRecord(t *testing.T) {
	runner := newRunner(t)
	subjectWith := func(settings string) explain.Subject {
		c := loadTests(t, "[{name: t, "+settings+", expect: [{object: cluster, count: 1}]}]")[0]
		subjects := runner.Show(t.Context(), c)
		NewWithT(t).Expect(subjects).To(HaveLen(1))
		return subjects[0]
	}
	trial := func(before, after explain.Subject) Trial {
		return Trial{Original: before.Cluster, Edited: after.Cluster, Before: before.Topology, After: after.Topology}
	}
	plain := subjectWith("variables: {}")
	fast := subjectWith("variables: {fast: true}")

	withToken, err := plain.Cluster.Edited(input.Variable{Name: "token", Value: secretValue}.By("the test"))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())

	withPlaceholder, err := plain.Cluster.Edited(input.Variable{Name: "token", Value: "${{ matrix.x }}"}.By("the test"))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	NewWithT(t).Expect(Record(Trial{Original: plain.Cluster, Edited: withPlaceholder, After: plain.Topology}, redact.New(nil))).To(BeEmpty())

	for name, test := range map[string]struct {
		trial Trial
		want  string
	}{
		"a value that an operation reads": {
			trial: trial(plain, subjectWith("variables: {cores: 3}")),
			want:  "[{name: cores=3, variables: {cores: 3}, expect: [" + wantCores("3") + "]}]",
		},
		"a patch that is enabled": {
			trial: trial(plain, fast),
			want:  `[{name: fast=true, variables: {fast: true}, expect: [{object: controlPlane, path: spec.text, equals: "yes"}]}]`,
		},
		"a patch that is disabled": {
			trial: trial(fast, subjectWith("variables: {fast: false}")),
			want:  "[{name: fast=false, variables: {fast: false}, expect: [{object: controlPlane, path: spec.text, absent: true}]}]",
		},
		"replicas": {
			trial: trial(plain, subjectWith("replicas: {controlPlane: 5}")),
			want:  "[{name: controlPlane replicas=5, replicas: {controlPlane: 5}, expect: [{object: controlPlane, path: spec.replicas, equals: 5}]}]",
		},
		"a rejection, without its hint and without Secrets": {
			trial: Trial{
				Original:  plain.Cluster,
				Edited:    withToken,
				Env:       map[string]string{"TEXT": secretValue, "ZONE": "a"},
				Rejection: model.Reject(model.Problem{Message: secretValue + " is bad.", Hint: "; see line 7"}),
			},
			want: `[{name: 'token="[redacted]"', env: {ZONE: a}, variables: {token: "[redacted]"}, rejected: '\[redacted\] is bad\.'}]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(Record(test.trial, redact.New([]string{secretValue}))).To(MatchYAML(test.want))
		})
	}
}

func TestShowDrawsEachStepThatFails(t *testing.T) {
	g := NewWithT(t)
	c := loadTests(t, `[{name: t, expect: [`+wantCores("9")+`], steps: [
    {variables: {cores: 3}, expect: [`+wantCores("3")+`]},
    {variables: {cores: 4}, expect: [`+wantCores("9")+`]},
    {variables: {cores: many}}]}]`)[0]

	subjects := newRunner(t).Show(t.Context(), c)

	g.Expect(subjects).To(HaveExactElements(
		HaveField("Title", HaveSuffix("as created")),
		HaveField("Title", HaveSuffix(", step 2")),
		HaveField("Title", HaveSuffix("before step 3")),
	))
	g.Expect(subjects[1].Highlights).To(ConsistOf(And(HaveField("ID", c.FailureID(1)), HaveField("Text", ContainSubstring("got 4")))))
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
	text, err := MarshalYAML(Expectation{Object: "cluster", Equals: Value(`["plain", "yes", "1.30", 7, {"<<": 1}]`)})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(text)).To(Equal("object: cluster\nequals:\n- plain\n- \"yes\"\n- \"1.30\"\n- 7\n- \"<<\": 1\n"))
}
