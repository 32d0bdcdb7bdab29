package html

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// excerptOf returns the text of the excerpt for the line that has the word HERE.
func excerptOf(text string) string {
	before, _, _ := strings.Cut(text, "HERE")
	at := model.Position{File: "a.yaml", Line: 1 + strings.Count(before, "\n")}

	var lines []string
	for _, line := range newExcerpt(at, strings.Split(text, "\n"), redact.Redactor{}).Lines {
		lines = append(lines, line.Text)
	}
	return strings.Join(lines, "\n")
}

func TestAnExcerptHasALinesParentsNeighboursAndContent(t *testing.T) {
	NewWithT(t).Expect(excerptOf(`kind: ClusterClass
spec:
  patches:
  - name: a
  - name: b
  - name: c
  - name: d
  - name: e
  - name: HERE
    # A comment.
    enabledIf: b
    description: c
    definitions: []
  variables: []`)).To(Equal(`spec:
  patches:
2 lines not shown
  - name: c
  - name: d
  - name: e
  - name: HERE
    # A comment.
    enabledIf: b
    description: c
    definitions: []`))
}

func TestAnExcerptHidesASecretThatTheRedactorDoesNotKnow(t *testing.T) {
	for name, text := range map[string]string{
		"JSON with escapes":         `{"kind": "Secret", "stringData": {"HERE": "\u0068unter2"}}`,
		"a Secret that is broken":   "kind: Secret\nstringData:\n  a: [HERE\nb: hunter2",
		"a misspelt key":            "kind: Secret\nstringDate:\n  HERE: hunter2",
		"a line at the wrong depth": "kind: Secret\nstringData:\n  HERE: a\nb: hunter2",
		"an item of a List":         "kind: List\nitems:\n- kind: Secret\n  stringData:\n    a: hunter2\n- kind: HERE",
		"a generator":               "secretGenerator:\n- literals:\n  - a=hunter2\nresources: [HERE]",
		"the next document":         "kind: HERE\n---\nstringData: {a: hunter2}\nkind: Secret",
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(excerptOf(text)).NotTo(ContainSubstring("unter2"))
		})
	}
}

func TestAnExcerptShowsAnObjectThatOnlyRefersToASecret(t *testing.T) {
	NewWithT(t).Expect(excerptOf("kind: Cluster\nidentityRef:\n  kind: Secret\n  name: [HERE")).To(ContainSubstring("HERE"))
}

func TestOnlyPositionsInThePagesFilesBecomeLinks(t *testing.T) {
	page := Page{Files: []*manifest.File{{Name: "class.yaml", Text: "a\nb\n"}, {Name: "my class.yaml", Text: "a"}}}
	message := "by (class.yaml:2), not old/class.yaml:1, main:class.yaml:1, class.yaml:9 or /etc/passwd:1; see my class.yaml:1"

	var whole string
	var linked []string
	for _, piece := range newSources(page).linksIn(message) {
		whole += piece.Text
		if piece.ID != "" {
			linked = append(linked, piece.Text)
		}
	}

	g := NewWithT(t)
	g.Expect(whole).To(Equal(message))
	g.Expect(linked).To(Equal([]string{"class.yaml:2", "my class.yaml:1"}))
}
