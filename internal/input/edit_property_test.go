package input

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/model"
)

// clusterWithDisk returns a Cluster whose class has the object variable disk. own is the Cluster's value for that in YAML, or "".
func clusterWithDisk(t *testing.T, own string) *Cluster {
	class := webClass + `  - name: disk
    schema:
      openAPIV3Schema:
        type: object
        default: {size: 20, type: ssd}
        properties:
          size: {type: integer}
          type: {type: string}
          cache: {type: object, default: {mode: read}, properties: {mode: {type: string}, size: {type: integer}}}
          parts: {type: array, items: {type: object, properties: {name: {type: string}}}}
          tags: {type: object, additionalProperties: {type: string}}
`
	cluster := shopCluster
	if own != "" {
		cluster = replaced(shopCluster, "{name: image, value: linux}", "{name: disk, value: "+own+"}")
	}
	return mustLoad(t, class, netTemplate, cluster, plainNetCRDs).Clusters[0]
}

func TestAPropertyChangesAndTheRestStays(t *testing.T) {
	worker := model.MachineDeployment("a")
	for name, test := range map[string]struct {
		own  string
		edit Variable
		want string
	}{
		"of the Cluster's value":      {"{size: 1, type: hdd}", Variable{Name: "disk.size", Value: 2}, `{"size": 2, "type": "hdd"}`},
		"of the default":              {"", Variable{Name: "disk.size", Value: 2}, `{"size": 2, "type": "ssd"}`},
		"of an inner default":         {"{}", Variable{Name: "disk.cache.size", Value: 2}, `{"cache": {"mode": "read", "size": 2}}`},
		"of the Cluster, for a role":  {"{size: 1, type: hdd}", Variable{Role: worker, Name: "disk.size", Value: 2}, `{"size": 2, "type": "hdd"}`},
		"a flag's text for a string":  {"{}", Variable{Name: "disk.type", Value: Text("1.30")}, `{"type": "1.30"}`},
		"a flag's text for a number":  {"{}", Variable{Name: "disk.size", Value: Text("3")}, `{"size": 3}`},
		"a key with dots":             {"{}", Variable{Name: `disk.tags["a.b/c"]`, Value: Text("true")}, `{"tags": {"a.b/c": "true"}}`},
		"an item":                     {"{parts: [{name: a}, {name: b}]}", Variable{Name: "disk.parts[1].name", Value: "c"}, `{"parts": [{"name": "a"}, {"name": "c"}]}`},
		"a further item":              {"{}", Variable{Name: "disk.parts[0].name", Value: "a"}, `{"parts": [{"name": "a"}]}`},
		"unset":                       {"{size: 1, type: hdd}", Variable{Name: "disk.size", Unset: true}, `{"type": "hdd"}`},
		"an item, unset":              {"{parts: [{name: a}, {name: b}]}", Variable{Name: "disk.parts[0]", Unset: true}, `{"parts": [{"name": "b"}]}`},
		"unset although it is so now": {"{type: hdd}", Variable{Name: "disk.size", Unset: true, MayBeUnset: true}, `{"type": "hdd"}`},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			cluster := clusterWithDisk(t, test.own)
			before := model.JSON(cluster.Variables())

			edited, err := cluster.Edited(test.edit.By("the test"))

			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(model.JSON(edited.variablesOf(test.edit.Role)["disk"])).To(MatchJSON(test.want))
			g.Expect(model.JSON(cluster.Variables())).To(Equal(before))
			if test.edit.Role != "" {
				g.Expect(model.JSON(edited.Variables())).To(Equal(before))
			}
		})
	}
}

func TestAPropertyThatCannotBeIsAnError(t *testing.T) {
	for want, edit := range map[string]Variable{
		`disk.size is not an object, so it has no property "x"`:    {Name: "disk.size.x", Value: 1},
		"disk is not a list, so it has no item 0":                  {Name: "disk[0]", Value: 1},
		"disk.parts has 0 items, so the index can be at most 0":    {Name: "disk.parts[1].name", Value: "a"},
		`"disk..size" is not a path`:                               {Name: "disk..size", Value: 1},
		"Cluster shop does not set disk.type":                      {Name: "disk.type", Unset: true},
		`the class's schema has no disk.sise; did you mean "size"`: {Name: "disk.sise", Unset: true, MayBeUnset: true},
		`the class has no variable "disc"`:                         {Name: "disc.size", Unset: true, MayBeUnset: true},
	} {
		_, err := clusterWithDisk(t, "{size: 1}").Edited(edit.By("the test"))
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}
