package html

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/check/explain"
	"github.com/classcheck/classcheck/internal/model"
)

func TestACellShowsTheWorstFateOfAPatch(t *testing.T) {
	applied := func(operations ...explain.Operation) explain.Run {
		return explain.Run{Patch: "p", Outcome: model.Applied, Operations: operations}
	}
	reached := explain.Operation{Fate: model.Reached}
	overwritten := explain.Operation{Fate: model.Overwritten, By: "q"}
	lost := explain.Operation{Fate: model.Lost}

	tests := []struct {
		run  explain.Run
		want string
	}{
		{applied(reached), "applied"},
		{applied(overwritten, overwritten), "overwritten by q"},
		{applied(reached, overwritten), "partly overwritten by q"},
		{applied(reached, overwritten, lost), "does not reach the object"},
		{explain.Run{Patch: "p", Outcome: model.Disabled, Reason: "enabledIf is false"}, "skipped: enabledIf is false"},
		{explain.Run{Patch: "other", Operations: []explain.Operation{lost}}, "not selected"},
	}
	for _, test := range tests {
		t.Run(test.want, func(t *testing.T) {
			NewWithT(t).Expect(newCell("p", []explain.Run{test.run}).Detail).To(Equal(test.want))
		})
	}
}

func TestThePageOpensOnTheMostTellingObject(t *testing.T) {
	cluster := &object{Role: model.RoleCluster}
	patched := &object{Role: model.RoleInfrastructure, Patched: 1}
	marked := &object{Role: model.RoleControlPlane, Patched: 1, Mark: "rolls out"}

	g := NewWithT(t)
	g.Expect(firstShown([]*object{cluster, patched, marked}, "")).To(Equal(marked))
	g.Expect(firstShown([]*object{cluster, patched}, "")).To(Equal(patched))
	g.Expect(firstShown([]*object{cluster}, "")).To(Equal(cluster))
	g.Expect(firstShown([]*object{cluster, patched, marked}, model.RoleInfrastructure)).To(Equal(patched))
}

func TestUsersTextIsNoMarkup(t *testing.T) {
	const markup = `<img src=x onerror="alert(1)">`
	page := Page{
		Title:    markup,
		Sections: []Section{{Heading: markup, Entries: []Entry{{Title: markup, Remarks: []Remark{{Text: markup}}}}}},
	}

	g := NewWithT(t)
	var text strings.Builder
	g.Expect(page.Write(&text)).To(Succeed())
	g.Expect(text.String()).To(ContainSubstring("&lt;img"))
	g.Expect(text.String()).NotTo(ContainSubstring("<img"))
}
