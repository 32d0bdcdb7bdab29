package lint

import (
	"testing"

	"github.com/classcheck/classcheck/test/builder"
)

func TestDestroyedValue(t *testing.T) {
	pair := func(name, value string) values { return values{"name": name, "value": value} }
	hasPair, list := values{"pairs": []any{pair("a", "1")}}, schemas{"v": "{type: array, default: [b], items: {type: string}}"}
	setPairs := func(items ...any) []builder.PatchBuilder { return patches(onWorkers("p").Add(pairs, items)) }
	check(t, "destroyed-value", map[string]fixture{
		"the template's item":  {machine: hasPair, patches: setPairs(pair("b", "2")), want: says(`drops pairs[0].name = "a", which the template has`)},
		"the template's words": {machine: values{"words": says("a")}, patches: patches(onWorkers("p").Add(words, says("b"))), want: says("end the path in /-")},
		"the template's key": {
			machine: values{"nested.a.b.c": "1"}, patches: patches(onWorkers("p").Add(nested, values{"x": values{}})), want: says("drops nested.a.b.c"),
		},
		"a field that the variable's object cannot have": {
			generic: true, machine: values{"identity": values{"name": "main", "cloud": "north"}}, values: values{"v": values{"name": "mine"}},
			variables: schemas{"v!": "{type: object, properties: {name: {type: string}}}"},
			patches:   patches(onWorkers("p").Add("/spec/template/spec/identity", builder.FromVariable("v"))), want: says("drops identity.cloud"),
		},
		"a variable's object for the template's stand-in": {
			generic: true, machine: values{"identity": values{"name": "main", "cloud": "north"}}, values: values{"v": values{"name": "mine"}},
			variables: schemas{"v!": "{type: object, properties: {name: {type: string}, cloud: {type: string}}}"},
			patches:   patches(onWorkers("p").Add("/spec/template/spec/identity", builder.FromVariable("v"))),
		},
		"a variable's object for one with a placeholder": {
			generic: true, machine: values{"image": values{"type": "name", "name": "placeholder"}}, values: values{"v": values{"id": "7"}},
			variables: schemas{"v!": "{type: object, properties: {id: {type: string}}}"},
			patches:   patches(onWorkers("p").Add("/spec/template/spec/image", builder.FromVariable("v"))),
		},
		"an earlier patch's item": {
			patches: append(setPairs(pair("a", "1")), onWorkers("q").Replace(pairs, []any{pair("b", "2")})), want: says(`which patch "p" wrote`),
		},
		"commands, for a variable's": {
			generic: true, variables: list, machine: values{"bootCommands": says("swapoff")},
			patches: patches(onWorkers("p").Add("/spec/template/spec/bootCommands", builder.FromVariable("v"))), want: says(`"swapoff"`),
		},
		"commands that only sound like placeholders, on a condition": {
			generic: true, machine: values{"bootCommands": says("/opt/apply-patches --override 0.0.0.0")},
			patches: patches(onWorkers("p").EnabledIf("true").Replace("/spec/template/spec/bootCommands", says("x"))), want: says("apply-patches"),
		},
		"the Cluster's label": {
			patches: patches(builder.Patch("p").On(builder.ControlPlane()).Add("/spec/template/metadata/labels", values{"mine": "1"})),
			edits:   says("      replicas: 1\n", "      replicas: 1\n      metadata: {labels: {team: a}}\n"), want: says(`labels.team = "a", which the Cluster or the class declares`),
		},

		"a scalar":                   {machine: values{"text": "real"}, patches: writes(text, "other")},
		"a placeholder":              {machine: values{"pairs": []any{pair("a", "REPLACE_ME")}}, patches: setPairs(pair("b", "2"))},
		"placeholders in snake case": {machine: values{"words": says("replace_me_val", "value_set_by_patch")}, patches: patches(onWorkers("p").Add(words, says("b")))},
		"an item that is repeated":   {machine: hasPair, patches: setPairs(pair("b", "2"), pair("a", "changed"))},
		"an item put in front":       {machine: hasPair, patches: patches(onWorkers("p").Add(pairs+"/0", pair("b", "2")))},
		"a setting with a default":   {variables: list, machine: values{"words": says("a")}, patches: patches(onWorkers("p").Add(words, builder.FromVariable("v")))},
		"a removal":                  {machine: hasPair, patches: patches(onWorkers("p").Remove(pairs))},
		"the controller's labels": {
			patches: patches(builder.Patch("p").On(builder.ControlPlane()).Add("/spec/template/metadata/labels", values{"mine": "1"})),
		},
	})
}
