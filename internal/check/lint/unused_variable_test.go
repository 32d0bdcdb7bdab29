package lint

import (
	"testing"

	"github.com/classcheck/classcheck/test/builder"
)

func TestUnusedVariable(t *testing.T) {
	node := schemas{"node": "{type: object, default: {}, properties: {size: {type: string, default: s}, disk: {type: string}}}"}
	check(t, "unused-variable", map[string]fixture{
		"a variable":                {variables: schemas{"v": "type: string"}, want: says("no patch reads the variable v")},
		"false behind default true": {variables: schemas{"v": "type: boolean"}, patches: enabledIf("{{ .v | default true }}"), want: says("setting v to false has no effect")},
		"a property":                {variables: node, patches: writes(text, "x{{ with .node }}{{ .size }}{{ end }}"), want: says("no patch reads the property node.disk")},

		"only in enabledIf": {variables: schemas{"v": "type: boolean"}, patches: enabledIf("{{ .v }}")},
		"a whole object":    {variables: node, patches: writes(text, "{{ toJson .node | quote }}")},
		"by a computed key": {variables: node, patches: writes(text, `x{{ range $k, $v := .node }}{{ $v }}{{ end }}`)},
		"all variables":     {variables: node, patches: writes(text, "{{ toJson . | sha256sum | quote }}"), edits: says("toJson . |", `toJson (omit . "builtin") |`)},
	})
}

func TestAPropertyThatOnlyARuleReadsIsUsed(t *testing.T) {
	list := func(rule string) schemas {
		return schemas{"v!": `{type: object, required: [disks], properties: {disks: {type: array, maxItems: 3, x-kubernetes-validations: [{rule: "` + rule + `"}],
			items: {type: object, required: [role, size], properties: {role: {type: string}, size: {type: string}}}}}}`}
	}
	given := values{"v": values{"disks": []any{values{"role": "a", "size": "b"}}}}
	readsSize := patches(onWorkers("p").Add(text, builder.FromVariable("v.disks[0].size")))
	check(t, "unused-variable", map[string]fixture{
		"the list's rule reads it": {variables: list("self[0].role == 'a'"), values: given, patches: readsSize},
		"no rule reads it":         {variables: list("self.size() == 1"), values: given, patches: readsSize, want: says("v.disks[*].role")},
	})
}
