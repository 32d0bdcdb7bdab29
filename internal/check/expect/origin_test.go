package expect

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

func TestOrigin(t *testing.T) {
	first := &model.Operation{Patch: "first", Position: model.Position{File: "class.yaml", Line: 10}}
	second := &model.Operation{Patch: "second", Targets: []fieldpath.Path{fieldpath.Keys("removed", "a")}}
	trace := &model.ObjectTrace{
		Runs: []*model.Run{{Operations: []*model.Operation{first, second}}},
		Fields: []model.Field{
			{Path: fieldpath.Keys("both", "a"), Write: model.Write{Operation: second}},
			{Path: fieldpath.Keys("both", "b"), Write: model.Write{Operation: first}},
			{Path: fieldpath.Keys("plain"), Write: model.Write{Source: model.SourceTemplate, Position: model.Position{File: "template.yaml", Line: 3}}},
			{Path: fieldpath.Keys("version"), Write: model.Write{Source: model.SourceTopology}, Before: []model.Write{{Operation: first}, {Operation: second}, {}}},
		},
	}

	g := NewWithT(t)
	for want, path := range map[string]fieldpath.Path{
		`last written by patch "first" (class.yaml:10)`:                                  fieldpath.Keys("both", "b"),
		`within it, patch "second" wrote to a; patch "first" (class.yaml:10) wrote to b`: fieldpath.Keys("both"),
		`no patch wrote it; it comes from the template (template.yaml:3)`:                fieldpath.Keys("plain"),
		`patch "second" wrote another value, but the topology controller sets it`:        fieldpath.Keys("version"),
		`it was removed or lost after patch "second" acted on it`:                        fieldpath.Keys("removed"),
		`no patch wrote it`: fieldpath.Keys("never"),
	} {
		g.Expect(Origin(trace, path)).To(Equal(want))
	}
	g.Expect(Origin(&model.ObjectTrace{Blind: true}, nil)).To(ContainSubstring("not known on an existing cluster"))
}
