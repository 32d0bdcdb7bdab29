package diff

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// editsBetween returns a line for each edit between two classes that have these variables.
func editsBetween(t *testing.T, before, after string) []string {
	t.Helper()
	start, _, _ := strings.Cut(webClass, "  variables:\n")
	withVariables := func(list string) string { return joined(start+"  variables: ["+list+"]\n", netTemplate) }
	old, current := mustLoad(t, withVariables(before), withVariables(after))

	var lines []string
	for _, edit := range compareClasses(old.Classes[0], current.Classes[0]).Edits {
		lines = append(lines, strings.TrimSuffix(edit.Name+" "+edit.Text+"! "+edit.Breaks, "! "))
	}
	return lines
}

func TestWhichChangesToAVariableBreakClusters(t *testing.T) {
	optional := func(schema string) string { return "{name: v, schema: {openAPIV3Schema: {" + schema + "}}}" }
	required := func(schema string) string {
		return "{name: v, required: true, schema: {openAPIV3Schema: {" + schema + "}}}"
	}
	const ruledOut = "! have a value that this rules out"

	tests := []struct{ before, after, want string }{
		{"", optional("type: string"), "v is new: optional string"},
		{"", required("type: string"), "v is new: required string! do not set it"},
		{"", required("type: string, default: a"), `v is new: required string, "a" by default`},
		{optional("default: a"), "", "v is removed! set it, or were stored with its default"},
		{optional(""), required(""), "v is now required! do not set it"},
		{required("default: a"), required(""), `v has another default: "a" → (none)! do not set it`},
		{optional("default: a"), optional("default: b"), `v has another default: "a" → "b"`},
		{optional("type: string"), optional("type: integer"), `v has another type: "string" → "integer"! set it`},
		{optional("type: integer"), optional("type: number"), `v has another type: "integer" → "number"`},
		{optional("enum: [a, b]"), optional("enum: [a, c]"), `v has another enum: ["a","b"] → ["a","c"]! have "b"`},
		{optional("enum: [a]"), optional("enum: [a, b]"), `v has another enum: ["a"] → ["a","b"]`},
		{optional("minimum: 1"), optional("minimum: 2"), "v has another minimum: 1 → 2" + ruledOut},
		{optional("maximum: 1"), optional("maximum: 2"), "v has another maximum: 1 → 2"},
		{optional("pattern: a"), optional(""), `v has another pattern: "a" → (none)`},
		{optional("items: {properties: {a: {}}}"), optional("items: {properties: {a: {maxLength: 3}}}"), "v[*].a has another maxLength: (none) → 3" + ruledOut},
	}
	for _, test := range tests {
		NewWithT(t).Expect(editsBetween(t, test.before, test.after)).To(ConsistOf(test.want))
	}
	NewWithT(t).Expect(editsBetween(t, optional("description: a"), optional("description: b"))).To(BeEmpty())
}
