package variables

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

func TestWithinRulesChoosesOneOfTwoPropertiesThatExcludeEachOther(t *testing.T) {
	g := NewWithT(t)
	var image Schema
	g.Expect(yaml.Unmarshal([]byte(`
type: object
properties: {id: {type: string}, name: {type: string}}
x-kubernetes-validations: [{rule: "has(self.id) != has(self.name)"}]
`), &image)).To(Succeed())
	root := &Schema{Properties: map[string]Schema{"image": image}}

	for _, start := range []map[string]any{{}, {"id": "a", "name": "b"}} {
		g.Expect(WithinRules(root, map[string]any{"image": start})["image"]).To(HaveLen(1))
	}
}
