package expect

import (
	"encoding/json"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/model"
)

// sizedMachine returns an object with its schema.
func sizedMachine(t *testing.T) Match {
	t.Helper()
	var schema crd.Schema
	NewWithT(t).Expect(yaml.Unmarshal([]byte(`
type: object
properties:
  spec:
    type: object
    properties:
      cores: {type: integer}
      size: {type: string, enum: [small, large]}
      zone: {type: string}
      free: {x-kubernetes-preserve-unknown-fields: true}
      disks: {type: array, items: {type: object, properties: {gib: {type: integer}}}}
`), &schema)).To(Succeed())

	value, err := model.Plain(json.RawMessage(`{"metadata": {"namespace": "a"}, "spec": {"cores": 2, "size": "small", "free": {"x": 1}, "disks": [{"gib": 40}, {"gib": 8}, {"gib": 50}]}}`))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return Root(value, ObjectSchema(&schema))
}

func TestExpressions(t *testing.T) {
	tests := map[string]struct{ failure, err string }{
		`self.spec.cores < 4 && self.spec.free.x == 1`:          {},
		`self.metadata.namespace == cluster.metadata.namespace`: {},
		`!has(self.spec.zone) || self.spec.zone == "a"`:         {},
		`self.spec.size != "small" || self.spec.cores > 2`:      {failure: `is false; self.spec.size is "small", self.spec.cores is 2`},
		`self.spec.disks.all(disk, disk.gib >= 20)`:             {failure: "disk.gib is 8"},
		`self.spec.zone != "a"`:                                 {failure: "no such key: zone"},
		`!has(self.spec.zoen)`:                                  {err: `no field "zoen" there; did you mean "zone"?`},
		`self.spec.disks.all(disk, !has(disk.gb))`:              {err: `no field "gb"`},
		`self.spec.cores != "2"`:                                {err: "no matching overload"},
		`self.spec.?size.orValue("") != "lrage"`:                {err: `does not allow "lrage"`},
		`!has(self.metadata.ownerReferences)`:                   {err: "suites never see"},
		`self.spec.free.x`:                                      {err: "has to be true or false"},
	}
	whole, _ := ParsePath("$")

	for text, test := range tests {
		t.Run(text, func(t *testing.T) {
			g := NewWithT(t)
			expression, err := ParseExpression(text)
			g.Expect(err).NotTo(HaveOccurred())

			verdict, err := expression.JudgeAt(whole, sizedMachine(t), sizedMachine(t))
			switch {
			case test.err != "":
				g.Expect(err).To(MatchError(ContainSubstring(test.err)))
			case test.failure != "":
				g.Expect(verdict.Failures).To(ConsistOf(HaveField("Text", ContainSubstring(test.failure))))
			default:
				g.Expect(verdict.Failures, err).To(BeEmpty())
			}
		})
	}
}

func TestAnExpressionHasToReadSomething(t *testing.T) {
	_, err := ParseExpression("1 < 2")
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("neither self nor cluster")))
}

func TestNegations(t *testing.T) {
	tests := []struct {
		path     string
		operator Operator
		want     any
		failure  string
	}{
		{"spec.size", NotEquals, "large", ""},
		{"spec.size", NotEquals, "small", `want anything but "small"`},
		{"spec.size", NotEquals, "smal", "could not fail"},
		{"spec.disks", NotEquals, []any{"a"}, "could not fail"},
		{"spec.cores", NotEquals, "2", "could not fail"},
		{"spec.zone", NotEquals, "a", "there is no spec.zone"},
		{"spec.size", NotMatches, regexp.MustCompile("^l"), ""},
		{"spec.size", NotMatches, regexp.MustCompile("al+"), "which does in line 1"},
		{"spec.cores", NotMatches, regexp.MustCompile("3"), "got a number"},
		{"spec.zone", NotMatches, regexp.MustCompile("a"), "there is no spec.zone"},
	}
	for _, test := range tests {
		g := NewWithT(t)
		path, err := ParsePath(test.path)
		g.Expect(err).NotTo(HaveOccurred())

		failures := Check{Path: path, Operator: test.operator, Want: test.want}.RunOn(sizedMachine(t)).Failures
		if test.failure == "" {
			g.Expect(failures).To(BeEmpty())
			continue
		}
		g.Expect(failures).To(ConsistOf(HaveField("Text", ContainSubstring(test.failure))))
	}
}
